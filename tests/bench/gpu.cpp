// The CUDA backend beside CUB and hand-written kernels.
#include "expressions.hpp"
#include "peers.hpp"
#include "report.hpp"

#include <string>

namespace bench {
namespace {

constexpr std::size_t gibibyte = std::size_t{1} << 30;

/// Calls `use` with `count` new vectors.
template <class T, std::uint32_t count> void with_inputs(std::size_t size, auto use) {
    [&]<std::uint32_t... seeds>(std::integer_sequence<std::uint32_t, seeds...>) {
        use(test_data<T>(size, seeds)...);
    }(std::make_integer_sequence<std::uint32_t, count>{});
}

/// The peer is CUB or the hand-fused kernel, whichever is faster here.
template <class Formula, class Out>
void compare(std::string_view name, std::optional<double> limit, std::size_t out_offset,
             const auto&... in) {
    const std::size_t size = std::max({in.size()...});
    gpu::vector<Out> our_storage(size + out_offset), their_storage(size + out_offset);
    gpu::view ours = our_storage.slice(out_offset, size);
    gpu::view theirs = their_storage.slice(out_offset, size);
    const auto times = median_times({
        [&] {
            ours = expression(Formula{}, in...);
            gpu::synchronize();
        },
        [size, out = theirs.data(), ... pointers = in.data()] {
            hand_fused<Formula>(size, out, pointers...);
            wait_for_peers();
        },
        [size, out = theirs.data(), ... pointers = in.data()] {
            cub_transform<Formula>(size, out, pointers...);
            wait_for_peers();
        },
    });
    report_ratio(name, times[0], std::min(times[1], times[2]),
                 times[1] < times[2] ? "hand-fused" : "CUB", limit, agree<Formula>(ours, theirs));
}

template <class Formula, class Out, class In, std::uint32_t inputs>
void large(std::string_view name, std::optional<double> limit, std::size_t in_offset = 0,
           std::size_t out_offset = 0) {
    const std::size_t size = gibibyte / std::max(sizeof(In), sizeof(Out));
    with_inputs<In, inputs>(size + in_offset, [&](const auto&... in) {
        compare<Formula, Out>(name, limit, out_offset, in.slice(in_offset, size)...);
    });
}

/// The inputs are uploaded, so that no kernel has run before the one that is timed.
template <class Formula, class T, int... inputs> void first_call(std::string_view name) {
    const gpu::vector<T> in(std::vector<T>(std::size_t{1} << 20, 1));
    gpu::vector<T> out(in.size(), gpu::uninitialized);
    const Work work = [&] {
        out = expression(Formula{}, (static_cast<void>(inputs), in)...);
        gpu::synchronize();
    };
    const double first = milliseconds(work);
    report_figure(name, first - median_times({work})[0], "ms more than later calls", 10);
}

template <class Formula, std::uint32_t inputs> void small(const std::string& name) {
    constexpr std::size_t size = 1024;
    constexpr int rounds = 1000;
    with_inputs<float, inputs>(size, [&](const auto&... in) {
        gpu::vector<float> ours(size), theirs(size);
        const auto times = median_times({
            [size, out = theirs.data(), ... pointers = in.data()] {
                for (int round = 0; round < rounds; ++round)
                    raw_launch<Formula>(size, out, pointers...);
                wait_for_peers();
            },
            [&] {
                for (int round = 0; round < rounds; ++round) ours = expression(Formula{}, in...);
                gpu::synchronize();
            },
            [&] {
                for (int round = 0; round < rounds; ++round)
                    const gpu::vector<float> made = expression(Formula{}, in...);
                gpu::synchronize();
            },
        });
        const bool correct = agree<Formula>(ours, theirs);
        report_ratio(name, times[1], times[0], "raw launch", 1.3, correct);
        report_ratio(name + ", into a new vector", times[2], times[0], "raw launch", 1.6, correct);
    });
}

void allocations() {
    with_inputs<float, 3>(std::size_t{1} << 20, [](const auto&... in) {
        const gpu::device device = gpu::default_device();
        const std::uint64_t before = device.usage().allocations;
        gpu::vector<float> price = expression(BlackScholes{}, in...);
        price = expression(Poly8{}, price);
        price += expression(BlackScholes{}, in...);
        report_figure("three statements on one new vector",
                      static_cast<double>(device.usage().allocations - before), "allocations", 1);
    });
}

} // namespace

void run_gpu_benchmarks() {
    heading("The first call of an expression");
    first_call<Add, float, 0, 1>("add");
    first_call<Poly8, float, 0>("poly8");
    first_call<BlackScholes, float, 0, 1, 2>("Black-Scholes");
    first_call<Five, double, 0, 1, 2, 3, 4>("five, double");
    first_call<BlackScholes, double, 0, 1, 2>("Black-Scholes, double");

    heading("1 GiB an operand: ms, gpuvec and peer");
    large<Add, float, float, 2>("add, float", 1.03);
    large<Add, double, double, 2>("add, double", 1.03);
    large<Add, std::int32_t, std::int32_t, 2>("add, int32", 1.03);
    large<Add, std::int64_t, std::int64_t, 2>("add, int64", 1.03);
    large<Five, float, float, 5>("five", 1.05);
    large<Poly8, float, float, 1>("poly8", 1.10);
    large<BlackScholes, float, float, 3>("Black-Scholes", 1.6);
    large<Logistic, float, float, 1>("logistic", {});
    large<Five, double, double, 5>("five, double", 1.15);
    large<IntegerBlend, std::uint8_t, std::uint8_t, 2>("uint8 blend, in integers", 1.15);
    large<FloatBlend, std::uint8_t, std::uint8_t, 2>("uint8 blend, in floats", 1.15);
    large<Volts, float, std::int16_t, 1>("int16 to float", 1.15);
    large<Add, float, float, 2>("add, inputs offset by one", 1.15, 1, 0);
    large<Five, float, float, 5>("five, inputs offset by one", 1.15, 1, 0);
    large<Five, float, float, 5>("five, output offset by one", 1.15, 0, 1);
    large<Five, float, float, 5>("five, all offset by one", 1.15, 1, 1);
    large<IntegerBlend, std::uint8_t, std::uint8_t, 2>("uint8 blend, inputs offset by one", 1.15, 1,
                                                       0);

    heading("A statement on 1,024 floats: us, gpuvec and peer");
    small<Add, 2>("add");
    small<Five, 5>("five");
    small<Logistic, 1>("logistic");
    small<BlackScholes, 3>("Black-Scholes");

    heading("Memory");
    allocations();
}

} // namespace bench
