// The names of the parts in parts.cu, which says what each takes and gives.
#pragma once

#include "types/type.hpp"

namespace gpuvec::cuda::ptx {

enum class PartName : std::uint8_t {
    // Of an operation and its type.
    operation,
    by_constant,
    two_at_once,
    four_at_once,
    // Of a reduction and its type.
    identity,
    combine,
    group,
    reduce_lines,
    reduce_segments,
    // Of a number of items and their word.
    stage_lines,
    stage_segments,
    stage_selection,
    select,
    // Of a type.
    draw_block,
    scan_tiles,
    scan_each,
    top,
    sort_tiles,
    nth,
    // The rest are one of a kind.
    wait,
    prefetch,
    corner,
    row_and_column,
    report,
    post,
    peek,
    back_off,
};

/// `which` is the operation, the reduction or the number of items.
template <class Which = int>
constexpr std::uint32_t key_of(PartName name, Which which = {}, Type type = {}) {
    return static_cast<std::uint32_t>(number(name) << 16 | number(which) << 8 | number(type));
}

} // namespace gpuvec::cuda::ptx
