// What specialisation costs its caller: stalls while it compiles, and the memory of its caches.
#include "contest.hpp"
#include "expressions.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace bench {
namespace {

using Floats = gpu::vector<float>;
using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// Times `call`, one each `pace` ms or as fast as it returns, until a little after its kernel is
/// specialised.
void watch_changeover(const std::string& name, const Work& call, double pace,
                      const std::function<bool()>& is_right) {
    constexpr std::size_t calls_beyond = 100;
    constexpr double patience = 10'000;
    const JitScope scope(gpu::jit_mode::automatic);
    const std::uint64_t before = specialised_launches();
    std::vector<double> interpreted, specialised;
    interpreted.reserve(1 << 16);
    double changeover = 0;
    const auto start = Clock::now();
    for (int calls = 0; specialised.size() < calls_beyond; ++calls) {
        while (milliseconds_since(start) < calls * pace) {
        }
        // The count is read on the clock too, or it could absorb a stall unseen.
        bool has_changed = false;
        const double time = milliseconds([&] {
            call();
            has_changed = specialised_launches() > before;
        });
        if (specialised.empty()) changeover = milliseconds_since(start);
        if (changeover > patience) throw std::runtime_error("not specialised in 10 s");
        (has_changed ? specialised : interpreted).push_back(time);
    }
    if (interpreted.empty()) throw std::runtime_error("no call was interpreted");

    std::ranges::sort(interpreted);
    const double slowest = std::max(interpreted.back(), std::ranges::max(specialised));
    report_figure(name + ", slowest call", slowest - interpreted[interpreted.size() / 2],
                  "ms more than the median", 5, is_right());
    report_figure(name + ", time to change over", changeover, "ms", {});
    report_figure(name + ", calls until then", static_cast<double>(interpreted.size()), "calls",
                  {});
}

/// With `queued` of zero each call waits. Otherwise calls come at the interpreter's own pace behind
/// that many kernels, which a call that waited for the device would have to sit through.
void changeover(const std::string& name, int queued, const auto& formula) {
    constexpr std::size_t size = 1 << 26;
    const JitScope scope(gpu::jit_mode::off);
    const auto a = test_data<float>(size, 0), b = test_data<float>(size, 1),
               c = test_data<float>(size, 2);
    const Floats expected = formula(a, b, c);
    Floats out(size);
    const auto fill_queue = [&] {
        for (int call = 0; call < queued; ++call) out = formula(a, b, c);
    };
    const auto drain = [&] {
        fill_queue();
        gpu::synchronize();
    };
    const double batch = median_times({drain}, 3)[0];
    fill_queue();
    const auto call = [&] {
        out = formula(a, b, c);
        if (queued == 0) gpu::synchronize();
    };
    watch_changeover(name, call, queued == 0 ? 0 : batch / queued, [&] {
        out = 0;
        call();
        return gpu::equal(out, expected).get();
    });
}

double resident_mebibytes() {
    double total = 0, resident = 0;
    if (!(std::ifstream("/proc/self/statm") >> total >> resident))
        throw std::runtime_error("cannot read /proc/self/statm");
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

/// Each of the lowest `digits` digits of `number`, in base 4, chooses an operation.
template <class Value>
Value numbered_formula(int number, int digits, const auto& a, const auto& b) {
    using std::erf, std::exp;
    Value value = exp(-a);
    for (int digit = 0; digit < digits; ++digit, number /= 4) {
        switch (number % 4) {
        case 0: value = value + a; break;
        case 1: value = value * b; break;
        case 2: value = value - b; break;
        default: value = erf(value);
        }
    }
    return value;
}

/// Runs numbered formulas, and keeps the most that the caches have held.
class Churn {
public:
    void run(int number, int digits, bool checks) {
        out_ = numbered_formula<gpu::expr<float>>(number, digits, a_, b_);
        const gpu::device_usage usage = gpu::default_device().usage();
        programs_ = std::max<std::uint64_t>(programs_, usage.cached_programs);
        kernels_ = std::max<std::uint64_t>(kernels_, usage.cached_kernels);
        if (!checks) return;
        const auto expected = numbered_formula<float>(number, digits, a, b);
        const float found = out_[size - 1];
        is_right_ = is_right_ && std::abs(found - expected) < 1e-4F * (1 + std::abs(expected));
    }

    void report() const {
        report_figure("most programs in the table", static_cast<double>(programs_), "", 4096,
                      is_right_);
        report_figure("most kernels loaded", static_cast<double>(kernels_), "", 256);
    }

private:
    static constexpr std::size_t size = 1 << 20;
    static constexpr float a = 0.75F, b = 1.25F;

    Floats a_ = Floats(size, a), b_ = Floats(size, b), out_ = Floats(size);
    std::uint64_t programs_ = 0, kernels_ = 0;
    bool is_right_ = true;
};

} // namespace

void run_changeover_benchmarks() {
    heading("Calls on 2^26 floats while their kernel is compiled, with an empty cache");
    // No other benchmark has these formulas, so they leave no kernel for it.
    attempt("waiting", [] {
        changeover("waiting", 0, [](const auto& a, const auto& b, const auto& c) {
            return expression(BlackScholes{}, a, b, c) - a;
        });
    });
    attempt("40 kernels queued", [] {
        changeover("40 kernels queued", 40, [](const auto& a, const auto& b, const auto& c) {
            return expression(Logistic{}, expression(BlackScholes{}, a, b, c));
        });
    });
}

/// The first call has no earlier one to wait for, and no kernel in any cache.
void run_first_loop_benchmarks() {
    heading("The first call of a loop, with an empty cache");
    constexpr int rows = 4320, cols = 7680;
    const JitScope scope(gpu::jit_mode::automatic);
    gpu::matrix<int> counts(rows, cols);
    const auto draw = [&](float left, int step) {
        const auto cx = left + 4.0F / cols * gpu::col_index<float>(rows, cols);
        const auto cy = -1.125F + 4.0F / cols * gpu::row_index<float>(rows, cols);
        const auto [re, im, count] = gpu::loop_while(
            1000, std::tuple{0.0F, 0.0F, 0},
            [](const auto& a, const auto& b, const auto& /*i*/) { return a * a + b * b <= 4; },
            [&](const auto& a, const auto& b, const auto& i) {
                return std::tuple{a * a - b * b + cx, 2 * a * b + cy, step > 0 ? i + 1 : i - 1};
            });
        counts = count;
        gpu::synchronize();
    };
    gpu::synchronize();
    const double inside = milliseconds([&] { draw(-2.75F, 1); });
    report_figure("Mandelbrot, 7680 x 4320", inside, "ms", 60, gpu::max(counts).get() == 1000);
    const double outside = milliseconds([&] { draw(3, -1); });
    report_figure("the same, where every element ends at once", outside, "ms", {},
                  gpu::min(counts).get() == -1);
}

void run_first_result() {
    float result = 0;
    const double time = milliseconds([&] {
        const Floats x(std::vector<float>(1 << 20, 4));
        const Floats y = gpu::sqrt(x) * x + 1;
        result = y[5];
    });
    report_figure("starting, and an expression", time / 1000, "s", 3, result == 9);
    const double sum_time =
        milliseconds([&] { result = gpu::sum(gpu::iota<float>(1 << 20) * 0 + 2).get(); });
    report_figure("then a sum", sum_time / 1000, "s", {}, result == 1 << 21);
}

void run_ptx_benchmarks() {
    heading("A new process on a GPU that has only the PTX, with no cache");
    const std::string self = std::filesystem::read_symlink("/proc/self/exe");
    std::cout.flush();
    const pid_t child = fork();
    if (child == 0) {
        execlp("env", "env", "CUDA_FORCE_PTX_JIT=1", "CUDA_CACHE_DISABLE=1", self.c_str(),
               first_result_flag, nullptr);
        _exit(1);
    }
    if (int status = 1; waitpid(child, &status, 0) != child || status != 0)
        throw std::runtime_error("it failed");
}

void run_program_cache_benchmarks() {
    heading("100,000 different expressions");
    constexpr int expressions = 100'000, settled = 25'000;
    const JitScope scope(gpu::jit_mode::automatic);
    Churn churn;
    double resident = 0;
    for (int number = 0; number < expressions; ++number) {
        if (number == settled) resident = resident_mebibytes();
        churn.run(number, 9, number % 97 == 0);
    }
    gpu::synchronize();
    churn.report();
    report_figure("host memory, over the last 75,000", resident_mebibytes() - resident, "MiB more",
                  4);
}

/// An expression that is used once is never compiled, so the above does not try this bound.
void run_kernel_cache_benchmarks() {
    heading("280 different expressions, each compiled");
    constexpr int expressions = 280;
    const JitScope scope(gpu::jit_mode::sync);
    const std::uint64_t before = gpu::default_device().usage().specialisations;
    Churn churn;
    const auto start = Clock::now();
    for (int number = 0; number < expressions; ++number) churn.run(number, 5, true);
    const double elapsed = milliseconds_since(start);
    const std::uint64_t compiled = gpu::default_device().usage().specialisations - before;
    churn.report();
    report_figure("compiling", elapsed / expressions, "ms each", 80, compiled >= expressions);
}

} // namespace bench
