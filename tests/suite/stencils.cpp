// Wide stencils, whose compiled kernels share their loads, at sizes round each tile.
#include "support/noise.hpp"
#include "support/programs.hpp"

#include <gpu/image.hpp>

using namespace test;

namespace {

/// Sums of these small integers are exact in any order.
template <class T>
void check_filter(std::size_t planes, std::size_t rows, std::size_t cols, std::size_t height,
                  std::size_t width) {
    INFO(planes, " x ", rows, " x ", cols, " by ", height, " x ", width);
    const auto host = table<T>(planes * rows * cols, [](auto i) { return noise_at<u8>(1, i) / 2; });
    const auto taps = table<float>(height * width, [](auto i) { return noise_at<u8>(2, i) % 16; });
    std::vector<double> wrapped(host.size()), inner;
    for (std::size_t i = 0; i < host.size(); ++i) {
        const std::size_t plane = i / cols / rows, row = i / cols % rows, col = i % cols;
        for (std::size_t tap = 0; tap < taps.size(); ++tap) {
            const std::size_t down = (row + rows + tap / width - height / 2) % rows;
            const std::size_t across = (col + cols + tap % width - width / 2) % cols;
            wrapped[i] += host[(plane * rows + down) * cols + across] * double{taps[tap]};
        }
        if (row >= height / 2 && row + (height - 1) / 2 < rows && col >= width / 2 &&
            col + (width - 1) / 2 < cols)
            inner.push_back(wrapped[i]);
    }
    const gpu::array<T, 3> x(host, gpu::shape{planes, rows, cols});
    const gpu::array<float, 3> weights(taps, gpu::shape{1, height, width});
    const auto as_doubles = [](const auto& result) {
        const auto values = result.to_host();
        return std::vector<double>(values.begin(), values.end());
    };
    CHECK(as_doubles(gpu::filter(x, weights, gpu::boundary::wrap)) == wrapped);
    CHECK(as_doubles(gpu::correlate(x, weights, gpu::conv::valid)) == inner);
}

} // namespace

TEST_CASE("wide stencils are right at sizes round each tile") {
    const JitScope sync(gpu::jit_mode::sync);
    for (const std::size_t size : {1087, 2047, 2048, 2111}) {
        check_filter<float>(1, 1, size, 1, 63);
        check_filter<u8>(1, 1, size, 1, 12);
        check_filter<i16>(1, 1, size, 1, 17);
        check_filter<double>(1, 1, size, 1, 20);
    }
    for (const auto& [rows, cols] : {std::pair{32, 256}, {33, 257}, {47, 255}, {40, 518}}) {
        check_filter<float>(1, rows, cols, 7, 7);
        check_filter<u8>(1, rows, cols, 17, 1);
        check_filter<double>(2, rows, cols, 5, 3);
        check_filter<float>(1, rows / 4, cols, 1, 17);
        check_filter<u8>(2, rows / 8, cols, 2, 30);
    }
}

TEST_CASE("a stencil of slices is right with gaps, at any alignment and beside other operands") {
    const JitScope sync(gpu::jit_mode::sync);
    constexpr std::size_t size = 3001;
    const auto host = host_noise<float>(1, size + 200);
    const gpu::vector x(host);
    gpu::vector<float> out(size + 8);
    for (const std::size_t gap : {1, 3, 4, 5}) {
        for (const std::size_t offset : {0, 1, 7}) {
            INFO(gap, " apart, from ", offset);
            gpu::expr<float> sum = gpu::iota<float>(size);
            auto expected = table<float>(size, [](auto i) { return i; });
            for (std::size_t tap = 0; tap < 30; ++tap) {
                sum = sum + x.slice(offset + tap * gap, size) * (tap % 4 + 1);
                for (std::size_t i = 0; i < size; ++i)
                    expected[i] += host[offset + tap * gap + i] * static_cast<float>(tap % 4 + 1);
            }
            out.slice(7 - offset, size) = sum;
            CHECK(out.slice(7 - offset, size).to_host() == expected);
        }
    }
}
