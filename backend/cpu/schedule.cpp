#include "cpu/schedule.hpp"

#include "cpu/parallel.hpp"
#include "platform/prefetch.hpp"

#include <functional>
#include <utility>

namespace gpuvec::cpu {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::uint32_t never = UINT32_MAX;
constexpr std::int64_t short_block = 256;

/// The shortest row, if that is long enough to be a block. Otherwise 0.
std::int64_t row_length_for(const Plan& plan) {
    std::int64_t length = INT64_MAX;
    for (const Step& step : plan.steps)
        if (step.is_pitched()) length = std::min(length, step.width);
    return length == INT64_MAX || length < short_block || has_loop(plan) ? 0 : length;
}

/// The steps that an element takes, as far as that decides on threads.
std::int64_t work_of(const Plan& plan) {
    std::uint64_t rounds = 1;
    for (const Step& step : plan.steps)
        if (step.kind == Kind::loop) rounds = std::max(rounds, step.bits);
    return std::ssize(plan.steps) * static_cast<std::int64_t>(std::min<std::uint64_t>(rounds, 64));
}

/// A step waits for its own arrays while those of the others stand idle, which the processor's
/// prefetching does not make up for once they are many and outgrow the caches.
bool needs_prefetching(const Plan& plan) {
    constexpr std::int64_t cached_bytes = std::int64_t{32} << 20;
    int inputs = 0;
    std::int64_t bytes = 0;
    for (const Step& step : plan.steps) {
        if (step.kind != Kind::input || step.stride != 1) continue;
        ++inputs;
        bytes += size_of(step.type);
    }
    return inputs > 2 && plan.size > cached_bytes / bytes;
}

} // namespace

std::byte* Schedule::Location::at(const std::byte* scratch, const Start& block) const {
    const std::uint64_t moved =
        in_scratch ? reinterpret_cast<std::uintptr_t>(scratch)
                   : static_cast<std::uint64_t>(block.element * bytes_per_element +
                                                block.row * row_jump + block.plane * plane_jump);
    return reinterpret_cast<std::byte*>(start + moved); // NOLINT(performance-no-int-to-ptr)
}

Schedule::Start Schedule::start_at(std::int64_t first) const {
    if (row_length_ == 0) return {first};
    const std::int64_t position = plan_.first_position + first;
    return {first, position / row_length_, plan_.plane_size == 0 ? 0 : position / plan_.plane_size};
}

Schedule::Location Schedule::location_of(const Step& step) const {
    if (!step.is_pitched() || !is_contiguous(step)) return Location::of(step);
    const std::int64_t bytes = size_of(step.type);
    return {step.bits + static_cast<std::uint64_t>(plan_.first_position * bytes), bytes, false,
            (step.pitch - step.width) * bytes, step.jump * bytes};
}

void Schedule::prefetch(std::int64_t first, std::int64_t count) const {
    const Start block = start_at(first);
    for (const Step& step : plan_.steps) {
        if (!step.touches_memory() || !is_contiguous(step)) continue;
        const std::byte* elements = location_of(step).at(nullptr, block);
        for (std::int64_t byte = 0; byte < count * size_of(step.type); byte += cache_line)
            platform::prefetch(elements + byte);
    }
}

void Schedule::Call::run(std::byte* scratch, const Start& first, std::int64_t count) const {
    kernel(out.at(scratch, first), in[0].at(scratch, first), in[1].at(scratch, first),
           in[2].at(scratch, first), count,
           static_cast<std::int64_t>(counts_positions ? extra + first.element : extra));
}

/// A test has a condition, and the end of a loop has the counter as its result and the cap.
bool Schedule::Call::jumps(std::byte* scratch, const Start& first, std::int64_t count) const {
    if (extra == 0) {
        const auto* condition = reinterpret_cast<const std::uint32_t*>(in[0].at(scratch, first));
        return std::all_of(condition, condition + count, std::logical_not{});
    }
    auto* counter = reinterpret_cast<std::uint32_t*>(out.at(scratch, first));
    std::fill_n(counter, count, counter[0] + 1);
    return counter[0] < extra;
}

Schedule::Schedule(const Plan& plan, const Host& host, std::int64_t row_length)
    : plan_(plan), host_(host), row_length_(row_length),
      parts_(parts_for(plan.size, work_of(plan))),
      pieces_(plan.holds_rows ? static_cast<int>(blocks_for(plan.row_length, block_size)) : 1),
      locations_(plan.steps.size(), &arena_), last_use_(last_uses(plan, &arena_)) {
    each_block_.reserve(plan.steps.size());
    calls_before_.reserve(plan.steps.size());
    for (const Step& step : plan.steps)
        slot_bytes_ =
            std::max<std::int64_t>(slot_bytes_, block_size * size_of(step.compute_type()));
    for (std::uint32_t index = 0; index < plan.steps.size(); ++index)
        if (!plan.holds_rows || !add_if_per_row(index)) add(index);
    scratch_bytes_ += cache_line; // its last byte is `has_constants`
    scratch_ = static_cast<std::byte*>(
        arena_.allocate(static_cast<std::size_t>(scratch_bytes_ * parts_ * pieces_), cache_line));
    if (once_.empty()) return;
    for (int part = 0; part < parts_ * pieces_; ++part) has_constants(part) = false;
}

std::int64_t Schedule::run(int part, std::int64_t first, std::int64_t count,
                           std::size_t calls) const {
    std::byte* scratch = scratch_of(part);
    fill_constants(part);
    const Start block = start_at(first);
    for (std::size_t next = 0; next < calls;) {
        const Call& call = each_block_[next++];
        if (call.kernel) call.run(scratch, block, count);
        else if (call.jumps(scratch, block, count)) next = call.jump;
    }
    return count;
}

Schedule::Location Schedule::new_slot() {
    scratch_bytes_ += slot_bytes_;
    return {static_cast<std::uint64_t>(scratch_bytes_ - slot_bytes_), 0, true};
}

/// A value that the next step stores, and that nothing else reads, is computed into the array.
Schedule::Location Schedule::place_for(std::uint32_t index) {
    const Step& next = plan_.steps[index + 1];
    if (last_use_[index] == index + 1 && next.kind == Kind::output && is_direct(next))
        return location_of(next);
    return idle_slot();
}

Schedule::Location Schedule::idle_slot() {
    if (idle_.empty()) return new_slot();
    const Location index = idle_.back();
    idle_.pop_back();
    return index;
}

/// All but the locations of its result and of its operands.
Schedule::Call Schedule::call_for(const Step& step) {
    const Kernels& kernels = host_.kernels;
    const std::size_t type = number(step.type);
    const auto stride = static_cast<std::uint64_t>(step.stride);
    const auto first = static_cast<std::uint64_t>(plan_.first_position);
    if (step.is_pitched() && !(step.touches_memory() && is_contiguous(step))) {
        const auto* rows = std::pmr::polymorphic_allocator(&arena_).new_object<Pitched>(
            Pitched{step.width, step.pitch, step.stride,
                    step.jump == 0 ? INT64_MAX : plan_.plane_size / step.width, step.jump});
        return {(step.kind == Kind::position ? kernels.position_rows
                 : step.kind == Kind::input  ? kernels.load_rows
                                             : kernels.store_rows)[type],
                {},
                {Location::of(step), Location{}, Location::fixed(rows)},
                first,
                true};
    }
    switch (step.kind) {
    case Kind::constant: return {kernels.fill[type], {}, {}, step.bits};
    case Kind::position: return {kernels.position[type], {}, {}, first, true};
    case Kind::input: return {kernels.load[type], {}, {location_of(step)}, stride};
    case Kind::copy:
    case Kind::variable:
    case Kind::update: return {kernels.load[type], {}, {}, 1};
    case Kind::loop: return {kernels.fill[type], {}};
    case Kind::output: return {kernels.store[type], {}, {}, stride};
    case Kind::random:
        return {kernels.random[type],
                {},
                {Location{}, Location{}, Location::fixed(&step.bits)},
                first + plan_.steps[step.operands[0]].bits,
                true};
    case Kind::gather: {
        const Step& size = plan_.steps[step.operands[1]];
        const auto* table = std::pmr::polymorphic_allocator(&arena_).new_object<Table>(
            Table{Location::of(step).at(nullptr, {0}), step.stride, size.bits, host_.fault});
        return {kernels.gather[size_of(size.type) / 8][type],
                {},
                {Location{}, Location{}, Location::fixed(table)}};
    }
    default: return {kernels.operation[number(step.op)][type], {}};
    }
}

void Schedule::release(std::uint32_t operand, std::uint32_t reader) {
    if (last_use_[operand] != reader || !locations_[operand].in_scratch) return;
    idle_.push_back(locations_[operand]);
    last_use_[operand] = never;
}

void Schedule::add_control(std::uint32_t index) {
    const Step& step = plan_.steps[index];
    const std::uint32_t first = step.operands[0];
    if (step.kind == Kind::test) {
        each_block_.push_back({.out = {}, .in = {locations_[first]}});
    } else if (step.kind == Kind::repeat) {
        each_block_.push_back({.out = locations_[first],
                               .extra = plan_.steps[first].bits,
                               .jump = calls_before_[first] + 1});
        if (step.arity == 2) each_block_[calls_before_[step.operands[1]]].jump = each_block_.size();
        for (std::uint32_t earlier = 0; earlier < index; ++earlier) release(earlier, index);
    } else {
        Call call = call_for(step);
        call.out = step.kind == Kind::update ? locations_[step.operands[1]]
                                             : locations_[index] = idle_slot();
        call.in[0] = locations_[first];
        each_block_.push_back(call);
    }
    for (const std::uint32_t operand : step.reads()) release(operand, index);
}

void Schedule::add(std::uint32_t index) {
    const Step& step = plan_.steps[index];
    calls_before_.push_back(each_block_.size());
    if (step.controls_loop()) return add_control(index);
    if (step.kind == Kind::stage) {
        if (staged_.empty()) first_stage_calls_ = each_block_.size();
        staged_.push_back(locations_[step.operands[0]]);
        last_use_[step.operands[0]] = never;
        return;
    }
    if (step.kind == Kind::input && is_direct(step)) {
        locations_[index] = location_of(step);
        return;
    }
    Call call = call_for(step);
    if (step.kind == Kind::constant || (step.kind == Kind::input && !step.streams())) {
        locations_[index] = call.out = new_slot();
        last_use_[index] = never;
        return once_.push_back(call);
    }
    // The result is placed before the operands are let go: it may be wider than they are.
    locations_[index] = call.out = step.kind == Kind::output ? location_of(step) : place_for(index);
    for (std::size_t i = 0; const std::uint32_t operand : step.reads())
        call.in.at(i++) = locations_[operand];
    for (const std::uint32_t operand : step.reads()) release(operand, index);
    const bool already_stored =
        is_direct(step) && !call.in[0].in_scratch && call.in[0].start == call.out.start;
    if (!already_stored) each_block_.push_back(call);
}

int map(const Plan& plan, const Host& host) {
    const std::int64_t row_length = row_length_for(plan);
    const Schedule schedule(plan, host, row_length);
    const int parts = schedule.parts();
    const bool prefetches = needs_prefetching(plan);
    const std::int64_t ahead =
        row_length == 0 || row_length > block_size ? 2 * short_block : row_length;
    const auto spans = [&](int part, std::int64_t begin, std::int64_t end) {
        for (std::int64_t first = begin, count = 0; first < end; first += count) {
            count = std::min(prefetches ? short_block : block_size, end - first);
            if (row_length != 0)
                count = std::min(count, row_length - (plan.first_position + first) % row_length);
            if (prefetches) schedule.prefetch(first + ahead, count);
            schedule.run_some(part, first, count);
        }
    };
    // A block loops until its last element is done, and slow elements are often neighbours.
    const auto short_blocks_in_turn = [&](int part, std::int64_t /*begin*/, std::int64_t /*end*/) {
        for (std::int64_t first = part * short_block; first < plan.size;
             first += parts * short_block)
            schedule.run_some(part, first, std::min(short_block, plan.size - first));
    };
    if (has_loop(plan)) in_parts(parts, plan.size, short_blocks_in_turn);
    else in_parts(parts, plan.size, spans);
    return parts;
}

} // namespace gpuvec::cpu
