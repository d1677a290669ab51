// When a lazy expression would cost more than its result, it is computed and stored instead.
#pragma once

#include "expr/rearrange.hpp"

namespace gpuvec {

/// `value`, or its result if it is too deep or too large to be rearranged lazily.
Expr materialise_if_heavy(Expr value);

/// The same for those of the values that an operation on them all would broadcast. Some may be
/// null.
void prepare_to_broadcast(std::string_view caller, std::span<Expr> values);

/// As `mapped`, but a heavy value is computed now. If it reads no device that is done on
/// `otherwise`, or not at all if that is null.
Expr mapped_within_limits(const Expr& value, const IndexMap& map, Device* otherwise,
                          std::span<const Displacement> displacements = {});

/// A leaf with the result of `value`. While `value` lives, further calls give the same one.
Expr stored_once(const Expr& value, Device& device);

/// `value`, each of whose elements a shift or the like is about to read that many `times`. Once it
/// has been computed so often that storing it is cheaper, its result.
Expr materialise_if_reread(const Expr& value, std::int64_t times);

Expr materialise_deep(Expr value, Device& (*otherwise)());

/// `value`, which has just been built, or else its result:
/// - if it is the last owner of several vectors, as when a loop adds a new one in each round;
/// - if it has been computed and built upon again and again, each time from its beginning.
/// One that reads no device is computed on `otherwise()`. Throws if it is too deep for any plan,
/// which stops a runaway loop before memory does.
[[gnu::always_inline]] inline Expr materialise_if_costly(Expr value, Device& (*otherwise)()) {
    constexpr std::uint32_t min_depth = 8;
    if (value->depth < min_depth) return value;
    return materialise_deep(std::move(value), otherwise);
}

} // namespace gpuvec
