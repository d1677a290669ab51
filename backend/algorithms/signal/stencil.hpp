// What all filters share: a window that slides over an array. A window is a shape of the array's
// rank, with 1 along the axes that it does not span. Only whole windows give a result.
#pragma once

#include "algorithms/fields.hpp"
#include "algorithms/index/gather.hpp"
#include "base/rounding.hpp"
#include "expr/rearrange.hpp"

#include <functional>

namespace gpuvec {

/// Far past any filter's, and short enough to refuse before the work of one that is longer.
inline constexpr std::int64_t max_window_extent = std::int64_t{1} << 24;

/// Throws if `extent` is 0 or too large. `what` names it.
std::int64_t checked_extent(const Call& call, std::uint64_t extent, std::string_view what);

/// Throws if a window of `size` elements is longer than that axis.
void require_window_within(const Call& call, std::uint64_t size, const Shape& array, int axis);

/// A window along one axis of such an array.
Shape window_along(const Shape& array, int axis, std::int64_t extent);
/// The shape of the results.
Shape places_of(const Shape& window, const Shape& array);

/// The part of that shape which begins at `first`.
IndexMap box(const PerAxis& first, const Shape& shape);

/// The elements that a boundary rule adds round an array.
struct Halo {
    PerAxis before, after;

    /// For a result of the array's own shape, as in scipy.ndimage.
    static Halo centring(const Shape& window);
};

Expr lazily_padded(const Call& call, Expr value, const Halo& halo, const Outside& outside);
/// A read through a boundary rule is a gather, which only a GPU does at the speed of a slice.
bool has_fast_gathers(const Call& call);
/// With more reads of each element, storing the padding costs less than working it out.
std::int64_t max_gathers(const Call& call);
/// For a value that is read so many times. Unless those are few, it is stored with its halo, so
/// that each read is a plain slice.
Expr padded(const Call& call, const Expr& value, const Halo& halo, const Outside& outside,
            std::int64_t reads);

/// Elements of a window are numbered row by row.
PerAxis coordinates_in(const Shape& window, std::int64_t number);
/// Of each window, the element with that number.
Expr element_of_windows(const Expr& value, const Shape& window, std::int64_t number);

/// In the real `type`. `weight(number)` has rank 0, or is null to leave that element out.
Expr weighted_sum(const Call& call, Type type, const Expr& value, const Shape& window,
                  const std::function<Expr(std::int64_t)>& weight, const Expr& start = {});

/// For work whose temporaries would outgrow the array: `compute` takes overlapping pieces of about
/// `max_size` elements, and gives the results of their windows.
Expr in_pieces(const Call& call, Type type, const Expr& value, const Shape& window,
               std::int64_t max_size, const std::function<Expr(const Expr&)>& compute);

/// Reads a stored array by where its windows begin, and by their elements' distances from there.
struct WindowTable {
    WindowTable(const Call& call, const Expr& value, const Shape& window);

    Expr at(const Term& offsets) const { return gather_inside(elements, offsets); }

    Expr elements;
    Term starts, distances;
};

} // namespace gpuvec
