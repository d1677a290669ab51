// Several devices, and sharing one's memory with other code.
#include "support/check.hpp"

using namespace test;

namespace {

constexpr u64 mebibyte = 1 << 20;

} // namespace

TEST_CASE("memory figures follow what is allocated, and trim gives back what is idle") {
    const gpu::device device = gpu::default_device();
    {
        const gpu::vector<u8> v(200 * mebibyte, gpu::uninitialized);
        const gpu::memory_info memory = device.memory();
        CHECK(memory.in_use == 200 * mebibyte);
        CHECK((memory.peak >= memory.in_use && memory.free <= memory.total));
        CHECK((memory.total == device.total_memory() && memory.limit == gpu::no_memory_limit));
    }
    CHECK((device.memory().idle >= 200 * mebibyte || is_simulated()));
    device.trim();
    CHECK((device.memory().idle == 0 && device.memory().in_use == 0));
}

TEST_CASE("an allocation past the limit fails, names it, and loses nothing") {
    const LimitScope limit(mebibyte);
    gpu::vector<u8> v(mebibyte - 100, 1);
    CHECK(gpu::default_device().free_memory() == 100);
    CHECK_ERROR(gpu::vector<u8>(101), out_of_memory, "in use of a limit of 1.0 MiB");
    CHECK_ERROR(v.resize(mebibyte), out_of_memory, "GPUVEC_MEMORY_LIMIT");
    CHECK_ERROR(gpu::sort(v), out_of_memory, "limit");
    CHECK(gpu::vector<u8>(100, 2)[99] == 2);
    CHECK((v.size() == mebibyte - 100 && v[5] == 1));
}

TEST_CASE("under a limit the pool holds little more than it" * doctest::test_suite("real gpu")) {
    const gpu::device device = gpu::default_device();
    static_cast<void>(gpu::vector<u8>(600 * mebibyte, gpu::uninitialized));
    const LimitScope limit(128 * mebibyte);
    for (u64 turn = 0; turn < 20; ++turn) {
        const gpu::vector<u8> v((60 + 3 * turn) * mebibyte, gpu::uninitialized);
        CHECK(device.memory().idle + v.size() <= 160 * mebibyte);
    }
}

TEST_CASE("vectors, views, matrices and expressions move between any two devices") {
    for (const gpu::device from : gpu::devices()) {
        for (const gpu::device to : gpu::devices()) {
            if (!gpu::default_device().is_gpu() && (from.is_gpu() || to.is_gpu())) continue;
            CAPTURE(from);
            CAPTURE(to);
            const gpu::device_scope scope(from);
            gpu::vector<int> v = gpu::iota<int>(6);
            const gpu::vector<int> moved = v.to(to), odd = v.strided(1, 2).to(to),
                                   sums = (v + v).to(to);
            const gpu::matrix<int> turned = gpu::transpose(gpu::reshape(v, 2, 3)).to(to);
            v = 0;
            CHECK(v[0] == 0);
            v = gpu::vector<int>();
            CHECK((moved.device() == to && turned.device() == to));
            CHECK_ELEMENTS(moved + sums, int, 0, 3, 6, 9, 12, 15);
            CHECK_ELEMENTS(odd, int, 1, 3, 5);
            CHECK_ELEMENTS(turned, int, 0, 3, 1, 4, 2, 5);
            CHECK(gpu::vector<int>(0).to(to).empty());
        }
    }
}

TEST_CASE("mixing devices is an error that names both" * doctest::test_suite("any gpu")) {
    for (const gpu::device other : gpu::devices()) {
        if (other == gpu::default_device()) continue;
        gpu::vector<int> here{1, 2}, there = here.to(other);
        CHECK_ERROR(here + there, invalid_argument, "different devices, cuda:0 (");
        CHECK_ERROR(here = there, invalid_argument, other.id());
        CHECK_ERROR(gpu::gather(here, there), invalid_argument, ".to(device)");
        CHECK_ERROR(gpu::sort_by_key(here, there), invalid_argument, "different devices");
        CHECK_ELEMENTS(here, int, 1, 2);
    }
}
