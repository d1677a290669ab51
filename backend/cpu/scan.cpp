#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {
namespace {

/// A thread reads a stretch twice, for its total and then for its scan, so it must stay in the
/// cache. Its size is fixed, so that the bits of a float do not depend on the number of threads.
constexpr std::int64_t scan_stretch = 32 * block_size;

template <Op op, Type lane, class In> class Scanner {
    using Out = Stored<lane>;
    /// Floats are added in double, or a large total would drop each small element.
    static constexpr Type working_lane = op == Op::add && lane == Type::f32 ? Type::f64 : lane;
    using T = Stored<working_lane>;

public:
    explicit Scanner(const ScanJob& job)
        : in_(static_cast<const In*>(job.in)), heads_(job.heads), out_(static_cast<Out*>(job.out)),
          size_(job.size - 1) {
        // With the first output made here, every other has one before it.
        *out_ = job.start ? *static_cast<const Out*>(job.start) : static_cast<Out>(*in_++);
        carry_ = *out_++;
        if (heads_) ++heads_;
    }

    void run() {
        const int parts = parts_for(size_, 1);
        std::vector<Total> totals(parts);
        for (std::int64_t start = 0; start < size_; start += parts * scan_stretch) {
            const std::int64_t count = std::min(parts * scan_stretch, size_ - start);
            const auto for_stretches = [&](auto work) {
                in_parts(
                    parts, count,
                    [&](int part, std::int64_t begin, std::int64_t end) {
                        if (begin < end) work(totals[part], start + begin, start + end);
                    },
                    scan_stretch);
            };
            if (size_ > scan_stretch)
                for_stretches(
                    [this](Total& total, auto begin, auto end) { total = total_of(begin, end); });
            for (Total& total : totals)
                total.value = std::exchange(carry_, total.restarts ? total.value
                                                                   : combine(carry_, total.value));
            for_stretches(
                [this](Total& before, auto begin, auto end) { scan(before.value, begin, end); });
        }
    }

private:
    struct Total {
        T value;
        bool restarts;
    };

    static T combine(T a, T b) { return compute<op, working_lane>(a, b, 0); }
    T at(std::int64_t i) const { return static_cast<T>(in_[i]); }

    Total total_of(std::int64_t begin, std::int64_t end) const {
        std::int64_t first = heads_ ? end - 1 : begin;
        while (first > begin && !heads_[first]) --first;
        const bool restarts = heads_ && heads_[first];
        // Chains that do not wait for each other. Each takes neighbours: every other element of
        // 2, 1/2, 2, 1/2, ... would overflow.
        constexpr int chains = 4;
        T value = at(first++);
        if (const std::int64_t length = (end - first) / chains; length > 0) {
            std::array<T, chains> totals;
            for (int chain = 0; chain < chains; ++chain) totals[chain] = at(first + chain * length);
            for (std::int64_t i = first + 1; i < first + length; ++i)
                for (int chain = 0; chain < chains; ++chain)
                    totals[chain] = combine(totals[chain], at(i + chain * length));
            for (const T total : totals) value = combine(value, total);
            first += chains * length;
        }
        for (; first < end; ++first) value = combine(value, at(first));
        return {value, restarts};
    }

    void scan(T before, std::int64_t begin, std::int64_t end) const {
        const In* in = in_;
        const auto put = [out = out_](std::int64_t i, T value) {
            out[i] = static_cast<Out>(value);
            return value;
        };
        if (heads_) {
            for (std::int64_t i = begin; i < end; ++i)
                before = put(i, heads_[i] ? at(i) : combine(before, at(i)));
            return;
        }
        // Four at a time, with only one step that waits for the four before.
        std::int64_t i = begin;
        for (; i + 4 <= end; i += 4) {
            const auto first = static_cast<T>(in[i]);
            const T second = combine(first, static_cast<T>(in[i + 1]));
            const T third = combine(second, static_cast<T>(in[i + 2]));
            const T fourth = combine(third, static_cast<T>(in[i + 3]));
            put(i, combine(before, first));
            put(i + 1, combine(before, second));
            put(i + 2, combine(before, third));
            before = put(i + 3, combine(before, fourth));
        }
        for (; i < end; ++i) before = put(i, combine(before, at(i)));
    }

    const In* in_;
    const std::uint8_t* heads_;
    Out* out_;
    std::int64_t size_;
    T carry_;
};

template <Op op, Type... lanes> void scan_in_lane(const ScanJob& job) {
    const auto scan = [&job]<Type lane>() {
        if constexpr (has_kernel(op, lane))
            if (kernel_lane(op, job.lane) == lane) Scanner<op, lane, Stored<lane>>(job).run();
    };
    (scan.template operator()<lanes>(), ...);
}

template <Op... choices> void scan_by_op(const ScanJob& job) {
    ((job.op == choices
          ? scan_in_lane<choices, Type::i32, Type::u32, Type::i64, Type::u64, Type::f32, Type::f64>(
                job)
          : void()),
     ...);
}

} // namespace

void run(const ScanJob& job, const Host& /*host*/) {
    if (job.from == job.lane) scan_by_op<Op::add, Op::multiply, Op::minimum, Op::maximum>(job);
    else if (job.from == Type::i32) Scanner<Op::add, Type::u64, ops::i32>(job).run();
    else if (job.from == Type::u32) Scanner<Op::add, Type::u64, ops::u32>(job).run();
    else Scanner<Op::add, Type::u64, std::uint8_t>(job).run();
}

} // namespace gpuvec::cpu
