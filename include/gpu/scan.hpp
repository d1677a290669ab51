// Running totals. Integer sums and products accumulate in 64 bits unless T is given. None waits.
#pragma once

#include <gpu/op.hpp>

namespace gpu {
namespace detail {

template <class T, class X>
vector<T> scan(std::int32_t op, const gpuvec_operand* keys, const X& x,
               const gpuvec_operand* init) {
    return call_for<vector<T>>(gpuvec_scan, op, type_number<T>, keys, argument(x), init);
}

template <class T, class X, class Init>
vector<T> scan_from(std::int32_t op, const gpuvec_operand* keys, const X& x, const Init& init) {
    require_assignable<T>(init);
    return detail::scan<T>(op, keys, x, argument(init));
}

} // namespace detail

/// Element i combines x[0] to x[i].
template <class T = void, detail::sequence X, std::int32_t Op = GPUVEC_OP_ADD>
[[nodiscard]] auto inclusive_scan(const X& x, detail::combiner<Op> /*op*/ = {}) {
    return detail::scan<detail::combined<T, Op, X>>(Op, nullptr, x, nullptr);
}

/// Element i combines `init` and x[0] to x[i - 1].
template <class T = void, detail::sequence X, detail::single_value Init = int,
          std::int32_t Op = GPUVEC_OP_ADD>
[[nodiscard]] auto exclusive_scan(const X& x, const Init& init = 0,
                                  detail::combiner<Op> /*op*/ = {}) {
    return detail::scan_from<detail::combined<T, Op, X>>(Op, nullptr, x, init);
}

/// The same for each line along an axis.
template <class T = void, class X, detail::axis_of<X> Axis, std::int32_t Op = GPUVEC_OP_ADD>
[[nodiscard]] auto inclusive_scan(const X& x, Axis lines, detail::combiner<Op> /*op*/ = {}) {
    using Total = detail::combined<T, Op, X>;
    return detail::call_for<detail::like<Total, X>>(gpuvec_scan_along, Op,
                                                    detail::type_number<Total>, detail::argument(x),
                                                    detail::number_of(lines), nullptr);
}

/// The same for each line along an axis.
template <class T = void, class X, detail::axis_of<X> Axis, detail::single_value Init = int,
          std::int32_t Op = GPUVEC_OP_ADD>
[[nodiscard]] auto exclusive_scan(const X& x, Axis lines, const Init& init = 0,
                                  detail::combiner<Op> /*op*/ = {}) {
    using Total = detail::combined<T, Op, X>;
    detail::require_assignable<Total>(init);
    return detail::call_for<detail::like<Total, X>>(
        gpuvec_scan_along, Op, detail::type_number<Total>, detail::argument(x),
        detail::number_of(lines), detail::argument(init));
}

/// Starts again wherever a key differs from the one before it.
template <class T = void, detail::sequence Keys, detail::sequence X,
          std::int32_t Op = GPUVEC_OP_ADD>
[[nodiscard]] auto inclusive_scan_by_key(const Keys& keys, const X& x,
                                         detail::combiner<Op> /*op*/ = {}) {
    return detail::scan<detail::combined<T, Op, X>>(Op, detail::argument(keys), x, nullptr);
}

/// Like `inclusive_scan_by_key`, but each run starts at `init` and leaves its own element out.
template <class T = void, detail::sequence Keys, detail::sequence X,
          detail::single_value Init = int, std::int32_t Op = GPUVEC_OP_ADD>
[[nodiscard]] auto exclusive_scan_by_key(const Keys& keys, const X& x, const Init& init = 0,
                                         detail::combiner<Op> /*op*/ = {}) {
    return detail::scan_from<detail::combined<T, Op, X>>(Op, detail::argument(keys), x, init);
}

} // namespace gpu
