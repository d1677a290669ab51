#include "support/column.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace test;

namespace {

template <class X, class T> constexpr bool is_scalar_of = std::is_same_v<X, gpu::scalar<T>>;

static_assert(is_scalar_of<decltype(gpu::sum(gpu::vector<bool>())), i64>);
static_assert(is_scalar_of<decltype(gpu::sum(gpu::vector<u32>())), u64>);
static_assert(is_scalar_of<decltype(gpu::sum<double>(gpu::vector<float>())), double>);
static_assert(is_scalar_of<decltype(gpu::dot(gpu::vector<i8>(), gpu::vector<float>())), float>);
static_assert(is_scalar_of<decltype(gpu::amin(gpu::vector<i8>())), i8>);
static_assert(is_scalar_of<decltype(gpu::argmax(gpu::vector<float>())), i64>);
static_assert(is_scalar_of<decltype(gpu::mean(gpu::vector<int>())), double>);
static_assert(is_scalar_of<decltype(gpu::variance(gpu::vector<float>())), float>);

/// Combines neighbours until one is left. An odd last element passes up unchanged.
template <class T> T pairwise(std::vector<T> level, T if_empty, auto op) {
    for (std::size_t size = level.size(); size > 1; size = (size + 1) / 2)
        for (std::size_t i = 0; i < size; i += 2)
            level[i / 2] = i + 1 < size ? op(level[i], level[i + 1]) : level[i];
    return level.empty() ? if_empty : level[0];
}

Real pairwise(int op, int type, const Reals& values) {
    return pairwise(values, identity(op, type),
                    [&](Real a, Real b) { return combine(op, type, a, b); });
}

void check_reduction(int reduction, int type, const Column& x, Real expected) {
    CAPTURE(reduction);
    check_column(result_of(gpuvec_reduce, reduction, type, x), type, {expected});
}

void check_extremes(int type, const Reals& values, Form form) {
    const Column x(type, values, form);
    for (const bool least : {true, false}) {
        const Before before{least ? GPUVEC_ASCENDING : GPUVEC_DESCENDING};
        const auto best = std::ranges::min_element(values, before);
        auto winner = std::ranges::find_if(values, [](Real value) { return std::isnan(value); });
        if (winner == values.end()) winner = best;
        check_reduction(least ? GPUVEC_REDUCE_MIN : GPUVEC_REDUCE_MAX, type, x, *winner);
        check_reduction(least ? GPUVEC_REDUCE_NANMIN : GPUVEC_REDUCE_NANMAX, type, x, *best);
        check_reduction(least ? GPUVEC_REDUCE_ARGMIN : GPUVEC_REDUCE_ARGMAX, GPUVEC_I64, x,
                        winner - values.begin());
        const std::int32_t wanted = least ? GPUVEC_STAT_MIN : GPUVEC_STAT_MAX;
        check_column(result_of(gpuvec_stats, x, 0, &wanted, 1), type, {*winner});
    }
}

void check_close(const Column& actual, int type, Real expected, Real scale) {
    CHECK(actual.type() == type);
    CHECK(std::abs(actual.to_host()[0] - expected) <= scale * (type == GPUVEC_F32 ? 1e-6 : 1e-11));
}

} // namespace

TEST_CASE("sum, product and dot are right for every type, and a fixed tree for floats") {
    for (const Case& c : cases(GPUVEC_F64, 8192)) {
        CAPTURE(c);
        const int total = accumulator(GPUVEC_OP_ADD, c.type);
        const Reals a = random_values(c.type, c.size, c.turn);
        Reals b = exact_values(GPUVEC_OP_MULTIPLY, c.type, c.size, c.turn);
        if (is_floating(c.type))
            for (std::size_t i = 0; i < c.size; ++i)
                b[i] = combine(GPUVEC_OP_ADD, c.type, 1, a[i] / 65536);
        const Column x(c.type, a, c.form), y(c.type, b, form_at(c.turn));
        check_reduction(GPUVEC_REDUCE_SUM, total, x, pairwise(GPUVEC_OP_ADD, total, a));
        check_reduction(GPUVEC_REDUCE_PRODUCT, total, y, pairwise(GPUVEC_OP_MULTIPLY, total, b));
        if (c.type != total && c.type != GPUVEC_BOOL)
            check_reduction(GPUVEC_REDUCE_SUM, c.type, x, pairwise(GPUVEC_OP_ADD, c.type, a));
        for (std::size_t i = 0; i < c.size; ++i)
            b[i] = combine(GPUVEC_OP_MULTIPLY, total, a[i], b[i]);
        check_column(result_of(gpuvec_dot, total, x, y), total,
                     {pairwise(GPUVEC_OP_ADD, total, b)});
    }
}

TEST_CASE("a float sum has the same bits at every size and alignment, stored or lazy") {
    const Indices sizes = threshold_sizes(1 << 22);
    Random random{1};
    const auto host = table<float>(sizes.back() + 3, [&](auto) { return random.real(); });
    const gpu::vector<float> v(host);
    for (const std::size_t size : sizes)
        for (const std::size_t first : {std::size_t{0}, 1 + size % 3}) {
            INFO(size, " elements from ", first);
            const auto x = v.slice(first, size);
            std::vector<float> part(&host[first], host.data() + first + size);
            const float total = pairwise(part, 0.0F, std::plus{});
            CHECK(gpu::sum(x).get() == total);
            CHECK(gpu::sum(x * 2).get() == total * 2);
            for (float& value : part) value *= value;
            const float squares = pairwise(part, 0.0F, std::plus{});
            CHECK(gpu::dot(x, x).get() == squares);
            CHECK(gpu::sum(x * x).get() == squares);
        }
}

TEST_CASE("reductions reach the last element, and stop there, at every size") {
    const Indices sizes = threshold_sizes(1 << 22);
    const gpu::vector<int> v = gpu::iota<int>(sizes.back() + 1, 1);
    for (const std::size_t size : sizes) {
        if (size == 0) continue;
        CAPTURE(size);
        const auto x = v.slice(0, size);
        const auto n = static_cast<i64>(size);
        const auto [least, most] = gpu::minmax(x);
        CHECK(gpu::sum(x).get() == n * (n + 1) / 2);
        CHECK((least.get() == 1 && most.get() == n && gpu::max(x).get() == n));
        CHECK(gpu::argmax(x).get() == n - 1);
        CHECK(gpu::argmax(x > n / 2).get() == n / 2);
        CHECK(gpu::count(x).get() == n);
        CHECK(gpu::mean(x).get() == doctest::Approx((n + 1) / 2.0).epsilon(1e-12));
    }
}

TEST_CASE("extremes are right for every type: the first NaN wins, or else the first of equals") {
    for (const Case& c : cases(GPUVEC_F32, 1024)) {
        if (c.size == 0) continue;
        CAPTURE(c);
        check_extremes(c.type, random_values(c.type, c.size, c.turn), c.form);
        if (c.is_small()) check_extremes(c.type, awkward_values(c.type, c.size, c.turn), c.form);
    }
}

TEST_CASE("no start value shows in an extreme") {
    for (const int type : all_types)
        for (const int op : {GPUVEC_OP_MINIMUM, GPUVEC_OP_MAXIMUM})
            for (const std::size_t size : {1, 35})
                check_extremes(type, Reals(size, identity(op, type)), Form::plain);
    check_extremes(GPUVEC_F32, Reals(35, test::nan), Form::plain);
}

TEST_CASE("a NaN is found wherever it is") {
    for (const std::size_t size : {std::size_t{3}, large_size()})
        for (const std::size_t place : {std::size_t{0}, size / 2, size - 1}) {
            Reals values = random_values(GPUVEC_F32, size, place);
            values[place] = test::nan;
            check_extremes(GPUVEC_F32, values, Form::plain);
        }
}

TEST_CASE("count, any and all take what is not zero as true") {
    for (const Case& c : cases(GPUVEC_BOOL, 1 << 16)) {
        CAPTURE(c);
        Reals values = awkward_values(c.type, c.size, c.turn);
        if (c.turn % 3 != 0) values.assign(c.size, c.turn % 3 == 1 ? 1 : -0.0);
        if (c.turn % 2 == 0 && c.size > 0) values.back() = values.back() == 0;
        const std::size_t zeros = std::ranges::count(values, 0);
        const Column x(c.type, values, c.form);
        check_reduction(GPUVEC_REDUCE_COUNT, GPUVEC_I64, x, c.size - zeros);
        check_reduction(GPUVEC_REDUCE_ANY, GPUVEC_BOOL, x, zeros < c.size);
        check_reduction(GPUVEC_REDUCE_ALL, GPUVEC_BOOL, x, zeros == 0);
    }
    CHECK(gpu::count(gpu::vector<float>{0.25F, test::nan, -0.0F}).get() == 2);
    CHECK(gpu::all(gpu::vector<i64>{256, i64{1} << 32}).get());
}

TEST_CASE("mean, variance and norm are close for every type") {
    for (const Case& c : cases(GPUVEC_F64, 1 << 18)) {
        if (c.size < 2) continue;
        CAPTURE(c);
        const Reals values = random_values(c.type, c.size, c.turn);
        const u64 ddof = c.turn % 2;
        const Real mean = std::accumulate(values.begin(), values.end(), Real{0}) / c.size;
        Real squares = 0, variance = 0;
        for (const Real value : values) {
            squares += value * value;
            variance += (value - mean) * (value - mean) / (c.size - ddof);
        }
        const Real norm = std::sqrt(squares), typical = std::sqrt(squares / c.size);

        const int type = c.type == GPUVEC_F32 ? GPUVEC_F32 : GPUVEC_F64;
        const Column x(c.type, values, c.form);
        check_close(result_of(gpuvec_reduce, GPUVEC_REDUCE_MEAN, type, x), type, mean, typical);
        check_close(result_of(gpuvec_reduce, GPUVEC_REDUCE_NORM, type, x), type, norm, norm);
        const std::array<std::int32_t, 4> wanted{GPUVEC_STAT_STDDEV, GPUVEC_STAT_MAX,
                                                 GPUVEC_STAT_MEAN, GPUVEC_STAT_VARIANCE};
        std::array<gpuvec_expr*, 4> results{};
        succeed(gpuvec_stats(x, ddof, wanted.data(), 4, results.data()));
        check_close(Column(results[0]), type, std::sqrt(variance), typical);
        check_column(Column(results[1]), c.type, {std::ranges::max(values)});
        check_close(Column(results[2]), type, mean, typical);
        check_close(Column(results[3]), type, variance, typical * typical);
    }
}

TEST_CASE("stats are stable far from zero") {
    const std::size_t size = large_size() / 4 * 4;
    const auto all = gpu::stats(gpu::iota(size) % 4 + 1e9);
    CHECK(all.count == size);
    CHECK((all.min.get() == 1e9 && all.max.get() == 1e9 + 3));
    CHECK(std::abs(all.mean.get() - (1e9 + 1.5)) < 1e-4);
    CHECK(all.variance.get() == doctest::Approx(1.25).epsilon(1e-6));
    CHECK(all.stddev.get() == doctest::Approx(std::sqrt(1.25)).epsilon(1e-6));

    CHECK(gpu::variance(gpu::full(16, 0x1p1019)).get() == 0);
    CHECK(gpu::variance(gpu::full(size, 0x1p1004)).get() == 0);

    const gpu::vector<double> three{1e9 + 1, 1e9 + 3, 1e9 + 5};
    CHECK(gpu::stddev(three, 1).get() == doctest::Approx(2));
    CHECK(gpu::variance(three.slice(0, 1)).get() == 0);
    CHECK((std::isnan(gpu::variance(three, 3).get()) && std::isnan(gpu::variance(three, 4).get())));
}

TEST_CASE("accumulators are wide unless one is chosen") {
    const gpu::vector<u8> bytes(1000, 255);
    CHECK(gpu::sum(bytes).get() == 255'000);
    CHECK(gpu::sum<u8>(bytes).get() == 255'000 % 256);
    CHECK(gpu::dot(bytes, bytes).get() == 65'025'000);
    const gpu::vector<int> ints(8, 1 << 30);
    CHECK(gpu::sum(ints).get() == 8'589'934'592);
    CHECK(gpu::product(ints.slice(0, 2)).get() == i64{1} << 60);
    CHECK(gpu::sum<double>(gpu::vector<float>{0x1p24F, 1}).get() == 0x1p24 + 1);
    CHECK(gpu::sum<int>(gpu::vector<float>{1.75F, 1.75F}).get() == 2);
    CHECK(gpu::norm(gpu::vector<float>{0x3p100F, 0x4p100F}).get() == 0x5p100F);
    CHECK(gpu::mean(gpu::vector<i64>(4, i64{1} << 62)).get() == 0x1p62);
}

TEST_CASE("reductions of nothing give the identity or NaN, and extremes are refused") {
    const gpu::vector<float> none;
    CHECK((gpu::sum(none).get() == 0 && gpu::dot(none, none).get() == 0));
    CHECK((gpu::product(none).get() == 1 && gpu::norm(none).get() == 0));
    CHECK((gpu::all(none).get() && !gpu::any(none).get() && gpu::count(none).get() == 0));
    CHECK((std::isnan(gpu::mean(none).get()) && std::isnan(gpu::variance(none).get())));
    CHECK_ERROR(gpu::min(none), invalid_argument, "empty");
    CHECK_ERROR(gpu::amax(none + 1), invalid_argument, "empty");
    CHECK_ERROR(gpu::argmin(none), invalid_argument, "empty");
    CHECK_ERROR(gpu::argmax(none), invalid_argument, "empty");
    CHECK_ERROR(gpu::nanmin(none), invalid_argument, "empty");
    CHECK_ERROR(gpu::nanmax(none), invalid_argument, "empty");
    CHECK_ERROR(gpu::minmax(none), invalid_argument, "empty");
    CHECK_ERROR(gpu::stats(none), invalid_argument, "empty");
}

TEST_CASE("a reduction stores nothing of its operand's size, and its result joins expressions") {
    const std::size_t size = large_size();
    gpu::vector<double> a(size, 2);
    const gpu::vector<double> b(size, 3);
    const Meter meter;
    const auto total = gpu::sum(a * b);
    a = 4;
    CHECK(meter.bytes() < static_cast<i64>(size * sizeof(double) / 2));
    CHECK(total.get() == 6 * size);
    CHECK(gpu::min(a * total - gpu::max(b)).get() == 24 * size - 3);
    CHECK((total / gpu::sum(b)).get() == 2);
    CHECK_ERROR(gpu::dot(a, b.slice(0, 3)), size_mismatch, "sizes differ");
}

TEST_CASE("an expression too long for a kernel can be reduced") {
    const i64 size = is_simulated() ? 300 : 9001;
    gpu::vector<i64> x = gpu::iota(size);
    x[size - 2] = -1;
    CHECK(gpu::sum(long_expression(x)).get() == size * (size - 1) / 2 - (size - 1));
    CHECK(gpu::argmin(long_expression(x)).get() == size - 2);
}
