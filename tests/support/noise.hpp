// Arrays of scrambled values, which tests/support/scipy_values.py makes too.
#pragma once

#include "support/check.hpp"

#include <gpu/complex.hpp>

namespace test {

using c64 = std::complex<float>;
using c128 = std::complex<double>;

template <class T> T noise_at(u32 seed, std::size_t index) {
    if constexpr (gpu::detail::complex_number<T>) {
        using Part = typename T::value_type;
        return {noise_at<Part>(seed, index), noise_at<Part>(seed + 50, index)};
    } else {
        const u32 mixed = (static_cast<u32>(index) + 7919 * seed) * 2654435761U;
        const auto byte = static_cast<int>((mixed ^ mixed >> 15) * 2246822519U >> 24);
        if constexpr (std::is_unsigned_v<T>) return static_cast<T>(byte * 257);
        else if constexpr (std::is_integral_v<T>) return static_cast<T>((byte - 128) * 255);
        else return static_cast<T>(byte - 128) / 64;
    }
}

template <class T> std::vector<T> host_noise(u32 seed, std::size_t size) {
    return table<T>(size, [seed](std::size_t index) { return noise_at<T>(seed, index); });
}

template <class T, class... Extents> auto noise(u32 seed, Extents... extents) {
    return gpu::detail::owner_of<T, sizeof...(Extents)>(
        host_noise<T>(seed, (static_cast<std::size_t>(extents) * ...)), gpu::shape{extents...});
}

} // namespace test
