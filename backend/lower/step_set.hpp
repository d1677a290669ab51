// The steps of a plan that is being made.
#pragma once

#include "base/arena.hpp"
#include "expr/node.hpp"
#include "ir/plan.hpp"

#include <algorithm>
#include <bit>
#include <bitset>

namespace gpuvec {

inline constexpr std::size_t usual_steps = 32;

/// Appends steps to a plan, except those that it already has.
class StepSet {
public:
    StepSet(Plan& plan, Arena& arena) : steps_(plan.steps), table_(&arena) {
        steps_.reserve(usual_steps);
    }

    [[gnu::always_inline]] std::uint32_t insert(const Step& step) {
        const bool may_be_known = seen_[digest_of(step)];
        const std::uint32_t index = append(step);
        return may_be_known ? merge_last() : index;
    }

    /// Even if there is an equal one.
    [[gnu::always_inline]] std::uint32_t append(const Step& step) {
        const std::size_t index = steps_.size();
        if (index == max_steps) refuse_large_expression();
        seen_[digest_of(step)] = true;
        // By its parts, so that `step` stays in registers. Copying it whole from the stack would
        // stall on the narrow stores that made it.
        Step& added = add_blank();
        added.kind = step.kind;
        added.op = step.op;
        added.type = step.type;
        added.arity = step.arity;
        added.operands = {step.operands[0], step.operands[1], step.operands[2]};
        added.bits = step.bits;
        added.stride = step.stride;
        added.width = step.width;
        added.pitch = step.pitch;
        added.jump = step.jump;
        return static_cast<std::uint32_t>(index);
    }

    const Step& operator[](std::uint32_t index) const { return steps_[index]; }

    /// The value of a step as it is now, whatever later steps write.
    std::uint32_t copy_of(std::uint32_t index) {
        return append({.kind = Kind::copy,
                       .type = bits_of(steps_[index].compute_type()),
                       .arity = 1,
                       .operands = {index}});
    }

private:
    static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    static constexpr int digest_bits = 9;

    [[gnu::always_inline]] static std::size_t digest_of(const Step& step) {
        const std::uint64_t reads = step.operands[0] + (std::uint64_t{step.operands[1]} << 16);
        return (step.bits + (reads << 8) + number(step.op)) * golden >> (64 - digest_bits);
    }

    [[gnu::flatten]] Step& add_blank() { return steps_.emplace_back(); }

    /// Drops the last step if there is an equal one. Returns the one that stays.
    [[gnu::noinline]] std::uint32_t merge_last() {
        const Step step = steps_.back();
        steps_.pop_back();
        if (const std::uint32_t known = find(step); known != no_step) return known;
        steps_.push_back(step);
        return static_cast<std::uint32_t>(steps_.size() - 1);
    }

    /// A short plan is quicker to scan than to index.
    std::uint32_t find(const Step& step) {
        if (steps_.size() <= 2 * usual_steps) {
            for (std::uint32_t index = 0; const Step& other : steps_) {
                if (other.bits == step.bits && other.has_structure_of(step)) return index;
                ++index;
            }
            return no_step;
        }
        return look_up(step);
    }

    std::uint32_t look_up(const Step& step) {
        if (2 * steps_.size() > table_.size()) {
            table_.assign(std::bit_ceil(4 * steps_.size()), no_step);
            indexed_ = 0;
        }
        for (; indexed_ < steps_.size(); ++indexed_) entry_for(steps_[indexed_]) = indexed_;
        return entry_for(step);
    }

    std::uint32_t& entry_for(const Step& step) {
        std::uint64_t hash = step.bits ^ (step.bits >> 32) ^ (number(step.op) << 48);
        hash = hash * golden + static_cast<std::uint64_t>(step.stride + step.pitch + step.width);
        for (const std::uint32_t operand : step.operands) hash = (hash + operand) * golden;
        for (std::size_t index = hash >> 32;; ++index) {
            std::uint32_t& entry = table_[index & (table_.size() - 1)];
            if (entry == no_step || steps_[entry] == step) return entry;
        }
    }

    std::pmr::vector<Step>& steps_;
    std::pmr::vector<std::uint32_t> table_;
    std::uint32_t indexed_ = 0;
    std::bitset<1 << digest_bits> seen_; ///< spares most new steps the search
};

} // namespace gpuvec
