#include "core/log.hpp"

#include <cstdio>
#include <memory>
#include <mutex>
#include <utility>

namespace gpuvec {
namespace {

struct Sink {
    gpuvec_log_handler handler = nullptr;
    std::shared_ptr<void> user;
};

struct State {
    std::mutex mutex;
    Sink sink;
};

State& state() {
    static auto* const leaked = new State;
    return *leaked;
}

} // namespace

void set_log_handler(gpuvec_log_handler handler, void* user, void (*release)(void*)) {
    Sink sink{handler, std::shared_ptr<void>(user, release ? release : +[](void*) {})};
    const std::lock_guard lock(state().mutex);
    std::swap(state().sink, sink);
}

void warn(const std::string& message) {
    std::unique_lock lock(state().mutex);
    const Sink sink = state().sink;
    lock.unlock();
    if (sink.handler) sink.handler(GPUVEC_LOG_WARNING, message.c_str(), sink.user.get());
    else std::fprintf(stderr, "gpuvec: warning: %s\n", message.c_str());
}

} // namespace gpuvec
