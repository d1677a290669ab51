#include "expr/complex.hpp"

#include "expr/convert.hpp"

namespace gpuvec::complex_math {
namespace {

Parts parts_of(const Expr& value, Type part) {
    if (!is_complex(value->type)) return {cast(value, part), {}};
    return {cast(component(value, 0), part), cast(component(value, 1), part)};
}

Parts unary(Op op, const Parts& z) {
    switch (op) {
    case Op::negate: return {-z.re, -z.im};
    case Op::conj: return {z.re, -z.im};
    default: return elementary(op, z);
    }
}

Parts binary(Op op, const Parts& z, const Parts& w) {
    switch (op) {
    case Op::add: return sum(z, w);
    case Op::subtract: return difference(z, w);
    case Op::multiply: return product(z, w);
    case Op::divide: return quotient(z, w);
    default: return power(z.whole(), w);
    }
}

/// Null unless the result is real or a mask.
Term measure(Op op, const Parts& z, const Parts& w) {
    switch (op) {
    case Op::real: return z.re;
    case Op::imag: return z.im;
    case Op::abs: return magnitude(z);
    case Op::abs2: return z.re.with(Op::add_squares, z.im);
    case Op::arg: return z.im.with(Op::atan2, z.re);
    case Op::isnan: return (z.re.with(op) | z.im.with(op)) & is_infinite(z).with(Op::logical_not);
    case Op::isinf: return is_infinite(z);
    case Op::isfinite: return z.re.with(op) & z.im.with(op);
    case Op::equal: return z.re.with(op, w.re) & z.im.with(op, w.imaginary());
    case Op::not_equal: return z.re.with(op, w.re) | z.im.with(op, w.imaginary());
    default: return {};
    }
}

Expr joined(const Parts& z) { return make_pair(z.re, z.imaginary()); }

} // namespace

Expr applied(Op op, Type part, const Expr& a, const Expr& b, const Expr& c) {
    if (op == Op::make_complex) return make_pair(cast(a, part), cast(b, part));
    if (op == Op::polar) return joined(from_polar(cast(a, part), cast(b, part)));
    const Parts w = b ? parts_of(b, part) : Parts{};
    if (op == Op::where) return joined(where(a, w, parts_of(c, part)));
    const Parts z = parts_of(a, part);
    if (op == Op::fma) return joined(product_and_sum(z, w, parts_of(c, part)));
    if (Term result = measure(op, z.whole(), w))
        return b ? result : make_alias(result, result->type, a->shape);
    return joined(b ? binary(op, z, w) : unary(op, z.whole()));
}

} // namespace gpuvec::complex_math
