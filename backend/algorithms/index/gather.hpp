// Reading by index, lazily.
#pragma once

#include "algorithms/index/boundary.hpp"
#include "expr/rearrange.hpp"

namespace gpuvec {

/// `indices` as int32 or int64, brought within `size` if the rule folds.
Expr bounded(const Call& call, Expr indices, std::int64_t size, Boundary rule);
/// Whether each of those is below `size` and not negative.
Term is_within(const Expr& indices, std::int64_t size);

/// Reads a value through an index map, and along some axes at indices that are computed.
class IndexedRead {
public:
    IndexedRead(const Call& call, IndexMap map, const Outside& outside)
        : call_(call), map_(std::move(map)), outside_(outside) {}

    IndexMap& map() { return map_; }

    /// An index into an axis of `size` elements, from one that `bounded` has passed. Where that is
    /// outside, the result will have the fill or an error.
    Term admit(const Term& index, std::int64_t size);
    void displace(int axis, Expr by) {
        displacements_.push_back({std::move(by), PerAxis::on(axis, 1)});
    }

    Expr of(const Expr& value) const;

private:
    const Call& call_;
    IndexMap map_;
    const Outside& outside_;
    std::vector<Displacement> displacements_;
    Term inside_; ///< null if all are
    Term checks_; ///< 0 outside, which the next wait reports
};

/// From a vector, which is stored first.
Expr gather(const Call& call, Expr table, Expr indices, const Outside& outside = {});
/// From a stored vector, at indices that cannot be outside it.
Expr gather_inside(const Expr& table, Expr indices);
/// With indices for each axis, which broadcast together.
Expr gather_at(const Call& call, const Expr& value, std::span<Expr> indices,
               const Outside& outside);
/// The axes of `indices` take the place of `axis`.
Expr take(const Call& call, const Expr& value, const Expr& indices, int axis,
          const Outside& outside = {});
Expr take_along_axis(const Call& call, const Expr& value, const Expr& indices, int axis,
                     const Outside& outside);
/// The row or column whose number is a value of rank 0.
Expr line_at(const Call& call, const Expr& matrix, Axis axis, Expr index);

} // namespace gpuvec
