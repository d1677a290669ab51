#include "cuda/codegen/trial.hpp"

#include "cuda/codegen/cost_model.hpp"
#include "ir/fault.hpp"

namespace gpuvec::cuda {
namespace {

/// Each loop with a condition gets that `share` of its cap. Its last round is then an index into a
/// `table` of as many elements, so a loop that has not ended by itself reports a fault.
Plan trial_of(const Plan& plan, double share, const std::byte* table) {
    Plan trial = plan;
    trial.is_stand_in = true;
    for (Step& step : trial.steps)
        if (step.kind == Kind::output)
            step = {.kind = Kind::copy,
                    .type = compute_type_of(step.type),
                    .arity = 1,
                    .operands = step.operands};
    for (const Step& end : plan.steps) {
        if (end.kind != Kind::repeat || end.arity < 2) continue;
        std::uint64_t& cap = trial.steps[end.operands[0]].bits;
        cap = 1 + static_cast<std::uint64_t>(share * static_cast<double>(cap - 1));
        Step check = Step::access(Kind::gather, Type::u8, table, 0);
        check.arity = 2;
        check.operands = {end.operands[0], static_cast<std::uint32_t>(trial.steps.size())};
        trial.steps.insert(trial.steps.end(), {Step{.type = Type::u32, .bits = cap}, check});
    }
    return trial;
}

} // namespace

bool ends_within(double microseconds, const Plan& plan, Stream& stream) {
    const auto release = [&stream](std::byte* memory) { stream.free(memory, sizeof(Fault)); };
    const std::unique_ptr<std::byte, decltype(release)> memory(stream.allocate(sizeof(Fault)),
                                                               release);
    Plan trial = trial_of(plan, microseconds / 2 / lost_microseconds(plan), memory.get());
    trial.fault = reinterpret_cast<Fault*>(memory.get());
    if (!memory || lost_microseconds(trial) > microseconds || !stream.fits(trial)) return false;
    Fault fault{};
    stream.start_upload(memory.get(), &fault, sizeof fault);
    static_cast<void>(stream.try_run(trial));
    stream.start_download(&fault, memory.get(), sizeof fault);
    stream.wait();
    return fault.source_and_limit == 0;
}

} // namespace gpuvec::cuda
