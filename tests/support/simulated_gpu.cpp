// A stand-in for the CUDA backend that runs the real assembler and the kernels' own source on the
// host, one thread after another. It finds faults in their logic where there is no GPU; it says
// nothing about the hardware, so its results are never counted as GPU tests.
#include "core/error.hpp"
#include "cuda/discover.hpp"
#include "cuda/launch.hpp"
#include "cuda/machine.hpp"

#include <new>

namespace gpuvec::cuda {
namespace {

constexpr std::align_val_t alignment{256};

using SingleBody = void (*)(const SingleJob&, std::int64_t);

template <Op op, Type lane> struct BodyOf {
    static SingleBody get() { return run_single<op, lane>; }
};

class SimulatedGpu final : public Device, public Launcher {
public:
    explicit SimulatedGpu(Limits limits)
        : Device({GPUVEC_DEVICE_CUDA, 0, "cuda:0", "simulated GPU", "runs on the host",
                  std::uint64_t{2} << 30}),
          Launcher(limits) {}

    Stream& stream() override { return *this; }
    bool started() const override { return true; }
    std::uint64_t free_bytes() override { return facts().total_bytes - usage().bytes_in_use; }

    std::byte* allocate(std::uint64_t bytes) override {
        return bytes > free_bytes() ? nullptr
                                    : static_cast<std::byte*>(::operator new(bytes, alignment));
    }
    void free(std::byte* data, std::uint64_t /*bytes*/) noexcept override {
        ::operator delete(data, alignment);
    }

    void upload(std::byte* to, const void* host, std::uint64_t bytes) override {
        std::memcpy(to, host, bytes);
    }
    void download(void* host, const std::byte* from, std::uint64_t bytes) override {
        std::memcpy(host, from, bytes);
    }
    void wait() override {}

    void copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) override {
        std::memcpy(global_pointer<void>(to), global_pointer<void>(from), bytes);
    }

    void launch(const Single& single) override {
        static const auto bodies = make_single_table<SingleBody, BodyOf>();
        for (std::int64_t thread = 0; thread < single.blocks() * single_threads; ++thread)
            bodies[number(single.op)][number(single.lane)](single.job, thread);
    }

    void launch(const Assembly& assembly) override {
        if (assembly.length >= assembly.geometry().capacity)
            fail(GPUVEC_INTERNAL, "the program is longer than its kernel takes");
        const auto body = assembly.variant == Variant::lean     ? cuda::interpret<Variant::lean>
                          : assembly.variant == Variant::narrow ? cuda::interpret<Variant::narrow>
                          : assembly.variant == Variant::wide   ? cuda::interpret<Variant::wide>
                                                              : cuda::interpret<Variant::one_lane>;
        std::vector<Packet<std::byte, packet_bytes>> shared(assembly.shared_bytes() / packet_bytes);
        for (std::uint32_t block = 0; block < assembly.tiles(); ++block)
            for (std::uint32_t thread = 0; thread < block_threads; ++thread)
                body(assembly.program.header, assembly.program.code, block, thread,
                     reinterpret_cast<std::byte*>(shared.data()));
    }
};

} // namespace

/// Small limits, so that small tests reach every variant, prefetching and splitting.
Discovery discover() {
    Discovery found;
    found.devices.push_back(std::make_unique<SimulatedGpu>(
        Limits{.slots = 8, .prefetch_bytes = 4096, .small_size = 16}));
    found.versions = "simulated";
    return found;
}

} // namespace gpuvec::cuda
