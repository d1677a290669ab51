// Threads of our own, which the application should not notice.
#pragma once

#include <functional>
#include <thread>

namespace gpuvec::platform {

/// It receives none of the application's signals, except those of its own faults.
std::thread quiet_thread(std::function<void()> work);

/// A quiet one that may run on any of the process's cores, even if the caller is bound to one.
std::thread worker_thread(std::function<void()> work);

} // namespace gpuvec::platform
