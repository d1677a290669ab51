// Sorting by a comparator, and by several keys.
#include "support/check.hpp"

#include <gpu/complex.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

using namespace test;

namespace {

std::vector<i64> stable_order(std::size_t size, const auto& less) {
    std::vector<i64> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](i64 i, i64 j) { return less(i, j) || (i < j && !less(j, i)); });
    return order;
}

template <class T>
std::vector<T> in_order(const std::vector<T>& values, const std::vector<i64>& order) {
    return table<T>(order.size(), [&](auto i) { return values[order[i]]; });
}

std::vector<int> scrambled(std::size_t size, u32 limit) {
    return table<int>(size, [=](auto i) { return static_cast<u32>(i * 2654435761U >> 9) % limit; });
}

} // namespace

TEST_CASE("a comparator sorts stably") {
    const auto by_last_digits = [](auto a, auto b) { return a % 100 < b % 100; };
    for (const std::size_t size :
         std::initializer_list<std::size_t>{0, 1, 2, 19, 2816, 4353, large_size() / 4}) {
        INFO(size);
        const std::vector<int> host = scrambled(size, 1'000'000);
        const std::vector<i64> order =
            stable_order(size, [&](i64 a, i64 b) { return by_last_digits(host[a], host[b]); });
        gpu::vector<int> x(host);
        CHECK(gpu::argsort(x + 0, by_last_digits).to_host() == order);
        gpu::sort(x, by_last_digits);
        CHECK(x.to_host() == in_order(host, order));
    }
}

TEST_CASE("a comparator takes any elements, tuples, views and tables") {
    gpu::vector<i8> small{3, -7, 5, -3};
    gpu::sort(gpu::reverse(small), std::greater<>{});
    CHECK_ELEMENTS(small, i8, -7, -3, 3, 5);
    CHECK_ELEMENTS(gpu::sorted(gpu::vector<gpu::half>{1, -4, 2}, std::less<>{}) + 0, float, -4, 1,
                   2);

    using Complex = std::complex<double>;
    gpu::vector<Complex> z{{3, 4}, {0, 1}, {2, 0}};
    gpu::vector<bool> flags{true, false, false};
    gpu::sort_by_key(z, flags, [](auto a, auto b) { return gpu::abs(a) < gpu::abs(b); });
    CHECK(z.to_host() == std::vector<Complex>{{0, 1}, {2, 0}, {3, 4}});
    CHECK_ELEMENTS(flags, bool, false, false, true);

    gpu::vector<int> top{1, 2, 1, 3};
    gpu::vector<i64> bottom{2, 3, 4, 6};
    gpu::sort(std::tie(top, bottom), [](auto a, auto b) {
        return std::get<0>(a) * std::get<1>(b) < std::get<0>(b) * std::get<1>(a);
    });
    CHECK_ELEMENTS(top, int, 1, 1, 3, 2);
    CHECK_ELEMENTS(bottom, i64, 4, 2, 6, 3);

    const gpu::vector<float> weights{9, 1, 5};
    gpu::vector<int> numbers{12, 10, 11};
    gpu::sort(numbers, [&](auto a, auto b) {
        return gpu::gather(weights, a - 10) < gpu::gather(weights, b - 10);
    });
    CHECK_ELEMENTS(numbers, int, 11, 12, 10);
    CHECK_ERROR(gpu::sort(numbers, [&](auto a, auto b) { return a * weights < b; }),
                invalid_argument, "reads an array");
}

TEST_CASE("a comparator that is no strict order gives a permutation") {
    const std::size_t size = large_size() / 4;
    const std::vector<int> all = table<int>(size, [](auto i) { return i; });
    const auto check_permutes = [&](const auto& less) {
        gpu::vector<int> x(all);
        gpu::sort(x, less);
        CHECK(gpu::sorted(x).to_host() == all);
    };
    check_permutes([](auto, auto) { return true; });
    check_permutes([](auto a, auto b) { return (a * 40503 ^ b * 69069) % 7 < 3; });
    check_permutes([](auto a, auto b) { return a % 3 == (b + 1) % 3; });
    // Strict within any tile, so that only the later merges meet a contradiction.
    check_permutes([](auto a, auto b) {
        return gpu::where(gpu::abs(a - b) < 5000, a > b, (a * 40503 ^ b) % 5 < 2);
    });
    const gpu::vector<float> x =
        gpu::where(gpu::iota<int>(size) % 5 == 0, test::nan, gpu::sin(gpu::iota<float>(size)));
    CHECK(gpu::cast<int>(gpu::sorted(gpu::argsort(x, std::less<>{}))).to_host() == all);
}

TEST_CASE("several keys sort stably, the first leading") {
    const std::size_t size = large_size();
    const std::vector<int> first = scrambled(size, 7);
    const std::vector<double> second =
        table<double>(size, [](auto i) { return static_cast<double>(i * i % 13) - 6.5; });
    const auto key = [&](i64 i) { return std::pair(first[i], second[i]); };
    const std::vector<i64> rising =
        stable_order(size, [&](i64 a, i64 b) { return key(a) < key(b); });
    const std::vector<i64> falling =
        stable_order(size, [&](i64 a, i64 b) { return key(a) > key(b); });
    gpu::vector<int> a(first);
    gpu::vector<double> b(second);
    CHECK(gpu::argsort(std::tie(a, b)).to_host() == rising);
    CHECK(gpu::argsort(std::tuple{gpu::cast<u8>(a), gpu::cast<gpu::half>(b)}, gpu::descending)
              .to_host() == falling);
    gpu::vector<i64> moved = gpu::iota(size);
    gpu::sort_by_key(std::tie(a, b), moved, gpu::descending);
    CHECK(moved.to_host() == falling);
    gpu::sort(std::tie(a, b));
    CHECK(a.to_host() == in_order(first, rising));
    CHECK(b.to_host() == in_order(second, rising));
    gpu::vector<int> shorter(2);
    CHECK_ERROR(gpu::sort(std::tie(a, shorter)), size_mismatch, "and 2");
}

TEST_CASE("several keys make groups") {
    const gpu::vector<int> a{2, 1, 2, 1, 2, 2};
    const gpu::vector<float> b{0, 5, test::nan, 5, 0, test::nan};
    const auto groups = gpu::group_by(a, b);
    const auto& [first, second] = groups.keys();
    CHECK(groups.size() == 3);
    CHECK_ELEMENTS(first, int, 1, 2, 2);
    CHECK_ELEMENTS(gpu::where(gpu::isnan(second), -1, second), float, 5, 0, -1);
    CHECK_ELEMENTS(groups.indices(), i64, 1, 3, 0, 4, 2, 5);
    CHECK_ELEMENTS(groups.sum(gpu::iota<int>(6)), i64, 4, 4, 7);
    CHECK_ELEMENTS(std::get<0>(gpu::group_by(a, a).keys()), int, 1, 2);
    CHECK(gpu::group_by(gpu::vector<int>(), gpu::vector<int>()).counts().empty());
}
