// Stencils and work along rows and columns, beside hand-written kernels and a plain copy.
#include "contest.hpp"
#include "matrix_peers.hpp"
#include "matrix_race.hpp"

#include <string>

namespace bench {
namespace {

using Matrix = gpu::matrix<float>;

constexpr int side = 8192;
constexpr double least_share = 75;

template <class T>
QueuedRace race_copy(const gpu::matrix<T>& m, const Work& ours, std::size_t rounds = usual_rounds) {
    gpu::vector<T> copy(m.size(), gpu::uninitialized);
    return race_queued(ours, {[to = copy.data(), from = m.data(), bytes = bytes_of(m)] {
                           device_copy(to, from, bytes);
                       }},
                       rounds);
}

/// `algorithm` reads `operands` matrices of the size of `m`, and returns a new result.
template <class T>
void bandwidth(const std::string& name, const gpu::matrix<T>& m, int operands,
               std::optional<double> least, const auto& algorithm, const auto& is_right) {
    attempt(name, [&] {
        decltype(algorithm()) result;
        const auto run = race_copy(m, [&] { result = algorithm(); });
        const auto moved = static_cast<double>(operands * bytes_of(m) + bytes_of(result));
        const auto copied = static_cast<double>(2 * bytes_of(m));
        report_bandwidth(name, run.ours, run.theirs, moved / copied, least, is_right(result));
    });
}

/// For results that are checked against the same algorithm on a vector, a line at a time.
bool on_some_lines(const std::function<bool(int)>& holds) {
    return std::ranges::all_of(std::initializer_list<int>{0, 1, side / 3, side - 1}, holds);
}

gpu::view<const float> line(const Matrix& m, gpu::axis lines, int index) {
    return lines == gpu::per_row ? m.row(index) : m.col(index);
}

std::string name_of(gpu::axis lines) { return lines == gpu::per_row ? "per_row" : "per_column"; }

std::string shape_of(const Matrix& m) {
    return std::to_string(m.rows()) + " x " + std::to_string(m.cols());
}

/// With whole numbers this keeps the stencil exact, however it is contracted.
constexpr float k = 0.25F;

auto heat(const auto& at) {
    return at(0, 0) + k * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
}

auto inside(auto& m, int dy = 0, int dx = 0) { return m.block(1 + dy, 1 + dx, side - 2, side - 2); }

/// `step` writes its argument, which starts as a copy of `u`.
void stencil(std::string_view name, const Matrix& u, std::optional<double> limit,
             const std::function<void(Matrix&)>& step,
             const std::function<bool(const Matrix&, gpu::axis, int)>& edge_is_right) {
    attempt(name, [&] {
        Matrix ours = u, simple = u, marched = u;
        const float* const in = u.data();
        const auto run =
            race_queued([&] { step(ours); },
                        {[in, out = simple.data()] { simple_stencil(side, out, in, k); },
                         [in, out = marched.data()] { marching_stencil(side, out, in, k); }});
        bool correct =
            gpu::equal(inside(ours), inside(simple)).get() && gpu::equal(simple, marched).get();
        for (const gpu::axis lines : {gpu::per_row, gpu::per_column})
            for (const int edge : {0, side - 1})
                correct = correct && edge_is_right(ours, lines, edge);
        report_ratio(name, run.ours, run.theirs, run.peer == 0 ? "simple" : "marching", limit,
                     correct);
    });
}

void stencil_on_blocks(const Matrix& u) {
    const auto at = [&](int dy, int dx) { return inside(u, dy, dx); };
    stencil(
        "five points on blocks", u, 1.25, [&](Matrix& next) { inside(next) = heat(at); },
        [&](const Matrix& next, gpu::axis lines, int edge) {
            return gpu::equal(line(next, lines, edge), line(u, lines, edge)).get();
        });
}

void stencil_by_shifts(const Matrix& u) {
    const auto at = [&](int dy, int dx) { return gpu::shift(u, dy, dx, gpu::boundary::wrap); };
    stencil(
        "five points by shift, wrapping", u, {}, [&](Matrix& next) { next = heat(at); },
        [&](const Matrix& next, gpu::axis lines, int edge) {
            const auto near = [&](int across, int along) {
                return gpu::shift(line(u, lines, (edge + across + side) % side), along,
                                  gpu::boundary::wrap);
            };
            return gpu::equal(line(next, lines, edge), heat(near)).get();
        });
}

void centre_rows(const Matrix& m) {
    Matrix centred;
    const auto run = race_copy(m, [&] { centred = m - gpu::mean(m, gpu::per_row); });
    report_ratio("m - mean(m, per_row)", run.ours, run.theirs, "copy", {},
                 on_some_lines([&](int i) {
                     return gpu::equal(centred.row(i), m.row(i) - gpu::mean(m.row(i))).get();
                 }));
}

/// The transpose, by way of vectors alone.
template <class T> gpu::expr<T> columns_end_to_end(const gpu::matrix<T>& m) {
    const auto i = gpu::iota(m.size());
    return gpu::gather(gpu::flatten(m), i % m.rows() * m.cols() + i / m.rows());
}

template <class T>
void transposed_copy(const std::string& name, const gpu::matrix<T>& m,
                     std::optional<double> least) {
    bandwidth(
        "transpose, " + name, m, 1, least, [&] { return gpu::matrix<T>(gpu::transpose(m)); },
        [&](const gpu::matrix<T>& result) {
            return result.rows() == m.cols() &&
                   gpu::equal(gpu::flatten(result), columns_end_to_end(m)).get();
        });
}

void sums_and_transpose(int rows, int cols) {
    const auto m = whole_matrix<float>(rows, cols, 1);
    const std::string shape = shape_of(m);

    const std::vector<float> host = m.to_host();
    std::vector<float> row_sums(rows), column_sums(cols);
    auto element = host.begin();
    for (float& row_sum : row_sums) {
        for (float& column_sum : column_sums) {
            row_sum += *element;
            column_sum += *element++;
        }
    }

    const auto sums = [&](const char* name, gpu::axis lines, const std::vector<float>& expected) {
        bandwidth(
            name + shape, m, 1, least_share, [&] { return gpu::sum(m, lines); },
            [&](const gpu::vector<float>& result) { return result.to_host() == expected; });
    };
    sums("row sums, ", gpu::per_row, row_sums);
    sums("column sums, ", gpu::per_column, column_sums);
    transposed_copy(shape, m, least_share);
}

/// Prints the shapes that miss the target or give a wrong result, and the slowest.
void over_short_sides(const std::string& name, const auto& algorithm, const auto& expected) {
    constexpr std::size_t rounds = 5; // there are many shapes
    struct Row {
        std::string name;
        QueuedRace run;
        double traffic;
        bool is_right;

        double share() const { return 100 * traffic * run.theirs / run.ours; }
    };
    std::vector<Row> rows;
    for (int few = 2; few <= 72; ++few) {
        const int many = side * side / few;
        for (const Matrix& m :
             {whole_matrix<float>(many, few, 1), whole_matrix<float>(few, many, 1)}) {
            decltype(algorithm(m)) result;
            const auto run = race_copy(m, [&] { result = algorithm(m); }, rounds);
            const double written =
                static_cast<double>(result.size()) / static_cast<double>(m.size());
            rows.push_back({name + ", " + shape_of(m), run, (1 + written) / 2,
                            gpu::equal(result, expected(m)).get()});
        }
    }
    std::ranges::sort(rows, {}, &Row::share);
    for (const Row& row : rows)
        if (&row == rows.data() || row.share() < least_share || !row.is_right)
            report_bandwidth(row.name, row.run.ours, row.run.theirs, row.traffic, least_share,
                             row.is_right);
}

void other_transposes() {
    const auto m = whole_matrix<double>(side, side, 1);
    transposed_copy("double", m, {});
    transposed_copy<std::complex<double>>("complex<double>", gpu::make_complex(m, m + 1), {});
    transposed_copy("uint8", whole_matrix<std::uint8_t>(side, side, 1), {});
}

void fused_lines() {
    const auto a = whole_matrix<float>(side, side, 1), b = whole_matrix<float>(side, side, 2);
    bandwidth(
        "a + transpose(b)", a, 2, {}, [&] { return Matrix(a + gpu::transpose(b)); },
        [&](const Matrix& result) {
            return gpu::equal(gpu::flatten(result), gpu::flatten(a) + columns_end_to_end(b)).get();
        });
    bandwidth(
        "sum(a * b, per_row)", a, 2, {}, [&] { return gpu::sum(a * b, gpu::per_row); },
        [&](const gpu::vector<float>& result) {
            return on_some_lines(
                [&](int i) { return result[i] == gpu::dot(a.row(i), b.row(i)).get(); });
        });
}

void statistics_of_rows() {
    const auto m = normal_matrix<float>(side, side, 1);
    bandwidth(
        "argmax, per_row", m, 1, {}, [&] { return gpu::argmax(m, gpu::per_row); },
        [&](const gpu::vector<std::int64_t>& result) {
            return on_some_lines([&](int i) { return result[i] == gpu::argmax(m.row(i)).get(); });
        });
    bandwidth(
        "variance, per_row", m, 1, {}, [&] { return gpu::variance(m, gpu::per_row); },
        [&](const gpu::vector<float>& result) {
            return on_some_lines(
                [&](int i) { return std::abs(result[i] - gpu::variance(m.row(i)).get()) < 1e-5F; });
        });
}

/// `algorithm` takes a matrix and an axis, or a vector.
void along_lines(const std::string& name, const Matrix& m, const auto& algorithm) {
    for (const gpu::axis lines : {gpu::per_row, gpu::per_column})
        bandwidth(
            name + ", " + name_of(lines), m, 1, {}, [&] { return algorithm(m, lines); },
            [&](const Matrix& result) {
                return on_some_lines([&](int i) {
                    return gpu::equal(line(result, lines, i), algorithm(line(m, lines, i))).get();
                });
            });
}

void scans_and_sorts() {
    along_lines("inclusive_scan", whole_matrix<float>(side, side, 1),
                [](const auto&... x) { return gpu::inclusive_scan(x...); });
    along_lines("sorted", normal_matrix<float>(side, side, 1),
                [](const auto&... x) { return gpu::sorted(x...); });
}

void complex_numbers() {
    using Complex = gpu::matrix<std::complex<float>>;
    const auto a = whole_matrix<float>(side, side, 1), b = whole_matrix<float>(side, side, 2);
    const Complex z = gpu::make_complex(a, b), w = gpu::make_complex(b - 1, a);
    bandwidth(
        "sum(z), complex<float>", z, 1, {}, [&] { return gpu::sum(z); },
        [&](const auto& result) {
            return result.get() == std::complex(gpu::sum(a).get(), gpu::sum(b).get());
        });

    Complex ours, theirs(side, side);
    const auto run = race_queued([&] { ours = z * w; },
                                 {[out = theirs.data(), left = z.data(), right = w.data()] {
                                     complex_product(side * side, out, left, right);
                                 }});
    report_ratio("z * w, complex<float>", run.ours, run.theirs, "by hand", {},
                 gpu::equal(ours, theirs).get());
}

} // namespace

void run_stencil_benchmarks() {
    heading("Stencils on 8192 x 8192 floats: ms, gpuvec specialised and the faster peer");
    const JitScope scope(gpu::jit_mode::sync);
    const auto u = whole_matrix<float>(side, side, 1);
    stencil_on_blocks(u);
    stencil_by_shifts(u);
    centre_rows(u);
}

void run_line_benchmarks() {
    heading("Rows and columns of floats: ms, gpuvec and a copy, and the share of its bandwidth");
    constexpr int size = side * side;
    for (const auto& [rows, cols] : {std::pair{side, side},
                                     {side - 1, side + 1},
                                     {size / 16, 16},
                                     {size / 3, 3},
                                     {size / 5, 5},
                                     {size / 10, 10},
                                     {size / 129, 129},
                                     {16, size / 16},
                                     {3, size / 3},
                                     {17, size / 17},
                                     {129, size / 129}})
        sums_and_transpose(rows, cols);

    heading("Other work on 8192 x 8192: the same figures");
    attempt("transposes", other_transposes);
    attempt("fused expressions", fused_lines);
    attempt("statistics", statistics_of_rows);
    attempt("scans and sorts", scans_and_sorts);
    attempt("complex numbers", complex_numbers);
}

void run_side_benchmarks() {
    heading("Tall and wide matrices with a side of 2 to 72: the slowest, and all that miss");
    const auto sums = [](const gpu::expr<float>& values, std::size_t lines) {
        return gpu::segment_sum(values, gpu::iota(lines + 1) * (values.size() / lines));
    };
    over_short_sides(
        "row sums", [](const Matrix& m) { return gpu::sum(m, gpu::per_row); },
        [&](const Matrix& m) { return sums(gpu::flatten(m), m.rows()); });
    over_short_sides(
        "column sums", [](const Matrix& m) { return gpu::sum(m, gpu::per_column); },
        [&](const Matrix& m) { return sums(columns_end_to_end(m), m.cols()); });
    over_short_sides(
        "transpose", [](const Matrix& m) { return Matrix(gpu::transpose(m)); },
        [](const Matrix& m) { return gpu::reshape(columns_end_to_end(m), m.cols(), m.rows()); });
}

} // namespace bench
