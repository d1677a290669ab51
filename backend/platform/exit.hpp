// Hooks for a process that exits while its other threads go on. They do nothing on Windows, which
// ends those threads first.
#pragma once

namespace gpuvec::platform {

/// `hook` runs before any library is finalised, and before the destructors of earlier statics.
void early_in_exit(void (*hook)());

/// `hook` runs after the application's destructors, but before the libraries that were loaded after
/// gpuvec are finalised. There is room for one.
void late_in_exit(void (*hook)());

/// Lets the calls that other threads have under way end, for two seconds at most. It does not wait
/// for a thread that is blocked.
void wait_for_calls();

} // namespace gpuvec::platform
