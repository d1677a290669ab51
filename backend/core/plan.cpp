#include "core/plan.hpp"

#include "core/error.hpp"

namespace gpuvec {

std::pmr::vector<std::uint32_t> last_uses(const Plan& plan, std::pmr::memory_resource* memory) {
    std::pmr::vector<std::uint32_t> last(plan.steps.size(), memory);
    for (std::uint32_t index = 0; index < last.size(); ++index) {
        last[index] = index;
        for (const std::uint32_t operand : plan.steps[index].reads()) last[operand] = index;
    }
    return last;
}

std::string summary(const Plan& plan) {
    constexpr int most_named = 24;
    int inputs = 0;
    int operations = 0;
    std::string names;
    for (const Step& step : plan.steps) {
        if (step.kind == Kind::input) ++inputs;
        if (!step.is_computed() || ++operations > most_named) continue;
        names += names.empty() ? ": " : " ";
        names += step.kind == Kind::gather   ? "gather"
                 : step.kind == Kind::random ? "random"
                                             : info(step.op).name;
    }
    if (operations > most_named) names += text(" and ", operations - most_named, " more");
    return text(plan.size, " elements, ", inputs, inputs == 1 ? " input" : " inputs", names);
}

} // namespace gpuvec
