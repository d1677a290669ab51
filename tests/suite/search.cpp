#include "support/column.hpp"

#include <algorithm>
#include <iterator>

using namespace test;

namespace {

/// Two of these have some values in common, and repeat them unequally often.
Reals sorted_values(int type, std::size_t size, u64 seed, int order) {
    const Reals pool = awkward_values(type, std::min<std::size_t>(size + 1, 3000), 1);
    Random random{seed};
    Reals values;
    if (size > 5000 && size_of(type) >= 4) {
        int value = 0;
        values = table<Real>(size, [&](auto) { return value += static_cast<int>(random() % 3); });
        if (order == GPUVEC_DESCENDING) std::ranges::reverse(values);
    } else {
        Indices counts(pool.size());
        for (std::size_t i = 0; i < size; ++i) ++counts[random() % pool.size()];
        for (const std::size_t i : stable_order(pool, order))
            values.resize(values.size() + counts[i], pool[i]);
    }
    return values;
}

void check_search(const Case& c, const Reals& sorted, const Reals& values, int order) {
    const Column in(c.type, sorted, c.form), x(c.type, values, form_at(c.turn));
    Indices lower, upper;
    for (const Real value : values) {
        const auto equal = std::ranges::equal_range(sorted, value, Before{order});
        lower.push_back(equal.begin() - sorted.begin());
        upper.push_back(equal.end() - sorted.begin());
    }
    check_column(result_of(gpuvec_search, GPUVEC_LOWER_BOUND, c.type, in, x, order), GPUVEC_I64,
                 as_reals(lower));
    check_column(result_of(gpuvec_search, GPUVEC_UPPER_BOUND, c.type, in, x, order), GPUVEC_I64,
                 as_reals(upper));
}

Reals merged(int how, const Reals& a, const Reals& b, Before before) {
    Reals all;
    const auto out = std::back_inserter(all);
    switch (how) {
    case GPUVEC_MERGE: std::ranges::merge(a, b, out, before); break;
    case GPUVEC_SET_UNION: std::ranges::set_union(a, b, out, before); break;
    case GPUVEC_SET_INTERSECTION: std::ranges::set_intersection(a, b, out, before); break;
    case GPUVEC_SET_DIFFERENCE: std::ranges::set_difference(a, b, out, before); break;
    default: std::ranges::set_symmetric_difference(a, b, out, before);
    }
    return all;
}

} // namespace

TEST_CASE("bounds agree with the standard library's, for every type and direction") {
    for (const Case& c : cases(GPUVEC_I32, 1 << 18)) {
        CAPTURE(c);
        const int order = c.turn % 2 == 0 ? GPUVEC_ASCENDING : GPUVEC_DESCENDING;
        const Reals many = sorted_values(c.type, c.size, c.turn, order);
        Reals few = awkward_values(c.type, 40, 1);
        for (std::size_t i = 0; i < c.size; i += 1 + c.size / 30) few.push_back(many[i]);
        check_search(c, many, few, order);
        check_search(c, pick(few, stable_order(few, order)), many, order);
    }
}

TEST_CASE("a search compares by value, and one value gives a scalar") {
    const gpu::vector<u8> bytes{0, 44, 44, 255};
    CHECK_ELEMENTS(gpu::lower_bound(bytes, gpu::vector<int>{-1, 44, 300}), i64, 0, 1, 4);
    const gpu::scalar<i64> place = gpu::upper_bound(bytes, 44);
    CHECK(place.get() == 3);
    CHECK(gpu::lower_bound(bytes, 44.5).get() == 3);
    CHECK(gpu::lower_bound(gpu::reverse(bytes), gpu::min(bytes), gpu::descending).get() == 3);
    CHECK(gpu::lower_bound(gpu::vector<u8>(), 1).get() == 0);
    CHECK(gpu::upper_bound(gpu::vector<u64>{0, UINT64_MAX}, -1).get() == 0);
    CHECK(gpu::lower_bound(gpu::vector<i64>{-1, INT64_MAX}, UINT64_MAX).get() == 2);
    CHECK(gpu::lower_bound(gpu::iota<i64>(4, i64{1} << 60), (i64{1} << 60) + 1).get() == 1);
}

TEST_CASE("merges and set operations agree with the standard library's") {
    for (const Case& c : cases(GPUVEC_I32)) {
        const int order = c.turn % 2 == 0 ? GPUVEC_ASCENDING : GPUVEC_DESCENDING;
        const std::size_t left = c.turn % 7 == 0 ? c.size : c.size * (1 + c.turn % 3) / 4;
        const Reals a = sorted_values(c.type, left, c.turn, order);
        const Reals b = sorted_values(c.type, c.size - left, ~c.turn, order);
        const Column x(c.type, a, c.form), y(c.type, b, form_at(c.turn / 2));
        for (int how = GPUVEC_MERGE; how <= GPUVEC_SET_SYMMETRIC_DIFFERENCE; ++how) {
            if (!c.is_small() && how != GPUVEC_MERGE && how % 4 != static_cast<int>(c.turn % 4))
                continue;
            INFO(c, ", how ", how);
            check_column(result_of(gpuvec_merge, how, c.type, x, y, order), c.type,
                         merged(how, a, b, Before{order}));
        }
    }
}

TEST_CASE("a merge is right at the edges of its tiles") {
    for (const int type : {GPUVEC_F32, GPUVEC_U64})
        for (const std::size_t size : {1791, 1792, 1793, 3839, 3840, 3841, 7680}) {
            CAPTURE(size);
            const Reals a = sorted_values(type, size / 3, 1, GPUVEC_ASCENDING);
            const Reals b = sorted_values(type, size - size / 3, 2, GPUVEC_ASCENDING);
            check_column(result_of(gpuvec_merge, int{GPUVEC_MERGE}, type,
                                   Column(type, a, Form::plain), Column(type, b, Form::plain),
                                   int{GPUVEC_ASCENDING}),
                         type, merged(GPUVEC_MERGE, a, b, Before{GPUVEC_ASCENDING}));
        }
}

TEST_CASE("a merge of keys that are not sorted reads nothing outside them") {
    const std::size_t size = large_size();
    Random random{1};
    gpu::vector<int> v(table<int>(2 * size + 3, [&](auto) { return random() % 1000; }));
    v.strided(0, static_cast<i64>(size) + 1) = -1;
    const auto host = gpu::merge(v.slice(1, size), v.slice(size + 2, size)).to_host();
    CHECK(host.size() == 2 * size);
    CHECK(std::ranges::min(host) >= 0);
}

TEST_CASE("set operations count repeats, and a merge takes equal elements from the left first") {
    const gpu::vector<int> a{1, 1, 1, 2, 4}, b{1, 2, 2, 3}, none;
    CHECK_ELEMENTS(gpu::set_union(a, b), int, 1, 1, 1, 2, 2, 3, 4);
    CHECK_ELEMENTS(gpu::set_intersection(a, b), int, 1, 2);
    CHECK_ELEMENTS(gpu::set_difference(a, b), int, 1, 1, 4);
    CHECK_ELEMENTS(gpu::set_symmetric_difference(a, b), int, 1, 1, 2, 3, 4);
    CHECK_ELEMENTS(gpu::set_union(none, b), int, 1, 2, 2, 3);
    CHECK_ELEMENTS(gpu::merge(b, gpu::vector<float>{1.5F}), float, 1, 1.5F, 2, 2, 3);

    const std::size_t size = large_size();
    const auto zeros = gpu::merge(gpu::full(size, 0.0F), gpu::full(size, -0.0F));
    CHECK(gpu::bit_cast<u32>(zeros).to_host() ==
          table<u32>(2 * size, [&](auto i) { return i < size ? 0 : 0x80000000; }));
    CHECK(gpu::set_difference(zeros, zeros.slice(0, size + 1)).size() == size - 1);
}
