// Windows that slide along rows, one step after another. Only the CPU takes this job: a GPU has
// too many threads for that, and works by scans.
#pragma once

#include "types/op.hpp"

#include <optional>

namespace gpuvec {

/// Gives one value for each whole window, in the compute type of the input.
struct RollingJob {
    static constexpr const char* name = "rolling";

    /// Add, minimum or maximum. With none it is the element at `rank` in sorted order, or NaN.
    std::optional<Op> op;
    Type type;
    const void* in;
    void* out;
    std::int64_t length, window;
    std::int64_t size;      ///< of the output
    std::int64_t rank = 0;  ///< at least 1
    void* before = nullptr; ///< optional, for the element at `rank` - 1

    std::int64_t places() const { return length - window + 1; }
};

} // namespace gpuvec
