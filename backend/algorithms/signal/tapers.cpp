#include "algorithms/signal/tapers.hpp"

#include "expr/sources.hpp"

#include <cmath>
#include <numbers>

namespace gpuvec {
namespace {

/// I0 at `beta` times the root of `share`, over I0 at `beta`. Its series has no negative term.
Term bessel_ratio(double beta, const Term& share) {
    std::vector<double> terms{1};
    double total = 1;
    for (double order = 1; terms.back() > total * 0x1p-60; ++order)
        total += terms.emplace_back(terms.back() * std::pow(beta / (2 * order), 2));
    Term sum = constant(Type::f64, 0.0);
    for (; !terms.empty(); terms.pop_back())
        sum = share.with(Op::fma, sum, Term::alike(terms.back()));
    return sum / total;
}

} // namespace

Expr taper(Taper kind, std::int64_t size, bool is_periodic, double beta) {
    constexpr int max_beta = 700; // I0 soon overflows
    if (!(std::abs(beta) <= max_beta))
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::kaiser: beta is ", beta, "; it must be from ",
             -max_beta, " to ", max_beta);
    if (size <= 1) return full(Type::f64, Shape::vector(size), integer(1));
    const std::int64_t period = is_periodic ? size : size - 1;
    // From the nearer end, so that both halves have the same bits.
    const Term position = cast(make_position(index_type_for(size), size), Type::f64);
    const Term place = position.with(Op::minimum, period - position) / period;
    if (kind == Taper::kaiser) return bessel_ratio(beta, 4 * place * (1 - place));
    const Term sine = (place * std::numbers::pi).with(Op::sin), hann = sine * sine;
    if (kind == Taper::hann) return sine * sine;
    return kind == Taper::hamming ? 0.08 + 0.92 * hann : hann * (0.36 + 0.64 * hann);
}

} // namespace gpuvec
