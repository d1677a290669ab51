// Images, with the meanings of scipy.ndimage. A filter works over every axis, or those that are
// named, and its rule comes last. Results are expressions, which fuse with what reads them.
#pragma once

#include <gpu/signal.hpp>

namespace gpu {
namespace detail {

template <std::int32_t number> struct interpolating {
    static constexpr std::int32_t interpolation = number;
};

template <class How>
concept interpolation = requires { How::interpolation; };

template <class How, class Image>
using sampled = std::conditional_t<How::interpolation == GPUVEC_NEAREST, element_of<Image>,
                                   filtered<element_of<Image>>>;

template <class X>
concept image = device_value<X> && rank_of<X> >= 2;

/// One number for all of `Count` axes, or in braces one for each.
template <class T, int Count> struct per_axis {
    template <std::convertible_to<T>... Numbers>
        requires(sizeof...(Numbers) == 1 || sizeof...(Numbers) == Count)
    per_axis(const Numbers&... given) {
        const std::array<T, sizeof...(Numbers)> list{static_cast<T>(given)...};
        for (std::size_t each = 0; each < numbers.size(); ++each) {
            if constexpr (std::is_same_v<T, count>) numbers[each] = list[each % list.size()].value;
            else numbers[each] = list[each % list.size()];
        }
    }

    std::array<std::conditional_t<std::is_same_v<T, count>, std::uint64_t, T>, Count> numbers{};
};

template <class T, class X, class Axes, class Rule>
auto window_filter(std::int32_t statistic, const X& x, const std::uint64_t* sizes, const Axes& axes,
                   const Rule& outside) {
    const auto named = detail::as_along(axes);
    return call_for<expr<T, rank_of<X>>>(gpuvec_window_filter, statistic, type_number<T>,
                                         argument(x), sizes, &named.axes[0], axes_in<Axes>,
                                         Rule::rule, fill_of<element_of<X>>(outside));
}

using bilinear_t = interpolating<GPUVEC_BILINEAR>;

} // namespace detail

/// Blends the four pixels round a place. This is the default.
inline constexpr detail::bilinear_t bilinear{};
/// Takes the nearest pixel, in the image's own type.
inline constexpr detail::interpolating<GPUVEC_NEAREST> nearest{};

/// A Gaussian blur, cut off at four sigmas. `sigma` is one number, or in braces one for each axis.
template <class X, detail::axes_of<X> Axes, detail::read_rule Rule = detail::reflecting>
[[nodiscard]] auto gaussian_filter(const X& x,
                                   detail::per_axis<double, detail::axes_in<Axes>> sigma, Axes axes,
                                   const Rule& outside = {}) {
    const auto named = detail::as_along(axes);
    return detail::lazy_result<detail::filtered<detail::element_of<X>>, detail::rank_of<X>>(
        gpuvec_gaussian_filter, detail::argument(x), sigma.numbers.data(), &named.axes[0],
        detail::axes_in<Axes>, Rule::rule, detail::fill_of<detail::element_of<X>>(outside));
}
/// The same over every axis.
template <detail::collection X, detail::read_rule Rule = detail::reflecting>
[[nodiscard]] auto gaussian_filter(const X& x, detail::per_axis<double, detail::rank_of<X>> sigma,
                                   const Rule& outside = {}) {
    return gpu::gaussian_filter(x, sigma, detail::every_axis<detail::rank_of<X>>(), outside);
}

#define GPUVEC_WINDOW_FILTER(name, STATISTIC, Result)                                             \
    template <class X, detail::axes_of<X> Axes, detail::read_rule Rule = detail::reflecting>      \
    [[nodiscard]] auto name(const X& x,                                                           \
                            detail::per_axis<detail::count, detail::axes_in<Axes>> size,          \
                            Axes axes, const Rule& outside = {}) {                                \
        if constexpr ((STATISTIC) != GPUVEC_REDUCE_MEAN) detail::require_order<X>();              \
        return detail::window_filter<Result<detail::element_of<X>>>(                              \
            STATISTIC, x, size.numbers.data(), axes, outside);                                    \
    }                                                                                             \
    template <detail::collection X, detail::read_rule Rule = detail::reflecting>                  \
    [[nodiscard]] auto name(const X& x, detail::per_axis<detail::count, detail::rank_of<X>> size, \
                            const Rule& outside = {}) {                                           \
        return gpu::name(x, size, detail::every_axis<detail::rank_of<X>>(), outside);             \
    }

/// The mean of the window round each element. `size` is one number, or in braces one for each axis.
GPUVEC_WINDOW_FILTER(uniform_filter, GPUVEC_REDUCE_MEAN, detail::filtered)
/// The least element of each window.
GPUVEC_WINDOW_FILTER(minimum_filter, GPUVEC_REDUCE_MIN, std::type_identity_t)
/// The greatest element of each window.
GPUVEC_WINDOW_FILTER(maximum_filter, GPUVEC_REDUCE_MAX, std::type_identity_t)
/// The middle element of each window, or the upper of two.
GPUVEC_WINDOW_FILTER(median_filter, GPUVEC_REDUCE_MEDIAN, std::type_identity_t)

#undef GPUVEC_WINDOW_FILTER

/// The derivative along `across`, smoothed along the others of the `axes`.
template <class X, detail::axis_or_number<X> Axis, detail::axes_of<X> Axes,
          detail::read_rule Rule = detail::reflecting>
[[nodiscard]] auto sobel(const X& x, Axis across, Axes axes, const Rule& outside = {}) {
    const auto named = detail::as_along(axes);
    return detail::lazy_result<detail::filtered<detail::element_of<X>>, detail::rank_of<X>>(
        gpuvec_sobel, detail::argument(x), detail::number_of(across), &named.axes[0],
        detail::axes_in<Axes>, Rule::rule, detail::fill_of<detail::element_of<X>>(outside));
}
/// The same, smoothed along every other axis.
template <class X, detail::axis_or_number<X> Axis, detail::read_rule Rule = detail::reflecting>
[[nodiscard]] auto sobel(const X& x, Axis across, const Rule& outside = {}) {
    return gpu::sobel(x, across, detail::every_axis<detail::rank_of<X>>(), outside);
}

// An image is a matrix, or has the axes (..., rows, columns, channels). Pixel centres are whole
// numbers, and by default there are zeros round it.

/// The image at the places (`y`, `x`), lazily. Their axes replace its rows and columns.
template <detail::image Image, detail::operand Y, detail::operand X,
          detail::read_rule Rule = detail::filling<int>,
          detail::interpolation How = detail::bilinear_t>
[[nodiscard]] auto sample(const Image& image, const Y& y, const X& x, const Rule& outside = {},
                          How /*how*/ = {}) {
    using T = detail::sampled<How, Image>;
    constexpr int rank = detail::rank_of<Y, X>;
    detail::require_matching_ranks<rank, Y, X>();
    return detail::call_for<expr<T, detail::rank_of<Image> - 2 + rank>>(
        gpuvec_sample, How::interpolation, detail::type_number<T>, detail::argument(image),
        detail::argument(y), detail::argument(x), Rule::rule,
        detail::fill_of<detail::element_of<Image>>(outside));
}

/// The same with zeros round it.
template <detail::image Image, detail::operand Y, detail::operand X, detail::interpolation How>
[[nodiscard]] auto sample(const Image& image, const Y& y, const X& x, How how) {
    return gpu::sample(image, y, x, detail::filling<int>{}, how);
}

/// The image with so many rows and columns, lazily. To shrink it much, blur it first.
template <detail::image Image, detail::interpolation How = detail::bilinear_t>
[[nodiscard]] auto resize(const Image& image, detail::count rows, detail::count cols,
                          How /*how*/ = {}) {
    using T = detail::sampled<How, Image>;
    return detail::call_for<expr<T, detail::rank_of<Image>>>(
        gpuvec_resize, How::interpolation, detail::type_number<T>, detail::argument(image),
        rows.value, cols.value);
}

/// Where a warp reads the pixel (i, j): at `y[0] * i + y[1] * j + y[2]`, and likewise for `x`.
struct affine {
    /// The two rows of the matrix of scipy.ndimage.affine_transform.
    std::array<double, 3> y{1, 0, 0}, x{0, 1, 0};
};

/// An image of that `size`, each of whose pixels is sampled where `map` says, lazily.
template <detail::image Image, detail::read_rule Rule = detail::filling<int>,
          detail::interpolation How = detail::bilinear_t>
[[nodiscard]] auto warp_affine(const Image& image, const affine& map, const shape<2>& size,
                               const Rule& outside = {}, How /*how*/ = {}) {
    using T = detail::sampled<How, Image>;
    const std::array matrix{map.y[0], map.y[1], map.y[2], map.x[0], map.x[1], map.x[2]};
    return detail::call_for<expr<T, detail::rank_of<Image>>>(
        gpuvec_warp_affine, How::interpolation, detail::type_number<T>, detail::argument(image),
        matrix.data(), size[0], size[1], Rule::rule,
        detail::fill_of<detail::element_of<Image>>(outside));
}
/// The same in the image's own size.
template <detail::image Image, detail::read_rule Rule = detail::filling<int>,
          detail::interpolation How = detail::bilinear_t>
[[nodiscard]] auto warp_affine(const Image& image, const affine& map, const Rule& outside = {},
                               How how = {}) {
    constexpr int down = detail::rank_of<Image> == 2 ? -2 : -3;
    return gpu::warp_affine(image, map, shape{image.extent(down), image.extent(down + 1)}, outside,
                            how);
}
/// The same with zeros round it.
template <detail::image Image, detail::interpolation How>
[[nodiscard]] auto warp_affine(const Image& image, const affine& map, How how) {
    return gpu::warp_affine(image, map, detail::filling<int>{}, how);
}

} // namespace gpu
