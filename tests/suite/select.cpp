#include "support/column.hpp"

using namespace test;

TEST_CASE("select keeps the order, for every type of mask and column and every density") {
    for (const Case& c : cases(GPUVEC_F32)) {
        CAPTURE(c);
        const int mask_type = c.turn % 2 == 0 ? int{GPUVEC_BOOL} : all_types[c.turn / 2 % 11];
        Reals mask = awkward_values(mask_type, c.size, ~c.turn);
        Random random{c.turn};
        Indices kept;
        for (std::size_t i = 0; i < c.size; ++i) {
            if (random() % std::array{1, 2, 500}[c.turn % 3] != 0) mask[i] = 0;
            if (mask[i] != 0) kept.push_back(i);
        }
        const Reals values = random_values(c.type, c.size, c.turn);
        const Column x(c.type, values, c.form), places(GPUVEC_I64, positions(c.size));
        const std::array columns{x.operand(), places.operand()};
        std::array<gpuvec_array*, 2> results{};
        const int count = c.turn % 4 < 2 ? 1 : 2;
        succeed(gpuvec_select(Column(mask_type, mask, form_at(c.turn / 2)), columns.data(), count,
                              results.data()));
        check_column(Column(results[0]), c.type, pick(values, kept));
        if (count == 2) check_column(Column(results[1]), GPUVEC_I64, as_reals(kept));
    }
}

TEST_CASE("select can keep everything, nothing or only the last") {
    const gpu::vector<int> all = gpu::iota<int>(threshold_sizes().back());
    for (const std::size_t size : threshold_sizes(is_simulated() ? 1024 : 1 << 20)) {
        CAPTURE(size);
        const auto x = all.slice(0, size);
        const i64 last = static_cast<i64>(size) - 1;
        CHECK(gpu::select(x >= 0, x).to_host() == table<int>(size, [](auto i) { return i; }));
        CHECK(gpu::select(x < 0, x).empty());
        CHECK(gpu::nonzero(x == last).to_host() == std::vector<i64>(size == 0 ? 0 : 1, last));
    }
}

TEST_CASE("select gives a tuple for several columns, and nonzero gives indices") {
    gpu::vector<float> x{0.5F, 0.0F, test::nan, -0.0F, -2};
    const gpu::vector<u8> bytes{1, 2, 3, 4, 5};
    const auto [kept, tens, odd] = gpu::select(x, bytes, bytes * 10, bytes % 2 == 1);
    CHECK_ELEMENTS(kept, u8, 1, 3, 5);
    CHECK_ELEMENTS(tens, int, 10, 30, 50);
    CHECK(odd.to_host() == std::vector<bool>(3, true));
    CHECK_ELEMENTS(gpu::nonzero(x), i64, 0, 2, 4);
    CHECK_ELEMENTS(gpu::nonzero(gpu::vector<float>()), i64, );
    CHECK_ERROR(gpu::select(x, bytes, bytes.slice(0, 4)), size_mismatch, "sizes differ");
    x = gpu::select(x < 0, x);
    CHECK_ELEMENTS(x, float, -2);
}

TEST_CASE("a mask and a column may be too long for a kernel") {
    const std::size_t size = is_simulated() ? 300 : 9000;
    const gpu::expr<i64> x = long_expression(gpu::iota(size));
    CHECK(gpu::select(x % 3 == 1, x).to_host() ==
          table<i64>(size / 3, [](auto i) { return 3 * i + 1; }));
}

TEST_CASE("a column may be a constant of any type") {
    for (const std::size_t size : {std::size_t{9}, large_size()}) {
        const gpu::vector<int> x = gpu::iota<int>(size);
        const auto check_constant = [&]<class T>(T value) {
            CHECK(gpu::select(x > 1, gpu::full<T>(size, value)).to_host() ==
                  std::vector<T>(size - 2, value));
        };
        check_constant(u8{200});
        check_constant(i16{-300});
        check_constant(1.5F);
        check_constant(0.1);
        check_constant(i64{-5} << 40);
    }
}
