#include "cuda/codegen/call.hpp"

#include "cuda/common/reciprocal.hpp"

namespace gpuvec::cuda {
namespace {

Denominator denominator_of(std::uint32_t value, bool is_signed) {
    const bool is_negative = is_signed && static_cast<std::int32_t>(value) < 0;
    const std::uint32_t magnitude = is_negative ? 0 - value : value;
    const std::uint32_t sign = is_negative ? UINT32_MAX : value == 0 ? 0 : 1;
    if (magnitude < 2) return {value, sign, is_signed ? 1U : 0U, 0, 0};
    const Reciprocal reciprocal(magnitude, is_signed);
    return {value, sign, reciprocal.multiplier, 1, reciprocal.shift};
}

RoundKeys round_keys_of(std::uint64_t seed) {
    RoundKeys keys{};
    for (std::uint32_t round = 0; ops::RoundKey & key : keys.at)
        key = ops::round_key(seed, round++);
    return keys;
}

Tiled in_rows(const Step& step, const Plan& plan, const RowShape& rows) {
    const std::int64_t across = stride_of(step) * unit_of(step);
    const std::int64_t down =
        step.is_pitched() ? step.pitch * unit_of(step) : plan.row_length * across;
    return {step.touches_memory() || step.is_pitched() ? step.bits : 0, 0,
            static_cast<std::uint64_t>(down), static_cast<std::uint64_t>(across),
            static_cast<std::uint64_t>(across * rows.team)};
}

Order order_of(const Signed& program, const Skeleton& skeleton, bool goes_backwards,
               const Limits& limits) {
    const Plan& plan = program.plan;
    const std::int64_t tile_size =
        plan.holds_rows ? program.signature.rows.rows() * plan.row_length : skeleton.tile_size();
    const std::int64_t tiles = plan.size / tile_size;
    if (skeleton.prefetched_bytes == 0) return {goes_backwards, 0, 0};
    const std::int64_t ahead = 1 + limits.tiles_ahead(skeleton.prefetched_bytes * tile_size);
    return {goes_backwards, static_cast<std::uint32_t>(tiles > 2 * ahead ? tiles - ahead : 0),
            goes_backwards ? -ahead : ahead};
}

} // namespace

KernelCall::KernelCall(const Signed& program, const Skeleton& skeleton, bool goes_backwards,
                       const Limits& limits)
    : threads_(static_cast<unsigned>(skeleton.threads)) {
    if (program.tiler) {
        const int word_bytes = std::max(size_of(program.signature.combiner.type), 4);
        tiling_ = program.tiler->tiling_for({word_bytes, skeleton.items}, 1 << skeleton.levels);
        blocks_ = program.tiler->tiles_of(tiling_);
        add(tiling_);
    } else if (const Plan& plan = program.plan; plan.holds_rows) {
        blocks_ = blocks_for(plan.size / plan.row_length, program.signature.rows.rows());
        add(RowExtent{plan.size / plan.row_length, plan.row_length});
    } else {
        add_extent(program.plan, skeleton);
    }
    for_each_argument(program.signature,
                      [&](std::size_t clause, std::size_t index, Argument argument) {
                          add_argument(program, program.plan.steps[program.steps[clause]], index,
                                       argument, program.plan.fault);
                      });
    add(order_of(program, skeleton, goes_backwards, limits));
}

void KernelCall::add_extent(const Plan& plan, const Skeleton& skeleton) {
    const std::int64_t origin = origin_of(plan);
    // Spans may begin again at each row.
    const std::int64_t second = plan.row_length < plan.size ? plan.row_length : 0;
    const bool is_aligned = std::ranges::all_of(plan.steps, [&](const Step& step) {
        return !step.streams() || !step.is_contiguous() ||
               (step.address(origin) | step.address(origin + second)) %
                       std::min(skeleton.items * size_of(step.type), packet_bytes) ==
                   0;
    });
    blocks_ = blocks_for(plan.size - origin, skeleton.tile_size());
    add(Extent{plan.size, plan.first_position, origin, is_aligned});
}

void KernelCall::add_argument(const Signed& program, const Step& step, std::size_t index,
                              Argument argument, Fault* fault) {
    const Plan& plan = program.plan;
    const auto operand = [&](std::size_t which) { return plan.steps[step.operands[which]].bits; };
    const auto in_bytes = [&](std::int64_t elements) {
        return static_cast<std::uint64_t>(elements * size_of(step.type));
    };
    switch (argument) {
    case Argument::Word: return add(index == own_index ? step.bits : operand(index));
    case Argument::Contiguous: return add(Contiguous{step.bits});
    case Argument::Strided: return add(Strided{step.bits, in_bytes(step.stride)});
    case Argument::Pitched:
        return add(Pitched{step.bits, in_bytes(step.pitch), in_bytes(step.stride),
                           divisor_of(static_cast<ops::u64>(step.width))});
    case Argument::Tiled: {
        if (plan.holds_rows) return add(in_rows(step, plan, program.signature.rows));
        // NOLINTNEXTLINE(*-unchecked-optional-access): it is checked, and throws
        const Tiler2D& tiler = program.tiler.value();
        const Steps2D steps = with_item_step(tiler.steps_of(step), tiling_);
        return add(Tiled{tiler.start_of(step), tiler.plane_step_of(step), steps.down, steps.across,
                         steps.item_step});
    }
    case Argument::Table: {
        const auto report = reinterpret_cast<std::uintptr_t>(fault);
        return add(
            Table{operand(1) == 0 ? report : step.bits, in_bytes(step.stride), operand(1), report});
    }
    case Argument::Seed: return add(Seed{round_keys_of(step.bits), operand(0)});
    case Argument::RoundKeys: return add(round_keys_of(operand(1)));
    case Argument::Denominator:
        return add(denominator_of(static_cast<std::uint32_t>(operand(1)), is_signed(step.type)));
    }
}

} // namespace gpuvec::cuda
