#pragma once

namespace gpu::detail {

/// The one friend of the public classes, through which the other headers reach their C handles.
struct access {
    template <class X, class Handle> static X make(Handle handle) { return X(static_cast<Handle&&>(handle)); }
    template <class X> static auto& handle(X& object) { return object.handle_; }
    template <class X> static auto operand(const X& object) { return object.operand(); }
};

} // namespace gpu::detail
