// The extents of an array, and the names for its parts and its axes.
#pragma once

#include <gpu/detail/count.hpp>

#include <cstddef>
#include <string>
#include <utility>

namespace gpu {

// NOLINTBEGIN(*-avoid-c-arrays): <array> would slow every user's build

/// The extent of each axis, as in `gpu::shape{480, 640, 3}`.
template <int Rank> class shape {
    static_assert(Rank >= 1 && Rank <= GPUVEC_MAX_AXES, "gpu: the rank must be from 1 to 8");

public:
    /// Every extent is 0.
    shape() = default;
    /// One extent for each axis.
    template <std::convertible_to<detail::count>... Extents>
        requires(sizeof...(Extents) == Rank)
    constexpr explicit(Rank == 1) shape(const Extents&... extents)
        : extents_{detail::count(extents).value...} {}

    /// The extent of an axis, which counts from the end if it is negative. Checked.
    std::size_t operator[](std::int64_t axis) const {
        if (axis < -Rank || axis >= Rank)
            throw error(errc::invalid_argument, "gpu::shape: there is no axis " +
                                                    std::to_string(axis) + ": the rank is " +
                                                    std::to_string(Rank));
        return extents_[axis < 0 ? axis + Rank : axis];
    }
    /// For `auto [height, width] = x.shape()`.
    template <std::size_t axis> std::size_t get() const { return extents_[axis]; }
    /// The extents, the first axis first.
    std::uint64_t* data() { return extents_; }
    /// The extents, the first axis first.
    const std::uint64_t* data() const { return extents_; }

    /// Whether each extent is equal.
    bool operator==(const shape&) const = default;

private:
    std::uint64_t extents_[Rank]{};
};

template <class... Extents> shape(const Extents&...) -> shape<sizeof...(Extents)>;

/// Which lines an algorithm works on, each by itself.
enum class axis : std::int32_t { per_row = GPUVEC_PER_ROW, per_column = GPUVEC_PER_COLUMN };
/// One result for each row: `along(-1)`.
inline constexpr axis per_row = axis::per_row;
/// One result for each column: `along(-2)`.
inline constexpr axis per_column = axis::per_column;

namespace detail {

/// A number that does not fit stays too large for the library, rather than wrapping.
template <class To, std::integral From> constexpr To saturated(From number) {
    constexpr To highest = static_cast<To>(~std::make_unsigned_t<To>{} / 2);
    if (std::cmp_greater(+number, highest)) return highest;
    return std::cmp_less(+number, -highest) ? -highest : static_cast<To>(number);
}

/// An end of a range.
struct bound {
    bound() = default;
    template <std::integral Integer>
    constexpr bound(Integer number) : value(saturated<std::int64_t>(number)) {}

    std::int64_t value = GPUVEC_OPEN;
};

} // namespace detail

/// Axes, numbered as in NumPy: from 0, or from -1 at the end. As in `sum(x, along(0, 2))`.
template <int Count> struct along {
    /// One number for each axis.
    template <std::integral... Axes>
        requires(sizeof...(Axes) == Count)
    constexpr explicit along(Axes... numbers) : axes{detail::saturated<std::int32_t>(numbers)...} {}

    std::int32_t axes[Count];
};

template <class... Axes> along(Axes...) -> along<sizeof...(Axes)>;

// NOLINTEND(*-avoid-c-arrays)

/// The type of gpu::keepdims.
struct keepdims_t {
    /// Explicit, so that `{}` never means this tag.
    explicit keepdims_t() = default;
};
/// As a reduction's last argument: the reduced axes stay, with size 1, so the result broadcasts.
inline constexpr keepdims_t keepdims{};

/// Python's `first:last:step`. A negative end counts from the end of the axis, and `{}` is open.
struct range {
    /// An end outside the axis, or a step of 0, throws where the range is used.
    constexpr range(detail::bound from, detail::bound to, std::int64_t by = 1)
        : first(from.value), last(to.value), step(by) {}

    std::int64_t first, last, step;
};
/// All of an axis.
inline constexpr range whole({}, {});

/// The type of gpu::newaxis.
struct newaxis_t {
    /// Explicit, so that `{}` never means this tag.
    explicit newaxis_t() = default;
};
/// As a subscript: a new axis of size 1.
inline constexpr newaxis_t newaxis{};

} // namespace gpu

template <int Rank>
struct std::tuple_size<gpu::shape<Rank>> : std::integral_constant<std::size_t, Rank> {};
template <std::size_t axis, int Rank> struct std::tuple_element<axis, gpu::shape<Rank>> {
    using type = std::size_t;
};
