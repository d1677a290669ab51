// Reductions, scans and segments with a user's operator. A GPU has its own kernels for them with
// GPUVEC_JIT=sync, and otherwise mostly takes them in passes.
#include "support/check.hpp"
#include "support/programs.hpp"

#include <gpu/complex.hpp>

#include <functional>
#include <numeric>

using namespace test;

namespace {

/// x -> m * x + c, modulo 2^32: one after another is exact, and the order shows.
struct Map {
    u32 m, c;

    Map then(Map next) const { return {m * next.m, c * next.m + next.c}; }
};

const auto composed = [](const auto& first, const auto& second) {
    const auto& [m, c] = first;
    const auto& [next_m, next_c] = second;
    return std::tuple{m * next_m, c * next_m + next_c};
};

struct Maps {
    explicit Maps(std::size_t size)
        : host_m(table<u32>(size, [](auto i) { return (i * 2654435761U >> 7) | 1; })),
          host_c(table<u32>(size, [](auto i) { return i * i + 11; })), m(host_m), c(host_c) {}

    Map operator[](std::size_t i) const { return {host_m[i], host_c[i]}; }

    std::vector<u32> host_m, host_c;
    gpu::vector<u32> m, c;
};

void check_lines(std::size_t outer, std::size_t length, std::size_t inner) {
    INFO(outer, " x ", length, " x ", inner);
    const Maps maps(outer * length * inner);
    const Map init{5, 7};
    std::vector<u32> inclusive(maps.host_m.size()), exclusive = inclusive, totals;
    for (std::size_t line = 0; line < outer * inner; ++line) {
        Map own{1, 0};
        for (std::size_t step = 0; step < length; ++step) {
            const std::size_t i = (line / inner * length + step) * inner + line % inner;
            exclusive[i] = init.then(own).c;
            own = own.then(maps[i]);
            inclusive[i] = own.c;
        }
        totals.push_back(init.then(own).c);
    }
    const gpu::shape cube{outer, length, inner};
    const std::tuple x{gpu::reshape(maps.m, cube), gpu::reshape(maps.c, cube)};
    const std::tuple start{init.m, init.c};
    CHECK(std::get<1>(gpu::inclusive_scan(x, composed, gpu::along(1))).to_host() == inclusive);
    CHECK(std::get<1>(gpu::exclusive_scan(x, start, composed, gpu::along(1))).to_host() ==
          exclusive);
    CHECK(std::get<1>(gpu::reduce(x, start, composed, gpu::along(1))).to_host() == totals);
}

} // namespace

TEST_CASE("an operator's operands keep their order, along one line") {
    for (const std::size_t length : {1, 2, 3, 17, 256, 1000, 4096, 4097, 13'001})
        check_lines(1, length, 1);
}

TEST_CASE("an operator's operands keep their order, along rows") {
    for (const std::size_t length : {1, 2, 5, 33, 100, 1026, 9001})
        check_lines(9000 / length + 3, length, 1);
}

TEST_CASE("an operator's operands keep their order, along other axes") {
    for (const auto& [outer, length, inner] :
         {std::array{1, 1, 7}, {1, 3, 700}, {5, 70, 3}, {2, 1100, 13}, {1, 5000, 2}})
        check_lines(outer, length, inner);
}

TEST_CASE("an operator takes all of an array, or several of its axes, row by row") {
    const Maps maps(24);
    const gpu::shape cube{2, 3, 4};
    const std::tuple x{gpu::reshape(maps.m, cube), gpu::reshape(maps.c, cube)};
    Map all{1, 0};
    std::vector<Map> middle(3, all);
    for (std::size_t i = 0; i < 24; ++i) {
        all = all.then(maps[i]);
        middle[i / 4 % 3] = middle[i / 4 % 3].then(maps[i]);
    }
    const auto [m, c] = gpu::reduce(x, std::tuple{1, 0}, composed);
    CHECK(m.get() == all.m);
    CHECK(c.get() == all.c);
    const auto kept =
        std::get<1>(gpu::reduce(x, std::tuple{1, 0}, composed, gpu::along(0, 2), gpu::keepdims));
    CHECK(kept.shape() == gpu::shape{1, 3, 1});
    CHECK_ELEMENTS(kept, u32, middle[0].c, middle[1].c, middle[2].c);

    const gpu::matrix<int> grid{{1, 2}, {30, 40}};
    CHECK_ELEMENTS(grid - gpu::reduce(grid, 0, std::plus<>{}, gpu::per_row), int, -2, -1, -40, -30);
}

TEST_CASE("with no elements a reduction gives its initial value, and a scan nothing") {
    const gpu::vector<float> none;
    CHECK(gpu::reduce(none, 2.5F, std::plus<>{}).get() == 2.5F);
    CHECK(gpu::inclusive_scan(none, std::plus<>{}).empty());
    CHECK(gpu::inclusive_scan_by_key(none, none, std::plus<>{}).empty());
    CHECK(gpu::reduce_by_key(none, none, std::plus<>{}).values.empty());
    CHECK_ELEMENTS(gpu::reduce(gpu::matrix<int>(2, 0), 7, std::plus<>{}, gpu::per_row), int, 7, 7);
    CHECK_ELEMENTS(gpu::segment_reduce(none, gpu::vector{0, 0}, 3, std::plus<>{}), float, 3);
}

TEST_CASE("the standard's function objects and the built-in operators serve too") {
    const gpu::vector<int> x{6, 3, 12};
    CHECK_ELEMENTS(gpu::inclusive_scan(x, std::bit_xor<>{}), int, 6, 5, 9);
    CHECK_ELEMENTS(gpu::exclusive_scan(x, 1, std::multiplies<int>{}), int, 1, 6,
                   18); // NOLINT(*-transparent-*)
    CHECK_ELEMENTS(gpu::inclusive_scan(x, gpu::op::add, gpu::along(0)), i64, 6, 9, 21);
    CHECK_ELEMENTS(gpu::inclusive_scan(x, gpu::along(0), std::plus<>{}), int, 6, 9, 21);
    CHECK(gpu::reduce(x, 4, gpu::op::minimum).get() == 3);
    CHECK(gpu::reduce(x > 4, true, std::logical_and<>{}).get() == false);
    const auto [sums, squares] = gpu::inclusive_scan(std::tuple{x, 0.5F * x * x}, std::plus<>{});
    CHECK_ELEMENTS(sums, int, 6, 9, 21);
    CHECK_ELEMENTS(squares, float, 18, 22.5, 94.5);
}

TEST_CASE("an operator combines in the wider of the elements' type and the initial value's") {
    const gpu::vector<u8> bytes{200, 100, 250};
    CHECK_ELEMENTS(gpu::inclusive_scan(bytes, std::plus<>{}), int, 200, 300, 550);
    CHECK_ELEMENTS(gpu::inclusive_scan(bytes, [](auto a, auto b) { return gpu::maximum(a, b); }),
                   u8, 200, 200, 250);
    CHECK(gpu::reduce(gpu::vector{0.25F, 0.5F}, 0, std::plus<>{}).get() == 0.75F);
    CHECK(gpu::reduce(gpu::vector{INT32_MAX, 1}, i64{0}, std::plus<>{}).get() == i64{1} << 31);
    CHECK(gpu::reduce(gpu::vector{INT32_MIN, -1}, std::size_t{0}, std::plus<>{}).get() ==
          INT32_MIN - i64{1});
    CHECK_ELEMENTS(gpu::inclusive_scan(gpu::vector{INT32_MAX, 1}, std::plus<i64>{}), i64, INT32_MAX,
                   i64{1} << 31); // NOLINT(*-transparent-*)
    CHECK(gpu::reduce<double>(gpu::vector{1e8F, 1.0F}, 0, std::plus<>{}).get() == 100'000'001);
    CHECK(gpu::reduce(gpu::full(4097, gpu::half(1)), 0, std::plus<>{}).get() == 4097);
    CHECK_ERROR(gpu::reduce(gpu::vector{1U}, -1, std::plus<>{}), invalid_argument,
                "-1 does not fit");

    using Complex = std::complex<double>;
    const gpu::vector<Complex> turns(5, Complex(0, 1));
    CHECK(gpu::reduce(turns, 2, std::multiplies<>{}).get() == Complex(0, 2));
    CHECK(gpu::inclusive_scan(turns, std::multiplies<>{}).to_host() ==
          std::vector<Complex>{{0, 1}, {-1, 0}, {0, -1}, {1, 0}, {0, 1}});
}

TEST_CASE("an operator can compare tuples, and choose between them") {
    const gpu::vector<int> a{1, 3, 3, 2}, b{9, 4, 5, 9};
    const auto [first, second] =
        gpu::inclusive_scan(std::tie(a, b), [](auto p, auto q) { return gpu::where(p < q, q, p); });
    CHECK_ELEMENTS(first, int, 1, 3, 3, 3);
    CHECK_ELEMENTS(second, int, 9, 4, 5, 5);
    CHECK_ELEMENTS((std::tie(a, b) <= std::tuple{3, 4}), bool, true, true, false, true);
    CHECK_ELEMENTS((std::tie(a, b) >= std::tuple{3, 4}), bool, false, true, true, false);
    CHECK_ELEMENTS(gpu::argsort(std::tie(a, b), std::greater<>{}), i64, 2, 1, 3, 0);
}

TEST_CASE("an operator may read scalars and tables, and run loops") {
    const std::size_t size = 777;
    const std::vector<int> host = table<int>(size, [](auto i) { return 10 + i * i % 3; });
    const gpu::vector<int> x(host);
    // Addition modulo 3 on the numbers 10 to 12. Anything else would be outside the table.
    const gpu::vector<int> sums{10, 11, 12, 11, 12, 10, 12, 10, 11};
    const auto lowest = gpu::min(sums) * 1;
    const auto by_table = [&](auto a, auto b) {
        return gpu::gather(sums, 3 * (a - lowest) + b - lowest);
    };
    std::vector<int> expected(size);
    std::inclusive_scan(host.begin(), host.end(), expected.begin(),
                        [](int a, int b) { return 10 + (a + b - 20) % 3; });
    CHECK(gpu::inclusive_scan(x, by_table).to_host() == expected);
    CHECK(gpu::reduce(x, 10, by_table).get() == expected.back());
    CHECK_ERROR(gpu::reduce(x + 5, 10, by_table).get(), out_of_range, "gather");

    const auto gcd = [](auto a, auto b) {
        return std::get<0>(gpu::loop_while(
            64, std::tuple{a, b}, [](auto, auto y) { return y != 0; },
            [](auto x, auto y) { return std::tuple{y, x % y}; }));
    };
    CHECK_ELEMENTS(gpu::inclusive_scan(gpu::vector{720, 480, 60, 42, 9}, gcd), int, 720, 240, 60, 6,
                   3);
}

TEST_CASE("any expression can be an operand") {
    gpu::rng random(4);
    const std::size_t rows = 70, cols = 33;
    const gpu::matrix<int> m = gpu::reshape(gpu::iota<int>(rows * cols), gpu::shape{rows, cols});
    const auto draws = gpu::reshape(random.integers<int>(rows * cols, 0, 9), m.shape());
    const auto tripled = gpu::loop(3, 0, [&](auto, auto sum) { return sum + m; });
    for (const gpu::expr<int, 2>& x :
         {gpu::expr<int, 2>(gpu::transpose(m)), draws + 0, tripled + 0, gpu::shift(m, 1, 2) + 0,
          m(gpu::range(1, -1), gpu::range({}, {}, -2)) + 0}) {
        for (const gpu::axis axis : {gpu::per_row, gpu::per_column}) {
            CHECK(gpu::inclusive_scan(x, std::plus<>{}, axis).to_host() ==
                  gpu::inclusive_scan<int>(x, axis).to_host());
            CHECK(gpu::recur(x, 0, std::plus<>{}, axis).to_host() ==
                  gpu::inclusive_scan<int>(x, axis).to_host());
        }
    }
}

TEST_CASE("runs and segments take an operator") {
    const std::size_t size = large_size();
    const Maps maps(size);
    const std::vector<int> keys = table<int>(size, [](auto i) { return std::sqrt(40 * i) / 7; });
    std::vector<u32> inclusive, exclusive, totals;
    std::vector<int> offsets;
    Map own{};
    for (std::size_t i = 0; i < size; ++i) {
        if (i == 0 || keys[i] != keys[i - 1]) {
            offsets.push_back(static_cast<int>(i));
            totals.push_back(0);
            own = {1, 0};
        }
        exclusive.push_back(Map{5, 7}.then(own).c);
        own = own.then(maps[i]);
        inclusive.push_back(totals.back() = own.c);
    }
    offsets.push_back(static_cast<int>(size));
    const auto x = std::tie(maps.m, maps.c);
    const gpu::vector<int> by(keys), ends(offsets);
    CHECK(std::get<1>(gpu::inclusive_scan_by_key(by, x, composed)).to_host() == inclusive);
    CHECK(std::get<1>(gpu::exclusive_scan_by_key(by, x, std::tuple{5, 7}, composed)).to_host() ==
          exclusive);
    const auto [run_keys, values] = gpu::reduce_by_key(by, x, composed);
    CHECK(run_keys.to_host() == gpu::unique(by).to_host());
    CHECK(std::get<1>(values).to_host() == totals);
    CHECK(std::get<1>(gpu::segment_reduce(x, ends, composed)).to_host() == totals);
}

TEST_CASE("an empty segment has the initial value or a known identity, and otherwise throws") {
    const gpu::vector<int> x{9, 6, 3, 5, 9}, offsets{1, 3, 3, 4};
    const auto later = [](auto, auto b) { return b; };
    CHECK_ELEMENTS(gpu::segment_reduce(x, offsets, -1, later), int, 3, -1, 5);
    CHECK_ELEMENTS(gpu::segment_reduce(x, offsets, 2, std::multiplies<>{}), int, 36, 2, 10);
    CHECK_ELEMENTS(gpu::segment_reduce(x, offsets, std::multiplies<>{}), int, 18, 1, 5);
    CHECK_ELEMENTS(gpu::segment_reduce(x, offsets, std::bit_and<>{}), int, 2, -1, 5);
    CHECK_ERROR(gpu::segment_reduce(x, offsets, later).to_host(), invalid_argument,
                "segment 1 is empty");
    CHECK_ERROR(gpu::segment_reduce(x, gpu::vector{0, 6}, 0, later).to_host(), out_of_range,
                "offsets");
}

TEST_CASE("an operator that cannot mean what it says is refused") {
    const gpu::vector<float> x{1, 2, 3};
    gpu::vector<float> outside{0, 0, 0};
    gpu::rng random(1);
    CHECK_ERROR(gpu::reduce(x, 0, [&](auto a, auto b) { return a + b * x; }), invalid_argument,
                "reads an array");
    CHECK_ERROR(gpu::reduce(x, 0, [&](auto a, auto b) { return a + b + random.normal<float>(3); }),
                invalid_argument, "random draw");
    CHECK_ERROR(gpu::reduce(x, 0, [](auto a, auto b) { return a + gpu::sum(b); }), invalid_argument,
                "element by element");
    CHECK_ERROR(gpu::reduce(x, 0,
                            [&](auto a, auto b) {
                                outside += 1;
                                return a + b;
                            }),
                invalid_argument, "variable from outside");
    CHECK_ERROR(gpu::reduce(std::tuple{x, x.slice(0, 2)}, std::tuple{0, 0}, std::plus<>{}),
                size_mismatch, "3 and 2");
    CHECK_ERROR(gpu::inclusive_scan(x, std::plus<>{}, gpu::along(1)), invalid_argument, "axis");
}

TEST_CASE("a graph replays an operator on what its arrays and scalars hold then") {
    gpu::vector<int> x{1, 2, 3}, y;
    gpu::scalar<int> bonus = 0, total;
    const auto with_bonus = [&](auto a, auto b) { return a + b + bonus; };
    gpu::graph both([&] {
        y = gpu::inclusive_scan(x, with_bonus);
        total = gpu::reduce(y, bonus, with_bonus);
    });
    both.replay();
    CHECK(total.get() == 10);
    x *= 2;
    bonus = 100;
    both.replay();
    CHECK_ELEMENTS(y, int, 2, 106, 212);
    CHECK(total.get() == 720);
}

TEST_SUITE_BEGIN("large gpu");

TEST_CASE("an operator's operands keep their order across every level of tiles") {
    const JitScope sync(gpu::jit_mode::sync);
    for (const std::size_t tiles : {32, 33, 1024, 1100})
        check_lines(1, 4096 * tiles - (tiles % 2) * 5, 1);
    check_lines(3, 300'001, 1);
    check_lines(1, 600'001, 9);
}

TEST_CASE("an operator gives the same bits with its own kernel, without it, and on the CPU") {
    gpu::rng random(8);
    for (const gpu::shape<2> shape : {gpu::shape{1, 9'000'001}, {700, 3001}, {70'001, 40}}) {
        const gpu::matrix<float> x = gpu::reshape(random.normal<float>(shape[0] * shape[1]), shape);
        const auto results = [](const gpu::matrix<float>& m, gpu::jit_mode mode) {
            const JitScope scope(mode);
            std::vector<std::vector<float>> all;
            for (const gpu::axis axis : {gpu::per_row, gpu::per_column})
                all.insert(all.end(), {gpu::reduce(m, 0.5F, std::plus<>{}, axis).to_host(),
                                       gpu::inclusive_scan(m, std::plus<>{}, axis).to_host(),
                                       gpu::exclusive_scan(m, 0.5F, std::plus<>{}, axis).to_host(),
                                       gpu::linear_scan(0.99F, m, axis).to_host()});
            return all;
        };
        const u64 launches = gpu::default_device().usage().specialised_launches;
        const auto specialised = results(x, gpu::jit_mode::sync);
        CHECK(gpu::default_device().usage().specialised_launches == launches + 8);
        CHECK((results(x, gpu::jit_mode::off) == specialised));
        CHECK((results(x.to(gpu::device::cpu()), gpu::jit_mode::off) == specialised));
    }
}

TEST_SUITE_END();
