#include "base/log.hpp"

#include "platform/fork.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

namespace gpuvec {
namespace {

struct LogSink {
    gpuvec_log_handler handler = nullptr;
    std::shared_ptr<void> user;
};

struct State {
    std::mutex mutex;
    LogSink sink;
};

State& state() {
    static auto* const leaked = new State;
    return *leaked;
}

LogSink current_log_sink() {
    const platform::ForkGuard fork_guard;
    const std::lock_guard lock(state().mutex);
    return state().sink;
}

} // namespace

void set_log_handler(gpuvec_log_handler handler, void* user, void (*release)(void*)) {
    LogSink sink{handler, std::shared_ptr<void>(user, release ? release : +[](void*) {})};
    const std::lock_guard lock(state().mutex);
    std::swap(state().sink, sink);
}

void log_message(std::int32_t level, const std::string& message) {
    const platform::ForkGuard fork_guard(platform::Activity::blocked);
    const LogSink sink = current_log_sink();
    if (sink.handler) sink.handler(level, message.c_str(), sink.user.get());
    else
        std::fprintf(stderr, "gpuvec: %s%s\n", level == GPUVEC_LOG_WARNING ? "warning: " : "",
                     message.c_str());
}

bool is_tracing() {
    static const bool is_on = [] {
        const char* setting = std::getenv("GPUVEC_LOG"); // NOLINT(concurrency-mt-unsafe)
        const std::string_view value = setting ? setting : "";
        return !value.empty() && value != "0" && value != "off";
    }();
    return is_on;
}

} // namespace gpuvec
