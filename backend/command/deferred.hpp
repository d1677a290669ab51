// Work that a thread has been given but has not queued yet, because its next call may share a pass
// with it. It is queued before that thread's next command, and before any that touches its results.
// So nothing can tell, but a clock.
#pragma once

#include "expr/node.hpp"

#include <functional>
#include <memory>
#include <mutex>

namespace gpuvec {

class Graph;

class Deferred {
public:
    Deferred(const Deferred&) = delete;
    Deferred& operator=(const Deferred&) = delete;
    virtual ~Deferred() = default;

    /// While it lives, no other thread finishes the work.
    class Held {
    public:
        Held() = default;
        explicit Held(std::shared_ptr<Deferred> work);

        /// Null if there is none, or it is finished.
        Deferred* get() const { return work_ && !work_->is_finished_ ? work_.get() : nullptr; }

    private:
        std::shared_ptr<Deferred> work_;
        std::unique_lock<std::recursive_mutex> lock_;
    };

    /// Whether any thread has some. Every statement asks. It acquires, since the caller may go on
    /// to read results that another thread has just finished.
    static bool any() { return count_.load(std::memory_order_acquire) != 0; }

    /// That of the calling thread.
    static Held own();
    /// Finishes its earlier work, and makes this its own.
    static Held adopt(std::shared_ptr<Deferred> work);

    /// Work that fails stays, as no thread's own, and is tried again when its results are needed.
    static void finish_own() {
        if (any()) finish(own());
    }
    static void finish_for(const Buffer& result);
    static void finish_for(const Accesses& accesses);
    /// Only the calling thread's may throw. That of a thread which is busy with it is left.
    static void finish_all();
    /// What belongs in `graph`, which the calling thread records.
    static void finish_recorded(const Graph& graph);

    /// True if it has finished the thread's work together with an assignment. A graph may need
    /// that by itself as well, from `assign`.
    static bool absorb(std::span<const View> outs, std::span<const Expr> values,
                       const std::function<void()>& assign);

    /// What it will read, and so release, before the thread's next command.
    virtual std::vector<const Node*> operands() const = 0;

protected:
    Deferred();

    std::uint64_t number() const { return number_; }
    Graph* graph() const { return graph_; }
    bool has_failed() const { return has_failed_; }

    virtual void queue() = 0;
    virtual bool queue_with(std::span<const View> outs, std::span<const Expr> values,
                            const std::function<void()>& assign) = 0;
    /// Its results are no longer awaited.
    virtual void clear() noexcept = 0;

private:
    static void finish(const Held& held);
    void close() noexcept;

    static inline std::atomic<std::size_t> count_{0};

    std::recursive_mutex mutex_;
    std::uint64_t number_;
    Graph* graph_; ///< that it belongs in
    bool is_finished_ = false, has_failed_ = false;
};

} // namespace gpuvec
