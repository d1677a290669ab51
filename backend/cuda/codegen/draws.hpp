// Random draws in a generated kernel. Neighbouring positions share a block of the generator.
#pragma once

#include "cuda/ptx/builder.hpp"

namespace gpuvec::cuda::ptx {

/// Of one type, with the RoundKeys at an offset in the kernel's argument.
struct Generator {
    Type type;
    std::size_t keys;

    int per_block() const { return 16 / size_of(type); }
    /// Of a position, the number of its block, and that block's draws.
    Value block_at(const Value& position) const { return position >> (size_of(type) == 4 ? 2 : 1); }
    Values block(const Value& number) const;

    Value draw(const Value& position) const;
    /// At `count` positions from that one on. It is a power of two.
    Values neighbours(const Value& position, int count) const;
};

/// The draws at one position after another, for the rounds of a loop. Each block is made once, and
/// by all threads in the same round, wherever in a block each of them begins.
class DrawStream {
public:
    /// The rounds after which the code of `next` repeats.
    static constexpr int period = 4;

    DrawStream(Generator generator, const Value& position);

    Value next(int round);

private:
    Generator generator_;
    Value number_, early_;
    Values ahead_, now_;
};

} // namespace gpuvec::cuda::ptx
