// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
#pragma once

#include "lanes.hpp"

namespace gpuvec::ops {

struct RandomBlock {
    u32 a, b, c, d;
};

GPUVEC_INLINE RandomBlock philox(RandomBlock block, u64 key) {
    auto low_key = static_cast<u32>(key);
    auto high_key = static_cast<u32>(key >> 32);
    for (int round = 0; round < 10; ++round, low_key += 0x9e3779b9, high_key += 0xbb67ae85) {
        const u64 first = u64{0xd2511f53} * block.a;
        const u64 second = u64{0xcd9e8d57} * block.c;
        block = {static_cast<u32>(second >> 32) ^ block.b ^ low_key, static_cast<u32>(second),
                 static_cast<u32>(first >> 32) ^ block.d ^ high_key, static_cast<u32>(first)};
    }
    return block;
}

template <class Bits> inline constexpr u32 draws_per_block = sizeof(RandomBlock) / sizeof(Bits);

/// The block that holds the draw at `position`. Draws of 32 and of 64 bits share none.
template <class Bits> GPUVEC_INLINE RandomBlock random_block(u64 seed, u64 position) {
    const u64 counter = position / draws_per_block<Bits>;
    return philox({static_cast<u32>(counter), static_cast<u32>(counter >> 32), sizeof(Bits) / 8, 0},
                  seed);
}

template <class Bits> GPUVEC_INLINE Bits draw_from(RandomBlock block, u64 position) {
    const bool is_late = (position & draws_per_block<Bits> / 2) != 0;
    const u32 low = is_late ? block.c : block.a;
    const u32 high = is_late ? block.d : block.b;
    if constexpr (sizeof(Bits) == 8) return u64{high} << 32 | low;
    else return position % 2 != 0 ? high : low;
}

// One draw by itself, for positions that are not neighbours.
GPUVEC_INLINE u32 draw_u32(u64 position, u64 seed) {
    return draw_from<u32>(random_block<u32>(seed, position), position);
}
GPUVEC_INLINE u64 draw_u64(u64 position, u64 seed) {
    return draw_from<u64>(random_block<u64>(seed, position), position);
}

} // namespace gpuvec::ops
