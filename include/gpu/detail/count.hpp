#pragma once

#include <gpu/detail/operand.hpp>

namespace gpu {
/// Which lines an algorithm takes.
enum class axis : std::int32_t;
} // namespace gpu

namespace gpu::detail {

/// A size or an index. A negative one becomes huge, and the library's error says so.
struct count {
    template <class Integer>
        requires std::is_integral_v<Integer> ||
                 (std::is_enum_v<Integer> && !std::is_same_v<Integer, axis>)
    constexpr count(Integer number) : value(static_cast<std::uint64_t>(number)) {}

    /// These two wait, as in `x[argmax(x)]` and `x[order[0]]`.
    template <std::integral Integer> count(const scalar<Integer>& number) : count(number.get()) {}
    template <std::integral Integer>
    count(const element_reference<Integer>& number) : count(static_cast<Integer>(number)) {}

    template <class Floating>
        requires real_float<Floating>
    count(Floating) = delete; // a size or index is an integer; to fill, write vector(n, value)

    template <class T, int Rank>
    count(const readable<T, Rank>&) = delete; // not a host integer: use .get(), gather or select

    std::uint64_t value;
};

} // namespace gpu::detail
