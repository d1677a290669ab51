// Loading and saving NumPy's .npy files. Both wait.
#pragma once

#include <gpu/gpu.hpp>

#include <filesystem>

namespace gpu {

/// A vector on the default device, or with another `Rank` a scalar, a matrix or an array. The file
/// must have that rank and the type T.
template <class T, int Rank = 1> [[nodiscard]] auto load_npy(const std::filesystem::path& path) {
    return detail::call_for<detail::owner_of<T, Rank>>(
        gpuvec_load_npy, nullptr, reinterpret_cast<const char*>(path.u8string().c_str()),
        detail::type_number<T>, Rank);
}

/// Saves an array, view, expression or scalar. A failure leaves the old file as it was.
template <detail::device_value X> void save_npy(const std::filesystem::path& path, const X& value) {
    detail::check(gpuvec_save_npy(reinterpret_cast<const char*>(path.u8string().c_str()),
                                  detail::argument(value)));
}

} // namespace gpu
