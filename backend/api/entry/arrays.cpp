// C entry points: arrays, and reading and writing elements.
#include "api/arguments.hpp"
#include "exec/evaluate.hpp"
#include "exec/transfer.hpp"
#include "expr/convert.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

gpuvec_layout described(Type type, const Shape& shape, Device* device) {
    const auto size = static_cast<uint64_t>(shape.size);
    return {0, static_cast<int32_t>(type), shape.rank, size, size, to_handle(device), nullptr, {},
            {}};
}

/// Refuses more than `room` axes. `extents` and `strides` are optional. Returns the array's
/// elements, if the operand has any.
const View* describe(const gpuvec_operand* operand, gpuvec_layout* layout, int room,
                     uint64_t* extents, int64_t* strides) {
    gpuvec_layout& out = required_struct(layout, "layout");
    const auto write = [&](gpuvec_layout found, const Shape& shape, const PerAxis& steps) {
        if (shape.rank > room)
            fail(GPUVEC_LIMIT_EXCEEDED, "gpuvec_describe: a rank of ", shape.rank,
                 " is past its limit of ", room, "; use gpuvec_describe_axes");
        for (int index = 0, axis = -shape.rank; axis < 0; ++index, ++axis) {
            if (extents) extents[index] = static_cast<uint64_t>(shape[axis]);
            if (strides) strides[index] = steps[axis];
            if (index >= GPUVEC_MAX_RANK) continue;
            found.shape[index] = static_cast<uint64_t>(shape[axis]);
            found.strides[index] = steps[axis];
        }
        found.struct_size = out.struct_size;
        out = found;
    };
    if (required(operand, "operand").kind != GPUVEC_OPERAND_ARRAY) {
        const Expr value = operand->kind == GPUVEC_OPERAND_EXPR
                               ? Expr::share(unnoted_node_of(operand->as.expr, "operand.as.expr"))
                               : to_expr(operand);
        write(described(value->type, value->shape, value->device), value->shape, {});
        return nullptr;
    }
    const Array& array = unnoted_array_of(operand->as.array, "operand.as.array");
    const View& view = array.view();
    if (array.is_empty_scalar()) {
        write(described(view.type, {}, nullptr), {}, {});
        return nullptr;
    }
    gpuvec_layout found = described(view.type, view.shape, &view.device());
    found.capacity = static_cast<uint64_t>(array.capacity());
    write(found, view.shape, view.strides);
    return &view;
}

/// Deferred work must not be what keeps a large array's memory.
void let_go_of(Buffer& buffer) {
    constexpr std::uint64_t large = 1 << 20;
    if (buffer.use_count() > 1 || !buffer.readers().any || buffer.bytes() < large) return;
    const CallScope scope;
    quietly(Deferred::finish_own);
}

} // namespace

gpuvec_status gpuvec_describe(const gpuvec_operand* operand, gpuvec_layout* layout) {
    return guarded([&] {
        const View* elements = describe(operand, layout, GPUVEC_MAX_RANK, nullptr, nullptr);
        if (!elements) return;
        Deferred::finish_own();
        Deferred::finish_for(*elements->buffer);
        elements->buffer->note_address_seen();
        layout->data = elements->address();
    });
}

gpuvec_status gpuvec_describe_axes(const gpuvec_operand* operand, gpuvec_layout* layout,
                                   uint64_t* shape, int64_t* strides) {
    return guarded_lightly([&] { describe(operand, layout, max_rank, shape, strides); });
}

gpuvec_status gpuvec_read(const gpuvec_operand* operand, uint64_t first, uint64_t count,
                          void* host) {
    return guarded([&] {
        const Expr value = to_expr(operand);
        require_within(value->shape.size, first, count);
        if (count == 0) return;
        require_host_array(host, value->type, static_cast<int64_t>(count), "host");
        download(host, *value, static_cast<int64_t>(first), static_cast<int64_t>(count),
                 device_for(*value));
    });
}

gpuvec_status gpuvec_peek(const gpuvec_operand* operand, uint64_t first, uint64_t count,
                          void* host) {
    std::optional<Error> owed;
    gpuvec_status status = guarded([&] {
        require_not_recording("gpuvec_peek");
        Device& device = device_for(*to_expr(operand));
        const Device::Claim claim(device);
        Engine& engine = device.engine();
        try {
            wait_and_raise(engine.main(), [&engine] { engine.wait(); });
        } catch (const Error& error) {
            owed = error;
        }
    });
    if (status == GPUVEC_OK) status = gpuvec_read(operand, first, count, host);
    if (owed) raise_at_next_wait(*owed);
    return status;
}

gpuvec_status gpuvec_read_rows(const gpuvec_operand* operand, void* host, int64_t pitch) {
    return guarded([&] {
        const Expr value = to_expr(operand);
        const HostRows rows = checked_rows(host, value->type, value->shape, pitch);
        if (value->shape.size > 0) download(rows, *value, 0, value->shape.size, device_for(*value));
    });
}

gpuvec_status gpuvec_write_rows(gpuvec_array* array, const void* host, int64_t pitch) {
    return guarded([&] {
        const View& view = array_of(array).view();
        upload(view, checked_rows(host, view.type, view.shape, pitch));
    });
}

gpuvec_status gpuvec_array_create(gpuvec_device* device, int32_t type, int32_t rank,
                                  const uint64_t* shape, gpuvec_array** array) {
    return guarded_into(array, "array", [&] {
        const Shape checked = checked_shape(rank > 2    ? "gpu::array"
                                            : rank == 2 ? "gpu::matrix"
                                                        : "gpu::vector",
                                            rank, shape);
        return to_handle(View::allocate(device_or_default(device), checked_type(type), checked),
                         Array::Role::owner);
    });
}

gpuvec_status gpuvec_array_from(gpuvec_device* device, int32_t type, const gpuvec_operand* value,
                                gpuvec_array** array) {
    return guarded_into(array, "array", [&] {
        const Expr source = to_expr(value);
        Device& target = device ? device_of(device) : device_for(*source);
        const bool crosses = source->device && source->device != &target;
        View result = crosses ? transfer(*cast(source, checked_type(type)), target)
                              : evaluate(*source, checked_type(type), target);
        result.shape.along = Axis::none;
        return to_handle(std::move(result), Array::Role::owner);
    });
}

gpuvec_status gpuvec_array_destroy(gpuvec_array* array) {
    return guarded_lightly([&] {
        if (!array) return;
        const std::unique_ptr<Array> destroyed(
            static_cast<Array*>(release_handle(entry_of(HandleKind::array, array, "array"))));
        if (Deferred::any()) let_go_of(*destroyed->view().buffer);
    });
}

gpuvec_status gpuvec_array_resize(gpuvec_array* array, uint64_t size, const gpuvec_operand* fill) {
    return guarded([&] {
        const bool keeps_nothing =
            size == 0 || (!fill && unnoted_array_of(array).view().shape.size == 0);
        (keeps_nothing ? replaced_array_of(array) : array_of(array))
            .resize(checked_size("resize", size), fill ? to_expr(fill).get() : nullptr);
    });
}

gpuvec_status gpuvec_array_reserve(gpuvec_array* array, uint64_t capacity) {
    return guarded([&] { array_of(array).reserve(checked_size("reserve", capacity)); });
}

gpuvec_status gpuvec_assign(gpuvec_array* array, const gpuvec_operand* value, uint32_t flags) {
    return guarded([&] {
        require_flags(flags, GPUVEC_ASSIGN_RESIZE | GPUVEC_ASSIGN_LAST_USE | GPUVEC_ASSIGN_AXIS);
        const Borrowed source(required(value, "value"));
        const Node& node = *source.node;
        Array& target = destination_of(array, node, flags);
        if (target.is_empty_scalar() && node.shape.rank == 0)
            target.rebind(evaluate(node, target.view().type,
                                   node.device ? *node.device : target.view().device()),
                          Array::Role::owner);
        else if ((flags & GPUVEC_ASSIGN_RESIZE) != 0)
            target.replace(node, source.is_last_use(flags), (flags & GPUVEC_ASSIGN_AXIS) != 0);
        else target.overwrite(node, source.is_last_use(flags));
    });
}

gpuvec_status gpuvec_write(gpuvec_array* array, const void* host, uint64_t count, uint32_t flags) {
    return guarded([&] {
        write_from_host(array_of(array), host, count, flags,
                        [host](const View& out) { upload(out, host); });
    });
}
