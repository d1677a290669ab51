// How many elements a value has, and how they are arranged.
#pragma once

#include "base/ref.hpp"
#include "types/type.hpp"

#include <gpu/c/ranks.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace gpuvec {

/// Far past any memory, and small enough that no count of bytes can wrap.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 56;

/// `size` as a signed count. Throws if it is past `max_elements`; `caller` begins the message.
std::int64_t checked_size(std::string_view caller, std::uint64_t size);

/// int32, if that holds the integers up to `highest`, and otherwise int64.
inline Type index_type_for(std::int64_t highest) {
    return highest <= INT32_MAX ? Type::i32 : Type::i64;
}

/// These are bits, so that the axes of two operands can be joined.
enum class Axis : std::uint8_t {
    none = 0,
    per_row = GPUVEC_PER_ROW,
    per_column = GPUVEC_PER_COLUMN,
    both = per_row | per_column
};

/// The axis that rows or columns run along, counted from the end.
constexpr int axis_along(Axis lines) { return lines == Axis::per_row ? -1 : -2; }

inline constexpr int max_rank = GPUVEC_MAX_AXES;
void require_rank_within_limit(std::string_view caller, std::size_t rank);

/// One number for each axis: extents, strides or coordinates.
/// Axes count from the end, as NumPy's negative ones do: -1 runs along a row, and -2 down a column.
/// Those before them are shared between copies, so that an expression's nodes stay small.
struct PerAxis {
    struct Leading : Counted {
        std::array<std::int64_t, max_rank - 2> values{};

        friend void release(const Leading* leading) noexcept {
            if (leading->drop()) delete leading;
        }
    };

    std::int64_t rows = 0;
    std::int64_t cols = 0;
    Ref<const Leading> leading{}; // NOLINT(*-redundant-member-init): lets initialisers omit it

    /// Zero on every other axis.
    static PerAxis on(int axis, std::int64_t value) {
        PerAxis numbers;
        numbers.set(axis, value);
        return numbers;
    }

    std::int64_t operator[](int axis) const {
        return axis == -1 ? cols : axis == -2 ? rows : leading ? leading->values[-3 - axis] : 0;
    }

    void set(int axis, std::int64_t value) {
        if (axis >= -2) (axis == -1 ? cols : rows) = value;
        else if ((*this)[axis] != value) set_leading(-3 - axis, value);
    }

    /// The distance that these coordinates cover, at those strides.
    std::int64_t dot(const PerAxis& strides) const {
        std::int64_t sum = rows * strides.rows + cols * strides.cols;
        for (int axis = -3; leading && axis >= -max_rank; --axis)
            sum += (*this)[axis] * strides[axis];
        return sum;
    }

private:
    [[gnu::noinline]] void set_leading(int index, std::int64_t value) {
        auto* const changed = new Leading;
        if (leading) changed->values = leading->values;
        changed->values[index] = value;
        leading = Ref<const Leading>::adopt(changed);
    }
};

/// The extents. Below rank 2 there is one row.
struct Shape : PerAxis {
    std::int64_t size = 1;
    std::uint8_t rank = 0;
    Axis along = Axis::none; ///< of the reductions that a vector comes from

    Shape() : PerAxis{1, 1} {}
    static Shape vector(std::int64_t size) { return {1, 1, size}; }
    static Shape matrix(std::int64_t rows, std::int64_t cols) { return {2, rows, cols}; }
    /// Every extent is 0. Rank 0 gives a vector.
    static Shape empty(int rank);
    /// These three throw if an extent or the size is past `max_elements`.
    static Shape checked(std::string_view caller, std::span<const std::uint64_t> extents);
    static Shape checked_matrix(std::string_view caller, std::uint64_t rows, std::uint64_t cols) {
        return checked(caller, std::array{rows, cols});
    }
    Shape with_checked_extent(std::string_view caller, int axis, std::uint64_t extent) const;

    Shape with_extent(int axis, std::int64_t extent) const;
    /// Those of elements that follow each other, row after row.
    PerAxis dense_strides() const {
        PerAxis strides{cols, 1};
        for (int axis = -3; axis >= -rank; --axis)
            strides.set(axis, strides[axis + 1] * (*this)[axis + 1]);
        return strides;
    }

    std::int64_t lines(Axis axis) const { return axis == Axis::per_row ? rows : cols; }
    std::int64_t line_length(Axis axis) const { return axis == Axis::per_row ? cols : rows; }

    bool operator==(const Shape& other) const {
        if (rank != other.rank || rows != other.rows || cols != other.cols) return false;
        for (int axis = -3; axis >= -rank; --axis)
            if ((*this)[axis] != other[axis]) return false;
        return true;
    }

private:
    Shape(std::uint8_t axes, std::int64_t height, std::int64_t width)
        : PerAxis{height, width}, size(height * width), rank(axes) {}
};

/// "5" or "2 x 3", for `text`.
std::string as_text(const Shape& shape);

/// "sizes differ: 5 and 4", after "gpu::" and `caller`.
[[noreturn]] void refuse_shapes(std::string_view caller, const Shape& a, const Shape& b,
                                std::string_view remedy = "");

} // namespace gpuvec
