// C entry points: versions, the log and devices.
#include "api/arguments.hpp"
#include "api/registry.hpp"
#include "core/log.hpp"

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
        const Device& described = required(reinterpret_cast<const Device*>(device), "device");
        const DeviceFacts& facts = described.facts();
        const Usage& usage = described.usage();
        gpuvec_device_info& out = required_struct(info, "info");
        out = {out.struct_size,    facts.kind,         facts.index,
               facts.id.c_str(),   facts.name.c_str(), facts.total_bytes,
               usage.bytes_in_use, usage.allocations,  usage.kernels};
    });
}

gpuvec_status gpuvec_default_device(gpuvec_device** device) {
    return guarded([&] { required(device, "device") = to_handle(&default_device()); });
}

gpuvec_status gpuvec_set_thread_device(gpuvec_device* device, gpuvec_device** previous) {
    Device* earlier = set_thread_device(from_handle(device));
    if (previous) *previous = to_handle(earlier);
    return GPUVEC_OK;
}

gpuvec_status gpuvec_synchronize(gpuvec_device* device) {
    return guarded([&] {
        for (Device* each : device ? std::vector{from_handle(device)} : started_devices())
            if (each->started()) each->stream().wait();
    });
}
