// One piece of work for a device, with the memory that it reads and writes. Order between streams,
// recording and late errors all follow from those two lists, and work gets an address only by
// adding to one of them.
#pragma once

#include "base/arena.hpp"
#include "base/small_list.hpp"
#include "command/deferred.hpp"
#include "expr/leaf.hpp"
#include "ir/any_job.hpp"
#include "memory/late_errors.hpp"

namespace gpuvec {

class Command {
public:
    explicit Command(Device& device) : device_(device) { Deferred::finish_own(); }
    Command(const Command&) = delete;
    Command& operator=(const Command&) = delete;
    ~Command() {
        for (LeafUsers* users : held_.all()) users->fetch_sub(1, std::memory_order_release);
    }

    Device& device() const { return device_; }
    /// For its plans.
    Arena& arena() { return arena_; }

    /// The view of a leaf, as a HeldView that lasts as long as the command. So must the leaf.
    [[gnu::always_inline]] const View& hold(const Node& leaf) {
        return as_leaf(leaf).acquire(held_.add());
    }

    // Each gives the address of element 0. The buffer must live until the work is queued.
    template <class T = std::byte> const T* read(const View& view) { return add<T>(reads_, view); }
    template <class T = std::byte> const T* read(const Expr& leaf) { return read<T>(hold(*leaf)); }
    /// Expressions that read the view must have moved to a copy.
    template <class T = std::byte> T* write(const View& view) { return add<T>(writes_, view); }
    template <class T = std::byte> T* update(const View& view) {
        read(view);
        return write<T>(view);
    }
    /// The same as a step of a plan. See View::access.
    [[gnu::always_inline]] Step step(Kind kind, const View& view, std::int64_t first = 0,
                                     int component = 0) {
        return view.access(kind, kind == Kind::output ? write(view) : read(view), first, component);
    }
    /// For work that knows its addresses already.
    void add(const Accesses& accesses, std::shared_ptr<FaultSlot> slot = {});

    /// Where its kernels note a bad index.
    Fault* fault();
    /// What it reads goes to the application, so the calling thread gets the errors behind that.
    void reads_for_host() { errors_.is_for_host = true; }
    bool may_meet_errors() const { return errors_.concern({reads_.all(), {}}); }

    /// These two record the work if the thread is recording, and may be called again for more.
    /// False, having done nothing, if the plan does not fit a kernel.
    [[nodiscard]] bool try_run(const Plan& plan);
    void run(Job job);
    /// If the thread is recording, records a plan that does not fit. Its stand-ins must follow.
    void record_whole(const Plan& plan);

    /// Calls `work` with the calling thread's stream, for what cannot be recorded.
    template <class Work> void queue(const Work& work) {
        Stream& stream = device_.stream();
        const Accesses accesses = take_accesses();
        for (const Region& region : accesses.writes) region.buffer->memos().forget(region.range);
        const bool is_ordered = is_ordering();
        if (is_ordered) accesses.order_on(stream);
        if (errors_.concern(accesses)) {
            ErrorTracking tracking(errors_, stream, accesses);
            work(stream);
            tracking.note_written();
        } else {
            work(stream);
        }
        // Another thread has begun a stream meanwhile, and nothing tells that of these reads.
        if (!is_ordered && is_ordering()) stream.wait();
    }

private:
    template <class T> [[gnu::always_inline]] T* add(SmallList<Region>& list, const View& view) {
        if (view.shape.size > 0) ::new (&list.add()) Region(view.region());
        return reinterpret_cast<T*>(view.address());
    }

    /// Each read is looked at once, however many launches there are.
    Accesses take_accesses() {
        const std::span<const Region> reads = reads_.all();
        const Accesses accesses{reads.subspan(std::exchange(reads_taken_, reads.size())),
                                writes_.all()};
        if (Deferred::any()) Deferred::finish_for(accesses);
        return accesses;
    }

    Device& device_;
    Arena arena_;
    SmallList<Region> reads_, writes_;
    SmallList<LeafUsers*> held_;
    std::size_t reads_taken_ = 0;
    CommandErrors errors_;
};

} // namespace gpuvec
