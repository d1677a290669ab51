// Moving whole structs. For sorting them, see <gpu/sort.hpp>.
#pragma once

#include <gpu/rearrange.hpp>
#include <gpu/records.hpp>
#include <gpu/select.hpp>

namespace gpu {
namespace detail {

template <class X>
inline constexpr std::size_t flat_count =
    std::tuple_size_v<decltype(detail::flat_fields(std::declval<X>()))>;

/// A result like X, from those of `vectors` that begin at `first`.
template <class X, std::size_t first, class Vectors> auto regrouped(Vectors& vectors) {
    if constexpr (records<X>)
        return [&vectors]<std::size_t... each>(std::index_sequence<each...>) {
            return access::make<vector<typename X::record_type>>(
                std::make_tuple(std::move(std::get<first + each>(vectors))...));
        }(std::make_index_sequence<flat_count<X>>{});
    else return as_member(std::move(std::get<first>(vectors)));
}

/// How many fields come before those of one of the Xs.
template <class... Xs> constexpr std::size_t fields_before(std::size_t which) {
    std::size_t place = 0, sum = 0;
    ((sum += place++ < which ? flat_count<Xs> : 0), ...);
    return sum;
}

} // namespace detail

/// `select`, where some of the columns are structs. Waits.
template <detail::collection Mask, class... Columns>
    requires((detail::records<Columns> || detail::collection<Columns>) && ...) &&
            (detail::records<Columns> || ...)
[[nodiscard]] auto select(const Mask& mask, const Columns&... columns) {
    const auto all = std::tuple_cat(detail::flat_fields(columns)...);
    auto kept = std::apply(
        [&]<class... Xs>(const Xs&...) {
            return detail::results_like<decltype(all), vector<detail::element_of<Xs>>...>(
                [&](gpuvec_array** results) {
                    return gpuvec_select(detail::argument(mask), detail::arguments_of(all),
                                         sizeof...(Xs), results);
                });
        },
        all);
    if constexpr (sizeof...(Columns) == 1) return detail::regrouped<Columns..., 0>(kept);
    else
        return [&kept]<std::size_t... each>(std::index_sequence<each...>) {
            return std::make_tuple(
                detail::regrouped<Columns, detail::fields_before<Columns...>(each)>(kept)...);
        }(std::index_sequence_for<Columns...>{});
}

/// The structs at those indices, as a new vector.
template <detail::records X, detail::sequence Indices, detail::read_rule Rule = detail::checked>
[[nodiscard]] auto gather(const X& x, const Indices& indices, const Rule& outside = {}) {
    vector<typename X::record_type> found;
    detail::access::write(found,
                          std::apply(
                              [&](const auto&... each) {
                                  return std::make_tuple(gpu::gather(each, indices, outside)...);
                              },
                              x.fields()));
    return found;
}

/// target[indices[i]] = x[i], or one struct. Of equal indices any one wins, as a whole.
template <detail::records Target, detail::sequence Indices, class X,
          detail::write_rule Rule = detail::checked>
void scatter(Target&& target, const Indices& indices, const X& x, Rule /*outside*/ = {}) {
    using Record = typename std::remove_cvref_t<Target>::record_type;
    detail::require_indices<Indices>();
    const auto write = [&](const auto& values) {
        std::apply(
            [&]<detail::writable... Views>(Views&&... views) {
                // NOLINTNEXTLINE(*-avoid-c-arrays)
                gpuvec_array* const arrays[] = {detail::array_of(views)...};
                detail::check(gpuvec_scatter_records(arrays, detail::argument(indices),
                                                     detail::arguments_of(values), sizeof...(Views),
                                                     Rule::rule));
            },
            target.fields());
    };
    if constexpr (detail::records<X>) {
        static_assert(detail::records_of<X, Record>, "gpu: the structs must be of one type");
        write(x.fields());
    } else {
        Record one = x;
        write(detail::members_of(one));
    }
}

/// Vectors and views of one struct end to end.
template <detail::records First, detail::records_of<typename First::record_type>... Rest>
[[nodiscard]] auto concat(const First& first, const Rest&... rest) {
    return []<std::size_t... each>(std::index_sequence<each...>, const auto&... parts) {
        const auto joined = [&]<std::size_t field>() {
            return gpu::concat(std::get<field>(parts)...);
        };
        return detail::access::make<vector<typename First::record_type>>(
            std::make_tuple(joined.template operator()<each>()...));
    }(std::make_index_sequence<detail::flat_count<First>>{}, first.fields(), rest.fields()...);
}

} // namespace gpu
