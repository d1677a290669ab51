// Which bin of a histogram each value falls in.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

struct Binned {
    Expr value; ///< in the type that the bins take. Null if no value of its type has a bin
    Bins bins;
};

/// `count` equal parts of the range between two constants.
Binned equal_bins(const Call& call, Expr value, std::uint64_t count, const Node& low,
                  const Node& high);
/// One for each integer from 0 up to `count`, which is positive.
Binned unit_bins(const Call& call, Expr keys, std::int64_t count);

// These two give the int64 number of each value's bin, or -1 if it has none.
Expr bin_numbers(const Binned& binned);
Expr bin_numbers(const Call& call, Expr value, Expr edges);

} // namespace gpuvec
