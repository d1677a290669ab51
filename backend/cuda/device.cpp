#include "cuda/device.hpp"

#include "core/error.hpp"
#include "cuda/status.hpp"
#include "cuda/stream.hpp"

namespace gpuvec::cuda {
namespace {

class CudaDevice final : public Device {
public:
    using Device::Device;

    Stream& stream() override {
        if (!started()) start();
        return *stream_;
    }

    bool started() const override { return started_.load(std::memory_order_acquire); }

    std::uint64_t free_bytes() override {
        stream();
        const Context::Scope scope(*context_);
        std::size_t free = 0;
        std::size_t total = 0;
        check(cudaMemGetInfo(&free, &total), "asking for free memory", *this);
        return free + stream_->pool().idle_bytes();
    }

private:
    void start() try {
        const std::lock_guard lock(starting_);
        if (started()) return;
        context_ = std::make_unique<Context>(*this);
        const Context::Scope scope(*context_);
        stream_ = std::make_unique<CudaStream>(*context_);
        started_.store(true, std::memory_order_release);
    } catch (const Error& error) {
        fail(GPUVEC_NO_DEVICE, error.what(), "; the GPU has ", facts().details,
             " and this build is for " GPUVEC_CUDA_ARCHS " (option cuda-archs)");
    }

    std::mutex starting_;
    std::atomic<bool> started_{false};
    std::unique_ptr<Context> context_;
    std::unique_ptr<CudaStream> stream_;
};

} // namespace

std::unique_ptr<Device> make_device(int index, const cudaDeviceProp& properties) {
    return std::make_unique<CudaDevice>(
        DeviceFacts{GPUVEC_DEVICE_CUDA, index, text("cuda:", index), properties.name,
                    text("architecture ", properties.major, properties.minor, ", ",
                         properties.multiProcessorCount, " multiprocessors"),
                    properties.totalGlobalMem});
}

} // namespace gpuvec::cuda
