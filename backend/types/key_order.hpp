// The order of sorts and searches, as unsigned integers that rise with it.
#pragma once

#include "types/type.hpp"

namespace gpuvec {

enum class Direction : std::uint8_t { ascending, descending };

/// The sign and the direction are data, so that one kernel serves every key of a size.
template <class KeyBits, bool floating> struct KeyOrder {
    using Bits = KeyBits;
    static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);

    Bits flip;
};

template <class Bits> GPUVEC_INLINE Bits rank_in(KeyOrder<Bits, false> order, Bits key) {
    return key ^ order.flip;
}

/// Both zeros get one rank, and every NaN the last.
template <class Bits> GPUVEC_INLINE Bits rank_in(KeyOrder<Bits, true> order, Bits key) {
    constexpr Bits sign = KeyOrder<Bits, true>::sign;
    constexpr auto infinity = static_cast<Bits>(sizeof(Bits) == 4 ? 0x7f800000 : 0x7ffULL << 52);
    const Bits magnitude = key & ~sign;
    const Bits rank = ((key ^ order.flip) & sign) != 0 ? sign - magnitude : sign + magnitude;
    return magnitude > infinity ? ~Bits{0} : rank;
}

/// One that has this rank. Only zeros and NaNs share theirs.
template <class Bits, bool floating>
GPUVEC_INLINE Bits key_of_rank(KeyOrder<Bits, floating> order, Bits rank) {
    constexpr Bits sign = KeyOrder<Bits, floating>::sign;
    if constexpr (!floating) return rank ^ order.flip;
    else if (rank > sign) return (rank - sign) | order.flip;
    else return rank < sign ? (sign - rank) | (order.flip ^ sign) : 0;
}

/// A key whose rank has every bit set.
template <class Bits, bool floating> GPUVEC_INLINE Bits last_key(KeyOrder<Bits, floating> order) {
    return static_cast<Bits>(floating ? ~Bits{0} : ~order.flip);
}

inline constexpr int digit_bits = 8;
inline constexpr int digit_values = 1 << digit_bits;

template <class Order>
GPUVEC_INLINE ops::u32 digit_in(Order order, typename Order::Bits key, int digit) {
    return static_cast<ops::u32>(rank_in(order, key) >> digit * digit_bits) % digit_values;
}

/// How many of the sorted `keys` come before `key`, or with `after_equals` no later than it.
template <class Order, class Bits, class Size>
GPUVEC_INLINE Size index_in(Order order, const Bits* keys, Size size, Bits key, bool after_equals) {
    const Bits rank = rank_in(order, key);
    Size first = 0;
    while (size > 0) {
        const Size half = size / 2;
        const Bits middle = rank_in(order, keys[first + half]);
        const bool is_past = middle < rank || (after_equals && middle == rank);
        first += is_past ? size - half : 0;
        size = half;
    }
    return first;
}

/// Calls `visit` with the KeyOrder of a type.
template <class Visit> void with_key_order(Type type, Direction direction, const Visit& visit) {
    const bool falls = direction == Direction::descending;
    with_bits_of(type, [&]<class Bits>(Bits) {
        constexpr Bits sign = KeyOrder<Bits, false>::sign;
        if constexpr (sizeof(Bits) >= 4)
            if (is_floating(type)) return visit(KeyOrder<Bits, true>{falls ? sign : 0});
        const auto flip = static_cast<Bits>(is_signed(type) ? sign : 0);
        visit(KeyOrder<Bits, false>{static_cast<Bits>(falls ? ~flip : flip)});
    });
}

} // namespace gpuvec
