#include "core/fold.hpp"

namespace gpuvec {

std::int64_t state_bytes(Fold fold, Type lane) {
    std::int64_t bytes = 0;
    with_folding<has_lane>(fold, lane, [&bytes]<class F>(F) { bytes = sizeof(typename F::State); });
    return bytes;
}

} // namespace gpuvec
