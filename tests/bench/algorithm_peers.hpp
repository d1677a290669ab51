// What gpuvec's algorithms are measured against. Each function allocates what its peer lets a user
// allocate ahead, and returns work that runs the peer and waits. Pointers are to device memory, and
// references to the host's.
#pragma once

#include "report.hpp"

#include <cstdint>

namespace bench {

template <class Sum, class T> Work cub_sum(int size, Sum* out, const T* in);
Work cub_sum_to_host(int size, std::int64_t& sum, const std::int32_t* in);
Work cub_min(int size, float* out, const float* in);
Work cub_dot(int size, float* out, const float* a, const float* b);
/// The sum of a * b + c.
Work cub_fused_sum(int size, float* out, const float* a, const float* b, const float* c);

template <class T> Work cub_sort(int size, T* keys);
Work cub_sort_pairs(int size, std::uint32_t* keys, std::uint32_t* values);
/// By the lowest `bits` of the keys. Its work does not wait.
Work queued_sort_pairs(int size, std::uint32_t* keys, std::uint32_t* values, int bits);

Work cub_sort_rows(int rows, int length, float* out, const float* in);

/// Accumulates in Sum.
template <class Sum, class T> Work cub_inclusive_sum(int size, Sum* out, const T* in);
template <class T> Work cub_select_above(int size, int& kept, T* out, const T* in, T threshold);
Work cub_sum_by_key(int size, int& runs, std::int32_t* run_keys, float* sums,
                    const std::int32_t* keys, const float* values);
template <class T, class Level>
Work cub_histogram(int size, std::uint32_t* counts, const T* in, int bins, Level low, Level high);

// Plain calls, so Thrust allocates its own scratch each time.

Work thrust_minmax_element(int size, int& min_index, int& max_index, const float* in);
template <class T> Work thrust_sort(int size, T* keys);
/// `a` and `b` have `size` elements each.
Work thrust_merge(int size, std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b);
/// One call for the whole formula, made now: under thrust::device if it `waits`, else par_nosync.
template <class Formula, class... In>
void thrust_transform(bool waits, std::size_t size, float* out, const In*... in);

// Hand-written kernels.

/// On cub::BlockRadixSort, for rows of 256, 1,024 or 4,096.
Work block_sort_rows(int rows, int length, float* out, const float* in);
/// `lanes` threads of a warp share each row.
template <int lanes>
Work hand_csr_product(int rows, double* out, const std::int32_t* offsets,
                      const std::int32_t* columns, const double* values, const double* x);
/// Counts random points of the unit square that fall in the circle. Empty without cuRAND's header.
Work curand_circle_hits(int samples, std::uint32_t* hits);

} // namespace bench
