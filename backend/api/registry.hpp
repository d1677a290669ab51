// The devices of this process, and the choice among them. The one place that names both backends.
#pragma once

#include "runtime/device.hpp"

#include <gpu/c/gpuvec.h>

#include <vector>

namespace gpuvec::api {

/// GPUs first, then the CPU.
std::vector<Device*> all_devices();
/// Those found so far. Unlike `all_devices`, does not start CUDA.
std::vector<Device*> known_devices();

/// Throws unless the handle is good.
Device& device_of(const gpuvec_device* device);
/// The default device for null.
Device& device_or_default(const gpuvec_device* device);
/// Null for null.
gpuvec_device* to_handle(const Device* device);

/// Started; throws GPUVEC_NO_DEVICE with the reason if it cannot be had.
Device& find_device(std::int32_t kind, std::int32_t index);

Device& default_device();
/// Returns the earlier setting.
Device* set_thread_device(Device* device);

std::string report();

} // namespace gpuvec::api
