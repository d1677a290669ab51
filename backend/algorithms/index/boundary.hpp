// What an index outside an array means.
#pragma once

#include "algorithms/operands.hpp"

#include <gpu/c/algorithms.h>

namespace gpuvec {

enum class Boundary : std::uint8_t {
    check = GPUVEC_BOUNDARY_CHECK,
    wrap = GPUVEC_BOUNDARY_WRAP,
    clamp = GPUVEC_BOUNDARY_CLAMP,
    fill = GPUVEC_BOUNDARY_FILL,
    skip = GPUVEC_BOUNDARY_SKIP,
    reflect = GPUVEC_BOUNDARY_REFLECT,
    mirror = GPUVEC_BOUNDARY_MIRROR,
};

/// Whether the rule brings every index to an element.
constexpr bool folds(Boundary rule) {
    return rule != Boundary::check && rule != Boundary::fill && rule != Boundary::skip;
}

/// Whether it wraps, reflects or mirrors.
constexpr bool has_period(Boundary rule) { return folds(rule) && rule != Boundary::clamp; }

/// After how many indices such a rule repeats itself.
constexpr std::int64_t period_of(Boundary rule, std::int64_t size) {
    if (rule == Boundary::wrap || size == 1) return size;
    return rule == Boundary::reflect ? 2 * size : 2 * size - 2;
}

/// An index past the end is reflected or mirrored to this less itself.
constexpr std::int64_t far_turn(Boundary rule, std::int64_t size) {
    return 2 * size - (rule == Boundary::reflect ? 1 : 2);
}

struct Outside {
    Boundary rule = Boundary::check;
    Expr fill;
};

} // namespace gpuvec
