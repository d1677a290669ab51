// An image in host memory for the examples to draw in, which saves itself as PGM or PPM.
#pragma once

#include <gpu/gpu.hpp>

#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

using Grey = std::uint8_t;
using Colour = std::uint32_t; ///< 0xRRGGBB

/// Its rows are padded, as those of a camera or a GUI toolkit are.
template <class Pixel> class Picture {
public:
    Picture(int height, int width, Pixel background = 0)
        : height_(height), width_(width), stride_((width + 63) / 64 * 64),
          pixels_(static_cast<std::size_t>(height) * static_cast<std::size_t>(stride_),
                  background) {}

    Pixel* at(int y, int x) { return pixels_.data() + offset(y, x); }
    const Pixel* at(int y, int x) const { return pixels_.data() + offset(y, x); }
    gpu::pitch_bytes pitch() const { return gpu::pitch_bytes(stride_ * int{sizeof(Pixel)}); }

    void save(const std::string& path) const {
        constexpr bool is_grey = sizeof(Pixel) == 1;
        std::ofstream file(path, std::ios::binary);
        file << (is_grey ? "P5\n" : "P6\n") << width_ << ' ' << height_ << "\n255\n";
        for (int y = 0; y < height_; ++y)
            for (int x = 0; x < width_; ++x)
                for (int shift = is_grey ? 0 : 16; shift >= 0; shift -= 8)
                    file.put(static_cast<char>(*at(y, x) >> shift));
        if (!file.flush()) throw std::runtime_error("cannot write " + path);
    }

private:
    std::ptrdiff_t offset(int y, int x) const { return std::ptrdiff_t{y} * stride_ + x; }

    int height_, width_, stride_;
    std::vector<Pixel> pixels_;
};
