#include "support/check.hpp"
#include "support/tensor.hpp"

#include <gpu/complex.hpp>
#include <gpu/interop/dlpack.hpp>
#include <gpu/linalg.hpp>

#include <algorithm>
#include <array>
#include <random>
#include <thread>

using namespace test;

namespace {

/// A tensor of floats in the memory of a vector, which holds 0, 1, 2, ...
struct Producer {
    Producer(std::vector<i64> extents, std::vector<i64> steps, u64 offset = 0)
        : shape(std::move(extents)), strides(std::move(steps)) {
        const auto count = [](DLManagedTensorVersioned* self) {
            ++*static_cast<int*>(self->context);
        };
        managed = {1,
                   2,
                   &deletions,
                   count,
                   0,
                   {storage.data(),
                    {storage.device().is_gpu() ? 2 : 1, 0},
                    static_cast<int>(shape.size()),
                    {2, 32, 1},
                    shape.data(),
                    strides.empty() ? nullptr : strides.data(),
                    offset * sizeof(float)}};
    }
    Producer(const Producer&) = delete;
    Producer& operator=(const Producer&) = delete;
    ~Producer() { CHECK(deletions == 1); }

    gpu::vector<float> storage = gpu::iota<float>(30'000);
    std::vector<i64> shape, strides;
    int deletions = 0;
    DLManagedTensorVersioned managed{};
};

template <class T> void check_type(int code) {
    CAPTURE(code);
    gpu::vector<T> v(3, T(1));
    DLManagedTensorVersioned* managed = gpu::to_dlpack(v);
    const auto type = managed->tensor.type;
    CHECK((type.code == code && type.bits == 8 * sizeof(T) && type.lanes == 1));
    CHECK(gpu::equal(gpu::from_dlpack<T>(managed), v).get());
}

} // namespace

TEST_CASE("an export describes the elements where they are, and keeps them alive") {
    const Meter meter;
    gpu::matrix<float> m = gpu::reshape(gpu::iota<float>(12), 3, 4);
    const u64 kernels = meter.kernels();
    DLManagedTensorVersioned* managed = gpu::to_dlpack(gpu::transpose(m.block(1, 1, 2, 3)));
    const auto& tensor = managed->tensor;
    CHECK((meter.kernels() == kernels && meter.allocations() == 1));
    CHECK((managed->major == 1 && managed->flags == 0 && tensor.rank == 2));
    CHECK(static_cast<char*>(tensor.data) + tensor.byte_offset ==
          reinterpret_cast<char*>(m.data() + 5));
    CHECK((tensor.device.type == (m.device().is_gpu() ? 2 : 1) && tensor.device.index == 0));
    CHECK(std::vector{tensor.shape[0], tensor.shape[1], tensor.strides[0], tensor.strides[1]} ==
          std::vector<i64>{3, 2, 1, 4});
    m = gpu::matrix<float>();
    CHECK(meter.bytes() == 48);
    std::jthread([managed] { managed->deleter(managed); }).join();
    CHECK(meter.bytes() == 0);
}

TEST_CASE("every element type has its DLPack code") {
    check_type<i8>(0), check_type<i16>(0), check_type<int>(0), check_type<i64>(0);
    check_type<u8>(1), check_type<u16>(1), check_type<u32>(1), check_type<u64>(1);
    check_type<gpu::half>(2), check_type<float>(2), check_type<double>(2),
        check_type<gpu::bfloat16>(4);
    check_type<std::complex<float>>(5), check_type<std::complex<double>>(5), check_type<bool>(6);
}

TEST_CASE(
    "what is const is exported read-only; an expression, a scalar and nothing are exported too") {
    gpu::vector<int> v{1, 2, 3};
    const gpu::expr<int> before = v * 2;
    CHECK_ERROR(gpu::from_dlpack<int>(gpu::to_dlpack(std::as_const(v))), invalid_argument,
                "read-only");
    CHECK_ELEMENTS(gpu::from_dlpack<const int>(gpu::to_dlpack(gpu::reverse(std::as_const(v)))), int,
                   3, 2, 1);
    gpu::from_dlpack<int>(gpu::to_dlpack(v)) += 10;
    CHECK_ELEMENTS(v, int, 11, 12, 13);
    CHECK_ELEMENTS(gpu::from_dlpack<int>(gpu::to_dlpack(before)), int, 2, 4, 6);
    CHECK(gpu::from_dlpack<i64, 0>(gpu::to_dlpack(gpu::sum(v))).get() == 36);

    DLManagedTensorVersioned* empty = gpu::to_dlpack(gpu::matrix<int>(0, 5));
    CHECK(empty->tensor.data == nullptr);
    CHECK(gpu::from_dlpack<int, 2>(empty).cols() == 5);
}

TEST_CASE("an import shares the elements, and its deleter runs when the last user is gone") {
    Producer producer({2, 3}, {}, 4);
    const Meter meter;
    gpu::expr<float, 2> lazy;
    {
        gpu::matrix_view<float> m = gpu::from_dlpack<float, 2>(&producer.managed);
        CHECK((meter.kernels() == 0 && meter.allocations() == 0));
        m *= 2;
        lazy = m + 1;
    }
    CHECK_ELEMENTS(lazy, float, 9, 11, 13, 15, 17, 19);
    CHECK_ELEMENTS(producer.storage.slice(3, 3), float, 3, 8, 10);
    CHECK(producer.deletions == 0);
}

TEST_CASE(
    "tensors with any strides, zero and negative too, are read rightly by each kind of algorithm") {
    std::mt19937 random(7);
    for (int turn = 0; turn < 60; ++turn) {
        const auto pick = [&](std::initializer_list<i64> choices) {
            return choices.begin()[random() % choices.size()];
        };
        const i64 rows = pick({1, 2, 7, 70}), cols = pick({1, 3, 8, 65});
        const i64 down = pick({0, 1, -1, 3, cols, -cols, 2 * cols + 1}),
                  across = pick({0, 1, 1, -1, 2, rows, -rows});
        INFO(rows, " x ", cols, " by ", down, " and ", across);
        constexpr i64 origin = 14'001;
        Producer producer({rows, cols}, {down, across}, origin);
        const gpu::matrix_view<const float> m = gpu::from_dlpack<const float, 2>(&producer.managed);
        std::vector<float> expected = table<float>(
            rows * cols, [&](i64 i) { return origin + i / cols * down + i % cols * across; });
        const gpu::matrix<float> dense = gpu::reshape(gpu::vector(expected), rows, cols);
        CHECK(m.to_host() == expected);
        CHECK(gpu::matrix<float>(gpu::transpose(m)).to_host() == gpu::transpose(dense).to_host());
        CHECK(gpu::sum(m, gpu::per_column).to_host() == gpu::sum(dense, gpu::per_column).to_host());
        CHECK(gpu::inclusive_scan(m.row(0)).to_host() ==
              gpu::inclusive_scan(dense.row(0)).to_host());
        CHECK(gpu::gather(m.col(0), gpu::full(1, rows - 1))[0] == expected[(rows - 1) * cols]);

        const gpu::expr<float, 2> before = m + 0;
        producer.storage = 0;
        std::ranges::sort(expected);
        CHECK(gpu::sorted(gpu::flatten(before)).to_host() == expected);
    }
}

TEST_CASE("a sort refuses a tensor that repeats one of its keys") {
    Producer repeated({4}, {0}, 2);
    gpuvec_array *payload = nullptr, *keys = nullptr;
    REQUIRE(gpuvec_array_from_dlpack(&repeated.managed, GPUVEC_F32, 1, GPUVEC_ACCESS_READ, nullptr,
                                     &payload) == GPUVEC_OK);
    REQUIRE(gpuvec_array_borrow(nullptr, GPUVEC_F32, repeated.storage.data(), 4,
                                GPUVEC_ACCESS_WRITE, nullptr, &keys) == GPUVEC_OK);
    CHECK(gpuvec_sort(keys, &payload, 1, GPUVEC_DESCENDING) == GPUVEC_INVALID_ARGUMENT);
    gpuvec_array_destroy(keys);
    gpuvec_array_destroy(payload);
    CHECK_ELEMENTS(repeated.storage.slice(0, 4), float, 0, 1, 2, 3);
}

TEST_CASE("a product takes tensors whose rows overlap" * doctest::test_suite("libraries")) {
    Producer windows({3, 2}, {1, 1});
    CHECK_ELEMENTS(
        gpu::matmul(gpu::from_dlpack<const float, 2>(&windows.managed), gpu::vector<float>{1, 10}),
        float, 10, 21, 32);
}

TEST_CASE("a tensor that cannot be taken gets an error that says why, and is deleted once") {
    Producer producer({2, 3}, {3, 1});
    auto& tensor = producer.managed.tensor;
    const auto take = [&] { return gpu::from_dlpack<float, 2>(&producer.managed); };
    std::array<i64, 9> nine{1, 2, 3};
    std::string reason;
    gpu::errc code = gpu::errc::invalid_argument;
    // clang-format off
    SUBCASE("version") { producer.managed.major = 2, tensor = {}, reason = "version, 2.2, is not supported"; }
    SUBCASE("float8") { tensor.type = {10, 8, 1}, reason = "type is not supported: code 10, 8 bits"; }
    SUBCASE("lanes") { tensor.type.lanes = 4, reason = "4 lanes"; }
    SUBCASE("another type") { tensor.type.code = 0, reason = "type is int32, not float"; }
    SUBCASE("another rank") { tensor.rank = 1, reason = "rank is 1, not 2"; }
    SUBCASE("rank 9") { tensor.rank = 9, tensor.shape = nine.data(), code = gpu::errc::limit_exceeded, reason = "a rank of 9"; }
    SUBCASE("negative rank") { tensor.rank = -1, reason = "the rank is -1"; }
    SUBCASE("no shape") { tensor.shape = nullptr, reason = "`shape` is null"; }
    SUBCASE("negative extent") { producer.shape[0] = -2, code = gpu::errc::limit_exceeded, reason = "negative: -2"; }
    SUBCASE("huge stride") { producer.strides[0] = INT64_MIN, code = gpu::errc::limit_exceeded, reason = "with a stride of"; }
    SUBCASE("far stride") { producer.strides[0] = i64{1} << 46, reason = "last element is not in the memory"; }
    SUBCASE("repeats") { producer.strides[0] = 2, reason = "repeat elements"; }
    SUBCASE("read-only") { producer.managed.flags = 1, reason = "read-only"; }
    SUBCASE("no data") { tensor.data = nullptr, reason = "null"; }
    SUBCASE("misaligned") { tensor.byte_offset = 2, reason = "not aligned"; }
    SUBCASE("ROCm") { tensor.device.type = 10, reason = "device type, 10, is not supported"; }
    SUBCASE("an absent GPU") { tensor.device = {2, 99}, code = gpu::errc::no_device, reason = "cuda:99"; }
    // clang-format on
    const gpu::error error = error_of(take);
    CAPTURE(std::string(error.what()));
    CHECK((error.code() == code && std::string(error.what()).find(reason) != std::string::npos));
}

TEST_CASE("a tensor needs no deleter, and null is no tensor") {
    Producer producer({3}, {2});
    DLManagedTensorVersioned plain = producer.managed;
    plain.deleter = nullptr;
    CHECK_ELEMENTS(gpu::from_dlpack<float>(&plain), float, 0, 2, 4);
    CHECK_ERROR(gpu::from_dlpack<float>(nullptr), invalid_argument, "`tensor` is null");
    CHECK(gpuvec_array_from_dlpack(&producer.managed, GPUVEC_ANY, GPUVEC_ANY, GPUVEC_ACCESS_READ,
                                   nullptr, nullptr) == GPUVEC_INVALID_ARGUMENT);
}

TEST_CASE("a tensor that says it is a GPU's must be" * doctest::test_suite("any gpu")) {
    Producer producer({3}, {});
    std::array<float, 3> host{};
    producer.managed.tensor.data = host.data();
    CHECK_ERROR(gpu::from_dlpack<float>(&producer.managed), invalid_argument, "host pointer");
}
