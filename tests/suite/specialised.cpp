// For more, run the whole suite with GPUVEC_JIT=sync.
#include "support/check.hpp"
#include "support/programs.hpp"

#include <bit>
#include <chrono>
#include <cmath>

using namespace test;
using gpu::jit_mode;

namespace {

gpu::device_usage usage() { return gpu::default_device().usage(); }

/// Whether a specialised kernel runs within a minute of calling `statement` again and again.
bool changes_over(const auto& statement) {
    const JitScope automatic(jit_mode::automatic);
    const u64 launches = usage().specialised_launches;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (usage().specialised_launches == launches && std::chrono::steady_clock::now() < deadline)
        statement();
    return usage().specialised_launches > launches;
}

} // namespace

TEST_CASE("the mode can be set, and precompiling runs nothing") {
    const JitScope off(jit_mode::off);
    CHECK(gpu::set_jit(jit_mode::off) == jit_mode::off);
    CHECK_ERROR(gpu::set_jit(jit_mode{}), invalid_argument, "0 is not a mode");
    gpu::vector<int> x{1, 2};
    CHECK(!gpu::precompile(x * x + 1));
    CHECK(!gpu::precompile([&] { x = x * x + 1; }));
    CHECK_ELEMENTS(x, int, 1, 2);
}

TEST_CASE("float division and square roots round correctly, for usual operands and for any") {
    const std::size_t size = large_size();
    gpu::rng random(3);
    // The ranges of exponents at which the interpreter takes a shorter way, and all.
    for (const auto& [x_low, x_high, y_low, y_high] :
         {std::array{64, 192, 96, 160}, {26, 255, 96, 160}, {63, 193, 95, 161}, {0, 255, 1, 255}}) {
        const auto floats = [&](u32 low, u32 high) {
            return gpu::vector(
                gpu::bit_cast<float>(random.integers<u32>(size, low << 23, high << 23)));
        };
        const gpu::vector<float> x = floats(x_low, x_high), y = -floats(y_low, y_high);
        const std::vector<float> a = x.to_host(), b = y.to_host();
        CHECK((-(x / y)).to_host() == table<float>(size, [&](auto i) { return -(a[i] / b[i]); }));
        CHECK((-gpu::sqrt(x)).to_host() ==
              table<float>(size, [&](auto i) { return -std::sqrt(a[i]); }));
    }
}

TEST_SUITE_BEGIN("large gpu");

TEST_CASE("a specialised kernel gives the interpreter's bits, at any size and with any scalars") {
    for (const Program& program : programs()) {
        std::array<u64, 2> compiled{};
        for (const int size : {1003, 2, 17, 256, 2048, 4099, 16'385, 300'007, 1 << 20}) {
            INFO(std::string(program.name), " at ", size);
            const JitScope off(jit_mode::off);
            const auto interpreted = program.run(size).to_host();
            const u64 launches = usage().specialised_launches;
            gpu::set_jit(jit_mode::sync);
            CHECK(program.run(size).to_host() == interpreted);
            CHECK(usage().specialised_launches > launches);
            u64& so_far = compiled.at(size < program.deferred_from ? 0 : 1);
            if (so_far != 0) CHECK(usage().specialisations == so_far);
            so_far = usage().specialisations;
        }
    }
}

TEST_CASE("arrays that outgrow the cache are read twice and written in place, in either order") {
    constexpr int size = (1 << 24) + 5;
    for (const jit_mode mode : {jit_mode::off, jit_mode::sync}) {
        const JitScope scope(mode);
        gpu::vector<float> x = gpu::iota<int>(size) % 1000;
        const gpu::vector<float> y = gpu::iota<int>(size) % 7;
        for (int turn = 0; turn < 2; ++turn) x = gpu::sqrt(x * x) - gpu::sqrt(y * y) + x * 2 + y;
        CHECK(x.to_host() == table<float>(size, [](auto i) { return i % 1000 * 9; }));
    }
}

TEST_CASE("a stencil on so many planes that each block takes several misses none") {
    const JitScope sync(jit_mode::sync);
    const gpu::range in(1, -1), up(2, {}), down({}, -2);
    for (const gpu::shape<3>& extents : {gpu::shape{140'003, 10, 10}, gpu::shape{301, 259, 272}}) {
        const auto at = [&](int axis) { return gpu::index<i64>(extents, axis); };
        // The second difference of i^3 is 6 i, and that of a product of two coordinates is 0.
        const gpu::array<i64, 3> u = at(0) * at(0) * at(0) + at(1) * at(1) + at(1) * at(2);
        gpu::array<i64, 3> next = gpu::zeros_like(u);
        next(in, in, in) = u(up, in, in) + u(down, in, in) + u(in, up, in) + u(in, down, in) +
                           u(in, in, up) + u(in, in, down) - 6 * u(in, in, in);
        CHECK(gpu::equal(next(in, in, in), (6 * at(0) + 2)(in, in, in)).get());
        next(in, in, in) = 0;
        CHECK(gpu::all(next == 0).get());
    }
}

TEST_CASE("each of many queued kernels sees all that the one before it wrote") {
    const JitScope sync(jit_mode::sync);
    constexpr int size = 1 << 20, rounds = 200;
    const gpu::vector<int> offsets = gpu::iota<int>(size / 4 + 1, 0, 4);
    gpu::vector<i64> x(size, 0), fours;
    for (int turn = 0; turn < rounds; ++turn) {
        fours = gpu::segment_sum(x + 1, offsets);
        x = gpu::gather(fours, (size - 1 - gpu::iota<int>(size)) / 4) / 4;
        x = x * 2 - gpu::sum(x) / size + 1;
    }
    CHECK(x.to_host() == std::vector<i64>(size, i64{2} * rounds));
}

TEST_CASE("a specialised gather from nothing reports its index") {
    const JitScope sync(jit_mode::sync);
    const gpu::vector<float> none;
    CHECK_ERROR(gpu::sum(gpu::gather(none, gpu::iota<int>(1) + 7)).get(), out_of_range, "7");
}

TEST_CASE("a bound of two narrowed numbers keeps all its bits in every item") {
    const gpu::scalar<i64> a = 0x7'1234'5678, b = 0x9'0001'0000;
    const auto low_a = gpu::cast<int>(a), low_b = gpu::cast<int>(b);
    for (const jit_mode mode : {jit_mode::off, jit_mode::sync}) {
        const JitScope scope(mode);
        gpu::vector<u64> wide(64);
        gpu::vector<int> most(64), least(64);
        wide = gpu::saturate<u64>(gpu::full(64, 65'536));
        most = gpu::maximum(low_a, low_b);
        least = gpu::where(low_a < low_b, low_a, low_b);
        CHECK(wide.to_host() == std::vector<u64>(64, 65'536));
        CHECK(most.to_host() == std::vector<int>(64, 0x1234'5678));
        CHECK(least.to_host() == std::vector<int>(64, 0x1'0000));
    }
}

TEST_CASE_TEMPLATE("a false that is negated as a number is minus zero", T, float, double) {
    const JitScope scope(jit_mode::sync);
    const auto zeros = gpu::cast<T>(gpu::vector<int>(91, 3) > 5);
    const auto check = [](const auto& odd_function) {
        for (const T value : odd_function.to_host()) CHECK((value == 0 && std::signbit(value)));
    };
    check(gpu::sinh(-zeros));
    check(gpu::tan(gpu::cast<float>(gpu::cast<gpu::half>(gpu::sinh(-zeros)))) + -zeros);
    check(gpu::tanh(-zeros));
    check(gpu::asinh(-zeros));
    check(gpu::cbrt(-zeros));
    check(gpu::erf(-zeros));
    check(gpu::copysign(zeros, -zeros));
}

TEST_CASE("one kernel divides by every constant") {
    const JitScope sync(jit_mode::sync);
    const std::vector<int> dividends{INT32_MIN, INT32_MIN + 1, -1000,    -7, -1, 0, 1, 6,
                                     7,         255,           INT32_MAX};
    const gpu::vector<int> x = dividends;
    gpu::vector<int> quotient, rest;
    gpu::vector<u32> unsigned_quotient;
    const u64 compiled = usage().specialisations;
    for (const int d : {INT32_MIN, INT32_MIN + 1, -7, -2, -1, 0, 1, 2, 3, 7, 256, INT32_MAX}) {
        CAPTURE(d);
        gpu::tie(quotient, rest, unsigned_quotient) =
            std::tuple{x / d, x % d, gpu::cast<u32>(x) / u32(d)};
        const std::size_t size = dividends.size();
        CHECK(quotient.to_host() ==
              table<int>(size, [&](auto i) { return d == 0 ? 0 : i64{dividends[i]} / d; }));
        CHECK(rest.to_host() ==
              table<int>(size, [&](auto i) { return d == 0 ? 0 : i64{dividends[i]} % d; }));
        CHECK(unsigned_quotient.to_host() ==
              table<u32>(size, [&](auto i) { return d == 0 ? 0 : u32(dividends[i]) / u32(d); }));
    }
    CHECK(usage().specialisations == compiled + 1);
}

TEST_CASE("a precompiled expression is specialised from its first call, in place too") {
    const JitScope automatic(jit_mode::automatic);
    gpu::vector<float> x(10'000, 9), y(10'000, 1);
    CHECK(gpu::precompile(gpu::sqrt(x) * 2 - y * 2, x / y - 1));
    CHECK(gpu::precompile([&] { return gpu::max(x * y - 3); }));
    const u64 launches = usage().specialised_launches;
    gpu::tie(x, y) = std::tuple{gpu::sqrt(x) * 3 - y * 4, x / y - 5};
    CHECK(gpu::max(x * y - 1).get() == 19);
    CHECK(usage().specialised_launches == launches + 2);
    // Small statements stay with the interpreter.
    CHECK(gpu::max(x.slice(0, 100) * y.slice(0, 100) - 1).get() == 19);
    CHECK(usage().specialised_launches == launches + 2);
}

TEST_CASE("a hot program changes over by itself, whether or not its caller ever waits") {
    const gpu::vector<float> x(1 << 26, 16);
    gpu::vector<float> y;
    CHECK(changes_over([&] {
        y = gpu::exp2(gpu::sqrt(x)) - gpu::log2(x);
        gpu::synchronize();
    }));
    CHECK(y[5] == 12);
    CHECK(changes_over([&] { y = gpu::exp2(gpu::sqrt(x)) + gpu::log2(x); }));
    CHECK(y[5] == 20);
}

TEST_CASE("an expression that is too long for the interpreter becomes one kernel, in a graph too") {
    const JitScope automatic(jit_mode::automatic);
    gpu::vector<u32> x(1 << 16, 1);
    u32 expected = 1;
    const auto scramble = [](auto value) {
        for (u32 step = 0; step < 400; ++step) value = value * 3U ^ step;
        return value;
    };
    const auto statement = [&] { x = scramble(gpu::expr<u32>(x)); };
    gpu::graph step(statement);
    const auto kernels_of = [&](const auto& work) {
        const u64 before = usage().kernels;
        work();
        expected = scramble(expected);
        return usage().kernels - before;
    };
    CHECK(kernels_of(statement) > 1);
    CHECK(kernels_of([&] { step.replay(); }) > 1);
    CHECK(changes_over([&] { kernels_of(statement); }));
    CHECK(kernels_of(statement) == 1);
    CHECK(kernels_of([&] { step.replay(); }) == 1);
    CHECK(x.to_host() == std::vector<u32>(x.size(), expected));
}

TEST_CASE("a long loop is compiled at its first call, and one that ends early is not waited for") {
    const JitScope automatic(jit_mode::automatic);
    const auto steps_from = [](const gpu::vector<i64>& first, int by) {
        return gpu::loop_while(
            50'000'000, first, [](auto now) { return now > 0; },
            [by](auto now) { return now - by; });
    };
    const u64 launches = usage().specialised_launches;
    gpu::vector<i64> x{7, 9, -1};
    x = steps_from(x, 4);
    CHECK_ELEMENTS(x, i64, -1, -3, -1);
    CHECK(usage().specialised_launches == launches);
    x = {7, 3'000'001, -1};
    x = steps_from(x, 3);
    CHECK_ELEMENTS(x, i64, -2, -2, -1);
    CHECK(usage().specialised_launches == launches + 1);
}

TEST_CASE("a graph with a long loop has its kernel at the first replay") {
    const JitScope automatic(jit_mode::automatic);
    gpu::vector<u32> x{1, 2};
    gpu::graph step(
        [&] { x = gpu::loop(1'000'001, x + 1U, [](auto /*round*/, auto now) { return ~now; }); });
    const u64 launches = usage().specialised_launches;
    step.replay();
    CHECK(usage().specialised_launches == launches + 1);
    CHECK_ELEMENTS(x, u32, ~2U, ~3U);
}

TEST_CASE("sums of broadcast differences, as of n bodies, grow hot within a few calls") {
    const JitScope automatic(jit_mode::automatic);
    const gpu::vector<double> x = gpu::iota<double>(8192);
    const auto sums = [&] {
        const auto apart = gpu::as_row(x) - gpu::as_column(x);
        return gpu::sum(apart * apart * apart, gpu::per_row)[0];
    };
    const u64 kernels = usage().cached_kernels;
    for (int call = 0; call < 20; ++call) CHECK(sums() == 4096.0 * 8191 * 4096 * 8191);
    CHECK(usage().cached_kernels >= std::min<u64>(kernels + 1, 256));
}

TEST_CASE("a graph that is replayed changes over by itself") {
    const JitScope automatic(jit_mode::automatic);
    gpu::vector<int> x(100, 0);
    gpu::graph step([&] { x = (((x ^ 0) + 3) | 0) - 2; });
    int replays = 0;
    CHECK(changes_over([&] {
        step.replay();
        ++replays;
    }));
    CHECK(x.to_host() == std::vector<int>(100, replays));
}

TEST_SUITE_END();
