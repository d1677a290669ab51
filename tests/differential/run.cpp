// RANDOM_PROGRAMS="FIRST COUNT THREADS" chooses the seeds, for a long run or to repeat one.
#include "differential/program.hpp"
#include "differential/ranked.hpp"

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <thread>

namespace {

void check_programs(test::u64 count, const std::function<std::string(test::u64)>& run) {
    test::u64 first = 0, threads = 1;
    const char* setting = std::getenv("RANDOM_PROGRAMS"); // NOLINT(concurrency-mt-unsafe)
    if (setting) std::istringstream(setting) >> first >> count >> threads;

    std::atomic<test::u64> taken = 0;
    std::mutex mutex;
    std::vector<std::string> faults;
    const auto work = [&] {
        for (test::u64 turn = 0; (turn = taken++) < count;) {
            const std::string fault = run(first + turn);
            const std::lock_guard lock(mutex);
            if (!fault.empty()) faults.push_back(fault);
        }
    };
    const test::Meter meter;
    {
        std::vector<std::jthread> others;
        while (others.size() + 1 < threads) others.emplace_back(work);
        work();
    }
    for (const std::string& fault : faults) FAIL_CHECK(fault);
    CHECK(meter.kernels() > 0);
    CHECK(meter.bytes() == 0);
    if (setting)
        std::cout << count << " programs from seed " << first << ": " << faults.size() << " wrong, "
                  << meter.kernels() << " kernels, "
                  << gpu::default_device().usage().specialised_launches
                  << " specialised launches\n";
}

} // namespace

TEST_CASE("random programs match the reference") {
    check_programs(1500, [](auto seed) { return test::differential::run_program(seed, false); });
}

TEST_CASE("random programs of any rank match the reference") {
    check_programs(1500, test::ranked::run_program);
}

TEST_CASE("random programs with transforms and linear algebra match the reference" *
          doctest::test_suite("libraries")) {
    check_programs(250, [](auto seed) { return test::differential::run_program(seed, true); });
}
