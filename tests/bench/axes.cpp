// Work along an axis, on skewed keys and across the bus, each beside what bounds it.
#include "algorithm_peers.hpp"
#include "contest.hpp"

#include <cmath>
#include <memory>

namespace bench {
namespace {

using gpu::per_column;
using gpu::per_row;

constexpr std::size_t elements = std::size_t{1} << 26;

Work waited(const Work& work) {
    return [work] {
        work();
        gpu::synchronize();
    };
}

/// Ours first. The peer waits by itself.
std::vector<double> times_of(const Work& ours, const Work& peer) {
    const JitScope specialised(gpu::jit_mode::sync);
    ours();
    return median_times({waited(ours), peer}, 9);
}

gpu::matrix<float> rows_of(std::size_t length, std::size_t size = elements) {
    return gpu::rng(1).normal<float>(size / length, length);
}

std::string named(const std::string& work, const gpu::matrix<float>& x) {
    return work + ", " + std::to_string(x.rows()) + " x " + std::to_string(x.cols());
}

/// `is_right` is asked once `out` is written.
void beside_copy(const std::string& work, const gpu::matrix<float>& x, double limit,
                 const std::function<void(gpu::matrix<float>&)>& ours,
                 const std::function<bool(const gpu::matrix<float>&)>& is_right) {
    gpu::matrix<float> out(x.rows(), x.cols()), copy = out;
    const auto times = times_of([&] { ours(out); }, waited([&] { copy = x; }));
    report_ratio(named(work, x), times[0], times[1], "copy", limit, is_right(out));
}

bool is_near(const auto& found, const auto& expected, double tolerance) {
    return gpu::max(gpu::abs(found - expected)).get() < tolerance;
}

} // namespace

void run_row_benchmarks() {
    heading("Rows that are reduced and then read again: ms, gpuvec and a copy");
    for (const std::size_t length : {32, 33, 50, 100, 128, 257, 512, 1000, 2049, 4096, 5000, 8193,
                                     16384, 20000, 32768, 100'000, 1 << 22}) {
        const gpu::matrix<float> x = rows_of(length);
        const double limit = length <= 32768 ? 1.10 : 1.6;
        const auto softmax = [&](auto& out) {
            const auto powers = gpu::exp(x - gpu::max(x, per_row));
            out = powers / gpu::sum(powers, per_row);
        };
        beside_copy("softmax", x, limit, softmax,
                    [](auto& out) { return is_near(gpu::sum(out, per_row), 1, 1e-4); });
        const auto standardise = [&](auto& out) {
            out = (x - gpu::mean(x, per_row)) / gpu::stddev(x, per_row);
        };
        beside_copy("standardise", x, limit, standardise,
                    [](auto& out) { return is_near(gpu::mean(out * out, per_row), 1, 1e-4); });
    }
    const gpu::matrix<float> x = gpu::where(rows_of(512) > 0.5, -INFINITY, rows_of(512));
    beside_copy(
        "softmax with a mask", x, 1.10, [&](auto& out) { out = gpu::softmax(x, per_row); },
        [](auto& out) { return is_near(gpu::sum(out, per_row), 1, 1e-4); });
    gpu::matrix<float> out = x;
    const JitScope specialised(gpu::jit_mode::sync);
    const std::uint64_t before = gpu::default_device().usage().allocations;
    out = gpu::softmax(x, per_row);
    report_figure("allocations of a softmax, beside its two results a row",
                  static_cast<double>(gpu::default_device().usage().allocations - before - 2), "",
                  0);
}

void run_line_scan_benchmarks() {
    heading("Scans along an axis: ms, gpuvec and a copy");
    for (const std::size_t length : {3, 100, 1000, 8192, 100'000, 1 << 22}) {
        const gpu::matrix<float> x = rows_of(length);
        for (const gpu::axis axis : {per_row, per_column})
            beside_copy(
                axis == per_row ? "along rows" : "along columns", x, axis == per_row ? 1.15 : 1.3,
                [&](auto& out) { out = gpu::inclusive_scan(x, axis); },
                [&](auto& out) {
                    return is_near(axis == per_row ? out(gpu::whole, -1) : out(-1, gpu::whole),
                                   gpu::sum(x, axis), 0.1);
                });
    }
    const gpu::matrix<float> x = rows_of(1000);
    const auto means = gpu::mean(x, per_row);
    beside_copy(
        "of (x - mean)^2 along rows", x, 1.15,
        [&](auto& out) { out = gpu::inclusive_scan((x - means) * (x - means), per_row); },
        [&](auto& out) {
            return is_near(out(gpu::whole, -1) / 1000, gpu::variance(x, per_row), 1e-3);
        });
}

void run_row_sort_benchmarks() {
    heading("Sorts of rows, 2^24 floats in all: ms, gpuvec and CUB");
    for (const std::size_t length : {256, 1024, 4096, 5000, 16384, 100'000, 1 << 20, 1 << 22}) {
        const gpu::matrix<float> x = rows_of(length, elements / 4);
        gpu::matrix<float> ours, theirs = x;
        const auto rows = static_cast<int>(x.rows()), cols = static_cast<int>(length);
        const bool fits_block = length <= 4096;
        const auto times = times_of(
            [&] { ours = gpu::sorted(x, per_row); },
            (fits_block ? block_sort_rows : cub_sort_rows)(rows, cols, theirs.data(), x.data()));
        report_ratio(named("sorted", x), times[0], times[1],
                     fits_block ? "BlockRadixSort" : "DeviceSegmentedSort",
                     fits_block ? 1.15 : 1.05, gpu::equal(ours, theirs).get());
    }
    const gpu::matrix<float> x = rows_of(1024, elements / 4);
    gpu::matrix<float> ours, stored;
    const auto times = times_of([&] { ours = gpu::sorted(2 * x, per_row); },
                                waited([&] { stored = gpu::sorted(x, per_row); }));
    report_ratio(named("sorted(2 * x)", x), times[0], times[1], "sorted(x)", 1.15,
                 gpu::equal(ours, 2 * stored).get());
}

void run_top_benchmarks() {
    heading("top_k of 2^26 floats: ms, gpuvec and one read");
    for (const std::size_t length :
         {std::size_t{1000}, std::size_t{4096}, std::size_t{100'000}, elements}) {
        const gpu::matrix<float> x = rows_of(length);
        gpu::vector<float> total(1);
        const Work read = cub_sum(static_cast<int>(x.size()), total.data(), x.data());
        for (const int k : {1, 16, 64}) {
            gpu::matrix<float> best;
            const auto times = times_of([&] { best = gpu::top_k(x, k, per_row).values; }, read);
            report_ratio(named("top " + std::to_string(k), x), times[0], times[1], "CUB's sum", 1.5,
                         gpu::equal(best(gpu::whole, 0), gpu::max(x, per_row)).get());
        }
        gpu::matrix<float> best;
        const auto times =
            times_of([&] { best = gpu::top_k(gpu::abs(x), 16, per_row).values; }, read);
        report_ratio(named("top 16 of abs(x)", x), times[0], times[1], "CUB's sum", 1.5,
                     gpu::equal(best(gpu::whole, 0), gpu::max(gpu::abs(x), per_row)).get());
    }
}

void run_median_benchmarks() {
    heading("Medians of 2^26 floats: ms, gpuvec and a sort");
    for (const std::size_t length : {std::size_t{4096}, std::size_t{100'000}, elements}) {
        const gpu::matrix<float> x = rows_of(length - 1);
        gpu::vector<float> middles;
        gpu::matrix<float> ordered;
        const auto times = times_of([&] { middles = gpu::median(x, per_row); },
                                    waited([&] { ordered = gpu::sorted(x, per_row); }));
        report_ratio(named("median", x), times[0], times[1], "sorted", std::nullopt,
                     gpu::equal(middles, ordered(gpu::whole, x.cols() / 2)).get());
    }
}

void run_skew_benchmarks() {
    heading("2^25 keys: ms on their worst spread, and on even keys");
    constexpr int size = 1 << 25;
    const auto uniform = gpu::rng(1).uniform<double>(size);
    const gpu::vector<float> ones(size, 1);
    for (const int bins : {200, 4000, 10'000, 50'000, 1 << 21}) {
        using Keys = gpu::vector<int>;
        const Keys even = gpu::cast<int>(uniform * bins);
        const std::vector<std::pair<std::string, Keys>> spreads{
            {"Zipf", gpu::cast<int>(gpu::pow(bins + 1.0, uniform)) - 1},
            {"nine in ten", gpu::where(gpu::rng(2).uniform<float>(size) < 0.9F, 7, even)},
            {"one value", Keys(size, 7)},
            {"sorted", gpu::sorted(even)}};
        gpu::vector<double> totals(bins);
        const auto row = [&](const std::string& work, const std::function<void(const Keys&)>& run) {
            std::tuple<double, double, std::string> worst;
            bool is_right = true;
            for (const auto& [spread, keys] : spreads) {
                const auto times = times_of([&] { run(keys); }, waited([&] { run(even); }));
                worst = std::max(worst, {times[0], times[1], spread});
                totals = 0;
                run(keys);
                is_right = is_right &&
                           std::abs(gpu::sum(totals).get() - size) <= 2; // a float total is rounded
            }
            const auto& [skewed, usual, spread] = worst;
            report_ratio(work + ", " + std::to_string(bins) + " bins, " + spread, skewed, usual,
                         "even", 2, is_right);
        };
        row("bincount",
            [&](const Keys& keys) { totals = gpu::cast<double>(gpu::bincount(keys, bins)); });
        row("weighted bincount",
            [&](const Keys& keys) { totals = gpu::bincount(keys, ones, bins); });
        row("scatter_add", [&](const Keys& keys) { gpu::scatter_add(totals, keys, ones); });

        gpu::vector<std::uint32_t> theirs(bins);
        gpu::vector<std::int64_t> ours;
        if (bins > 50'000) continue; // CUB would want a table for each block
        const auto times = times_of([&] { ours = gpu::histogram(even, bins, 0, bins); },
                                    cub_histogram(size, theirs.data(), even.data(), bins, 0, bins));
        report_ratio("histogram, " + std::to_string(bins) + " bins, even", times[0], times[1],
                     "CUB", 1, gpu::equal(ours, theirs).get());
    }
}

void run_conversion_benchmarks() {
    heading("2^24 elements across the bus: ms, and a plain transfer with one touch of new memory");
    constexpr std::size_t size = 1 << 24;
    gpu::vector<float> x(size, 2);
    std::vector<float> ready(size), found;
    const auto touch = [] {
        const auto fresh = std::make_unique_for_overwrite<float[]>(size); // NOLINT(*-c-arrays)
        for (std::size_t i = 0; i < size; i += 1024)
            static_cast<volatile float*>(fresh.get())[i] = 0;
    };
    const std::vector<double> doubles(size, 2);
    const auto times =
        median_times({[&] { found = x.to_host(); }, [&] { x.copy_to(ready); },
                      waited([&] { x = doubles; }), waited([&] { x = ready; }), touch},
                     9);
    report_ratio("to_host()", times[0], times[1] + times[4] / 1.5, "copy_to", 1.5, found == ready);
    report_ratio("floats from doubles", times[2], times[3] + times[4] / 1.5, "from floats", 1.5,
                 ready.back() == 2);
}

} // namespace bench
