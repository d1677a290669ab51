// From an expression graph to a plan, whose memory goes into the lists of a command.
#pragma once

#include "command/command.hpp"
#include "lower/row_steps.hpp"

#include <optional>

namespace gpuvec {

struct Planned {
    Plan plan;
    /// It must not run: an output overlaps an input unsafely, or no step can follow its strides.
    bool needs_temporary = false;
};

/// Plans writing the elements of `value` from `first` on to `out`, which has the same type.
/// Equal subtrees are merged; no algebra is done.
Planned make_plan(const Node& value, std::int64_t first, const View& out, Command& command);

/// The same for all of several values. The outputs have one size, and are apart from each other.
Planned make_plan(std::span<const Expr> values, std::span<const View> outs, Command& command);

/// The same for a copy between views that are apart.
Planned make_plan(const View& from, const View& to, Command& command);

/// Plans handing `count` elements of each value, from `first` on, to a job. None if that does not
/// fit a kernel.
std::optional<Plan> make_staging_plan(std::span<const Expr> values, std::int64_t first,
                                      std::int64_t count, std::int64_t row_length,
                                      Command& command);

/// The same for a part of a TracedJob, of any length.
Plan make_part(std::span<const Expr> values, std::int64_t count, Command& command);

/// Plans the results of each row of `matrix`, together with assignments that read them. All
/// their values have that shape. None if those cannot share a pass, or gain nothing by it.
std::optional<Plan> make_row_plan(const Shape& matrix, std::span<const RowResult> results,
                                  std::span<const Expr> values, std::span<const View> outs,
                                  Command& command);

/// Where a placeholder's elements are.
struct Binding {
    const Node* placeholder;
    const void* data;
};

/// Plans writing `size` elements of the value's type at `out`, in host memory.
Plan make_host_plan(const Node& value, std::span<const Binding> bindings, void* out,
                    std::int64_t size, Command& command);

} // namespace gpuvec
