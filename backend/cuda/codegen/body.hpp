// The steps of a program in a generated kernel: its loads, its arithmetic and its stores.
#pragma once

#include "cuda/codegen/thread_tile.hpp"

namespace gpuvec::cuda::ptx {

/// From the items of all a row's threads to the row's accumulator for each of those clauses.
using ReduceRow =
    std::function<std::vector<Values>(std::size_t begin, std::size_t end, const Values& items)>;

/// Runs the program for every item of a tile that is not empty. Returns the items of each value
/// that it stages.
std::vector<Values> run_body(const Signature& signature, const ArgumentOffsets& offsets,
                             const ThreadTile& tile, const ReduceRow& reduce_row = {});

/// The same for the clauses from the first up to the second, which read no others.
std::vector<Values> run_clauses(const Signature& signature, const ArgumentOffsets& offsets,
                                const ThreadTile& tile, std::pair<std::size_t, std::size_t> range,
                                const Values& parameters);

} // namespace gpuvec::cuda::ptx
