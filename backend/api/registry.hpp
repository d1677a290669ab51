// The devices of this process, and the choice among them. The one place that names both backends.
#pragma once

#include "core/device.hpp"

#include <vector>

namespace gpuvec::api {

/// GPUs first, then the CPU.
std::vector<Device*> all_devices();
/// Those that may have work queued. Unlike `all_devices`, does not start CUDA.
std::vector<Device*> started_devices();

/// Started; throws GPUVEC_NO_DEVICE with the reason if it cannot be had.
Device& find_device(std::int32_t kind, std::int32_t index);

Device& default_device();
/// Returns the earlier setting.
Device* set_thread_device(Device* device);

std::string report();

} // namespace gpuvec::api
