#pragma once

#include <gpu/detail/promotion.hpp>
#include <gpu/expr.hpp>

namespace gpu::detail {

constexpr bool takes_complex(std::int32_t op) {
#define GPUVEC_IS(NAME) || op == GPUVEC_OP_##NAME
    return (op >= GPUVEC_OP_REAL && op <= GPUVEC_OP_POLAR) GPUVEC_ALSO_COMPLEX_OPS(GPUVEC_IS);
#undef GPUVEC_IS
}

/// Named for the compiler's message about calling it in a constant expression.
inline void this_needs_real_numbers_use_real_imag_or_abs() {}

/// An operation that has a meaning in T.
template <class T> struct operation {
    consteval operation(std::int32_t op) : number(op) {
        if (complex_number<T> && !takes_complex(op)) this_needs_real_numbers_use_real_imag_or_abs();
    }

    std::int32_t number;
};

/// Operation `op`, computed in T. Every element-wise function ends here.
template <class T, class Result = T, class... Xs>
expr<Result, rank_of<Xs...>> apply(operation<T> op, Xs&&... values) {
    const gpuvec_operand list[] = {to_operand(values)...}; // NOLINT(*-avoid-c-arrays)
    gpuvec_expr* result = nullptr;
    check(gpuvec_apply(op.number, type_number<T>, list, std::int32_t{sizeof...(Xs)}, &result));
    (release_if_expiring<Xs>(values), ...);
    return access::make<expr<Result, rank_of<Xs...>>>(result);
}

} // namespace gpu::detail
