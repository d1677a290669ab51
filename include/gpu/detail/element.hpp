// Which C++ types can be elements, and which conversions between them need no cast.
#pragma once

#include <gpu/c/gpuvec.h>
#include <gpu/half.hpp>

#include <cstdint>
#include <type_traits>

namespace gpu::detail {

// <gpu/complex.hpp> specialises these two, so that only its users pay for <complex>.
template <class T> struct parts_of {
    using type = T;
};
template <class Part> struct complex_from;

template <class T> using real_of = typename parts_of<T>::type;
template <class Part> using complex_of = typename complex_from<Part>::type;

template <class T>
concept complex_number = !std::is_same_v<real_of<T>, T>;

template <class T>
concept real_float = std::is_floating_point_v<T> || is_half<T>;

template <class T>
concept inexact = real_float<T> || complex_number<T>;

/// The type that arithmetic on T begins from.
template <class T> using widened = std::conditional_t<is_half<T>, float, T>;

template <class T>
concept host_number = std::is_arithmetic_v<T> || inexact<T>;

template <class T>
concept element =
    complex_number<T> || is_half<T> ||
    ((std::is_integral_v<T> || std::is_same_v<T, float> || std::is_same_v<T, double>) &&
     sizeof(T) <= 8 && std::is_same_v<T, std::remove_cv_t<T>>);

template <class T> constexpr std::int32_t number_of() {
    static_assert(element<T>, "gpu: an element must be bool, an integer of 8 to 64 bits, "
                              "gpu::half, gpu::bfloat16, float or "
                              "double, or with <gpu/complex.hpp> a std::complex of the last two; a "
                              "gpu::vector also takes an aggregate of 1 to 16 of those");
    if (complex_number<T>) return sizeof(T) == 8 ? GPUVEC_C64 : GPUVEC_C128;
    if (is_half<T>) return std::is_same_v<T, half> ? GPUVEC_F16 : GPUVEC_BF16;
    if (std::is_same_v<T, bool>) return GPUVEC_BOOL;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? GPUVEC_F32 : GPUVEC_F64;
    if (sizeof(T) == 1) return std::is_signed_v<T> ? GPUVEC_I8 : GPUVEC_U8;
    if (sizeof(T) == 2) return std::is_signed_v<T> ? GPUVEC_I16 : GPUVEC_U16;
    if (sizeof(T) == 4) return std::is_signed_v<T> ? GPUVEC_I32 : GPUVEC_U32;
    return std::is_signed_v<T> ? GPUVEC_I64 : GPUVEC_U64;
}

template <class T> inline constexpr std::int32_t type_number = number_of<T>();

/// The bits of an integer's magnitude.
template <class T>
inline constexpr int digits =
    std::is_same_v<T, bool> ? 1 : 8 * int{sizeof(T)} - (std::is_signed_v<T> ? 1 : 0);

/// Anything goes into a complex type, and anything real into a floating one; an integer takes only
/// what it can always hold.
template <class From, class To>
concept fits_in = complex_number<To> || (real_float<To> && !complex_number<From>) ||
                  (std::is_integral_v<From> && digits<From> <= digits<To> &&
                   (std::is_signed_v<To> || !std::is_signed_v<From>));

} // namespace gpu::detail
