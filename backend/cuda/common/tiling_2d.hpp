// Choosing the rectangles that a plan's matrix is cut into. Needs no GPU.
#pragma once

#include "base/rounding.hpp"
#include "cuda/common/limits.hpp"
#include "cuda/common/program.hpp"
#include "cuda/common/tile_2d.hpp"

#include <optional>

namespace gpuvec::cuda {

constexpr Steps2D with_item_step(Steps2D steps, const Tiling2D& tiling) {
    steps.item_step = (tiling.goes_down != 0 ? steps.down : steps.across) << tiling.item_shift;
    if (tiling.tile_planes != 0) steps.item_step = steps.jump + (steps.down << tiling.row_bits);
    return steps;
}

// A position counts elements, where an array counts bytes.
inline std::int64_t unit_of(const Step& step) {
    return step.touches_memory() ? size_of(step.type) : 1;
}
inline std::int64_t stride_of(const Step& step) {
    return step.touches_memory() || step.is_pitched() ? step.stride : 1;
}

class Tiler2D {
public:
    /// None unless the plan is whole rows of one length, and they are worth a 2-D tiling or must
    /// have one. A plan with planes cannot run without.
    static std::optional<Tiler2D> of(const Plan& plan, bool reduces_rows);
    /// Of a plan with no pitched step, if it is whole rows of that length.
    static std::optional<Tiler2D> of_rows(const Plan& plan, std::int64_t row_length);

    /// Puts a thread's items in rows that follow each other, unless many threads would be idle.
    bool try_neighbouring_rows();
    /// Or in a span of one row, if the outputs are contiguous there. A column of the Tiling2D is
    /// then a span, and its `line_length` that of a row.
    bool try_spans();
    bool has_spans() const { return has_spans_; }

    /// The address of a step's first element, or for a position its value.
    std::uint64_t start_of(const Step& step) const;
    /// Without the step between items, which depends on the Tiling2D.
    Steps2D steps_of(const Step& step) const;

    /// From one plane to the next, in bytes.
    std::uint64_t plane_step_of(const Step& step) const;

    /// Whether it is a position that is the same for all of a thread's items.
    bool is_fixed(const Step& step) const;

    bool goes_through_planes() const { return goes_through_; }

    Tiling2D tiling_for(const Geometry& geometry, int max_turns = 1) const {
        return has_spans_ ? in_spans(geometry, max_turns) : of_elements(geometry, max_turns);
    }
    std::int64_t tiles_of(const Tiling2D& tiling) const {
        const std::int64_t deep = tiles_over(planes_, tiling.tile_planes);
        return tiles_over(tiling.cols + tiling.early_cols, tiling.tile_cols) *
               tiles_over(tiling.rows, tiling.tile_rows) *
               (tiling.turns == 1 ? deep : blocks_for(deep, std::int64_t{tiling.turns}));
    }

private:
    Tiler2D(const Plan& plan, std::int64_t row_length, bool reduces_rows);

    double cost_of(std::uint32_t tile_rows, std::uint32_t tile_cols, bool is_deep) const;
    /// Of a rectangle of 2^`area` elements.
    std::uint32_t tile_cols(std::uint32_t area, bool is_deep) const;
    Tiling2D of_elements(const Geometry& geometry, int max_turns) const;
    Tiling2D in_spans(const Geometry& geometry, int max_turns) const;
    void add_reduction(Tiling2D& tiling, const Geometry& geometry) const;

    const Plan* plan_;
    std::int64_t row_length_;
    bool is_flipped_ = false;   ///< the tiling's rows are the plan's columns, as most arrays' are
    bool is_mixed_ = false;     ///< some array's neighbours are in a column of the tiling
    bool reduces_rows_ = false; ///< of the tiling
    bool goes_through_ = false; ///< a thread's items are in as many planes
    bool keeps_column_ = false; ///< they are in one column, whatever the geometry
    bool has_neighbouring_rows_ = false, has_spans_ = false;
    std::int64_t planes_ = 1, rows_ = 0, cols_ = 0;
};

Rows rows_of(const Step& pitched);

} // namespace gpuvec::cuda
