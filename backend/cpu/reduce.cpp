// Reducing lines: chunks of a power of two first, and then their partial results.
#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

#include <bit>

namespace gpuvec::cpu {
namespace {

class LineReducer {
public:
    LineReducer(const SiblingsJob& job, const Host& host)
        : job_(job), host_(host), per_row_(job.lines.are_rows()), schedule_(*job.plan, host),
          word_bytes_(size_of(job.combiners[0].type)),
          cols_(per_row_ ? job.lines.length : job.lines.inner), rows_(job.size / cols_),
          tile_cols_(std::min(cols_, per_row_ ? block_size : widest_column_tile)),
          tile_rows_(per_row_ ? block_size / tile_cols_
                              : std::min<std::int64_t>(block_size, std::bit_floor<std::uint64_t>(
                                                                       column_tile / tile_cols_))) {
    }

    void run() {
        const std::int64_t across = blocks_for(cols_, tile_cols_);
        const std::int64_t down = blocks_for(rows_, tile_rows_);
        const std::int64_t chunks = per_row_ ? across : down;
        Arena arena;
        const auto allocate = [&arena](std::int64_t bytes) {
            return static_cast<std::byte*>(arena.allocate(static_cast<std::size_t>(bytes)));
        };
        for (std::size_t which = 0; which < job_.count; ++which) {
            const Combiner combiner = job_.combiners[which];
            const std::int64_t bytes = accumulator_bytes(combiner);
            siblings_[which] = {
                host_.kernels.reduction[number(combiner.reduction)][number(combiner.type)],
                chunks == 1 ? static_cast<std::byte*>(job_.results[which])
                            : allocate(chunks * lines() * bytes),
                bytes};
        }
        const std::int64_t turned_bytes =
            per_row_ ? 1 : static_cast<std::int64_t>(job_.count) * turned_size() * word_bytes_;
        std::byte* turned = allocate(schedule_.parts() * turned_bytes);
        const auto reduce_tiles = [&](int part, std::int64_t begin, std::int64_t end) {
            for (std::int64_t index = begin; index < end; ++index) {
                const std::int64_t row = down == 1 ? 0 : index / across * tile_rows_;
                const std::int64_t col = (down == 1 ? index : index % across) * tile_cols_;
                const Tile tile{part, row, col, std::min(tile_rows_, rows_ - row),
                                std::min(tile_cols_, cols_ - col)};
                if (per_row_) reduce_rows(tile);
                else if (word_bytes_ == 4)
                    reduce_columns(tile, reinterpret_cast<ops::u32*>(turned + part * turned_bytes));
                else
                    reduce_columns(tile, reinterpret_cast<ops::u64*>(turned + part * turned_bytes));
            }
        };
        in_parts(schedule_.parts(), across * down, reduce_tiles, 1);
        for (std::size_t which = 0; chunks > 1 && which < job_.count; ++which)
            reduce(job_.only(which), Partials{siblings_[which].accumulators, lines(), chunks},
                   host_);
    }

private:
    static constexpr std::int64_t column_tile = 16 * block_size;
    static constexpr std::int64_t widest_column_tile = 256;

    struct Tile {
        int part;
        std::int64_t row, col, rows, cols;
    };

    struct Sibling {
        Kernel kernel;
        std::byte* accumulators;
        std::int64_t bytes; ///< of each

        void reduce(std::int64_t accumulator, const void* values, std::int64_t count,
                    std::int64_t first) const {
            kernel(accumulators + accumulator * bytes, values, nullptr, nullptr, count, first);
        }
    };

    std::int64_t lines() const { return per_row_ ? rows_ : cols_; }
    /// Not a power of two, which would put every column in one set of the cache.
    std::int64_t turned_pitch() const { return tile_rows_ + 16; }
    std::int64_t turned_size() const { return tile_cols_ * turned_pitch(); }

    /// Computes `rows` of a tile from its `first` on, and calls `use` with each sibling's values.
    /// Unless they are whole, there is only one.
    template <class Use>
    void compute(const Tile& tile, std::int64_t first, std::int64_t rows, const Use& use) const {
        const std::int64_t start = (tile.row + first) * cols_ + tile.col;
        schedule_.run_some(tile.part, start, rows * tile.cols);
        for (std::size_t which = 0; which < job_.count; ++which)
            use(which, schedule_.staged(which, tile.part, start));
    }

    void reduce_rows(const Tile& tile) const {
        const std::int64_t first = tile.col / tile_cols_ * rows_ + tile.row;
        compute(tile, 0, tile.rows, [&](std::size_t which, const void* values) {
            for (std::int64_t row = 0; row < tile.rows; ++row)
                siblings_[which].reduce(first + row,
                                        static_cast<const std::byte*>(values) +
                                            row * tile.cols * word_bytes_,
                                        tile.cols, job_.lines.first_index + tile.col);
        });
    }

    /// The tile is `turned` first, so that the elements of a column are neighbours.
    template <class Bits> void reduce_columns(const Tile& tile, Bits* turned) const {
        const std::int64_t pitch = turned_pitch(), cols = tile.cols;
        const std::int64_t at_once = cols == cols_ ? block_size / cols_ : 1;
        for (std::int64_t first = 0; first < tile.rows; first += at_once) {
            const std::int64_t rows = std::min(at_once, tile.rows - first);
            compute(tile, first, rows, [&](std::size_t which, const void* computed) {
                const auto* values = static_cast<const Bits*>(computed);
                Bits* own = turned + which * turned_size();
                for (std::int64_t row = first; row < first + rows; ++row)
                    for (std::int64_t col = 0; col < cols; ++col)
                        own[col * pitch + row] = *values++;
            });
        }
        for (std::size_t which = 0; which < job_.count; ++which, turned += turned_size())
            for (std::int64_t col = 0; col < cols; ++col)
                siblings_[which].reduce(tile.row / tile_rows_ * cols_ + tile.col + col,
                                        turned + col * pitch, tile.rows, tile.row);
    }

    const SiblingsJob& job_;
    const Host& host_;
    bool per_row_;
    Schedule schedule_;
    std::int64_t word_bytes_, cols_, rows_, tile_cols_, tile_rows_;
    std::array<Sibling, SiblingsJob::max_siblings> siblings_{};
};

} // namespace

void run(const SiblingsJob& job, const Host& host) { LineReducer(job, host).run(); }

void reduce(const ReduceJob& job, const Lines& lines, const Host& host) {
    run(SiblingsJob{job.plan, lines, 1, {job.combiner}, {job.results}, job.size}, host);
}

/// In place, since no result is written past what is still to be read.
void reduce(const ReduceJob& job, const Partials& partials, const Host& /*host*/) {
    with_reduction<reduces>(job.combiner, [&]<class F>(F) {
        using Accumulator = typename F::Accumulator;
        for (Partials left = partials; left.count > 1;) {
            const std::int64_t groups = blocks_for(left.count, reductions::group_size);
            auto* fewer = static_cast<Accumulator*>(groups == 1 ? job.results : left.accumulators);
            for (std::int64_t group = 0; group < groups; ++group)
                for (std::int64_t line = 0; line < left.lines; ++line)
                    *fewer++ = join_group<Accumulator>(left, line, group);
            left.count = groups;
        }
    });
}

} // namespace gpuvec::cpu
