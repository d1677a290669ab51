#include "support/check.hpp"

#include <span>
#include <thread>

using namespace test;

namespace {

constexpr std::size_t staged_bytes = std::size_t{4} << 20;

/// No chunk is like another.
std::vector<u8> pattern(std::size_t size, std::size_t seed = 0) {
    return table<u8>(size, [&](std::size_t i) { return (i + seed) * 2654435761U >> 17; });
}

} // namespace

TEST_CASE("copies of every size and alignment arrive whole, and touch nothing around them") {
    for (const std::size_t size : {staged_bytes - 1, staged_bytes, staged_bytes + 1,
                                   (is_simulated() ? 2 : 25) * staged_bytes + 4099}) {
        CAPTURE(size);
        std::vector<u8> expected = pattern(size + 4);
        gpu::vector<u8> v(size + 2, 9);
        v.slice(1, size).assign(std::span(expected).subspan(3, size));
        CHECK((v[0] == 9 && v[size + 1] == 9));

        std::vector<u8> back(size + 4, 9);
        v.slice(1, size).copy_to(std::span(back).subspan(3, size));
        expected[0] = expected[1] = expected[2] = expected.back() = 9;
        CHECK(back == expected);
    }
}

TEST_CASE("large copies keep their place among the kernels") {
    const std::size_t size = staged_bytes / 4 + 5;
    gpu::vector<int> v(size, 1);
    const gpu::vector<int> before = v + 1;
    v = std::vector<int>(size, 5);
    v *= 2;
    CHECK(v.to_host() == std::vector<int>(size, 10));
    CHECK(before.to_host() == std::vector<int>(size, 2));
}

TEST_CASE("several threads copy large vectors at once") {
    std::vector<std::jthread> threads;
    for (std::size_t seed = 0; seed < 4; ++seed)
        threads.emplace_back([seed] {
            const std::vector<u8> host = pattern(staged_bytes + seed, seed);
            CHECK(gpu::vector<u8>(host).to_host() == host);
        });
}
