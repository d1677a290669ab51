// Timing work on matrices beside its peers, and data for both.
#pragma once

#include "peers.hpp"
#include "report.hpp"

#include <gpu/complex.hpp>

#include <algorithm>

namespace bench {

/// From -8 to 8. Sums of these stay exact in a float, so every order of adding gives one answer.
template <class T> gpu::matrix<T> whole_matrix(int rows, int cols, std::uint64_t seed) {
    return gpu::cast<T>(gpu::reshape(gpu::rng(seed).integers<int>(rows * cols, -8, 9), rows, cols));
}

template <class T> gpu::matrix<T> normal_matrix(int rows, int cols, std::uint64_t seed) {
    return gpu::reshape(gpu::rng(seed).normal<T>(rows * cols), rows, cols);
}

/// With normal parts.
inline gpu::expr<std::complex<float>> complex_noise(int size) {
    gpu::rng random(1);
    const auto re = random.normal<float>(size), im = random.normal<float>(size);
    return gpu::make_complex(re, im);
}

template <class Array> std::size_t bytes_of(const Array& x) {
    return x.size() * sizeof(typename Array::value_type);
}

double relative_error(const auto& found, const auto& expected) {
    return gpu::norm(found - expected).get() / gpu::norm(expected).get();
}

struct QueuedRace {
    double ours, theirs; ///< ms a call
    std::size_t peer;    ///< which was fastest
};

/// The contenders need not wait. Short calls are queued several to a wait, which would otherwise be
/// much of their time, and long ones get few rounds.
inline QueuedRace race_queued(const Work& ours, const std::vector<Work>& peers,
                              std::size_t rounds = usual_rounds) {
    const auto turn = [](const Work& work, int calls, void (*wait)()) -> Work {
        return [=] {
            for (int i = 0; i < calls; ++i) work();
            wait();
        };
    };
    // This also completes the inputs, which the peers' stream does not wait for.
    const double once = median_times({turn(ours, 1, gpu::synchronize)}, 1)[0];
    const int calls = static_cast<int>(std::clamp(4 / once, 1.0, 20.0));

    std::vector<Work> contenders{turn(ours, calls, gpu::synchronize)};
    for (const Work& peer : peers) contenders.push_back(turn(peer, calls, wait_for_peers));
    const auto times = median_times(contenders, once < 30 ? rounds : once < 200 ? 7 : 3);
    const auto best = std::min_element(times.begin() + 1, times.end());
    return {times[0] / calls, *best / calls, static_cast<std::size_t>(best - times.begin() - 1)};
}

} // namespace bench
