// Sorting rows, and finding the first few keys of each.
#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

#include <numeric>

namespace gpuvec::cpu {
namespace {

template <class Order> class RowSorter {
    using Bits = typename Order::Bits;
    using Item = std::pair<Bits, ops::u32>; ///< a rank, and its key's index

public:
    RowSorter(const RowSortJob& job, Order order)
        : job_(job), order_(order), keys_(static_cast<const Bits*>(job.keys)),
          parts_(parts_for(job.size, 4)) {}

    void by_comparing() const {
        if (job_.rows >= parts_)
            return in_parts(
                parts_, job_.rows,
                [this](int /*part*/, std::int64_t begin, std::int64_t end) {
                    Found found;
                    for (std::int64_t row = begin; row < end; ++row) {
                        find(row, 0, job_.length, found);
                        store(row, found.data());
                    }
                },
                1);
        std::vector<Item> all(static_cast<std::size_t>(parts_ * job_.kept));
        for (std::int64_t row = 0; row < job_.rows; ++row) {
            std::ranges::fill(all, last());
            in_parts(parts_, job_.length, [&](int part, std::int64_t begin, std::int64_t end) {
                Found found;
                const std::int64_t count = std::min(find(row, begin, end, found), job_.kept);
                std::copy_n(found.begin(), count, all.begin() + part * job_.kept);
            });
            std::ranges::sort(all);
            store(row, all.data());
        }
    }

    /// A row that is worth threads of its own gets them all.
    void by_digits() const {
        const std::int64_t length = job_.length;
        const int parts = parts_for(length, 4) > 1 ? 1 : parts_;
        std::vector<Bits> keys(static_cast<std::size_t>(2 * length * parts));
        std::vector<ops::u32> indices(job_.indices ? keys.size() : 0);
        in_parts(
            parts, job_.rows,
            [&](int part, std::int64_t begin, std::int64_t end) {
                Bits* sorted = keys.data() + 2 * length * part;
                ops::u32* places = job_.indices ? indices.data() + 2 * length * part : nullptr;
                const std::array<SortColumn, 2> columns{
                    {{sorted, sorted, sorted + length, job_.type, sizeof(Bits)},
                     {places, places, places ? places + length : nullptr, Type::u32,
                      sizeof(ops::u32)}}};
                for (std::int64_t row = begin; row < end; ++row) {
                    std::copy_n(keys_ + row * length, length, sorted);
                    if (places) std::iota(places, places + length, 0);
                    radix_sort({std::span(columns).first(places ? 2 : 1), job_.direction, length});
                    if (job_.values)
                        std::copy_n(sorted, job_.kept,
                                    static_cast<Bits*>(job_.values) + row * job_.kept);
                    if (places) std::copy_n(places, job_.kept, job_.indices + row * job_.kept);
                }
            },
            1);
    }

private:
    using Found = std::array<Item, 2 * RowSortJob::few>;

    static Item last() { return {static_cast<Bits>(~Bits{0}), ~ops::u32{0}}; }

    /// The first keys of a span, in order. Whenever there are twice enough, it keeps the better
    /// half. Returns how many there are.
    std::int64_t find(std::int64_t row, std::int64_t begin, std::int64_t end, Found& found) const {
        const Bits* keys = keys_ + row * job_.length;
        const std::int64_t kept = job_.kept, room = std::max(2 * kept, RowSortJob::few / 2);
        std::int64_t count = 0;
        Item bar = last();
        for (std::int64_t i = begin; i < end; ++i) {
            const Item item{rank_in(order_, keys[i]), static_cast<ops::u32>(i)};
            if (item >= bar) continue;
            found[count++] = item;
            if (count < room) continue;
            std::nth_element(found.begin(), found.begin() + kept - 1, found.begin() + count);
            bar = found[kept - 1];
            count = kept;
        }
        std::sort(found.begin(), found.begin() + count);
        return count;
    }

    void store(std::int64_t row, const Item* items) const {
        std::array<Bits, RowSortJob::few> values; // first, since they may go where the keys are
        for (std::int64_t i = 0; i < job_.kept; ++i) {
            values[i] = keys_[row * job_.length + items[i].second];
            if (job_.indices) job_.indices[row * job_.kept + i] = items[i].second;
        }
        if (job_.values)
            std::copy_n(values.begin(), job_.kept,
                        static_cast<Bits*>(job_.values) + row * job_.kept);
    }

    const RowSortJob& job_;
    Order order_;
    const Bits* keys_;
    int parts_;
};

} // namespace

void run(const RowSortJob& job, const Host& /*host*/) {
    with_key_order(job.type, job.direction, [&job](auto order) {
        const RowSorter sorter(job, order);
        if (job.kept <= RowSortJob::few) sorter.by_comparing();
        else sorter.by_digits();
    });
}

} // namespace gpuvec::cpu
