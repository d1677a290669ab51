// Every family of operations, failed at each call of CUDA and at each allocation on the host.
#include "exec/chunks.hpp"
#include "faults/steps.hpp"
#include "simulated/gpu.hpp"
#include "simulated/heap.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

using namespace test;
using namespace test::faults;

namespace {

int fail_between_chunks(const Fault& fault, bool with_stream) {
    const gpuvec::ChunkSizes usual = std::exchange(
        gpuvec::chunk_sizes,
        {.scratch_bytes = 1, .unit = 96, .min_deferred_lines = 1, .min_deferred_whole = 1});
    const int errors = fail_everywhere(fault, with_stream, chunk_steps());
    gpuvec::chunk_sizes = usual;
    return errors;
}

/// Also checks that the simulated GPU holds nothing afterwards.
void check_everywhere(const char* what, const Fault& fault) {
    for (const bool with_stream : {false, true}) {
        CAPTURE(with_stream);
        const int errors =
            fail_everywhere(fault, with_stream) + fail_between_chunks(fault, with_stream);
        std::cout << what << (with_stream ? ", with two streams: " : ": ") << errors << " errors\n";
        CHECK(errors > 0);
        gpu::shutdown();
        CHECK(simulated::live_objects() == 0);
    }
}

Fault failing(std::string_view call, cudaError_t error, std::vector<gpu::errc> codes,
              int times = 1) {
    return {
        .plan =
            [=](int turn) {
                gpu::default_device().trim(); // or small blocks would come from the stream's own
                simulated::fail_call(call, error, turn, times);
            },
        .withdraw = simulated::withdraw_failure,
        .check =
            [=](const gpu::error& thrown) {
                CHECK(std::ranges::count(codes, thrown.code()) == 1);
                CHECK(std::string_view(thrown.what()).find(cudaGetErrorName(error)) !=
                      std::string_view::npos);
            }};
}

} // namespace

TEST_CASE("any allocation on the host may fail") {
    check_everywhere("host allocations", {.plan = simulated::fail_allocation,
                                          .withdraw = simulated::withdraw_allocation_failure,
                                          .check = [](const gpu::error& error) {
                                              CHECK(error.code() == gpu::errc::out_of_memory);
                                          }});
}

TEST_SUITE_BEGIN("simulated gpu");

TEST_CASE("any allocation on the GPU may fail, and its second try too") {
    check_everywhere("allocations", failing("cudaMallocFromPoolAsync", cudaErrorMemoryAllocation,
                                            {gpu::errc::out_of_memory}, 2));
}

TEST_CASE("any launch may fail") {
    check_everywhere("launches",
                     failing("cuLaunchKernel", cudaErrorInvalidValue, {gpu::errc::launch_failed}));
}

TEST_CASE("any call of CUDA may fail") {
    using enum gpu::errc;
    check_everywhere("calls", failing(simulated::any_call, cudaErrorInvalidValue,
                                      {allocation_failed, upload_failed, launch_failed, wait_failed,
                                       download_failed, device_failure}));
}

TEST_CASE(
    "once the GPU is lost, at any call, all that needs it says so, and destructors are silent") {
    const std::vector<Step> all = steps();
    int logged = 0, losses = 0;
    gpu::set_log_handler([&logged](auto&&...) { ++logged; });
    const auto is_refused = [](const Step& step, Operands& operands) {
        return error_of([&] {
                   step.run(operands);
                   gpu::synchronize();
               }).code() == gpu::errc::device_lost;
    };
    for (const Step& step : all) {
        for (int turn = 0, is_lost = true; is_lost; ++turn) {
            INFO(std::string(step.name), ", turn ", turn);
            {
                Operands operands(turn % 2 == 0), others(turn % 2 == 0);
                simulated::fail_call(simulated::any_call, cudaErrorIllegalAddress, turn,
                                     simulated::for_ever);
                const bool was_refused = is_refused(step, operands);
                is_lost = simulated::has_failed();
                CHECK(was_refused == is_lost);
                if (is_lost) CHECK(is_refused(all[losses++ % all.size()], others));
                else simulated::withdraw_failure();
            }
            if (is_lost) CHECK_ERROR(gpu::shutdown(), device_lost, "only a new process");
            simulated::withdraw_failure();
            gpu::shutdown();
            CHECK(simulated::live_objects() == 0);
        }
    }
    gpu::set_log_handler(nullptr);
    std::cout << "lost at " << losses << " calls\n";
    CHECK(logged == 0);
}

TEST_SUITE_END();
