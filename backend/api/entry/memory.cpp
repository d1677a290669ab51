// C entry points: a device's memory, pinned memory, and raw pointers.
#include "api/arguments.hpp"
#include "exec/sharing.hpp"
#include "platform/host.hpp"
#include "runtime/pinned.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

Foreign foreign_vector(std::string_view caller, const gpuvec_device* device, const Stream* stream,
                       int32_t type, const void* data, uint64_t size) {
    return {!device && stream ? stream->device() : device_or_default(device),
            checked_type(type),
            Shape::vector(checked_size(caller, size)),
            const_cast<void*>(data),
            {0, 1}};
}

} // namespace

gpuvec_status gpuvec_device_free_bytes(gpuvec_device* device, uint64_t* bytes) {
    return guarded_into(bytes, "bytes", [&] {
        const Device::Claim claim(device_of(device));
        finish_deferred_quietly();
        return claim.device().free_bytes();
    });
}

gpuvec_status gpuvec_device_describe_memory(gpuvec_device* device, gpuvec_memory_info* info) {
    return guarded([&] {
        gpuvec_memory_info& out = required_struct(info, "info");
        Device& asked = device_of(device);
        const Device::Claim claim(asked);
        finish_deferred_quietly();
        out = {out.struct_size,          asked.facts().total_bytes,
               asked.free_bytes(),       asked.usage().bytes_in_use,
               asked.usage().peak_bytes, asked.engine().idle_bytes(),
               asked.memory_limit()};
    });
}

gpuvec_status gpuvec_device_set_memory_limit(gpuvec_device* device, uint64_t bytes) {
    return guarded([&] {
        Device& limited = device_of(device);
        const Device::Claim claim(limited);
        finish_deferred_quietly();
        if (limited.started() &&
            limited.usage().bytes_in_use + limited.engine().idle_bytes() > bytes)
            limited.engine().trim();
        limited.set_memory_limit(bytes);
    });
}

gpuvec_status gpuvec_device_trim(gpuvec_device* device) {
    return guarded([&] {
        const Device::Claim claim(device_of(device));
        finish_deferred_quietly();
        if (claim.device().started()) claim.device().engine().trim();
    });
}

gpuvec_status gpuvec_pinned_allocate(gpuvec_device* device, uint64_t bytes, void** host) {
    return guarded_into(host, "host", [&] {
        Device& pinning = device_or_default(device);
        return bytes == 0 ? nullptr : allocate_pinned(pinning, bytes);
    });
}

gpuvec_status gpuvec_pinned_free(void* host) {
    return guarded([&] {
        if (host) free_pinned(host);
    });
}

void gpuvec_advise_host(void* host, uint64_t bytes) { platform::prefer_huge_pages(host, bytes); }

gpuvec_status gpuvec_array_data(gpuvec_array* array, void** data) {
    return gpuvec_array_lend(array, GPUVEC_ACCESS_WRITE, nullptr, data);
}

gpuvec_status gpuvec_array_lend(const gpuvec_array* array, int32_t access, gpuvec_stream* stream,
                                void** data) {
    return guarded_into(data, "data", [&] {
        return export_pointer(array_of(array).view(), checked_access(access),
                              optional_stream(stream));
    });
}

gpuvec_status gpuvec_array_borrow(gpuvec_device* device, int32_t type, const void* data,
                                  uint64_t size, int32_t access, gpuvec_stream* stream,
                                  gpuvec_array** view) {
    return guarded_into(view, "view", [&] {
        constexpr std::string_view name = "gpu::borrow";
        Stream* owner_stream = optional_stream(stream);
        return to_handle(
            borrow(name, foreign_vector(name, device, owner_stream, type, data, size),
                   {checked_access(access), {}, owner_stream ? owner_stream->timeline() : nullptr},
                   owner_stream),
            Array::Role::view);
    });
}

gpuvec_status gpuvec_array_adopt(gpuvec_device* device, int32_t type, void* data, uint64_t size,
                                 void (*deleter)(void*), void* context, gpuvec_stream* stream,
                                 gpuvec_array** array) {
    return guarded([&] {
        constexpr std::string_view name = "gpu::adopt";
        Import imported{Access::write, {deleter, context}, nullptr};
        gpuvec_array*& out = required(array, "array");
        Stream* producer = optional_stream(stream);
        out = to_handle(borrow(name, foreign_vector(name, device, producer, type, data, size),
                               std::move(imported), producer),
                        Array::Role::owner);
    });
}
