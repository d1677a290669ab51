#include "cpu/map.hpp"

#include "core/arena.hpp"
#include "platform/threads.hpp"

#include <algorithm>

namespace gpuvec::cpu {
namespace {

constexpr std::int64_t cache_line = 64;
constexpr std::int64_t block_size = 1024;
/// Elements times steps below which waking other threads costs more than it saves.
constexpr std::int64_t parallel_work = std::int64_t{1} << 17;

/// A block's place: in a thread's scratch, or in an array, where it moves with the block.
struct Place {
    std::uint64_t start = 0;
    std::int64_t bytes_per_element = 0;
    bool in_scratch = false;

    static Place of(const Step& step) { return {step.bits, step.stride * size_of(step.type)}; }

    std::byte* at(const std::byte* scratch, std::int64_t element) const {
        const std::uint64_t moved = in_scratch
                                        ? reinterpret_cast<std::uintptr_t>(scratch)
                                        : static_cast<std::uint64_t>(element * bytes_per_element);
        return reinterpret_cast<std::byte*>(start + moved); // NOLINT(performance-no-int-to-ptr)
    }
};

struct Call {
    Kernel kernel = nullptr;
    Place out;
    std::array<Place, 3> in{};
    std::int64_t extra = 0;
    bool counts_positions = false;

    void run(std::byte* scratch, std::int64_t first, std::int64_t count) const {
        kernel(out.at(scratch, first), in[0].at(scratch, first), in[1].at(scratch, first),
               in[2].at(scratch, first), count, counts_positions ? extra + first : extra);
    }
};

/// A plan as kernel calls. Contiguous arrays of a lane's type are read and written where they are.
class Schedule {
public:
    Schedule(const Plan& plan, const Kernels& kernels, Arena& arena)
        : plan_(plan), kernels_(kernels), once_(&arena), each_block_(&arena),
          places_(plan.steps.size(), &arena), last_use_(last_uses(plan, &arena)), idle_(&arena) {
        each_block_.reserve(plan.steps.size());
        for (const Step& step : plan.steps)
            slot_bytes_ = std::max<std::int64_t>(slot_bytes_, block_size * size_of(step.lane()));
        for (std::uint32_t index = 0; index < plan.steps.size(); ++index) add(index);
    }

    std::int64_t scratch_bytes() const { return scratch_bytes_; }

    void run(std::byte* scratch, std::int64_t begin, std::int64_t end) const {
        for (const Call& call : once_) call.run(scratch, 0, std::min(block_size, plan_.size));
        for (std::int64_t first = begin; first < end; first += block_size)
            for (const Call& call : each_block_)
                call.run(scratch, first, std::min(block_size, end - first));
    }

private:
    static bool is_direct(const Step& step) { return step.stride == 1 && is_lane(step.type); }

    Place new_slot() {
        scratch_bytes_ += slot_bytes_;
        return {static_cast<std::uint64_t>(scratch_bytes_ - slot_bytes_), 0, true};
    }

    /// A value that the next step stores, and that nothing else reads, is computed into the array.
    Place place_for(std::uint32_t index) {
        const Step& next = plan_.steps[index + 1];
        if (last_use_[index] == index + 1 && next.kind == Kind::output && is_direct(next))
            return Place::of(next);
        if (idle_.empty()) return new_slot();
        const Place place = idle_.back();
        idle_.pop_back();
        return place;
    }

    void add(std::uint32_t index) {
        const Step& step = plan_.steps[index];
        const std::size_t type = number(step.type);
        Call call;
        call.extra = step.stride;
        switch (step.kind) {
        case Kind::constant:
            call.kernel = kernels_.fill[type];
            call.extra = static_cast<std::int64_t>(step.bits);
            return add_invariant(index, call);
        case Kind::position:
            call.kernel = kernels_.position[type];
            call.extra = plan_.first_position;
            call.counts_positions = true;
            break;
        case Kind::input:
            call.kernel = kernels_.load[type];
            places_[index] = call.in[0] = Place::of(step);
            if (is_direct(step)) return;
            if (step.stride == 0) return add_invariant(index, call);
            break;
        case Kind::output: call.kernel = kernels_.store[type]; break;
        default: call.kernel = kernels_.operation[number(step.op)][type];
        }
        // The result is placed before the operands are let go: it may be wider than they are.
        call.out = step.kind == Kind::output ? Place::of(step) : place_for(index);
        places_[index] = call.out;
        for (std::size_t place = 0; const std::uint32_t operand : step.reads())
            call.in.at(place++) = places_[operand];
        for (const std::uint32_t operand : step.reads()) {
            if (last_use_[operand] != index || !places_[operand].in_scratch) continue;
            idle_.push_back(places_[operand]);
            last_use_[operand] = never;
        }
        const bool already_stored = step.kind == Kind::output && is_direct(step) &&
                                    !call.in[0].in_scratch && call.in[0].start == step.bits;
        if (!already_stored) each_block_.push_back(call);
    }

    void add_invariant(std::uint32_t index, Call call) {
        places_[index] = call.out = new_slot();
        last_use_[index] = never;
        once_.push_back(call);
    }

    static constexpr std::uint32_t never = UINT32_MAX;

    const Plan& plan_;
    const Kernels& kernels_;
    std::pmr::vector<Call> once_, each_block_;
    std::pmr::vector<Place> places_;
    std::pmr::vector<std::uint32_t> last_use_;
    std::pmr::vector<Place> idle_;
    std::int64_t slot_bytes_ = 0;
    std::int64_t scratch_bytes_ = 0;
};

int thread_count(const Plan& plan) {
    return plan.size >= parallel_work / std::ssize(plan.steps) ? platform::thread_limit() : 1;
}

} // namespace

int map(const Plan& plan, const Kernels& kernels) {
    Arena arena;
    const Schedule schedule(plan, kernels, arena);
    const int threads = thread_count(plan);
    auto* scratch = static_cast<std::byte*>(arena.allocate(
        static_cast<std::size_t>(threads * schedule.scratch_bytes() + 1), cache_line));
    if (threads == 1) {
        schedule.run(scratch, 0, plan.size);
        return 1;
    }

    const std::int64_t share =
        ((plan.size + threads - 1) / threads + block_size - 1) / block_size * block_size;
#pragma omp parallel for schedule(static)
    for (int part = 0; part < threads; ++part)
        schedule.run(scratch + part * schedule.scratch_bytes(), part * share,
                     std::min(plan.size, (part + 1) * share));
    return threads;
}

} // namespace gpuvec::cpu
