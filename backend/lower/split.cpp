#include "lower/split.hpp"

#include "base/arena.hpp"
#include "base/error.hpp"

#include <algorithm>
#include <unordered_map>

namespace gpuvec {
namespace {

/// Takes consecutive steps. Only computed steps and outputs belong to a sub-kernel: any other step
/// is repeated wherever it is read.
class Splitter {
public:
    explicit Splitter(const Plan& whole)
        : steps_(whole.steps), last_use_(last_uses(whole, std::pmr::new_delete_resource())),
          temporary_(steps_.size()) {}

    Split split(const Stream& stream) && {
        std::size_t length = 256;
        for (std::size_t begin = 0; begin < steps_.size();) {
            const std::size_t end = cut_near(begin, length);
            if (const Plan trial = make_sub_kernel(begin, end).plan;
                !trial.steps.empty() && !stream.fits(trial)) {
                if (end == cut_near(begin, 1)) refuse_loop(end - begin);
                length = (end - begin) * 3 / 4;
                continue;
            }
            assign_temporaries(begin, end);
            if (SubKernel sub_kernel = make_sub_kernel(begin, end); !sub_kernel.plan.steps.empty())
                split_.sub_kernels.push_back(std::move(sub_kernel));
            recycle_temporaries(begin, end);
            begin = end;
            length = std::min(length + length / 4 + 1, steps_.size());
        }
        return std::move(split_);
    }

private:
    /// The last cut within `length` steps that is not inside a loop, or else the first after.
    std::size_t cut_near(std::size_t begin, std::size_t length) const {
        std::size_t cut = begin;
        for (std::size_t end = begin, open_until = 0; end < steps_.size();) {
            if (steps_[end].kind == Kind::variable)
                open_until = std::max<std::size_t>(open_until, last_use_[end] + 1);
            if (++end > begin + length && cut > begin) break;
            if (end >= open_until) cut = end;
        }
        return cut;
    }

    [[noreturn]] static void refuse_loop(std::size_t steps) {
        fail(
            GPUVEC_LIMIT_EXCEEDED, "gpu::loop: with ", steps,
            " steps it is past the limit on one kernel's length, or on the values that it holds at "
            "once; make its body smaller, or run its rounds from the host with gpu::tie");
    }

    bool outlives(std::size_t index, std::size_t end) const {
        return steps_[index].is_computed() && last_use_[index] >= end;
    }

    Step temporary_access(Kind kind, std::size_t index) const {
        return {.kind = kind,
                .type = bits_of(steps_[index].compute_type()),
                .bits = temporary_[index],
                .stride = 1};
    }

    SubKernel make_sub_kernel(std::size_t begin, std::size_t end) const {
        SubKernel sub_kernel;
        const auto append = [&sub_kernel](const Step& step, bool in_scratch) {
            sub_kernel.plan.steps.push_back(step);
            sub_kernel.in_scratch.push_back(in_scratch);
            return static_cast<std::uint32_t>(sub_kernel.plan.steps.size() - 1);
        };
        Arena arena;
        std::pmr::unordered_map<std::size_t, std::uint32_t> local(&arena);
        const auto import = [&](std::uint32_t index) {
            const auto [entry, is_new] = local.try_emplace(index);
            const bool computed = steps_[index].is_computed();
            if (is_new)
                entry->second = append(
                    computed ? temporary_access(Kind::input, index) : steps_[index], computed);
            return entry->second;
        };
        for (std::size_t index = begin; index < end; ++index) {
            Step step = steps_[index];
            if (step.is_source()) continue;
            for (std::size_t i = 0; i < step.arity; ++i)
                step.operands[i] = import(step.operands[i]);
            local[index] = append(step, false);
            if (step.kind == Kind::output) sub_kernel.outputs.push_back(local[index]);
            if (!outlives(index, end)) continue;
            Step store = temporary_access(Kind::output, index);
            store.arity = 1;
            store.operands[0] = local[index];
            append(store, true);
        }
        return sub_kernel;
    }

    std::vector<std::uint64_t>& idle_for(std::size_t index) {
        return idle_[size_of(steps_[index].compute_type()) / 8];
    }

    void assign_temporaries(std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            if (!outlives(index, end)) continue;
            std::vector<std::uint64_t>& idle = idle_for(index);
            if (idle.empty()) {
                idle.push_back(static_cast<std::uint64_t>(split_.scratch_per_element));
                split_.scratch_per_element += size_of(steps_[index].compute_type());
            }
            temporary_[index] = idle.back();
            idle.pop_back();
        }
    }

    /// Only after the whole sub-kernel, so that none of its outputs is one of its inputs.
    void recycle_temporaries(std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            for (const std::uint32_t operand : steps_[index].reads()) {
                if (operand >= begin || !outlives(operand, begin) || last_use_[operand] >= end)
                    continue;
                idle_for(operand).push_back(temporary_[operand]);
                last_use_[operand] = operand; // it may be read twice
            }
        }
    }

    std::span<const Step> steps_;
    std::pmr::vector<std::uint32_t> last_use_;
    std::vector<std::uint64_t> temporary_;
    std::array<std::vector<std::uint64_t>, 2> idle_; ///< of 4 and of 8 bytes
    Split split_;
};

} // namespace

Split split_plan(const Plan& whole, const Stream& stream) {
    Split split = Splitter(whole).split(stream);
    split.stands_in = stream.can_join(whole);
    return split;
}

} // namespace gpuvec
