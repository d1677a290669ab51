// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
#pragma once

#include "math.hpp"

namespace gpuvec::ops {

struct RandomBlock {
    u32 a, b, c, d;
};

struct RoundKey {
    u32 low, high;
};

/// A seed's keys, worked out beforehand.
struct alignas(8) RoundKeys {
    static constexpr int count = 10;

    RoundKey at[count]; // NOLINT(*-avoid-c-arrays): device code cannot call std::array
};

GPUVEC_INLINE RoundKey round_key(u64 seed, u32 round) {
    return {static_cast<u32>(seed) + round * 0x9e3779b9,
            static_cast<u32>(seed >> 32) + round * 0xbb67ae85};
}
GPUVEC_INLINE RoundKey round_key(const RoundKeys& keys, u32 round) { return keys.at[round]; }

/// `key` is a seed, or its RoundKeys.
template <class Key> GPUVEC_INLINE RandomBlock philox(RandomBlock block, const Key& key) {
    for (u32 round = 0; round < RoundKeys::count; ++round) {
        const auto [low_key, high_key] = round_key(key, round);
        const u64 first = u64{0xd2511f53} * block.a;
        const u64 second = u64{0xcd9e8d57} * block.c;
        block = {static_cast<u32>(second >> 32) ^ block.b ^ low_key, static_cast<u32>(second),
                 static_cast<u32>(first >> 32) ^ block.d ^ high_key, static_cast<u32>(first)};
    }
    return block;
}

// A draw of an unsigned T is random bits, and one of a floating T is a normal number.

template <class T> inline constexpr u32 draws_per_block = sizeof(RandomBlock) / sizeof(T);

/// Draws of different types share no block. The counter has 62 or 63 bits, and wraps as positions
/// do.
template <class T, class Key> GPUVEC_INLINE RandomBlock numbered_block(const Key& key, u64 number) {
    const u64 counter = number & ~u64{0} / draws_per_block<T>;
    return philox(
        {static_cast<u32>(counter), static_cast<u32>(counter >> 32), sizeof(T) / 8, is_floating<T>},
        key);
}

/// The block that holds the draw at `position`.
template <class T, class Key> GPUVEC_INLINE RandomBlock random_block(const Key& key, u64 position) {
    return numbered_block<T>(key, position / draws_per_block<T>);
}

template <class T> struct DrawPair {
    T even, odd;
};

/// Box and Muller's transform, which makes two normal numbers of two random words.
template <class T, class Bits> GPUVEC_INLINE DrawPair<T> normals_of(Bits first, Bits second) {
    constexpr T unit = T(sizeof(T) == 4 ? 0x1p-32 : 0x1p-64);
    const T half_turns = T(second) * (2 * unit);
#ifdef __CUDA_ARCH__
    T radius = T(-2) * log(fma(T(first), unit, unit / 2));
    T sine = 0;
    T cosine = 0;
    if constexpr (sizeof(T) == 4) {
        // Within an ulp, in one instruction where a correctly rounded root takes ten.
        asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(radius));
        ::sincospif(half_turns, &sine, &cosine);
    } else {
        radius = sqrt(radius);
        ::sincospi(half_turns, &sine, &cosine);
    }
    return {radius * cosine, radius * sine};
#else
    const T radius = sqrt(T(-2) * log(T(first) * unit + unit / 2));
    // NOLINTNEXTLINE(*-use-std-numbers): this folder includes no standard header
    const T angle = T(0x1.921fb54442d18p1) * half_turns;
    return {radius * cos(angle), radius * sin(angle)};
#endif
}

/// The draw at `position`, and its neighbour.
template <class T> GPUVEC_INLINE DrawPair<T> pair_from(RandomBlock block, u64 position) {
    const auto pair_of = [](auto first, auto second) {
        if constexpr (is_floating<T>) return normals_of<T>(first, second);
        else return DrawPair<T>{first, second};
    };
    const bool is_late = (position & 2) != 0;
    if constexpr (sizeof(T) == 8)
        return pair_of(u64{block.b} << 32 | block.a, u64{block.d} << 32 | block.c);
    else return pair_of(is_late ? block.c : block.a, is_late ? block.d : block.b);
}

template <class T> GPUVEC_INLINE T draw_from(RandomBlock block, u64 position) {
    const auto [even, odd] = pair_from<T>(block, position);
    return position % 2 != 0 ? odd : even;
}

// One draw by itself, for positions that are not neighbours.
#define GPUVEC_DRAW(T)                                                            \
    template <class Key> GPUVEC_INLINE T draw_##T(u64 position, const Key& key) { \
        return draw_from<T>(random_block<T>(key, position), position);            \
    }
GPUVEC_DRAW(u32)
GPUVEC_DRAW(u64)
GPUVEC_DRAW(f32)
GPUVEC_DRAW(f64)
#undef GPUVEC_DRAW

} // namespace gpuvec::ops
