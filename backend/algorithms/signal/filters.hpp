// The filters of scipy.ndimage, whose results have the shape of their operand, and rolling windows.
#pragma once

#include "algorithms/signal/stencil.hpp"

#include <gpu/c/algorithms.h>

namespace gpuvec {

enum class WindowStatistic : std::uint8_t {
    sum = GPUVEC_REDUCE_SUM,
    min = GPUVEC_REDUCE_MIN,
    max = GPUVEC_REDUCE_MAX,
    mean = GPUVEC_REDUCE_MEAN,
    median = GPUVEC_REDUCE_MEDIAN,
};

/// Of whole windows along one axis. The median of an even size is the mean of two elements.
Expr rolling(const Call& call, WindowStatistic statistic, Type type, const Expr& value, int axis,
             std::uint64_t size);
/// The median of an even size is the upper of the two.
Expr window_filter(const Call& call, WindowStatistic statistic, Type type, Expr value,
                   const Shape& window, const Outside& outside);

/// Along one axis.
Expr gaussian_filter(const Call& call, Type type, const Expr& value, int axis, double sigma,
                     const Outside& outside);
/// The derivative along `axis`, smoothed along the `others`.
Expr sobel(const Call& call, Type type, const Expr& value, int axis, std::span<const int> others,
           const Outside& outside);

} // namespace gpuvec
