#include "api/registry.hpp"

#include "api/handles.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "cpu/device.hpp"
#include "cuda/discover.hpp"

#include <charconv>
#include <cstdlib>
#include <utility>

namespace gpuvec::api {
namespace {

// Everything here starts at first use and is never destroyed, so vectors can outlive `main`.

thread_local Device* thread_device = nullptr;
std::atomic<bool> gpus_were_sought{false};

Device& cpu_device() {
    static Device* const device = cpu::make_device().release();
    return *device;
}

const cuda::Discovery& gpus() {
    static const auto* const found = new cuda::Discovery(cuda::discover());
    if (!gpus_were_sought) gpus_were_sought = true;
    return *found;
}

struct Choice {
    Device* device = nullptr; ///< null if the one that was demanded cannot be had
    std::string reason;       ///< why it is not a GPU
    bool deserves_warning = false;
};

Choice first_usable_gpu() {
    Choice choice{nullptr, gpus().problem, gpus().driver_is_unusable};
    for (const auto& gpu : gpus().devices) {
        try {
            gpu->engine();
            return {gpu.get(), "", false};
        } catch (const Error& error) {
            choice = {nullptr, error.what(), true};
        }
    }
    return choice;
}

Choice demanded_device(std::string_view demand) {
    if (demand == "cpu") return {&cpu_device(), "GPUVEC_DEVICE=cpu", false};
    if (demand == "cuda") return first_usable_gpu();
    const std::string_view digits = demand.substr(demand.starts_with("cuda:") ? 5 : demand.size());
    std::int32_t index = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
    if (error != std::errc{} || end != digits.data() + digits.size())
        return {nullptr, "that is not a device; use cpu, cuda or cuda:N", false};
    try {
        return {&find_device(GPUVEC_DEVICE_CUDA, index), "", false};
    } catch (const Error& failure) {
        return {nullptr, failure.what(), false};
    }
}

Choice choose() {
    const char* demand = std::getenv("GPUVEC_DEVICE"); // NOLINT(concurrency-mt-unsafe)
    if (demand && *demand) {
        Choice choice = demanded_device(demand);
        if (choice.device) return choice;
        return {nullptr, text("GPUVEC_DEVICE=", demand, ": ", choice.reason), false};
    }
    Choice choice = first_usable_gpu();
    if (!choice.device) choice.device = &cpu_device();
    return choice;
}

const Choice& process_choice() {
    static const auto* const choice = new Choice(choose());
    static std::atomic_flag warned;
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): it misses a result built by new
    if (choice->deserves_warning && !warned.test_and_set())
        log_message(GPUVEC_LOG_WARNING, "using the CPU because " + choice->reason);
    return *choice;
}

} // namespace

std::vector<Device*> all_devices() {
    std::vector<Device*> devices;
    for (const auto& gpu : gpus().devices) devices.push_back(gpu.get());
    devices.push_back(&cpu_device());
    return devices;
}

std::vector<Device*> known_devices() {
    return gpus_were_sought ? all_devices() : std::vector{&cpu_device()};
}

// A handle holds 0 for the CPU, and counts the GPUs from 1.
Device& device_of(const gpuvec_device* device) {
    const std::uint64_t number =
        reinterpret_cast<std::uintptr_t>(device) - make_handle(HandleKind::device, 0);
    if (number == 0) return cpu_device();
    if (!gpus_were_sought || number > gpus().devices.size())
        refuse_handle(HandleKind::device, device, "device");
    return *gpus().devices[number - 1];
}

Device& device_or_default(const gpuvec_device* device) {
    return device ? device_of(device) : default_device();
}

gpuvec_device* to_handle(const Device* device) {
    if (!device) return nullptr;
    const DeviceFacts& facts = device->facts();
    const std::uint64_t number = facts.kind == GPUVEC_DEVICE_CPU ? 0 : facts.index + 1;
    return as_pointer<gpuvec_device>(make_handle(HandleKind::device, number));
}

Device& find_device(std::int32_t kind, std::int32_t index) {
    if (kind == GPUVEC_DEVICE_CPU && index == 0) return cpu_device();
    if (kind != GPUVEC_DEVICE_CUDA)
        fail(GPUVEC_NO_DEVICE, "choosing a device: there is no device ", index, " of kind ", kind);
    const auto& devices = gpus().devices;
    if (devices.empty()) fail(GPUVEC_NO_DEVICE, "choosing cuda:", index, ": ", gpus().problem);
    if (index < 0 || std::cmp_greater_equal(index, devices.size()))
        fail(GPUVEC_NO_DEVICE, "choosing cuda:", index,
             ": there is no such GPU (cudaErrorInvalidDevice); the last is cuda:",
             devices.size() - 1);
    Device& device = *devices[static_cast<std::size_t>(index)];
    device.engine();
    return device;
}

Device& default_device() {
    if (thread_device) return *thread_device;
    const Choice& choice = process_choice();
    if (!choice.device) fail(GPUVEC_NO_DEVICE, choice.reason);
    return *choice.device;
}

Device* set_thread_device(Device* device) { return std::exchange(thread_device, device); }

std::string report() {
    const Choice& choice = process_choice();
    const Device* current = thread_device ? thread_device : choice.device;
    std::string lines = text("gpuvec " GPUVEC_VERSION ", ABI ", GPUVEC_ABI_VERSION, "\n");
    lines += text("In use: ", current ? current->label() : "nothing", "\n");
    if (!current || current->facts().kind == GPUVEC_DEVICE_CPU)
        lines += text("No GPU is in use: ",
                      thread_device ? "this thread has chosen the CPU" : choice.reason, "\n");
    lines += text("CUDA: ", gpus().versions, "\n");
    lines += "Optional libraries: " GPUVEC_OPTIONAL_LIBRARIES "\nDevices:\n";
    for (const Device* device : all_devices())
        lines += text("  ", device->label(), ": ", bytes_text(device->facts().total_bytes), ", ",
                      device->facts().details, "\n");
    return lines;
}

} // namespace gpuvec::api
