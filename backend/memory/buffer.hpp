// Bytes on a device, shared by the vectors, views and expressions that use them.
#pragma once

#include "base/current.hpp"
#include "base/epoch.hpp"
#include "base/ref.hpp"
#include "base/spin_lock.hpp"
#include "memory/late_errors.hpp"
#include "memory/memos.hpp"
#include "platform/fork.hpp"
#include "runtime/device.hpp"
#include "runtime/ordering.hpp"

#include <mutex>
#include <optional>

namespace gpuvec {

class Leaf;

/// The expression leaves that read a buffer: a write must first redirect them to a copy.
struct Readers {
    std::mutex redirecting; ///< a writer holds it while it moves leaves to a copy
    SpinLock mutex;         ///< guards the list
    Leaf* first = nullptr;
    std::atomic<bool> any{false}; ///< whether there is a first, for a look without the lock
    std::uint64_t idle_looks = 0; ///< by writes, at a crowd of them that they did not touch
};

/// Calls the application's function when it is destroyed, which is once.
class Deleter {
public:
    Deleter() = default;
    Deleter(void (*call)(void*), void* context) : call_(call), context_(context) {}
    Deleter(Deleter&& other) noexcept
        : call_(std::exchange(other.call_, nullptr)), context_(other.context_) {}
    ~Deleter() {
        if (!call_) return;
        const platform::ForkGuard fork_guard(platform::Activity::blocked);
        call_(context_);
    }

private:
    void (*call_)(void*) = nullptr;
    void* context_ = nullptr;
};

/// Memory of the application's that a buffer uses.
struct Import {
    Access access;
    Deleter deleter;
    /// If there is one, that stream waits for the last use. Otherwise the last owner does.
    std::shared_ptr<Timeline> owner_stream;
};

/// Lives while it has a counted reference or a reader. Readers are not counted: they take the lock
/// anyway, and a statement's cost on the host is largely its atomic operations.
class Buffer : public Counted {
public:
    static Ref<Buffer> allocate(Device& device, std::uint64_t bytes);
    /// With no memory until `take_memory`, which may never be needed.
    static Ref<Buffer> without_memory(Device& device, std::uint64_t bytes) {
        return Ref<Buffer>::adopt(new Buffer(device, bytes));
    }
    static Ref<Buffer> borrow(Device& device, std::byte* data, std::uint64_t bytes,
                              Import&& imported);
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer();

    void take_memory();
    /// Lets go of what the thread's deferred work holds. False if it has none.
    static inline std::atomic<bool (*)()> make_room{[] { return false; }};

    /// The number of the deferred work that is yet to write it, or 0. See command/deferred.hpp.
    std::uint64_t awaited() const { return awaited_.load(std::memory_order_acquire); }
    void await(std::uint64_t work) { awaited_.store(work, std::memory_order_release); }

    std::uint64_t epoch() const { return epoch_; }
    Device& device() const { return device_; }
    /// Work gets it from its Command, unless the buffer is scratch of that one launch.
    std::byte* address() const { return data_; }
    std::uint64_t bytes() const { return bytes_; }
    AddressRange range() const { return AddressRange::of(data_, bytes_); }
    Region region() { return {this, range(), true}; }
    bool is_read_only() const { return import_ && import_->access == Access::read; }
    bool is_borrowed() const { return import_ != nullptr; }
    /// Whether the application has had its address.
    bool is_exposed() const { return is_exposed_.load(std::memory_order_relaxed); }
    /// Counts the arrays on it that do not own it.
    void count_views(int change) { views_.fetch_add(change, std::memory_order_relaxed); }
    bool has_views() const { return views_.load(std::memory_order_relaxed) > 0; }
    Readers& readers() { return readers_; }
    Taints& taints() { return taints_; }
    Memos& memos() { return memos_; }

    /// Whether every write goes through a Command, or follows a request for the address.
    bool sees_every_write() const { return !import_ && !is_aliased() && !is_shared_; }
    /// Another library may write it from now on, without asking again.
    void note_shared() { is_shared_ = true; }

    /// The application may rely on its address, so its owner must stay.
    void note_address_seen() { is_address_seen_.store(true, std::memory_order_relaxed); }
    bool is_address_known() const {
        return import_ || is_address_seen_.load(std::memory_order_relaxed);
    }
    /// Whether nothing but expressions and so many `references` could tell if its owner left it.
    bool is_private_to(std::uint32_t references) const {
        return use_count() == references && !is_address_known();
    }

    /// Makes `stream` wait for what conflicts with the use, and remembers it.
    void order(Stream& stream, const Use& use);

    /// Whether another buffer has ever had some of the same memory. See memory/aliases.hpp.
    bool is_aliased() const { return is_aliased_.load(std::memory_order_acquire); }

    /// Whether expressions alone keep it alive.
    bool is_expression_only() const { return is_expression_only_.load(std::memory_order_relaxed); }
    static std::size_t live_expression_only() {
        return live_expression_only_.load(std::memory_order_relaxed);
    }
    static std::uint64_t expression_only_so_far() {
        return expression_only_so_far_.load(std::memory_order_relaxed);
    }

    friend void release(Buffer* buffer) noexcept;

private:
    friend class Aliases;

    Buffer(Device& device, std::uint64_t bytes) : device_(device), bytes_(bytes) {}
    void give_memory_back();
    void end_import();

    static inline std::atomic<std::size_t> live_expression_only_{0};
    static inline std::atomic<std::uint64_t> expression_only_so_far_{0};

    std::uint64_t epoch_ = Epoch::now();
    Device& device_;
    std::uint64_t bytes_;
    std::optional<Device::Claim> claim_;
    std::byte* data_ = nullptr;
    std::shared_ptr<Timeline> home_; ///< the stream that allocated it, unless that is the main one
    std::unique_ptr<Import> import_;
    Readers readers_;
    Memos memos_;
    std::atomic<bool> is_shared_{false}, is_address_seen_{false};
    Uses uses_;
    Taints taints_;
    std::atomic<std::uint64_t> awaited_{0};
    std::atomic<int> views_{0};
    std::atomic<bool> is_expression_only_{false}, is_exposed_{false}, is_aliased_{false};
};

} // namespace gpuvec
