#include "runtime/device.hpp"

#include "base/error.hpp"

namespace gpuvec {

Engine& Device::start() {
    const std::lock_guard lock(changing_);
    if (!engine_) engine_ = make_engine().release();
    return *engine_;
}

bool Device::started() {
    const std::lock_guard lock(changing_); // `stop` hides the engine even when it is refused
    return engine_ != nullptr;
}

std::uint64_t Device::free_bytes() {
    const std::uint64_t limit = memory_limit();
    return std::min(engine().free_bytes(), limit - std::min(limit, usage_.bytes_in_use.load()));
}

void Device::require_unclaimed() const {
    if (claims_ == 0) return;
    const std::uint64_t bytes = usage_.bytes_in_use;
    if (bytes == 0)
        fail(GPUVEC_INVALID_ARGUMENT,
             "gpu::shutdown: a graph, a stream, an event, pinned or borrowed memory, or another "
             "thread is using ",
             label());
    fail(GPUVEC_INVALID_ARGUMENT,
         "gpu::shutdown: vectors, views, expressions or graphs still hold ", bytes_text(bytes),
         " on ", label(), "; destroy them first");
}

void Device::stop() {
    const std::lock_guard lock(changing_);
    // Hidden first: a claim is then either seen here, or its holder waits for the lock in `start`.
    std::unique_ptr<Engine> engine(engine_.exchange(nullptr));
    if (!engine) return;
    try {
        require_unclaimed();
    } catch (...) {
        engine_ = engine.release();
        throw;
    }
    engine->wait();
}

} // namespace gpuvec
