// C entry points: building expressions.
#include "api/arguments.hpp"
#include "exec/materialise.hpp"
#include "expr/apply.hpp"
#include "expr/constant.hpp"
#include "expr/convert.hpp"
#include "expr/sources.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

template <class Build> gpuvec_status build_into(gpuvec_expr** expr, Build build) {
    return guarded([&] {
        gpuvec_expr*& out = required(expr, "expr");
        out = to_handle(materialise_if_costly(build(), default_device));
    });
}

Op checked_op(int32_t number, int32_t count) {
    if (static_cast<std::size_t>(number) >= op_limit || !info(static_cast<Op>(number)).is_public)
        fail(GPUVEC_INVALID_ARGUMENT, number, " is not an operation");
    const auto op = static_cast<Op>(number);
    if (count != info(op).arity)
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::", info(op).name, ": it takes ", info(op).arity,
             " operands, not ", count);
    return op;
}

/// Whether it is made of masks by `& | ^` alone. C++ makes that an int, whose `~` is never 0.
bool joins_masks(const Node& value) {
    const Node* node = &value;
    while (node->kind == Kind::operation && node->type == Type::i32 &&
           is_one_of(node->op, Op::bit_and, Op::bit_or, Op::bit_xor)) {
        const bool is_first_mask = node->operands[0]->type == Type::boolean;
        if (!is_first_mask && node->operands[1]->type != Type::boolean) return false;
        node = node->operands[is_first_mask ? 1 : 0];
    }
    return node != &value && node->type == Type::boolean;
}

/// Arithmetic on floats mostly has its constants as doubles. Narrowing one here spares it a node.
[[gnu::always_inline]] inline Expr operand_of(Op op, int32_t type, const gpuvec_operand* operand) {
    const bool narrows = operand && operand->kind == GPUVEC_OPERAND_VALUE &&
                         operand->type == GPUVEC_F64 && type == GPUVEC_F32 && op <= Op::divide;
    return narrows ? constant(Type::f32, operand->as.f) : to_expr(operand);
}

/// The entry of an operation that nothing else refers to, as most temporaries are. No other thread
/// can reach it, so counting its references needs no atomic operation.
[[gnu::always_inline]] inline HandleEntry* entry_if_alone(const gpuvec_operand* operand) {
    if (!operand || operand->kind != GPUVEC_OPERAND_EXPR || Recording::current()) return nullptr;
    HandleEntry* entry = find_entry(HandleKind::expr, operand->as.expr);
    const auto* node = entry ? static_cast<const Node*>(entry->object) : nullptr;
    return node && node->kind == Kind::operation && node->use_count() == 1 ? entry : nullptr;
}

Expr applied(Op checked, int32_t type, std::array<Expr, 3>&& values) {
    const int count = info(checked).arity;
    if (checked == Op::bit_not && joins_masks(*values[0]))
        fail(GPUVEC_INVALID_ARGUMENT,
             "gpu::bit_not: ~ of masks would be -1 or -2, so never false; use !, && and ||");
    if (count > 1 && (values[0]->shape.rank > 1 || values[1]->shape.rank > 1 || count > 2))
        prepare_to_broadcast(info(checked).name, values);
    return apply(checked, checked_type(type), std::move(values[0]), std::move(values[1]),
                 std::move(values[2]));
}

// As one function, it looks up its thread's variables once.
[[gnu::flatten]] void release_expr(HandleEntry& entry, const gpuvec_expr* expr) {
    if (Recording* recording = Recording::current(); recording && entry.references == 1)
        recording->expressions.note_last_release(expr);
    release(static_cast<const Node*>(release_handle(entry)));
}

} // namespace

gpuvec_status gpuvec_apply(int32_t op, int32_t type, const gpuvec_operand* operands, int32_t count,
                           gpuvec_expr** expr) {
    return gpuvec_apply_releasing(op, type, operands, count, 0, expr);
}

gpuvec_status gpuvec_apply_releasing(int32_t op, int32_t type, const gpuvec_operand* operands,
                                     int32_t count, uint32_t released, gpuvec_expr** expr) {
    return guarded([&] {
        gpuvec_expr*& out = required(expr, "expr");
        const Op checked = checked_op(op, count);
        const auto arity = static_cast<std::size_t>(count);
        std::array<HandleEntry*, 3> alone{};
        std::array<Expr, 3> values;
        for (std::size_t i = 0; i < arity; ++i) {
            if ((released >> i & 1) != 0) alone[i] = entry_if_alone(operands + i);
            values[i] = alone[i] ? Expr::share_alone(*static_cast<const Node*>(alone[i]->object))
                                 : operand_of(checked, type, operands + i);
        }
        out = to_handle(
            materialise_if_costly(applied(checked, type, std::move(values)), default_device));
        for (std::size_t i = 0; i < arity; ++i) {
            if (alone[i]) {
                const auto* node = static_cast<const Node*>(release_handle(*alone[i]));
                if (!node->drop_alone()) release(node);
            } else if ((released >> i & 1) != 0 && operands[i].kind == GPUVEC_OPERAND_EXPR) {
                if (HandleEntry* entry = find_entry(HandleKind::expr, operands[i].as.expr))
                    release_expr(*entry, operands[i].as.expr);
            }
        }
    });
}

gpuvec_status gpuvec_convert(int32_t conversion, int32_t type, const gpuvec_operand* operand,
                             gpuvec_expr** expr) {
    return build_into(expr, [&] {
        if (conversion < GPUVEC_CAST || conversion > GPUVEC_BIT_CAST)
            fail(GPUVEC_INVALID_ARGUMENT, conversion, " is not a conversion");
        const auto convert = conversion == GPUVEC_CAST       ? cast
                             : conversion == GPUVEC_SATURATE ? saturate
                                                             : bit_cast;
        return convert(to_expr(operand), checked_type(type));
    });
}

gpuvec_status gpuvec_full(int32_t type, int32_t rank, const uint64_t* shape,
                          const gpuvec_operand* value, gpuvec_expr** expr) {
    return build_into(expr, [&] {
        return full(checked_type(type), checked_shape("gpu::full", rank, shape), to_expr(value));
    });
}

gpuvec_status gpuvec_iota(int32_t type, uint64_t size, const gpuvec_operand* start,
                          const gpuvec_operand* step, gpuvec_expr** expr) {
    return build_into(expr, [&] {
        return iota(checked_type(type), checked_size("gpu::iota", size), to_expr(start),
                    to_expr(step));
    });
}

gpuvec_status gpuvec_linspace(int32_t type, const gpuvec_operand* first, const gpuvec_operand* last,
                              uint64_t size, gpuvec_expr** expr) {
    return build_into(expr, [&] {
        return linspace(checked_type(type), *to_expr(first), *to_expr(last),
                        checked_size("gpu::linspace", size));
    });
}

gpuvec_status gpuvec_placeholder(int32_t type, uint64_t size, gpuvec_expr** expr) {
    return build_into(expr, [&] {
        return make_placeholder(checked_type(type), checked_size("gpu::host_transform", size));
    });
}

// Each reference to a handle is one to its node too, which tells an assignment who else can read
// it.
gpuvec_status gpuvec_expr_retain(const gpuvec_expr* expr) {
    return guarded_lightly([&] {
        if (!expr) return;
        HandleEntry& entry = entry_of(HandleKind::expr, expr, "expr");
        entry.references.fetch_add(1, std::memory_order_relaxed);
        static_cast<const Node*>(entry.object)->retain();
    });
}

gpuvec_status gpuvec_expr_release(const gpuvec_expr* expr) {
    return guarded_lightly([&] {
        if (expr) release_expr(entry_of(HandleKind::expr, expr, "expr"), expr);
    });
}
