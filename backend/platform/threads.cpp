#include "platform/threads.hpp"

#include "platform/fork.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace gpuvec::platform {
namespace {

// libgomp hangs in a forked child whose parent had a thread pool, unless the pool was let go first.
// Registered at load, because the pool may be the application's and our first use the child's.
[[maybe_unused]] const bool survives_fork = (before_fork(release_threads), true);

} // namespace

int thread_limit() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

void release_threads() {
#if defined(_OPENMP) && !defined(_MSC_VER)
    omp_pause_resource_all(omp_pause_soft);
#endif
}

} // namespace gpuvec::platform
