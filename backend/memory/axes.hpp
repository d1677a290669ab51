// Index maps from NumPy's ways of naming axes and parts. Each throws where its arguments do not
// suit the source, with a message that begins with "gpu::" and `caller`.
#pragma once

#include "memory/index_map.hpp"

#include <bitset>

namespace gpuvec {

/// From NumPy's number of an axis to ours, which counts from the end.
int checked_axis(std::string_view caller, int rank, std::int32_t axis);

/// Some axes of an array.
class AxisSet {
public:
    AxisSet(std::string_view caller, int rank, std::span<const std::int32_t> axes);

    bool has(int axis) const { return bits_[-1 - axis]; }

private:
    std::bitset<max_rank> bits_;
};

/// Builds a map from the first axis of its result to the last.
class MapBuilder {
public:
    MapBuilder(std::string_view caller, const Shape& source) : caller_(caller), source_(source) {}

    /// Each element along the new axis is `step` further in the source.
    void add(std::uint64_t extent, PerAxis step = {});
    /// An axis of the source, whole.
    void keep(int axis) { add(static_cast<std::uint64_t>(source_[axis]), PerAxis::on(axis, 1)); }
    IndexMap finish(PerAxis origin = {}) const;

private:
    std::string_view caller_;
    const Shape& source_;
    std::size_t rank_ = 0;
    std::array<std::uint64_t, max_rank> extents_{};
    std::array<PerAxis, max_rank> steps_;
};

/// Axes that the subscripts do not reach stay whole.
IndexMap subscripted(const Shape& source, std::span<const gpuvec_subscript> subscripts);
/// `how` is GPUVEC_PERMUTE or its like.
IndexMap arranged(const Shape& source, std::int32_t how, std::span<const std::int32_t> axes);
inline IndexMap reversed_axes(const Shape& source) { return arranged(source, GPUVEC_PERMUTE, {}); }
IndexMap broadcast_to(const Shape& source, const Shape& target);
IndexMap windows(const Shape& source, std::uint64_t size, std::uint64_t hop, std::int32_t axis);

} // namespace gpuvec
