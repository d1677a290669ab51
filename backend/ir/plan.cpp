#include "ir/plan.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace gpuvec {

bool has_loop(const Plan& plan) { return std::ranges::any_of(plan.steps, &Step::controls_loop); }

std::pmr::vector<std::uint32_t> last_uses(const Plan& plan, std::pmr::memory_resource* memory) {
    std::pmr::vector<std::uint32_t> last(plan.steps.size(), memory);
    for (std::uint32_t index = 0; index < last.size(); ++index) {
        last[index] = index;
        for (const std::uint32_t operand : plan.steps[index].reads()) last[operand] = index;
        if (plan.steps[index].kind != Kind::repeat) continue;
        const std::uint32_t start = plan.steps[index].operands[0];
        for (const Step& step : std::span(plan.steps).subspan(start, index - start))
            for (const std::uint32_t operand : step.reads())
                if (operand < start) last[operand] = index;
    }
    return last;
}

std::string summary(const Plan& plan) {
    constexpr int max_named = 24;
    int inputs = 0;
    int operations = 0;
    std::string names;
    for (const Step& step : plan.steps) {
        if (step.kind == Kind::input) ++inputs;
        const bool is_named = step.kind == Kind::loop || step.kind == Kind::reduce ||
                              (step.is_computed() && step.kind != Kind::copy);
        if (!is_named || ++operations > max_named) continue;
        names += names.empty() ? ": " : " ";
        names += step.kind == Kind::gather   ? "gather"
                 : step.kind == Kind::random ? "random"
                 : step.kind == Kind::loop   ? "loop"
                 : step.kind == Kind::reduce ? "reduce"
                                             : info(step.op).name;
    }
    if (operations > max_named) names += text(" and ", operations - max_named, " more");
    return text(plan.size, " elements, ", inputs, inputs == 1 ? " input" : " inputs", names);
}

} // namespace gpuvec
