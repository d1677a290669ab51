// What <gpu/signal.hpp> and <gpu/image.hpp> share.
#pragma once

#include <gpu/boundary.hpp>

namespace gpu::detail {

/// A float holds any integer of up to 16 bits.
template <class T>
using filtered = std::conditional_t<std::is_integral_v<T> && sizeof(T) <= 2, float, floating<T>>;

/// Calls a C function that takes the type of its result first, and gives an expression.
template <class T, int Rank, class Function, class... Arguments>
expr<T, Rank> lazy_result(Function function, const Arguments&... arguments) {
    return detail::call_for<expr<T, Rank>>(function, type_number<T>, arguments...);
}

using reflecting = edge<GPUVEC_BOUNDARY_REFLECT>;

} // namespace gpu::detail
