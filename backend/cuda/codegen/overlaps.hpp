// The inputs of a stencil are one array at several offsets. Where one input's items are another's,
// a few places on, a thread loads them once for both. Needs no GPU.
#pragma once

#include "cuda/common/tiling_2d.hpp"

namespace gpuvec::cuda {

/// A *run* is a leading input and those that follow it.
struct Follower {
    std::uint16_t step, leader;
    std::uint16_t distance; ///< in items
};

/// Of a plan that stores. If they are too few to matter there are none. A thread's items must then
/// be neighbours: along a row or down a column, so this may choose another `tiler`.
std::vector<Follower> followers_of(const Plan& plan, std::optional<Tiler2D>& tiler);

} // namespace gpuvec::cuda
