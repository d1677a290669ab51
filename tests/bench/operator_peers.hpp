// CUB with a functor, and recurrences by hand. Each call waits.
#pragma once

#include "report.hpp"

#include <array>
#include <cstdint>

namespace bench {

using Word = std::uint32_t;
using ThreeIn = std::array<const Word*, 3>;
using ThreeOut = std::array<Word*, 3>;

/// By a + b + a * b.
Work cub_reduce_one(int size, Word* total, const Word* x);
Work cub_scan_one(int size, Word* out, const Word* x);
/// By the sum, the maximum and the exclusive or. CUB's reduction needs an operator that commutes.
Work cub_reduce_three(int size, ThreeOut totals, ThreeIn x);
/// By the product of triangular matrices with ones on the diagonal.
Work cub_scan_three(int size, ThreeOut out, ThreeIn x);

/// Stably, by absolute value.
Work cub_merge_sort(int size, float* keys);

/// y = max(0.9 * y + x, 0) from 0, on a square whose side is a multiple of 128.
Work recur_rows(int side, float* y, const float* x);
Work recur_columns(int side, float* y, const float* x);

} // namespace bench
