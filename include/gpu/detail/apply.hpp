#pragma once

#include <gpu/detail/promotion.hpp>
#include <gpu/expr.hpp>

namespace gpu::detail {

/// Operation `op`, computed in T. Every element-wise function ends here.
template <class T, class Result = T, class... Xs>
expr<Result, rank_of<Xs...>> apply(std::int32_t op, Xs&&... values) {
    const gpuvec_operand list[] = {to_operand(values)...}; // NOLINT(*-avoid-c-arrays)
    gpuvec_expr* result = nullptr;
    check(gpuvec_apply(op, type_number<T>, list, std::int32_t{sizeof...(Xs)}, &result));
    (release_if_expiring<Xs>(values), ...);
    return access::make<expr<Result, rank_of<Xs...>>>(result);
}

} // namespace gpu::detail
