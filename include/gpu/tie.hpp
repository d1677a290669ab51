// Several outputs from one pass.
#pragma once

#include <gpu/detail/algorithm.hpp>

#include <tuple>

namespace gpu {
namespace detail {

struct braced {
    template <operand... Xs> braced(const Xs&...);
};

/// Holds references to vectors and matrices, and temporary views themselves.
template <class... Targets> class tied {
public:
    explicit tied(Targets&&... targets) : targets_(std::forward<Targets>(targets)...) {}

    /// From a tuple, a pair or an array.
    template <class Values>
        requires(!std::is_same_v<std::remove_cvref_t<Values>, tied>)
    tied& operator=(Values&& values) {
        static_assert(std::tuple_size_v<std::remove_cvref_t<Values>> == sizeof...(Targets),
                      "gpu::tie: there must be one value for each destination");
        std::apply([this](auto&&... each) { this->write(std::forward<decltype(each)>(each)...); },
                   std::forward<Values>(values));
        return *this;
    }

    tied& operator=(braced) = delete; // write std::tuple{first, second}

private:
    template <class... Xs> void write(Xs&&... values) {
        (require_rank<rank_of<Targets>, Xs>(), ...);
        (require_assignable<element_of<Targets>>(values), ...);
        constexpr bool is_last_use =
            ((is_expiring<Xs> || !is_expiring<std::remove_cvref_t<Xs>>) && ...) &&
            !(std::is_same_v<std::remove_cvref_t<Xs>, scalar<element_of<Xs>>> || ...);
        std::apply(
            [&](auto&... targets) {
                // NOLINTBEGIN(*-avoid-c-arrays)
                gpuvec_array* const arrays[] = {access::required_handle(targets)...};
                const gpuvec_operand list[] = {to_operand(values)...};
                // NOLINTEND(*-avoid-c-arrays)
                check(gpuvec_assign_together(arrays, list, std::int32_t{sizeof...(Xs)},
                                             GPUVEC_ASSIGN_RESIZE |
                                                 (is_last_use ? GPUVEC_ASSIGN_LAST_USE : 0)));
            },
            targets_);
        (release_if_expiring<Xs>(values), ...);
    }

    std::tuple<Targets...> targets_;
};

} // namespace detail

/// `gpu::tie(x, y) = std::tuple{e1, e2}` assigns to each array or view as if all the
/// values were read first. Those of one size take one pass, which computes what they share once.
template <class... Targets>
    requires(sizeof...(Targets) > 0 && (detail::writable_collection<Targets> && ...))
[[nodiscard]] auto tie(Targets&&... targets) {
    return detail::tied<Targets...>(std::forward<Targets>(targets)...);
}

} // namespace gpu
