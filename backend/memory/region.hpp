// The memory that a command reads and writes.
#pragma once

#include "runtime/ordering.hpp"

#include <span>

namespace gpuvec {

class Buffer;

/// From the lowest element of a view to the end of its highest.
struct Region {
    Buffer* buffer;
    AddressRange range;
    bool is_dense; ///< it has no gaps, so a write leaves nothing of what was there
};

struct Accesses {
    std::span<const Region> reads, writes;

    /// Makes `stream` wait for the work of other streams that conflicts with them.
    void order_on(Stream& stream) const;
};

} // namespace gpuvec
