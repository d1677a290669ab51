// Thrust's versions of the statements of sweep.cpp that PyTorch lacks or does otherwise. sweep.py
// loads this as a library.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <cstdint>
#include <string_view>
#include <utility>

struct Call {
    const char* statement;
    const char* type;
    const void* a;
    std::int64_t a_size;
    const void* b;
    std::int64_t b_size;
    void* out;
    char* scratch; ///< ready, and large enough
};

namespace {

struct Ready {
    using value_type = char;

    char* allocate(std::size_t bytes) {
        return std::exchange(next, next + (bytes + 255) / 256 * 256);
    }
    void deallocate(char* /*block*/, std::size_t /*bytes*/) {}

    char* next;
};

struct IsLarge {
    template <class T> __host__ __device__ bool operator()(T x) const { return x > 100; }
};

template <class Sum> struct Widen {
    __host__ __device__ Sum operator()(Sum x) const { return x; }
};

template <class T> void run(const Call& call) {
    Ready memory{call.scratch};
    const auto policy = thrust::cuda::par(memory);
    const std::string_view name = call.statement;
    const auto *a = static_cast<const T*>(call.a), *a_end = a + call.a_size;
    const auto *b = static_cast<const T*>(call.b), *b_end = b + call.b_size;
    auto* out = static_cast<T*>(call.out);
    if (name == "select") thrust::copy_if(policy, a, a_end, out, IsLarge{});
    if (name == "unique") thrust::unique_copy(policy, a, a_end, out);
    if (name == "sorted") thrust::sort(policy, out, thrust::copy(policy, a, a_end, out));
    if (name == "merge") thrust::merge(policy, a, a_end, b, b_end, out);
    if (name == "set_union") thrust::set_union(policy, a, a_end, b, b_end, out);
    if (name == "set_intersection") thrust::set_intersection(policy, a, a_end, b, b_end, out);
    if (name == "lower_bound")
        thrust::lower_bound(policy, a, a_end, b, b_end, static_cast<std::int64_t*>(call.out));
    if (name == "reduce_by_key") {
        // As gpuvec does, it adds integers in 64 bits.
        using Sum = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
        const auto* keys = static_cast<const int*>(call.b);
        auto* sums = static_cast<Sum*>(call.out);
        thrust::reduce_by_key(policy, keys, keys + call.b_size,
                              thrust::make_transform_iterator(a, Widen<Sum>{}),
                              reinterpret_cast<int*>(sums + call.a_size), sums);
    }
}

} // namespace

/// It waits.
extern "C" void thrust_peer(const Call* call) {
    const std::string_view type = call->type;
    if (type == "u8") run<std::uint8_t>(*call);
    if (type == "i32") run<int>(*call);
    if (type == "f32") run<float>(*call);
    if (type == "f64") run<double>(*call);
}
