// A user's function on the CPU, for many arguments at once.
#pragma once

#include "cpu/schedule.hpp"
#include "ir/traced_job.hpp"

namespace gpuvec::cpu {

/// Elements of one field, as words of its size.
struct Words {
    std::byte* data;
    int bytes;

    Words from(std::int64_t index) const { return {data + index * bytes, bytes}; }
    void set(std::int64_t index, const Words& other, std::int64_t other_index) const {
        if (bytes == 4) std::memcpy(data + 4 * index, other.data + 4 * other_index, 4);
        else std::memcpy(data + 8 * index, other.data + 8 * other_index, 8);
    }
};

/// So many words for each of those steps.
inline std::vector<Words> words_for(std::span<const Step> steps, std::int64_t count, Arena& arena) {
    std::vector<Words> all;
    for (const Step& step : steps) {
        const int bytes = size_of(compute_type_of(step.type));
        all.push_back(
            {static_cast<std::byte*>(arena.allocate(static_cast<std::size_t>(count * bytes), 64)),
             bytes});
    }
    return all;
}

/// For a Schedule that one thread has to itself, and gives up to so many elements at a time.
inline Plan for_one_thread(const Plan& part, std::int64_t max_count) {
    Plan plan = part.copy();
    plan.size = max_count;
    return plan;
}

/// The function as a plan that reads its parameters from those words, and writes its results.
inline Plan bound(const Plan& function, std::span<const Words> parameters,
                  std::span<const Words> results, std::int64_t max_count) {
    Plan plan = for_one_thread(function, max_count);
    for (Step& step : plan.steps) {
        if (step.kind == Kind::parameter)
            step = Step::access(Kind::input, step.type, parameters[number(step.op)].data);
        if (step.kind != Kind::stage) continue;
        step.kind = Kind::output;
        step.stride = 1;
        step.bits = reinterpret_cast<std::uintptr_t>(results[step.bits].data);
    }
    return plan;
}

} // namespace gpuvec::cpu
