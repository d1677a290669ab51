// Reductions of a vector to values of rank 0. None waits.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// `op` is add or multiply.
Expr total(const Call& call, Op op, Type type, Expr value);
Expr dot(const Call& call, Type type, Expr a, Expr b);
Expr mean(const Call& call, Type type, Expr value);
Expr norm(const Call& call, Type type, Expr value);

struct Bounds {
    Expr least, greatest;
};
Bounds bounds(const Call& call, Expr value, bool skips_nans = false);
Expr place_of_bound(const Call& call, Expr value, bool greatest);

Expr any(const Call& call, Expr value);
Expr all(const Call& call, Expr value);
/// Whether both have one shape, and equal elements when compared in `type`.
Expr equal(const Call& call, Type type, Expr a, Expr b);

/// The results of one pass, from which each statistic is worked out when it is asked for.
class Statistics {
public:
    Statistics(const Call& call, Expr value);

    Bounds bounds() const;
    Expr mean() const;
    Expr variance(std::uint64_t ddof) const;
    Expr stddev(std::uint64_t ddof) const;

private:
    Expr squares_over(std::uint64_t ddof) const;
    Expr rounded(const Expr& value) const;

    const Call& call_;
    Type type_;
    std::int64_t size_;
    Ref<Buffer> state_; ///< null if there are no elements
};

} // namespace gpuvec
