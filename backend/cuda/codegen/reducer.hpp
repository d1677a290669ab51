// Reducing in a generated kernel, in the tree of types/accumulators.hpp. An accumulator is a list
// of 32-bit words, so only `identity`, `combine` and `of_items` know what it holds.
#pragma once

#include "cuda/ptx/builder.hpp"
#include "types/reduction.hpp"

namespace gpuvec::cuda::ptx {

class Reducer {
public:
    /// If only the first `wanted_bytes` of the result are read, threads may exchange less.
    explicit Reducer(Combiner combiner, std::size_t wanted_bytes = SIZE_MAX);

    int bytes() const { return 4 * words_; }

    Values identity() const;
    Values combine(Values earlier, const Values& later) const;
    /// Of the first `count` items, at least one. The first is element `index`.
    Values of_items(const Values& items, const Value& count, const Value& index) const;

    /// Of the accumulators that `next` gives for each of 2^`levels` turns.
    Values in_turns(int levels, const std::function<Values(const Value&)>& next) const;
    /// Of each so many neighbouring threads, into the first one's `own`. The whole warp runs it.
    void across_warp(const Values& own, int threads) const;
    /// Every thread of the block brings its `own`.
    void store_of_block(const Values& own, int threads, const Value& address) const;

    Values read(Address from) const;
    void write(Address to, const Values& accumulator) const;

private:
    /// Of the `size` accumulators that `next` gives.
    Values tree(int size, const std::function<Values()>& next) const;

    Combiner combiner_;
    int words_, live_words_; ///< the others are 0 once they have left a thread
};

} // namespace gpuvec::cuda::ptx
