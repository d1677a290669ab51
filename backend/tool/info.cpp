// gpuvec-info: what this build can use on this machine, and whether it works.
#include <gpu/gpu.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <numeric>

namespace {

constexpr std::string_view usage = R"(Usage: gpuvec-info [--help | --version]

Reports gpuvec's version, architectures and optional libraries, the devices, and why a
GPU is not in use. Then runs a short self-test on each device.

The exit status is 0 if every device passed, and 1 if one did not or GPUVEC_DEVICE demands
one that cannot be had. With GPUVEC_DEVICE=cuda it tells a script whether a GPU works.
)";

/// Takes each step and each path once: staged copies, a single kernel, a fused one, host arrays.
bool computes_correctly() {
    std::vector<int> a(std::size_t{1} << 21);
    std::iota(a.begin(), a.end(), 0);
    const gpu::vector<int> x = a;
    const gpu::vector<int> doubled = x + x;
    const std::vector<int> tripled = (doubled * 2 - x).to_host();
    std::vector<int> difference(a.size());
    gpu::host_transform(difference, [](auto p, auto q) { return p - q; }, tripled, a);
    return std::ranges::equal(a, difference, [](int in, int out) { return out == 2 * in; });
}

bool self_test(const gpu::device& device) try {
    const gpu::device_scope scope(device);
    const double free = static_cast<double>(device.free_memory()) / (1 << 30);
    const bool passed = computes_correctly();
    std::cout << "  " << device.id() << (passed ? ": passed, " : ": FAILED with wrong results, ")
              << std::fixed << std::setprecision(1) << free << " GiB free\n";
    return passed;
} catch (const gpu::error& error) {
    std::cout << "  " << device.id() << ": FAILED, " << gpu::error_name(error.code()) << ": "
              << error.what() << '\n';
    return false;
}

bool report() {
    std::cout << std::unitbuf; // should a driver hang, the report so far is out
    gpu::set_log_handler([](gpu::log_level level, std::string_view message) {
        // The report already says what the warning about the driver would.
        if (level != gpu::log_level::warning) std::cerr << "gpuvec: " << message << '\n';
    });
    std::cout << gpu::info() << "Self-test:\n";
    bool passed = true;
    for (const gpu::device& device : gpu::devices()) passed &= self_test(device);
    gpuvec_device* chosen = nullptr;
    passed &= gpuvec_default_device(&chosen) == GPUVEC_OK;
    gpu::shutdown();
    return passed;
}

} // namespace

int main(int count, char** arguments) try {
    if (count == 1) return report() ? 0 : 1;
    const std::string_view option = count == 2 ? arguments[1] : "";
    if (option == "--version") std::cout << "gpuvec " << gpuvec_version() << '\n';
    else if (option == "--help" || option == "-h") std::cout << usage;
    else return std::cerr << usage, 2;
    return 0;
} catch (const gpu::error& error) {
    std::cerr << "gpuvec-info: " << error.what() << '\n';
    return 1;
}
