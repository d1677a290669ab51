// How an assembled program's elements are divided among blocks, and fetched ahead of them.
#pragma once

#include "cuda/assemble.hpp"

namespace gpuvec::cuda {

void lay_tiles(const Plan& plan, Assembly& assembly);

/// `work` is the program's length, or its equivalent in instructions.
void add_prefetches(const Plan& plan, int work, std::int64_t prefetch_bytes, Assembly& assembly);

} // namespace gpuvec::cuda
