// Algorithms on 2^28 elements, where the kernels are all that counts, beside CUB and Thrust.
#include "algorithm_peers.hpp"
#include "race.hpp"

#include <cmath>

namespace bench {
namespace {

constexpr int size = 1 << 28;

void reduction(std::string_view name, const auto& algorithm, auto make_peer, const auto&... in) {
    gpu::vector<decltype(algorithm().get())> theirs(1);
    const auto run = race(algorithm, make_peer(size, theirs.data(), in.data()...));
    report_ratio(name, run.ours, run.theirs, "CUB", 1.05, run.result.get() == theirs.to_host()[0]);
}

void sums() {
    const auto a = whole_numbers<float>(size, 1), b = whole_numbers<float>(size, 2),
               c = whole_numbers<float>(size, 3);
    const auto ints = random_keys<std::int32_t>(size, 4);
    reduction("sum", [&] { return gpu::sum(a); }, cub_sum<float, float>, a);
    reduction("dot", [&] { return gpu::dot(a, b); }, cub_dot, a, b);
    reduction("sum(a * b + c)", [&] { return gpu::sum(a * b + c); }, cub_fused_sum, a, b, c);
    reduction(
        "sum, int32 into int64", [&] { return gpu::sum(ints); },
        cub_sum<std::int64_t, std::int32_t>, ints);
}

void extremes() {
    const auto x = random_keys<float>(size, 1);
    reduction("min", [&] { return gpu::min(x); }, cub_min, x);

    int min_index = 0;
    int max_index = 0;
    const auto has_extremes = [&](const auto& found) {
        return found.min.get() == x[min_index] && found.max.get() == x[max_index];
    };
    const auto minmax = race([&] { return gpu::minmax(x); },
                             thrust_minmax_element(size, min_index, max_index, x.data()));
    report_speedup("minmax", minmax.ours, minmax.theirs, "Thrust", 1.7,
                   has_extremes(minmax.result));

    gpu::vector<float> total(1);
    const Work plain_sum = cub_sum(size, total.data(), x.data());
    const auto argmin = race([&] { return gpu::argmin(x); }, plain_sum);
    report_ratio("argmin", argmin.ours, argmin.theirs, "CUB's sum", {},
                 argmin.result.get() == min_index);
    const auto stats = race([&] { return gpu::stats(x); }, plain_sum);
    report_ratio("stats", stats.ours, stats.theirs, "CUB's sum", {},
                 has_extremes(stats.result) &&
                     std::abs(stats.result.mean.get() - total.to_host()[0] / size) < 1e-7F &&
                     std::abs(stats.result.variance.get() - 1) < 1e-3F);
}

template <class T> void sort_keys(std::string_view name, int count, std::optional<double> limit) {
    const auto run = race_sort(random_keys<T>(count, 1), cub_sort<T>);
    report_ratio(name, run.ours, run.theirs, "CUB", limit, run.result);
}

void sort_pairs() {
    struct Pairs {
        gpu::vector<std::uint32_t> keys, values;
    };
    const Pairs unsorted{random_keys<std::uint32_t>(size, 1), gpu::iota<std::uint32_t>(size)};
    Pairs ours = unsorted, theirs = unsorted;
    const auto refill = [&](Pairs& pairs) {
        pairs = unsorted;
        gpu::synchronize();
    };
    const Work work = [&] {
        gpu::sort_by_key(ours.keys, ours.values);
        gpu::synchronize();
    };
    const auto times =
        median_times({work, cub_sort_pairs(size, theirs.keys.data(), theirs.values.data())},
                     usual_rounds, {[&] { refill(ours); }, [&] { refill(theirs); }});
    report_ratio("sort_by_key, uint32 and uint32", times[0], times[1], "CUB", 1.05,
                 gpu::equal(ours.keys, theirs.keys).get() &&
                     gpu::equal(ours.values, theirs.values).get());
}

template <class Sum, class T> void scan(std::string_view name) {
    const auto x = whole_numbers<T>(size, 1);
    gpu::vector<Sum> theirs(size);
    const auto run = race([&] { return gpu::inclusive_scan<Sum>(x); },
                          cub_inclusive_sum(size, theirs.data(), x.data()));
    report_ratio(name, run.ours, run.theirs, "CUB", 1.05, gpu::equal(run.result, theirs).get());
}

void sum_by_key(std::string_view name, int mean_length) {
    const auto keys =
        gpu::inclusive_scan<std::int32_t>(gpu::rng(1).integers<int>(size, 0, mean_length) == 0);
    const auto values = whole_numbers<float>(size, 2);
    gpu::vector<std::int32_t> run_keys(size);
    gpu::vector<float> totals(size);
    int runs = 0;
    const auto run = race(
        [&] { return gpu::reduce_by_key(keys, values); },
        cub_sum_by_key(size, runs, run_keys.data(), totals.data(), keys.data(), values.data()));
    report_ratio(name, run.ours, run.theirs, "CUB", 1.05,
                 gpu::equal(run.result.keys, run_keys.slice(0, runs)).get() &&
                     gpu::equal(run.result.values, totals.slice(0, runs)).get());
}

template <class T, class Level>
void histogram(std::string_view name, const gpu::vector<T>& x, Level low, Level high) {
    constexpr int bins = 256;
    gpu::vector<std::uint32_t> theirs(bins);
    const auto run = race([&] { return gpu::histogram(x, bins, low, high); },
                          cub_histogram(size, theirs.data(), x.data(), bins, low, high));
    report_ratio(name, run.ours, run.theirs, "CUB", 1.05, gpu::equal(run.result, theirs).get());
}

} // namespace

void run_reduce_benchmarks() {
    heading("Reductions of 2^28 floats: ms, gpuvec and peer");
    sums();
    extremes();
}

void run_sort_benchmarks() {
    heading("Sorts of 2^28 keys: ms, gpuvec and peer");
    sort_keys<std::uint32_t>("sort, uint32", size, 1.05);
    sort_keys<float>("sort, float", size, 1.10);
    sort_keys<std::uint64_t>("sort, 2^27 uint64", size / 2, {});
    sort_pairs();
    const auto run = race_sort<std::uint32_t>(gpu::rng(1).integers<std::uint32_t>(size, 0, 1 << 16),
                                              thrust_sort<std::uint32_t>);
    report_speedup("sort, uint32 below 2^16", run.ours, run.theirs, "Thrust", 1.4, run.result);
}

void run_scan_benchmarks() {
    heading("Inclusive scans of 2^28 elements: ms, gpuvec and peer");
    scan<std::int32_t, std::int32_t>("int32");
    scan<float, float>("float");
    scan<std::int64_t, std::int32_t>("int32 into int64");
}

void run_select_benchmarks() {
    heading("Selection from 2^28 floats: ms, gpuvec and peer");
    const gpu::vector<float> x = gpu::rng(1).uniform<float>(size);
    gpu::vector<float> theirs(size);
    int kept = 0;
    const auto run = race([&] { return gpu::select(x > 0.5F, x); },
                          cub_select_above(size, kept, theirs.data(), x.data(), 0.5F));
    report_ratio("select(x > t, x), keeping half", run.ours, run.theirs, "CUB", 1.05,
                 gpu::equal(run.result, theirs.slice(0, kept)).get());
}

void run_runs_benchmarks() {
    heading("reduce_by_key of 2^28 floats with int32 keys: ms, gpuvec and peer");
    sum_by_key("runs of about 4", 4);
    sum_by_key("runs of about 500", 500);
}

void run_histogram_benchmarks() {
    heading("Histograms of 2^28 elements in 256 bins: ms, gpuvec and peer");
    gpu::rng random(1);
    histogram<float>("float", random.uniform<float>(size), 0.0F, 1.0F);
    histogram<std::int32_t>("int32", random.integers<std::int32_t>(size, 0, 1'000'000), 0,
                            1'000'000);
    histogram<std::uint8_t>("uint8", random.integers<std::uint8_t>(size, 0, 256), 0, 256);
    histogram<std::uint8_t>("uint8, all one value", gpu::full<std::uint8_t>(size, 77), 0, 256);
}

} // namespace bench
