#include "algorithms/segmented/histogram.hpp"

#include "algorithms/index/scatter.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/segmented/binning.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

View empty_bins(const Call& call, Type type, std::uint64_t count) {
    return call.zeros(type, Shape::vector(checked_size(text("gpu::", call.name), count)));
}

void count_into(const Call& call, const View& counts, Binned binned, FaultSource fault_source) {
    if (!binned.value || binned.value->shape.size == 0) return;
    const Expr value = call.contiguous(std::move(binned.value));
    Command command(call.device);
    command.run({CountJob{binned.bins, fault_source, is_signed(value->type), command.read(value),
                          value->shape.size, command.update<ops::u64>(counts), counts.shape.size}});
}

void require_weights(const Call& call, Type type, const Node& value, const Expr& weights) {
    if (type == Type::boolean) call.refuse("bool cannot hold a sum");
    if (weights) call.require_same_shape(value, *weights);
}

/// With no `fault_source`, a key that has no bin is left out.
View tally(const Call& call, Type type, Expr keys, const Expr& weights, std::uint64_t bins,
           FaultSource fault_source) {
    if (is_complex(type) && weights) {
        keys = call.contiguous(std::move(keys));
        return call.evaluated(*by_parts(weights, [&](const Expr& part) {
            return make_leaf(tally(call, part_of(type), keys, part, bins, fault_source));
        }));
    }
    // Floats are added in double, since a bin's total would soon dwarf each weight.
    View totals =
        empty_bins(call, weights && is_floating(widened(type)) ? Type::f64 : Type::i64, bins);
    if (weights || bins == 0)
        scatter(call, totals, std::move(keys),
                !weights ? integer(1)
                : !is_integer(type) || ScatterJob::widens(weights->type, type)
                    ? weights
                    : cast(weights, type),
                fault_source == FaultSource::none ? Boundary::skip : Boundary::check, true,
                fault_source);
    else
        count_into(call, totals, unit_bins(call, std::move(keys), totals.shape.size), fault_source);
    return call.converted(std::move(totals), type);
}

} // namespace

View histogram(const Call& call, Type type, const Expr& value, const Expr& weights,
               std::uint64_t bins, const Node& low, const Node& high) {
    require_weights(call, type, *value, weights);
    Binned binned = equal_bins(call, value, bins, low, high);
    if (weights && binned.value)
        return tally(call, type,
                     cast(bin_numbers(binned), index_type_for(static_cast<std::int64_t>(bins))),
                     weights, bins, FaultSource::none);
    View counts = empty_bins(call, Type::i64, bins);
    count_into(call, counts, std::move(binned), FaultSource::none);
    return call.converted(std::move(counts), type);
}

View histogram(const Call& call, Type type, const Expr& value, const Expr& weights,
               const Expr& edges) {
    require_weights(call, type, *value, weights);
    const std::int64_t bins = edges->shape.size - 1;
    return tally(call, type, cast(bin_numbers(call, value, edges), index_type_for(bins)), weights,
                 static_cast<std::uint64_t>(bins), FaultSource::none);
}

View bincount(const Call& call, Type type, Expr keys, const Expr& weights,
              std::optional<std::uint64_t> bins) {
    call.require_integers(*keys, "keys");
    require_weights(call, type, *keys, weights);
    if (!bins && keys->shape.size > 0) {
        keys = call.contiguous(std::move(keys));
        const std::int64_t largest = call.read_integer(bounds(call, keys).max);
        if (largest >= max_elements)
            fail(GPUVEC_LIMIT_EXCEEDED, "gpu::bincount: a key is past the limit of 2^56 bins");
        bins = static_cast<std::uint64_t>(std::max<std::int64_t>(largest, -1)) + 1;
    }
    return tally(call, type, std::move(keys), weights, bins.value_or(0), FaultSource::bincount);
}

} // namespace gpuvec
