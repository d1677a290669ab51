// The one thread on which slow work runs, so that no call waits for it.
#pragma once

#include <functional>

namespace gpuvec::cuda {

/// Queues a task, which must not throw, and returns at once. Tasks run one at a time, in order.
/// False if it was refused: 256 tasks wait, or the thread is being stopped. A forked child has
/// none.
bool in_background(std::function<void()> task);

/// Destroys the queued tasks, waits for the running one, and ends the thread. A later task starts
/// it again.
void stop_background();

} // namespace gpuvec::cuda
