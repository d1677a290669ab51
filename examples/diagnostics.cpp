// Errors, the log and shutdown. Run it with GPUVEC_LOG=1 to see each launch and transfer.
#include <gpu/gpu.hpp>

#include <iostream>

int main() {
    gpu::set_log_handler(
        [](gpu::log_level, std::string_view message) { std::cout << "log: " << message << '\n'; });

    try {
        const gpu::vector<float> x = gpu::linspace<float>(0, 1, 1'000'000);
        const gpu::vector<float> y = x * x + 1;
        std::cout << y[999'999] << '\n';
        const gpu::vector<float> too_large(std::size_t{1} << 48);
    } catch (const gpu::error& error) {
        std::cout << gpu::error_name(error.code()) << ": " << error.what() << '\n';
    }

    gpu::shutdown(); // the vectors are gone, so a leak checker now finds nothing of gpuvec's
}
