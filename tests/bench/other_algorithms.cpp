// Algorithms that have no target, each beside the nearest thing to a peer.
#include "algorithm_peers.hpp"
#include "race.hpp"

#include <cmath>
#include <numbers>

namespace bench {
namespace {

void top_k() {
    constexpr int k = 100;
    const auto x = random_keys<float>(1 << 26, 1);
    gpu::vector<float> all;
    const auto run = race([&] { return gpu::top_k(x, k); },
                          [&] {
                              all = gpu::sorted(x, gpu::descending);
                              gpu::synchronize();
                          });
    report_speedup("top_k(100) of 2^26 floats", run.ours, run.theirs, "sorted", {},
                   gpu::equal(run.result.values, all.slice(0, k)).get() &&
                       gpu::equal(gpu::gather(x, run.result.indices), all.slice(0, k)).get());
}

void merge() {
    constexpr int size = 1 << 26;
    const auto a = gpu::sorted(random_keys<std::uint32_t>(size, 1));
    const auto b = gpu::sorted(random_keys<std::uint32_t>(size, 2));
    gpu::vector<std::uint32_t> theirs(a.size() + b.size());
    const auto run = race([&] { return gpu::merge(a, b); },
                          thrust_merge(size, theirs.data(), a.data(), b.data()));
    report_ratio("merge of 2 x 2^26 uint32", run.ours, run.theirs, "Thrust", {},
                 gpu::equal(run.result, theirs).get());
}

/// The peer gives each row a warp or a quarter of one, whichever is faster here.
void csr_product() {
    constexpr int rows = 1 << 22;
    gpu::rng random(1);
    const auto offsets = gpu::exclusive_scan<std::int32_t>(random.integers<int>(rows + 1, 8, 25));
    const int entries = offsets[rows];
    const gpu::vector<std::int32_t> columns = random.integers<std::int32_t>(entries, 0, rows);
    const auto values = whole_numbers<double>(entries, 2), x = whole_numbers<double>(rows, 3);
    gpu::vector<double> ours, theirs(rows);
    const auto peer = [&](auto make) {
        return make(rows, theirs.data(), offsets.data(), columns.data(), values.data(), x.data());
    };
    const Work work = [&] {
        ours = gpu::segment_sum(values * gpu::gather(x, columns), offsets);
        gpu::synchronize();
    };
    const auto times = median_times({work, peer(hand_csr_product<32>), peer(hand_csr_product<8>)});
    report_ratio("CSR product, 2^22 rows of about 16", times[0], std::min(times[1], times[2]),
                 times[1] < times[2] ? "32 a row" : "8 a row", {}, gpu::equal(ours, theirs).get());
}

void monte_carlo() {
    constexpr int samples = 1 << 30;
    const auto count_hits = [] {
        gpu::rng random(1);
        const auto x = random.uniform<float>(samples), y = random.uniform<float>(samples);
        return gpu::count(x * x + y * y <= 1);
    };
    // The two draw different numbers. This allows six standard errors.
    const auto gives_pi = [](auto hits) {
        return std::abs(4 * static_cast<double>(hits) / samples - std::numbers::pi) < 3e-4;
    };
    constexpr std::string_view name = "Monte Carlo pi, 2^30 samples";
    gpu::vector<std::uint32_t> theirs(1);
    if (const Work peer = curand_circle_hits(samples, theirs.data())) {
        const auto run = race(count_hits, peer);
        report_ratio(name, run.ours, run.theirs, "cuRAND", {},
                     gives_pi(run.result.get()) && gives_pi(theirs.to_host()[0]));
    } else {
        const auto run = race(count_hits, [] {});
        report_figure(name, samples / run.ours / 1e6, "billion samples a second", {});
    }
}

} // namespace

void run_other_benchmarks() {
    heading("Other algorithms: ms, gpuvec and peer");
    top_k();
    merge();
    csr_product();
    monte_carlo();
}

} // namespace bench
