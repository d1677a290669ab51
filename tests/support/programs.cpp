#include "programs.hpp"

namespace test {
namespace {

using Bits = gpu::vector<std::uint64_t>;

/// Only inputs and bookkeeping: they are interpreted, so that few kernels need compiling.
template <class T> gpu::vector<T> numbers(int size, int seed) {
    const JitScope off(gpu::jit_mode::off);
    return gpu::cast<T>(gpu::rng(seed).uniform(size) * 100 + 0.5);
}

template <class T> Bits bits(const gpu::vector<T>& values) {
    const JitScope off(gpu::jit_mode::off);
    return gpu::bit_cast<std::uint64_t>(gpu::cast<double>(values));
}

template <class T> Bits bits(const gpu::scalar<T>& value) {
    const JitScope off(gpu::jit_mode::off);
    return bits(gpu::vector<T>(gpu::full(1, value)));
}

Bits joined(const auto& first, const auto& second) {
    const JitScope off(gpu::jit_mode::off);
    return bits(gpu::vector<float>(gpu::concat(first, second)));
}

Bits heavy_floats(int size) {
    const auto x = numbers<float>(size, 1), y = numbers<float>(size, 2);
    gpu::vector<float> a, b;
    const auto d = (gpu::log(x / y) + 0.1F * size) / gpu::sqrt(y);
    gpu::tie(a, b) =
        std::tuple{gpu::erf(d) * x - gpu::exp(-d * d), gpu::where(d > 1, gpu::sin(d), y)};
    return joined(a, b);
}

Bits narrow_views(int size) {
    const auto bytes = numbers<std::uint8_t>(size + 3, 1);
    const auto shorts = numbers<std::int16_t>(size + 1, 2);
    auto out = numbers<std::uint8_t>(size + 5, 3);
    const auto sum = bytes.slice(size % 4, size) * 77 - shorts.slice(1, size) * 178;
    out.slice(size % 5, size) =
        gpu::cast<std::uint8_t>(sum / (size % 7 - 3) + gpu::cast<unsigned>(sum) % (size % 5));
    return bits(out);
}

Bits stretched_bytes(int size) {
    const auto bytes = numbers<std::uint8_t>(size, 1);
    const auto [low, high] = [&] {
        const JitScope off(gpu::jit_mode::off);
        return gpu::minmax(bytes);
    }();
    return bits(gpu::vector(
        gpu::saturate<std::uint8_t>((bytes - low) * 255.0F / gpu::maximum(high - low, 1))));
}

Bits strides_and_gathers(int size) {
    auto x = numbers<double>(3 * size + 3, 1);
    const auto table = numbers<std::int8_t>(101, 2);
    const auto places = numbers<std::int64_t>(size + 1, 3);
    x.slice(0, size + 1, 3) = gpu::gather(table, gpu::reverse(places)) * x.slice(1, size + 1, 3) +
                              gpu::iota<float>(size + 1) +
                              gpu::gather(x.slice(1, 1), gpu::scalar<int>(0));
    return bits(x);
}

Bits draws(int size) {
    gpu::rng random(1);
    random.discard(size % 3);
    const auto a = random.normal<float>(size);
    const auto b = random.uniform<float>(size);
    return bits(gpu::vector(a * b + random.normal(size)));
}

/// Signed bytes and shorts, read as large unsigned numbers.
Bits widened(int size) {
    const auto bytes = numbers<std::int8_t>(size, 1);
    const auto shorts = numbers<std::int16_t>(size, 2);
    const auto negated = [](const auto& values) {
        const JitScope off(gpu::jit_mode::off);
        return std::remove_cvref_t<decltype(values)>(
            gpu::cast<typename std::remove_cvref_t<decltype(values)>::value_type>(-values));
    };
    const auto wide = [](const auto& values) {
        return gpu::cast<double>(gpu::cast<unsigned>(values));
    };
    return bits(gpu::vector(wide(negated(bytes)) + 3 * wide(negated(shorts))));
}

/// A graph's generator has its seed on the device.
Bits replayed_draws(int size) {
    gpu::rng random(5);
    gpu::vector<float> x(size);
    gpu::graph step([&] { x = random.normal<float>(size) + random.uniform<float>(size); });
    step.replay();
    return bits(x);
}

Bits stencil(int size) {
    // Below 4,096 elements, coordinates would make another program.
    const int cols = size / 9 + 456;
    const gpu::matrix<float> u = gpu::reshape(numbers<float>(11 * (cols + 2), 1), 11, cols + 2);
    gpu::matrix<float> next = u;
    next.block(1, 1, 9, cols) =
        u.block(0, 1, 9, cols) * 0.3F + u.block(2, 2, 9, cols) - gpu::col_index<float>(9, cols);
    return bits(gpu::vector(gpu::flatten(next)));
}

Bits float_sum(int size) { return bits(gpu::sum(gpu::log(numbers<float>(size, 1)) * 0.1F)); }
Bits least_place(int size) { return bits(gpu::argmin(numbers<int>(size, 1) % 13)); }

Bits block_variance(int size) {
    const auto x = numbers<double>(3 * (size + 2), 1);
    return bits(gpu::variance(gpu::sqrt(gpu::reshape(x, size + 2, 3).block(0, 1, size + 2, 2))));
}

Bits long_statistics(int size) {
    const auto x = numbers<double>(size, 1);
    const auto whole = numbers<std::int64_t>(size, 2);
    const auto norm = gpu::norm(x * 1e200), mean = gpu::mean(x * 1e306);
    const auto spread = gpu::stddev(whole + (std::int64_t{1} << 62));
    const JitScope off(gpu::jit_mode::off);
    return bits(gpu::concat(norm, mean, spread));
}

Bits hits(int size) { return bits(gpu::count(gpu::rng(size).uniform<float>(size) < 0.3F)); }

Bits lines(int size) {
    const int rows = size % 50 + 2, cols = size / rows + 2;
    const auto x = numbers<float>(rows * cols, 1);
    const auto value =
        gpu::exp(gpu::reshape(x, rows, cols) * 0.01F) + gpu::rng(1).uniform<float>(rows, cols);
    return joined(gpu::sum(value, gpu::per_row), gpu::sum(value, gpu::per_column));
}

template <class T> Bits segments(int size) {
    const auto x = numbers<T>(size, 1);
    const auto places = numbers<int>(size, 2);
    const auto offsets = [size] {
        const JitScope off(gpu::jit_mode::off);
        const auto i = gpu::iota<std::int64_t>(400);
        return gpu::vector(gpu::minimum(i * i * i / 50, size));
    }();
    return bits(gpu::segment_sum(x * gpu::gather(numbers<T>(101, 3), places), offsets));
}

Bits loops(int size) {
    const int steps = size % 6 + 2;
    const auto z = gpu::rng(1).normal<float>(size + 1, steps);
    const auto walk = gpu::loop(steps, 1.0F, [&](auto t, auto s) {
        return gpu::loop_while(
            5, s * gpu::exp(z.col(t)), [](auto x) { return x > 2; }, [](auto x) { return x / 3; });
    });
    return bits(gpu::vector(walk));
}

Bits short_lines(int size) {
    const auto pairs = numbers<float>(2 * size, 1);
    return joined(gpu::sum(gpu::reshape(pairs, size, 2), gpu::per_row),
                  gpu::max(gpu::reshape(pairs, 2, size), gpu::per_column));
}

template <class T> Bits selection(int size) {
    const auto x = numbers<T>(size + 1, 1);
    const auto bytes = numbers<std::uint8_t>(size + 1, 2);
    const auto [kept, tags] =
        gpu::select(gpu::sin(x) > -0.5 || gpu::iota<int>(size + 1) == 0, x * 3, bytes);
    const JitScope off(gpu::jit_mode::off);
    return bits(gpu::vector<double>(kept * 256.0 + tags));
}

/// So long that a thread's items take turns through it.
gpu::expr<float> long_formula(int size) {
    const auto x = numbers<float>(size, 1);
    gpu::expr<float> value = x;
    for (int step = 0; step < 30; ++step) value = gpu::tanh(value) + x;
    return value;
}

Bits long_reductions(int size) {
    const auto value = long_formula(3 * size);
    return joined(gpu::sum(gpu::reshape(value, 3, size), gpu::per_row), gpu::sum(value));
}

Bits long_selection(int size) {
    const auto value = long_formula(size);
    return bits(gpu::select(value > 30, value));
}

/// More inputs and steps than the interpreter takes in one kernel.
Bits many_inputs(int size) {
    const auto x = numbers<double>(size + 150, 1);
    gpu::expr<double> value = x.slice(0, size);
    for (int first = 1; first < 150; ++first) value = gpu::cos(value) + x.slice(first, size);
    return bits(gpu::vector(value));
}

} // namespace

std::vector<Program> programs() {
    return {{"heavy floats", heavy_floats},
            {"narrow views", narrow_views},
            {"stretched bytes", stretched_bytes},
            {"strides and gathers", strides_and_gathers},
            {"draws", draws},
            {"widened bytes", widened},
            {"replayed draws", replayed_draws},
            {"a stencil", stencil},
            {"a sum", float_sum},
            {"argmin", least_place},
            {"the variance of a block", block_variance},
            {"statistics of 64 bits", long_statistics},
            {"a count of draws", hits},
            {"rows and columns", lines},
            {"segments of floats", segments<float>},
            {"segments of doubles", segments<double>},
            {"loops", loops},
            {"short lines", short_lines, 1 << 13},
            {"a selection of floats", selection<float>},
            {"a selection of doubles", selection<double>},
            {"long reductions", long_reductions},
            {"a selection by a long formula", long_selection},
            {"many inputs", many_inputs}};
}

} // namespace test
