// Sparse matrices.
#include "support/c_calls.hpp"
#include "support/noise.hpp"

#include <gpu/sparse.hpp>

#include <map>
#include <random>

using namespace test;

namespace {

template <class T> using Entries = std::map<std::pair<int, int>, T>;

/// Its results below are SciPy's.
gpu::csr<double> example() {
    return gpu::csr<double>::from_triplets(5, 4, {2, 0, 0, 2, 3, 2, 3}, {1, 3, 0, 1, 3, 0, 2},
                                           {5, 1, 2, 3, 4, -1.5, 7});
}

/// Small whole numbers, whose sums are exact in any order.
template <class T> T whole(std::size_t index) {
    const auto part = [](std::size_t i) { return static_cast<float>(i * 2654435761U % 7) + 1; };
    if constexpr (gpu::detail::complex_number<T>) return T(part(index), -part(index / 3));
    else return part(index);
}

/// With repeated places, empty rows and one long row.
template <class T> struct Sample {
    Sample(int rows, int cols, std::size_t count) {
        std::mt19937 random(static_cast<u32>(count));
        const auto below = [&random](int end) { return static_cast<int>(random() % end); };
        const auto i =
            table<int>(count, [&](auto k) { return k % 5 ? below(rows) / 2 * 2 : rows / 2; });
        const auto j = table<int>(count, [&](auto) { return below(cols); });
        const auto values = table<T>(count, whole<T>);
        for (std::size_t k = 0; k < count; ++k) entries[{i[k], j[k]}] += values[k];
        matrix = gpu::csr<T>::from_triplets(rows, cols, i, j, values);
    }

    Entries<T> entries;
    gpu::csr<T> matrix;
};

template <class T> bool holds(const gpu::csr<T>& a, const Entries<T>& expected) {
    std::vector<int> offsets(a.rows() + 1), columns;
    std::vector<T> values;
    for (const auto& [place, value] : expected) {
        ++offsets.at(place.first + 1);
        columns.push_back(place.second);
        values.push_back(value);
    }
    for (std::size_t row = 0; row < a.rows(); ++row) offsets[row + 1] += offsets[row];
    return a.offsets().to_host() == offsets && a.columns().to_host() == columns &&
           a.values().to_host() == values;
}

template <class T>
std::vector<T> times(const Sample<T>& a, const std::vector<T>& x, std::size_t width) {
    std::vector<T> product(a.matrix.rows() * width);
    for (const auto& [place, value] : a.entries)
        for (std::size_t k = 0; k < width; ++k)
            product[place.first * width + k] += value * x[place.second * width + k];
    return product;
}

template <class T> void check_products(int rows, int inner, int cols, std::size_t count) {
    INFO(rows, " by ", inner, " by ", cols, " with ", count, " entries of ", sizeof(T), " bytes");
    const Sample<T> a(rows, inner, count), b(inner, cols, count + 1);
    for (const std::size_t width : {1, 2, 7, 70}) {
        const auto host = table<T>(inner * width, whole<T>);
        // Off its alignment, and into memory that last held NaNs.
        const gpu::vector<T> padded = gpu::concat(T(0), gpu::vector<T>(host));
        const auto x = padded.slice(1, host.size());
        static_cast<void>(gpu::vector<T>(rows * width, T(test::nan)));
        const gpu::matrix<T> product = gpu::matmul(a.matrix, gpu::reshape(x, inner, width));
        CHECK((gpu::flatten(product).to_host() == times(a, host, width)));
        if (width == 1) CHECK((gpu::matmul(a.matrix, x).to_host() == times(a, host, 1)));
    }
    Entries<T> expected;
    for (const auto& [place, value] : a.entries)
        for (auto other = b.entries.lower_bound({place.second, 0});
             other != b.entries.end() && other->first.first == place.second; ++other)
            expected[{place.first, other->first.second}] += value * other->second;
    CHECK(holds(gpu::matmul(a.matrix, b.matrix), expected));
    CHECK((holds(a.matrix, a.entries) && holds(b.matrix, b.entries)));
}

} // namespace

TEST_CASE("sparse: triplets are sorted and their duplicates added, as in SciPy") {
    gpu::csr<double> a = example();
    CHECK((a.rows() == 5 && a.cols() == 4 && a.nnz() == 6));
    CHECK_ELEMENTS(a.offsets(), int, 0, 2, 2, 4, 6, 6);
    CHECK_ELEMENTS(a.columns(), int, 0, 3, 0, 1, 2, 3);
    CHECK_ELEMENTS(a.values(), double, 2, 1, -1.5, 8, 7, 4);
    CHECK_ELEMENTS(gpu::flatten(a.to_dense()), double, 2, 0, 0, 1, 0, 0, 0, 0, -1.5, 8, 0, 0, 0, 0,
                   7, 4, 0, 0, 0, 0);
    CHECK_ELEMENTS(gpu::csr<double>::from_dense(a.to_dense()).columns(), int, 0, 3, 0, 1, 2, 3);

    const gpu::csr<double> t = gpu::transpose(a);
    CHECK((t.rows() == 4 && t.cols() == 5));
    CHECK_ELEMENTS(t.offsets(), int, 0, 2, 3, 4, 6);
    CHECK_ELEMENTS(t.columns(), int, 0, 2, 2, 3, 0, 3);
    CHECK_ELEMENTS(t.values(), double, 2, -1.5, 8, 7, 1, 4);

    const gpu::csr<double> copy = a;
    a.values() *= 2;
    CHECK(gpu::sum(a.to_dense()).get() == 41);
    CHECK(gpu::sum(copy.to_dense()).get() == 20.5);
}

TEST_CASE("sparse: the constructor sorts rows that are not sorted, and leaves its input") {
    const gpu::vector<u64> offsets{0, 0, 3, 3, 5};
    const gpu::vector<u8> columns{2, 0, 2, 1, 2};
    const gpu::vector<float> values{1, 2, 4, 8, 16};
    using Floats = gpu::csr<float>;
    CHECK(holds(Floats(4, 3, offsets, columns, values),
                {{{1, 0}, 2.0F}, {{1, 2}, 5.0F}, {{3, 1}, 8.0F}, {{3, 2}, 16.0F}}));
    CHECK_ELEMENTS(columns, u8, 2, 0, 2, 1, 2);
    CHECK_ELEMENTS(values, float, 1, 2, 4, 8, 16);
    CHECK(holds(Floats(1, 2, {0, 2}, {1, 1}, {3, 4}), {{{0, 1}, 7.0F}}));
    CHECK(holds(Floats(3, 2, {0, 1, 1, 2}, {1, 1}, {3, 0}), {{{0, 1}, 3.0F}, {{2, 1}, 0.0F}}));
}

TEST_CASE("sparse: a bad structure gets an error that says where") {
    using Floats = gpu::csr<float>;
    CHECK_ERROR(Floats(3, 3, {0, 2, 1, 2}, {0, 1}, {1, 2}), out_of_range, "from 2 to 1 in row 1");
    CHECK_ERROR(Floats(1, 3, {1, 2}, {0, 1}, {1, 2}), out_of_range, "run from 1 to 2");
    CHECK_ERROR(Floats(1, 3, {0, 3}, {0, 1}, {1, 2}), out_of_range, "number of entries, 2");
    CHECK_ERROR(Floats(1, 3, {0, 2}, {0, 3}, {1, 2}), out_of_range, "entry 1 is in column 3");
    CHECK_ERROR(Floats(1, 3, {0, 2}, {-1, 0}, {1, 2}), out_of_range, "entry 0 is in column -1");
    CHECK_ERROR(Floats(1, 3, {0, 1}, {i64{1} << 32}, {1}), out_of_range, "column 4294967296");
    CHECK_ERROR(Floats(2, 3, {0, 2}, {0, 1}, {1, 2}), size_mismatch, "2 rows need 3 offsets");
    CHECK_ERROR(Floats(1, 3, {0, 2}, {0, 1}, {1}), size_mismatch, "2 columns and 1 values");
    CHECK_ERROR(Floats(1, u64{1} << 31, {0, 0}, {}, {}), limit_exceeded, "2147483648 columns");
    CHECK_ERROR(Floats::from_triplets(2, 3, {0, 2}, {0, 1}, {1, 2}), out_of_range, "in row 2");
    CHECK_ERROR(Floats::from_triplets(2, 3, {0, 1}, {3, 1}, {1, 2}), out_of_range, "in column 3");
    CHECK_ERROR(Floats::from_triplets(2, 3, {0, 1}, {0}, {1, 2}), size_mismatch,
                "2 rows, 1 columns and 2 values");
    CHECK_ERROR(gpu::matmul(example(), gpu::vector<double>(5)), size_mismatch, "as many columns");
    CHECK_ERROR(gpu::matmul(example(), example()), size_mismatch, "as many columns");
}

TEST_CASE("sparse: a structure that C has written is checked again") {
    const gpu::vector<int> offsets{0, 2};
    gpu::vector<int> columns{0, 1};
    const gpu::vector<float> values{1, 2};
    const auto to_dense = [&](u64 cols) {
        using gpu::detail::to_operand;
        const gpuvec_csr a{1, cols, to_operand(offsets), to_operand(columns), to_operand(values)};
        return gpu::detail::call_for<gpu::matrix<float>>(gpuvec_csr_to_dense, &a);
    };
    CHECK_ELEMENTS(gpu::flatten(to_dense(2)), float, 1, 2);
    CHECK_ERROR(to_dense(1), out_of_range, "column 1");
    gpu::matrix<float> dense;
    gpu::graph densify([&] { dense = to_dense(2); });
    densify.replay();
    CHECK_ELEMENTS(gpu::flatten(dense), float, 1, 2);
    columns[1] = 2;
    CHECK_ERROR(to_dense(2), out_of_range, "column 2");
    CHECK_ERROR(densify.replay(), out_of_range, "column 2");
    columns[1] = 0;
    CHECK_ERROR(to_dense(2), invalid_argument, "must rise");
}

TEST_CASE("sparse: matrices with no entries, rows or columns work") {
    for (const auto& [rows, cols] : {std::pair{3U, 2U}, {0U, 2U}, {3U, 0U}}) {
        const gpu::csr<float> a(rows, cols, gpu::vector<int>(rows + 1), {}, {});
        CHECK(gpu::flatten(a.to_dense()).to_host() == std::vector<float>(std::size_t{rows} * cols));
        CHECK(gpu::matmul(a, gpu::vector<float>(cols, 1)).to_host() == std::vector<float>(rows));
        CHECK(gpu::matmul(a, gpu::matrix<float>(cols, 5)).shape() == gpu::shape{rows, 5});
        const gpu::csr<float> square = gpu::matmul(a, gpu::transpose(a));
        CHECK((square.rows() == rows && square.cols() == rows && holds(square, {})));
        CHECK(holds(gpu::csr<float>::from_triplets(rows, cols, {}, {}, {}), {}));
    }
    CHECK(gpu::transpose(gpu::csr<float>()).to_dense().empty());
}

TEST_CASE("sparse: large matrices match a map on the host") {
    // The second has more places than int32 can count.
    for (const auto& [rows, cols] : {std::pair{300, 200}, {70'000, 50'000}}) {
        const Sample<float> a(rows, cols, large_size() / 10);
        CHECK(holds(a.matrix, a.entries));
        Entries<float> turned;
        for (const auto& [place, value] : a.entries) turned[{place.second, place.first}] = value;
        CHECK(holds(gpu::transpose(a.matrix), turned));
    }
}

TEST_SUITE_BEGIN("libraries");

TEST_CASE("sparse: products are SciPy's") {
    const gpu::csr<double> a = example();
    CHECK_ELEMENTS(gpu::matmul(a, gpu::iota<int>(4) + 1), double, 6, 0, 14.5, 37, 0);
    const gpu::matrix<float> x{{1, -1}, {2, 0}, {3, 5}, {4, 0.5}};
    CHECK_ELEMENTS(gpu::flatten(gpu::matmul(a, x)), double, 6, -1.5, 0, 0, 14.5, 1.5, 37, 37, 0, 0);
    const gpu::csr<double> square = gpu::matmul(a, gpu::transpose(a));
    CHECK_ELEMENTS(square.offsets(), int, 0, 3, 3, 5, 7, 7);
    CHECK_ELEMENTS(square.columns(), int, 0, 2, 3, 0, 2, 0, 3);
    CHECK_ELEMENTS(square.values(), double, 5, -3, 4, -3, 66.25, 4, 65);
    const gpu::csr<double> corner(2, 2, {0, 1, 1}, {1}, {3});
    CHECK(holds(gpu::matmul(corner, corner), {}));
}

TEST_CASE("sparse: products in each type match loops on the host") {
    check_products<float>(1, 1, 1, 1);
    check_products<float>(301, 97, 150, 2000);
    check_products<double>(9001, 7000, 8000, 20'000);
    check_products<float>(40, 63, 21, 2000);
    check_products<double>(40, 63, 21, 2000);
    check_products<c64>(40, 63, 21, 300);
    check_products<c128>(40, 63, 21, 300);
}

TEST_CASE("sparse: thin products are right with even rows and with one very long" *
          doctest::test_suite("large gpu")) {
    constexpr int rows = 1 << 18, entries = 1 << 20;
    const auto place = gpu::iota<int>(entries);
    const gpu::matrix<float> ones(entries, 16, 1.0F);
    for (const int first_row : {4, entries - rows}) {
        const gpu::vector<int> row = gpu::where(place < first_row, 0, place % rows);
        const auto a =
            gpu::csr<float>::from_triplets(rows, entries, row, place, gpu::full(entries, 1.0F));
        for (int turn = 0; turn < 2; ++turn)
            CHECK(gpu::all(gpu::matmul(a, ones) == gpu::as_column(gpu::bincount(row, rows))).get());
    }
}

TEST_CASE("sparse: a product of more terms than one band holds is whole") {
    const int side = gpu::default_device().is_gpu() ? 600 : 150;
    const auto row = gpu::row_index<int>(side, side), col = gpu::col_index<int>(side, side);
    // Each row has the weight of its number, so every third is empty.
    const auto a = gpu::csr<double>::from_dense(row % 3 * (col + 1));
    const auto b = gpu::csr<double>::from_dense(col + 1);
    const gpu::csr<double> product = gpu::matmul(a, b);
    CHECK(product.nnz() == a.nnz());
    CHECK(gpu::all(product.to_dense() == row % 3 * (side * (side + 1) / 2) * (col + 1)).get());
}

TEST_CASE("sparse: a graph replays products with what their operands hold") {
    gpu::csr<double> a = example();
    gpu::matrix<double> x(4, 2, 1.0), y;
    gpu::vector<double> z;
    gpu::graph step([&] {
        y = gpu::matmul(a, x);
        z = gpu::matmul(a, x.col(0));
    });
    step.replay();
    a.values() *= 2;
    x = 3;
    step.replay();
    CHECK_ELEMENTS(y.col(1), double, 18, 0, 39, 66, 0);
    CHECK_ELEMENTS(z, double, 18, 0, 39, 66, 0);
}

TEST_SUITE_END();

TEST_CASE("sparse: a product reaches elements past 2^31" * doctest::test_suite("large gpu")) {
    constexpr int side = 1 << 22, width = 520;
    if (gpu::default_device().total_memory() < u64{20} << 30) {
        MESSAGE("not run: this GPU is too small");
        return;
    }
    const auto i = gpu::iota<int>(side);
    const gpu::csr<float> flip(side, side, gpu::iota<int>(side + 1), side - 1 - i,
                               gpu::vector<float>(side, 2));
    const auto row = gpu::row_index<int>(side, width), col = gpu::col_index<int>(side, width);
    const gpu::matrix<float> product = gpu::matmul(flip, gpu::cast<float>(row + col));
    CHECK(gpu::all(product == 2 * (side - 1 - row + col)).get());
}
