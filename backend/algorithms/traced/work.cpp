#include "algorithms/traced/work.hpp"

#include "algorithms/lines.hpp"
#include "algorithms/staging.hpp"
#include "command/graph.hpp"
#include "lower/planner.hpp"

namespace gpuvec {
namespace {

/// Parameters of the types of `like`, numbered by their real parts.
Fields parameters_like(const Fields& like) {
    Fields parameters;
    for (std::size_t next = 0; const Expr& field : like)
        parameters.push_back(
            for_parts(field, [&](const Expr& part) { return make_parameter(part->type, next++); }));
    return parameters;
}

void add_outputs(Plan& finish, const Columns& outs, Command& command) {
    std::uint32_t stage = 0;
    for (const View& out : outs) {
        for (int part = 0; part < (is_complex(out.type) ? 2 : 1); ++part) {
            while (finish.steps[stage].kind != Kind::stage) ++stage;
            Step output = Step::access(Kind::output, out.type, command.write(out), 1, part);
            output.arity = 1;
            output.operands[0] = stage++;
            finish.steps.push_back(output);
        }
    }
}

/// Its parts, in memory if one kernel cannot compute them all.
Fields stageable(const Call& call, const Fields& value) {
    Fields parts = all_parts(value);
    if (parts.empty() || can_stage(call, parts)) return parts;
    return all_parts(leaves_of(stored_fields(call, value, common_shape(call.name, value))));
}

} // namespace

bool try_as_job(const Call& call, const TracedWork& work, const Columns& outs) {
    const Fields& result = recurs(work.form) ? work.start : work.operand;
    const Fields arguments = joined(result, work.operand);
    if (!call.device.stream().may_admit(work.form) ||
        all_parts(arguments).size() > TracedJob::max_parameters)
        return false;
    const Fields operand = stageable(call, work.operand), start = stageable(call, work.start);
    const Fields next = all_parts(work.function(parameters_like(arguments)));
    const Fields finished = all_parts(work.finish(parameters_like(result)));
    const Lines lines = lines_along(work.shape(), work.axis);

    const Device::Claim claim(call.device);
    Command command(call.device);
    std::array parts{make_part(operand, work.shape().size, command),
                     make_part(start, lines.count(), command), make_part(next, 1, command),
                     make_part(finished, 1, command)};
    add_outputs(parts[TracedJob::finish], outs, command);
    const TracedJob job{work.form, parts, lines, work.shape().size};
    // A graph is for many replays, and keeps what it has recorded.
    if (!call.device.stream().admits(job, Current<Graph>::get() != nullptr)) return false;
    command.run({job});
    return true;
}

} // namespace gpuvec
