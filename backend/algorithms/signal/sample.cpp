#include "algorithms/signal/sample.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/signal/resample.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"

#include "memory/axes.hpp"

#include <cmath>

namespace gpuvec {
namespace {

int row_axis_of(const Call& call, const Shape& image) {
    if (image.rank < 2)
        call.refuse("an image needs two axes or more, and this has ", image.rank + 0);
    return image.rank == 2 ? -2 : -3;
}

/// A coordinate's two neighbours along an axis, which are one where it is whole.
struct Between {
    Between(const Term& given, const Sampler& sampler, std::int64_t size) {
        const Term place = cast(given, is_integer(given->type) ? Type::f64 : widened(given->type));
        Term whole = place.with(Op::floor);
        share = where(place.with(Op::isinf), Term(constant(place->type, 0.0)), place - whole);
        if (sampler.interpolation == Interpolation::nearest) whole = whole + (share >= 0.5);
        // Further out all is alike, unless the image repeats.
        const bool repeats = has_period(sampler.outside.rule);
        const Type index = repeats ? Type::i64 : index_type_for(size + 2);
        const std::int64_t reach = repeats ? max_elements : size + 1;
        low = Term(saturate(whole, index)).with(Op::clamp, integer(-reach), integer(reach));
        high = low + (share > 0);
    }

    Term low, high, share;
};

} // namespace

Expr sample(const Call& call, const Sampler& sampler, const Expr& image, Expr y, Expr x) {
    const Shape& source = image->shape;
    const int down = row_axis_of(call, source);
    std::array places{std::move(y), std::move(x)};
    for (const Expr& place : places) call.require_ordered(place->type);
    prepare_to_broadcast(call.name, places);
    const Shape grid = broadcast_together(call.name, places);
    MapBuilder builder(call.name, grid);
    for (int axis = -source.rank; axis < down; ++axis)
        builder.add(static_cast<std::uint64_t>(source[axis]));
    for (int axis = -grid.rank; axis < 0; ++axis) builder.keep(axis);
    if (source.rank > 2) builder.add(static_cast<std::uint64_t>(source[-1]));
    const IndexMap spread = builder.finish();
    if (spread.shape.size > 0 && source.size == 0 && folds(sampler.outside.rule))
        call.refuse("the image is empty: its shape is ", source);
    if (source.rank > 2)
        for (Expr& place : places) place = mapped_within_limits(place, spread, &call.device);

    const Between rows(places[0], sampler, source[down]),
        cols(places[1], sampler, source[down + 1]);
    const bool is_nearest = sampler.interpolation == Interpolation::nearest;
    const Expr stored = is_nearest ? image : stored_once(image, call.device);
    const auto at = [&](const Expr& row, const Expr& col) {
        std::vector<Expr> indices;
        const auto keep = [&](int axis) {
            indices.push_back(coordinates(index_type_for(spread.shape[axis]), spread.shape, axis));
        };
        for (int axis = 0; axis < source.rank + down; ++axis) keep(axis - spread.shape.rank);
        indices.insert(indices.end(), {row, col});
        if (source.rank > 2) keep(-1);
        return cast(gather_at(call, stored, indices, sampler.outside), sampler.type);
    };
    if (is_nearest) {
        const Term found = at(rows.low, cols.low), shares = rows.share + cols.share;
        return is_integer(sampler.type) ? found : where(equals(shares, shares), found, shares);
    }
    const auto in_row = [&](const Expr& row) {
        return blend(at(row, cols.low), at(row, cols.high), cols.share);
    };
    const Expr upper = in_row(rows.low);
    return blend(upper, in_row(rows.high), rows.share);
}

Expr warp_affine(const Call& call, const Sampler& sampler, const Expr& image,
                 std::span<const double, 6> matrix, const Shape& size) {
    for (const double entry : matrix)
        if (!std::isfinite(entry)) call.refuse("the matrix has the entry ", entry);
    const auto along = [&size](int axis) -> Term {
        return cast(coordinates(index_type_for(size[axis]), size, axis), Type::f64);
    };
    const auto place = [&](std::span<const double> row) {
        return along(-2) * row[0] + (along(-1) * row[1] + row[2]);
    };
    return sample(call, sampler, image, place(matrix.first(3)), place(matrix.last(3)));
}

Expr resize(const Call& call, const Sampler& sampler, const Expr& image, const Shape& size) {
    const int down = row_axis_of(call, image->shape);
    // Dividing last puts a pixel that lies on a centre, or between two, exactly there.
    const auto place = [&](int axis, std::int64_t old) {
        const Term own = cast(coordinates(index_type_for(size[axis]), size, axis), Type::f64);
        return (own + 0.5) * old / size[axis] - 0.5;
    };
    return sample(call, sampler, image, place(-2, image->shape[down]),
                  place(-1, image->shape[down + 1]));
}

} // namespace gpuvec
