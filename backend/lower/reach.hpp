// How a plan reaches elements that are not evenly spaced. A step follows the strides of up to three
// merged axes. Any other array is gathered, at offsets that the plan works out from the position.
#pragma once

#include "lower/step_set.hpp"

namespace gpuvec {

enum class Reach : std::uint8_t {
    strides, ///< wherever a step can follow them. The backend may refuse the plan
    offsets, ///< but for arrays whose strides every kernel can follow
};

/// Whether a step of `plan` can have the layout. If it needs planes, the plan gets those.
[[gnu::noinline]] bool can_follow(Plan& plan, const Layout& layout, Reach reach);

/// The step that gives each element's offset in an uneven layout.
[[gnu::noinline]] std::uint32_t add_offsets(StepSet& steps, Plan& plan, const Layout& layout,
                                            Type type, Reach reach);
/// Once its steps are complete: a plan with a pitched position needs planes, if only one.
[[gnu::noinline]] void settle_planes(Plan& plan);

/// The step that reads one `component` of the view by offsets, if element 0 is `at` that address.
[[gnu::noinline]] std::uint32_t add_by_offsets(StepSet& steps, const Plan& plan, const View& view,
                                               const std::byte* at, int component);

} // namespace gpuvec
