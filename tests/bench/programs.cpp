// Eight whole programs, written as the examples are, beside their hand-written versions.
#include "contest.hpp"
#include "matrix_peers.hpp"
#include "matrix_race.hpp"
#include "program_peers.hpp"
#include "vendor_peers.hpp"

#include <gpu/fft.hpp>
#include <gpu/sparse.hpp>

#include <cmath>
#include <limits>
#include <numbers>

namespace bench {
namespace {

using Floats = gpu::vector<float>;
using Doubles = gpu::vector<double>;
using Ints = gpu::vector<int>;

constexpr double program_limit = 1.15;
constexpr std::size_t few_rounds = 7;

/// One program's rows, which fail without taking others along.
void program(const std::string& name, const std::string& sizes,
             const std::function<void(const std::string&)>& rows) {
    heading("Program: " + name + ", " + sizes + ": ms, gpuvec and by hand");
    const JitScope scope(gpu::jit_mode::off);
    attempt(name, [&] { rows(name); });
}

bool within(double tolerance, const auto& ours, const auto& theirs) {
    return gpu::max(gpu::abs(ours - theirs)).get() <= tolerance;
}

/// The first peer is the one built with -fmad=false, and the second the default build.
void hold_with_default_build(const Contest& contest) {
    const Outcome outcome = hold(contest);
    if (outcome.specialised)
        report_ratio(contest.name + ", default peer", *outcome.specialised, outcome.peers[1],
                     "by hand", {}, true);
}

/// An image in ordinary host memory, with padded rows.
template <class T> struct HostImage {
    std::size_t rows, cols;
    std::size_t pitch = (cols + 64) * sizeof(T);
    std::vector<T> pixels = std::vector<T>(rows * pitch / sizeof(T));

    void clear() { std::ranges::fill(pixels, 0); }
    void take(const gpu::matrix<T>& image) {
        image.copy_to(pixels.data(), gpu::pitch_bytes(pitch));
    }
    gpu::matrix<T> uploaded() const { return {pixels.data(), rows, cols, gpu::pitch_bytes(pitch)}; }

    void peer_download(const T* from) {
        copy_rows(pixels.data(), pitch, from, cols * sizeof(T), cols * sizeof(T), rows);
    }
    void peer_upload(T* to) const {
        copy_rows(to, cols * sizeof(T), pixels.data(), pitch, cols * sizeof(T), rows);
    }
};

void price(const Floats& spot, const Floats& strike, const Floats& years, double rate, double vol,
           Floats& call, Floats& put) {
    const auto normal = [](const auto& x) { return 0.5 * gpu::erfc(-x / std::numbers::sqrt2); };
    const auto sd = vol * gpu::sqrt(years);
    const auto d1 = (gpu::log(spot / strike) + (rate + 0.5 * vol * vol) * years) / sd;
    const auto present = strike * gpu::exp(-rate * years);
    gpu::tie(call, put) = std::tuple{spot * normal(d1) - present * normal(d1 - sd),
                                     present * normal(sd - d1) - spot * normal(-d1)};
}

void black_scholes(const std::string& name) {
    constexpr int size = 1 << 27;
    gpu::rng random(1);
    const Floats spot = 50 + 100 * random.uniform<float>(size);
    const Floats strike = 50 + 100 * random.uniform<float>(size);
    const Floats years = 0.25 + 2 * random.uniform<float>(size);
    Floats call(size), put(size), their_call(size), their_put(size);
    hold(
        {.name = name,
         .specialised_limit = program_limit,
         .ours = [&] { price(spot, strike, years, 0.02, 0.3, call, put); },
         .peers = {{"by hand", hand_prices(size, their_call.data(), their_put.data(), spot.data(),
                                           strike.data(), years.data(), 0.02F, 0.3F)}},
         .reset = [&] { call = put = their_call = their_put = -1; },
         .agrees = [&] { return within(1e-3, call, their_call) && within(1e-3, put, their_put); }});
}

// The two sides draw different numbers, so these allow six standard errors.

void pi(const std::string& name) {
    constexpr int samples = 1 << 30;
    std::int64_t ours = 0, theirs = 0;
    const auto count_hits = [&] {
        gpu::rng random(2024);
        const auto x = random.uniform<float>(samples), y = random.uniform<float>(samples);
        ours = gpu::count(x * x + y * y <= 1).get();
    };
    const auto gives_pi = [](std::int64_t hits) {
        return std::abs(4 * static_cast<double>(hits) / samples - std::numbers::pi) < 3e-4;
    };
    hold({.name = name,
          .specialised_limit = program_limit,
          .ours = count_hits,
          .peers = {{"by hand", Simulations<true>::circle_hits(samples, theirs)}},
          .reset = [&] { ours = theirs = 0; },
          .agrees = [&] { return gives_pi(ours) && gives_pi(theirs); }});
}

Estimate asian_payoff(const AsianOption& option) {
    const auto z = gpu::rng(2024).normal<float>(option.paths, option.steps);
    const auto [last, total] =
        gpu::loop(option.steps,
                  std::tuple{gpu::full(option.paths, option.spot), gpu::full(option.paths, 0.0F)},
                  [&](const auto& t, const auto& now, const auto& sum) {
                      const auto next = now * gpu::exp(option.drift + option.sigma * z.col(t));
                      return std::tuple{next, sum + next};
                  });
    const auto payoff =
        gpu::stats(option.discount * gpu::maximum(total / option.steps - option.strike, 0));
    return {payoff.mean.get(), payoff.stddev.get()};
}

void asian(const std::string& name) {
    constexpr int paths = 1 << 22, steps = 256;
    constexpr float rate = 0.05F, vol = 0.2F;
    const AsianOption option{.paths = paths,
                             .steps = steps,
                             .spot = 100,
                             .strike = 100,
                             .drift = (rate - vol * vol / 2) / steps,
                             .sigma = vol / std::sqrt(float{steps}),
                             .discount = std::exp(-rate)};
    Estimate ours{}, theirs{};
    const auto agrees = [&] {
        return std::abs(ours.mean - theirs.mean) < 6 * theirs.deviation * std::sqrt(2.0 / paths) &&
               std::abs(ours.deviation / theirs.deviation - 1) < 0.01;
    };
    hold_with_default_build({.name = name,
                             .specialised_limit = program_limit,
                             .ours = [&] { ours = asian_payoff(option); },
                             .peers = {{"no fmad", Simulations<false>::asian(option, theirs)},
                                       {"by hand", Simulations<true>::asian(option, theirs), true}},
                             .reset = [&] { ours = theirs = {}; },
                             .agrees = agrees,
                             .rounds = few_rounds});
}

void heat_equation(const std::string& name) {
    constexpr int side = 8192, steps = 200;
    constexpr float k = 0.24F;
    const gpu::matrix<float> first = 100 * gpu::rng(1).uniform<float>(side, side);
    gpu::matrix<float> u = first, next = first, their_u = first, their_next = first;
    float change = 0, their_change = 0;
    const auto at = [&](int dy, int dx) { return u.block(1 + dy, 1 + dx, side - 2, side - 2); };
    const auto ours = [&] {
        for (int step = 0; step < steps; ++step) {
            next.block(1, 1, side - 2, side - 2) =
                at(0, 0) + k * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
            swap(u, next);
        }
        change = gpu::max(gpu::abs(u - next)).get();
    };
    float *const a = their_u.data(), *const b = their_next.data();
    const auto peer = [&](auto stencil) -> Work {
        return [=, measure = hand_largest_change(side * side, their_change, a, b)] {
            for (int step = 0; step < steps; step += 2) {
                stencil(side, b, a, k);
                stencil(side, a, b, k);
            }
            measure();
        };
    };
    hold({.name = name,
          .specialised_limit = program_limit,
          .ours = ours,
          .peers = {{"marching", peer(marching_stencil)}, {"simple", peer(simple_stencil)}},
          .reset = [&] { u = next = their_u = their_next = first; },
          .agrees =
              [&] { return within(1e-3, u, their_u) && std::abs(change - their_change) < 1e-3; },
          .rounds = 3});
}

/// A Laplacian whose grid wraps around, with a little more on the diagonal to make it definite.
/// Each row has an entry at each of `distances` from the diagonal.
gpu::csr<double> laplacian(int rows, const std::vector<int>& distances) {
    const int width = static_cast<int>(distances.size());
    const Ints table = distances;
    const auto entry = gpu::iota<int>(rows * width);
    const auto distance = gpu::gather(table, entry % width);
    return {rows, rows, gpu::iota<int>(rows + 1, 0, width),
            (entry / width + distance + rows) % rows,
            gpu::where(distance == 0, width - 0.99, -1.0)};
}

Doubles solve(const gpu::csr<double>& a, const Doubles& b, int iterations, double tolerance) {
    const auto ratio = [](const auto& x, const auto& y) { return gpu::where(y != 0, x / y, 0.0); };
    Doubles x(b.size()), r = b, p = b, ap;
    gpu::scalar<double> rr = gpu::dot(r, r);
    for (int iteration = 1; iteration <= iterations; ++iteration) {
        ap = gpu::matmul(a, p);
        const auto alpha = ratio(rr, gpu::dot(p, ap));
        gpu::tie(x, r) = std::tuple{x + alpha * p, r - alpha * ap};
        const auto next_rr = gpu::dot(r, r);
        p = r + ratio(next_rr, rr) * p;
        rr = next_rr;
        if (iteration % 16 == 0 && rr.get() < tolerance * tolerance) break;
    }
    return x;
}

void conjugate_gradient(const std::string& name, int rows, const std::vector<int>& distances) {
    constexpr int iterations = 32;
    constexpr double tolerance = 1e-12; // out of reach, so that both sides do every iteration
    const gpu::csr<double> a = laplacian(rows, distances);
    const Doubles b = gpu::rng(1).normal(rows);
    Doubles ours, theirs(rows);
    const auto peer = [&](auto make) {
        return make({rows, a.offsets().data(), a.columns().data(), a.values().data()},
                    theirs.data(), b.data(), iterations, tolerance);
    };
    hold({.name = name,
          .specialised_limit = program_limit,
          .ours = [&] { ours = solve(a, b, iterations, tolerance); },
          .peers = {{"1 a row", peer(hand_conjugate_gradient<1>)},
                    {"2 a row", peer(hand_conjugate_gradient<2>)},
                    {"4 a row", peer(hand_conjugate_gradient<4>)},
                    {"8 a row", peer(hand_conjugate_gradient<8>)}},
          .reset = [&] { theirs = 1; },
          .agrees = [&] { return relative_error(ours, theirs) < 1e-8; },
          .rounds = few_rounds});
}

gpu::matrix<std::uint32_t> draw(const Viewport& view, const gpu::vector<std::uint32_t>& palette) {
    const auto cx = view.left + view.step * gpu::col_index<float>(view.rows, view.cols);
    const auto cy = view.top + view.step * gpu::row_index<float>(view.rows, view.cols);
    const auto [re, im, count] = gpu::loop_while(
        view.cap, std::tuple{0.0F, 0.0F, 0},
        [](const auto& a, const auto& b, const auto& /*i*/) { return a * a + b * b <= 4; },
        [&](const auto& a, const auto& b, const auto& i) {
            return std::tuple{a * a - b * b + cx, 2 * a * b + cy, i + 1};
        });
    return gpu::gather(palette, count % 256);
}

void mandelbrot(const std::string& name) {
    using Image = gpu::matrix<std::uint32_t>;
    constexpr int rows = 4320, cols = 7680;
    constexpr Viewport view{rows, cols, 1000, -2.75F, -1.125F, 4.0F / cols};
    const gpu::vector<std::uint32_t> palette = gpu::iota<std::uint32_t>(256, 0xFF000000, 0x010101);
    Image ours, theirs(rows, cols);
    std::uint32_t* const out = theirs.data();
    const Work plain = Simulations<false>::mandelbrot(view, out, palette.data());
    const Work contracted = Simulations<true>::mandelbrot(view, out, palette.data());
    // Contraction changes the fate of some points near the edge of the set.
    const auto alike = [](const Image& a, const Image& b) {
        return gpu::count(a != b).get() < rows * cols / 50;
    };

    HostImage<std::uint32_t> our_copy{rows, cols}, their_copy{rows, cols};
    const auto downloading = [&](const Work& kernel) -> Work {
        return [&their_copy, kernel, out] {
            kernel();
            their_copy.peer_download(out);
        };
    };
    hold_with_default_build(
        {.name = name,
         .specialised_limit = program_limit,
         .ours = [&] { our_copy.take(draw(view, palette)); },
         .peers = {{"no fmad", downloading(plain)}, {"by hand", downloading(contracted), true}},
         .reset = [&] { our_copy.clear(); },
         .agrees = [&] { return alike(our_copy.uploaded(), their_copy.uploaded()); },
         .rounds = few_rounds});
    hold_with_default_build({.name = name + " without transfers",
                             .ours = [&] { ours = draw(view, palette); },
                             .peers = {{"no fmad", plain}, {"by hand", contracted, true}},
                             .reset = [&] { theirs = 0U; },
                             .agrees = [&] { return alike(ours, theirs); },
                             .rounds = few_rounds});
}

void group_by(const std::string& name) {
    constexpr int rows = 1 << 25, symbols = 5000;
    constexpr double missing = std::numeric_limits<double>::quiet_NaN();
    gpu::rng random(7);
    const Ints symbol = random.integers<int>(rows, 0, symbols);
    const Ints volume = random.integers<int>(rows, 0, 100);
    const auto quoted = (20 + symbol % 97) * gpu::exp(0.02 * random.normal(rows));
    const Doubles price = gpu::where(random.uniform(rows) < 0.01, missing, quoted);

    Doubles mean_price, high, their_mean_price(symbols), their_high(symbols);
    std::vector<int> leaders, their_leaders;
    const auto ours = [&] {
        const auto [keys, prices, shares] =
            gpu::select(volume > 0 && !gpu::isnan(price), symbol, price, volume);
        const auto groups = gpu::group_by(keys);
        const Doubles turnover = groups.sum(prices * shares);
        mean_price = turnover / groups.sum(shares);
        high = groups.max(prices);
        leaders = gpu::gather(groups.keys(), gpu::top_k(turnover, 10).indices).to_host();
    };
    const auto agrees = [&] {
        return leaders == their_leaders && within(1e-9, mean_price, their_mean_price) &&
               gpu::equal(high, their_high).get();
    };
    const TradeColumns trades{rows, symbols, symbol.data(), price.data(), volume.data()};
    hold({.name = name,
          .specialised_limit = program_limit,
          .ours = ours,
          .peers = {{"by hand", hand_group_by(trades, their_mean_price.data(), their_high.data(),
                                              their_leaders)}},
          .reset = [&] { mean_price = their_high = 0; },
          .agrees = agrees});
}

using Greys = gpu::matrix<std::uint8_t>;

/// `out` may be `in`.
void equalise_into(Greys& out, const Greys& in) {
    const auto [low, high] = gpu::minmax(in);
    out = gpu::saturate<std::uint8_t>((in - low) * 255.0F / gpu::maximum(high - low, 1));
    const auto pixels = std::ssize(out);
    const auto cdf = gpu::inclusive_scan(gpu::bincount(out, 256));
    const auto darkest = gpu::min(gpu::where(cdf > 0, cdf, pixels));
    const gpu::vector<std::uint8_t> table =
        gpu::saturate<std::uint8_t>((cdf - darkest) * 255.0 / gpu::maximum(pixels - darkest, 1));
    out = gpu::gather(table, out);
}

void equalise(const std::string& name) {
    constexpr int rows = 4320, cols = 7680;
    const Greys foggy =
        gpu::saturate<std::uint8_t>(120 + 30 * gpu::sin(0.002 * gpu::row_index<float>(rows, cols)) +
                                    5 * gpu::rng(1).normal<float>(rows, cols));
    Greys ours(rows, cols), theirs(rows, cols);
    std::uint8_t* const out = theirs.data();

    HostImage<std::uint8_t> frame{rows, cols}, our_copy{rows, cols}, their_copy{rows, cols};
    frame.take(foggy);
    const auto whole = [&] {
        Greys image = frame.uploaded();
        equalise_into(image, image);
        our_copy.take(image);
    };
    const auto their_whole = [&, kernels = hand_equalise(rows * cols, out, out)] {
        frame.peer_upload(out);
        kernels();
        their_copy.peer_download(out);
    };
    hold({.name = name,
          .specialised_limit = program_limit,
          .ours = whole,
          .peers = {{"by hand", their_whole}},
          .reset = [&] { our_copy.clear(); },
          .agrees = [&] { return our_copy.pixels == their_copy.pixels; }});
    hold({.name = name + " without transfers",
          .ours = [&] { equalise_into(ours, foggy); },
          .peers = {{"by hand", hand_equalise(rows * cols, out, foggy.data())}},
          .reset = [&] { ours = theirs = foggy; },
          .agrees = [&] { return gpu::equal(ours, theirs).get(); },
          .calls = 10});
}

/// Empty in a build without cuFFT.
Work cufft_of_frames([[maybe_unused]] int frames, [[maybe_unused]] void* out,
                     [[maybe_unused]] const float* in) {
#ifdef BENCH_VENDOR
    return cufft_transform({Transform::rfft, {frame_length}, frames}, out, in).run;
#else
    return {};
#endif
}

void spectrum(const std::string& name) {
    constexpr int frames = 4096, n = frame_length, bins = n / 2 + 1, tone = 300;
    constexpr float volts_per_step = 2.0F / 32'768;
    constexpr double two_pi = 2 * std::numbers::pi;
    const Floats window = 0.5 - 0.5 * gpu::cos(two_pi / n * gpu::iota<float>(n));
    const float gain = gpu::sum(window).get(), scale = 4 / (gain * gain);
    // The second channel's tone is the louder, so that reading the wrong one shows.
    const auto i = gpu::iota(2 * frames * n);
    gpu::vector<std::int16_t> raw = gpu::saturate<std::int16_t>(
        1000 + (1 + i % 2) * 8000 * gpu::sin(two_pi / n * (i / 2 * (tone + i % 2 * 9) % n)) +
        100 * gpu::rng(1).normal(i.size()));
    gpu::vector<std::int16_t> their_raw = raw;
    const std::vector<std::int16_t> block = raw.to_host();

    Floats db, their_db(bins), windowed(frames * n);
    gpu::vector<std::complex<float>> transforms(frames * bins);
    std::int64_t peak = 0;
    int their_peak = 0;
    const auto analyse = [&] {
        const auto volts = gpu::reshape(raw.slice(0, frames * n, 2), frames, n) * volts_per_step;
        const auto spectra =
            gpu::rfft((volts - gpu::mean(volts, gpu::per_row)) * gpu::as_row(window), gpu::per_row);
        db = 10 * gpu::log10(gpu::mean(gpu::abs2(spectra), gpu::per_column) * scale + 1e-20);
        peak = gpu::argmax(db.slice(1, n / 2)).get() + 1;
    };
    std::int16_t* const samples = their_raw.data();
    float* const levels = their_db.data();
    const Work prepare =
        hand_frames(frames, windowed.data(), samples, window.data(), volts_per_step);
    const Work transform = cufft_of_frames(frames, transforms.data(), windowed.data());
    const Work finish = hand_levels(frames, levels, their_peak, transforms.data(), scale);
    if (!transform) return heading("Skipped: built without cuFFT, cuBLAS and cuSOLVER");
    const auto their_analyse = [&] {
        prepare();
        transform();
        finish();
    };

    std::vector<float> trace(bins), their_trace(bins);
    const auto whole = [&] {
        raw.assign(block);
        analyse();
        db.copy_to(trace);
    };
    const auto their_whole = [&] {
        copy_rows(samples, 0, block.data(), 0, bytes_of(block), 1);
        their_analyse();
        copy_rows(their_trace.data(), 0, levels, 0, bytes_of(their_trace), 1);
    };
    const auto alike = [&](const Floats& a, const Floats& b) {
        return peak == tone && their_peak == tone && within(0.01, a, b);
    };
    const auto reset = [&] { peak = their_peak = 0; };
    hold({.name = name,
          .specialised_limit = program_limit,
          .ours = whole,
          .peers = {{"by hand", their_whole}},
          .reset = reset,
          .agrees = [&] { return alike(trace, their_trace); }});
    hold({.name = name + " without transfers",
          .ours = analyse,
          .peers = {{"by hand", their_analyse}},
          .reset = reset,
          .agrees = [&] { return alike(db, their_db); }});
}

} // namespace

void run_black_scholes_program() { program("Black-Scholes", "2^27 calls and puts", black_scholes); }

void run_monte_carlo_program() {
    program("Monte Carlo pi", "2^30 points", pi);
    program("Asian option", "2^22 paths of 256 steps", asian);
}

void run_heat_program() { program("Heat equation", "200 steps on 8192 x 8192", heat_equation); }

void run_conjugate_gradient_program() {
    program("CG on 27 points", "32 iterations on 128^3 unknowns", [](const std::string& name) {
        constexpr int side = 128;
        std::vector<int> distances(27);
        for (int i = 0; i < 27; ++i)
            distances[i] = ((i / 9 - 1) * side + i / 3 % 3 - 1) * side + i % 3 - 1;
        conjugate_gradient(name, side * side * side, distances);
    });
    program("CG on 5 points", "32 iterations on 2048^2 unknowns", [](const std::string& name) {
        constexpr int side = 2048;
        conjugate_gradient(name, side * side, {-side, -1, 0, 1, side});
    });
}

void run_mandelbrot_program() { program("Mandelbrot", "7680 x 4320, 1000 turns", mandelbrot); }
void run_group_by_program() { program("Group-by", "2^25 trades in 5000 symbols", group_by); }
void run_equalise_program() { program("Equalise", "7680 x 4320 bytes", equalise); }
void run_spectrum_program() { program("Spectrum", "4096 frames of 4096 samples", spectrum); }

} // namespace bench
