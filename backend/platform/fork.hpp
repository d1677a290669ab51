// Hooks around fork(). They do nothing where there is no fork.
#pragma once

namespace gpuvec::platform {

void before_fork(void (*hook)());
void after_fork_in_child(void (*hook)());

} // namespace gpuvec::platform
