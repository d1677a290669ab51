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

    /// A ReduceRow. Every thread of the block runs it.
    std::vector<Values> reduce(std::size_t begin, std::size_t end, const Values& items) const;

private:
    /// A reduction, and where in shared memory its accumulators are.
    struct Sibling {
        Reducer reducer;
        int offset;
    };

    std::vector<Sibling> siblings_of(std::size_t begin, std::size_t end) const;
    Address accumulator(const Sibling& sibling, const Value& index) const;
    std::vector<Values> reduce_alone(std::span<const Sibling> siblings, Values items) const;
    void stage(const Values& items) const;
    void reduce_shares(std::span<const Sibling> siblings, Type word) const;
    void join_chunks(std::span<const Sibling> siblings) const;

    const Signature& signature_;
    const RowShape& shape_;
    Value thread_ = thread_index();
    Value shared_ = shape_.team > 1 ? shared_memory() : Value(); ///< a team of one has none
    Value row_, col_;                                            ///< the row is within the block
};

} // namespace gpuvec::cuda::ptx
