#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {
namespace {

template <class T>
void move_tile(T* to, const T* from, const CopiedAxis& inner, const CopiedAxis& outer) {
    for (std::int64_t line = 0; line < outer.extent; ++line, to += outer.to, from += outer.from) {
        if (inner.from == 1 && inner.to == 1) std::copy_n(from, inner.extent, to);
        else
            for (std::int64_t i = 0; i < inner.extent; ++i) to[i * inner.to] = from[i * inner.from];
    }
}

} // namespace

void run(const TransposeJob& job, const Host& /*host*/) {
    // A tile this small stays in the cache while its rows are read and its columns written.
    constexpr std::int64_t side = 32;
    // The first axis is the destination's innermost, and the second becomes the source's.
    auto axes = job.axes;
    const std::span used(axes.data(), std::max(job.rank, 2));
    std::swap(axes[1], *std::ranges::min_element(used.subspan(1), {}, [](const CopiedAxis& axis) {
                  return std::abs(axis.from);
              }));
    const bool is_in_runs = std::abs(axes[0].from) <= std::abs(axes[1].from);
    std::array<std::int64_t, TransposeJob::max_axes> lengths;
    lengths.fill(1);
    lengths[0] = side * side / (is_in_runs ? 1 : std::min(side, axes[1].extent));
    lengths[1] = side * side / std::min(lengths[0], axes[0].extent);
    std::int64_t tiles = 1;
    for (std::size_t index = 0; index < used.size(); ++index)
        tiles *= blocks_for(axes[index].extent, lengths[index]);

    with_element(job, [&]<class T>(T) {
        const auto move_tiles = [&](int /*part*/, std::int64_t begin, std::int64_t end) {
            for (std::int64_t tile = begin; tile < end; ++tile) {
                const auto* from = static_cast<const T*>(job.from);
                auto* to = static_cast<T*>(job.to);
                std::array cut{axes[0], axes[1]};
                std::int64_t rest = tile;
                for (std::size_t index = 0; index < used.size(); ++index) {
                    const CopiedAxis& axis = axes[index];
                    const std::int64_t count = blocks_for(axis.extent, lengths[index]);
                    const std::int64_t first =
                        std::exchange(rest, rest / count) % count * lengths[index];
                    from += first * axis.from;
                    to += first * axis.to;
                    if (index < 2)
                        cut[index].extent = std::min(lengths[index], axis.extent - first);
                }
                move_tile(to, from, cut[0], cut[1]);
            }
        };
        in_parts(parts_for(job.size, 2), tiles, move_tiles, 1);
    });
}

} // namespace gpuvec::cpu
