// What the stand-ins for CUDA's calls share.
#pragma once

#include "simulated/gpu.hpp"

#include <cuda.h>

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace simulated {

inline constexpr std::size_t total_bytes = std::size_t{2} << 30;

struct Queue {
    std::deque<std::function<void()>> work;
    std::size_t done = 0;
};

/// A point in a queue.
struct Mark {
    std::shared_ptr<Queue> queue;
    std::size_t position = 0;

    void reach() const {
        for (; queue && queue->done < position; ++queue->done) {
            queue->work.front()();
            queue->work.pop_front();
        }
    }
};

struct Allocation {
    std::size_t bytes;
    cudaMemoryType type;
    int device;
};

struct State {
    std::mutex mutex;
    std::size_t objects = 0;
    std::size_t used_bytes = 0;
    std::map<const void*, Allocation, std::greater<>> allocations;
    std::vector<std::shared_ptr<Queue>> queues;
    std::map<std::string_view, std::size_t> calls;
    std::string failing;
    cudaError_t failure = cudaSuccess;
    int skip = 0;
    int times = 0;
    bool has_failed = false;

    bool is_lost() const { return has_failed && times == for_ever; }
};

State& state();
/// That of the thread's context, or -1 if it has none.
int current_device();
CUcontext context_of(int device);
cudaError_t planned_failure(std::string_view name);

CUresult stream_context(CUstream stream, CUcontext* context);
CUresult record_context(CUcontext context, CUevent event);

CUresult create_link(unsigned count, CUjit_option* options, void** values, CUlinkState* link);
CUresult add_to_link(CUlinkState link, CUjitInputType type, void* ptx, std::size_t bytes,
                     const char* name, unsigned count, CUjit_option* options, void** values);
CUresult complete_link(CUlinkState link, void** cubin, std::size_t* bytes);
CUresult destroy_link(CUlinkState link);

/// Holds the state, and makes `is_in_call` true.
class Call {
public:
    Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

private:
    std::lock_guard<std::mutex> lock_{state().mutex};
};

template <class Body> cudaError_t call(std::string_view name, Body body) {
    const Call held;
    if (const cudaError_t error = planned_failure(name); error != cudaSuccess) return error;
    if constexpr (std::is_void_v<decltype(body())>) return body(), cudaSuccess;
    else return body();
}

/// The real runtime would quietly use device 0, or create a context there.
template <class Body> cudaError_t call_in_context(std::string_view name, Body body) {
    return current_device() >= 0 ? call(name, body) : cudaErrorDeviceUninitialized;
}

template <class Object> cudaError_t create(std::string_view name, Object** object) {
    return call_in_context(name, [&] {
        *object = new Object;
        ++state().objects;
    });
}

/// A lost GPU reports that, but still lets go, so that a test can go on after it.
template <class Body> cudaError_t release_in_context(Body body) {
    if (current_device() < 0) return cudaErrorDeviceUninitialized;
    const Call held;
    const cudaError_t error = body();
    return state().is_lost() ? state().failure : error;
}

template <class Object> cudaError_t destroy(Object* object) {
    return release_in_context([&] {
        delete object;
        --state().objects;
        return cudaSuccess;
    });
}

/// Runs all that is queued.
void finish_everything();

/// Queues `work`, unless the stream is another device's.
cudaError_t add(cudaStream_t stream, std::function<void()> work);

} // namespace simulated
