// Bad indices and unsorted keys, which only the device sees. It notes one, and a later wait reports
// it.
#pragma once

#ifdef __CUDACC__
#include "ops/types.hpp"
#endif

#include <cstdint>

namespace gpuvec {

enum class FaultSource : std::uint8_t {
    none,
    gather,
    scatter,
    bincount,
    offsets,
    search,
    merge,
    histogram,
    empty_segment,
    interp
};

/// A GPU writes it in one access, so the two halves belong together.
struct alignas(16) Fault {
    static constexpr int source_shift = 60;

    std::uint64_t value;
    std::uint64_t source_and_limit; ///< 0 if there is no fault
};

#ifdef __CUDACC__
GPUVEC_INLINE void report(Fault* fault, FaultSource fault_source, std::int64_t value,
                          std::uint64_t limit) {
    *reinterpret_cast<ulonglong2*>(fault) = {
        static_cast<ops::u64>(value),
        static_cast<ops::u64>(fault_source) << Fault::source_shift | limit};
}
#else
void report(Fault* fault, FaultSource fault_source, std::int64_t value, std::uint64_t limit);
#endif

class Error;

/// The error that was noted there, which is then cleared.
Error take_noted(Fault& fault);

} // namespace gpuvec
