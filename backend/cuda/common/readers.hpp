// Kernels that exist twice: as built, reading memory, and generated, computing an expression's
// elements in the same place. Both take them from a *source*:
//
//     Items<T, items> read<items>(first, step, wanted)
//
// gives those at `first`, `first + step` and so on, for each bit that is set in `wanted`. No item
// but the first may lie before element 0.
#pragma once

#include "cuda/common/intrinsics.hpp"

namespace gpuvec::cuda {

// The threads of each kernel's block, and the blocks that must fit a multiprocessor.
inline constexpr int strip_threads = 256, strip_blocks = 3;
inline constexpr int top_threads = 128, top_blocks = 8;
inline constexpr int network_threads = 256;
constexpr int network_blocks(int word_bytes) { return word_bytes == 4 ? 3 : 2; }
inline constexpr int nth_threads = 256, nth_blocks = 4;

/// Room for the argument of any of them.
struct ReaderEpilogue {
    Items<std::uint64_t, 24> words;
};

/// The bits of a source's first so many items.
GPUVEC_INLINE unsigned first_items(int count) { return (1U << count) - 1; }

template <class T> struct InMemory {
    const void* elements;

    template <int items, class To = T>
    GPUVEC_METHOD Items<To, items> read(std::int64_t first, std::int64_t step,
                                        unsigned wanted) const {
        Items<To, items> x{};
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item, first += step)
            if ((wanted >> item & 1) != 0) x.at[item] = static_cast<const T*>(elements)[first];
        return x;
    }
};

} // namespace gpuvec::cuda
