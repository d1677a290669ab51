#include "algorithms/signal/filters.hpp"

#include "algorithms/reduce/reduce.hpp"
#include "algorithms/signal/rolling.hpp"
#include "exec/chunks.hpp"
#include "expr/sources.hpp"

#include <cmath>
#include <numeric>

namespace gpuvec {
namespace {

void require_suitable(const Call& call, WindowStatistic statistic, Type type, const Expr& value) {
    if (statistic == WindowStatistic::mean) require_inexact(call, type);
    else if (statistic != WindowStatistic::sum) call.require_ordered(value->type);
    else if (type == Type::boolean) call.refuse("bool cannot hold a sum");
    if (is_complex(value->type) && !is_complex(type))
        call.refuse("the values are complex, and ", name_of(type), " is not");
}

/// Any but the median.
Expr along_axis(const Call& call, WindowStatistic statistic, Type type, const Expr& value, int axis,
                std::int64_t size) {
    const Op op = statistic == WindowStatistic::min   ? Op::minimum
                  : statistic == WindowStatistic::max ? Op::maximum
                                                      : Op::add;
    if (statistic != WindowStatistic::mean)
        return cast(rolled(call, op, widened(type), value, axis, size), type);
    // Scaled down by a power of two, the sum cannot overflow.
    const double scale =
        is_integer(value->type) ? 1 : std::ldexp(1, -static_cast<int>(shift_over(size)));
    return for_parts(cast(value, widened(type)), [&](const Term& part) {
        const Term sum = rolled(call, op, part->type, scale == 1 ? part : part * scale, axis, size);
        return cast(sum / (static_cast<double>(size) * scale), part_of(type));
    });
}

/// Past so many elements either way, a rule brings nothing new to a line.
std::int64_t useful_reach(Boundary rule, std::int64_t size) {
    return has_period(rule) ? period_of(rule, size) : size;
}

/// A weight that lies further out is added to a nearer one which meets the same element.
std::vector<double> gaussian_weights(double sigma, std::int64_t radius, Boundary rule,
                                     std::int64_t size) {
    const std::int64_t reach = std::min(radius, useful_reach(rule, size));
    const bool repeats = has_period(rule) && reach < radius;
    std::vector<double> weights(static_cast<std::size_t>(2 * reach + 1));
    for (std::int64_t place = -radius; place <= radius; ++place)
        weights[static_cast<std::size_t>(
            reach + (repeats ? place % reach : std::clamp(place, -reach, reach)))] +=
            std::exp(-0.5 * std::pow(static_cast<double>(place) / sigma, 2));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= total;
    return weights;
}

/// With real weights from the host, of which those that are 0 are left out.
Expr weighted_along(const Call& call, Type type, const Expr& value, int axis,
                    std::span<const double> weights, const Outside& outside, std::int64_t reads) {
    const Shape window = window_along(value->shape, axis, std::ssize(weights));
    const auto weight = [&](std::int64_t number) {
        const double own = weights[static_cast<std::size_t>(number)];
        return own == 0 ? Expr{} : constant(part_of(type), own);
    };
    return for_parts(
        padded(call, value, Halo::centring(window), outside, reads),
        [&](const Expr& part) { return weighted_sum(call, part_of(type), part, window, weight); });
}

Expr median_filter(const Call& call, Type type, const Expr& value, const Shape& window,
                   const Outside& outside) {
    const auto of_padded = [&](const Expr& source) {
        return ranked(call, type, source, window, std::array{window.size / 2},
                      [](const Fields& found) { return found[0]; });
    };
    const Halo halo = Halo::centring(window);
    if (window.size <= max_gathers(call) || value->shape.size <= chunk_sizes.piece)
        return of_padded(padded(call, value, halo, outside, window.size));
    // A third is padded at a time, which leaves room for what passes between a network's kernels.
    return in_pieces(call, type, padded(call, value, halo, outside, 1), window,
                     value->shape.size / 3,
                     [&](const Expr& piece) { return of_padded(call.in_memory(piece)); });
}

} // namespace

Expr rolling(const Call& call, WindowStatistic statistic, Type type, const Expr& value, int axis,
             std::uint64_t size) {
    require_suitable(call, statistic, type, value);
    if (static_cast<std::int64_t>(size) <= 0)
        call.refuse("the size of the window is ", count_text(size), "; it must be at least 1");
    require_window_within(call, size, value->shape, axis);
    const Shape window = window_along(value->shape, axis, static_cast<std::int64_t>(size));
    if (value->shape.size == 0) return full(type, places_of(window, value->shape), integer(0));
    const Expr source = padded(call, value, {}, {}, reads_to_roll(window.size));
    if (statistic != WindowStatistic::median)
        return along_axis(call, statistic, type, source, axis, window.size);
    require_inexact(call, type);
    const std::array middle{window.size / 2, window.size / 2 - 1};
    return ranked(call, type, source, window, std::span(middle).first(2 - size % 2),
                  [type](const Fields& found) -> Expr {
                      Term a = cast(found[0], widened(type));
                      if (found.size() == 1) return a;
                      const Term b = cast(found[1], a->type), sum = a + b;
                      return where(sum.with(Op::isinf), a * 0.5 + b * 0.5, sum * 0.5);
                  });
}

Expr window_filter(const Call& call, WindowStatistic statistic, Type type, Expr value,
                   const Shape& window, const Outside& outside) {
    require_suitable(call, statistic, type, value);
    if (value->shape.size == 0) return cast(std::move(value), type);
    if (statistic == WindowStatistic::median)
        return median_filter(call, type, value, window, outside);
    for (int axis = -window.rank; axis < 0; ++axis) {
        const std::int64_t size =
            statistic == WindowStatistic::mean
                ? window[axis]
                : std::min(window[axis], 2 * useful_reach(outside.rule, value->shape[axis]) + 1);
        if (size == 1) continue;
        const Halo halo = Halo::centring(window_along(window, axis, size));
        value = padded(call, value, halo, outside, reads_to_roll(size) == 1 ? 1 : window.size);
        value = along_axis(call, statistic, type, value, axis, size);
    }
    return cast(std::move(value), type);
}

Expr gaussian_filter(const Call& call, Type type, const Expr& value, int axis, double sigma,
                     const Outside& outside) {
    constexpr double sigmas_each_side = 4, max_sigma = 1e6;
    if (!(sigma >= 0)) call.refuse("sigma is ", sigma, "; it must be 0 or more");
    if (sigma > max_sigma)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, "sigma is ", sigma, ", past the limit of a million");
    const std::int64_t radius = std::llround(sigmas_each_side * sigma);
    if (radius == 0 || value->shape.size == 0) return value;
    const std::vector weights = gaussian_weights(sigma, radius, outside.rule, value->shape[axis]);
    return weighted_along(call, type, value, axis, weights, outside, std::ssize(weights));
}

Expr sobel(const Call& call, Type type, const Expr& value, int axis, std::span<const int> others,
           const Outside& outside) {
    if (value->shape.size == 0) return cast(value, type);
    Expr result = weighted_along(call, type, value, axis, std::array{-1.0, 0.0, 1.0}, outside, 2);
    // A difference is sooner worked out three times than stored.
    const int reads = has_fast_gathers(call) && others.size() == 1 ? 1 : 3;
    for (const int other : others)
        result =
            weighted_along(call, type, result, other, std::array{1.0, 2.0, 1.0}, outside, reads);
    return result;
}

} // namespace gpuvec
