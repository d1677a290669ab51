// The pool of host threads, which is OpenMP's.
#pragma once

namespace gpuvec::platform {

/// 1 in a build without OpenMP.
int thread_limit();

/// Ends the calling thread's idle workers. They start again when they are next needed.
void release_threads();

} // namespace gpuvec::platform
