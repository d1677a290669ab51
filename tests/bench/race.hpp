// Timing one algorithm beside its peer, and data for both.
#pragma once

#include "report.hpp"

#include <gpu/gpu.hpp>

#include <limits>

namespace bench {

/// From -8 to 8. Sums of these stay exact in a float, so every order of adding gives one answer.
template <class T> gpu::vector<T> whole_numbers(int size, std::uint64_t seed) {
    return gpu::cast<T>(gpu::rng(seed).integers<int>(size, -8, 9));
}

/// Normal floats, or integers over their type's range, so that no digit is shared.
template <class T> gpu::vector<T> random_keys(int size, std::uint64_t seed) {
    using limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) return gpu::rng(seed).normal<T>(size);
    else return gpu::rng(seed).integers<T>(size, limits::min(), limits::max());
}

template <class Result> struct Race {
    double ours, theirs; ///< ms
    Result result;       ///< ours
};

/// `algorithm` returns a new result each time. A number has been waited for already.
auto race(const auto& algorithm, const Work& peer, std::size_t rounds = usual_rounds) {
    using Result = decltype(algorithm());
    Result result{};
    const Work work = [&] {
        result = algorithm();
        if constexpr (!std::is_arithmetic_v<Result>) gpu::synchronize();
    };
    gpu::synchronize(); // the peer's stream does not wait for its inputs
    const auto times = median_times({work, peer}, rounds);
    return Race<Result>{times[0], times[1], std::move(result)};
}

/// Both sort in place, a fresh copy each time. The result is whether they agree.
template <class T>
Race<bool> race_sort(const gpu::vector<T>& unsorted, const auto& make_peer,
                     std::size_t rounds = usual_rounds) {
    gpu::vector<T> ours = unsorted, theirs = unsorted;
    const auto refill = [&](gpu::vector<T>& keys) {
        keys = unsorted;
        gpu::synchronize();
    };
    const Work work = [&] {
        gpu::sort(ours);
        gpu::synchronize();
    };
    const auto times =
        median_times({work, make_peer(static_cast<int>(theirs.size()), theirs.data())}, rounds,
                     {[&] { refill(ours); }, [&] { refill(theirs); }});
    return {times[0], times[1], gpu::equal(ours, theirs).get()};
}

} // namespace bench
