#pragma once

namespace gpu::detail {

/// Marks the constructors that take over a C handle, so that a literal 0 never chooses them.
struct adopt_t {
    explicit adopt_t() = default;
};

/// The one friend of the public classes, through which the other headers reach their C handles.
struct access {
    template <class X, class Handle> static X make(Handle handle) {
        return X(adopt_t{}, static_cast<Handle&&>(handle));
    }
    /// The same for a vector or matrix that is one of several results, in a struct or a tuple.
    template <class X, class Handle> static X make_member(Handle handle, int moves = 1) {
        return X(adopt_t{}, handle, moves);
    }

    template <class X> static auto& handle(X& object) { return object.handle_; }
    template <class X, class... Arguments>
    static auto view_handle(const X& array, Arguments... arguments) {
        return array.view_handle(arguments...);
    }
    template <class X> static auto whole_handle(const X& array) { return array.whole_handle(); }
    template <class X> static auto required_handle(X& array) { return array.required_handle(); }
    template <class X, class Value> static void write(X& array, Value&& value) {
        array.write(static_cast<Value&&>(value), 0);
    }
    template <class X> static void move(X& to, X& from, unsigned flags) noexcept {
        to.move_from(from, flags);
    }
    template <class X> static void recorded_handle(const X& array) { array.recorded_handle(); }
    template <class X> static void release(X& expression) { expression.release(); }
    template <class X> static void forget(X& expression) { expression.forget(); }
    template <class X> static void pin(const X& scalar) { scalar.pin(); }
    template <class X> static auto operand(const X& object) { return object.operand(); }
};

} // namespace gpu::detail
