// Algorithms beside other work.
#include "support/check.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

using namespace test;

TEST_CASE("several threads run algorithms on one vector at once") {
    const auto host = table<int>(large_size(), [](auto i) { return i * 7919 % 1000; });
    const gpu::vector<int> shared(host);
    std::vector<int> sorted = host, kept;
    std::ranges::sort(sorted);
    std::ranges::copy_if(host, std::back_inserter(kept), [](int x) { return x > 600; });
    const i64 total = std::accumulate(host.begin(), host.end(), i64{0});

    std::vector<int> right(8);
    {
        std::vector<std::jthread> threads;
        threads.reserve(right.size());
        for (int& count : right)
            threads.emplace_back([&, &count = count] {
                count += gpu::sum(shared).get() == total;
                count += gpu::sorted(shared).to_host() == sorted;
                count += gpu::select(shared > 600, shared).to_host() == kept;
                count += gpu::inclusive_scan(shared).to_host().back() == total;
            });
    }
    CHECK(right == std::vector<int>(right.size(), 4));
}

TEST_CASE("host_transform can gather from a vector, draw, and use a reduction") {
    const gpu::vector<int> palette{10, 20, 30};
    const auto keys = table<u8>(large_size() * 4, [](auto i) { return i % 3; });
    const auto noise = gpu::rng(5).integers<int>(keys.size(), 0, 8);
    const auto drawn = noise.to_host();
    std::vector<int> out(keys.size());
    const auto shade = [&](auto key) {
        return gpu::gather(palette, key) + gpu::max(palette) + noise;
    };
    gpu::host_transform(out, shade, keys);
    CHECK(out == table<int>(keys.size(), [&](auto i) { return 40 + 10 * keys[i] + drawn[i]; }));

    const std::vector<u8> bad(keys.size(), 3);
    CHECK_ERROR(gpu::host_transform(out, shade, bad), out_of_range, "index 3");
    CHECK_ERROR(gpu::host_transform(
                    out, [](auto key) { return key + gpu::max(key); }, keys),
                invalid_argument, "host_transform");
}
