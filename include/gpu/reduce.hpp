// Reductions. None waits, and only the median stores its operand. A std::tuple of operands gives a
// tuple of results.
//
// With axes, the result has the others, and with gpu::keepdims those too. From a matrix it is an
// axis_vector, which beside a matrix is repeated along its lines, as in `m - mean(m, per_row)`.
#pragma once

#include <gpu/axis_vector.hpp>
#include <gpu/detail/algorithm.hpp>
#include <gpu/detail/apply.hpp>

#include <tuple>

namespace gpu {

/// What a variance takes off the size before it divides: 1 for that of a sample.
struct ddof {
    /// Zero, for the variance of a population.
    ddof() = default;
    /// Divides by the size minus `less`.
    explicit ddof(detail::count less) : value(less.value) {}

    std::uint64_t value = 0;
};

namespace detail {

/// Where a plain number cannot be taken for an axis, it will do.
struct any_ddof : ddof {
    any_ddof() = default;
    any_ddof(ddof less) : ddof(less) {}
    template <std::convertible_to<count> Number> any_ddof(const Number& less) : ddof(less) {}
};

template <class X> using correction = std::conditional_t<sequence<X>, any_ddof, ddof>;

template <class T, class X> scalar<T> reduce(std::int32_t reduction, const X& x) {
    return call_for<scalar<T>>(gpuvec_reduce, reduction, type_number<T>, argument(x));
}

/// The results of reducing a value of `Rank` along `Axes`, perhaps with gpu::keepdims.
template <int Rank, class Axes, class... Keep> struct reduced {
    static constexpr int rank = sizeof...(Keep) > 0 ? Rank : Rank - axes_in<Axes>;
    static constexpr std::uint32_t flags = sizeof...(Keep) > 0 ? GPUVEC_KEEPDIMS : 0;
    static_assert(rank >= 0 && axes_in<Axes> <= Rank,
                  "gpu: gpu::along names more axes than there are");

    template <class T>
    using holder = std::conditional_t<Rank == 2 && rank == 1, axis_vector<T>, owner_of<T, rank>>;
};

template <class T, class X, class Axes, class... Keep>
auto reduce(std::int32_t reduction, const X& x, const Axes& axes, Keep... /*keep*/) {
    using form = reduced<rank_of<X>, Axes, Keep...>;
    using Result = typename form::template holder<T>;
    [[maybe_unused]] const auto named = detail::as_along(axes);
    if constexpr (table<X> && std::is_same_v<Axes, axis> && sizeof...(Keep) == 0)
        return call_for<Result>(gpuvec_reduce_axis, reduction, type_number<T>, argument(x),
                                to_c(axes));
    else
        return call_for<Result>(gpuvec_reduce_along, reduction, type_number<T>, argument(x),
                                &named.axes[0], axes_in<Axes>, form::flags);
}

template <class X, class... Axes> inline constexpr bool are_axes_of = sizeof...(Axes) == 0;
template <class X, class Axes> inline constexpr bool are_axes_of<X, Axes> = axes_of<Axes, X>;
template <class X, class Axes>
inline constexpr bool are_axes_of<X, Axes, keepdims_t> = axes_of<Axes, X>;

/// Nothing, or axes, and then perhaps gpu::keepdims.
template <class X, class... Axes>
concept reducible = collection<X> && are_axes_of<X, Axes...>;

template <class X> using spread_of = real_of<floating<element_of<X>>>;

// NOLINTBEGIN(*-avoid-c-arrays): <array> would slow every user's build

/// The handles of statistics from one pass, each of which must be taken.
template <class Handle, template <class> class Holder, std::int32_t... wanted> class statistics {
public:
    template <class X> statistics(const X& x, count less) {
        check(gpuvec_stats(argument(x), less.value, list, sizeof...(wanted), results_));
    }
    template <class X, class Axes, class... Keep>
    statistics(const X& x, count less, const Axes& axes, Keep... /*keep*/) {
        check(gpuvec_stats_along(argument(x), detail::as_along(axes).axes, axes_in<Axes>,
                                 reduced<rank_of<X>, Axes, Keep...>::flags, less.value, list,
                                 sizeof...(wanted), results_));
    }

    template <class T> Holder<T> take(int place) const {
        if constexpr (Holder<T>::rank == 0 || sizeof...(wanted) == 1)
            return access::make<Holder<T>>(results_[place]);
        else return access::make_member<Holder<T>>(results_[place]);
    }

private:
    static constexpr std::int32_t list[] = {wanted...};

    Handle* results_[sizeof...(wanted)] = {};
};

template <std::int32_t... wanted, class X, class... Axes>
auto statistics_of(const X& x, count less, const Axes&... axes) {
    if constexpr (sizeof...(Axes) == 0) {
        return statistics<gpuvec_expr, scalar, wanted...>(x, less);
    } else {
        using form = reduced<rank_of<X>, Axes...>;
        if constexpr (table<X> && form::rank == 1)
            return statistics<gpuvec_array, axis_vector, wanted...>(x, less, axes...);
        else return statistics<gpuvec_array, form::template holder, wanted...>(x, less, axes...);
    }
}

// NOLINTEND(*-avoid-c-arrays)

/// A result that still counts as one after a move into a tuple, and one out of it.
template <class Result> Result as_member(Result result) {
    if constexpr (requires { requires Result::rank > 0; })
        return access::make_member<Result>(std::exchange(access::handle(result).array, nullptr), 2);
    else return result;
}
template <class... Results> auto as_member(std::tuple<Results...> results) {
    return std::apply(
        [](auto&... each) { return std::tuple<Results...>{detail::as_member(std::move(each))...}; },
        results);
}

template <class Reduce, class... X> auto reduce_each(const std::tuple<X...>& all, Reduce reduce) {
    return std::apply(
        [&reduce](const auto&... each) {
            return std::tuple<decltype(reduce(each))...>{detail::as_member(reduce(each))...};
        },
        all);
}

} // namespace detail

// The form of a reduction that takes a tuple. `call` is its name with any template arguments, whose
// parameters come last.
#define GPUVEC_OF_TUPLE(name, call, ...)                                                   \
    template <__VA_ARGS__ class... X, class... Rest>                                       \
    [[nodiscard]] auto name(const std::tuple<X...>& operands, Rest... rest) {              \
        return detail::reduce_each(operands,                                               \
                                   [&](const auto& each) { return call(each, rest...); }); \
    }

/// Integers and bool accumulate in 64 bits; `sum<T>` casts the elements to T and adds in T.
template <class T = void, class X, class... Axis>
    requires detail::reducible<X, Axis...>
[[nodiscard]] auto sum(const X& x, Axis... lines) {
    return detail::reduce<detail::or_default<T, detail::summed<detail::element_of<X>>>>(
        GPUVEC_REDUCE_SUM, x, lines...);
}
/// The sum of each.
GPUVEC_OF_TUPLE(sum, sum<T>, class T = void, )

/// The sum of the elements that are not NaN.
template <class T = void, class X, class... Axis>
    requires detail::reducible<X, Axis...>
[[nodiscard]] auto nansum(const X& x, Axis... lines) {
    return detail::reduce<detail::or_default<T, detail::summed<detail::element_of<X>>>>(
        GPUVEC_REDUCE_NANSUM, x, lines...);
}
/// The same of each.
GPUVEC_OF_TUPLE(nansum, nansum<T>, class T = void, )

/// The product, accumulated as `sum` is.
template <class T = void, class X, class... Axis>
    requires detail::reducible<X, Axis...>
[[nodiscard]] auto product(const X& x, Axis... lines) {
    return detail::reduce<detail::or_default<T, detail::summed<detail::element_of<X>>>>(
        GPUVEC_REDUCE_PRODUCT, x, lines...);
}
/// The product of each.
GPUVEC_OF_TUPLE(product, product<T>, class T = void, )

#define GPUVEC_REDUCTION(name, REDUCTION, Result, needs_order)                 \
    template <class X, class... Axis>                                          \
        requires detail::reducible<X, Axis...>                                 \
    [[nodiscard]] auto name(const X& x, Axis... lines) {                       \
        if constexpr (needs_order) detail::require_order<X>();                 \
        return detail::reduce<Result>(GPUVEC_REDUCE_##REDUCTION, x, lines...); \
    }                                                                          \
    GPUVEC_OF_TUPLE(name, name, )

/// The least element, or NaN if there is one. An empty operand throws.
GPUVEC_REDUCTION((min), MIN, detail::element_of<X>, true)
/// The greatest element, or NaN if there is one. An empty operand throws.
GPUVEC_REDUCTION((max), MAX, detail::element_of<X>, true)
/// `min`, for where that is a macro.
GPUVEC_REDUCTION(amin, MIN, detail::element_of<X>, true)
/// `max`, for where that is a macro.
GPUVEC_REDUCTION(amax, MAX, detail::element_of<X>, true)

// The index of the first NaN, or else of the first of equals.
/// The index of the first least element, or of the first NaN.
GPUVEC_REDUCTION(argmin, ARGMIN, std::int64_t, true)
/// The index of the first greatest element, or of the first NaN.
GPUVEC_REDUCTION(argmax, ARGMAX, std::int64_t, true)

/// The least element that is not NaN.
GPUVEC_REDUCTION(nanmin, NANMIN, detail::element_of<X>, true)
/// The greatest element that is not NaN.
GPUVEC_REDUCTION(nanmax, NANMAX, detail::element_of<X>, true)

/// The mean, worked out in double.
GPUVEC_REDUCTION(mean, MEAN, detail::floating<detail::element_of<X>>, false)
/// The mean of the elements that are not NaN, or NaN if there are none.
GPUVEC_REDUCTION(nanmean, NANMEAN, detail::floating<detail::element_of<X>>, false)
/// The middle element in order, or the mean of two. NaN if there is one.
GPUVEC_REDUCTION(median, MEDIAN, detail::floating<detail::element_of<X>>, true)
/// `log(sum(exp(x)))`, with no overflow.
GPUVEC_REDUCTION(logsumexp, LOGSUMEXP, detail::floating<detail::element_of<X>>, true)
/// The Euclidean norm, which of a whole matrix is Frobenius's. Worked out in double.
GPUVEC_REDUCTION(norm, NORM, detail::spread_of<X>, false)

/// How many elements are not zero.
GPUVEC_REDUCTION(count, COUNT, std::int64_t, false)
/// Whether some element is not zero.
GPUVEC_REDUCTION(any, ANY, bool, false)
/// Whether no element is zero.
GPUVEC_REDUCTION(all, ALL, bool, false)

#undef GPUVEC_REDUCTION

/// Integers are multiplied and added in 64 bits. Neither operand is conjugated.
template <class T = void, detail::collection X, detail::of_rank<detail::rank_of<X>> Y>
[[nodiscard]] auto dot(const X& x, const Y& y) {
    using Sum = detail::or_default<T, detail::summed<detail::common<X, Y>>>;
    return detail::call_for<scalar<Sum>>(gpuvec_dot, detail::type_number<Sum>, detail::argument(x),
                                         detail::argument(y));
}

/// The dot product of each pair of lines.
template <class T = void, class X, detail::of_rank<detail::rank_of<X>> Y, class Axes, class... Keep>
    requires detail::reducible<X, Axes, Keep...>
[[nodiscard]] auto dot(const X& x, const Y& y, Axes lines, Keep... keep) {
    using Sum = detail::or_default<T, detail::summed<detail::common<X, Y>>>;
    return gpu::sum<Sum>(detail::apply<Sum>(GPUVEC_OP_MULTIPLY, x, y), lines, keep...);
}

// The forms of a function that takes a gpu::ddof, given `result(x, less, axes...)`.
#define GPUVEC_WITH_DDOF(name, result)                                                          \
    template <detail::collection X>                                                             \
    [[nodiscard]] auto name(const X& x, detail::correction<X> less = {}) {                      \
        return result(x, less.value);                                                           \
    }                                                                                           \
    template <class X, detail::axes_of<X> Axes, std::same_as<keepdims_t>... Keep>               \
    [[nodiscard]] auto name(const X& x, Axes lines, detail::any_ddof less = {}, Keep... keep) { \
        return result(x, less.value, lines, keep...);                                           \
    }                                                                                           \
    template <class X, detail::axes_of<X> Axes>                                                 \
    [[nodiscard]] auto name(const X& x, Axes lines, keepdims_t keep) {                          \
        return result(x, 0, lines, keep);                                                       \
    }                                                                                           \
    GPUVEC_OF_TUPLE(name, name, )

/// The two extremes. With axes, each is an array of them.
template <class T, template <class> class Holder = scalar> struct minmax_result {
    Holder<T> min, max;
};

/// A summary of the elements. With axes, each figure but the count is an array of them.
template <class T, template <class> class Holder = scalar> struct stats_result {
    std::int64_t count;
    Holder<detail::floating<T>> mean, variance;
    Holder<T> min, max;
    Holder<detail::floating<T>> stddev;
};

namespace detail {

template <std::int32_t which, class X, class... Axes>
auto spread(const X& x, count less, const Axes&... axes) {
    return statistics_of<which>(x, less, axes...).template take<spread_of<X>>(0);
}

template <class T, class Handle, template <class> class Holder, std::int32_t... wanted>
minmax_result<T, Holder> as_minmax(const statistics<Handle, Holder, wanted...>& found) {
    return {found.template take<T>(0), found.template take<T>(1)};
}

template <class T, class Handle, template <class> class Holder, std::int32_t... wanted>
stats_result<T, Holder> as_stats(const statistics<Handle, Holder, wanted...>& found,
                                 std::size_t size) {
    return {static_cast<std::int64_t>(size),     found.template take<floating<T>>(0),
            found.template take<floating<T>>(1), found.template take<T>(2),
            found.template take<T>(3),           found.template take<floating<T>>(4)};
}

template <class X> std::size_t reduced_size(const X& x) { return x.size(); }
template <class X, class Axes, class... Keep>
std::size_t reduced_size(const X& x, const Axes& axes, Keep... /*keep*/) {
    std::size_t size = 1;
    for (const auto all = detail::as_along(axes); const std::int32_t each : all.axes)
        size *= x.extent(each);
    return size;
}

template <class X, class... Axes> auto summary(const X& x, count less, const Axes&... axes) {
    require_order<X>();
    const std::size_t size = reduced_size(x, axes...);
    return as_stats<element_of<X>>(
        statistics_of<GPUVEC_STAT_MEAN, GPUVEC_STAT_VARIANCE, GPUVEC_STAT_MIN, GPUVEC_STAT_MAX,
                      GPUVEC_STAT_STDDEV>(x, less, axes...),
        size);
}

} // namespace detail

/// The variance. It divides by the size less a gpu::ddof, which is 0 by default.
GPUVEC_WITH_DDOF(variance, detail::spread<GPUVEC_STAT_VARIANCE>)
/// The square root of `variance`.
GPUVEC_WITH_DDOF(stddev, detail::spread<GPUVEC_STAT_STDDEV>)
/// The count, mean, variance, extremes and standard deviation. An empty operand throws.
GPUVEC_WITH_DDOF(stats, detail::summary)
#undef GPUVEC_WITH_DDOF

template <detail::collection X, std::integral Number>
    requires(detail::rank_of<X> > 1)
void variance(const X&, Number) = delete; // write gpu::per_row, gpu::along(1) or gpu::ddof(1)
template <detail::collection X, std::integral Number>
    requires(detail::rank_of<X> > 1)
void stddev(const X&, Number) = delete; // write gpu::per_row, gpu::along(1) or gpu::ddof(1)
template <detail::collection X, std::integral Number>
    requires(detail::rank_of<X> > 1)
void stats(const X&, Number) = delete; // write gpu::per_row, gpu::along(1) or gpu::ddof(1)

/// `min` and `max` in one pass.
template <class X, class... Axes>
    requires detail::reducible<X, Axes...>
[[nodiscard]] auto minmax(const X& x, Axes... lines) {
    detail::require_order<X>();
    return detail::as_minmax<detail::element_of<X>>(
        detail::statistics_of<GPUVEC_STAT_MIN, GPUVEC_STAT_MAX>(x, 0, lines...));
}
/// The extremes of each.
GPUVEC_OF_TUPLE(minmax, minmax, )

#undef GPUVEC_OF_TUPLE

} // namespace gpu
