// What only a GPU that fails on demand can show.
#include "simulated/gpu.hpp"
#include "support/check.hpp"

#include <array>

using namespace test;
using simulated::fail_call;

namespace {

constexpr std::size_t staged_size = 1'100'000; // of ints: past the size at which copies are staged

struct Failure {
    const char* call;
    gpu::errc code;
    const char* step;
};

void check_failure(const gpu::error& error, const Failure& expected) {
    CHECK(error.code() == expected.code);
    CHECK(std::string(error.what()) ==
          expected.step + std::string(" on cuda:0 (simulated GPU): a simulated failure "
                                      "(cudaErrorInvalidValue)"));
}

} // namespace

TEST_SUITE_BEGIN("simulated gpu");

TEST_CASE("each failing step has its own status, and a message with CUDA's name for the error") {
    const std::array failures{
        Failure{"cudaMallocFromPoolAsync", gpu::errc::allocation_failed, "allocating"},
        Failure{"upload", gpu::errc::upload_failed, "uploading"},
        Failure{"cuLaunchKernel", gpu::errc::launch_failed, "launching a kernel"},
        Failure{"download", gpu::errc::download_failed, "downloading"}};
    const auto by_vectors = [](const std::vector<int>& in, std::vector<int>& out) {
        (gpu::vector<int>(in) + 1).copy_to(out);
    };
    const auto by_pipeline = [](const std::vector<int>& in, std::vector<int>& out) {
        gpu::host_transform(out, [](auto x) { return x + 1; }, in);
    };
    for (const std::size_t size : {std::size_t{200'000}, staged_size}) {
        const std::vector<int> in(size, 4);
        for (const auto work : {+by_vectors, +by_pipeline}) {
            for (const Failure& failure : failures) {
                CAPTURE(std::string(failure.call));
                std::vector<int> out(size);
                fail_call(failure.call, cudaErrorInvalidValue);
                check_failure(error_of([&] { work(in, out); }), failure);
                work(in, out);
                CHECK(out == std::vector<int>(size, 5));
            }
        }
    }
    fail_call("cudaStreamSynchronize", cudaErrorInvalidValue);
    check_failure(error_of(gpu::synchronize), {"", gpu::errc::wait_failed, "waiting"});
}

TEST_CASE("a device that cannot start gives no_device, leaks nothing, and can be tried again") {
    for (const char* call : {"cudaSetDevice", "cudaGetFuncBySymbol", "cudaStreamCreateWithFlags",
                             "cudaMemPoolCreate", "cudaMemPoolSetAttribute"}) {
        CAPTURE(std::string(call));
        gpu::shutdown();
        fail_call(call, cudaErrorInvalidValue);
        CHECK_ERROR(gpu::device::cuda(), no_device, "(cudaErrorInvalidValue)");
        CHECK(simulated::live_objects() == 0);
        CHECK_ELEMENTS(gpu::iota<int>(2) + 1, int, 1, 2);
    }
}

TEST_CASE("a pipeline that fails at any call leaves nothing in flight") {
    const std::vector<int> in(staged_size, 4);
    for (const char* call :
         {"cudaHostAlloc", "cudaEventCreateWithFlags", "upload", "cuLaunchKernel", "download",
          "cudaEventRecord", "cudaEventSynchronize", "cudaStreamWaitEvent"}) {
        CAPTURE(std::string(call));
        gpu::shutdown();
        fail_call(call, cudaErrorInvalidValue, 1);
        std::vector<int> out(in.size());
        const auto work = [&] { gpu::host_transform(out, [](auto x) { return x + 1; }, in); };
        CHECK(std::string(error_of(work).what()).ends_with("(cudaErrorInvalidValue)"));
        work();
        CHECK(out == std::vector<int>(in.size(), 5));
        gpu::shutdown();
        CHECK(simulated::live_objects() == 0);
    }
}

TEST_CASE("running out of pinned memory is out_of_memory, and the output is untouched") {
    gpu::shutdown();
    const std::vector<int> in(staged_size, 4);
    std::vector<int> out(in.size(), 9);
    fail_call("cudaHostAlloc", cudaErrorMemoryAllocation, 1);
    CHECK_ERROR(
        gpu::host_transform(out, [](auto x) { return x + 1; }, in), out_of_memory, "pinned");
    CHECK(out == std::vector<int>(in.size(), 9));
}

TEST_CASE(
    "a fatal error is device_lost in whichever step, and shutdown still releases everything") {
    fail_call("upload", cudaErrorIllegalAddress);
    CHECK_ERROR(gpu::vector<int>({1, 2}), device_lost, "uploading");
    fail_call("cudaStreamSynchronize", cudaErrorIllegalAddress);
    CHECK_ERROR(gpu::shutdown(), device_lost, "(cudaErrorIllegalAddress)");
    CHECK(simulated::live_objects() == 0);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("simulated gpu without pools" * doctest::skip(simulated::has_pools()));

TEST_CASE("without pools, a block is reused, kept until trim, and released at shutdown") {
    const gpu::device device = gpu::default_device();
    device.trim();
    const std::size_t earlier = simulated::calls_of("cudaMalloc");
    for (int round = 0; round < 10; ++round) gpu::vector<int>(staged_size - round, round) += 1;
    CHECK(simulated::calls_of("cudaMalloc") == earlier + 1);
    CHECK(device.memory().idle == staged_size * sizeof(int));
    device.trim();
    CHECK(device.memory().idle == 0);
    gpu::vector<int>(staged_size, 0) += 1;
    gpu::shutdown();
    CHECK(simulated::live_objects() == 0);
}

TEST_CASE("without pools, another stream does not get a block that queued work still uses") {
    constexpr std::size_t size = 100'000;
    const gpu::stream other;
    gpu::vector<int> doubled(size);
    {
        const gpu::vector<int> threes(size, 3);
        doubled = threes * 2;
    }
    const gpu::stream_scope scope(other);
    CHECK(gpu::vector<int>(size, 7)[0] == 7);
    CHECK(doubled[0] == 6);
}

TEST_CASE("without pools, sizes that keep growing leave little idle") {
    gpu::default_device().trim();
    constexpr std::size_t step = 200'000, steps = 30;
    for (std::size_t size = step; size <= steps * step; size += step) {
        const gpu::vector<std::uint8_t> bytes(size);
        gpu::synchronize();
    }
    CHECK(gpu::default_device().memory().idle <= 3 * steps * step);
}

TEST_CASE("without pools, a failed allocation is tried again with everything idle given back") {
    gpu::default_device().trim();
    gpu::vector<int>(100'000, 1) += 1;
    fail_call("cudaMalloc", cudaErrorMemoryAllocation);
    const gpu::vector<int> larger(200'000, 2);
    CHECK(gpu::default_device().memory().idle == 0);
    fail_call("cudaMalloc", cudaErrorMemoryAllocation, 0, 2);
    CHECK_ERROR(gpu::vector<int>(300'000), out_of_memory, "cudaErrorMemoryAllocation");
    CHECK(larger[199'999] == 2);
}

TEST_SUITE_END();

TEST_CASE("before Volta, a loop is as long as 4 KiB of arguments allow" * doctest::skip()) {
    const gpu::vector<int> x{1, 2};
    const auto adding = [&x](int terms) {
        return gpu::loop(3, x, [terms](auto, gpu::expr<int> sum) {
            for (int term = 0; term < terms; ++term) sum = sum + 1;
            return sum;
        });
    };
    CHECK_ELEMENTS(adding(100), int, 301, 302);
    CHECK_ERROR(adding(300).to_host(), limit_exceeded, "gpu::loop: with ");
}
