#include "cuda/codegen/background.hpp"

#include "platform/fork.hpp"
#include "platform/quiet_thread.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <utility>

namespace gpuvec::cuda {
namespace {

class Worker {
public:
    bool add(std::function<void()>& task) {
        const std::lock_guard lock(mutex_);
        if (is_stopping_ || tasks_.size() == max_tasks) return false;
        if (!thread_.joinable()) thread_ = platform::quiet_thread([this] { work(); });
        tasks_.push_back(std::move(task));
        changed_.notify_one();
        return true;
    }

    void stop() {
        std::deque<std::function<void()>> dropped; // destroyed with no lock held
        const std::lock_guard only_stopper(stop_mutex_);
        std::unique_lock lock(mutex_);
        if (!thread_.joinable()) return;
        dropped.swap(tasks_);
        is_stopping_ = true;
        changed_.notify_one();
        lock.unlock();
        thread_.join();
        lock.lock();
        is_stopping_ = false;
    }

private:
    static constexpr std::size_t max_tasks = 256;

    void work() {
        while (auto task = next()) {
            const platform::ForkGuard fork_guard;
            std::exchange(task, nullptr)();
        }
    }

    std::function<void()> next() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return is_stopping_ || !tasks_.empty(); });
        if (is_stopping_) return nullptr;
        auto task = std::move(tasks_.front());
        tasks_.pop_front();
        return task;
    }

    std::mutex stop_mutex_, mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_;
    std::thread thread_;
    bool is_stopping_ = false;
};

/// Never destroyed, because exit does not wait for its thread.
std::atomic<Worker*> current_worker{nullptr};

// A child has no such thread, and the locks may be held.
[[maybe_unused]] const bool child_starts_afresh =
    (platform::after_fork_in_child([] { current_worker = nullptr; }), true);

Worker& started_worker() {
    if (!current_worker) {
        auto* const fresh = new Worker;
        if (Worker* none = nullptr; !current_worker.compare_exchange_strong(none, fresh))
            delete fresh;
    }
    return *current_worker;
}

} // namespace

bool in_background(std::function<void()> task) {
    try {
        return started_worker().add(task);
    } catch (const std::system_error&) {
        return false; // no thread can be had
    }
}

void stop_background() {
    if (Worker* worker = current_worker) worker->stop();
}

} // namespace gpuvec::cuda
