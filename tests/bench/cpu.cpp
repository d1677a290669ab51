// The CPU backend beside a plain OpenMP loop.
#include "expressions.hpp"
#include "peers.hpp"
#include "report.hpp"

namespace bench {
namespace {

template <class Formula>
void compare(std::string_view name, int rounds, std::optional<double> limit, const auto&... in) {
    const std::size_t size = std::max({in.size()...});
    gpu::vector<float> ours(size), theirs(size);
    const auto loop = [size, out = theirs.data(), ... pointers = in.data()] {
        openmp_loop<Formula>(size, out, pointers...);
    };
    const auto statement = [&] { ours = expression(Formula{}, in...); };
    const auto repeated = [rounds](const auto& work) -> Work {
        return [rounds, &work] {
            for (int round = 0; round < rounds; ++round) work();
        };
    };
    const auto times = median_times_apart({repeated(statement), repeated(loop)});
    report_ratio(name, times[0], times[1], "OpenMP", limit, agree<Formula>(ours, theirs));
}

void compare_all(std::size_t size, int rounds, std::optional<double> limit) {
    const auto data = [size](std::uint32_t seed) { return test_data<float>(size, seed); };
    const gpu::vector<float> a = data(1), b = data(2), c = data(3), d = data(4), e = data(5);
    compare<Add>("add", rounds, limit, a, b);
    compare<Five>("five", rounds, limit, a, b, c, d, e);
    compare<BlackScholes>("Black-Scholes", rounds, limit, a, b, c);
}

} // namespace

void run_cpu_benchmarks() {
    const gpu::device_scope scope(gpu::device::cpu());
    heading("CPU backend out of cache, 2^27 floats: ms, gpuvec and peer");
    compare_all(std::size_t{1} << 27, 1, 1.25);
    heading("CPU backend in cache, 2^16 floats: us, gpuvec and peer");
    compare_all(std::size_t{1} << 16, 1000, {});
}

void run_cpu_stencil_benchmarks() {
    const gpu::device_scope scope(gpu::device::cpu());
    heading("CPU backend, a stencil on 512^3 floats: ms, gpuvec and peer");
    constexpr std::size_t side = 512;
    // Whole numbers keep it exact in any order.
    const gpu::array<float, 3> u = gpu::rng(1).integers<int>(gpu::shape{side, side, side}, -8, 9);
    gpu::array<float, 3> ours = u, theirs = u;
    const gpu::range in(1, -1), up(2, {}), down({}, -2);
    const Work step = [&] {
        ours(in, in, in) =
            u(in, in, in) +
            0.125F * (u(up, in, in) + u(down, in, in) + u(in, up, in) + u(in, down, in) +
                      u(in, in, up) + u(in, in, down) - 6 * u(in, in, in));
    };
    const auto times = median_times_apart({step, [out = theirs.data(), from = u.data()] {
                                               openmp_cube_stencil(side, out, from, 0.125F);
                                           }});
    report_ratio("seven points on ranges", times[0], times[1], "OpenMP", 1.3,
                 gpu::equal(ours, theirs).get());
}

} // namespace bench
