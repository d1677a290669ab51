// The CUDA backend beside CUB and hand-written kernels.
#include "algorithm_peers.hpp"
#include "contest.hpp"
#include "expressions.hpp"
#include "matrix_peers.hpp"
#include "matrix_race.hpp"

#include <string>

namespace bench {
namespace {

constexpr std::size_t gibibyte = std::size_t{1} << 30;
constexpr double specialised_limit = 1.05;

/// Calls `use` with `count` new vectors.
template <class T, std::uint32_t count> void with_inputs(std::size_t size, auto use) {
    [&]<std::uint32_t... seeds>(std::integer_sequence<std::uint32_t, seeds...>) {
        use(test_data<T>(size, seeds)...);
    }(std::make_integer_sequence<std::uint32_t, count>{});
}

/// Thrust joins in for the formulas that chart.py draws.
template <class Formula, bool charted, class Out, class... In>
std::vector<Peer> peers_of(std::size_t size, Out* out, const In*... in) {
    std::vector<Peer> peers{{"hand-fused", [=] { hand_fused<Formula>(size, out, in...); }},
                            {"CUB", [=] { cub_transform<Formula>(size, out, in...); }}};
    if constexpr (charted)
        peers.push_back(
            {"Thrust", [=] { thrust_transform<Formula>(false, size, out, in...); }, true});
    return peers;
}

/// The peer is CUB or the hand-fused kernel, whichever is faster here.
template <class Formula, class Out, bool charted>
void compare(const std::string& name, std::optional<double> interpreted_limit,
             std::size_t out_offset, const auto&... in) {
    const std::size_t size = std::max({in.size()...});
    gpu::vector<Out> our_storage(size + out_offset), their_storage(size + out_offset);
    gpu::view ours = our_storage.slice(out_offset, size);
    gpu::view theirs = their_storage.slice(out_offset, size);
    const auto peers = peers_of<Formula, charted>(size, theirs.data(), in.data()...);
    const bool is_aligned =
        out_offset == 0 && (... && (reinterpret_cast<std::uintptr_t>(in.data()) % 16 == 0));
    const Outcome outcome =
        hold({.name = name,
              .interpreted_limit = interpreted_limit,
              .specialised_limit = specialised_limit,
              .ours = [&] { ours = expression(Formula{}, in...); },
              .peers = peers,
              .reset = [&] { our_storage = their_storage = Out{}; },
              .agrees = [&] { return agree<Formula>(ours, theirs); },
              .has_built_in_kernel = std::is_same_v<Formula, Add> && is_aligned});
    if constexpr (charted)
        for (std::size_t i = 0; i < peers.size(); ++i)
            report_figure(name + ", " + peers[i].name, outcome.peers[i], "ms", {});
}

template <class Formula, class Out, class In, std::uint32_t inputs, bool charted = false>
void large(const std::string& name, std::optional<double> interpreted_limit,
           std::size_t in_offset = 0, std::size_t out_offset = 0) {
    const std::size_t size = gibibyte / std::max(sizeof(In), sizeof(Out));
    attempt(name, [&] {
        with_inputs<In, inputs>(size + in_offset, [&](const auto&... in) {
            compare<Formula, Out, charted>(name, interpreted_limit, out_offset,
                                           in.slice(in_offset, size)...);
        });
    });
}

/// Sums of Black-Scholes prices: of each row, or `of_all`.
void heavy_sums(const std::string& name, bool of_all) {
    constexpr int side = 16'384;
    with_inputs<float, 3>(std::size_t{side} * side, [&](const auto&... in) {
        gpu::vector<float> ours, their_rows(side), their_total(1);
        float* const rows = their_rows.data();
        const Work add_rows = cub_sum<float, float>(side, their_total.data(), rows);
        const auto peer = [&, ... pointers = in.data()] {
            price_row_sums(side, side, rows, pointers...);
            if (of_all) add_rows();
        };
        gpu::scalar<float> total;
        const auto sum = [&] {
            if (of_all) total = gpu::sum(expression(BlackScholes{}, in...));
            else
                ours = gpu::sum(expression(BlackScholes{}, gpu::reshape(in, side, side)...),
                                gpu::per_row);
        };
        const auto agrees = [&] {
            return (of_all ? relative_error(gpu::full(1, total), their_total)
                           : relative_error(ours, their_rows)) < 1e-5;
        };
        hold({.name = name,
              .ours = sum,
              .peers = {{"by hand", peer}},
              .reset = [&] { their_rows = 0; },
              .agrees = agrees});
    });
}

/// Whole numbers keep this and the next exact, however they are contracted.
void five_points(const std::string& name) {
    constexpr int side = 8192;
    constexpr float k = 0.25F;
    const auto u = whole_matrix<float>(side, side, 1);
    gpu::matrix<float> ours = u, theirs = u;
    const auto at = [&](int dy, int dx) { return u.block(1 + dy, 1 + dx, side - 2, side - 2); };
    const auto step = [&] {
        ours.block(1, 1, side - 2, side - 2) =
            at(0, 0) + k * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
    };
    const float* const in = u.data();
    float* const out = theirs.data();
    hold({.name = name,
          .interpreted_limit = 1.25,
          .specialised_limit = specialised_limit,
          .ours = step,
          .peers = {{"simple", [=] { simple_stencil(side, out, in, k); }},
                    {"marching", [=] { marching_stencil(side, out, in, k); }}},
          .reset = [&] { ours = theirs = u; },
          .agrees = [&] { return gpu::equal(ours, theirs).get(); },
          .calls = 10});
}

void z_times_w(const std::string& name) {
    using Complex = gpu::matrix<std::complex<float>>;
    constexpr int side = 8192;
    const auto a = whole_matrix<float>(side, side, 1), b = whole_matrix<float>(side, side, 2);
    const Complex z = gpu::make_complex(a, b), w = gpu::make_complex(b - 1, a);
    Complex ours = z, theirs = w;
    const auto peer = [out = theirs.data(), left = z.data(), right = w.data()] {
        complex_product(side * side, out, left, right);
    };
    hold({.name = name,
          .specialised_limit = specialised_limit,
          .ours = [&] { ours = z * w; },
          .peers = {{"by hand", peer}},
          .reset = [&] { ours = z; },
          .agrees = [&] { return gpu::equal(ours, theirs).get(); },
          .calls = 5});
}

/// The inputs are uploaded, so that no kernel has run before the one that is timed.
template <class Formula, class T, int... inputs> void first_call(const std::string& name) {
    constexpr std::string_view unit = "ms more than later calls";
    const gpu::vector<T> in(std::vector<T>(std::size_t{1} << 20, 1));
    gpu::vector<T> out(in.size(), gpu::uninitialized);
    const auto extra_time = [](const Work& work) {
        const double first = milliseconds(work);
        const JitScope scope(gpu::jit_mode::off); // later calls must start no compile
        return first - median_times({work})[0];
    };
    const Work work = [&] {
        out = expression(Formula{}, (static_cast<void>(inputs), in)...);
        gpu::synchronize();
    };
    report_figure(name + ", gpuvec", extra_time(work), unit, 10);

    if constexpr (std::is_same_v<T, float>) {
        wait_for_peers(); // which creates their stream
        for (const Peer& peer : peers_of<Formula, true>(
                 in.size(), out.data(), (static_cast<void>(inputs), in.data())...)) {
            const Work waited = [&] {
                peer.work();
                wait_for_peers();
            };
            report_figure(name + ", " + peer.name, extra_time(waited), unit, {});
        }
    }
}

/// A long formula has no limit, since the host pays for each operation and a raw launch does not.
template <class Formula, std::uint32_t inputs>
void small(const std::string& name, bool is_long = false) {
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
        const auto limit = [&](double ratio) {
            return is_long ? std::nullopt : std::optional(ratio);
        };
        report_ratio(name, times[1], times[0], "raw launch", limit(1.3), correct);
        report_ratio(name + ", into a new vector", times[2], times[0], "raw launch", limit(1.6),
                     correct);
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

void run_first_expression_benchmarks() {
    heading("The first call of an expression");
    first_call<Add, float, 0, 1>("add");
    first_call<Five, float, 0, 1, 2, 3, 4>("five");
    first_call<Poly8, float, 0>("poly8");
    first_call<BlackScholes, float, 0, 1, 2>("Black-Scholes");
    first_call<Five, double, 0, 1, 2, 3, 4>("five, double");
    first_call<BlackScholes, double, 0, 1, 2>("Black-Scholes, double");
}

void run_element_wise_benchmarks() {
    heading("1 GiB an operand: ms, gpuvec and peer");
    const JitScope scope(gpu::jit_mode::off);
    large<Add, float, float, 2, true>("add", 1.03);
    large<Add, double, double, 2>("add, double", 1.03);
    large<Add, std::int32_t, std::int32_t, 2>("add, int32", 1.03);
    large<Add, std::int64_t, std::int64_t, 2>("add, int64", 1.03);
    large<Five, float, float, 5, true>("five", 1.05);
    large<Poly8, float, float, 1, true>("poly8", 1.10);
    large<BlackScholes, float, float, 3, true>("Black-Scholes", 1.35);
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
}

void run_fused_benchmarks() {
    heading("Fused reductions and matrices: ms, gpuvec and peer");
    const JitScope scope(gpu::jit_mode::off);
    const auto row = [](const std::string& name, auto rows, auto... arguments) {
        attempt(name, [&] { rows(name, arguments...); });
    };
    row("sum of 2^28 prices", heavy_sums, true);
    row("row sums of 16384^2 prices", heavy_sums, false);
    row("five points on 8192^2", five_points);
    row("z * w, 2^26 complex", z_times_w);
}

void run_statement_benchmarks() {
    heading("A statement on 1,024 floats: us, gpuvec and peer");
    small<Add, 2>("add");
    small<Five, 5>("five");
    small<Logistic, 1>("logistic");
    small<BlackScholes, 3>("Black-Scholes", true);

    heading("Memory");
    allocations();
}

} // namespace bench
