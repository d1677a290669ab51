// Complex operations, as formulas on two real terms. No kernel knows of complex numbers. Each
// formula follows C's Annex G at zeros, infinities and NaNs, and overflows or underflows only where
// its result does.
#pragma once

#include "expr/term.hpp"

#include <limits>

namespace gpuvec::complex_math {

/// A real operand keeps a null `im` through the arithmetic, so that no infinity meets its zero.
struct Parts {
    Term re, im;

    Term imaginary() const { return im ? im : Term(make_constant(re->type, 0)); }
    Parts whole() const { return {re, imaginary()}; }
};

/// The limits of a term's type.
struct Format {
    int digits, max_exponent;
    double min, min_normal, largest;

    template <class T, class Limits = std::numeric_limits<T>> static constexpr Format of() {
        return {Limits::digits, Limits::max_exponent, Limits::denorm_min(), Limits::min(),
                Limits::max()};
    }
    static Format of(const Term& x) { return x->type == Type::f32 ? of<float>() : of<double>(); }
};

inline Term number_like(const Term& x, double number) { return constant(x->type, number); }
inline Term unsigned_value(const Term& x) { return x.with(Op::abs); }

/// The size of the larger part. It skips a NaN.
inline Term major_of(const Parts& z) {
    return unsigned_value(z.re).with(Op::fmax, unsigned_value(z.im));
}
inline Term magnitude(const Parts& z) { return z.re.with(Op::hypot, z.im); }
inline Term is_infinite(const Parts& z) { return major_of(z).with(Op::isinf); }
inline Parts where(const Term& condition, const Parts& z, const Parts& w) {
    return {where(condition, z.re, w.re), where(condition, z.imaginary(), w.imaginary())};
}

/// `op` in the complex type of `part`, on operands that agree in shape and device.
Expr applied(Op op, Type part, const Expr& a, const Expr& b, const Expr& c);

// complex_arithmetic.cpp. Any operand may be real.

Parts sum(const Parts& z, const Parts& w);
Parts difference(const Parts& z, const Parts& w);
Parts product(const Parts& z, const Parts& w);
Parts product_and_sum(const Parts& z, const Parts& w, const Parts& addend);
Parts quotient(const Parts& z, const Parts& w);

// complex_functions.cpp. Only an exponent may be real.

Parts from_polar(const Term& size, const Term& angle);
Parts power(const Parts& z, const Parts& w);
/// A root, an exponential or a logarithm, or a trigonometric or hyperbolic function or its inverse.
Parts elementary(Op op, const Parts& z);

} // namespace gpuvec::complex_math
