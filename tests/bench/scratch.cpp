// The device memory that algorithms take beyond their operands.
#include "peak.hpp"
#include "race.hpp"

namespace bench {
namespace {

constexpr int size = 1 << 28;

double sort_keys() {
    auto keys = random_keys<std::uint32_t>(size, 1);
    return peak_mebibytes([&] { gpu::sort(keys); }) / 1024;
}

double sort_pairs() {
    auto keys = random_keys<std::uint32_t>(size, 1), values = random_keys<std::uint32_t>(size, 2);
    return peak_mebibytes([&] { gpu::sort_by_key(keys, values); }) / 2048;
}

double sort_rows() {
    constexpr int side = 1 << 14;
    gpu::matrix<float> m = gpu::reshape(gpu::rng(1).uniform<float>(size), side, side);
    return peak_mebibytes([&] { gpu::sort(m, gpu::per_row); }) / 1024;
}

/// The pool grows in steps, commonly of 32 MiB, that are too coarse for this limit. So it is filled
/// until 8 MiB are idle: a figure of 8 means that the scratch fitted in those, however small it is.
double reduction() {
    const auto a = random_keys<float>(size, 1), b = random_keys<float>(size, 2);
    std::vector<gpu::vector<std::uint8_t>> ballast;
    while (ballast.size() < 256) {
        const double idle = idle_mebibytes();
        if (idle > 7 && idle <= 8) break;
        ballast.emplace_back(mebibyte, gpu::uninitialized);
    }
    return peak_mebibytes([&] { static_cast<void>(gpu::sum(a * b + a).get()); });
}

} // namespace

void run_scratch_benchmarks() {
    heading("Scratch memory, 2^28 elements");
    report_figure("sort, uint32", second_run(sort_keys), "times the data", 1.1);
    report_figure("sort_by_key, uint32 and uint32", second_run(sort_pairs), "times the data", 1.1);
    report_figure("sort, each of 2^14 rows", second_run(sort_rows), "times the data", 1.1);
    report_figure("sum(a * b + a)", second_run(reduction), "MiB at most", 16);
}

} // namespace bench
