#include "runtime/recorded.hpp"

namespace gpuvec {

RecordedCommand::RecordedCommand(const Plan& plan) { keep(plan); }

RecordedCommand::RecordedCommand(const Job& job) {
    const auto kept = [this]<class Work>(const Work& work) -> Work {
        if constexpr (requires { work.plan->size; }) {
            Work copy = work;
            if (work.plan) copy.plan = &keep(*work.plan);
            return copy;
        } else if constexpr (std::is_same_v<Work, SelectJob>) {
            columns_.assign(work.columns.begin(), work.columns.end());
            return {keep(work.plan), columns_, work.capacity, work.count};
        } else if constexpr (std::is_same_v<Work, SortJob>) {
            sort_columns_.assign(work.columns.begin(), work.columns.end());
            return {sort_columns_, work.direction, work.size};
        } else if constexpr (std::is_same_v<Work, TracedJob>) {
            for (const Plan& part : work.parts) parts_.push_back(part.copy());
            return {work.form, parts_, work.lines, work.size};
        } else {
            static_assert(!requires { work.plan; } && !requires { work.columns; });
            return work;
        }
    };
    std::visit([&](const auto& work) { job_.emplace(Job{kept(work), job.fault}); }, job.work);
}

bool RecordedCommand::run(Stream& stream) const {
    if (job_) stream.run(*job_);
    return job_ || stream.try_run(plan_);
}

} // namespace gpuvec
