// A plan or a job that is kept, to be run later.
#pragma once

#include "ir/any_job.hpp"
#include "runtime/device.hpp"

#include <optional>

namespace gpuvec {

class RecordedCommand {
public:
    /// Unless it fits, its stand-ins follow it.
    explicit RecordedCommand(const Plan& plan);
    explicit RecordedCommand(const Job& job);
    RecordedCommand(const RecordedCommand&) = delete;
    RecordedCommand& operator=(const RecordedCommand&) = delete;

    /// False, having done nothing, if it is a plan that is too long.
    bool run(Stream& stream) const;
    bool is_stand_in() const { return plan_.is_stand_in; }
    void make_stand_in() { plan_.is_stand_in = true; }
    bool calls_library() const { return job_ && job_->calls_library(); }

private:
    const Plan& keep(const Plan& plan) { return plan_ = plan; }

    // What the job refers to.
    Plan plan_{std::pmr::new_delete_resource()};
    std::vector<Column> columns_;
    std::vector<SortColumn> sort_columns_;
    std::vector<Plan> parts_;
    std::optional<Job> job_;
};

} // namespace gpuvec
