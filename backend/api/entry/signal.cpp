// C entry points: signals and images.
#include "algorithms/signal/convolve.hpp"
#include "algorithms/signal/filters.hpp"
#include "algorithms/signal/resample.hpp"
#include "algorithms/signal/sample.hpp"
#include "algorithms/signal/sosfilt.hpp"
#include "algorithms/signal/spectra.hpp"
#include "algorithms/signal/tapers.hpp"
#include "api/call.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

/// Floating or complex, and complex if the value is.
Type type_for(const Operands& operands, int32_t number, const Expr& value) {
    const Type type = operands.inexact(number);
    if (is_complex(value->type) && !is_complex(type))
        operands.refuse(text("the values are complex, and ", name_of(type), " is not"));
    return type;
}

Outside beyond_edges(Operands& operands, int32_t boundary, const gpuvec_operand* fill) {
    if (boundary == GPUVEC_BOUNDARY_CHECK)
        operands.refuse("it reads beyond the edges, so GPUVEC_BOUNDARY_CHECK will not do");
    return operands.outside(boundary, fill);
}

/// In the rank of the values.
Expr taps_for(Operands& operands, const Shape& values, const gpuvec_operand* taps,
              const int32_t* axis) {
    if (axis) {
        const Expr vector = operands.vector(taps, "taps");
        return reshaped(vector,
                        window_along(values, operands.axis_of(values, *axis), vector->shape.size));
    }
    Expr own = operands.collection(taps, "taps");
    if (own->shape.rank != values.rank)
        operands.refuse(text("the values have rank ", values.rank + 0, " and the taps rank ",
                             own->shape.rank + 0, "; for a vector of taps, name an axis"));
    return own;
}

/// In the order given, and none twice.
std::vector<int> listed_axes(const Operands& operands, const Shape& shape, const int32_t* axes,
                             int32_t count) {
    const std::span named = checked_list(axes, count, "axes");
    const AxisSet checked(operands.call().name, shape.rank, named);
    std::vector<int> own;
    for (const int32_t axis : named) own.push_back(operands.axis_of(shape, axis));
    return own;
}

/// Of the C++ function: for whole windows, or as a filter.
std::string_view name_for(int32_t statistic, bool is_filter) {
    switch (statistic) {
    case GPUVEC_REDUCE_SUM: return "rolling_sum";
    case GPUVEC_REDUCE_MEAN: return is_filter ? "uniform_filter" : "rolling_mean";
    case GPUVEC_REDUCE_MIN: return is_filter ? "minimum_filter" : "rolling_min";
    case GPUVEC_REDUCE_MAX: return is_filter ? "maximum_filter" : "rolling_max";
    case GPUVEC_REDUCE_MEDIAN: return is_filter ? "median_filter" : "rolling_median";
    default: return "rolling";
    }
}

WindowStatistic window_statistic(const Operands& operands, int32_t statistic) {
    if (name_for(statistic, false) == "rolling")
        operands.refuse(text(statistic, " is not a statistic of windows"));
    return static_cast<WindowStatistic>(statistic);
}

template <class Spectrum>
gpuvec_status spectrum_into(gpuvec_expr** expr, std::string_view name, Spectrum spectrum,
                            int32_t type, const gpuvec_operand* values,
                            const gpuvec_operand* window, uint64_t hop, int32_t axis) {
    return compute_into(expr, name, [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Expr weights = operands.vector(window, "window");
        return spectrum(operands.call(), checked_type(type), value, weights, hop,
                        operands.axis_of(value->shape, axis));
    });
}

Sampler sampler_for(Operands& operands, int32_t interpolation, int32_t type, const Expr& image,
                    int32_t boundary, const gpuvec_operand* fill) {
    const auto how =
        operands.choice<Interpolation>(interpolation, GPUVEC_BILINEAR, "an interpolation");
    const Type own =
        how == Interpolation::nearest ? checked_type(type) : type_for(operands, type, image);
    return {how, own, beyond_edges(operands, boundary, fill)};
}

} // namespace

gpuvec_status gpuvec_convolve(int32_t type, const gpuvec_operand* values,
                              const gpuvec_operand* taps, const int32_t* axis, int32_t mode,
                              uint32_t flags, gpuvec_expr** expr) {
    const bool correlates = (flags & GPUVEC_CORRELATE) != 0;
    return compute_into(expr, correlates ? "correlate" : "convolve", [&](Operands& operands) {
        require_flags(flags, GPUVEC_CORRELATE);
        const Expr value = operands.collection(values, "values");
        const Expr weights = taps_for(operands, value->shape, taps, axis);
        return convolve(operands.call(), checked_type(type), value, weights,
                        operands.choice<ConvolutionMode>(mode, GPUVEC_CONV_VALID, "a mode"),
                        correlates);
    });
}

gpuvec_status gpuvec_filter(int32_t type, const gpuvec_operand* values, const gpuvec_operand* taps,
                            const int32_t* axis, int32_t boundary, const gpuvec_operand* fill,
                            gpuvec_expr** expr) {
    return compute_into(expr, "filter", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Expr weights = taps_for(operands, value->shape, taps, axis);
        const Outside outside = beyond_edges(operands, boundary, fill);
        return filter(operands.call(), checked_type(type), value, weights, outside);
    });
}

gpuvec_status gpuvec_rolling(int32_t statistic, int32_t type, const gpuvec_operand* values,
                             uint64_t size, int32_t axis, gpuvec_expr** expr) {
    return compute_into(expr, name_for(statistic, false), [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        return rolling(operands.call(), window_statistic(operands, statistic), checked_type(type),
                       value, operands.axis_of(value->shape, axis), size);
    });
}

gpuvec_status gpuvec_window_filter(int32_t statistic, int32_t type, const gpuvec_operand* values,
                                   const uint64_t* sizes, const int32_t* axes, int32_t axis_count,
                                   int32_t boundary, const gpuvec_operand* fill,
                                   gpuvec_expr** expr) {
    return compute_into(expr, name_for(statistic, true), [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Outside outside = beyond_edges(operands, boundary, fill);
        const Call call = operands.call();
        if (statistic == GPUVEC_REDUCE_SUM) call.refuse("a filter gives a mean, and no sum");
        Shape window = window_along(value->shape, -1, 1);
        for (const uint64_t* size = &required(sizes, "sizes");
             const int axis : listed_axes(operands, value->shape, axes, axis_count)) {
            window = window.with_extent(axis, checked_extent(call, *size++, "the size"));
            checked_extent(call, window.size, "the number of elements in a window");
        }
        return window_filter(call, window_statistic(operands, statistic), checked_type(type), value,
                             window, outside);
    });
}

gpuvec_status gpuvec_gaussian_filter(int32_t type, const gpuvec_operand* values,
                                     const double* sigmas, const int32_t* axes, int32_t axis_count,
                                     int32_t boundary, const gpuvec_operand* fill,
                                     gpuvec_expr** expr) {
    return compute_into(expr, "gaussian_filter", [&](Operands& operands) {
        Expr value = operands.collection(values, "values");
        const Outside outside = beyond_edges(operands, boundary, fill);
        const Type own = type_for(operands, type, value);
        for (const double* sigma = &required(sigmas, "sigmas");
             const int axis : listed_axes(operands, value->shape, axes, axis_count))
            value = gaussian_filter(operands.call(), own, value, axis, *sigma++, outside);
        return cast(value, own);
    });
}

gpuvec_status gpuvec_sobel(int32_t type, const gpuvec_operand* values, int32_t axis,
                           const int32_t* axes, int32_t axis_count, int32_t boundary,
                           const gpuvec_operand* fill, gpuvec_expr** expr) {
    return compute_into(expr, "sobel", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Outside outside = beyond_edges(operands, boundary, fill);
        const Type own = type_for(operands, type, value);
        std::vector<int> others = listed_axes(operands, value->shape, axes, axis_count);
        const int across = operands.axis_of(value->shape, axis);
        std::erase(others, across);
        return cast(sobel(operands.call(), own, value, across, others, outside), own);
    });
}

gpuvec_status gpuvec_sosfilt(int32_t type, const double* sos, uint64_t rows, uint64_t cols,
                             const gpuvec_operand* values, int32_t axis,
                             const gpuvec_operand* state, gpuvec_expr** expr,
                             gpuvec_expr** last_state) {
    return guarded([&] {
        required(expr, "expr");
        Operands operands("sosfilt");
        const Expr value = operands.collection(values, "values");
        const Expr start = state ? operands.collection(state, "state") : Expr{};
        const Call call = operands.call();
        require_sections(call, rows == 0 || cols == 0 ? sos : &required(sos, "sos"), rows, cols);
        const std::array results =
            sosfilt(call, type_for(operands, type, value), {sos, rows * cols}, value,
                    operands.axis_of(value->shape, axis), start, last_state != nullptr);
        std::array<gpuvec_expr*, 2> handles{};
        hand_over(std::span(results).first(last_state ? 2 : 1), handles.data());
        *expr = handles[0];
        if (last_state) *last_state = handles[1];
    });
}

gpuvec_status gpuvec_resample_poly(int32_t type, const gpuvec_operand* values, uint64_t up,
                                   uint64_t down, int32_t axis, gpuvec_expr** expr) {
    return compute_into(expr, "resample_poly", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        return resample_poly(operands.call(), type_for(operands, type, value), value, up, down,
                             operands.axis_of(value->shape, axis));
    });
}

gpuvec_status gpuvec_stft(int32_t type, const gpuvec_operand* values, const gpuvec_operand* window,
                          uint64_t hop, int32_t axis, gpuvec_expr** expr) {
    return spectrum_into(expr, "stft", stft, type, values, window, hop, axis);
}

gpuvec_status gpuvec_welch(int32_t type, const gpuvec_operand* values, const gpuvec_operand* window,
                           uint64_t hop, int32_t axis, gpuvec_expr** expr) {
    return spectrum_into(expr, "welch", welch, type, values, window, hop, axis);
}

gpuvec_status gpuvec_window_function(int32_t kind, int32_t type, uint64_t size, double beta,
                                     uint32_t flags, gpuvec_expr** expr) {
    constexpr std::array names{"hann", "hamming", "blackman", "kaiser"};
    const std::string_view name = names.at(std::clamp<int32_t>(kind, 1, GPUVEC_KAISER) - 1);
    return compute_into(expr, name, [&](Operands& operands) {
        require_flags(flags, GPUVEC_PERIODIC);
        const auto own = operands.choice<Taper>(kind, GPUVEC_KAISER, "a window function");
        return cast(taper(own, checked_size(text("gpu::", name), size), flags != 0, beta),
                    operands.inexact(type));
    });
}

gpuvec_status gpuvec_interp(int32_t type, const gpuvec_operand* places,
                            const gpuvec_operand* points, const gpuvec_operand* values,
                            gpuvec_expr** expr) {
    return compute_into(expr, "interp", [&](Operands& operands) {
        const Expr x = operands.collection(places, "places");
        const Expr xp = operands.vector(points, "points"), fp = operands.vector(values, "values");
        return interp(operands.call(), type_for(operands, type, fp), x, xp, fp);
    });
}

gpuvec_status gpuvec_unwrap(int32_t type, const gpuvec_operand* values, double period, int32_t axis,
                            gpuvec_expr** expr) {
    return compute_into(expr, "unwrap", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        return unwrap(operands.call(), operands.inexact(type), value, period,
                      operands.axis_of(value->shape, axis));
    });
}

gpuvec_status gpuvec_sample(int32_t interpolation, int32_t type, const gpuvec_operand* image,
                            const gpuvec_operand* y, const gpuvec_operand* x, int32_t boundary,
                            const gpuvec_operand* fill, gpuvec_expr** expr) {
    return compute_into(expr, "sample", [&](Operands& operands) {
        const Expr pixels = operands.collection(image, "image");
        const Expr down = operands.any_rank(y, "y"), across = operands.any_rank(x, "x");
        const Sampler sampler = sampler_for(operands, interpolation, type, pixels, boundary, fill);
        return sample(operands.call(), sampler, pixels, down, across);
    });
}

gpuvec_status gpuvec_resize(int32_t interpolation, int32_t type, const gpuvec_operand* image,
                            uint64_t rows, uint64_t cols, gpuvec_expr** expr) {
    return compute_into(expr, "resize", [&](Operands& operands) {
        const Expr pixels = operands.collection(image, "image");
        const Sampler sampler =
            sampler_for(operands, interpolation, type, pixels, GPUVEC_BOUNDARY_CLAMP, nullptr);
        return resize(operands.call(), sampler, pixels,
                      Shape::checked_matrix("gpu::resize", rows, cols));
    });
}

gpuvec_status gpuvec_warp_affine(int32_t interpolation, int32_t type, const gpuvec_operand* image,
                                 const double* matrix, uint64_t rows, uint64_t cols,
                                 int32_t boundary, const gpuvec_operand* fill, gpuvec_expr** expr) {
    return compute_into(expr, "warp_affine", [&](Operands& operands) {
        const Expr pixels = operands.collection(image, "image");
        const Sampler sampler = sampler_for(operands, interpolation, type, pixels, boundary, fill);
        return warp_affine(operands.call(), sampler, pixels,
                           std::span<const double, 6>(&required(matrix, "matrix"), 6),
                           Shape::checked_matrix("gpu::warp_affine", rows, cols));
    });
}
