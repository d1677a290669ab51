// Joins, distinct values, the statistics of groups, and finding, parting and shuffling.
#include "support/check.hpp"

#include <gpu/complex.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

using namespace test;

namespace {

using Indices = std::vector<i64>;

template <class Key> std::vector<Key> drawn_from(const std::vector<Key>& pool, std::size_t size) {
    std::mt19937 random(static_cast<u32>(size));
    return table<Key>(size, [&](auto) { return pool[random() % pool.size()]; });
}

template <class Key> void check_join(const std::vector<Key>& a, const std::vector<Key>& b) {
    INFO("sizes ", a.size(), " and ", b.size());
    std::map<Key, Indices> places;
    for (i64 j = 0; const Key key : b) places[key].push_back(j++);
    Indices left, right;
    std::vector<bool> is_there;
    for (i64 i = 0; const Key key : a) {
        const Indices& partners = places[key];
        left.insert(left.end(), partners.size(), i++);
        right.insert(right.end(), partners.begin(), partners.end());
        is_there.push_back(!partners.empty());
    }
    const gpu::vector<Key> x = a, y = b;
    const gpu::join_result found = gpu::join(x, y);
    CHECK(found.left.to_host() == left);
    CHECK(found.right.to_host() == right);
    CHECK(gpu::isin(x, y).to_host() == is_there);
    CHECK((x.to_host() == a && y.to_host() == b));
}

/// Distinct and repeated keys on either side, of which the other has only some.
template <class Key> void check_joins_of(const std::vector<Key>& pool) {
    const std::vector<Key> distinct(pool.begin(), pool.begin() + std::ssize(pool) / 2);
    const auto many = drawn_from(pool, 5 * pool.size()), few = drawn_from(pool, pool.size());
    for (const auto& other : {distinct, few}) {
        check_join(many, other);
        check_join(other, many);
    }
    check_join(drawn_from(pool, pool.size() / 4), distinct);
}

template <class Key> std::vector<Key> multiples(std::size_t count, u64 first, u64 step) {
    auto keys = table<Key>(count, [=](u64 i) { return first + i * step; });
    std::shuffle(keys.begin(), keys.end(), std::mt19937(1));
    return keys;
}

void check_near(const gpu::vector<double>& found, const std::vector<double>& expected) {
    const std::vector<double> host = found.to_host();
    REQUIRE(host.size() == expected.size());
    CHECK(std::ranges::equal(host, expected, [](double a, double b) {
        return std::isnan(b) ? std::isnan(a) : std::abs(a - b) <= 1e-12 * std::abs(b);
    }));
}

} // namespace

TEST_CASE("tables: a join gives every pair of equal keys, by left and then right index") {
    const gpu::vector<int> a{7, 3, 7, 9}, b{3, 7, 5, 7};
    const auto [left, right] = gpu::join(a, b);
    CHECK_ELEMENTS(left, i64, 0, 0, 1, 2, 2);
    CHECK_ELEMENTS(right, i64, 1, 3, 0, 1, 3);
    CHECK_ELEMENTS(gpu::join(a.slice(3, 2, -2), b + 2).right, i64, 1, 3);
    CHECK(gpu::join(a, b + 100).left.empty());
    CHECK(gpu::join(a, gpu::vector<int>()).right.empty());
    CHECK(gpu::join(gpu::vector<int>(), b).left.empty());
}

TEST_CASE("tables: joins match a map on the host, whether keys are dense or far apart") {
    std::mt19937_64 random(5);
    for (const std::size_t count : {std::size_t{4}, large_size() / 100}) {
        check_joins_of(multiples<int>(count, -u64{40}, 1));
        check_joins_of(multiples<int>(count, 0x7fff'fff0, 1 << 16));
        check_joins_of(multiples<i64>(count, INT64_MAX - count / 2, 1));
        check_joins_of(table<i64>(count, [&random](auto) { return random(); }));
    }
}

TEST_CASE("tables: a join is right for each number of partners that a key may have") {
    const auto many = drawn_from(multiples<int>(50, 0, 1), 5000);
    for (std::size_t most = 2; most <= 5; ++most) {
        // Key k has k % (most + 1) partners, and then every key has `most`.
        std::vector<int> uneven;
        for (int key = 0; key < 45; ++key) uneven.insert(uneven.end(), key % (most + 1), key);
        std::shuffle(uneven.begin(), uneven.end(), std::mt19937(2));
        check_join(many, uneven);
        check_join(many, table<int>(50 * most, [](auto i) { return i % 50; }));
    }
}

TEST_CASE("tables: keys that share a bucket are still told apart") {
    // Their products with the golden ratio of 2^32 are 0, 1, 2 and so on.
    constexpr u32 inverse = 0x144c'bc89;
    static_assert(inverse * 0x9e37'79b9U == 1);
    for (const std::size_t count : {4, 6, 8, 10, 12, 14, 20, 22, 600})
        check_joins_of(multiples<int>(count, 0, inverse));
}

TEST_CASE("tables: a join is right whether or not its samples are like the rest") {
    constexpr std::size_t size = 17 << 14;
    const auto cycle = table<int>(size, [](auto i) { return i % 4; });
    check_join(cycle, {3, 1, 2, 9});
    check_join(cycle, {3, 0, 2, 9});
    check_join(cycle, {3, 0, 2, 1});
    check_join(cycle, {3, 0, 2, 1, 0, 1, 2, 3});
}

TEST_CASE("tables: keys of unlike types are compared by value") {
    const gpu::vector<u64> huge{UINT64_MAX, 5, u64{1} << 63};
    CHECK_ELEMENTS(gpu::isin(gpu::vector<i64>{-1, 5, INT64_MIN}, huge), bool, false, true, false);
    CHECK_ELEMENTS(gpu::isin(gpu::vector<u32>{UINT32_MAX, 200}, gpu::vector<i8>{-1, -56}), bool,
                   false, false);
    const gpu::vector<int> odd{(1 << 24) + 1, 2, 1};
    CHECK_ELEMENTS(gpu::isin(odd, gpu::vector<float>{0x1p24F, 2, 1.5F}), bool, false, true, false);
    CHECK_ELEMENTS(gpu::isin(gpu::cast<gpu::half>(odd), odd < 2), bool, false, false, true);
}

TEST_CASE("tables: NaNs are equal keys, and so are both zeros") {
    const gpu::vector<float> a{test::nan, 0.0F, inf, 1}, b{-0.0F, -test::nan, -inf, 1};
    CHECK_ELEMENTS(gpu::join(a, b).left, i64, 0, 1, 3);
    CHECK_ELEMENTS(gpu::join(a, gpu::cast<double>(b)).right, i64, 1, 0, 3);
    CHECK_ELEMENTS(gpu::unique_counts(gpu::concat(a, b)).counts, i64, 1, 2, 2, 1, 2);
}

TEST_CASE("tables: several keys must all be equal") {
    const gpu::vector<int> day{1, 1, 2, 2, 9}, other_day{2, 1, 2, 3};
    const gpu::vector<float> site{0.5, 7, 0.5, 7, 8}, other_site{7, 0.5, 7, 7};
    const auto [left, right] = gpu::join(std::tie(day, site), std::tie(other_day, other_site));
    CHECK_ELEMENTS(left, i64, 0, 3, 3);
    CHECK_ELEMENTS(right, i64, 1, 0, 2);
    CHECK_ELEMENTS(gpu::isin(std::tie(other_day, other_site), std::tie(day, site)), bool, true,
                   true, true, false);
    CHECK_ERROR(gpu::join(std::tie(day, other_site), std::tie(day, site)), size_mismatch,
                "one table's key");
}

TEST_CASE("tables: a join too large for memory is refused before it is built") {
    const gpu::vector<u8> same(1 << 19, 1);
    const Meter meter;
    CHECK_ERROR(gpu::join(same, same), out_of_memory, "274877906944 pairs");
    CHECK(meter.bytes() == 0);
    const LimitScope limit(gpu::default_device().usage().bytes_in_use + (1 << 20));
    CHECK_ERROR(gpu::join(same.slice(0, 300), same.slice(0, 300)), out_of_memory, "90000 pairs");
    CHECK(gpu::join(same.slice(0, 250), same.slice(0, 250)).left.size() == 62500);
}

TEST_CASE("tables: isin, unique_counts and unique_inverse give what NumPy does") {
    const gpu::vector<int> keys{7, 3, 7, 9, 3, 7, 7};
    const auto table = gpu::reshape(keys.slice(0, 6), 2, 3);
    CHECK_ELEMENTS(gpu::isin(keys, {9, 3, 4}), bool, false, true, false, true, true, false, false);
    const gpu::matrix<bool> found = gpu::isin(table, std::vector{9.0});
    CHECK((found.rows() == 2 && gpu::find(found).get() == 3));
    CHECK_ELEMENTS(gpu::isin(keys.slice(0, 1), gpu::vector<int>()), bool, false);

    const auto [values, counts] = gpu::unique_counts(keys);
    CHECK_ELEMENTS(values, int, 3, 7, 9);
    CHECK_ELEMENTS(counts, i64, 2, 4, 1);
    const auto [distinct, inverse] = gpu::unique_inverse(table);
    CHECK_ELEMENTS(distinct, int, 3, 7, 9);
    CHECK(inverse.shape() == gpu::shape{2, 3});
    CHECK_ELEMENTS(gpu::flatten(inverse), i64, 1, 0, 1, 2, 0, 1);
    CHECK(gpu::unique_counts(gpu::vector<int>()).counts.empty());
    CHECK(gpu::unique_inverse(gpu::vector<int>()).inverse_indices.empty());
}

TEST_CASE("tables: the statistics of groups are NumPy's") {
    const gpu::vector<int> keys{7, 3, 7, 9, 3, 7, 7};
    const gpu::vector<double> x{4, 1, 9, 2, 6, -3, 5.5};
    const auto groups = gpu::group_by(keys);
    CHECK_ELEMENTS(groups.labels(), i64, 1, 0, 1, 2, 0, 1, 1);
    CHECK_ELEMENTS(groups.first(x), double, 1, 4, 2);
    CHECK_ELEMENTS(groups.last(2 * keys + gpu::iota<int>(7)), int, 10, 20, 21);
    CHECK_ELEMENTS(groups.variance(x), double, 6.25, 19.046875, 0);
    check_near(groups.variance(x, 1), {12.5, 25.395833333333332, NAN});
    CHECK_ELEMENTS(groups.variance(gpu::make_complex(x, -x)), double, 12.5, 38.09375, 0);
    CHECK_ELEMENTS(groups.median(x), double, 3.5, 4.75, 2);
    CHECK_ELEMENTS(groups.quantile(gpu::cast<gpu::half>(x), 0.25), float, 2.25, 2.25, 2);
    CHECK(gpu::group_by(std::tie(keys, keys)).size() == gpu::group_by(keys).size());
    CHECK_ELEMENTS(gpu::group_by(keys, x > 4).median(keys), double, 3, 3, 7, 7, 9);

    CHECK_ELEMENTS(groups.variance(x + 1e15), double, 6.25, 19.046875, 0);
    CHECK_ELEMENTS(groups.variance(0.1 * keys), double, 0, 0, 0);
    const gpu::vector<double> spoiled = gpu::where(x == 9, NAN, x);
    check_near(groups.quantile(spoiled, 0), {1, NAN, 2});
    check_near(groups.variance(spoiled), {6.25, NAN, 0});

    CHECK_ERROR(groups.variance(x, -1), invalid_argument, "ddof is");
    CHECK_ERROR(groups.quantile(x, 1.5), invalid_argument, "from 0 to 1");
    CHECK_ERROR(groups.median(x.slice(0, 6)), size_mismatch, "7 and 6");
    CHECK_ERROR(groups.variance(x.slice(0, 6)), size_mismatch, "7 and 6");
    CHECK_ERROR(groups.first(x.slice(0, 6)), size_mismatch, "7 and 6");
    const gpu::vector<double> none;
    const auto empty = gpu::group_by(gpu::vector<int>());
    CHECK((empty.labels().empty() && empty.median(none).empty() && empty.variance(none).empty() &&
           empty.last(none).empty()));
}

TEST_CASE("tables: the statistics of many groups match loops on the host") {
    // From 2^22 keys on, groups keep their labels.
    const bool is_fast = gpu::default_device().is_gpu() && !is_simulated();
    for (const std::size_t size : {large_size() / 4, is_fast ? std::size_t{1} << 22 : 1}) {
        const auto keys = drawn_from(multiples<int>(700, 5, 3), size);
        const auto x = table<double>(size, [](auto i) { return i * 7919 % 1009; });
        std::map<int, std::vector<double>> members;
        for (std::size_t i = 0; i < size; ++i) members[keys[i]].push_back(x[i]);
        std::vector<double> lasts, variances, deciles;
        for (auto& [key, own] : members) {
            const auto count = static_cast<double>(own.size());
            lasts.push_back(own.back());
            const double sum = std::reduce(own.begin(), own.end());
            const double squares = std::inner_product(own.begin(), own.end(), own.begin(), 0.0);
            variances.push_back((count * squares - sum * sum) / count / count);
            std::ranges::sort(own);
            const double index = 0.9 * (count - 1);
            const auto below = static_cast<std::size_t>(index);
            deciles.push_back(std::lerp(own[below], own[std::min(below + 1, own.size() - 1)],
                                        index - std::floor(index)));
        }
        const gpu::vector<double> column = x;
        const auto groups = gpu::group_by(gpu::vector<int>(keys));
        CHECK(gpu::gather(groups.keys(), groups.labels()).to_host() == keys);
        CHECK(groups.last(column).to_host() == lasts);
        check_near(groups.variance(column), variances);
        check_near(groups.quantile(column, 0.9), deciles);
        CHECK(column.to_host() == x);
    }
}

TEST_CASE("tables: partition puts one element in its place, and keeps the order of each side") {
    for (const std::size_t size : {9, 9001}) {
        const auto host = drawn_from(multiples<i16>(size / 9 + 3, -u64{9}, 1), size);
        auto ordered = host;
        std::ranges::sort(ordered);
        for (const std::size_t k : {std::size_t{0}, size / 3, size - 1}) {
            std::vector<i16> expected;
            for (const int side : {-1, 0, 1})
                for (const i16 x : host)
                    if (std::clamp(x - ordered[k], -1, 1) == side) expected.push_back(x);
            CHECK(gpu::partition(gpu::vector<i16>(host), k).to_host() == expected);
        }
    }
    const gpu::vector<float> x{test::nan, 5, 1, 4, 2};
    CHECK(printed(gpu::partition(x, 2)) == "[1, 2, 4, nan, 5]");
    CHECK(printed(gpu::partition(gpu::cast<gpu::half>(x), 4)) == "[5, 1, 4, 2, nan]");
    CHECK_ERROR(gpu::partition(x, 5), invalid_argument, "k is 5");
}

TEST_CASE("tables: find gives the first index, or the size") {
    const auto size = static_cast<i64>(large_size());
    const gpu::vector<i64> x = gpu::iota(size);
    for (const i64 first : {i64{0}, i64{77}, size - 1, size})
        CHECK(gpu::find(x >= first).get() == first);
    CHECK(gpu::find(gpu::vector<float>{0, -0.0F, test::nan, 1}).get() == 2);
    CHECK(gpu::find(gpu::vector<float>()).get() == 0);
}

TEST_CASE("tables: shuffle gives each order equally often, and moves rows whole") {
    gpu::rng random(3);
    std::map<std::vector<int>, int> seen;
    for (int round = 0; round < 300; ++round) {
        gpu::vector<int> x{0, 1, 2};
        gpu::shuffle(x, random);
        ++seen[x.to_host()];
    }
    CHECK(seen.size() == 6);
    for (const auto& [order, times] : seen) CHECK(std::abs(times - 50) < 26); // four deviations

    gpu::vector<int> x = gpu::iota<int>(100), y = -x;
    gpu::matrix<int> m = gpu::row_index<int>(100, 3);
    gpu::rng same = random;
    gpu::shuffle(std::tie(x, y), random);
    gpu::shuffle(m, same);
    CHECK(!gpu::is_sorted(x).get());
    CHECK(gpu::sorted(x).to_host() == table<int>(100, [](auto i) { return i; }));
    CHECK(gpu::all(x == -y && m.col(0) == x && m.col(2) == x).get());
}
