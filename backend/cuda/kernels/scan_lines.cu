// Scans of several lines, or of one with heads. The elements are a matrix of `inner` columns, each
// of which starts again every `length` rows. Rows of an array are the case of one column.
#include "cuda/common/warp.cuh"
#include "cuda/kernels/scan_operator.cuh"
#include "cuda/runtime/jobs.hpp"

#include <algorithm>

namespace gpuvec::cuda {
namespace {

constexpr int strip_threads = 256;
/// Odd, so that threads find their neighbours in different banks.
template <class Word> constexpr int tile_items = sizeof(Word) == 4 ? 17 : 9;

/// A block takes a strip of columns down a span of rows, which is whole lines or a chunk of one.
template <class In, class Word> struct LineScan {
    ScanOperator<Word> combine;
    const Word* start;
    const In* in;
    const std::uint8_t* heads; ///< optional
    Word* out;                 ///< null to leave only the `totals`
    Word* totals;              ///< of each chunk; with an `out`, of all up to its end
    std::uint8_t* total_heads; ///< if there are heads, whether each chunk has one
    Lines lines;
    std::int64_t span;
    std::uint32_t chunks, strips;
    int cols, groups; ///< a thread has one of each
};

/// A kernel that knows its operator is a third shorter.
enum class Known : std::uint8_t { nothing, integer_sum, float_sum };

template <Known known, class Word>
__device__ ScanOperator<Word> operator_of(ScanOperator<Word> given) {
    return known == Known::nothing ? given
                                   : ScanOperator<Word>{Op::add, known == Known::float_sum, 0};
}

/// What a line has come to. Floats are added in double, or a large total would drop small parts.
template <class Word> class Carry {
public:
    __device__ Carry(ScanOperator<Word> combine, Word value) : combine_(combine) { restart(value); }

    __device__ Word value() const { return value_; }
    __device__ void add(Keyed<Word> next) {
        if (next.is_head) restart(next.value);
        else if (sizeof(Word) == 4 && combine_.is_floating && combine_.op == Op::add)
            value_ = to_word(static_cast<ops::f32>(sum_ += from_word<ops::f32>(next.value)));
        else value_ = combine_(value_, next.value);
    }

private:
    __device__ void restart(Word value) { sum_ = from_word<ops::f32>(value_ = value); }

    ScanOperator<Word> combine_;
    Word value_;
    ops::f64 sum_;
};

/// Of the earlier threads that have this one's column. All the block's call it.
template <class Word>
__device__ Keyed<Word> scan_threads(const ScanOperator<Word>& combine, Keyed<Word> own, int cols,
                                    int col) {
    // NOLINTNEXTLINE(*-avoid-c-arrays): for device code
    __shared__ Keyed<Word> of_warp[strip_threads / warp_threads][warp_threads];
    const auto lane = static_cast<int>(threadIdx.x % warp_threads);
    const auto warp = static_cast<int>(threadIdx.x / warp_threads);
    const auto earlier = [&own](int distance) {
        return Keyed<Word>{__shfl_up_sync(whole_warp, own.value, distance),
                           __shfl_up_sync(whole_warp, own.is_head ? 1 : 0, distance) != 0};
    };
    GPUVEC_NO_UNROLL
    for (int distance = cols; distance < warp_threads; distance *= 2)
        if (const Keyed<Word> other = earlier(distance); lane >= distance)
            own = combine(other, own);
    if (lane + cols >= warp_threads) of_warp[warp][col] = own;
    Keyed<Word> before = earlier(cols);
    if (lane < cols) before = {combine.identity(), false};
    __syncthreads();
    GPUVEC_NO_UNROLL
    for (int other = warp - 1; other >= 0; --other) before = combine(of_warp[other][col], before);
    return before;
}

template <Known known, class In, class Word>
__global__ __launch_bounds__(strip_threads, 3) void scan_tiles(const LineScan<In, Word> work) {
    constexpr int items = tile_items<Word>;
    __shared__ Word tile[strip_threads * items], carried[warp_threads]; // NOLINT(*-avoid-c-arrays)
    const auto [outer, length, inner, unused] = work.lines;
    const ScanOperator<Word> combine = operator_of<known>(work.combine);
    const auto thread = static_cast<int>(threadIdx.x);
    const int col = thread % work.cols, group = thread / work.cols;
    const int tile_rows = work.groups * items;
    const std::uint32_t span = blockIdx.x / work.strips;
    const std::int64_t column = std::int64_t{blockIdx.x % work.strips} * work.cols + col;
    const std::int64_t skipped = span % work.chunks * work.span;
    const std::int64_t first =
        work.chunks == 1 ? span * work.span : span / work.chunks * length + skipped;
    const std::int64_t rows =
        ops::minimum(work.span, work.chunks == 1 ? outer * length - first : length - skipped);
    const bool is_busy = group < work.groups && column < inner;
    const bool is_last = is_busy && group == work.groups - 1;

    Carry<Word> carry(combine, is_last && work.out && skipped > 0
                                   ? work.totals[(span - 1) * inner + column]
                                   : combine.identity());
    if (is_last) carried[col] = carry.value();
    // Of the thread's first item in its line. A long line is passed at most once.
    const auto in_line = [&work, tile_rows](std::int64_t row) {
        const std::int64_t end = work.lines.length;
        return end > tile_rows ? row - (row < end ? 0 : end)
                               : static_cast<unsigned>(row) % static_cast<unsigned>(end);
    };
    std::int64_t phase = in_line(skipped + group * items);
    bool has_head = false;

    // In memory a thread has every so-manyth row, and in the scan neighbours.
    const auto for_each_row = [&](std::int64_t done, const auto& visit) {
        const auto room =
            is_busy ? static_cast<int>(ops::minimum<std::int64_t>(rows - done, tile_rows)) : 0;
        const int own_rows = room > group ? (room - group - 1) / work.groups + 1 : 0;
        const std::int64_t step = pinned(work.groups * work.lines.inner);
        std::int64_t index = (first + done + group) * work.lines.inner + column;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item, index += step)
            if (item < own_rows) visit(item, index);
    };
    Items<In, items> next{};
    const auto load = [&](std::int64_t done) {
        const std::int64_t back = work.start ? inner : 0;
        for_each_row(done, [&](int item, std::int64_t index) {
            if (item > 0 || index >= back) next.at[item] = work.in[index - back];
        });
    };
    load(0);
    for (std::int64_t done = 0; done < rows; done += tile_rows) {
        const int cols = pinned(work.cols), pitch = work.groups * cols;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            if (thread < pitch) tile[thread + item * pitch] = static_cast<Word>(next.at[item]);
        __syncthreads();
        load(done + tile_rows);

        unsigned heads = 0;
        for (std::int64_t item = phase == 0 ? 0 : length - phase; item < items; item += length)
            heads |= 1U << item;
        phase = in_line(phase + tile_rows);
        if (const std::int64_t row = done + group * items;
            known != Known::float_sum && work.heads) {
            GPUVEC_UNROLL
            for (int item = 0; item < items; ++item)
                if (row + item < rows && work.heads[first + row + item] != 0) heads |= 1U << item;
        }
        Word* own = tile + (is_busy ? group * items * work.cols + col : 0);
        Items<Word, items> x{};
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item) {
            if (is_busy) x.at[item] = own[item * cols];
            if ((heads >> item & 1) != 0) x.at[item] = work.start ? *work.start : x.at[item];
            else if (item > 0) x.at[item] = combine(x.at[item - 1], x.at[item]);
        }
        const Keyed<Word> total{x.at[items - 1], heads != 0};
        const Keyed<Word> before_tile{is_busy ? carried[col] : 0, false};
        const Keyed<Word> before = scan_threads(combine, total, work.cols, col);
        if (is_last) {
            carry.add(combine(before, total));
            has_head = has_head || before.is_head || total.is_head;
            carried[col] = carry.value();
        }
        if (!work.out) continue;

        const Word base = combine(before_tile, before).value;
        const unsigned before_head = (heads - 1) & ~heads;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            if (is_busy)
                own[item * cols] =
                    (before_head >> item & 1) != 0 ? combine(base, x.at[item]) : x.at[item];
        __syncthreads();
        for_each_row(done, [&](int item, std::int64_t index) {
            work.out[index] = tile[thread + item * pitch];
        });
    }
    if (work.out || !is_last) return;
    work.totals[span * inner + column] = carry.value();
    if (work.heads) work.total_heads[span] = has_head ? 1 : 0;
}

/// A thread for each line, where those are many and lie side by side.
template <class In, class Word>
__global__ __launch_bounds__(strip_threads) void scan_each(const LineScan<In, Word> work) {
    constexpr int items = 8;
    const auto [outer, length, inner, unused] = work.lines;
    const std::int64_t line = std::int64_t{blockIdx.x} * strip_threads + threadIdx.x;
    if (line >= outer * inner) return;
    std::int64_t index = line / inner * length * inner + line % inner;
    const In* in = work.in - (work.start ? inner : 0);
    Carry<Word> carry(work.combine, work.start ? *work.start : static_cast<Word>(in[index]));
    work.out[index] = carry.value();
    for (std::int64_t left = length - 1; left > 0; left -= items, index += items * inner) {
        Items<In, items> x{};
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            if (item < left) x.at[item] = in[index + (item + 1) * inner];
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item) {
            carry.add({static_cast<Word>(x.at[item]), false});
            if (item < left) work.out[index + (item + 1) * inner] = carry.value();
        }
    }
}

/// Few long lines are cut into chunks, which takes a first pass for their totals.
template <Known known, class In, class Word>
void scan_in_tiles(LineScan<In, Word> work, const Queue& queue) {
    const Lines& lines = work.lines;
    const std::int64_t enough = 3 * queue.multiprocessors / 2, plenty = 6 * enough;
    const auto spans_with = [&](int widest) {
        work.strips = static_cast<std::uint32_t>(blocks_for(lines.inner, widest));
        return lines.outer * work.strips;
    };
    if (spans_with(warp_threads) < enough && spans_with(warp_threads / 2) < enough)
        spans_with(warp_threads);
    work.cols = static_cast<int>(blocks_for(lines.inner, work.strips));
    work.groups = strip_threads / work.cols;
    const std::int64_t tile_rows = work.groups * tile_items<Word>;
    const std::int64_t tiles = blocks_for(lines.length, tile_rows);
    const std::int64_t whole_lines = lines.outer * work.strips;
    if (constexpr int few_tiles = 8; whole_lines >= enough || tiles <= few_tiles) {
        const std::int64_t in_turn = std::clamp<std::int64_t>(
            whole_lines * lines.length / (tile_rows * plenty), 1, few_tiles / 2);
        const std::int64_t together = std::max<std::int64_t>(in_turn * tile_rows / lines.length, 1);
        work.span = together * lines.length;
        work.chunks = 1;
        return queue.launch(scan_tiles<known, In, Word>,
                            blocks_for(lines.outer, together) * work.strips, strip_threads, work);
    }
    work.span = blocks_for(tiles, blocks_for(plenty, whole_lines)) * tile_rows;
    work.chunks = static_cast<std::uint32_t>(blocks_for(lines.length, work.span));
    const std::int64_t count = lines.count() * work.chunks;
    const Scratch totals(queue, count * std::int64_t{sizeof(Word) + 1});
    work.totals = totals.data<Word>();
    if (work.heads) work.total_heads = reinterpret_cast<std::uint8_t*>(work.totals + count);
    Word* const out = std::exchange(work.out, nullptr);
    queue.launch(scan_tiles<known, In, Word>, whole_lines * work.chunks, strip_threads, work);
    scan_in_tiles<Known::nothing, Word, Word>({.combine = work.combine,
                                               .in = work.totals,
                                               .heads = work.total_heads,
                                               .out = work.totals,
                                               .lines = {lines.outer, work.chunks, lines.inner}},
                                              queue);
    work.out = out;
    queue.launch(scan_tiles<known, In, Word>, whole_lines * work.chunks, strip_threads, work);
}

template <Known known, class In, class Word> void scan(const ScanJob& job, const Queue& queue) {
    const LineScan<In, Word> work{.combine = ScanOperator<Word>::of(job),
                                  .start = static_cast<const Word*>(job.start),
                                  .in = static_cast<const In*>(job.in),
                                  .heads = job.heads,
                                  .out = static_cast<Word*>(job.out),
                                  .lines = job.lines};
    const std::int64_t count = job.lines.count();
    if (job.lines.inner >= warp_threads && count >= 3 * strip_threads * queue.multiprocessors)
        queue.launch(scan_each<In, Word>, blocks_for(count, strip_threads), strip_threads, work);
    else scan_in_tiles<known>(work, queue);
}

} // namespace

void scan_lines(const ScanJob& job, const Queue& queue) {
    using enum Known;
    using ops::u32, ops::u64;
    const bool adds = job.op == Op::add;
    if (adds && job.compute_type == Type::f32) scan<float_sum, u32, u32>(job, queue);
    else if (size_of(job.compute_type) == 4) scan<nothing, u32, u32>(job, queue);
    else if (job.from == job.compute_type) scan<nothing, u64, u64>(job, queue);
    else if (job.from == Type::i32) scan<integer_sum, ops::i32, u64>(job, queue);
    else if (job.from == Type::u32) scan<integer_sum, u32, u64>(job, queue);
    else scan<integer_sum, std::uint8_t, u64>(job, queue);
}

} // namespace gpuvec::cuda
