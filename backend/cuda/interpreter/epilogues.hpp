// What a block of the interpreter does with the values that it has staged.
#pragma once

#include "cuda/common/epilogues.hpp"
#include "cuda/common/staged.hpp"
#include "cuda/interpreter/instructions.hpp"

namespace gpuvec::cuda {

static_assert(sizeof(SelectEpilogue) <= epilogue_room * sizeof(Instruction) &&
              sizeof(SegmentEpilogue) <= epilogue_room * sizeof(Instruction));

// Every thread of the block calls one of these. They are in files for nvcc, because the threads
// work together; the simulated GPU has its own.
template <class F, class Word>
GPUVEC_METHOD void run_epilogue(const ReduceEpilogue& epilogue, Staged<Word> staged,
                                ThreadTile thread_tile);
template <class F, class Word>
GPUVEC_METHOD void run_epilogue(const LineEpilogue& epilogue, const Tiling2D& tiling,
                                Staged<Word> staged, ThreadTile thread_tile);
template <class Word> // NOLINTNEXTLINE(*-redundant-declaration): select.cuh may come first
GPUVEC_METHOD void run_epilogue(const SelectEpilogue& epilogue, Staged<Word> staged,
                                ThreadTile thread_tile);
template <class F, class Word>
GPUVEC_METHOD void run_epilogue(const SegmentEpilogue& epilogue, Staged<Word> staged,
                                ThreadTile thread_tile);

} // namespace gpuvec::cuda
