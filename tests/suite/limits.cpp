// Work that is large but within the limits, and the limits that are cheap to reach.
#include "support/check.hpp"
#include "support/long_programs.hpp"
#include "support/programs.hpp"

#include <gpu/fft.hpp>
#include <gpu/linalg.hpp>

using namespace test;

namespace {

/// Adds 1 in the innermost.
gpu::expr<int> nested_loops(const gpu::expr<int>& state, int depth) {
    if (depth == 0) return state + 1;
    return gpu::loop(depth % 16 == 0 ? 2 : 1, state,
                     [depth](auto, const gpu::expr<int>& x) { return nested_loops(x, depth - 1); });
}

} // namespace

TEST_CASE("programs of 100,000 nodes work, whatever their shape") {
#ifdef __SANITIZE_ADDRESS__
    constexpr u32 nodes = 10'000; // enough to reach the same code
#else
    constexpr u32 nodes = 100'000;
#endif
    // With GPUVEC_JIT=sync, each of a long program's many pieces would be compiled.
    const JitScope interpreted(gpu::jit_mode::off);
    for (const long_programs::Program& program : long_programs::all) {
        INFO(std::string(program.name));
        CHECK(program.run(nodes));
    }
}

TEST_CASE("a part of a large expression is computed without the rest") {
    const gpu::vector<i64> x = gpu::iota(100);
    gpu::expr<i64, 2> e = gpu::row_index(i64{1} << 40, 100);
    for (int k = 0; k < 100; ++k) e += gpu::as_row(x);
    CHECK(e.row(7).to_host() == table<i64>(100, [](auto j) { return 7 + 100 * j; }));
    CHECK(e(i64{1} << 39, 1) == (i64{1} << 39) + 100);
}

TEST_CASE("a row of many reshaped blocks takes no copy of each") {
    const gpu::matrix<int> m = gpu::col_index<int>(4, 7);
    gpu::expr<int, 2> e = gpu::full(6, 4, 0);
    for (int k = 0; k < 50; ++k) e += gpu::reshape(m.block(0, 1, 4, 6), 6, 4);
    const Meter meter;
    const gpu::expr<int> row = e.row(1);
    CHECK(meter.bytes() <= 6 * 4 * 4);
    CHECK_ELEMENTS(row, int, 250, 300, 50, 100);
}

TEST_CASE("a replay copies a vector once, however many expressions read it") {
    gpu::vector<int> x(1000, 1);
    gpu::graph clear([&x] { x = 0; });
    std::vector<gpu::expr<int>> readers;
    for (int k = 0; k < 100; ++k) readers.push_back(x + k);
    const Meter meter;
    clear.replay();
    CHECK(meter.bytes() == 4000);
    CHECK((readers[99][999] == 100 && x[999] == 0));
}

TEST_CASE("a crowd of expressions beside many writes is copied once, if there is room") {
    const gpu::device device = gpu::default_device();
    gpu::vector<int> x(200, 1);
    std::vector<gpu::expr<int>> readers;
    for (int k = 0; k < 100; ++k) readers.push_back(x.slice(0, 100) + k);
    const Meter meter;
    const auto write_beside = [&x] {
        for (int round = 0; round < 600; ++round) x.slice(100, 100) += 1;
    };
    device.set_memory_limit(device.memory().in_use);
    CHECK_NOTHROW(write_beside());
    device.set_memory_limit(gpu::no_memory_limit);
    CHECK(meter.bytes() == 0);
    write_beside();
    CHECK(meter.bytes() == 400);
    CHECK((readers[99][99] == 100 && x[199] == 1201));
}

TEST_CASE("loops nest 32 deep, and no deeper") {
    const JitScope interpreted(gpu::jit_mode::off);
    const gpu::vector<int> x{1, 2};
    CHECK_ERROR(nested_loops(x, 33), limit_exceeded, "limit of 32 loops within each other");
    CHECK_NOTHROW(static_cast<void>(nested_loops(x, 32)));
    // A GPU's own limit on the values that a loop holds may come sooner.
    const int depth = gpu::default_device().is_gpu() ? 8 : 32;
    CHECK_ELEMENTS(nested_loops(x, depth), int, 1 + (1 << depth / 16), 2 + (1 << depth / 16));
}

TEST_CASE("hundreds of streams read one vector, and a write follows them all") {
    gpu::vector<int> x(64, 1);
    const std::vector<gpu::stream> streams(200);
    std::vector<gpu::vector<int>> halves(2 * streams.size());
    for (std::size_t k = 0; k < halves.size(); ++k) {
        const gpu::stream_scope scope(streams[k % streams.size()]);
        halves[k] = x.slice(k < streams.size() ? 0 : 32, 32) + 1;
    }
    x.slice(32, 32) = 7;
    x.slice(0, 32) = 8;
    for (const gpu::vector<int>& half : halves) CHECK(half.to_host() == std::vector<int>(32, 2));
}

TEST_CASE("each of 70,000 rows is transformed and multiplied" * doctest::test_suite("libraries")) {
    const auto place = gpu::iota<double>(70'000);
    const gpu::matrix<double> m = gpu::row_index<double>(70'000, 4);
    CHECK(gpu::equal(gpu::real(gpu::rfft(m, gpu::per_row).col(0)), 4 * place).get());
    CHECK(gpu::equal(gpu::matmul(m, gpu::full(4, 2, 1.0)).col(1), 4 * place).get());
}

TEST_CASE("a product with a side past what BLAS can count is refused at once") {
    const i64 side = i64{1} << 31;
    CHECK_ERROR(gpu::matmul(gpu::full(1, side, 1.0F), gpu::full(side, 1, 1.0F)), limit_exceeded,
                "limit of 2^31 - 1");
    CHECK_ERROR(gpu::qr(gpu::full(1 << 16, 1 << 15, 1.0F)), limit_exceeded, "limit of 2^31 - 1");
}
