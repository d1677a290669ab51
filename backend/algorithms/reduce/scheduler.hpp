// Which reductions wait for the thread's next call, in a Batch.
#pragma once

#include "algorithms/reduce/batch.hpp"
#include "algorithms/reduce/combiners.hpp"

namespace gpuvec {

/// Lives for one call of the application's. Unless that is committed, it leaves nothing deferred.
class Scheduler {
public:
    Scheduler(const Call& call, const Node& operand);
    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;
    ~Scheduler();

    /// For the algorithms, which find it there.
    const Call& call() const { return call_; }

    // These two give where the result will be, or none if the caller must compute it now.
    std::optional<View> defer(const ReductionInput& input, std::int64_t bytes);
    std::optional<View> defer(const Expr& formula);
    /// The application is to have these accumulators as they are.
    void store(const Buffer& accumulators) const;

    void commit() const noexcept;

private:
    Batch* batch() const { return static_cast<Batch*>(held_.get()); }

    Call call_;
    Deferred::Held held_;
};

} // namespace gpuvec
