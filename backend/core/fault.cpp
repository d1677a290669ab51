#include "core/fault.hpp"

#include "core/error.hpp"

#include <atomic>

namespace gpuvec {

void report(Fault* fault, Culprit culprit, std::int64_t value, std::uint64_t limit) {
    const std::atomic_ref noted(fault->culprit_and_limit);
    if (noted.load(std::memory_order_relaxed) != 0) return;
    std::atomic_ref(fault->value).store(static_cast<std::uint64_t>(value));
    noted.store(static_cast<std::uint64_t>(culprit) << Fault::culprit_shift | limit);
}

void raise_noted(Fault& fault) {
    const std::atomic_ref noted(fault.culprit_and_limit);
    const std::uint64_t word = noted.load() == 0 ? 0 : noted.exchange(0);
    const auto value = static_cast<std::int64_t>(std::atomic_ref(fault.value).load());
    const std::uint64_t limit = word % (std::uint64_t{1} << Fault::culprit_shift);
    switch (static_cast<Culprit>(word >> Fault::culprit_shift)) {
    case Culprit::none: return;
    case Culprit::gather:
        fail(GPUVEC_OUT_OF_RANGE, "an earlier gpu::gather: index ", value,
             " is out of range: the size is ", limit, "; see gpu::boundary to wrap, clamp or fill");
    case Culprit::scatter:
        fail(GPUVEC_OUT_OF_RANGE, "an earlier gpu::scatter or scatter_add: index ", value,
             " is out of range: the size is ", limit, "; see gpu::boundary to wrap, clamp or skip");
    case Culprit::bincount:
        fail(GPUVEC_OUT_OF_RANGE, "an earlier gpu::bincount: index ", value,
             " is out of range: there are ", limit, " bins");
    case Culprit::offsets:
        fail(GPUVEC_OUT_OF_RANGE,
             "an earlier gpu::segment_sum or segment_reduce: the offsets fall "
             "or pass the ends at the value ",
             value, ": they must rise within 0 to ", limit);
    }
}

} // namespace gpuvec
