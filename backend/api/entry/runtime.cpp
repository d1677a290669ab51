// C entry points: versions, the log and devices.
#include "api/arguments.hpp"
#include "base/log.hpp"
#include "platform/threads.hpp"
#include "runtime/jit_mode.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

uint32_t gpuvec_abi_version() { return GPUVEC_ABI_VERSION; }

const char* gpuvec_version() { return GPUVEC_VERSION; }

gpuvec_status gpuvec_info(char* text, uint64_t capacity, uint64_t* length) {
    return guarded([&] {
        const std::string whole = report();
        if (capacity > 0) text[whole.copy(&required(text, "text"), capacity - 1)] = '\0';
        if (length) *length = whole.size();
    });
}

gpuvec_status gpuvec_set_log_handler(gpuvec_log_handler handler, void* user,
                                     void (*release)(void*)) {
    return guarded([&] { set_log_handler(handler, user, release); });
}

gpuvec_status gpuvec_gpu_count(int32_t* count) {
    return guarded(
        [&] { required(count, "count") = static_cast<int32_t>(all_devices().size() - 1); });
}

gpuvec_status gpuvec_device_count(int32_t* count) {
    return guarded([&] { required(count, "count") = static_cast<int32_t>(all_devices().size()); });
}

gpuvec_status gpuvec_device_at(int32_t position, gpuvec_device** device) {
    return guarded([&] {
        const std::vector<Device*> devices = all_devices();
        if (static_cast<std::size_t>(position) >= devices.size())
            fail(GPUVEC_NO_DEVICE, "there is no device at position ", position, ": there are ",
                 devices.size());
        required(device, "device") = to_handle(devices[static_cast<std::size_t>(position)]);
    });
}

gpuvec_status gpuvec_device_find(int32_t kind, int32_t index, gpuvec_device** device) {
    return guarded([&] { required(device, "device") = to_handle(&find_device(kind, index)); });
}

gpuvec_status gpuvec_device_describe(const gpuvec_device* device, gpuvec_device_info* info) {
    return guarded([&] {
        const Device& described = device_of(device);
        finish_deferred_quietly();
        const DeviceFacts& facts = described.facts();
        const Usage& usage = described.usage();
        gpuvec_device_info& out = required_struct(info, "info");
        out = {out.struct_size,    facts.kind,        facts.index,        facts.id.c_str(),
               facts.name.c_str(), facts.total_bytes, usage.bytes_in_use, usage.allocations,
               usage.kernels,      usage.pinned_bytes};
    });
}

gpuvec_status gpuvec_device_describe_jit(const gpuvec_device* device, gpuvec_jit_info* info) {
    return guarded([&] {
        const Usage& usage = device_of(device).usage();
        finish_deferred_quietly();
        gpuvec_jit_info& out = required_struct(info, "info");
        out = {out.struct_size, usage.specialisations, usage.specialised_launches,
               usage.cached_programs, usage.cached_kernels};
    });
}

gpuvec_status gpuvec_set_jit(int32_t mode, int32_t* previous) {
    return guarded([&] {
        if (mode < GPUVEC_JIT_AUTO || mode > GPUVEC_JIT_SYNC)
            fail(GPUVEC_INVALID_ARGUMENT, "gpu::set_jit: ", mode, " is not a mode");
        finish_deferred_quietly();
        const JitMode earlier = jit_mode().exchange(static_cast<JitMode>(mode));
        if (previous) *previous = static_cast<int32_t>(earlier);
    });
}

gpuvec_status gpuvec_default_device(gpuvec_device** device) {
    return guarded([&] { required(device, "device") = to_handle(&default_device()); });
}

gpuvec_status gpuvec_set_thread_device(gpuvec_device* device, gpuvec_device** previous) {
    return guarded([&] {
        const Device* earlier = set_thread_device(device ? &device_of(device) : nullptr);
        if (previous) *previous = to_handle(earlier);
    });
}

gpuvec_status gpuvec_synchronize(gpuvec_device* device) {
    return guarded([&] {
        require_not_recording("gpu::synchronize");
        if (Deferred::any()) Deferred::finish_all();
        for (Device* each : device ? std::vector{&device_of(device)} : known_devices()) {
            const Device::Claim claim(*each);
            if (!each->started()) continue;
            Engine& engine = each->engine();
            wait_and_raise(engine.main(), [&engine] { engine.wait(); });
        }
    });
}

gpuvec_status gpuvec_shutdown() {
    return guarded([] {
        finish_deferred_quietly();
        const std::vector<Device*> devices = known_devices();
        for (const Device* device : devices) device->require_unclaimed();
        for (Device* device : devices) device->stop();
        platform::host_threads().dismiss();
    });
}
