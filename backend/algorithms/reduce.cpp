#include "algorithms/reduce.hpp"

#include "algorithms/folded.hpp"

namespace gpuvec {
namespace {

/// The elements at a time of an expression that is too long to fuse, and so must be stored.
constexpr std::int64_t stored_strip = std::int64_t{1} << 20;
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// The state of a value that is not empty.
Ref<Buffer> reduce(const Call& call, const Folded& folding) {
    const std::span values(&folding.value, 1);
    const std::int64_t size = folding.value->shape.size;
    const std::int64_t strip =
        size <= stored_strip || can_stage(call, values) ? ReduceJob::most_elements : stored_strip;
    const std::int64_t strips = (size + strip - 1) / strip;
    const std::int64_t bytes = state_bytes(folding.fold, folding.lane);
    Ref<Buffer> states = Buffer::allocate(call.device, static_cast<std::uint64_t>(strips * bytes));
    for (std::int64_t first = 0; first < size; first += strip)
        with_staged(call, values, first, std::min(strip, size - first), [&](const Plan& plan) {
            void* state = states->data() + first / strip * bytes;
            run({ReduceJob{plan, folding.fold, folding.lane, first, state}}, call.device);
        });
    if (strips == 1) return states;
    Ref<Buffer> result = Buffer::allocate(call.device, static_cast<std::uint64_t>(bytes));
    run({CombineJob{folding.fold, folding.lane, states->data(), strips, result->data()}},
        call.device);
    return result;
}

/// A type narrower than the field gets its low bytes.
Expr field(const Ref<Buffer>& state, Type type, std::size_t byte = 0) {
    return make_leaf({state, type, Shape{}, static_cast<std::int64_t>(byte) / size_of(type)});
}

Bounds bounds_at(const Ref<Buffer>& state, Type type, std::size_t byte) {
    return {field(state, type, byte), field(state, type, byte + size_of(lane_of(type)))};
}

void require_elements(const Call& call, std::int64_t size) {
    if (size == 0) call.refuse("the operand is empty, so there is no answer");
}

void require_floating(const Call& call, Type type) {
    if (!is_floating(type)) call.refuse("the result needs a floating type, not ", name_of(type));
}

/// Computed now, or it would be again for every element that it is used with.
Expr settled(const Call& call, Expr value, Type type) {
    return call.in_memory(cast(std::move(value), type));
}

} // namespace

Expr total(const Call& call, Op op, Type type, Expr value) {
    require_combiner(call, op, type);
    if (value->shape.size == 0) return make_constant(type, identity_bits(op, type));
    return field(reduce(call, folded(op, type, std::move(value))), type);
}

Expr dot(const Call& call, Type type, Expr a, Expr b) {
    call.require_same_size(a->shape.size, b->shape.size);
    return total(call, Op::add, type, apply(Op::multiply, type, std::move(a), std::move(b)));
}

Expr mean(const Call& call, Type type, Expr value) {
    require_floating(call, type);
    const std::int64_t size = value->shape.size;
    if (size == 0) return constant(type, no_number);
    const bool is_exact =
        !is_floating(value->type) && size_of(value->type) <= 4 && size <= INT32_MAX;
    Expr sum = total(call, Op::add, is_exact ? Type::i64 : Type::f64, std::move(value));
    return settled(call, apply(Op::divide, Type::f64, std::move(sum), integer(size)), type);
}

Expr norm(const Call& call, Type type, Expr value) {
    require_floating(call, type);
    if (value->shape.size == 0) return make_constant(type, 0);
    const Expr wide = cast(std::move(value), Type::f64);
    return settled(call, apply(Op::sqrt, Type::f64, dot(call, Type::f64, wide, wide)), type);
}

Bounds bounds(const Call& call, Expr value, bool skips_nans) {
    require_elements(call, value->shape.size);
    const Type type = value->type;
    const Fold fold = skips_nans && is_floating(type) ? Fold::number_extremes : Fold::extremes;
    return bounds_at(reduce(call, {std::move(value), fold, lane_of(type)}), type, 0);
}

Expr place_of_bound(const Call& call, Expr value, bool greatest) {
    require_elements(call, value->shape.size);
    const Type type = value->type;
    Folded folding = folded(greatest ? Op::maximum : Op::minimum, type, std::move(value));
    folding.fold = Fold::first_least;
    return field(reduce(call, folding), Type::i64);
}

Expr any(const Call& call, Expr value) {
    if (value->shape.size == 0) return make_constant(Type::boolean, 0);
    return bounds(call, as_mask(std::move(value))).greatest;
}

Expr all(const Call& call, Expr value) {
    if (value->shape.size == 0) return make_constant(Type::boolean, 1);
    return bounds(call, as_mask(std::move(value))).least;
}

Expr equal(const Call& call, Type type, Expr a, Expr b) {
    if (a->shape != b->shape) return make_constant(Type::boolean, 0);
    return all(call, apply(Op::equal, type, std::move(a), std::move(b)));
}

Statistics::Statistics(const Call& call, Expr value)
    : call_(call), type_(value->type), size_(value->shape.size) {
    if (size_ > 0) state_ = reduce(call, {std::move(value), Fold::moments, lane_of(type_)});
}

Bounds Statistics::bounds() const {
    require_elements(call_, size_);
    return bounds_at(state_, type_, offsetof(folds::Moments<double>, range));
}

Expr Statistics::mean() const {
    if (size_ == 0) return rounded({});
    return rounded(combined(Op::divide, field(state_, Type::f64), integer(size_)));
}

Expr Statistics::variance(std::uint64_t ddof) const { return rounded(squares_over(ddof)); }

Expr Statistics::stddev(std::uint64_t ddof) const {
    Expr square = squares_over(ddof);
    return rounded(square ? apply(Op::sqrt, Type::f64, std::move(square)) : Expr{});
}

/// Null where there is no answer, which `rounded` turns into NaN.
Expr Statistics::squares_over(std::uint64_t ddof) const {
    if (ddof >= static_cast<std::uint64_t>(size_)) return {};
    return combined(Op::divide, field(state_, Type::f64, offsetof(folds::Moments<double>, squares)),
                    integer(size_ - static_cast<std::int64_t>(ddof)));
}

Expr Statistics::rounded(const Expr& value) const {
    const Type type = type_ == Type::f32 ? Type::f32 : Type::f64;
    return value ? settled(call_, value, type) : constant(type, no_number);
}

} // namespace gpuvec
