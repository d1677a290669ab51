// A stand-in for CUDA's runtime and a GPU, under the real backend. It runs the kernels' own source
// on the host, and all queued work as late as it legally may, so that a missing wait shows. It says
// nothing about the hardware, so its results are never counted as GPU tests.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace simulated {

/// What a kernel's address points to. Copies the argument, and returns the launch's work.
struct Kernel {
    std::function<std::function<void()>(const void* argument, unsigned blocks,
                                        unsigned shared_bytes)>
        prepare;
};

/// All but the calls that release something, which fail only on a lost GPU.
inline constexpr std::string_view any_call = "*";
/// As after a fault in a kernel: every call of any name fails from then on.
inline constexpr int for_ever = -1;

/// Makes the call of this name that follows `skip` more fail, and so on for `times` calls. Copies
/// are named "upload" and "download".
void fail_call(std::string_view name, cudaError_t error, int skip = 0, int times = 1);
bool has_failed();
/// Returns `has_failed`.
bool withdraw_failure();

bool has_pools();
int architecture();

struct Assembled {
    std::string cubin; ///< empty if ptxas had any complaint
    std::string log;
};
Assembled assemble(const std::string& ptx);

/// Whether this thread is inside a stand-in.
bool is_in_call();

/// How often the call of this name, a literal, has been made.
std::size_t calls_of(std::string_view name);

/// Allocations, pools, streams and events that have not been released.
std::size_t live_objects();

} // namespace simulated
