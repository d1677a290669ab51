// Choosing the tiles of a permutation.
#include "cuda/kernels/permute_ragged.hpp"

#include "base/rounding.hpp"
#include "cuda/runtime/jobs.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>

namespace gpuvec::cuda {
namespace {

/// The source or the destination.
struct Array {
    std::array<std::int64_t, Permutation::max_axes> strides; ///< in bytes
    std::array<int, Permutation::max_axes> order;            ///< of the axes, the innermost first
};

/// A tile's length along each axis.
struct Box {
    std::array<std::int64_t, Permutation::max_axes> lengths;
    std::int64_t max_pieces, pieces = 1;
    std::int64_t reach = 0; ///< in bytes, between its corners in either array
};

/// A tile's neighbours in one array.
struct Runs {
    std::int64_t bytes;
    std::int64_t alignment; ///< of where they all begin and end, up to a sector
};

std::uint32_t narrow(std::int64_t count) { return static_cast<std::uint32_t>(count); }

/// A run is cut into parts from the last multiple of `alignment` before it.
RaggedPermutation::Runs runs_of(std::span<const Permutation::TileAxis> axes, int max_inner,
                                int alignment, int part_bytes) {
    int inner = 0;
    std::int64_t bytes = 1, runs = 1;
    for (const Permutation::TileAxis& axis : axes) {
        const bool goes_on = runs == 1 && inner < max_inner && axis.stride == bytes;
        (goes_on ? bytes : runs) *= axis.length.value;
        if (goes_on) ++inner;
    }
    const std::int64_t parts = blocks_for(bytes + alignment - 1, part_bytes);
    return {inner, static_cast<std::int32_t>(bytes), divisor_of(narrow(parts)),
            narrow(parts * runs)};
}

/// Spaces out the runs of a tile of bytes, if they are long and there is room.
std::optional<RaggedPermutation> ragged_of(Permutation tiles) {
    constexpr int min_run = 48;
    const auto reading = std::span(tiles.reading.at).first(tiles.tile_rank);
    const auto writing = std::span(tiles.writing.at).first(tiles.tile_rank);
    const auto read = runs_of(reading, tiles.tile_rank, packet_bytes, packet_bytes);
    const auto written = runs_of(writing, 2, sector_bytes, RaggedPermutation::part_bytes);
    if (std::min(read.bytes, written.bytes) < min_run) return {};
    const Permutation dense = tiles;
    std::int64_t span = read.bytes;
    for (Permutation::TileAxis& axis : reading.subspan(read.inner_rank)) {
        // No two runs share a word, and neighbours are in different banks.
        std::int64_t stride = span + 3;
        while ((stride - axis.stride) % 4 != 0 || stride % 8 == 0) ++stride;
        for (std::size_t index = 0; index < writing.size(); ++index)
            if (dense.writing.at[index].shared_stride == axis.shared_stride)
                writing[index].shared_stride = narrow(stride);
        axis.shared_stride = narrow(stride);
        span += stride * (axis.length.value - 1);
    }
    if (span + 3 > ragged_tile_bytes) return {};
    return RaggedPermutation{tiles, read, written, 0, 0};
}

class BoxChooser {
public:
    BoxChooser(const TransposeJob& job, int piece_bytes, int word_bytes)
        : piece_bytes_(piece_bytes), word_bytes_(word_bytes) {
        const bool is_run = job.axes[0].from == 1 && job.axes[0].to == 1;
        add_axis((is_run ? job.axes[0].extent : 1) * job.element_bytes / piece_bytes, piece_bytes,
                 piece_bytes);
        for (const CopiedAxis& axis : std::span(job.axes).subspan(is_run ? 1 : 0))
            add_axis(axis.extent, axis.from * job.element_bytes, axis.to * job.element_bytes);
        for (Array* array : {&from_, &to_}) {
            const std::span order(array->order.data(), rank_);
            std::ranges::partial_sort(order, order.end(), {},
                                      [array](int axis) { return std::abs(array->strides[axis]); });
        }
    }

    Box box_for(std::int64_t run_bytes, std::int64_t alignment, std::int64_t tile_bytes) const {
        Box box{.lengths = {}, .max_pieces = tile_bytes / piece_bytes_};
        box.lengths.fill(1);
        lengthen(box, from_, run_bytes / piece_bytes_, alignment);
        lengthen(box, to_, INT64_MAX, alignment);
        lengthen(box, from_, INT64_MAX, alignment);
        return box;
    }

    /// None if no tile is in whole words.
    std::optional<Box> best() const {
        std::optional<Box> best;
        double least = 0;
        for (const std::int64_t run_bytes : {64, 96, 128, 192, 256, 384, 512, 1024}) {
            for (const std::int64_t alignment : {128, 32, 4}) {
                const Box box =
                    box_for(run_bytes, alignment, std::int64_t{permute_words} * word_bytes_);
                if (const double cost = cost_of(box); cost > 0 && (!best || cost < least))
                    std::tie(best, least) = std::pair(box, cost);
            }
        }
        return best;
    }

    /// None if the runs are short. The pieces must be bytes.
    std::optional<RaggedPermutation> best_ragged(const TransposeJob& job,
                                                 int multiprocessors) const {
        const std::int64_t tile_bytes =
            std::clamp<std::int64_t>(job.size * job.element_bytes / multiprocessors,
                                     ragged_tile_bytes / 4, ragged_tile_bytes);
        std::optional<RaggedPermutation> best;
        double least = 0;
        for (const std::int64_t run_bytes : {96, 112, 128, 176, 224, 256, 384, 512}) {
            // The gaps between runs need room too.
            const Box box = box_for(run_bytes, 1, tile_bytes * run_bytes / (run_bytes + 12));
            const double cost = cost_of(box);
            if (best && cost >= least) continue;
            if (const auto plan = ragged_of(permutation_of(box, job)))
                std::tie(best, least) = std::pair(plan, cost);
        }
        if (!best) return {};
        best->first = best->tiles.from;
        best->end = best->first + 1;
        for (const int axis : axes_of(from_))
            (from_.strides[axis] < 0 ? best->first : best->end) +=
                (extents_[axis] - 1) * from_.strides[axis];
        return best;
    }

    Permutation permutation_of(const Box& box, const TransposeJob& job) const {
        Permutation plan{};
        plan.from = reinterpret_cast<std::uintptr_t>(job.from);
        plan.to = reinterpret_cast<std::uintptr_t>(job.to);
        plan.word_bytes = word_bytes_;
        plan.piece_bytes = piece_bytes_;
        plan.words = narrow(box.pieces * piece_bytes_ / word_bytes_);
        plan.tiles = 1;
        std::array<std::uint32_t, Permutation::max_axes> in_shared{};
        const auto tile_axis = [&](const Array& array, int axis) {
            return Permutation::TileAxis{divisor_of(narrow(box.lengths[axis])), array.strides[axis],
                                         in_shared[axis]};
        };
        for (std::uint32_t inner = 1; const int axis : axes_of(from_)) {
            in_shared[axis] = std::exchange(inner, inner * narrow(box.lengths[axis]));
            if (box.lengths[axis] > 1) plan.reading.at[plan.tile_rank++] = tile_axis(from_, axis);
        }
        // Tiles that write parts of one sector run together.
        for (int index = 0; const int axis : axes_of(to_)) {
            const std::int64_t length = box.lengths[axis];
            if (length > 1) plan.writing.at[index++] = tile_axis(to_, axis);
            const std::uint32_t tiles = narrow(blocks_for(extents_[axis], length));
            plan.tiles *= tiles;
            if (tiles > 1)
                plan.grid.at[plan.grid_rank++] = {divisor_of(tiles), length,
                                                  extents_[axis] - length, from_.strides[axis],
                                                  to_.strides[axis]};
        }
        return plan;
    }

private:
    void add_axis(std::int64_t extent, std::int64_t from, std::int64_t to) {
        if (extent == 1) return;
        extents_[rank_] = extent;
        from_.strides[rank_] = from;
        to_.strides[rank_] = to;
        from_.order[rank_] = to_.order[rank_] = rank_;
        ++rank_;
    }

    std::span<const int> axes_of(const Array& array) const {
        return std::span(array.order).first(rank_);
    }

    /// Up to `limit`, such that tiles hardly overlap and, if there is room, are aligned.
    std::int64_t even_length(int axis, std::int64_t limit, std::int64_t alignment) const {
        if (limit >= extents_[axis]) return extents_[axis];
        std::int64_t grain =
            alignment / std::gcd(alignment, from_.strides[axis] | to_.strides[axis]);
        while (grain > limit) grain /= 2;
        const std::int64_t tiles = blocks_for(extents_[axis], limit / grain * grain);
        return blocks_for(extents_[axis], tiles * grain) * grain;
    }

    /// Covers the array's inner axes, until its runs have that many pieces or the tile is full.
    void lengthen(Box& box, const Array& array, std::int64_t run, std::int64_t alignment) const {
        for (const int axis : axes_of(array)) {
            std::int64_t& length = box.lengths[axis];
            const std::int64_t others = box.pieces / length;
            const std::int64_t step =
                std::max(std::abs(from_.strides[axis]), std::abs(to_.strides[axis]));
            // Offsets within a tile have 32 bits.
            const std::int64_t in_reach =
                length + (std::int64_t{INT32_MAX} * word_bytes_ - box.reach) / step;
            const std::int64_t limit = std::min({run, box.max_pieces / others, in_reach});
            if (limit > length) {
                const std::int64_t longer = std::max(length, even_length(axis, limit, alignment));
                box.reach += (longer - std::exchange(length, longer)) * step;
                box.pieces = others * length;
            }
            if (length < extents_[axis]) return;
            run /= length;
        }
    }

    Runs runs_in(const Box& box, const Array& array) const {
        std::int64_t bytes = piece_bytes_, ends = sector_bytes;
        for (bool is_unbroken = true; const int axis : axes_of(array)) {
            is_unbroken = is_unbroken && array.strides[axis] == bytes;
            if (!is_unbroken) {
                ends |= array.strides[axis];
                continue;
            }
            is_unbroken = box.lengths[axis] == extents_[axis];
            if (!is_unbroken) ends |= extents_[axis] * bytes;
            bytes *= box.lengths[axis];
        }
        ends |= bytes;
        return {bytes, ends & -ends};
    }

    double overlap_of(const Box& box) const {
        double overlap = 1;
        for (int axis = 0; axis < rank_; ++axis)
            overlap *= static_cast<double>(blocks_for(extents_[axis], box.lengths[axis]) *
                                           box.lengths[axis]) /
                       static_cast<double>(extents_[axis]);
        return overlap;
    }

    /// Relative to a plain copy, by a fit to times on an H100. 0 if its runs are not whole words.
    double cost_of(const Box& box) const {
        const Runs read = runs_in(box, from_), written = runs_in(box, to_);
        if (word_bytes_ > piece_bytes_ && std::min(read.alignment, written.alignment) < word_bytes_)
            return 0;
        const auto real = [](std::int64_t count) { return static_cast<double>(count); };
        const double cuts_read = read.alignment < sector_bytes ? 1 : 0;
        const double cuts_written = written.alignment < sector_bytes ? 1 : 0;
        const double cuts_lines = read.bytes % cache_line != 0 ? 1 : 0;
        const double fill = real(box.pieces) / real(box.max_pieces);
        return 0.8 + 11 / real(read.bytes) + (6 + 26 * cuts_written) / real(written.bytes) +
               0.075 * (cuts_read + cuts_written + cuts_lines) + 0.035 / fill +
               0.23 * overlap_of(box);
    }

    int piece_bytes_, word_bytes_;
    int rank_ = 0;
    std::array<std::int64_t, Permutation::max_axes> extents_{};
    Array from_{}, to_{};
};

/// Whether the elements, or runs of them that both arrays have, are whole words.
bool has_whole_words(const TransposeJob& job) {
    const CopiedAxis& inner = job.axes[0];
    std::int64_t lengths = inner.from == 1 && inner.to == 1 ? inner.extent : 1;
    for (const CopiedAxis& axis : std::span(job.axes).subspan(1)) lengths |= axis.from | axis.to;
    return lengths * job.element_bytes % 4 == 0;
}

/// The one with which the first warps to write meet the fewest conflicts between banks.
std::uint32_t best_skew(const Permutation& plan) {
    constexpr int samples = 2;
    std::array<std::array<std::uint32_t, warp_threads>, samples> words{};
    for (std::uint32_t piece = 0; auto& warp : words) {
        for (std::uint32_t& word : warp) {
            std::uint32_t rest = std::exchange(piece, piece + plan.word_bytes / plan.piece_bytes);
            for (const auto& axis : std::span(plan.writing.at).first(plan.tile_rank)) {
                word += rest % axis.length.value * axis.shared_stride;
                rest /= axis.length.value;
            }
            word = word * plan.piece_bytes / 4;
        }
    }
    return std::ranges::min(std::views::iota(0U, 16U), {}, [&words](std::uint32_t skew) {
        int turns = 0;
        for (const auto& warp : words) {
            std::array<int, warp_threads> in_bank{};
            for (const std::uint32_t word : warp) ++in_bank[skewed(word, skew) % warp_threads];
            turns += std::ranges::max(in_bank);
        }
        return turns;
    });
}

Permutation permutation_for(const TransposeJob& job) {
    const auto addresses =
        reinterpret_cast<std::uintptr_t>(job.from) | reinterpret_cast<std::uintptr_t>(job.to);
    for (int word_bytes = addresses % 4 == 0 ? 4 : 1;; word_bytes = 1) {
        const BoxChooser chooser(job, has_whole_words(job) ? word_bytes : 1, word_bytes);
        if (const std::optional<Box> box = chooser.best()) return chooser.permutation_of(*box, job);
    }
}

} // namespace

void run(const TransposeJob& job, const Queue& queue) {
    // The kernel for matrices is the faster, unless it must move narrow elements one by one.
    const bool is_ragged = (job.axes[0].extent | job.axes[1].extent) * job.element_bytes % 4 != 0;
    if (job.is_of_matrix() && (!is_ragged || job.size < TransposeJob::worth_boxes))
        return transpose_matrix(job, queue);
    Permutation plan = permutation_for(job);
    if (plan.word_bytes == 1)
        if (const auto ragged = BoxChooser(job, 1, 1).best_ragged(job, queue.multiprocessors))
            return queue.launch(ragged_kernel(), ragged->tiles.tiles, ragged_threads, *ragged);
    if (job.is_of_matrix() && plan.word_bytes == 1) return transpose_matrix(job, queue);
    plan.skew = best_skew(plan);
    queue.launch(permute_kernel(plan), blocks_of(plan, queue.multiprocessors), permute_threads,
                 plan);
}

} // namespace gpuvec::cuda
