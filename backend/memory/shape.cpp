#include "memory/shape.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace gpuvec {

std::int64_t checked_size(std::string_view caller, std::uint64_t size) {
    if (size > max_elements)
        fail(GPUVEC_LIMIT_EXCEEDED, caller, ": a size of ", count_text(size),
             " is past the limit of 2^56 elements");
    return static_cast<std::int64_t>(size);
}

void require_rank_within_limit(std::string_view caller, std::size_t rank) {
    if (rank > max_rank)
        fail(GPUVEC_LIMIT_EXCEEDED, caller, ": a rank of ", rank, " is past the limit of ",
             max_rank);
}

Shape Shape::checked(std::string_view caller, std::span<const std::uint64_t> extents) {
    require_rank_within_limit(caller, extents.size());
    Shape shape;
    shape.rank = static_cast<std::uint8_t>(extents.size());
    for (int axis = -shape.rank; const std::uint64_t extent : extents)
        shape.set(axis++, checked_size(caller, extent));
    // Strides are products of extents, so an empty axis does not excuse the others.
    std::int64_t product = 1;
    for (int axis = -1; axis >= -shape.rank; --axis) {
        if (shape[axis] > max_elements / product)
            fail(GPUVEC_LIMIT_EXCEEDED, caller, ": a shape of ", shape,
                 " is past the limit of 2^56 elements");
        product *= std::max<std::int64_t>(shape[axis], 1);
        shape.size *= shape[axis];
    }
    return shape;
}

Shape Shape::empty(int rank) {
    Shape shape = rank < 2 ? vector(0) : matrix(0, 0);
    shape.rank = static_cast<std::uint8_t>(std::max(rank, 1));
    return shape;
}

Shape Shape::with_checked_extent(std::string_view caller, int axis, std::uint64_t extent) const {
    std::array<std::uint64_t, max_rank> extents{};
    for (int each = -rank; each < 0; ++each)
        extents[rank + each] = each == axis ? extent : static_cast<std::uint64_t>((*this)[each]);
    return checked(caller, {extents.data(), rank});
}

Shape Shape::with_extent(int axis, std::int64_t extent) const {
    Shape changed = *this;
    changed.set(axis, extent);
    changed.along = Axis::none;
    changed.size = 1;
    for (int each = -1; each >= -rank; --each) changed.size *= changed[each];
    return changed;
}

std::string as_text(const Shape& shape) {
    std::string extents;
    for (int axis = -shape.rank; axis < -1; ++axis) extents += text(shape[axis], " x ");
    return text(extents, shape.cols);
}

void refuse_shapes(std::string_view caller, const Shape& a, const Shape& b,
                   std::string_view remedy) {
    fail(GPUVEC_SIZE_MISMATCH, "gpu::", caller, a.rank < 2 && b.rank < 2 ? ": sizes" : ": shapes",
         " differ: ", a, " and ", b, remedy.empty() ? "" : "; ", remedy);
}

} // namespace gpuvec
