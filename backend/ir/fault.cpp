#include "ir/fault.hpp"

#include "base/error.hpp"

#include <atomic>

namespace gpuvec {
namespace {

Error described(FaultSource fault_source, std::int64_t value, std::uint64_t limit) {
    const auto out_of_range = [](const auto&... parts) {
        return Error(GPUVEC_OUT_OF_RANGE, text("an earlier gpu::", parts...));
    };
    switch (fault_source) {
    case FaultSource::gather:
        return out_of_range("gather or take: index ", value, " is out of range: the size is ",
                            limit, "; see gpu::boundary to wrap, clamp or fill");
    case FaultSource::scatter:
        return out_of_range("scatter or scatter_add: index ", value,
                            " is out of range: the size is ", limit,
                            "; see gpu::boundary to wrap, clamp or skip");
    case FaultSource::bincount:
        return out_of_range("bincount: index ", value, " is out of range: there are ", limit,
                            " bins");
    case FaultSource::offsets:
        return out_of_range(
            "segment_sum or segment_reduce: the offsets fall or pass the ends at the value ", value,
            ": they must rise within 0 to ", limit);
    case FaultSource::search:
        return {GPUVEC_INVALID_ARGUMENT, "an earlier gpu::lower_bound or upper_bound: the table is "
                                         "not sorted in the order given; see gpu::sorted"};
    case FaultSource::merge:
        return {
            GPUVEC_INVALID_ARGUMENT,
            "an earlier gpu::merge: an operand is not sorted in the order given; see gpu::sorted"};
    case FaultSource::histogram:
        return {GPUVEC_INVALID_ARGUMENT,
                "an earlier gpu::histogram: the edges must ascend, and none may be NaN"};
    case FaultSource::empty_segment:
        return {GPUVEC_INVALID_ARGUMENT,
                text("an earlier gpu::segment_reduce: segment ", value - 1,
                     " is empty; give an initial value before the operator")};
    case FaultSource::interp:
        return {GPUVEC_INVALID_ARGUMENT, "an earlier gpu::interp: each sample point must be above "
                                         "the one before, and none may be NaN"};
    case FaultSource::none: break;
    }
    return {GPUVEC_INTERNAL, "an earlier kernel noted a fault of no known kind"};
}

} // namespace

void report(Fault* fault, FaultSource fault_source, std::int64_t value, std::uint64_t limit) {
    const std::atomic_ref noted(fault->source_and_limit);
    if (noted.load(std::memory_order_relaxed) != 0) return;
    std::atomic_ref(fault->value).store(static_cast<std::uint64_t>(value));
    noted.store(static_cast<std::uint64_t>(fault_source) << Fault::source_shift | limit);
}

Error take_noted(Fault& fault) {
    const std::atomic_ref noted(fault.source_and_limit);
    const std::uint64_t word = noted.load();
    const auto value = static_cast<std::int64_t>(std::atomic_ref(fault.value).load());
    const Error error = described(static_cast<FaultSource>(word >> Fault::source_shift), value,
                                  word % (std::uint64_t{1} << Fault::source_shift));
    noted.store(0);
    return error;
}

} // namespace gpuvec
