#include "memory/axes.hpp"

#include "base/error.hpp"
#include "base/rounding.hpp"

namespace gpuvec {
namespace {

template <class... Parts>
[[noreturn]] void refuse_axes(std::string_view caller, const Parts&... parts) {
    fail(GPUVEC_INVALID_ARGUMENT, "gpu::", caller, ": ", parts...);
}

template <class... Parts>
[[noreturn]] void refuse_subscript(const Shape& source, int axis, const Parts&... parts) {
    fail(GPUVEC_OUT_OF_RANGE, parts..., " is out of range on axis ", source.rank + axis,
         ": the shape is ", source);
}

std::int64_t checked_subscript(const Shape& source, int axis, const gpuvec_subscript& given) {
    const bool is_from_end = given.kind == GPUVEC_FROM_END;
    const std::int64_t lowest = is_from_end ? -source[axis] : 0;
    if (given.first < lowest || given.first >= lowest + source[axis])
        refuse_subscript(source, axis, "index ", given.first);
    return given.first - lowest;
}

/// Adds the axis that a range leaves, and returns its first index.
std::int64_t add_range(MapBuilder& map, const Shape& source, int axis,
                       const gpuvec_subscript& range) {
    if (range.step == 0) refuse_axes("range", "the step is 0; see gpu::broadcast_to to repeat");
    const std::int64_t extent = source[axis];
    const bool rises = range.step > 0;
    const auto refuse = [&] {
        const auto shown = [](std::int64_t end) { return end == GPUVEC_OPEN ? "{}" : text(end); };
        refuse_subscript(source, axis, "gpu::range(", shown(range.first), ", ", shown(range.last),
                         range.step == 1 ? "" : text(", ", range.step), ")");
    };
    const auto place_of = [&](std::int64_t end, std::int64_t open) {
        if (end == GPUVEC_OPEN) return open;
        if (end > extent || end < (rises ? -extent : -extent - 1)) refuse();
        return end < 0 ? end + extent : end;
    };
    const std::int64_t first = place_of(range.first, rises ? 0 : extent - 1);
    const std::int64_t last = place_of(range.last, rises ? extent : -1);
    const std::int64_t step = std::clamp(range.step, -max_elements, max_elements);
    const std::int64_t count =
        blocks_for(std::max<std::int64_t>(rises ? last - first : first - last, 0), std::abs(step));
    if (count > 0 && first == extent) refuse();
    map.add(static_cast<std::uint64_t>(count), PerAxis::on(axis, count > 1 ? step : 1));
    return first;
}

IndexMap permuted(const Shape& source, std::span<const std::int32_t> axes) {
    if (!axes.empty() && axes.size() != source.rank)
        refuse_axes("permute", axes.size(), " axes are named, and the rank is ", source.rank);
    const AxisSet each_once("permute", source.rank, axes);
    MapBuilder map("permute", source);
    for (int place = 0; place < source.rank; ++place)
        map.keep(axes.empty() ? -1 - place : checked_axis("permute", source.rank, axes[place]));
    return map.finish();
}

IndexMap with_axis_moved(const Shape& source, std::span<const std::int32_t> axes) {
    if (axes.size() != 2) refuse_axes("moveaxis", "it takes 2 axes, not ", axes.size());
    const int from = checked_axis("moveaxis", source.rank, axes[0]);
    const int to = checked_axis("moveaxis", source.rank, axes[1]);
    MapBuilder map("moveaxis", source);
    for (int place = -source.rank, next = place; place < 0; ++place) {
        if (next == from) ++next;
        map.keep(place == to ? from : next++);
    }
    return map.finish();
}

IndexMap flipped(const Shape& source, std::span<const std::int32_t> axes) {
    const AxisSet chosen("flip", source.rank, axes);
    IndexMap map = IndexMap::identity(source);
    for (int axis = -source.rank; axis < 0; ++axis) {
        if (!axes.empty() && !chosen.has(axis)) continue;
        map.origin.set(axis, source[axis] - 1);
        map.step(axis).set(axis, -1);
    }
    return map;
}

IndexMap expanded(const Shape& source, std::span<const std::int32_t> axes) {
    require_rank_within_limit("gpu::expand_dims", source.rank + axes.size());
    const int rank = source.rank + static_cast<int>(axes.size());
    const AxisSet chosen("expand_dims", rank, axes);
    MapBuilder map("expand_dims", source);
    for (int place = -rank, next = -source.rank; place < 0; ++place) {
        if (chosen.has(place)) map.add(1);
        else map.keep(next++);
    }
    return map.finish();
}

IndexMap squeezed(const Shape& source, std::span<const std::int32_t> axes) {
    const AxisSet chosen("squeeze", source.rank, axes);
    MapBuilder map("squeeze", source);
    for (int axis = -source.rank; axis < 0; ++axis) {
        if (!chosen.has(axis)) map.keep(axis);
        else if (source[axis] != 1)
            fail(GPUVEC_SIZE_MISMATCH, "gpu::squeeze: axis ", source.rank + axis,
                 " does not have size 1: the shape is ", source);
    }
    return map.finish();
}

} // namespace

int checked_axis(std::string_view caller, int rank, std::int32_t axis) {
    if (axis < -rank || axis >= rank)
        refuse_axes(caller, "there is no axis ", axis, ": the rank is ", rank);
    return axis < 0 ? axis : axis - rank;
}

AxisSet::AxisSet(std::string_view caller, int rank, std::span<const std::int32_t> axes) {
    for (const std::int32_t given : axes) {
        const int axis = checked_axis(caller, rank, given);
        if (has(axis)) refuse_axes(caller, "axis ", rank + axis, " is named twice");
        bits_.set(-1 - axis);
    }
}

void MapBuilder::add(std::uint64_t extent, PerAxis step) {
    if (rank_ < max_rank) {
        extents_[rank_] = extent;
        steps_[rank_] = std::move(step);
    }
    ++rank_;
}

IndexMap MapBuilder::finish(PerAxis origin) const {
    const std::string caller = text("gpu::", caller_);
    require_rank_within_limit(caller, rank_);
    IndexMap map(Shape::checked(caller, {extents_.data(), rank_}));
    map.origin = std::move(origin);
    std::reverse_copy(steps_.begin(), steps_.begin() + rank_, map.steps.begin());
    return map;
}

IndexMap subscripted(const Shape& source, std::span<const gpuvec_subscript> subscripts) {
    MapBuilder map("newaxis", source);
    PerAxis origin;
    int axis = -source.rank;
    for (const gpuvec_subscript& subscript : subscripts) {
        if (subscript.kind < GPUVEC_INDEX || subscript.kind > GPUVEC_NEWAXIS)
            fail(GPUVEC_INVALID_ARGUMENT, subscript.kind, " is not a kind of subscript");
        if (subscript.kind == GPUVEC_NEWAXIS) {
            map.add(1);
            continue;
        }
        if (axis == 0)
            fail(GPUVEC_INVALID_ARGUMENT, "there are more subscripts than axes: the rank is ",
                 source.rank);
        origin.set(axis, subscript.kind == GPUVEC_RANGE
                             ? add_range(map, source, axis, subscript)
                             : checked_subscript(source, axis, subscript));
        ++axis;
    }
    for (; axis < 0; ++axis) map.keep(axis);
    return map.finish(std::move(origin));
}

IndexMap arranged(const Shape& source, std::int32_t how, std::span<const std::int32_t> axes) {
    switch (how) {
    case GPUVEC_PERMUTE: return permuted(source, axes);
    case GPUVEC_MOVEAXIS: return with_axis_moved(source, axes);
    case GPUVEC_FLIP: return flipped(source, axes);
    case GPUVEC_EXPAND_DIMS: return expanded(source, axes);
    case GPUVEC_SQUEEZE: return squeezed(source, axes);
    default: fail(GPUVEC_INVALID_ARGUMENT, how, " is not a way to arrange axes");
    }
}

IndexMap broadcast_to(const Shape& source, const Shape& target) {
    IndexMap map(target);
    for (int axis = -1; axis >= -source.rank; --axis) {
        if (axis < -target.rank || (source[axis] != 1 && source[axis] != target[axis]))
            fail(GPUVEC_SIZE_MISMATCH, "gpu::broadcast_to: ", source, " does not broadcast to ",
                 target, ": from the last axis on, each must be equal or 1");
        if (source[axis] != 1) map.step(axis).set(axis, 1);
    }
    return map;
}

IndexMap windows(const Shape& source, std::uint64_t size, std::uint64_t hop, std::int32_t axis) {
    const int slid = checked_axis("windows", source.rank, axis);
    const auto extent = static_cast<std::uint64_t>(source[slid]);
    if (static_cast<std::int64_t>(hop) <= 0) refuse_axes("windows", "the hop is ", count_text(hop));
    if (size > extent)
        fail(GPUVEC_OUT_OF_RANGE, "gpu::windows: a window of ", count_text(size),
             " does not fit axis ", source.rank + slid, ": the shape is ", source);
    const std::uint64_t count = (extent - size) / hop + 1;
    MapBuilder map("windows", source);
    for (int each = -source.rank; each < 0; ++each) {
        if (each != slid) map.keep(each);
        else map.add(count, PerAxis::on(slid, count > 1 ? static_cast<std::int64_t>(hop) : 1));
    }
    map.add(size, PerAxis::on(slid, 1));
    return map.finish();
}

} // namespace gpuvec
