#include "lower/reach.hpp"

namespace gpuvec {
namespace {

/// Below this, arithmetic on the position costs less than finding out whether a backend needs it.
constexpr std::int64_t worth_strided_positions = 4096;

std::uint32_t add_constant(StepSet& steps, Type type, std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    return steps.insert({.type = type, .bits = type == Type::u32 ? bits % (1ULL << 32) : bits});
}

/// From the position, in an unsigned type, since jumps may be negative. A reduction of lines knows
/// the row and the column, which spares divisions if the axes part between those.
std::uint32_t add_arithmetic(StepSet& steps, const Plan& plan, const Layout& layout, Type type) {
    const auto constant = [&](std::int64_t value) { return add_constant(steps, type, value); };
    const auto operate = [&](Op op, std::uint32_t a, std::uint32_t b) {
        return steps.insert({Kind::operation, op, type, 2, {a, b}});
    };
    const MergedAxes axes = layout.merged();
    std::uint32_t offset = layout.offset == 0 ? no_step : constant(layout.offset);
    const auto add_axes = [&](int begin, int end, const Step& position) {
        std::int64_t inner = 1;
        for (int axis = begin; axis < end; inner *= axes.extents[axis++]) {
            const std::int64_t factor = axis == begin ? axes.strides[axis] : axes.jump(axis);
            if (factor == 0) continue;
            std::uint32_t term = steps.insert(position);
            if (axis > begin) term = operate(Op::divide, term, constant(inner));
            if (factor != 1) term = operate(Op::multiply, term, constant(factor));
            offset = offset == no_step ? term : operate(Op::add, term, offset);
        }
    };
    int in_row = 0;
    std::int64_t length = 1;
    while (length < plan.row_length && in_row < axes.rank) length *= axes.extents[in_row++];
    if (length == plan.row_length && in_row > 0) {
        add_axes(0, in_row, {.kind = Kind::position, .type = type, .stride = 1, .width = length});
        add_axes(in_row, axes.rank,
                 {.kind = Kind::position, .type = type, .width = length, .pitch = 1});
    } else {
        add_axes(0, axes.rank, {.kind = Kind::position, .type = type});
    }
    return offset;
}

} // namespace

bool can_follow(Plan& plan, const Layout& layout, Reach reach) {
    const MergedAxes axes = layout.merged();
    if (axes.rank < 2) return true;
    if (axes.rank == 2)
        return reach == Reach::strides || plan.row_length == 0 ||
               plan.row_length == axes.extents[0];
    if (axes.rank > 3 || reach == Reach::offsets) return false;
    const std::int64_t plane_size = axes.extents[0] * axes.extents[1];
    if (plan.plane_size == 0) plan.plane_size = plane_size;
    return plan.plane_size == plane_size;
}

std::uint32_t add_offsets(StepSet& steps, Plan& plan, const Layout& layout, Type type,
                          Reach reach) {
    if (reach == Reach::offsets || plan.size < worth_strided_positions ||
        !can_follow(plan, layout, reach))
        return add_arithmetic(steps, plan, layout, bits_of(type));
    const MergedAxes axes = layout.merged();
    return steps.insert({.kind = Kind::position,
                         .type = type,
                         .bits = static_cast<std::uint64_t>(layout.offset),
                         .stride = axes.strides[0],
                         .width = axes.extents[0],
                         .pitch = axes.strides[1],
                         .jump = axes.rank == 3 ? axes.jump(2) : 0});
}

void settle_planes(Plan& plan) {
    const auto is_strided_position = [](const Step& step) {
        return step.kind == Kind::position && step.is_pitched();
    };
    if (plan.size < worth_strided_positions || plan.plane_size != 0) return;
    const auto position = std::ranges::find_if(plan.steps, is_strided_position);
    if (position == plan.steps.end()) return;
    // Rows of two lengths may be rows and planes.
    const auto other = std::ranges::find_if(plan.steps, [&](const Step& step) {
        return step.is_pitched() && step.width != position->width;
    });
    plan.plane_size =
        other == plan.steps.end() ? plan.size : std::max(other->width, position->width);
}

std::uint32_t add_by_offsets(StepSet& steps, const Plan& plan, const View& view,
                             const std::byte* at, int component) {
    const Layout span = view.span();
    const Type type = bits_of(index_type_for(std::max(span.shape.size, view.shape.size)));
    const std::int64_t first = view.offset - span.offset;
    Step gather =
        Step::access(Kind::gather, view.type, at - first * size_of(view.type), 1, component);
    gather.op = known_inside;
    gather.arity = 2;
    gather.operands[0] = add_arithmetic(steps, plan, {view.shape, first, view.strides}, type);
    gather.operands[1] = add_constant(steps, type, span.shape.size);
    return steps.insert(gather);
}

} // namespace gpuvec
