// Loading and saving NumPy's .npy files. Both wait.
#pragma once

#include <gpu/gpu.hpp>

#include <filesystem>

namespace gpu {

/// A vector on the default device, or with a `Rank` of 2 a matrix, or with 0 a scalar. The file
/// must have that rank and the type T.
template <class T, int Rank = 1> [[nodiscard]] auto load_npy(const std::filesystem::path& path) {
    static_assert(Rank >= 0 && Rank <= 2, "gpu: the rank must be 0, 1 or 2");
    using Result = std::conditional_t<Rank == 0, scalar<T>,
                                      std::conditional_t<Rank == 1, vector<T>, matrix<T>>>;
    return detail::call_for<Result>(gpuvec_load_npy, nullptr,
                                    reinterpret_cast<const char*>(path.u8string().c_str()),
                                    detail::type_number<T>, Rank);
}

/// Saves a vector, matrix, view, expression or scalar. A failure leaves the old file as it was.
template <detail::device_value X> void save_npy(const std::filesystem::path& path, const X& value) {
    detail::check(gpuvec_save_npy(reinterpret_cast<const char*>(path.u8string().c_str()),
                                  detail::argument(value)));
}

} // namespace gpu
