// A plan as kernel calls, step by step over blocks that stay in the first-level cache.
#pragma once

#include "base/arena.hpp"
#include "cpu/kernels.hpp"
#include "ir/plan.hpp"

#include <optional>
#include <utility>

namespace gpuvec::cpu {

/// Bounds a thread's scratch, which holds at most one block for each step.
inline constexpr std::size_t max_plan_steps = 1024;
/// More, because a loop cannot be split.
inline constexpr std::size_t max_looping_steps = 4096;
/// For a plan that holds rows, whose scratch has each step's block for a whole row.
inline constexpr std::size_t max_row_steps = 256;
inline constexpr std::int64_t max_held_row = std::int64_t{1} << 14;

/// What the CPU's work runs with.
struct Host {
    const Kernels& kernels;
    Fault* fault;
};

/// Contiguous arrays of a compute type are read and written where they are.
class Schedule {
public:
    /// With a `row_length`, no block may pass the end of a row, and rows count as contiguous.
    Schedule(const Plan& plan, const Host& host, std::int64_t row_length = 0);

    /// How many threads are worth waking. Each takes one part, numbered from 0.
    int parts() const { return parts_; }

    /// Computes the block from `first` on, in the scratch of `part`, and returns its length.
    std::int64_t run(int part, std::int64_t first) const {
        return run(part, first, block_at(first), each_block_.size());
    }
    /// The same, of fewer elements.
    void run_some(int part, std::int64_t first, std::int64_t count) const {
        run(part, first, count, each_block_.size());
    }
    /// The same, only as far as the first value that the plan stages.
    std::int64_t run_first_stage(int part, std::int64_t first) const {
        return run(part, first, block_at(first), first_stage_calls_);
    }

    /// For a plan that holds rows: so many of those, which fill no more than a block or are one.
    void run_rows(int part, std::int64_t first_row, std::int64_t rows) const;

    /// The elements of a staged value in the block that `part` has just run.
    const void* staged(std::size_t value, int part, std::int64_t first) const {
        return staged_[value].at(scratch_of(part), {first});
    }

    /// Asks for the elements that the block from `first` on will read or write where they are.
    void prefetch(std::int64_t first, std::int64_t count) const;

private:
    /// Where a block begins. Rows and planes count from position 0, if there is a row length.
    struct Start {
        std::int64_t element, row = 0, plane = 0;
    };

    /// Where a block is: in a thread's scratch, or in an array, where it moves with the block.
    struct Location {
        std::uint64_t start = 0;
        std::int64_t bytes_per_element = 0;
        bool in_scratch = false;
        std::int64_t row_jump = 0, plane_jump = 0; ///< in bytes

        static Location of(const Step& step) {
            return {step.bits, step.is_pitched() ? 0 : step.stride * size_of(step.type)};
        }
        static Location fixed(const void* data) { return {reinterpret_cast<std::uintptr_t>(data)}; }
        std::byte* at(const std::byte* scratch, const Start& block) const;
    };

    struct Call {
        Kernel kernel = nullptr; ///< null for the test or the end of a loop
        Location out;
        std::array<Location, 3> in{};
        std::uint64_t extra = 0;
        bool counts_positions = false;
        std::size_t jump = 0; ///< the call that a test or the end of a loop may go on with
        bool is_per_row = false;
        const Step* reduces = nullptr;

        void run(std::byte* scratch, const Start& first, std::int64_t count) const;
        bool jumps(std::byte* scratch, const Start& first, std::int64_t count) const;
    };

    std::byte* scratch_of(int part) const { return scratch_ + part * scratch_bytes_; }
    bool& has_constants(int part) const {
        return *reinterpret_cast<bool*>(scratch_of(part + 1) - 1);
    }
    /// Here, because one thread that filled them for all would take longer the more there are.
    void fill_constants(int part) const {
        if (once_.empty() || std::exchange(has_constants(part), true)) return;
        for (const Call& call : once_)
            call.run(scratch_of(part), {0}, std::min(block_size, plan_.size));
    }
    std::int64_t block_at(std::int64_t first) const {
        return std::min(block_size, plan_.size - first);
    }
    std::int64_t run(int part, std::int64_t first, std::int64_t count, std::size_t calls) const;

    Start start_at(std::int64_t first) const;
    bool is_contiguous(const Step& step) const {
        return step.stride == 1 && (step.width == 0 || step.width == row_length_);
    }
    bool is_direct(const Step& step) const {
        return step.touches_memory() && is_contiguous(step) && is_compute_type(step.type);
    }
    Location location_of(const Step& step) const;

    Location new_slot();
    Location idle_slot();
    Location place_for(std::uint32_t index);
    Call call_for(const Step& step);
    void add(std::uint32_t index);
    void add_control(std::uint32_t index);
    void release(std::uint32_t operand, std::uint32_t reader);

    // In rows.cpp.
    bool add_if_per_row(std::uint32_t index);
    void spread(std::uint32_t index);
    void reduce_rows(const Call& call, int first_part, std::int64_t first, std::int64_t rows) const;

    Arena arena_;
    const Plan& plan_;
    Host host_;
    std::int64_t row_length_;
    int parts_;
    int pieces_; ///< the blocks of a row that is held, each of which has a part's scratch
    std::pmr::vector<Call> once_{&arena_}, each_block_{&arena_};
    std::pmr::vector<Location> locations_, idle_{&arena_}, staged_{&arena_};
    std::pmr::vector<std::optional<Location>> per_row_{&arena_}; ///< of steps with a value a row
    std::pmr::vector<std::uint32_t> last_use_;
    std::pmr::vector<std::size_t> calls_before_{&arena_}; ///< for each step
    std::size_t first_stage_calls_ = 0;
    std::int64_t slot_bytes_ = 0;
    std::int64_t scratch_bytes_ = 0;
    std::byte* scratch_ = nullptr;
};

/// Runs a plan that has outputs. Returns the number of threads that shared the work.
int map(const Plan& plan, const Host& host);
/// The same for one that holds rows.
int map_rows(const Plan& plan, const Host& host);

} // namespace gpuvec::cpu
