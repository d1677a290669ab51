// Cutting a plan that is too large for one kernel into sub-kernels that fit.
#pragma once

#include "runtime/device.hpp"

#include <vector>

namespace gpuvec {

/// Values pass between sub-kernels through temporaries. A step that is `in_scratch` holds, in place
/// of an address, the bytes an element of all the temporaries before its own.
struct SubKernel {
    Plan plan{std::pmr::new_delete_resource()};
    std::vector<bool> in_scratch;
    std::vector<std::uint32_t> outputs; ///< the steps that are outputs of the whole plan
};

struct Split {
    std::vector<SubKernel> sub_kernels;
    std::int64_t scratch_per_element = 0;
    bool stands_in = false; ///< for a specialised kernel of the whole plan, until there is one
};

Split split_plan(const Plan& whole, const Stream& stream);

} // namespace gpuvec
