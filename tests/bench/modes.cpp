// Work that has no hand-written peer here: specialised beside interpreted.
#include "contest.hpp"
#include "expressions.hpp"

#include <thread>

namespace bench {
namespace {

using Floats = gpu::vector<float>;
using Doubles = gpu::vector<double>;

/// `work` returns a vector, which must have the same bits in both modes.
void both_ways(const std::string& name, const auto& work) {
    const auto in = [&](gpu::jit_mode mode) {
        const JitScope scope(mode);
        auto result = work();
        gpu::synchronize();
        return result;
    };
    attempt(name, [&] {
        const bool is_same = gpu::equal(in(gpu::jit_mode::sync), in(gpu::jit_mode::off)).get();
        const auto times =
            median_times({[&] { in(gpu::jit_mode::sync); }, [&] { in(gpu::jit_mode::off); }});
        report_ratio(name, times[0], times[1], "interpreted", 1.03, is_same);
    });
}

/// Three steps of leapfrog with the energy after each, in the formulas of NPBench's nbody.
Doubles bodies(std::array<Doubles, 3> at, const Doubles& mass) {
    constexpr double dt = 0.01, softening = 0.1;
    std::array<Doubles, 3> speed, pull;
    speed.fill(Doubles(mass.size()));
    const auto apart = [&](int axis) {
        return gpu::as_row(at.at(axis)) - gpu::as_column(at.at(axis));
    };
    const auto squared = [&] {
        return apart(0) * apart(0) + apart(1) * apart(1) + apart(2) * apart(2);
    };
    const auto find_pulls = [&] {
        const auto weight = gpu::pow(squared() + softening * softening, -1.5) * gpu::as_row(mass);
        for (int axis = 0; axis < 3; ++axis)
            pull.at(axis) = gpu::sum(apart(axis) * weight, gpu::per_row);
    };
    gpu::scalar<double> energy = 0.0;
    find_pulls();
    for (int step = 0; step < 3; ++step) {
        for (int axis = 0; axis < 3; ++axis) {
            speed.at(axis) += pull.at(axis) * (dt / 2);
            at.at(axis) += speed.at(axis) * dt;
        }
        find_pulls();
        for (int axis = 0; axis < 3; ++axis) speed.at(axis) += pull.at(axis) * (dt / 2);
        const auto distance = gpu::sqrt(squared());
        energy =
            gpu::sum(mass * (speed[0] * speed[0] + speed[1] * speed[1] + speed[2] * speed[2])) / 2 -
            gpu::sum(gpu::as_row(mass) * gpu::as_column(mass) *
                     gpu::where(distance > 0, 0.5 / distance, 0));
    }
    return at[0] + energy;
}

void n_bodies() {
    constexpr std::size_t count = 8192;
    const std::array at{test_data<double>(count, 0), test_data<double>(count, 1),
                        test_data<double>(count, 2)};
    const Doubles mass = test_data<double>(count, 3) / count;
    const auto run = [&] {
        const JitScope scope(gpu::jit_mode::automatic);
        bodies(at, mass);
        gpu::synchronize();
    };
    const auto launches = [&] {
        const gpu::device_usage before = gpu::default_device().usage();
        run();
        const gpu::device_usage after = gpu::default_device().usage();
        return std::pair(after.specialised_launches - before.specialised_launches,
                         after.kernels - before.kernels);
    };
    for (int turn = 0; turn < 10; ++turn) {
        run();
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    const auto [specialised, all] = launches();
    report_figure("n bodies, after ten runs: specialised", static_cast<double>(specialised),
                  "of " + std::to_string(all) + " launches", {});
    both_ways("n bodies, 8192 for 3 steps", [&] { return bodies(at, mass); });
}

} // namespace

void run_mode_benchmarks() {
    heading("Specialised beside interpreted: ms");
    const JitScope scope(gpu::jit_mode::off);
    constexpr std::size_t size = 1 << 26;
    const Floats a = test_data<float>(size, 0), b = test_data<float>(size, 1),
                 c = test_data<float>(size, 2);
    const Doubles d = test_data<double>(size, 3);
    both_ways("select, half of 2^26 floats", [&] { return gpu::select(a > 1, a); });
    both_ways("select, half of 2^26 doubles", [&] { return gpu::select(d > 1, d); });
    both_ways("select by Black-Scholes",
              [&] { return gpu::select(expression(BlackScholes{}, a, b, c) > 0.1, a); });
    both_ways("sums of 2^25 rows of 2",
              [&] { return gpu::sum(gpu::reshape(a, size / 2, 2), gpu::per_row); });
    both_ways("sums of 2^25 columns of 2",
              [&] { return gpu::sum(gpu::reshape(a, 2, size / 2), gpu::per_column); });
    both_ways("greatest of 2^25 rows of 2",
              [&] { return gpu::max(gpu::reshape(a, size / 2, 2), gpu::per_row); });
    both_ways("800 operations on 2^26 floats", [&] {
        gpu::expr<float> value = a;
        for (int step = 0; step < 400; ++step) value = value * 0.5F + b;
        return Floats(value);
    });
    attempt("n bodies", n_bodies);
}

} // namespace bench
