#include "algorithms/staging.hpp"

#include "lower/planner.hpp"

namespace gpuvec {

bool can_stage(const Call& call, std::span<const Expr> values) {
    const Device::Claim claim(call.device);
    Command command(call.device);
    return make_staging_plan(values, 0, values[0]->shape.size, 0, command).has_value();
}

void run_staged(const Call& call, std::span<const Expr> values, std::int64_t first,
                std::int64_t count, const std::function<Job(Command&, const Plan&)>& job,
                std::int64_t row_length) {
    const auto try_use = [&](std::span<const Expr> staged, std::int64_t from) {
        const Device::Claim claim(call.device);
        Command command(call.device);
        const std::optional<Plan> plan =
            make_staging_plan(staged, from, count, row_length, command);
        if (plan) command.run(job(command, *plan));
        return plan.has_value();
    };
    if (try_use(values, first)) return;
    std::vector<Expr> computed;
    for (const Expr& value : values)
        computed.push_back(make_leaf(evaluate_part(*value, first, count, call.device)));
    if (!try_use(computed, 0))
        fail(GPUVEC_INTERNAL, "a plan that only loads does not fit a kernel");
}

bool try_fusing(const Call& call, const Expr& value,
                const std::function<Job(Command&, const Plan*)>& job) {
    if (is_contiguous_leaf(*value) || !is_compute_type(value->type)) return false;
    const Device::Claim claim(call.device);
    Command command(call.device);
    const std::optional<Plan> plan =
        make_staging_plan({&value, 1}, 0, value->shape.size, 0, command);
    if (!plan || !call.device.stream().can_fuse(*plan)) return false;
    command.run(job(command, &*plan));
    return true;
}

} // namespace gpuvec
