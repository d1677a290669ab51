#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {
namespace {

/// Calls `work(part, in, out, count)` with the offsets of some neighbouring windows of one row.
/// They begin on a multiple of the window's size, however many threads there are.
template <class Work> void for_stretches(const RollingJob& job, int parts, const Work& work) {
    const std::int64_t places = job.places(), blocks = blocks_for(places, job.window);
    const auto share = [&](int part, std::int64_t block, std::int64_t end) {
        for (std::int64_t taken = 0; block < end; block += taken) {
            const std::int64_t row = block / blocks, first = block % blocks * job.window;
            taken = std::min(end, (row + 1) * blocks) - block;
            work(part, row * job.length + first, row * places + first,
                 std::min(taken * job.window, places - first));
        }
    };
    in_parts(parts, job.size / places * blocks, share, 1);
}

/// Van Herk's method, with floats added in double.
template <Op op, Type type> void roll_totals(const RollingJob& job) {
    constexpr Type working = op == Op::add && type == Type::f32 ? Type::f64 : type;
    using T = Stored<working>;
    const auto combine = [](T a, T b) -> T { return compute<op, working>(a, b, 0); };
    const std::int64_t window = job.window;
    const auto roll = [&](int /*part*/, std::int64_t from, std::int64_t to, std::int64_t count) {
        const auto* in = static_cast<const Stored<type>*>(job.in) + from;
        auto* out = static_cast<Stored<type>*>(job.out) + to;
        for (; count > 0; count -= window, in += window, out += window) {
            T total = in[window - 1];
            for (std::int64_t i = window - 1;; total = combine(in[--i], total)) {
                if (i < count) out[i] = static_cast<Stored<type>>(total);
                if (i == 0) break;
            }
            for (std::int64_t i = 1; i < std::min(window, count); ++i) {
                total = i == 1 ? in[window] : combine(total, in[window + i - 1]);
                out[i] = static_cast<Stored<type>>(combine(out[i], total));
            }
        }
    };
    for_stretches(job, parts_for(job.size, 2), roll);
}

template <Op op, Type... types> void roll_in_type(const RollingJob& job) {
    const auto roll = [&job]<Type type>() {
        if constexpr (has_kernel(op, type))
            if (job.op == op && kernel_type(op, job.type) == type) roll_totals<op, type>(job);
    };
    (roll.template operator()<types>(), ...);
}

template <Op... choices> void roll_by_op(const RollingJob& job) {
    (roll_in_type<choices, Type::i32, Type::u32, Type::i64, Type::u64, Type::f32, Type::f64>(job),
     ...);
}

/// A window as two heaps that meet at one rank (Härdle and Steiger). The lower heap holds the
/// complements of its elements' ranks, so both have their least on top.
template <class Order> class DoubleHeap {
    using Bits = typename Order::Bits;

public:
    DoubleHeap(const RollingJob& job, Order order)
        : job_(job), order_(order), entries_(job.window), places_(job.window) {}

    void roll(std::int64_t from, std::int64_t to, std::int64_t count) {
        const Bits* in = static_cast<const Bits*>(job_.in) + from;
        const auto is_nan = [this](Bits key) {
            return is_floating(job_.type) &&
                   rank_in(order_, key) == std::numeric_limits<Bits>::max();
        };
        const std::int64_t window = job_.window;
        std::int64_t nans = std::count_if(in, in + window, is_nan);
        fill(in);
        for (std::int64_t done = 0, oldest = 0;; ++done) {
            const auto give = [&](void* out, Bits rank) {
                static_cast<Bits*>(out)[to + done] =
                    nans > 0 ? last_key(order_) : key_of_rank(order_, rank);
            };
            give(job_.out, entries_[job_.rank].rank);
            if (job_.before) give(job_.before, ~entries_[0].rank);
            if (done + 1 == count) return;
            nans += int{is_nan(in[done + window])} - int{is_nan(in[done])};
            replace(oldest, rank_in(order_, in[done + window]));
            if (++oldest == window) oldest = 0;
        }
    }

private:
    struct Entry {
        Bits rank;
        std::int64_t age; ///< its index in the row, modulo the window's size
    };
    struct Heap {
        std::int64_t first, size;
    };

    void fill(const Bits* keys) {
        for (std::int64_t i = 0; i < job_.window; ++i) entries_[i] = {rank_in(order_, keys[i]), i};
        std::ranges::sort(entries_, {}, &Entry::rank);
        std::reverse(entries_.begin(), entries_.begin() + job_.rank);
        for (std::int64_t i = 0; i < job_.window; ++i)
            put(i, i < job_.rank ? flipped(entries_[i]) : entries_[i]);
    }

    void replace(std::int64_t age, Bits rank) {
        const Heap lower{0, job_.rank}, upper{job_.rank, job_.window - job_.rank};
        const bool is_lower = places_[age] < job_.rank;
        const Heap own = is_lower ? lower : upper, other = is_lower ? upper : lower;
        Entry entry = is_lower ? flipped({rank, age}) : Entry{rank, age};
        const std::int64_t place = places_[age] - own.first;
        if (const Entry top = flipped(entries_[other.first]); entry.rank < top.rank) {
            settle(other, 0, flipped(entry));
            entry = top;
        }
        settle(own, place, entry);
    }

    /// Moves the gap at `place` to where `entry` belongs, and fills it.
    void settle(Heap heap, std::int64_t place, Entry entry) {
        const Entry* entries = entries_.data() + heap.first;
        const auto move_gap = [&](std::int64_t next) {
            put(heap.first + std::exchange(place, next), entries[next]);
        };
        while (place > 0 && entry.rank < entries[(place - 1) / 2].rank) move_gap((place - 1) / 2);
        for (std::int64_t child = 0; (child = 2 * place + 1) < heap.size; move_gap(child)) {
            if (child + 1 < heap.size) child += entries[child + 1].rank < entries[child].rank;
            if (entry.rank <= entries[child].rank) break;
        }
        put(heap.first + place, entry);
    }

    static Entry flipped(Entry entry) { return {static_cast<Bits>(~entry.rank), entry.age}; }
    void put(std::int64_t place, Entry entry) {
        entries_[place] = entry;
        places_[entry.age] = place;
    }

    const RollingJob& job_;
    Order order_;
    std::vector<Entry> entries_;
    std::vector<std::int64_t> places_;
};

} // namespace

void run(const RollingJob& job, const Host& /*host*/) {
    if (job.op) return roll_by_op<Op::add, Op::minimum, Op::maximum>(job);
    with_key_order(job.type, Direction::ascending, [&job]<class Order>(Order order) {
        if constexpr (sizeof(order) >= 4) {
            const std::int64_t blocks =
                job.size / job.places() * blocks_for(job.places(), job.window);
            const auto parts =
                static_cast<int>(std::min<std::int64_t>(parts_for(job.size, 32), blocks));
            std::vector heaps(parts, DoubleHeap<Order>(job, order));
            for_stretches(job, parts,
                          [&heaps](int part, auto... stretch) { heaps[part].roll(stretch...); });
        }
    });
}

} // namespace gpuvec::cpu
