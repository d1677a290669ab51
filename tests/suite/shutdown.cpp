#include "support/check.hpp"

#include <atomic>
#include <thread>

using namespace test;

TEST_CASE("shutdown is refused while anything holds memory, and then all still works") {
    gpu::vector<int> v{1, 2, 3};
    CHECK_ERROR(gpu::shutdown(), invalid_argument, "still hold 12 bytes on " + v.device().id());
    const gpu::expr<int> doubled = v * 2;
    v = gpu::vector<int>();
    CHECK_ERROR(gpu::shutdown(), invalid_argument, "destroy them first");
    CHECK_ELEMENTS(doubled, int, 2, 4, 6);
}

TEST_CASE("shutdown releases what is held, and the library starts again") {
    const gpu::device device = gpu::default_device();
    gpu::vector<int> empty(0);
    const gpu::expr<int> source = gpu::iota<int>(3);
    for (int round = 0; round < 3; ++round) {
        {
            gpu::vector<int> v = std::vector<int>(1'100'000, round);
            v += 1;
            CHECK(v[1'099'999] == round + 1);
            CHECK((device.usage().pinned_bytes > 0) == device.is_gpu());
            v += 1; // still queued
        }
        gpu::shutdown();
        gpu::shutdown();
        CHECK(device.usage().pinned_bytes == 0);
    }
    empty = source + 1;
    CHECK_ELEMENTS(empty, int, 1, 2, 3);
    CHECK(empty.device() == device);
}

TEST_CASE("shutdown beside working threads succeeds or is refused, and spoils nothing") {
    std::atomic<int> working{2};
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 2; ++thread)
        threads.emplace_back([&] {
            for (int round = 0; round < 100; ++round) {
                CHECK((gpu::vector<int>{round} + 1)[0] == round + 1);
                int sum = 0;
                CHECK((gpuvec_add_i32(&round, &round, &sum, 1) == GPUVEC_OK && sum == 2 * round));
                gpu::synchronize();
            }
            --working;
        });
    bool is_only_refused = true;
    while (working > 0) {
        const gpuvec_status status = gpuvec_shutdown();
        is_only_refused &= status == GPUVEC_OK || status == GPUVEC_INVALID_ARGUMENT;
        std::this_thread::yield();
    }
    CHECK(is_only_refused);
}
