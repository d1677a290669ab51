// Plans that hold rows. Between two reductions a row goes through the steps block by block, and
// each block keeps its values in scratch of its own until the next.
#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {
namespace {

Combiner combiner_of(const Step& reduce) {
    return {static_cast<Reduction>(reduce.op), reduce.type};
}

std::int64_t rows_in_block(const Plan& plan) {
    return std::max<std::int64_t>(block_size / plan.row_length, 1);
}

} // namespace

/// Repeats a row's value for its elements, once one of those needs it.
void Schedule::spread(std::uint32_t index) {
    const std::optional<Location>& own = per_row_[index];
    if (!own || locations_[index].in_scratch) return;
    const auto* rows = std::pmr::polymorphic_allocator(&arena_).new_object<Pitched>(
        Pitched{plan_.row_length, 1, 0, INT64_MAX, 0});
    locations_[index] = idle_slot();
    each_block_.push_back({host_.kernels.load_rows[number(plan_.steps[index].compute_type())],
                           locations_[index],
                           {*own, Location{}, Location::fixed(rows)}});
}

bool Schedule::add_if_per_row(std::uint32_t index) {
    const Step& step = plan_.steps[index];
    const std::uint32_t first = step.operands[0];
    const auto is_per_row = [this](std::uint32_t operand) { return per_row_[operand].has_value(); };
    const auto is_even = [&](std::uint32_t operand) {
        const Step& source = plan_.steps[operand];
        return is_per_row(operand) || source.kind == Kind::constant ||
               (source.kind == Kind::input && !source.streams());
    };
    const auto in_rows = [this](std::uint32_t operand) {
        return per_row_[operand].value_or(locations_[operand]);
    };
    const auto new_room = [&](std::int64_t bytes) {
        const Location room{static_cast<std::uint64_t>(scratch_bytes_), 0, true};
        scratch_bytes_ += blocks_for(rows_in_block(plan_) * bytes, 64) * 64;
        return *(per_row_[index] = room);
    };
    per_row_.emplace_back();

    Call call{.out = {}, .is_per_row = true};
    if (step.kind == Kind::reduce) {
        spread(first);
        call.kernel = host_.kernels.reduction[number(step.op)][number(step.type)];
        call.out = new_room(accumulator_bytes(combiner_of(step)));
        call.in[0] = locations_[first];
        call.reduces = &step;
        release(first, index);
    } else if (step.kind == Kind::field) {
        call.kernel = host_.kernels.load[number(step.type)];
        call.out = new_room(size_of(step.type));
        call.in[0] = in_rows(first);
        call.in[0].start += number(step.op);
        call.extra = accumulator_bytes(combiner_of(plan_.steps[first])) / size_of(step.type);
    } else if (step.stores_per_row()) {
        call.kernel = host_.kernels.store[number(step.type)];
        call.out = {step.bits, 0, false, size_of(step.type)};
        call.in[0] = in_rows(first);
        call.extra = 1;
    } else if (step.kind == Kind::operation && std::ranges::all_of(step.reads(), is_even)) {
        call.kernel = call_for(step).kernel;
        call.out = new_room(size_of(step.compute_type()));
        std::ranges::transform(step.reads(), call.in.begin(), in_rows);
    } else {
        for (const std::uint32_t operand : step.reads()) spread(operand);
        return false;
    }
    each_block_.push_back(call);
    return true;
}

void Schedule::reduce_rows(const Call& call, int first_part, std::int64_t first,
                           std::int64_t rows) const {
    const Combiner combiner = combiner_of(*call.reduces);
    const std::int64_t length = plan_.row_length, bytes = accumulator_bytes(combiner);
    const auto at = [&](const Location& location, int piece) {
        return location.at(scratch_of(first_part + piece),
                           {first + piece * block_size, first / length});
    };
    if (pieces_ == 1) {
        for (std::int64_t row = 0; row < rows; ++row)
            call.kernel(at(call.out, 0) + row * bytes,
                        at(call.in[0], 0) + row * length * size_of(combiner.type), nullptr, nullptr,
                        length, 0);
        return;
    }
    std::array<reductions::LongMoments<ops::f64>, max_held_row / block_size> widest;
    auto* partials = reinterpret_cast<std::byte*>(widest.data());
    for (int piece = 0; piece < pieces_; ++piece)
        call.kernel(partials + piece * bytes, at(call.in[0], piece), nullptr, nullptr,
                    std::min(block_size, length - piece * block_size), piece * block_size);
    const Partials all{partials, 1, pieces_};
    reduce({nullptr, combiner, all, at(call.out, 0), pieces_}, all, host_);
    for (int piece = 1; piece < pieces_; ++piece)
        std::memcpy(at(call.out, piece), at(call.out, 0), static_cast<std::size_t>(bytes));
}

void Schedule::run_rows(int part, std::int64_t first_row, std::int64_t rows) const {
    const std::int64_t first = first_row * plan_.row_length, size = rows * plan_.row_length;
    for (auto begin = each_block_.begin();;) {
        const auto end = std::ranges::find_if(begin, each_block_.end(), &Call::reduces);
        for (int piece = 0; piece < pieces_; ++piece) {
            const int own = part * pieces_ + piece;
            const std::int64_t done = piece * block_size;
            fill_constants(own);
            for (const Call& call : std::span(begin, end))
                call.run(scratch_of(own), {first + done, first_row},
                         call.is_per_row ? rows : std::min(block_size, size - done));
        }
        if (end == each_block_.end()) return;
        reduce_rows(*end, part * pieces_, first, rows);
        begin = end + 1;
    }
}

int map_rows(const Plan& plan, const Host& host) {
    const std::int64_t at_once = rows_in_block(plan);
    const Schedule schedule(plan, host, at_once == 1 ? plan.row_length : 0);
    const auto run = [&](int part, std::int64_t begin, std::int64_t end) {
        for (std::int64_t row = begin; row < end; row += at_once)
            schedule.run_rows(part, row, std::min(at_once, end - row));
    };
    in_parts(schedule.parts(), plan.size / plan.row_length, run, at_once);
    return schedule.parts();
}

} // namespace gpuvec::cpu
