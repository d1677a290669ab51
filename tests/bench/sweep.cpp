// Every family of statements over element types, shapes and spreads of data, each beside a copy of
// its bytes. It looks for cliffs, and leaves checking the results to the tests.
#include "contest.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <ranges>

namespace bench {
namespace {

using gpu::per_column;
using gpu::per_row;

constexpr double limit = 3;

/// Far past the caches.
std::size_t elements() { return gpu::default_device().is_gpu() ? 1U << 25 : 1U << 22; }

std::size_t bytes_in(const auto& x) {
    return x.size() * sizeof(typename std::remove_cvref_t<decltype(x)>::value_type);
}
template <class T, int Rank> std::size_t bytes_in(const gpu::top_k_result<T, Rank>& best) {
    return bytes_in(best.values) + bytes_in(best.indices);
}
template <class T> std::size_t bytes_in(const gpu::scalar<T>& /*one*/) { return sizeof(T); }

double time_of(const Work& work) {
    const auto waited = [&work] {
        work();
        gpu::synchronize();
    };
    constexpr double slow = 20; // ms, which once is enough to show
    waited();
    const double once = milliseconds(waited);
    return once > slow ? once : median_times({waited}, 3)[0];
}

/// Prints, for each statement, its worst case.
class Sweep {
public:
    explicit Sweep(std::string_view title) : title_(title) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
        if (const char* file = std::getenv("BENCH_SWEEP_CASES")) cases_.open(file, std::ios::app);
        gpu::vector<float> from(elements()), to(elements());
        copy_time_ = time_of([&] { to = from; }) / static_cast<double>(2 * bytes_in(from));
    }

    void set_case(std::string name) { case_ = std::move(name); }

    /// `statement` reads so many bytes, and returns what it has written.
    void add(const std::string& name, std::size_t read, const auto& statement) {
        std::size_t written = 0;
        const double time = time_of([&] { written = bytes_in(statement()); });
        rows_[name].push_back({case_, time, copy_time_ * static_cast<double>(read + written)});
        cases_ << title_ << '\t' << name << '\t' << case_ << '\t' << time << '\t'
               << rows_[name].back().ratio() << '\n';
    }

    void print() {
        std::multimap<double, std::pair<std::string, Row>, std::greater<>> worst;
        for (auto& [name, rows] : rows_) {
            const Row& row = *std::ranges::max_element(rows, {}, &Row::ratio);
            const auto slow =
                std::ranges::count_if(rows, [](auto& each) { return each.ratio() > limit; });
            worst.insert(
                {row.ratio(),
                 {name + " (" + std::to_string(slow) + "/" + std::to_string(rows.size()) + ")",
                  row}});
        }
        heading("Sweep of " + title_ +
                ": each statement's worst case (and how many take over 3 copies)");
        for (const auto& [name, row] : worst | std::views::values)
            report_ratio(name + ", " + row.name, row.time, row.copy, "copy",
                         gpu::default_device().is_gpu() ? std::optional(limit) : std::nullopt,
                         true);
    }

private:
    struct Row {
        std::string name;
        double time, copy;

        double ratio() const { return time / copy; }
    };

    JitScope specialised_{gpu::jit_mode::sync};
    std::string title_, case_;
    std::ofstream cases_; ///< all of them, for sweep.py
    double copy_time_;    ///< for each byte read or written
    std::map<std::string, std::vector<Row>> rows_;
};

void for_types(const auto& visit) {
    visit(std::uint8_t{}, "u8");
    visit(int{}, "i32");
    visit(float{}, "f32");
    visit(double{}, "f64");
}

/// Calls `visit` with keys below `bins`.
void for_spreads(int bins, const auto& visit) {
    using Keys = gpu::vector<int>;
    const auto uniform = gpu::rng(1).uniform<double>(elements());
    const Keys even = gpu::cast<int>(uniform * bins);
    visit(even, "even");
    visit(Keys(gpu::cast<int>(gpu::pow(bins + 1.0, uniform)) - 1), "Zipf");
    visit(Keys(elements(), bins / 2), "one value");
    visit(gpu::sorted(even), "sorted");
}

template <class T> void sweep_lines(Sweep& sweep, const gpu::matrix<T>& m, const auto& axis) {
    const std::size_t read = bytes_in(m);
    const auto add = [&](const char* name, const auto& statement) {
        sweep.add(name, read, statement);
    };
    add("sum", [&] { return gpu::sum(m, axis); });
    add("max", [&] { return gpu::max(m, axis); });
    add("argmax", [&] { return gpu::argmax(m, axis); });
    add("any", [&] { return gpu::any(m, axis); });
    add("variance", [&] { return gpu::variance(m, axis); });
    add("logsumexp", [&] { return gpu::logsumexp(m, axis); });
    add("softmax", [&] { return gpu::matrix(gpu::softmax(m, axis)); });
    add("standardise",
        [&] { return gpu::matrix((m - gpu::mean(m, axis)) / gpu::stddev(m, axis)); });
    add("scan", [&] { return gpu::inclusive_scan(m, axis); });
    add("shift", [&] { return gpu::matrix(gpu::shift(m, 1, axis)); });
    add("sorted", [&] { return gpu::sorted(m, axis); });
    add("argsort", [&] { return gpu::argsort(m, axis); });
    add("top_k", [&] { return gpu::top_k(m, 2, axis); });
    add("median", [&] { return gpu::median(m, axis); });
}

template <class T> void sweep_values(Sweep& sweep, const gpu::vector<T>& x) {
    const std::size_t read = bytes_in(x);
    const gpu::vector<T> ordered = gpu::sorted(x);
    const gpu::vector<T> low = ordered.slice(0, x.size() / 2), high = ordered.strided(0, 2);
    const auto add = [&](const char* name, const auto& statement) {
        sweep.add(name, read, statement);
    };
    add("variance", [&] { return gpu::variance(x); });
    add("scan", [&] { return gpu::inclusive_scan(x); });
    add("select", [&] { return gpu::select(x > 100, x); });
    add("unique", [&] { return gpu::unique(x); });
    add("sorted", [&] { return gpu::sorted(x); });
    add("top_k", [&] { return gpu::top_k(x, 10); });
    add("median", [&] { return gpu::median(x); });
    add("lower_bound", [&] { return gpu::lower_bound(ordered, x); });
    add("merge", [&] { return gpu::merge(low, high); });
    add("set_union", [&] { return gpu::set_union(low, high); });
    add("set_intersection", [&] { return gpu::set_intersection(low, high); });
    sweep.add("integers", 0, [&] {
        return gpu::vector(gpu::cast<T>(gpu::rng(1).integers<int>(x.size(), 0, 200)));
    });
}

template <class T> void sweep_keys(Sweep& sweep, const gpu::vector<int>& keys, int bins) {
    const gpu::vector<T> x = gpu::cast<T>(keys);
    const std::size_t both = bytes_in(keys) + bytes_in(x);
    const gpu::vector<std::int64_t> counts = gpu::bincount(keys, bins);
    const gpu::vector<std::int64_t> offsets = gpu::concat(0, gpu::inclusive_scan(counts));
    const gpu::groups<int> groups = gpu::group_by(keys);
    gpu::vector<T> table(bins);
    sweep.add("histogram", bytes_in(x), [&] { return gpu::histogram(x, bins, 0, bins); });
    sweep.add("bincount", bytes_in(keys), [&] { return gpu::bincount(keys, bins); });
    sweep.add("weighted bincount", both, [&] { return gpu::bincount(keys, x, bins); });
    sweep.add("weighted histogram", both, [&] { return gpu::histogram(keys, x, bins, 0, bins); });
    sweep.add("scatter", both, [&]() -> auto& { return gpu::scatter(table, keys, x), table; });
    sweep.add("scatter_add", both,
              [&]() -> auto& { return gpu::scatter_add(table, keys, x), table; });
    sweep.add("gather", bytes_in(keys), [&] { return gpu::vector(gpu::gather(table, keys)); });
    sweep.add("reduce_by_key", both, [&] { return gpu::reduce_by_key(keys, x).values; });
    sweep.add("scan by key", both, [&] { return gpu::inclusive_scan_by_key(keys, x); });
    sweep.add("sums of groups", both, [&] { return groups.sum(x); });
    sweep.add("segment_sum", bytes_in(x) + bytes_in(offsets),
              [&] { return gpu::segment_sum(x, offsets); });
    sweep.add("repeat", bytes_in(counts), [&] { return gpu::vector(gpu::repeat(table, counts)); });
}

} // namespace

void run_line_sweep() {
    Sweep sweep("lines");
    for_types([&]<class T>(T, const std::string& type) {
        for (const std::size_t cols : {std::size_t{3}, std::size_t{33}, std::size_t{1000},
                                       std::size_t{4096}, elements() / 5}) {
            const gpu::matrix<T> m =
                gpu::cast<T>(250 * gpu::rng(1).uniform<float>(elements() / cols, cols));
            const std::string name =
                type + " " + std::to_string(m.rows()) + " x " + std::to_string(cols);
            sweep.set_case(name + " per row");
            sweep_lines(sweep, m, per_row);
            sweep.set_case(name + " per column");
            sweep_lines(sweep, m, per_column);
        }
    });
    sweep.print();
}

void run_value_sweep() {
    Sweep sweep("values");
    for_spreads(1 << 20, [&](const gpu::vector<int>& keys, const std::string& spread) {
        for_types([&]<class T>(T, const std::string& type) {
            sweep.set_case(type + " " + spread);
            sweep_values<T>(sweep, gpu::cast<T>(sizeof(T) == 1 ? keys / 4096 : keys / 1));
        });
    });
    sweep.print();
}

void run_key_sweep() {
    Sweep sweep("keys");
    for (const int bins : {200, 10'000, 1 << 21})
        for_spreads(bins, [&](const gpu::vector<int>& keys, const std::string& spread) {
            for_types([&]<class T>(T, const std::string& type) {
                sweep.set_case(type + " " + spread + " of " + std::to_string(bins));
                sweep_keys<T>(sweep, keys, bins);
            });
        });
    sweep.print();
}

} // namespace bench
