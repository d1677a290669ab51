#include "expr/complex.hpp"
#include "expr/convert.hpp"

#include <cmath>
#include <numbers>

namespace gpuvec::complex_math {
namespace {

/// Beside this, 1 is lost in either type. Its square is still finite in both.
constexpr double far_out = 0x1p60;
/// Makes a subnormal number of either type normal.
constexpr double magnifier = 0x1p64;

Parts times_i(const Parts& z) { return {-z.im, z.re}; }
Parts over_i(const Parts& z) { return {z.im, -z.re}; }

/// A NaN counts as positive, since kernels may differ in its sign.
Term signed_as(const Term& x, const Term& model) {
    return x.with(Op::copysign, model.with(Op::fmin, 1));
}

/// `value`, which is in proportion to `x`, and so is zero with it whatever else is infinite or NaN.
Term zero_with(const Term& x, const Term& value) { return where(equals(x, 0), x, value); }

/// A sine or cosine, which is 1 in place of NaN where the result is zero or infinite at any angle.
Term settled_if(const Term& angle_is_idle, const Term& factor) {
    return where(angle_is_idle, factor.with(Op::fmin, 1), factor);
}

// ---- Exponentials

/// A number as core boost^2. It may overflow where its product with a sine does not.
struct Growth {
    Term core, boost;

    Term times(const Term& factor) const {
        return zero_with(factor, factor * boost * core * boost);
    }
};

Growth growth_of(const Term& exponent) {
    const int overflows = exponent->type == Type::f32 ? 88 : 709;
    const int shift = overflows * 7 / 10;
    const Term is_large = exponent > overflows;
    return {where(is_large, exponent - 2 * shift, exponent).with(Op::exp),
            where(is_large, number_like(exponent, std::exp(shift)), 1)};
}

Parts exponential(const Parts& z) {
    const Growth size = growth_of(z.re);
    return {size.times(settled_if(z.re.with(Op::isinf), z.im.with(Op::cos))),
            size.times(settled_if(equals(z.re, -HUGE_VAL), z.im.with(Op::sin)))};
}

/// The sinh or the cosh.
Parts hyperbolic(Op op, const Parts& z) {
    const Term x = unsigned_value(z.re);
    const Growth size = growth_of(x);
    const auto real_function = [&](Op which) {
        return Growth{where(size.boost > 1, 0.5 * size.core, x.with(which)), size.boost};
    };
    const Growth odd = real_function(Op::sinh);
    const Growth even = real_function(Op::cosh);
    const Term sign = signed_as(number_like(x, 1), z.re);
    const Term cosine = settled_if(x.with(Op::isinf), z.im.with(Op::cos));
    const Term sine = z.im.with(Op::sin);
    if (op == Op::sinh)
        return {odd.times(sign * settled_if(equals(x, 0), cosine)), even.times(sine)};
    return {even.times(cosine), odd.times(sign * settled_if(equals(x, 0), sine))};
}

/// As in Kahan, "Branch cuts for complex elementary functions".
Parts hyperbolic_tangent(const Parts& z) {
    const Term x = unsigned_value(z.re);
    // Past 20 the real part is 1 and the other only decays, and the square would overflow.
    const Term near = x.with(Op::minimum, 20);
    const Term sine = near.with(Op::sinh);
    const Term tangent = settled_if(x.with(Op::isinf), z.im.with(Op::tan));
    const Term secant_squared = 1 + tangent * tangent;
    const Term divisor = 1 + secant_squared * sine * sine;
    const Term re = secant_squared * sine * (1 + sine * sine).with(Op::sqrt) / divisor;
    return {signed_as(zero_with(x, re), z.re),
            zero_with(tangent, tangent / divisor * (2 * (near - x)).with(Op::exp))};
}

// ---- Roots and logarithms

/// Of x + i height, which is not below the real axis.
Parts upper_root(const Term& x, const Term& height) {
    const Term is_large = unsigned_value(x).with(Op::fmax, height) > 1;
    const Term scale = where(is_large, number_like(x, 0.25), magnifier);
    const Parts scaled{unsigned_value(x) * scale, height * scale};
    const Term is_endless = height.with(Op::isinf);
    const Term major = ((scaled.re + magnitude(scaled)) * 0.5).with(Op::sqrt) *
                       where(is_large, number_like(x, 2), 1 / std::sqrt(magnifier));
    const Term minor = zero_with(major, height / (2 * major));
    return where(is_endless, Parts{height, height},
                 where(x < 0, Parts{minor, major}, {major, minor}));
}

Parts root(const Parts& z) {
    const Parts upper = upper_root(z.re, unsigned_value(z.im));
    return {upper.re, signed_as(upper.im, z.im)};
}

/// |z|^2 - 1. Near the unit circle, what the squares lose in rounding may be all of it.
Term norm_less_one(const Parts& z) {
    const Term major = unsigned_value(z.re).with(Op::maximum, unsigned_value(z.im));
    const Term minor = unsigned_value(z.re).with(Op::minimum, unsigned_value(z.im));
    const auto lost = [](const Term& x) { return x.with(Op::fma, x, -(x * x)); };
    // The 1 is shared out so that both differences are exact there.
    const Term share = where(minor > 0.5, number_like(major, 0.5), 0);
    return (major * major - (1 - share)) + (minor * minor - share) + lost(major) + lost(minor);
}

/// The log or the log10.
Parts logarithm(Op op, const Parts& z) {
    const Format format = Format::of(z.re);
    const Term major = major_of(z);
    const auto by_size = [&](double huge, double tiny, double usual) {
        return where(major > format.largest / 2, number_like(major, huge),
                     where(major < format.min_normal, number_like(major, tiny), usual));
    };
    const double unit = op == Op::log ? 1 : std::numbers::log10e;
    const Term size = magnitude(product(z, {by_size(0.5, magnifier, 1), {}}));
    const Term far =
        size.with(op) + by_size(unit * std::numbers::ln2, -unit * std::log(magnifier), 0);
    const Term near = unit / 2 * norm_less_one(z).with(Op::log1p);
    const Term angle = z.im.with(Op::atan2, z.re);
    return {where((size > 0.5) & (size < 2), near, far), op == Op::log ? angle : unit * angle};
}

// ---- Inverse functions

/// The asin, acos or acosh, from the roots of 1 - z and 1 + z as Kahan has them. Their products
/// overflow far out, where the angle is that of z and the height is log(2 |z|).
Parts arc(Op op, const Parts& z) {
    const Term x = z.re;
    const Term y = unsigned_value(z.im);
    const Term is_far = major_of(z) > far_out;
    const Parts p = upper_root(1 - x, y);
    const Parts q = upper_root(1 + x, y);
    const Term height =
        where(is_far, magnitude({0.5 * x, 0.5 * y}), p.re * q.im + p.im * q.re).with(Op::asinh) +
        where(is_far, number_like(x, std::numbers::ln2), 0);
    if (op == Op::asin)
        return {zero_with(x, x.with(Op::atan2, where(is_far, y, p.re * q.re + p.im * q.im))),
                signed_as(height, z.im)};
    const Term found = where(is_far, y, p.re).with(Op::atan2, where(is_far, x, q.re));
    const Term angle =
        where(equals(x, 0), number_like(x, std::numbers::pi / 2), where(is_far, found, 2 * found));
    if (op == Op::acos) return {angle, -signed_as(height, z.im)};
    return {height, signed_as(angle, z.im)};
}

/// The real part is log1p(4 x / |1 - z|^2) / 4.
Parts area_tangent(const Parts& z) {
    const Term x = unsigned_value(z.re);
    const Term y = unsigned_value(z.im);
    const Term half_distance = magnitude({0.5 * (1 - x), 0.5 * y});
    // Beside the pole the quotient overflows, but its fourth root does not, and 1 is lost in both.
    const Term is_at_pole = half_distance < std::ldexp(1.0, -2 * Format::of(x).digits - 2);
    const Term log =
        where(is_at_pole, std::numbers::sqrt2 / y.with(Op::sqrt), x / half_distance / half_distance)
            .with(Op::log1p);
    const Term re =
        where(is_infinite(z), number_like(x, 0), zero_with(x, where(is_at_pole, log, 0.25 * log)));
    const Parts near{where(y.with(Op::isinf), y, x).with(Op::minimum, far_out),
                     y.with(Op::minimum, far_out)};
    const Term im = 0.5 * (2 * near.im).with(Op::atan2, 0 - norm_less_one(near));
    return {signed_as(re, z.re), signed_as(im, z.im)};
}

// ---- Powers

/// With the real part as (x - y)(x + y), which is exact if the result can be.
Parts square(const Parts& z) {
    const Parts plain = product(z, z);
    const Term re = (z.re - z.im) * (z.re + z.im);
    return {where(re.with(Op::isfinite), re, plain.re), plain.im};
}

/// NaN where ops/powers.hpp has no answer.
Parts power_by_products(const Parts& z, const Term& exponent) {
    const auto part = [&](Op op) {
        return cast(apply(op, Type::f64, Expr(z.re), Expr(z.im), Expr(exponent)), z.re->type);
    };
    return {part(Op::power_re), part(Op::power_im)};
}

Parts power_by_logarithm(const Parts& z, const Parts& w) {
    const Parts exponent = product(w, logarithm(Op::log, z));
    // An angle that overflows must not make a NaN of a result that is zero or infinite.
    const double largest = Format::of(z.re).largest;
    return exponential(
        {exponent.re, exponent.im.with(Op::maximum, -largest).with(Op::minimum, largest)});
}

} // namespace

Parts from_polar(const Term& size, const Term& angle) {
    const Term is_zero = equals(size, 0);
    const Term sine = settled_if(is_zero, angle.with(Op::sin));
    return {size * settled_if(is_zero | size.with(Op::isinf), angle.with(Op::cos)),
            zero_with(sine, size * sine)};
}

Parts power(const Parts& z, const Parts& w) {
    // What is known of a host number spares the kernel a formula.
    if (w.re->kind == Kind::constant && w.imaginary()->kind == Kind::constant) {
        const double exponent = floating_value(*w.re);
        if (floating_value(*w.imaginary()) != 0 || std::fmod(exponent, 0x1p-10) != 0)
            return power_by_logarithm(z, w);
        if (exponent == 2) return square(z);
        if (std::fmod(exponent, 1) == 0) return power_by_products(z, w.re);
    }
    const Parts exact = power_by_products(z, w.im ? where(equals(w.im, 0), w.re, NAN) : w.re);
    return where(exact.re.with(Op::isnan), power_by_logarithm(z, w), exact);
}

Parts elementary(Op op, const Parts& z) {
    switch (op) {
    case Op::sqrt: return root(z);
    case Op::exp: return exponential(z);
    case Op::log:
    case Op::log10: return logarithm(op, z);
    case Op::sinh:
    case Op::cosh: return hyperbolic(op, z);
    case Op::tanh: return hyperbolic_tangent(z);
    case Op::sin: return over_i(hyperbolic(Op::sinh, times_i(z)));
    case Op::cos: return hyperbolic(Op::cosh, times_i(z));
    case Op::tan: return over_i(hyperbolic_tangent(times_i(z)));
    case Op::atanh: return area_tangent(z);
    case Op::atan: return over_i(area_tangent(times_i(z)));
    case Op::asinh: return times_i(arc(Op::asin, over_i(z)));
    default: return arc(op, z);
    }
}

} // namespace gpuvec::complex_math
