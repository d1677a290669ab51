// Signals, with the meanings of scipy.signal. An axis is by default the last. Results are
// expressions, whose last pass fuses with what reads them.
#pragma once

#include <gpu/complex.hpp>
#include <gpu/detail/filtering.hpp>

#include <array>

namespace gpu {

/// Which results of a convolution are kept, for n elements and k taps.
enum class conv : std::int32_t {
    full = GPUVEC_CONV_FULL,   ///< all n + k - 1
    same = GPUVEC_CONV_SAME,   ///< the n in the middle
    valid = GPUVEC_CONV_VALID, ///< the n - k + 1 that need nothing from beyond the ends
};

/// The type of gpu::periodic.
struct periodic_t {
    /// Only by name.
    explicit periodic_t() = default;
};
/// Asks for the form of a window function that suits spectra, SciPy's `sym=False`.
inline constexpr periodic_t periodic{};

namespace detail {

template <class X, class Taps> using sum_of_products = summed<common<X, Taps>>;

template <class X, class Taps> constexpr void require_taps_of_rank() {
    static_assert(rank_of<X> == rank_of<Taps>,
                  "gpu: the taps need the rank of the values, or an axis such as gpu::along(-1)");
}

template <class Taps>
concept host_taps = !device_value<Taps> && range_of<Taps, double>;

/// Second-order sections on the host, and the type that they came in.
template <class T> struct sections {
    std::vector<double> numbers;
    std::uint64_t rows = 0, cols = 6;
};

template <table X> auto sections_of(const X& sos) {
    require_order<X>();
    return sections<floating<element_of<X>>>{gpu::cast<double>(sos).to_host(), sos.extent(0),
                                             sos.extent(1)};
}

template <class Rows>
    requires(!device_value<Rows>)
auto sections_of(const Rows& sos) {
    using Row = std::remove_cvref_t<decltype(*std::begin(sos))>;
    sections<floating<std::remove_cvref_t<decltype(*std::begin(std::declval<Row&>()))>>> all;
    for (const Row& row : sos) {
        all.numbers.insert(all.numbers.end(), std::begin(row), std::end(row));
        if (std::size(row) != 6) all.cols = std::size(row);
        ++all.rows;
    }
    return all;
}

template <class X, class T> using through_sections = common<expr<filtered<element_of<X>>>, expr<T>>;

template <class T>
expr<T> window_function(std::int32_t kind, count size, double beta, bool is_periodic) {
    static_assert(std::is_floating_point_v<T>, "gpu: a window function is float or double");
    return call_for<expr<T>>(gpuvec_window_function, kind, type_number<T>, size.value, beta,
                             is_periodic ? std::uint32_t{GPUVEC_PERIODIC} : 0U);
}

template <class X> using spectrum_of = std::complex<real_of<filtered<element_of<X>>>>;

} // namespace detail

#define GPUVEC_WITH_TAPS(name, flags)                                                           \
    template <detail::collection X, detail::collection Taps>                                    \
    [[nodiscard]] auto name(const X& x, const Taps& taps, conv mode = conv::full) {             \
        detail::require_taps_of_rank<X, Taps>();                                                \
        return detail::lazy_result<detail::sum_of_products<X, Taps>, detail::rank_of<X>>(       \
            gpuvec_convolve, detail::argument(x), detail::argument(taps), nullptr,              \
            static_cast<std::int32_t>(mode), std::uint32_t{flags});                             \
    }                                                                                           \
    template <class X, detail::sequence Taps, detail::axis_or_number<X> Axis>                   \
    [[nodiscard]] auto name(const X& x, const Taps& taps, Axis lines, conv mode = conv::full) { \
        const std::int32_t number = detail::number_of(lines);                                   \
        return detail::lazy_result<detail::sum_of_products<X, Taps>, detail::rank_of<X>>(       \
            gpuvec_convolve, detail::argument(x), detail::argument(taps), &number,              \
            static_cast<std::int32_t>(mode), std::uint32_t{flags});                             \
    }

/// The convolution with taps of the same rank, or with a vector of them along an axis.
GPUVEC_WITH_TAPS(convolve, 0)
/// As `convolve`, with the taps conjugated and not reversed.
GPUVEC_WITH_TAPS(correlate, GPUVEC_CORRELATE)

#undef GPUVEC_WITH_TAPS

template <class X, detail::host_taps Taps = std::initializer_list<double>, class... Rest>
void convolve(const X&, const Taps&, Rest...) = delete; // put the taps in a gpu::vector
template <class X, detail::host_taps Taps = std::initializer_list<double>, class... Rest>
void correlate(const X&, const Taps&, Rest...) = delete; // put the taps in a gpu::vector
template <class X, detail::host_taps Taps = std::initializer_list<double>, class... Rest>
void filter(const X&, const Taps&, Rest...) = delete; // put the taps in a gpu::vector

/// A correlation of the shape of `x`, as scipy.ndimage.correlate.
template <detail::collection X, detail::collection Taps,
          detail::read_rule Rule = detail::reflecting>
[[nodiscard]] auto filter(const X& x, const Taps& taps, const Rule& outside = {}) {
    detail::require_taps_of_rank<X, Taps>();
    return detail::lazy_result<detail::sum_of_products<X, Taps>, detail::rank_of<X>>(
        gpuvec_filter, detail::argument(x), detail::argument(taps), nullptr, Rule::rule,
        detail::fill_of<detail::element_of<X>>(outside));
}
/// The same with a vector of taps along an axis.
template <class X, detail::sequence Taps, detail::axis_or_number<X> Axis,
          detail::read_rule Rule = detail::reflecting>
[[nodiscard]] auto filter(const X& x, const Taps& taps, Axis lines, const Rule& outside = {}) {
    const std::int32_t number = detail::number_of(lines);
    return detail::lazy_result<detail::sum_of_products<X, Taps>, detail::rank_of<X>>(
        gpuvec_filter, detail::argument(x), detail::argument(taps), &number, Rule::rule,
        detail::fill_of<detail::element_of<X>>(outside));
}

#define GPUVEC_ROLLING(name, STATISTIC, Result)                                                 \
    template <detail::collection X, detail::axis_or_number<X> Axis = int>                       \
    [[nodiscard]] auto name(const X& x, detail::count size, Axis lines = -1) {                  \
        if constexpr ((STATISTIC) != GPUVEC_REDUCE_SUM && (STATISTIC) != GPUVEC_REDUCE_MEAN)    \
            detail::require_order<X>();                                                         \
        using T = Result<detail::element_of<X>>;                                                \
        return detail::call_for<expr<T, detail::rank_of<X>>>(                                   \
            gpuvec_rolling, STATISTIC, detail::type_number<T>, detail::argument(x), size.value, \
            detail::number_of(lines));                                                          \
    }

/// The sum of each whole window along an axis: n - size + 1 results, which do not drift.
GPUVEC_ROLLING(rolling_sum, GPUVEC_REDUCE_SUM, detail::summed)
/// The mean of each whole window.
GPUVEC_ROLLING(rolling_mean, GPUVEC_REDUCE_MEAN, detail::floating)
/// The least element of each whole window.
GPUVEC_ROLLING(rolling_min, GPUVEC_REDUCE_MIN, std::type_identity_t)
/// The greatest element of each whole window.
GPUVEC_ROLLING(rolling_max, GPUVEC_REDUCE_MAX, std::type_identity_t)
/// The median of each whole window, which for an even size is the mean of two elements.
GPUVEC_ROLLING(rolling_median, GPUVEC_REDUCE_MEDIAN, detail::floating)

#undef GPUVEC_ROLLING

/// Filters by second-order sections, each a row of b0, b1, b2, 1, a1, a2. `sos` is a matrix, which
/// it waits for, or a range of rows on the host.
template <class Sos = std::initializer_list<std::array<double, 6>>, detail::collection X,
          detail::axis_or_number<X> Axis = int>
[[nodiscard]] auto sosfilt(const Sos& sos, const X& x, Axis lines = -1) {
    return [&]<class Coefficient>(const detail::sections<Coefficient>& all) {
        using T = detail::through_sections<X, Coefficient>;
        gpuvec_expr* result = nullptr;
        detail::check(gpuvec_sosfilt(detail::type_number<T>, all.numbers.data(), all.rows, all.cols,
                                     detail::argument(x), detail::number_of(lines), nullptr,
                                     &result, nullptr));
        return detail::access::make<expr<T, detail::rank_of<X>>>(result);
    }(detail::sections_of(sos));
}
/// The same for one block of a longer signal, in the type of `state`. That is empty before the
/// first block, and afterwards has the shape of SciPy's `zi`.
template <class Sos = std::initializer_list<std::array<double, 6>>, detail::collection X,
          detail::writable_collection State, detail::axis_or_number<X> Axis = int>
[[nodiscard]] auto sosfilt(const Sos& sos, const X& x, State& state, Axis lines = -1) {
    using T = detail::element_of<State>;
    static_assert(detail::rank_of<State> == detail::rank_of<X> + 1,
                  "gpu::sosfilt: the state has one axis more than the signal");
    static_assert(detail::inexact<T> && detail::assignable_to<X, T>,
                  "gpu::sosfilt: the state must be floating, or complex for a complex signal");
    const auto all = detail::sections_of(sos);
    gpuvec_expr *result = nullptr, *last = nullptr;
    detail::check(gpuvec_sosfilt(detail::type_number<T>, all.numbers.data(), all.rows, all.cols,
                                 detail::argument(x), detail::number_of(lines),
                                 detail::argument(state), &result, &last));
    auto filtered = detail::access::make<expr<T, detail::rank_of<X>>>(result);
    state = detail::access::make<expr<T, detail::rank_of<State>>>(last);
    return filtered;
}

/// At `up / down` times the rate, through a low-pass filter.
template <detail::collection X, detail::axis_or_number<X> Axis = int>
[[nodiscard]] auto resample_poly(const X& x, detail::count up, detail::count down,
                                 Axis lines = -1) {
    return detail::lazy_result<detail::filtered<detail::element_of<X>>, detail::rank_of<X>>(
        gpuvec_resample_poly, detail::argument(x), up.value, down.value, detail::number_of(lines));
}

/// The spectra of segments that are `hop` apart, as scipy.signal.stft. Frequencies take the place
/// of the axis, and a new last axis counts the segments.
template <detail::collection X, detail::sequence Window, detail::axis_of<X> Axis = along<1>>
[[nodiscard]] auto stft(const X& x, const Window& window, detail::count hop,
                        Axis lines = along(-1)) {
    return detail::lazy_result<detail::spectrum_of<X>, detail::rank_of<X> + 1>(
        gpuvec_stft, detail::argument(x), detail::argument(window), hop.value,
        detail::number_of(lines));
}

/// The power spectral density for a sampling rate of 1, as scipy.signal.welch.
template <detail::collection X, detail::sequence Window, detail::axis_of<X> Axis = along<1>>
[[nodiscard]] auto welch(const X& x, const Window& window, detail::count hop,
                         Axis lines = along(-1)) {
    using Bin = detail::spectrum_of<X>;
    return detail::call_for<expr<detail::real_of<Bin>, detail::rank_of<X>>>(
        gpuvec_welch, detail::type_number<Bin>, detail::argument(x), detail::argument(window),
        hop.value, detail::number_of(lines));
}
/// The same with segments that overlap by half.
template <detail::collection X, detail::sequence Window, detail::axis_of<X> Axis = along<1>>
[[nodiscard]] auto welch(const X& x, const Window& window, Axis lines = along(-1)) {
    return gpu::welch(x, window, window.size() - window.size() / 2, lines);
}

template <class X, std::integral Number, class... Rest>
void welch(const X&, Number, Rest...) = delete; // give a window: gpu::hann(256, gpu::periodic)

/// A raised cosine, lazily: symmetric, or else gpu::periodic.
template <class T = double, std::same_as<periodic_t>... Form>
[[nodiscard]] expr<T> hann(detail::count size, Form... /*form*/) {
    return detail::window_function<T>(GPUVEC_HANN, size, 0, sizeof...(Form) > 0);
}
/// Hamming's window, as `hann`.
template <class T = double, std::same_as<periodic_t>... Form>
[[nodiscard]] expr<T> hamming(detail::count size, Form... /*form*/) {
    return detail::window_function<T>(GPUVEC_HAMMING, size, 0, sizeof...(Form) > 0);
}
/// Blackman's window, as `hann`.
template <class T = double, std::same_as<periodic_t>... Form>
[[nodiscard]] expr<T> blackman(detail::count size, Form... /*form*/) {
    return detail::window_function<T>(GPUVEC_BLACKMAN, size, 0, sizeof...(Form) > 0);
}
/// Kaiser's window, as `hann`. A larger `beta` lowers the side lobes.
template <class T = double, std::same_as<periodic_t>... Form>
[[nodiscard]] expr<T> kaiser(detail::count size, double beta, Form... /*form*/) {
    return detail::window_function<T>(GPUVEC_KAISER, size, beta, sizeof...(Form) > 0);
}

/// At each of `x`, the line through the points (`xp`, `fp`), which is level beyond the ends. `xp`
/// must rise, or a later wait throws.
template <detail::collection X, detail::sequence Points, detail::sequence Values>
[[nodiscard]] auto interp(const X& x, const Points& xp, const Values& fp) {
    detail::require_order<X>();
    detail::require_order<Points>();
    return detail::lazy_result<detail::floating<detail::element_of<Values>>, detail::rank_of<X>>(
        gpuvec_interp, detail::argument(x), detail::argument(xp), detail::argument(fp));
}

/// Adds whole periods, by default of 2 pi, so that no step is longer than half of one.
template <detail::collection X, detail::axis_of<X> Axis = along<1>>
[[nodiscard]] auto unwrap(const X& x, double period, Axis lines = along(-1)) {
    detail::require_order<X>();
    return detail::lazy_result<detail::floating<detail::element_of<X>>, detail::rank_of<X>>(
        gpuvec_unwrap, detail::argument(x), period, detail::number_of(lines));
}
template <detail::collection X, std::integral Number>
    requires(detail::rank_of<X> > 1)
void unwrap(const X&, Number) = delete; // an axis is gpu::along(1), and a period 360.0
/// The same for angles in radians.
template <detail::collection X, detail::axis_of<X> Axis = along<1>>
[[nodiscard]] auto unwrap(const X& x, Axis lines = along(-1)) {
    return gpu::unwrap(x, 6.283185307179586, lines); // NOLINT(*-use-std-numbers): a slow header
}

} // namespace gpu
