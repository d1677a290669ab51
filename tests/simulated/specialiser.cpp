// ptxas compiles the generated kernels, and the simulated GPU loads them but cannot run them.
// These run alone, with SIMULATED_ARCHITECTURE set.
#include "simulated/gpu.hpp"
#include "support/check.hpp"
#include "support/programs.hpp"

#include <chrono>
#include <thread>

namespace {

using gpu::jit_mode;
using test::JitScope;
using test::u64;

gpu::device_usage usage() { return gpu::default_device().usage(); }

/// A different program for each number. Without its loop, it would be too small to count.
gpu::expr<int> numbered(const gpu::vector<int>& x, int number) {
    gpu::expr<int> value = gpu::loop(2, x, [](auto /*round*/, auto now) { return now + 1; });
    for (number += 4; number > 0; number /= 4)
        value = number % 4 == 0   ? value + 2
                : number % 4 == 1 ? value * 2
                : number % 4 == 2 ? value ^ 2
                                  : value - 2;
    return value;
}

/// The warnings that `work` gives.
std::vector<std::string> warnings_of(const std::function<void()>& work) {
    std::vector<std::string> warnings;
    gpu::set_log_handler(
        [&](gpu::log_level, std::string_view message) { warnings.emplace_back(message); });
    work();
    gpu::set_log_handler({});
    return warnings;
}

gpu::expr<int> halvings(const gpu::vector<int>& x) {
    return gpu::loop_while(
        100'000'000, x, [](auto now) { return now > 1; }, [](auto now) { return now / 2; });
}

} // namespace

TEST_SUITE_BEGIN("ptxas gpu");

TEST_CASE("every kind of program compiles, once for all sizes and scalars") {
    const JitScope sync(jit_mode::sync);
    for (const test::Program& program : test::programs()) {
        // The host reads how many it has kept, which no kernel writes here.
        if (std::string_view(program.name).starts_with("a selection")) continue;
        INFO(std::string(program.name));
        const auto before = usage();
        program.run(1003);
        const auto first = usage();
        CHECK(first.specialisations > before.specialisations);
        CHECK(first.specialisations - before.specialisations ==
              first.cached_kernels - before.cached_kernels);
        for (const int size : {2, 17, 4099}) program.run(size);
        CHECK(usage().specialisations == first.specialisations);
    }
}

TEST_CASE("a kernel that is compiled in the background is loaded only when the GPU is idle") {
    const JitScope automatic(jit_mode::automatic);
    gpu::vector<int> x(4, 1);
    gpu::graph step([&] { x = x * x * x - x; });
    const auto before = usage();
    // The simulated GPU runs nothing until a wait.
    for (int round = 0; round < 100; ++round) {
        step.replay();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    CHECK(usage().specialisations == before.specialisations);
    for (int round = 0; round < 6000 && usage().specialisations == before.specialisations;
         ++round) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        gpu::synchronize();
    }
    step.replay();
    CHECK(usage().specialised_launches == before.specialised_launches + 1);
}

TEST_CASE("a graph that has no memory to change over goes on as it was, until it is precompiled") {
    const JitScope automatic(jit_mode::automatic);
    const gpu::device device = gpu::default_device();
    const gpu::vector<int> x =
        std::vector<int>(100'000, 2); // no kernel, which might be specialised
    gpu::scalar<std::int64_t> total;
    gpu::graph step([&] { total = gpu::sum(x * x * x - x); });
    REQUIRE(gpu::precompile([&] { total = gpu::sum(x * x * x - x); }));
    const auto before = usage();

    device.set_memory_limit(device.memory().in_use);
    CHECK_NOTHROW(step.replay());
    CHECK(test::error_of([&] { step.precompile(); }).code() == gpu::errc::out_of_memory);
    device.set_memory_limit(gpu::no_memory_limit);
    step.replay();
    CHECK(total.get() == 600'000);
    CHECK(usage().specialised_launches == before.specialised_launches);

    CHECK(step.precompile());
    const test::Meter meter;
    step.replay();
    step.replay();
    CHECK(usage().specialised_launches >= before.specialised_launches + 2);
    CHECK(meter.allocations() == 0);
}

TEST_CASE("a kernel that fails to compile or load gives one warning, and stays interpreted") {
    const JitScope sync(jit_mode::sync);
    const gpu::vector<int> x{1, 2};
    for (int ones = 0; const char* call : {"cuLinkCreate", "cuLinkAddData", "cuModuleLoadData"}) {
        gpu::expr<int> value = x * x * x + x;
        for (int one = ones++; one > 0; --one) value = value * 1;
        simulated::fail_call(call, cudaErrorMemoryAllocation);
        const auto warnings = warnings_of([&] {
            for (int turn = 0; turn < 3; ++turn) CHECK_ELEMENTS(value, int, 2, 10);
        });
        REQUIRE(warnings.size() == 1);
        CHECK(warnings[0].find("cudaErrorMemoryAllocation") != std::string::npos);
        CHECK(!gpu::precompile(value));
    }
}

TEST_CASE("a driver that can compile nothing gives one warning for all programs") {
    const JitScope sync(jit_mode::sync);
    gpu::shutdown();
    const auto warnings = warnings_of([] {
        const gpu::vector<int> x{1, 2};
        simulated::fail_call("cuLinkAddData", cudaErrorUnsupportedPtxVersion);
        CHECK_ELEMENTS(x * x - x * 3, int, -2, -2);
        CHECK_ELEMENTS(x * x + x * 3, int, 4, 10);
    });
    REQUIRE(warnings.size() == 1);
    CHECK(warnings[0].find("cudaErrorUnsupportedPtxVersion") != std::string::npos);
    gpu::shutdown();
}

TEST_CASE("a loop is compiled at its first call if its elements stay in it, whatever its cap") {
    const JitScope automatic(jit_mode::automatic);
    const u64 launches = usage().specialised_launches;
    gpu::vector<int> x{1000, 5, -3};
    x = halvings(x);
    CHECK_ELEMENTS(x, int, 1, 1, -3);
    CHECK(usage().specialised_launches == launches);

    x = gpu::loop_while(
        100'000'000, x, [](auto now) { return now < 0; }, [](auto now) { return now * 1; });
    CHECK(usage().specialised_launches == launches + 1);
    gpu::graph step(
        [&] { x = gpu::loop(100'000'000, x, [](auto t, auto now) { return now ^ t; }); });
    step.replay();
    CHECK(usage().specialised_launches == launches + 2);
}

TEST_CASE("hundreds of divisions are compiled as several kernels, since one would take long") {
    const JitScope sync(jit_mode::sync);
    const gpu::vector<double> x(100, 3);
    const auto kernels_for = [&](int divisions) {
        gpu::expr<double> fraction = x + x;
        for (int step = 0; step < divisions; ++step) fraction = x / fraction + x;
        const auto before = usage();
        const gpu::vector<double> result = fraction;
        const auto kernels = usage().kernels - before.kernels;
        CHECK(usage().specialised_launches - before.specialised_launches == kernels);
        return kernels;
    };
    CHECK(kernels_for(256) == 1);
    CHECK(kernels_for(400) > 1);
}

TEST_CASE("with no machine code, every statement is compiled and no interpreter is loaded" *
          doctest::skip()) {
    const JitScope automatic(jit_mode::automatic);
    gpu::vector<int> x{1, 2};
    x = x + x;
    gpu::graph step([&] { x = x * x - gpu::min(x); });
    step.replay();
    CHECK(usage().specialised_launches == 3);
    CHECK(simulated::calls_of("cudaFuncSetAttribute") == 0);

    gpu::set_jit(jit_mode::off);
    const gpu::vector<int> y{1, 2};
    CHECK_ELEMENTS(y * y + y, int, 2, 6);
    CHECK(simulated::calls_of("cudaFuncSetAttribute") == 1);
}

TEST_CASE("100,000 different programs stay within the bound, and push out no kernel") {
    const JitScope automatic(jit_mode::automatic);
    const gpu::vector<int> x(1, 1);
    const gpu::vector<int> many(10'000, 1);
    gpu::vector<int> y(1);
    REQUIRE(gpu::precompile(many * many - many));
    for (int number = 0; number < 100'000; ++number) {
        y = numbered(x, number);
        if (number % 100 == 0) gpu::synchronize();
    }
    const auto after = usage();
    CHECK(after.cached_programs == 4096 - 256 + after.cached_kernels);
    y = many * many - many;
    CHECK(usage().specialised_launches == after.specialised_launches + 1);
}

TEST_CASE("hot programs stay within their own bound") {
    const JitScope automatic(jit_mode::automatic);
    gpu::vector<int> x(1, 1);
    for (int number = 0; number < 300; ++number) {
        gpu::graph step([&] { x = numbered(x, number); });
        step.replay();
        step.replay();
    }
    CHECK(usage().cached_kernels == 256);
}

TEST_CASE("shutting down unloads every kernel") {
    gpu::shutdown();
    CHECK(simulated::live_objects() == 0);
    CHECK(usage().cached_programs == 0);
}

TEST_SUITE_END();
