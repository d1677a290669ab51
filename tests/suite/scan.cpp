#include "support/column.hpp"

using namespace test;

namespace {

static_assert(std::is_same_v<decltype(gpu::inclusive_scan(gpu::vector<u8>())), gpu::vector<i64>>);
static_assert(std::is_same_v<decltype(gpu::inclusive_scan(gpu::vector<u8>(), gpu::op::maximum)),
                             gpu::vector<u8>>);

void check_scan(const Case& c, int op, bool exclusive, bool keyed) {
    INFO(c, ", op ", op, ", exclusive ", exclusive, ", keyed ", keyed);
    const int type = c.turn % 3 == 0 && c.type != GPUVEC_BOOL ? c.type : accumulator(op, c.type);
    const int key_type = all_types[c.turn % all_types.size()];
    const Reals values = exact_values(op, c.type, c.size, c.turn);
    const Reals keys = run_values(key_type, keyed ? c.size : 0, c.turn);
    const Real start = exclusive && c.size > 0 ? values[c.size / 2] : identity(op, type);

    Reals expected(c.size);
    Real total = start;
    for (std::size_t i = 0; i < c.size; ++i) {
        if (keyed && i > 0 && !same(keys[i - 1], keys[i])) total = start;
        const Real next = combine(op, type, total, values[i]);
        expected[i] = exclusive ? total : next;
        total = next;
    }
    const Column by(key_type, keys, form_at(c.turn)), init = Column::number(type, start);
    check_column(result_of(gpuvec_scan, op, type, keyed ? &by.operand() : nullptr,
                           Column(c.type, values, c.form), exclusive ? &init.operand() : nullptr),
                 type, expected);
}

} // namespace

TEST_CASE("running sums are right for every type and size") {
    for (const Case& c : cases(GPUVEC_I32)) check_scan(c, GPUVEC_OP_ADD, c.turn % 2 == 1, false);
}

TEST_CASE("every operator scans, from a start value or not, by key or not") {
    for (const Case& c : cases(GPUVEC_F32, 1 << 18))
        for (std::size_t k = 0; k < (c.is_small() ? 4 : 1); ++k)
            check_scan(c, combiners[(c.turn + k) % 4], c.turn / 4 % 2 == 1,
                       c.is_small() ? (c.turn / 8 + k) % 2 == 1 : c.turn % 3 != 1);
}

TEST_CASE("one run of keys may span the whole vector") {
    const std::size_t size = is_simulated() ? 4500 : (1 << 20) + 1;
    const gpu::vector<bool> keys = gpu::iota(size) < 3;
    CHECK(gpu::inclusive_scan_by_key(keys, gpu::full(size, 1)).to_host() ==
          table<i64>(size, [](auto i) { return i < 3 ? i + 1 : i - 2; }));
}

TEST_CASE("a float scan overflows only where neighbours do") {
    const std::size_t pairs = 50'000;
    const auto scan_tiled = [](const gpu::vector<float>& pair, auto op) {
        return gpu::inclusive_scan(gpu::tile(pair, pairs), op).to_host();
    };
    CHECK(scan_tiled({2, 0.5F}, gpu::op::multiply) ==
          table<float>(2 * pairs, [](auto i) { return 2 - i % 2; }));
    CHECK(scan_tiled({0x1p126F, -0x1p126F}, gpu::op::add) ==
          table<float>(2 * pairs, [](auto i) { return i % 2 == 0 ? 0x1p126F : 0; }));
}

TEST_CASE("a large running sum of floats still grows by small elements") {
    const std::size_t size = 100'000;
    const auto ones = gpu::full(size, 1.0F);
    const gpu::vector<float> x = gpu::concat(0x1p26F, ones);
    const auto grown = doctest::Approx(size).epsilon(0.01);
    CHECK(gpu::inclusive_scan(x).to_host().back() - 0x1p26F == grown);
    CHECK(gpu::inclusive_scan_by_key(x > 0, x).to_host().back() - 0x1p26F == grown);
}

TEST_CASE("scans take a start value, an operator and an accumulator") {
    const gpu::vector<u8> x{200, 100, 250, 3};
    CHECK_ELEMENTS(gpu::inclusive_scan(x), i64, 200, 300, 550, 553);
    CHECK_ELEMENTS(gpu::inclusive_scan<u8>(x), u8, 200, 44, 38, 41);
    CHECK_ELEMENTS(gpu::inclusive_scan(x, gpu::op::minimum), u8, 200, 100, 100, 3);
    CHECK_ELEMENTS(gpu::exclusive_scan(x), i64, 0, 200, 300, 550);
    CHECK_ELEMENTS(gpu::exclusive_scan(x, gpu::sum(x)), i64, 553, 753, 853, 1103);
    CHECK_ELEMENTS(gpu::exclusive_scan(x, 2, gpu::op::multiply), i64, 2, 400, 40'000, 10'000'000);
    CHECK_ELEMENTS(gpu::exclusive_scan<double>(x.slice(0, 2), 0.5), double, 0.5, 200.5);
    CHECK_ELEMENTS(gpu::inclusive_scan(gpu::vector<u8>()), i64, );

    const gpu::vector<float> keys{test::nan, -test::nan, 0.0F, -0.0F};
    CHECK_ELEMENTS(gpu::inclusive_scan_by_key(keys, x), i64, 200, 300, 250, 253);
    CHECK_ELEMENTS(gpu::exclusive_scan_by_key(keys, x, 1), i64, 1, 201, 1, 251);
}

TEST_CASE("a scan refuses keys of another length, and a sum in bool") {
    const gpu::vector<int> x{1, 2, 3};
    CHECK_ERROR(gpu::inclusive_scan_by_key(x.slice(0, 2), x), size_mismatch, "sizes differ");
    CHECK_ERROR(gpu::inclusive_scan<bool>(x), invalid_argument, "scan");
}
