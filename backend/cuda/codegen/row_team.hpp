// The threads that hold a row in a generated kernel, and their reductions. See row_shape.hpp.
#pragma once

#include "cuda/codegen/reducer.hpp"
#include "cuda/codegen/thread_tile.hpp"

namespace gpuvec::cuda::ptx {

class RowTeam {
public:
    explicit RowTeam(const Signature& signature);

    /// The thread's items in that tile of rows.
    ThreadTile tile(const Value& number) const;

    /// Every thread of the block runs it, and gets its row's accumulator.
    Values reduce(Combiner combiner, const Values& items);

private:
    void stage(const Values& items);
    Values of_share(const Reducer& reducer, Type word) const;
    Address accumulator(const Reducer& reducer, const Value& index) const;

    const RowShape& shape_;
    int accumulators_; ///< their offset in shared memory
    Value thread_ = thread_index(), shared_ = shared_memory();
    Value row_, col_;  ///< the row is within the block
    std::string staged_; ///< the first of the items that are in shared memory
};

} // namespace gpuvec::cuda::ptx
