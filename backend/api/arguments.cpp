#include "api/arguments.hpp"

#include "exec/evaluate.hpp"
#include "expr/constant.hpp"
#include "expr/convert.hpp"
#include "expr/sources.hpp"
#include "platform/host.hpp"

namespace gpuvec::api {
namespace {

/// Above this, asking the system about an array's memory costs nothing beside moving it.
constexpr std::uint64_t probed_bytes = std::uint64_t{1} << 20;

[[gnu::noinline]] void note_or_close(Recording& recording, const gpuvec_expr* handle) try {
    recording.expressions.note_made(handle);
} catch (...) {
    release_handle(entry_of(HandleKind::expr, handle, "expr"));
    throw;
}

/// A graph's result changes at each replay, so as with an array, a reader takes it as it is now.
[[gnu::noinline]] Expr current_value_of(const Node& result) { return make_leaf(*HeldView(result)); }

[[gnu::always_inline]] inline Expr value_of(const Node& node) {
    return node.is_graph_result ? current_value_of(node) : Expr::share(node);
}

[[gnu::always_inline]] inline Expr value_of(const Array& array) {
    const View& view = array.view();
    if (array.is_empty_scalar()) return cast(make_constant(Type::i32, 0), view.type);
    // The application may have written any byte there.
    if (view.type == Type::boolean && view.buffer->is_exposed())
        return cast(make_leaf(view.as_bytes()), Type::boolean);
    return make_leaf(view);
}

[[gnu::noinline]] Expr empty_value(std::int32_t type, std::int64_t rank) {
    if (rank < 1 || rank > max_rank)
        fail(GPUVEC_INVALID_ARGUMENT, "an empty array cannot have a rank of ", rank);
    return full(checked_type(type), Shape::empty(static_cast<int>(rank)),
                make_constant(Type::i32, 0));
}

} // namespace

gpuvec_array* to_handle(View view, Array::Role role) {
    return to_handle(std::make_unique<Array>(std::move(view), role));
}

gpuvec_array* to_handle(std::unique_ptr<Array> array) {
    if (Recording* recording = Recording::current()) recording->arrays.note_made(*array);
    return open_owning<gpuvec_array>(HandleKind::array, std::move(array));
}

[[gnu::flatten]] gpuvec_expr* to_handle(Expr&& expr) {
    auto* handle =
        as_pointer<gpuvec_expr>(open_handle(HandleKind::expr, const_cast<Node*>(expr.get())));
    if (Recording* recording = Recording::current()) note_or_close(*recording, handle);
    expr.detach();
    return handle;
}

void assign_to_arrays(gpuvec_array* const* arrays, std::span<const Node* const> sources,
                      std::span<const Node* const> expiring, std::uint32_t flags) {
    std::vector<View> outs;
    for (const Node* source : sources) {
        const Array& target = unnoted_array_of(arrays[outs.size()], "arrays");
        const bool resizes = (flags & GPUVEC_ASSIGN_RESIZE) != 0 && target.is_owner();
        outs.push_back(resizes ? target.room_for(*source) : target.view());
    }
    Movable movable;
    for (std::size_t index = 0; index < outs.size(); ++index)
        movable[index] =
            destination_of(arrays[index], *sources[index], flags).can_leave(outs[index]);
    assign_together(outs, sources, expiring, movable);
    for (std::size_t index = 0; index < outs.size(); ++index)
        unnoted_array_of(arrays[index]).settle_in(std::move(outs[index]));
}

void require_flags(std::uint32_t flags, std::uint32_t known) {
    if ((flags & ~known) != 0) fail(GPUVEC_INVALID_ARGUMENT, "unknown flags: ", flags & ~known);
}

void require_host_array(const void* host, Type type, std::int64_t count, std::string_view name) {
    if (count == 0) return;
    if (!host) refuse_null(name);
    const auto first = reinterpret_cast<std::uintptr_t>(host);
    const auto bytes = static_cast<std::uint64_t>(count * size_of(type));
    if (first % size_of(part_of(type)) != 0)
        fail(GPUVEC_INVALID_ARGUMENT, "the argument `", name, "` is not aligned for ",
             name_of(type));
    if (bytes >= probed_bytes &&
        (first + bytes < first || !platform::is_readable(first + bytes - 1)))
        fail(GPUVEC_INVALID_ARGUMENT, "the argument `", name, "` cannot hold ", count,
             " elements of ", name_of(type), ": the process has no memory where they would end");
}

HostRows checked_rows(const void* host, Type type, const Shape& shape, std::int64_t pitch) {
    if (shape.rank != 2)
        fail(GPUVEC_INVALID_ARGUMENT, "copying rows: it needs a matrix, and the rank is ",
             shape.rank);
    const std::int64_t row_bytes = shape.cols * size_of(type);
    if (shape.size == 0) return host;
    if (!host) refuse_null("host");
    if (pitch > -row_bytes && pitch < row_bytes)
        fail(GPUVEC_INVALID_ARGUMENT, "copying rows: the pitch is ", pitch, " bytes, but a row of ",
             shape.cols, " ", name_of(type), " takes ", row_bytes);
    const std::int64_t longest = max_elements / shape.rows;
    if (pitch > longest || pitch < -longest)
        fail(GPUVEC_LIMIT_EXCEEDED, "copying rows: ", shape.rows, " rows with a pitch of ", pitch,
             " bytes are past the limit of 2^56 bytes");
    const std::int64_t reach = (shape.rows - 1) * pitch + (pitch > 0 ? row_bytes - 1 : 0);
    if (static_cast<std::uint64_t>(std::abs(reach)) >= probed_bytes &&
        !platform::is_readable(reinterpret_cast<std::uintptr_t>(host) + reach))
        fail(GPUVEC_INVALID_ARGUMENT, "the argument `host` cannot hold ", shape.rows,
             " rows with a pitch of ", pitch,
             " bytes: the process has no memory where they would end");
    return {host, row_bytes, shape.rows == 1 ? row_bytes : pitch};
}

Access checked_access(std::int32_t access) {
    if (access != GPUVEC_ACCESS_READ && access != GPUVEC_ACCESS_WRITE)
        fail(GPUVEC_INVALID_ARGUMENT, access, " is not a kind of access");
    return access == GPUVEC_ACCESS_READ ? Access::read : Access::write;
}

Type checked_type(std::int32_t type) {
    if (type < 1 || static_cast<std::size_t>(type) >= type_table.size())
        fail(GPUVEC_INVALID_ARGUMENT, type, " is not an element type");
    return static_cast<Type>(type);
}

Shape checked_shape(std::string_view caller, std::int32_t rank, const std::uint64_t* shape) {
    if (rank < 0) fail(GPUVEC_INVALID_ARGUMENT, caller, ": the rank is ", rank);
    if (rank == 0) return {};
    return Shape::checked(caller, {&required(shape, "shape"), static_cast<std::size_t>(rank)});
}

Expr to_expr(const gpuvec_operand* operand) {
    switch (required(operand, "operand").kind) {
    case GPUVEC_OPERAND_ARRAY: return value_of(array_of(operand->as.array, "operand.as.array"));
    case GPUVEC_OPERAND_EXPR: return value_of(node_of(operand->as.expr, "operand.as.expr"));
    case GPUVEC_OPERAND_EMPTY: return empty_value(operand->type, 1);
    case GPUVEC_OPERAND_EMPTY_MATRIX: return empty_value(operand->type, 2);
    case GPUVEC_OPERAND_EMPTY_ARRAY: return empty_value(operand->type, operand->as.i);
    case GPUVEC_OPERAND_VALUE: {
        const Type type = checked_type(operand->type);
        if (is_complex(type))
            return make_pair(constant(part_of(type), operand->as.z[0]),
                             constant(part_of(type), operand->as.z[1]));
        if (!is_integer(type)) return constant(type, operand->as.f);
        return constant(type, operand->as.u);
    }
    default: fail(GPUVEC_INVALID_ARGUMENT, operand->kind, " is not a kind of operand");
    }
}

} // namespace gpuvec::api
