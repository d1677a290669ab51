// A radix sort from the lowest digit up, which passes over the digits that all keys share.
#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {
namespace {

template <class Order> class RadixSorter {
    using Bits = typename Order::Bits;
    using Locations = std::array<std::int64_t, digit_values>;

public:
    RadixSorter(const SortJob& job, Order order)
        : job_(job), order_(order), parts_(parts_for(job.size, 4)), locations_(parts_) {}

    void run() {
        const std::vector<int> digits = differing_digits();
        const auto count = static_cast<int>(digits.size());
        const int moves = count + (needs_copy(count, job_.is_in_place()) ? 1 : 0);
        for (int step = 0; step < count; ++step) {
            const auto* keys = static_cast<const Bits*>(source_of(job_.columns[0], step, moves));
            find_indices(keys, digits[step]);
            for (const SortColumn& column : job_.columns)
                with_bits_of(column.type, [&]<class T>(T) {
                    move(keys, digits[step], static_cast<const T*>(source_of(column, step, moves)),
                         static_cast<T*>(target_of(column, step, moves)));
                });
        }
        if (moves == count) return;
        for (const SortColumn& column : job_.columns)
            std::memcpy(column.to, source_of(column, count, moves),
                        static_cast<std::size_t>(job_.size * size_of(column.type)));
    }

private:
    std::vector<int> differing_digits() const {
        const auto* keys = static_cast<const Bits*>(job_.columns[0].from);
        std::vector<Bits> differences(parts_);
        in_parts(parts_, job_.size, [&](int part, std::int64_t begin, std::int64_t end) {
            const Bits first = rank_in(order_, keys[0]);
            Bits bits = 0;
            for (std::int64_t i = begin; i < end; ++i) bits |= rank_in(order_, keys[i]) ^ first;
            differences[part] = bits;
        });
        std::vector<int> digits;
        for (int digit = 0; digit < int{sizeof(Bits)}; ++digit)
            if (std::ranges::any_of(differences, [digit](Bits bits) {
                    return (bits >> digit * digit_bits) % digit_values != 0;
                }))
                digits.push_back(digit);
        return digits;
    }

    /// Where each part's first key of each digit value goes.
    void find_indices(const Bits* keys, int digit) {
        in_parts(parts_, job_.size, [&](int part, std::int64_t begin, std::int64_t end) {
            const Order order = order_;
            const int which = digit;
            Locations counts{};
            for (std::int64_t i = begin; i < end; ++i) ++counts[digit_in(order, keys[i], which)];
            locations_[part] = counts;
        });
        std::int64_t next = 0;
        for (int value = 0; value < digit_values; ++value)
            for (Locations& indices : locations_) next += std::exchange(indices[value], next);
    }

    template <class T> void move(const Bits* keys, int digit, const T* from, T* to) const {
        in_parts(parts_, job_.size, [&](int part, std::int64_t begin, std::int64_t end) {
            move_part(order_, digit, keys + begin, from + begin, end - begin, to, locations_[part]);
        });
    }

    /// Takes copies, which the compiler knows that no store can change.
    template <class T>
    static void move_part(Order order, int digit, const Bits* keys, const T* from,
                          std::int64_t count, T* to, Locations indices) {
        for (std::int64_t i = 0; i < count; ++i)
            to[indices[digit_in(order, keys[i], digit)]++] = from[i];
    }

    const SortJob& job_;
    Order order_;
    int parts_;
    std::vector<Locations> locations_;
};

} // namespace

void radix_sort(const SortJob& job) {
    with_key_order(job.columns[0].type, job.direction,
                   [&job](auto order) { RadixSorter(job, order).run(); });
}

} // namespace gpuvec::cpu
