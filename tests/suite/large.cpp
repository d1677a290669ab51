// Tests that need several gigabytes.
#include "support/check.hpp"
#include "support/programs.hpp"

#include <algorithm>

using namespace test;

TEST_SUITE_BEGIN("large");

TEST_CASE("elements past 2^32 are reached") {
    constexpr u64 size = (u64{1} << 32) + 5;
    gpu::vector<u8> v = gpu::cast<u8>(gpu::iota(size) % 251);
    v += v / 64;
    const auto expected = [](u64 i) { return static_cast<u8>(i % 251 + i % 251 / 64); };
    for (const u64 first : {u64{0}, (u64{1} << 31) - 3000, size - 6000})
        CHECK(v.slice(first, 6000).to_host() ==
              table<u8>(6000, [&](auto i) { return expected(first + i); }));

    constexpr u64 far = (u64{1} << 32) + 1;
    v.slice(1, 2, far) += 1;
    CHECK_ELEMENTS(v.slice(1 + far, 2, -static_cast<i64>(far)), u8,
                   static_cast<u8>(expected(1 + far) + 1), 2);
}

TEST_CASE("many inputs that outgrow the host's caches are read in step, to the last element") {
    constexpr i64 size = 3'000'017;
    const gpu::vector<i64> a = gpu::iota(size + 1);
    const gpu::vector<i16> b = gpu::cast<i16>(gpu::iota(size) % 1000);
    gpu::vector<double> c = gpu::iota<double>(size, 0.5);
    c += a.slice(1, size) * b - gpu::iota(size);
    CHECK(c.to_host() == table<double>(size, [](i64 i) {
              return 0.5 + static_cast<double>((i + 1) * (i % 1000));
          }));
}

TEST_CASE("host_transform reaches elements past 2^32") {
    constexpr u64 size = (u64{1} << 32) + 5;
    std::vector<u8> host(size, 1);
    host.back() = 2;
    gpu::host_transform(
        host, [](auto x) { return gpu::cast<u8>(x + (gpu::iota(size) >> 30)); }, host);
    CHECK(std::ranges::is_sorted(host));
    for (u64 step = 1; step <= 4; ++step)
        CHECK((host[(step << 30) - 1] == step && host[step << 30] == step + 1));
    CHECK(host.back() == 6);
}

TEST_CASE("a single operation reaches elements past 2^32" * doctest::test_suite("large gpu")) {
    constexpr u64 size = (u64{1} << 32) + 5;
    if (gpu::default_device().total_memory() < 6 * size) {
        MESSAGE("not run: this GPU is too small");
        return;
    }
    gpu::vector<u32> v = gpu::cast<u32>(gpu::iota(size) >> 1);
    v = gpu::add(v, 1);
    CHECK_ELEMENTS(v.slice(size - 3, 3), u32, 0x80000002, 0x80000002, 0x80000003);
}

TEST_CASE("a split program and a strided download work in bounded pieces") {
    constexpr u64 size = 9'000'001; // more than one piece of staging, at 8 bytes each
    gpu::vector<i64> v(2 * size);
    const std::vector<i64> host = table<i64>(size, [](auto i) { return 3 * i; });
    v.strided(1, 2).assign(host);
    CHECK(v.strided(1, 2).to_host() == host);
    CHECK(gpu::reverse(v).to(gpu::device::cpu())[0] == host.back());

    std::vector<gpu::expr<i64>> waiting;
    gpu::expr<i64> total = gpu::iota(size);
    for (int k = 1; k <= 400; ++k) total += waiting.emplace_back(v.strided(1, 2) + k);
    for (const auto& term : waiting) total -= term;
    CHECK(gpu::vector(total).to_host() == table<i64>(size, [](auto i) { return i; }));
}

TEST_CASE("only a destination with elements to keep takes a copy for a program in chunks") {
    const JitScope interpreted(gpu::jit_mode::off); // a specialised one needs no chunks
    constexpr i64 rows = 301, cols = 299;           // two chunks, with 700 waiting values
    gpu::matrix<i64> m(rows, cols + 1, 5);
    auto block = m.block(0, 1, rows, cols);
    const auto program = [&block] {
        std::vector<gpu::expr<i64, 2>> waiting;
        gpu::expr<i64, 2> total = block + gpu::reshape(gpu::iota(rows * cols), rows, cols);
        for (int k = 1; k <= 700; ++k) total = total + waiting.emplace_back(block + k);
        for (const auto& term : waiting) total = total - term;
        return total;
    };
    gpu::matrix<i64> fresh;
    const Meter first;
    fresh = program();
    CHECK(first.allocations() == 2); // the result, and the temporaries
    CHECK(fresh.to_host() == table<i64>(rows * cols, [](auto i) { return i + 5; }));

    const Meter second;
    block = program();
    CHECK(second.allocations() == 2); // the copy, and the temporaries
    CHECK(m.to_host() == table<i64>(rows * (cols + 1), [](i64 i) {
              return i % (cols + 1) == 0 ? 5 : 4 + i - i / (cols + 1);
          }));
}

TEST_CASE("a full GPU reports it, and works again once memory is freed" *
          doctest::test_suite("large gpu")) {
    const u64 total = gpu::default_device().total_memory();
    gpu::vector<u8> most(total / 5 * 3, 1);
    CHECK_ERROR(gpu::vector<u8>(total / 5 * 3), out_of_memory, "free of");
    {
        const auto old = most + 0;
        CHECK_ERROR(most = 2, out_of_memory, "allocating");
        CHECK(old[7] == 1);
    }
    CHECK(most[7] == 1);
    most = gpu::vector<u8>();
    CHECK(gpu::vector<u8>(total / 4 * 3, 5)[total / 2] == 5);
}

TEST_CASE("a result too large for the host is an error like any other") {
    CHECK_ERROR(gpu::iota(u64{1} << 50).to_host(), out_of_memory, "to_host");
}

TEST_SUITE_END();
