#include "exec/copy.hpp"

#include "exec/run.hpp"
#include "lower/planner.hpp"
#include "memory/overlap.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

/// Without its addresses.
TransposeJob as_transpose(const View& from, const View& to) {
    static_assert(TransposeJob::max_axes == max_rank);
    TransposeJob job{nullptr, nullptr, {}, 0, size_of(from.type), from.shape.size};
    const std::span axes(job.axes.data(), to.shape.rank);
    for (int axis = 0; CopiedAxis & each : axes) {
        --axis;
        each = {to.shape[axis], from.strides[axis], to.strides[axis]};
    }
    // GCC 12 warns of bounds in a plain sort of so short an array.
    std::ranges::partial_sort(axes, axes.end(), {},
                              [](const CopiedAxis& axis) { return std::abs(axis.to); });
    for (CopiedAxis* last = nullptr; CopiedAxis & each : axes) {
        const CopiedAxis next = std::exchange(each, {});
        if (next.extent == 1) continue;
        if (last && next.from == last->extent * last->from && next.to == last->extent * last->to)
            last->extent *= next.extent;
        else *(last = &axes[job.rank++]) = next;
    }
    return job;
}

void run(TransposeJob job, const View& from, const View& to, Command& command) {
    job.from = command.read(from);
    job.to = command.write(to);
    command.run({job});
}

} // namespace

bool try_transposing(const View& from, const View& to, Command& command) {
    if (from.shape.rank < 2 || from.shape != to.shape || from.shape.size == 0) return false;
    const TransposeJob job = as_transpose(from, to);
    // A plan reads what is repeated only once.
    const bool is_faster =
        job.is_of_matrix() ||
        (job.rank > 2 && job.size >= TransposeJob::worth_boxes &&
         std::ranges::count(std::span(job.axes.data(), job.rank), 0, &CopiedAxis::from) == 0);
    if (!is_faster || may_overlap(from, to)) return false;
    run(job, from, to, command);
    return true;
}

void copy(const View& from, const View& to) {
    Command command(to.device());
    if (try_transposing(from, to, command)) return;
    const Planned planned = make_plan(from, to, command);
    if (!planned.needs_temporary) run(planned.plan, command);
    else if (to.shape.size > 0) run(as_transpose(from, to), from, to, command);
}

} // namespace gpuvec
