#pragma once

#include <gpu/detail/promotion.hpp>
#include <gpu/expr.hpp>

#include <array>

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
    if constexpr (rank_of<Xs...> > 2) require_matching_ranks<rank_of<Xs...>, Xs...>();
    const gpuvec_operand list[] = {to_operand(values)...}; // NOLINT(*-avoid-c-arrays)
    gpuvec_expr* result = nullptr;
    const std::array<const void*, 3> given_up{
        (is_expiring<Xs> ? static_cast<const void*>(&values) : nullptr)...};
    std::uint32_t released = 0;
    // An object that is given up twice holds one reference.
    for (std::size_t i = 0; i < given_up.size(); ++i)
        if (given_up[i] && (i < 1 || given_up[i] != given_up[0]) &&
            (i < 2 || given_up[i] != given_up[1]))
            released |= 1U << i;
    check(gpuvec_apply_releasing(op.number, type_number<T>, list, std::int32_t{sizeof...(Xs)},
                                 released, &result));
    (forget_if_expiring<Xs>(values), ...);
    return access::make<expr<Result, rank_of<Xs...>>>(result);
}

} // namespace gpu::detail
