// The CPU backend's algorithms beside the standard library's.
#include "peers.hpp"
#include "race.hpp"

namespace bench {
namespace {

constexpr int size = 1 << 24;

/// The peer is std::reduce or std::accumulate, whichever is faster here.
template <class Sum, class T> void sum(std::string_view name) {
    const auto x = whole_numbers<T>(size, 1);
    const T* const in = x.data();
    Sum ours{}, reduced{}, accumulated{};
    const auto times = median_times({
        [&] { ours = gpu::sum(x).get(); },
        [&] { reduced = std_reduce<Sum>(size, in); },
        [&] { accumulated = std_accumulate<Sum>(size, in); },
    });
    report_ratio(name, times[0], std::min(times[1], times[2]),
                 times[1] < times[2] ? "reduce" : "accumulate", 1,
                 ours == reduced && ours == accumulated);
}

template <class T> void scan(std::string_view name) {
    const auto x = whole_numbers<T>(size, 1);
    gpu::vector<T> theirs(size);
    const auto run =
        race([&] { return gpu::inclusive_scan<T>(x); },
             [out = theirs.data(), in = x.data()] { std_inclusive_scan(size, out, in); });
    report_ratio(name, run.ours, run.theirs, "std", 1, gpu::equal(run.result, theirs).get());
}

template <class T> void sort(std::string_view name) {
    constexpr std::size_t rounds = 3; // std::sort takes over a second
    const auto make_peer = [](int /*count*/, T* keys) { return [keys] { std_sort(size, keys); }; };
    const auto run = race_sort(random_keys<T>(size, 1), make_peer, rounds);
    report_speedup(name, run.ours, run.theirs, "std::sort", 2, run.result);
}

} // namespace

void run_cpu_reduce_benchmarks() {
    const gpu::device_scope scope(gpu::device::cpu());
    heading("CPU backend, sums of 2^24 elements: ms, gpuvec and peer");
    sum<float, float>("float");
    sum<std::int64_t, std::int32_t>("int32 into int64");
}

void run_cpu_scan_benchmarks() {
    const gpu::device_scope scope(gpu::device::cpu());
    heading("CPU backend, inclusive scans of 2^24 elements: ms, gpuvec and peer");
    scan<std::int32_t>("int32");
    scan<float>("float");
}

void run_cpu_sort_benchmarks() {
    const gpu::device_scope scope(gpu::device::cpu());
    heading("CPU backend, sorts of 2^24 keys: ms, gpuvec and peer");
    sort<std::int32_t>("int32");
    sort<float>("float");
}

} // namespace bench
