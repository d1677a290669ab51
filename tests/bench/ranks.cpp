// Arrays of three axes and more, beside hand-written kernels and a plain copy.
#include "contest.hpp"
#include "matrix_peers.hpp"
#include "matrix_race.hpp"

#include <numeric>
#include <sstream>

namespace bench {
namespace {

using gpu::along;
using gpu::range;
using gpu::shape;

constexpr double share_of_copy = 75;

template <class T, int Rank> gpu::array<T, Rank> whole_array(const shape<Rank>& extents) {
    return gpu::cast<T>(gpu::rng(1).integers<int>(extents, -8, 9));
}

std::string text_of(const auto&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

/// For two statements of ours. Several to a wait, which would otherwise be part of their time.
constexpr int turns = 8;
Work in_turns(const Work& work) {
    return [work] {
        for (int turn = 0; turn < turns; ++turn) work();
        gpu::synchronize();
    };
}

/// `work` reads `x` once, and writes `written` bytes.
void beside_copy(const std::string& name, const auto& x, std::size_t written, const Work& work,
                 const std::function<bool()>& is_right) {
    attempt(name, [&] {
        auto copy = gpu::empty_like(x);
        const auto run =
            race_queued(work, {[to = copy.data(), from = x.data(), bytes = bytes_of(x)] {
                            device_copy(to, from, bytes);
                        }},
                        7);
        const double traffic =
            0.5 + 0.5 * static_cast<double>(written) / static_cast<double>(bytes_of(x));
        report_bandwidth(name, run.ours, run.theirs, traffic, share_of_copy, is_right());
    });
}

void shifted_stencils(const gpu::array<float, 3>& u, const Work& on_ranges,
                      const auto& inside_is_right) {
    gpu::array<float, 3> next = u;
    const auto with = [&](const char* name, const auto& rule) {
        const auto near = [&](int axis) {
            return gpu::shift(u, 1, along(axis), rule) + gpu::shift(u, -1, along(axis), rule);
        };
        const auto times = median_times(
            {in_turns([&] { next = u + 0.125F * (near(0) + near(1) + near(2) - 6 * u); }),
             in_turns(on_ranges)});
        report_ratio(text_of("seven points by shift, ", name), times[0] / turns, times[1] / turns,
                     "on ranges", 1.15, inside_is_right(next));
    };
    with("fill", gpu::boundary::fill(0));
    with("wrap", gpu::boundary::wrap);
    with("clamp", gpu::boundary::clamp);
    with("reflect", gpu::boundary::reflect);
    with("mirror", gpu::boundary::mirror);
}

template <class T, int Rank>
void permuted(const char* type, const shape<Rank>& extents,
              const std::vector<std::array<int, Rank>>& orders) {
    const auto x = whole_array<T>(extents);
    for (const std::array<int, Rank>& order : orders) {
        std::string name = text_of(type, ' ', extents, " to ");
        for (const int axis : order) name += std::to_string(axis);
        gpu::array<T, Rank> result;
        beside_copy(
            name, x, bytes_of(x), [&] { result = gpu::permute(x, order); },
            [&] { return gpu::equal(result, gpu::permute(x, order)).get(); });
    }
}

/// Every `step`-th but the first, which changes nothing.
template <int Rank> std::vector<std::array<int, Rank>> orders(int step = 1) {
    std::vector<std::array<int, Rank>> all;
    std::array<int, Rank> order{};
    std::iota(order.begin(), order.end(), 0);
    for (int count = 0; std::ranges::next_permutation(order).found;)
        if (count++ % step == 0) all.push_back(order);
    return all;
}

template <class T> void permutations_of(const char* type) {
    constexpr int scale = 4 / sizeof(T);
    permuted<T, 3>(type, {scale * 320, 400, 512}, orders<3>());
    permuted<T, 3>(type, {scale * 320 + 1, 401, 511}, {{0, 2, 1}, {1, 0, 2}, {2, 1, 0}});
    permuted<T, 3>(type, {scale * 4096, 5120, 3}, {{2, 0, 1}, {1, 0, 2}, {2, 1, 0}});
    permuted<T, 3>(type, {3, scale * 4096, 5120}, {{1, 2, 0}, {0, 2, 1}});
    permuted<T, 4>(type, {scale * 400, 224, 224, 3}, {{0, 3, 1, 2}});
    permuted<T, 4>(type, {scale * 400, 3, 224, 224}, {{0, 2, 3, 1}});
    permuted<T, 4>(type, {scale * 64, 96, 80, 128}, orders<4>(3));
    permuted<T, 5>(type, {scale * 24, 40, 32, 48, 44}, orders<5>(17));
}

} // namespace

void run_cube_benchmarks() {
    constexpr int side = 512;
    heading("Stencils on 512^3 floats: ms, gpuvec specialised and peer");
    const JitScope scope(gpu::jit_mode::sync);
    const auto u = whole_array<float>(shape{side, side, side});
    gpu::array<float, 3> ours = u, simple = u, marched = u;
    const range in(1, -1), up(2, {}), down({}, -2);
    const Work step = [&] {
        ours(in, in, in) =
            u(in, in, in) +
            0.125F * (u(up, in, in) + u(down, in, in) + u(in, up, in) + u(in, down, in) +
                      u(in, in, up) + u(in, in, down) - 6 * u(in, in, in));
    };
    const float* const from = u.data();
    const auto run = race_queued(
        step, {[from, out = simple.data()] { simple_cube_stencil(side, out, from, 0.125F); },
               [from, out = marched.data()] { marching_cube_stencil(side, out, from, 0.125F); }});
    report_ratio("seven points on ranges", run.ours, run.theirs,
                 run.peer == 0 ? "simple" : "marching", 1.10,
                 gpu::equal(ours, simple).get() && gpu::equal(simple, marched).get());
    shifted_stencils(u, step, [&](const auto& next) {
        return gpu::equal(next(in, in, in), simple(in, in, in)).get();
    });

    const gpu::array<float, 4> x = gpu::reshape(u, shape{64, 64, 128, 256});
    gpu::array<float, 4> y = x;
    gpu::vector<float> flat = gpu::flatten(u), result = flat;
    const auto times = median_times(
        {in_turns([&] { y = 2 * x + y; }), in_turns([&] { result = 2 * flat + result; })});
    report_ratio("2 * x + y at rank 4", times[0] / turns, times[1] / turns, "rank 1", 1.03,
                 gpu::equal(gpu::flatten(y), result).get());
}

void run_permutation_benchmarks() {
    heading("Permutations: ms, gpuvec and a copy, and the share of its bandwidth");
    permutations_of<float>("float");
    permutations_of<std::uint8_t>("uint8");
}

void run_axes_benchmarks() {
    heading("Sums over the axes of 64 x 96 x 80 x 128 floats: ms, gpuvec specialised and a copy, "
            "and the share of its bandwidth");
    const JitScope scope(gpu::jit_mode::sync);
    const auto x = whole_array<float>(shape{64, 96, 80, 128});
    const float total = gpu::sum(x);
    const auto sums = [&](auto... axes) {
        auto result = gpu::sum(x, along(axes...), gpu::keepdims);
        beside_copy(
            text_of("along ", axes...), x, bytes_of(result),
            [&] { result = gpu::sum(x, along(axes...), gpu::keepdims); },
            [&] { return gpu::sum(result).get() == total; });
    };
    for (int a = 0; a < 4; ++a) {
        sums(a);
        for (int b = a + 1; b < 4; ++b) {
            sums(a, b);
            for (int c = b + 1; c < 4; ++c) sums(a, b, c);
        }
    }
    sums(0, 1, 2, 3);
}

} // namespace bench
