// Expressions with operators, for the formulas that the library builds itself.
#pragma once

#include "expr/apply.hpp"
#include "expr/constant.hpp"

#include <concepts>

namespace gpuvec {

/// Operations compute in the type of the first operand that is a Term.
struct Term : Expr {
    Term() = default;
    Term(Expr value) : Expr(std::move(value)) {}

    Term with(Op op) const { return apply(op, get()->type, Expr(*this)); }
    template <class Other> Term with(Op op, const Other& other) const {
        return apply(op, get()->type, Expr(*this), alike(other));
    }
    Term with(Op op, const Term& second, const Term& third) const {
        return apply(op, get()->type, Expr(*this), Expr(second), Expr(third));
    }

    static Expr alike(const Expr& other) { return other; }
    static Expr alike(std::integral auto number) {
        return constant(Type::i64, std::int64_t{number});
    }
    static Expr alike(double number) { return constant(Type::f64, number); }

    Term operator-() const { return with(Op::negate); }
};

#define GPUVEC_OPERATOR(symbol, name)                                            \
    template <class Other> Term operator symbol(const Term& a, const Other& b) { \
        return a.with(Op::name, b);                                              \
    }                                                                            \
    template <class Number>                                                      \
        requires std::is_arithmetic_v<Number>                                    \
    Term operator symbol(Number a, const Term& b) {                              \
        return apply(Op::name, b->type, b.alike(a), Expr(b));                    \
    }

GPUVEC_OPERATOR(+, add)
GPUVEC_OPERATOR(-, subtract)
GPUVEC_OPERATOR(*, multiply)
GPUVEC_OPERATOR(/, divide)
GPUVEC_OPERATOR(%, modulo)
GPUVEC_OPERATOR(>>, shift_right)
GPUVEC_OPERATOR(<, less)
GPUVEC_OPERATOR(<=, less_equal)
GPUVEC_OPERATOR(>, greater)
GPUVEC_OPERATOR(>=, greater_equal)
GPUVEC_OPERATOR(&, logical_and)
GPUVEC_OPERATOR(|, logical_or)

#undef GPUVEC_OPERATOR

template <class Other> Term equals(const Term& a, const Other& b) { return a.with(Op::equal, b); }

inline Term conjugated(const Term& value) {
    return is_complex(value->type) ? value.with(Op::conj) : value;
}

template <class Other> Term where(const Term& condition, const Term& a, const Other& b) {
    return apply(Op::where, a->type, Expr(condition), Expr(a), a.alike(b));
}

} // namespace gpuvec
