#include "cuda/common/tiling_2d.hpp"

#include <algorithm>
#include <utility>

namespace gpuvec::cuda {
namespace {

/// They must be whole. Many small ones would each leave a tile nearly empty.
bool are_planes_worth_tiles(const Plan& plan) {
    constexpr std::int64_t small_plane = 64, few_planes = 2048;
    return plan.size % plan.plane_size == 0 && plan.first_position % plan.plane_size == 0 &&
           (plan.plane_size >= small_plane || plan.size / plan.plane_size <= few_planes);
}

} // namespace

std::optional<Tiler2D> Tiler2D::of(const Plan& plan, bool reduces_rows) {
    const bool is_reduction = plan.row_length != 0;
    if (!is_reduction && plan.steps.back().kind == Kind::stage) return {};
    const bool has_planes = plan.plane_size != 0;
    if (has_planes && (is_reduction || has_loop(plan) || !are_planes_worth_tiles(plan))) return {};
    std::int64_t row_length = plan.row_length;
    for (const Step& step : plan.steps) {
        // Neighbours in a span share the work of a random block.
        if (step.kind == Kind::random && !is_reduction && !plan.has_several_planes()) return {};
        if (!step.is_pitched() || step.width == plan.plane_size) continue;
        if (row_length != 0 && row_length != step.width) return {};
        row_length = step.width;
    }
    if (row_length == 0 || plan.size % row_length != 0 || plan.first_position % row_length != 0 ||
        plan.plane_size % row_length != 0)
        return {};
    return Tiler2D(plan, row_length, reduces_rows);
}

std::optional<Tiler2D> Tiler2D::of_rows(const Plan& plan, std::int64_t row_length) {
    if (row_length <= 0 || plan.size % row_length != 0) return {};
    return Tiler2D(plan, row_length, false);
}

bool Tiler2D::try_neighbouring_rows() {
    constexpr std::int64_t min_rows = 16;
    const std::int64_t threads = blocks_for(cols_, block_threads) * block_threads;
    has_neighbouring_rows_ = !goes_through_ && rows_ >= min_rows && 2 * threads <= 3 * cols_;
    return has_neighbouring_rows_;
}

bool Tiler2D::try_spans() {
    constexpr std::int64_t min_cols = 64;
    const auto is_spread = [](const Step& step) {
        return step.kind == Kind::output && step.stride != 1;
    };
    has_spans_ = !goes_through_ && !is_flipped_ && cols_ >= min_cols &&
                 std::ranges::none_of(plan_->steps, is_spread);
    keeps_column_ = keeps_column_ && !has_spans_;
    return has_spans_;
}

Tiler2D::Tiler2D(const Plan& plan, std::int64_t row_length, bool reduces_rows)
    : plan_(&plan), row_length_(row_length) {
    int along_rows = 0;
    int along_columns = 0;
    bool has_coordinates = false;
    for (const Step& step : plan.steps) {
        const bool has_rows = step.width == row_length;
        has_coordinates |= step.kind == Kind::position && step.is_pitched();
        if (!step.streams() || step.stride == 0 || (has_rows && step.pitch == 0)) continue;
        const bool goes_down = has_rows && std::abs(step.pitch) < std::abs(step.stride);
        // A scattered store costs more than a scattered load.
        (goes_down ? along_columns : along_rows) += step.kind == Kind::output ? 2 : 1;
    }
    is_flipped_ = along_columns > along_rows;
    is_mixed_ = along_rows > 0 && along_columns > 0;
    reduces_rows_ = reduces_rows != is_flipped_;
    if (plan.plane_size != 0) planes_ = plan.size / plan.plane_size;
    rows_ = plan.size / planes_ / row_length;
    cols_ = row_length;
    if (is_flipped_) std::swap(rows_, cols_);
    // With fewer planes or rows, many items would be empty.
    constexpr std::int64_t many = 16;
    goes_through_ = has_coordinates && planes_ >= many;
    keeps_column_ = has_coordinates && !goes_through_ && rows_ >= many;
}

std::uint64_t Tiler2D::start_of(const Step& step) const {
    const std::int64_t first = plan_->first_position;
    if (!step.is_pitched()) return step.touches_memory() ? step.bits : first;
    if (plan_->plane_size != 0) return step.bits + first / plan_->plane_size * plane_step_of(step);
    return step.bits + static_cast<std::uint64_t>(first / row_length_ * step.pitch * unit_of(step));
}

Steps2D Tiler2D::steps_of(const Step& step) const {
    const std::int64_t across = stride_of(step);
    const std::int64_t down = step.width == row_length_ ? step.pitch : row_length_ * across;
    Steps2D steps{static_cast<std::uint64_t>(down * unit_of(step)),
                  static_cast<std::uint64_t>(across * unit_of(step)), 0, 0};
    if (is_flipped_) std::swap(steps.down, steps.across);
    if (planes_ > 1) steps.jump = plane_step_of(step) - (steps.down << shift_over(rows_));
    return steps;
}

std::uint64_t Tiler2D::plane_step_of(const Step& step) const {
    const std::int64_t size = plan_->plane_size;
    const std::int64_t elements =
        step.is_pitched() ? size / step.width * step.pitch + step.jump : size * stride_of(step);
    return static_cast<std::uint64_t>(elements * unit_of(step));
}

bool Tiler2D::is_fixed(const Step& step) const {
    if (step.kind != Kind::position) return false;
    return goes_through_ ? plane_step_of(step) == 0 : keeps_column_ && steps_of(step).down == 0;
}

/// The items that tiles of this shape take, and what their edges add to that.
double Tiler2D::cost_of(std::uint32_t tile_rows, std::uint32_t tile_cols, bool is_deep) const {
    const auto cut = [](double weight, std::int64_t extent, std::uint32_t shift) {
        return tiles_over(extent, shift) > 1 ? weight / (1 << shift) : 0;
    };
    // Short pieces of a row waste parts of sectors. With transposed arrays too, a warp should be
    // about square, so that it reads whole sectors both ways.
    double edges = cut(2, cols_, tile_cols) + (is_mixed_ ? (1 << tile_cols) / 32.0 : 0);
    // Short chunks leave many accumulators to join, and a stencil reads the rows round a tile
    // again, which matters less than long rows where a block takes several planes.
    if (plan_->row_length == 0) edges += cut(is_deep ? 0.0625 : 0.25, rows_, tile_rows);
    else edges += reduces_rows_ ? cut(3, cols_, tile_cols) : cut(3, rows_, tile_rows);
    return static_cast<double>(tiles_over(rows_, tile_rows) * tiles_over(cols_, tile_cols)) *
           (1 + edges);
}

std::uint32_t Tiler2D::tile_cols(std::uint32_t area, bool is_deep) const {
    if (has_neighbouring_rows_) return shift_over(block_threads);
    const std::uint32_t widest = keeps_column_ ? shift_over(block_threads) : area;
    // std::ranges::min would work out each cost twice, which a small statement would feel.
    std::pair best(cost_of(area, 0, is_deep), 0U);
    for (std::uint32_t cols = 1; cols <= widest; ++cols)
        best = std::min(best, {cost_of(area - cols, cols, is_deep), cols});
    return best.second;
}

void Tiler2D::add_reduction(Tiling2D& tiling, const Geometry& geometry) const {
    tiling.reduces_rows = reduces_rows_ ? 1 : 0;
    tiling.lines = reduces_rows_ ? rows_ : cols_;
    tiling.line_length = reduces_rows_ ? cols_ : rows_;
    tiling.line = reduces_rows_ ? tiling.tile_cols : tiling.tile_rows;
    tiling.share = std::min(tiling.line, shift_over(geometry.items));
    tiling.chunk = std::min(tiling.line, tiling.share + shift_over(warp_threads));
    const bool crosses_lines = (tiling.goes_down != 0) == reduces_rows_;
    for (std::uint32_t bit = tiling.item_shift + (crosses_lines ? tiling.line : 0);
         std::uint32_t& flipped : tiling.item_bits.at)
        flipped = banked(1U << bit++) * geometry.word_bytes;
}

Tiling2D Tiler2D::in_spans(const Geometry& geometry, int max_turns) const {
    Tiler2D spans = *this;
    spans.cols_ = blocks_for(cols_, geometry.items);
    Tiling2D tiling = spans.of_elements({geometry.word_bytes, 1}, max_turns);
    tiling.goes_down = tiling.item_shift = 0;
    tiling.line_length = cols_;
    return tiling;
}

Tiling2D Tiler2D::of_elements(const Geometry& geometry, int max_turns) const {
    const std::uint32_t threads = shift_over(block_threads);
    const std::uint32_t items = shift_over(geometry.items);
    Tiling2D tiling{};
    tiling.rows = rows_;
    tiling.cols = cols_;
    tiling.planes = planes_;
    tiling.tile_planes = goes_through_ ? items : 0;
    const std::uint32_t area = threads + items - tiling.tile_planes;
    tiling.tile_cols = tile_cols(area, goes_through_ || max_turns > 1);
    tiling.tile_rows = area - tiling.tile_cols;
    tiling.goes_down = tiling.tile_cols <= threads ? 1 : 0;
    tiling.thread_cols = tiling.goes_down != 0 ? tiling.tile_cols : tiling.tile_cols - items;
    tiling.item_shift = tiling.goes_down != 0 ? threads - tiling.thread_cols : tiling.thread_cols;
    if (goes_through_) tiling.item_shift = 0;
    tiling.row_bits = shift_over(rows_);
    tiling.col_bits = shift_over(cols_);
    if (plan_->row_length != 0) add_reduction(tiling, geometry);
    // A thread whose first item is early has none, so its items must be in one column.
    if (const Step& output = plan_->steps.back();
        output.kind == Kind::output && tiling.goes_down != 0 && !has_spans_ &&
        (planes_ > 1
             ? (cache_line >> tiling.tile_cols) <= static_cast<std::uint64_t>(size_of(output.type))
             : tiling.tile_cols == threads)) {
        const Steps2D steps = steps_of(output);
        if ((steps.down | steps.jump) % cache_line == 0 &&
            steps.across == static_cast<std::uint64_t>(size_of(output.type)))
            tiling.early_cols =
                static_cast<std::uint32_t>(start_of(output) % cache_line / steps.across);
    }
    const auto divisor = [](std::int64_t tiles) {
        return divisor_of(static_cast<std::uint32_t>(std::min<std::int64_t>(tiles, INT32_MAX)));
    };
    tiling.tiles_across = divisor(tiles_over(cols_ + tiling.early_cols, tiling.tile_cols));
    tiling.tiles_down = divisor(tiles_over(rows_, tiling.tile_rows));
    tiling.turns = 1;
    // Fewer blocks than this would leave the GPU half idle for long at the end.
    constexpr std::int64_t many_blocks = 16384;
    if (max_turns > 1)
        tiling.turns = static_cast<std::uint32_t>(
            std::clamp<std::int64_t>(tiles_of(tiling) / many_blocks, 1, max_turns));
    return tiling;
}

Rows rows_of(const Step& pitched) {
    const auto down = static_cast<std::uint64_t>(pitched.pitch * size_of(pitched.type));
    const auto across = static_cast<std::uint64_t>(pitched.stride * size_of(pitched.type));
    const auto width = static_cast<ops::u64>(pitched.width);
    return {divisor_of(width),
            down,
            across,
            block_threads / width * down + block_threads % width * across,
            static_cast<std::int32_t>(block_threads % width),
            static_cast<std::int32_t>(std::min<ops::u64>(width, 1 << 30))};
}

} // namespace gpuvec::cuda
