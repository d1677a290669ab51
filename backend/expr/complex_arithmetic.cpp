#include "expr/complex.hpp"
#include "expr/convert.hpp"

#include <cmath>

namespace gpuvec::complex_math {
namespace {

/// a c + b d or a c - b d, as `join` says. See ops/products.hpp.
Term two_products(Op join, const Term& a, const Term& c, const Term& b, const Term& d) {
    const Type type = a->type;
    Expr first = make_operation(Op::multiply, type, Expr(a), Expr(c));
    Expr joined = make_operation(join, type, std::move(first), Expr(b), Expr(d));
    return make_operation(Op::finish_products, type, std::move(joined), Expr(a), Expr(c));
}

/// A NaN becomes `low`.
Term kept_between(const Term& x, double low, double high) {
    return x.with(Op::fmax, low).with(Op::fmin, high);
}

/// The power of two that brings a normal number to at least 2 and below 4.
Term normaliser(const Term& x) {
    const Term bits = bit_cast(x, bits_of(x->type));
    const Expr exponent_mask = bit_cast(number_like(x, HUGE_VAL), bits->type);
    return bit_cast(bits.with(Op::bit_not).with(Op::bit_and, exponent_mask), x->type);
}

} // namespace

Parts sum(const Parts& z, const Parts& w) {
    return {z.re + w.re, z.im && w.im ? z.im + w.im : z.im ? z.im : w.im};
}

Parts difference(const Parts& z, const Parts& w) {
    return {z.re - w.re, !w.im ? z.im : z.im ? z.im - w.im : -w.im};
}

Parts product(const Parts& z, const Parts& w) {
    if (!w.im) return {z.re * w.re, z.im ? z.im * w.re : Term{}};
    if (!z.im) return product(w, z);
    return {two_products(Op::subtract_product, z.re, w.re, z.im, w.im),
            two_products(Op::add_product, z.re, w.im, z.im, w.re)};
}

/// The addend may cancel a product that overflows by itself, but not half of one.
Parts product_and_sum(const Parts& z, const Parts& w, const Parts& addend) {
    const Parts half{number_like(z.re, 0.5), {}};
    const Parts plain = sum(product(z, w), addend).whole();
    const Parts halved = sum(product(product(z, half), w), product(addend, half)).whole();
    const auto better = [](const Term& whole, const Term& its_half) {
        return where(whole.with(Op::isinf) & its_half.with(Op::isfinite), 2 * its_half, whole);
    };
    return {better(plain.re, halved.re), better(plain.im, halved.im)};
}

/// (z s) conj(w t) / ((w s) conj(w t)), for powers of two s and t. They raise a small divisor, so
/// that the numerator is no smaller than the result, and s stays low enough for nothing to
/// overflow.
Parts quotient(const Parts& z, const Parts& w) {
    if (!w.im) return {z.re / w.re, z.im ? z.im / w.re : Term{}};
    const Format format = Format::of(w.re);
    const Term size = major_of(w);
    const Term t = normaliser(kept_between(size, format.min_normal, 2));
    const Term either = major_of(z.whole()).with(Op::fmax, size);
    const Term room = normaliser(kept_between(either, 1, format.largest)) *
                      std::ldexp(1.0, format.max_exponent - 5) *
                      normaliser(kept_between(size, 2, format.largest));
    // A divisor on the real axis needs no norm, so each part is rounded once.
    const Term is_real = equals(w.im, 0);
    const Term one = number_like(size, 1);
    const Term s = where(is_real, one, t.with(Op::fmin, room));
    // These are finite, which leaves the numerator so where the divisor alone is infinite.
    const Term c = where(is_real, one, kept_between(w.re * t, -format.largest, format.largest));
    const Term d = kept_between(w.im * t, -format.largest, format.largest);
    const Term a = z.re * s;
    const Term b = z.imaginary() * s;
    const Term norm = two_products(Op::add_product, w.re * s, c, w.im * s, d);
    const Term divisor = where(is_real, w.re, norm.with(Op::maximum, format.min));
    const Parts dividend = where(equals(size, 0), Parts{a, b},
                                 {two_products(Op::add_product, a, c, b, d),
                                  two_products(Op::subtract_product, b, c, a, d)});
    return {dividend.re / divisor, dividend.im / divisor};
}

} // namespace gpuvec::complex_math
