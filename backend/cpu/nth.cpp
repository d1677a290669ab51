// The keys at some indices of each sorted row, by a radix select.
#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {
namespace {

template <class Order> class RadixSelect {
    using Bits = typename Order::Bits;

public:
    /// What one thread has found in a pass.
    struct Tally {
        std::array<std::int64_t, 1 << NthJob::digit_bits> counts;
        Bits next, last; ///< the first rank past those in question, and the last of all
    };

    /// It has a thread for each tally.
    RadixSelect(const NthJob& job, Order order, std::span<Tally> tallies)
        : job_(job), order_(order), tallies_(tallies) {}

    void find(std::int64_t row, int which) const {
        const Tally& all = tallies_[0];
        std::int64_t skipped = job_.indices[which];
        Bits low = 0;
        std::size_t bin = 0;
        for (int bits = 8 * sizeof(Bits); bits > 0; bits -= NthJob::digit_bits) {
            const int shift = std::max(bits - NthJob::digit_bits, 0);
            count(row, low, bits, shift);
            for (bin = 0; skipped >= all.counts[bin]; ++bin) skipped -= all.counts[bin];
            low += static_cast<Bits>(static_cast<Bits>(bin) << shift);
        }
        Bits next = low;
        if (skipped + 1 == all.counts[bin] && job_.indices[which] + 1 < job_.length) {
            const auto later = std::span(all.counts).subspan(bin + 1);
            const auto found = std::ranges::find_if(later, std::identity{});
            next = found == later.end() ? all.next : low + 1 + (found - later.begin());
        }
        give(which, row, low);
        give(job_.count + which, row, next);
        give(2 * job_.count, row, all.last);
    }

private:
    /// Into the first tally. The ranks in question are `low` with any such last `bits`.
    void count(std::int64_t row, Bits low, int bits, int shift) const {
        constexpr Bits none = std::numeric_limits<Bits>::max();
        const Bits* keys = static_cast<const Bits*>(job_.keys) + row * job_.length;
        const Bits high = low + (none >> (8 * sizeof(Bits) - bits));
        const auto count_part = [&](int part, std::int64_t begin, std::int64_t end) {
            Tally& own = tallies_[part];
            own.counts = {};
            Bits next = none, last = 0;
            for (std::int64_t i = begin; i < end; ++i) {
                const Bits rank = rank_in(order_, keys[i]);
                next = std::min(next, rank > high ? rank : none);
                last = std::max(last, rank);
                if (const Bits offset = rank - low; offset <= high - low)
                    ++own.counts[offset >> shift];
            }
            own.next = next;
            own.last = last;
        };
        in_parts(static_cast<int>(tallies_.size()), job_.length, count_part);
        Tally& all = tallies_[0];
        for (const Tally& other : tallies_.subspan(1)) {
            std::ranges::transform(all.counts, other.counts, all.counts.begin(), std::plus());
            all.next = std::min(all.next, other.next);
            all.last = std::max(all.last, other.last);
        }
    }

    void give(int result, std::int64_t row, Bits rank) const {
        static_cast<Bits*>(job_.out)[result * job_.rows + row] = key_of_rank(order_, rank);
    }

    const NthJob& job_;
    Order order_;
    std::span<Tally> tallies_;
};

} // namespace

// A row that is worth threads of its own gets them all.
void run(const NthJob& job, const Host& /*host*/) {
    with_key_order(job.type, Direction::ascending, [&job]<class Order>(Order order) {
        const int in_row = parts_for(job.length, 1);
        const int parts = in_row > 1 ? 1 : parts_for(job.size, 4);
        std::vector<typename RadixSelect<Order>::Tally> tallies(parts * in_row);
        const auto find = [&](int part, std::int64_t begin, std::int64_t end) {
            const RadixSelect<Order> select(job, order, std::span(tallies).subspan(part, in_row));
            for (std::int64_t row = begin; row < end; ++row)
                for (int which = 0; which < job.count; ++which) select.find(row, which);
        };
        in_parts(parts, job.rows, find, 1);
    });
}

} // namespace gpuvec::cpu
