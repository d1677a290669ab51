// Where exceptions stop, and become a status and a message.
#pragma once

#include "base/error.hpp"
#include "platform/fork.hpp"
#include "runtime/ordering.hpp"

namespace gpuvec::api {

/// Call only while handling an exception.
gpuvec_status record_failure() noexcept;

/// For a call during which another thread began ordering.
void finish_unordered_work() noexcept;

/// One call of the library, from its beginning to its end.
class CallScope {
public:
    CallScope() = default;
    CallScope(const CallScope&) = delete;
    CallScope& operator=(const CallScope&) = delete;
    [[gnu::always_inline]] ~CallScope() {
        if (sequences_.missed_beginning()) finish_unordered_work();
    }

private:
    platform::ForkGuard fork_guard_;
    CallSequences sequences_;
};

template <class Scope = CallScope, class Body> gpuvec_status guarded(Body body) noexcept {
    try {
        const Scope scope;
        body();
        return GPUVEC_OK;
    } catch (...) {
        return record_failure();
    }
}

/// For a call that queues no work.
template <class Body> gpuvec_status guarded_lightly(Body body) noexcept {
    return guarded<platform::ForkGuard>(body);
}

[[noreturn]] void refuse_null(std::string_view name);

template <class T> T& required(T* pointer, std::string_view name) {
    if (!pointer) refuse_null(name);
    return *pointer;
}

/// For a call with one result, which `body` returns. `out` is checked first, and is left as it was
/// if the call fails.
template <class T, class Body>
gpuvec_status guarded_into(T* out, std::string_view name, Body body) noexcept {
    return guarded([&] {
        required(out, name);
        *out = body();
    });
}

/// A struct that begins with its size. Later releases will fill only as much as it says.
template <class T> T& required_struct(T* pointer, std::string_view name) {
    if (required(pointer, name).struct_size < sizeof(T))
        fail(GPUVEC_INVALID_ARGUMENT, "`", name, "` has a struct_size of ", pointer->struct_size,
             "; set it to the size of the struct");
    return *pointer;
}

} // namespace gpuvec::api
