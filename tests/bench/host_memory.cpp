// Work that begins and ends in ordinary host memory, beside the usual way of doing it.
#include "peers.hpp"
#include "report.hpp"

#include <gpu/gpu.hpp>

#include <string>

namespace bench {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

std::vector<float> host_data(std::size_t size, std::uint32_t seed) {
    std::vector<float> values(size);
    for (float& value : values) {
        seed = seed * 1664525 + 1013904223;
        value = static_cast<float>(seed >> 8);
    }
    return values;
}

void host_add(const std::string& name, std::size_t size, int calls, std::optional<double> least) {
    const std::vector<float> a = host_data(size, 1), b = host_data(size, 2);
    std::vector<float> theirs(size), from_c(size), from_cpp(size);
    const auto repeated = [calls](auto work) {
        return [=] {
            for (int call = 0; call < calls; ++call) work();
        };
    };
    const auto times = median_times({
        repeated([&] { textbook_add(size, theirs.data(), a.data(), b.data()); }),
        repeated([&] { gpuvec_add_f32(a.data(), b.data(), from_c.data(), size); }),
        repeated([&] { gpu::host_transform(from_cpp, std::plus{}, a, b); }),
    });
    report_speedup("gpuvec_add_f32, " + name, times[1] / calls, times[0] / calls, "textbook", least,
                   from_c == theirs);
    report_speedup("host_transform, " + name, times[2] / calls, times[0] / calls, "textbook", least,
                   from_cpp == theirs);
}

void copies(std::size_t mebibytes, std::optional<double> least_up,
            std::optional<double> least_down) {
    const std::size_t bytes = mebibytes * mebibyte;
    const std::vector<float> host = host_data(bytes / sizeof(float), 3);
    std::vector<float> ours_back(host.size()), theirs_back(host.size());
    gpu::vector<float> ours(host.size()), theirs(host.size());
    gpu::synchronize();
    const auto times = median_times({
        [&] { ours = host; },
        [&] { plain_copy(theirs.data(), host.data(), bytes); },
        [&] { ours.copy_to(ours_back); },
        [&] { plain_copy(theirs_back.data(), theirs.data(), bytes); },
    });
    const std::string size = std::to_string(mebibytes) + " MiB";
    report_speedup("upload, " + size, times[0], times[1], "cudaMemcpy", least_up,
                   gpu::equal(ours, theirs).get());
    report_speedup("download, " + size, times[2], times[3], "cudaMemcpy", least_down,
                   ours_back == host);
}

/// The pool keeps all that it has ever taken, so the fall in free memory is the peak.
void memory() {
    const std::vector<float> a = host_data(std::size_t{1} << 29, 1);
    std::vector<double> out(a.size());
    gpu::shutdown();
    const std::size_t before = free_device_bytes();
    gpu::host_transform(out, [](auto x) { return gpu::sqrt(gpu::cast<double>(x)) + x; }, a);
    const auto in_mebibytes = [](std::uint64_t bytes) {
        return static_cast<double>(bytes) / mebibyte;
    };
    report_figure("6 GiB through host_transform", in_mebibytes(before - free_device_bytes()),
                  "MiB on the device", 512);
    report_figure("", in_mebibytes(gpu::default_device().usage().pinned_bytes), "MiB pinned", 128);
}

} // namespace

void run_host_memory_benchmarks() {
    heading("From and to ordinary host memory: ms, gpuvec and peer");
    host_add("2^26 floats", std::size_t{1} << 26, 1, 4);
    host_add("2^20 floats", std::size_t{1} << 20, 1, {});
    host_add("5 floats", 5, 100, 1);
    copies(256, 4, 1.5);
    copies(16, {}, {});
    memory();
}

} // namespace bench
