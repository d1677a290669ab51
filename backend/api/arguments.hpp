// From the arguments of the C interface to checked objects of the core, and back.
#pragma once

#include "api/barrier.hpp"
#include "api/handles.hpp"
#include "api/open_loops.hpp"
#include "api/recording.hpp"
#include "api/registry.hpp"
#include "command/deferred.hpp"

namespace gpuvec::api {

// Each of these throws unless the handle is good. `name` is the argument's, for the message.
// A recording learns of the variables that it uses from them. The unnoted forms are for a look at
// the type and shape.
[[gnu::always_inline]] inline Array& unnoted_array_of(const gpuvec_array* array,
                                                      std::string_view name = "array") {
    return *static_cast<Array*>(entry_of(HandleKind::array, array, name).object);
}

[[gnu::always_inline]] inline Array& array_of(const gpuvec_array* array,
                                              std::string_view name = "array") {
    Array& found = unnoted_array_of(array, name);
    if (Recording* recording = Recording::current()) recording->arrays.note_read(found);
    return found;
}

/// For an array whose elements and shape no longer matter.
inline Array& replaced_array_of(const gpuvec_array* array, std::string_view name = "array") {
    Array& found = unnoted_array_of(array, name);
    if (Recording* recording = Recording::current()) recording->arrays.note_replaced(found);
    return found;
}

inline void note_assignment(const Array& array) {
    if (array.view().shape.size > 0) note_assignment(array.view().buffer->epoch());
}

/// For an array that is assigned `value`, with the flags of gpuvec_assign.
inline Array& destination_of(const gpuvec_array* array, const Node& value, std::uint32_t flags) {
    note_assignment(unnoted_array_of(array));
    const bool takes_shape = (flags & GPUVEC_ASSIGN_RESIZE) != 0 && value.shape.rank > 0;
    return takes_shape && unnoted_array_of(array).is_owner() ? replaced_array_of(array)
                                                             : array_of(array);
}

[[gnu::always_inline]] inline const Node& unnoted_node_of(const gpuvec_expr* expr,
                                                          std::string_view name) {
    return *static_cast<const Node*>(entry_of(HandleKind::expr, expr, name).object);
}

[[gnu::always_inline]] inline const Node& node_of(const gpuvec_expr* expr, std::string_view name) {
    const Node& node = unnoted_node_of(expr, name);
    if (Recording* recording = Recording::current(); recording && recording->is_for_replaying())
        recording->expressions.note_read(expr);
    return node;
}

/// For a call that is no place to hear of a failure. Whoever reads the results will.
inline void finish_deferred_quietly() noexcept {
    if (Deferred::any()) quietly(Deferred::finish_all);
}

Stream& stream_of(const gpuvec_stream* stream);
/// Null for null.
Stream* optional_stream(const gpuvec_stream* stream);

gpuvec_array* to_handle(View view, Array::Role role);
gpuvec_array* to_handle(std::unique_ptr<Array> array);
gpuvec_expr* to_handle(Expr&& expr);

/// A new handle, which owns `object`.
template <class Opaque, class Object>
Opaque* open_owning(HandleKind kind, std::unique_ptr<Object> object) {
    const std::uint64_t handle = open_handle(kind, object.get());
    object.release(); // NOLINT(bugprone-unused-return-value): the handle has it now
    return as_pointer<Opaque>(handle);
}

void require_flags(std::uint32_t flags, std::uint32_t known);

/// Throws if `host` is null, misaligned, or plainly cannot hold `count` elements.
void require_host_array(const void* host, Type type, std::int64_t count, std::string_view name);

/// The same, for the rows of a matrix.
HostRows checked_rows(const void* host, Type type, const Shape& shape, std::int64_t pitch);

/// Checks the arguments of gpuvec_write, and calls `fill` with where the elements go.
template <class Fill>
void write_from_host(Array& target, const void* host, std::uint64_t count, std::uint32_t flags,
                     const Fill& fill) {
    require_flags(flags, GPUVEC_ASSIGN_RESIZE);
    const std::int64_t size = checked_size("gpu::assign", count);
    require_host_array(host, target.view().type, size, "host");
    if ((flags & GPUVEC_ASSIGN_RESIZE) != 0) return target.replace_by(size, fill);
    if (size != target.view().shape.size)
        fail(GPUVEC_SIZE_MISMATCH, "gpu::assign: sizes differ: the destination has ",
             target.view().shape, " elements and the value ", size);
    fill(target.view());
}

/// Throws if `count` is negative, or far past any rank.
template <class T>
std::span<const T> checked_list(const T* list, std::int32_t count, std::string_view name) {
    if (count < 0 || count > 2 * max_rank + 1)
        fail(GPUVEC_INVALID_ARGUMENT, "there cannot be ", count, " `", name, "`");
    return {count == 0 ? nullptr : &required(list, name), static_cast<std::size_t>(count)};
}

Access checked_access(std::int32_t access);
Type checked_type(std::int32_t type);
Shape checked_shape(std::string_view caller, std::int32_t rank, const std::uint64_t* shape);

/// A new reference to the operand as an expression.
Expr to_expr(const gpuvec_operand* operand);

/// The right side of an assignment. A second reference to the caller's expression would hide its
/// last use.
struct Borrowed {
    explicit Borrowed(const gpuvec_operand& value)
        : made(value.kind == GPUVEC_OPERAND_EXPR ? Expr{} : to_expr(&value)),
          node(made ? made.get() : &node_of(value.as.expr, "value.as.expr")) {}

    bool is_last_use(std::uint32_t flags) const {
        return made || (flags & GPUVEC_ASSIGN_LAST_USE) != 0;
    }

    Expr made;
    const Node* node;
};

/// As gpuvec_assign_together, with an array for each of the `sources`.
void assign_to_arrays(gpuvec_array* const* arrays, std::span<const Node* const> sources,
                      std::span<const Node* const> expiring, std::uint32_t flags);

/// The device that `value` reads from, or the default if it reads from none.
inline Device& device_for(const Node& value) {
    return value.device ? *value.device : default_device();
}

} // namespace gpuvec::api
