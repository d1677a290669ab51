// Sorting by a user's comparator, stably. One that is no strict order gives some permutation.
#pragma once

#include "algorithms/traced/function.hpp"

namespace gpuvec {

/// The first `key_count` columns are what it compares, and the others move with them.
void sort_with(const Call& call, const Function& less, std::span<const View> columns,
               std::size_t key_count);
View argsort_with(const Call& call, const Function& less, const Fields& keys);

} // namespace gpuvec
