// Writing and adding at indices that the data chooses. No two threads write one element.
#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"
#include "ir/leaders.hpp"

#include <atomic>

namespace gpuvec::cpu {
namespace {

constexpr ops::u64 no_bin = ~ops::u64{0};

template <class T> struct Target {
    T* data;
    std::int64_t size;
    Spacing spacing;

    T& operator[](std::int64_t index) const { return data[offset_of(spacing, index)]; }
};

/// Each thread reads every element, and applies those that fall in its own share of the target.
template <class T, class IndexOf, class Apply>
void by_owner(Target<T> target, std::int64_t size, IndexOf index_of, Apply apply) {
    in_parts(parts_for(size, 2), target.size, [=](int part, std::int64_t begin, std::int64_t end) {
        if (begin == end && part > 0) return; // the first must still meet the bad indices
        for (std::int64_t i = 0; i < size; ++i)
            if (const ops::u64 index = index_of(i);
                index - begin < static_cast<ops::u64>(end - begin))
                apply(target[static_cast<std::int64_t>(index)], i);
    });
}

/// `index_of(i)` is `no_bin` for an element that goes nowhere.
template <class T, class IndexOf, class ValueOf>
void add_at(Target<T> target, std::int64_t size, IndexOf index_of, ValueOf value_of) {
    const int parts = parts_for(size, 2);
    if (parts == 1 || target.size > size / parts / 16)
        return by_owner(target, size, index_of,
                        [=](T& total, std::int64_t i) { total += value_of(i); });

    // A small target is copied for each thread, with a gap so that no two share a cache line.
    const std::int64_t pitch = target.size + 16;
    std::vector<T> copies(static_cast<std::size_t>(parts * pitch), T(-0.0));
    in_parts(parts, size, [=, all = copies.data()](int part, std::int64_t begin, std::int64_t end) {
        T* own = all + part * pitch;
        for (std::int64_t i = begin; i < end; ++i)
            if (const ops::u64 index = index_of(i); index != no_bin) own[index] += value_of(i);
    });
    for (int part = 0; part < parts; ++part)
        for (std::int64_t index = 0; index < target.size; ++index)
            target[index] += copies[part * pitch + index];
}

} // namespace

void run(const ScatterJob& job, const Host& host) {
    const auto index_of = [job, fault = host.fault](std::int64_t i) {
        return static_cast<ops::u64>(destination(job, i, gpuvec::index_of(job, i), fault));
    };
    const auto target = [&job]<class T>(T) {
        return Target<T>{static_cast<T*>(job.target), job.target_size, job.in_target};
    };
    const auto reader = [&job]<class T>(T) {
        return [values = static_cast<const T*>(job.values),
                spacing = job.in_values](std::int64_t i) { return values[offset_of(spacing, i)]; };
    };
    if (job.adds)
        return with_addends(job, [&](auto value, auto total) {
            add_at(target(total), job.size, index_of, reader(value));
        });
    with_bits_of(job.type, [&](auto zero) {
        by_owner(
            target(zero), job.size, index_of,
            [value_of = reader(zero)](auto& element, std::int64_t i) { element = value_of(i); });
    });
}

void run(const LeaderJob& job, const Host& /*host*/) {
    const auto claim = [](ops::u64& slot, ops::u64 entry) {
        const std::atomic_ref shared(slot);
        ops::u64 held = shared.load(std::memory_order_relaxed);
        if (held == 0) shared.compare_exchange_strong(held, entry, std::memory_order_relaxed);
        return held;
    };
    in_parts(parts_for(job.size, 16), job.size, [&](int, std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) job.leaders[i] = leader_of(job, i, claim);
    });
}

void run(const CountJob& job, const Host& host) {
    const auto count = [&]<class Rule>(const Rule& bins) {
        const auto* values = static_cast<const typename Rule::Value*>(job.values);
        const auto index_of = [&job, bins, values, fault = host.fault](std::int64_t i) {
            ops::u64 bin = no_bin;
            if (!with_bin(bins, values[i], [&bin](ops::u64 found) { bin = found; }) &&
                job.fault_source != FaultSource::none)
                report(fault, job.fault_source, shown_key(values[i], job.is_signed), job.bin_count);
            return bin;
        };
        add_at(Target<ops::u64>{job.counts, job.bin_count, {1, 0}}, job.size, index_of,
               [](std::int64_t) { return ops::u64{1}; });
    };
    std::visit(count, job.bins);
}

} // namespace gpuvec::cpu
