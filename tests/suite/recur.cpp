#include "support/check.hpp"

#include <gpu/complex.hpp>

#include <cmath>
#include <random>

using namespace test;

namespace {

/// Its two fields trade places, have two sizes, and never forget a step.
void check_lines(std::size_t outer, std::size_t length, std::size_t inner) {
    INFO(outer, " x ", length, " x ", inner);
    const std::vector<u32> host =
        table<u32>(outer * length * inner, [](auto i) { return i * i + 3; });
    const gpu::array<u32, 3> x(host, gpu::shape{outer, length, inner});
    const auto starts = gpu::reshape(gpu::iota<u64>(outer * inner), gpu::shape{outer, inner});
    const auto body = [](auto state, auto next) {
        const auto& [low, hash] = state;
        return std::tuple{gpu::cast<u8>(hash), hash * 31U + low + next};
    };
    for (const bool is_backward : {false, true}) {
        std::vector<u8> lows(host.size());
        std::vector<u64> hashes(host.size());
        for (std::size_t line = 0; line < outer * inner; ++line) {
            u8 low = 9;
            u64 hash = line;
            for (std::size_t done = 0; done < length; ++done) {
                const std::size_t step = is_backward ? length - 1 - done : done;
                const std::size_t i = (line / inner * length + step) * inner + line % inner;
                lows[i] = static_cast<u8>(std::exchange(hash, hash * 31 + low + host[i]));
                low = lows[i];
                hashes[i] = hash;
            }
        }
        const std::tuple state{u8{9}, starts};
        const auto [low, hash] = is_backward
                                     ? gpu::recur(x, state, body, gpu::along(1), gpu::backward)
                                     : gpu::recur(x, state, body, gpu::along(1));
        CHECK(low.to_host() == lows);
        CHECK(hash.to_host() == hashes);
    }
}

template <class Wide, class T>
std::vector<Wide> by_loop(const std::vector<T>& a, const std::vector<T>& b) {
    std::vector<Wide> y;
    for (Wide state{}; y.size() < b.size(); y.push_back(state))
        state = Wide(a[y.size()]) * state + Wide(b[y.size()]);
    return y;
}

template <class Wide, class T> void check_as_accurate_as_a_loop(T gain) {
    INFO(std::abs(gain));
    std::mt19937 random(5); // NOLINT(*-msc*): seeded on purpose
    std::normal_distribution<float> noise;
    const std::vector<T> a(large_size(), gain),
        b = table<T>(a.size(), [&](auto) { return noise(random); });
    const std::vector<Wide> exact = by_loop<Wide>(a, b);
    const auto error_of = [&exact](const std::vector<T>& y) {
        long double worst = 0;
        for (std::size_t i = 0; i < y.size(); ++i)
            worst = std::max(worst, std::abs(Wide(y[i]) - exact[i]));
        return worst;
    };
    CHECK(error_of(gpu::linear_scan(gain, gpu::vector<T>(b)).to_host()) <=
          2 * error_of(by_loop<T>(a, b)));
}

} // namespace

TEST_CASE("a recurrence takes each row in order, either way") {
    for (const std::size_t length : {1, 2, 7, 32, 41, 300})
        check_lines(2000 / length + 1, length, 1);
    check_lines(1, 500, 1);
}

TEST_CASE("a recurrence takes each line of another axis in order, either way") {
    for (const auto& [outer, length, inner] :
         {std::array{1, 1, 5}, {1, 3, 700}, {20, 70, 3}, {2, 130, 45}})
        check_lines(outer, length, inner);
}

TEST_CASE("a recurrence takes tuples, and arrays from outside its body") {
    const gpu::matrix<float> x{{1, 2, 3}, {4, 5, 6}};
    const gpu::vector<float> gains{0.5, 2};
    const auto step = [](auto state, auto next) {
        return std::get<0>(next) * state + std::get<1>(next);
    };
    CHECK_ELEMENTS(gpu::recur(std::tuple{gpu::as_column(gains), x}, 0.0F, step), float, 1, 2.5,
                   4.25, 4, 13, 32);
    CHECK_ELEMENTS(
        gpu::recur(x, 0.0F, [&](auto y, auto next) { return gpu::as_column(gains) * y + next; }),
        float, 1, 2.5, 4.25, 4, 13, 32);
    CHECK_ELEMENTS(gpu::recur(x, gains, std::plus<>{}, gpu::backward), float, 6.5, 5.5, 3.5, 17, 13,
                   8);
    CHECK_ELEMENTS(
        gpu::recur(x, gpu::min(x, gpu::per_column, gpu::keepdims), std::plus<>{}, gpu::per_column),
        float, 2, 4, 6, 6, 9, 12);
    CHECK_ELEMENTS(gpu::recur(gains, gpu::sum(gains), [](auto, auto) { return 7; }), float, 7, 7);
    CHECK(gpu::recur(gpu::matrix<float>(3, 0), 0.0F, std::plus<>{}).shape() == gpu::shape{3, 0});
    CHECK_ERROR(gpu::recur(x, gains, std::plus<>{}, gpu::per_column), size_mismatch,
                "each of the 3 lines");
}

TEST_CASE("a recurrence steps through a table, and takes complex states") {
    const gpu::vector<int> next_state{0, 1, 2, 1, 0, 3, 3, 3}; // finds 1 0 1
    const auto advance = [&](auto state, auto bit) {
        return gpu::gather(next_state, 2 * (state - 5) + bit) + 5;
    };
    CHECK_ELEMENTS(gpu::recur(gpu::vector<bool>{0, 1, 1, 0, 1, 0}, 5, advance), int, 5, 6, 6, 7, 8,
                   8);
    using Complex = std::complex<float>;
    CHECK(gpu::recur(gpu::vector{1.0F, 2.0F, 3.0F}, Complex(0, 0), [](auto z, auto x) {
              return z * Complex(0, 1) + x;
          }).to_host() == std::vector<Complex>{{1, 0}, {2, 1}, {2, 2}});
}

TEST_CASE("a linear scan is the loop's, for any type and axis") {
    const std::vector<u32> a = table<u32>(large_size(), [](auto i) { return 2 * i + 69069; }),
                           b = table<u32>(a.size(), [](auto i) { return i * i; });
    CHECK(gpu::linear_scan(gpu::vector(a), gpu::vector(b)).to_host() == by_loop<u32>(a, b));
    const gpu::matrix<double> m{{1, 2}, {3, 4}, {5, 6}};
    CHECK_ELEMENTS(gpu::linear_scan(0.5, m), double, 1, 2.5, 3, 5.5, 5, 8.5);
    CHECK_ELEMENTS(gpu::linear_scan(m, 1, gpu::per_column), double, 1, 1, 4, 5, 21, 31);
    CHECK_ELEMENTS(gpu::linear_scan(0.5, m, gpu::backward), double, 2, 2, 5, 4, 8, 6);
    CHECK_ELEMENTS(gpu::linear_scan(m, m + 1, gpu::per_column, gpu::backward), double, 24, 69, 22,
                   33, 6, 7);
    CHECK(gpu::linear_scan(2, gpu::vector<float>()).empty());
    CHECK_ERROR(gpu::linear_scan(gpu::vector<float>(2), gpu::vector<float>(3)), size_mismatch,
                "linear_scan");
}

TEST_CASE("a linear scan is as accurate as a loop, however long its memory") {
    for (const double gain : {0.5, 0.9934, 0.99999, -0.9999, 1.0}) {
        check_as_accurate_as_a_loop<long double>(static_cast<float>(gain));
        check_as_accurate_as_a_loop<long double>(gain);
        check_as_accurate_as_a_loop<std::complex<long double>>(gain * std::polar(1.0, 0.01));
    }
}

TEST_CASE("in a linear scan zeros outlast any gain, and a NaN lasts") {
    std::vector<double> a(4000, 4), b(a.size());
    b[0] = 1;
    a[1] = 0;
    b[3990] = 1;
    CHECK(gpu::linear_scan(gpu::vector(a), gpu::vector(b)).to_host() == by_loop<double>(a, b));
    CHECK(gpu::linear_scan(gpu::vector<float>(a), gpu::vector<float>(b))[3999] == 262'144);
    CHECK_ELEMENTS(gpu::isnan(gpu::linear_scan(gpu::vector{1.0F, test::nan, 0.0F}, 0)), bool, false,
                   true, true);
}
