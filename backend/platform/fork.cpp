#include "platform/fork.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace gpuvec::platform {

#ifdef _WIN32
void before_fork(void (*)()) {}
void after_fork_in_child(void (*)()) {}
#else
void before_fork(void (*hook)()) { pthread_atfork(hook, nullptr, nullptr); }
void after_fork_in_child(void (*hook)()) { pthread_atfork(nullptr, nullptr, hook); }
#endif

} // namespace gpuvec::platform
