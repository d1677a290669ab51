#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {
namespace {

/// A thread reads a span twice, for its total and then for its scan, so it must stay in the
/// cache. Its size is fixed, so that the bits of a float do not depend on the number of threads.
constexpr std::int64_t scan_span = 32 * block_size;

/// Floats are added in double, or a large total would drop each small element.
template <Op op, Type compute_type>
constexpr Type working_type = op == Op::add && compute_type == Type::f32 ? Type::f64 : compute_type;

/// Of one line.
template <Op op, Type compute_type, class In> class Scanner {
    using Out = Stored<compute_type>;
    using T = Stored<working_type<op, compute_type>>;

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
        std::vector<T> befores(parts);
        for (std::int64_t start = 0; start < size_; start += parts * scan_span) {
            const std::int64_t count = std::min(parts * scan_span, size_ - start);
            const auto for_spans = [&](auto work) {
                in_parts(
                    parts, count,
                    [&](int part, std::int64_t begin, std::int64_t end) {
                        if (begin < end) work(part, start + begin, start + end);
                    },
                    scan_span);
            };
            if (parts > 1)
                for_spans([&](int part, auto begin, auto end) {
                    totals[part] = sweep<false>({}, last_restart(begin, end), end);
                });
            befores[0] = carry_;
            for (int part = 1; part < parts; ++part)
                befores[part] = after(befores[part - 1], totals[part - 1]);
            for_spans([&](int part, auto begin, auto end) {
                totals[part] = sweep<true>(befores[part], begin, end);
            });
            carry_ = after(befores.back(), totals.back());
        }
    }

private:
    /// Of the elements of a span so far, or of those since a run began in it.
    struct Total {
        T value;
        bool restarts;
    };

    static T combine(T a, T b) { return compute<op, working_type<op, compute_type>>(a, b, 0); }
    static T after(T before, Total total) {
        return total.restarts ? total.value : combine(before, total.value);
    }

    std::int64_t last_restart(std::int64_t begin, std::int64_t end) const {
        std::int64_t first = heads_ ? end - 1 : begin;
        while (first > begin && !heads_[first]) --first;
        return first;
    }

    /// The total is the same whether it writes or not, so one thread needs only one sweep. If it
    /// does not, no run may begin after `i`.
    template <bool writes> Total sweep(T before, std::int64_t i, std::int64_t end) const {
        const auto at = [in = in_](std::int64_t index) { return static_cast<T>(in[index]); };
        const auto put = [out = out_](std::int64_t index, T value) {
            if (writes) out[index] = static_cast<Out>(value);
        };
        const std::uint8_t* heads = heads_;
        Total total{at(i), heads && heads[i]};
        put(i++, after(before, total));
        // Four at a time, with only one step that waits for the four before. A plain loop
        // that only totals integers is vectorised instead.
        for (; (writes || ops::is_floating<T>) && !heads && i + 4 <= end; i += 4) {
            const T first = at(i);
            const T second = combine(first, at(i + 1));
            const T third = combine(second, at(i + 2));
            const T fourth = combine(third, at(i + 3));
            const T base = combine(before, total.value);
            put(i, combine(base, first));
            put(i + 1, combine(base, second));
            put(i + 2, combine(base, third));
            put(i + 3, combine(base, fourth));
            total.value = combine(total.value, fourth);
        }
        for (; i < end; ++i) {
            if (writes && heads && heads[i]) total = {at(i), true};
            else total.value = combine(total.value, at(i));
            put(i, after(before, total));
        }
        return total;
    }

    const In* in_;
    const std::uint8_t* heads_;
    Out* out_;
    std::int64_t size_;
    T carry_;
};

/// Of several lines. Those that lie side by side are taken a strip at a time.
template <Op op, Type compute_type, class In> void scan_strips(const ScanJob& job) {
    using Out = Stored<compute_type>;
    constexpr Type working = working_type<op, compute_type>;
    constexpr std::int64_t widest = 256;
    const std::int64_t length = job.lines.length, inner = job.lines.inner;
    const std::int64_t strips = blocks_for(inner, widest);
    const auto* start = static_cast<const Out*>(job.start);
    const auto scan = [&](int /*part*/, std::int64_t begin, std::int64_t end) {
        std::array<Stored<working>, widest> totals{};
        for (std::int64_t strip = begin; strip < end; ++strip) {
            const std::int64_t col = strip % strips * widest, cols = std::min(widest, inner - col);
            const In* in = static_cast<const In*>(job.in) + strip / strips * length * inner + col;
            Out* out = static_cast<Out*>(job.out) + strip / strips * length * inner + col;
            for (std::int64_t i = 0; i < cols; ++i)
                totals[i] = out[i] = start ? *start : static_cast<Out>(in[i]);
            if (!start) in += inner;
            const auto add = [&](Stored<working>& total, std::int64_t index) {
                total = compute<op, working>(total, static_cast<Stored<working>>(in[index]), 0);
                out[index + inner] = static_cast<Out>(total);
            };
            if (inner == 1) {
                auto total = totals[0];
                for (std::int64_t row = 0; row + 1 < length; ++row) add(total, row);
                continue;
            }
            for (std::int64_t row = 0; row + 1 < length; ++row)
                for (std::int64_t i = 0; i < cols; ++i) add(totals[i], row * inner + i);
        }
    };
    in_parts(parts_for(job.size, 1), job.lines.outer * strips, scan, 1);
}

template <Op op, Type compute_type, class In> void scan_as(const ScanJob& job) {
    if (job.lines.count() == 1) Scanner<op, compute_type, In>(job).run();
    else scan_strips<op, compute_type, In>(job);
}

template <Op op, Type... types> void scan_in_compute_type(const ScanJob& job) {
    const auto scan = [&job]<Type compute_type>() {
        if constexpr (has_kernel(op, compute_type))
            if (kernel_type(op, job.compute_type) == compute_type)
                scan_as<op, compute_type, Stored<compute_type>>(job);
    };
    (scan.template operator()<types>(), ...);
}

template <Op... choices> void scan_by_op(const ScanJob& job) {
    ((job.op == choices ? scan_in_compute_type<choices, Type::i32, Type::u32, Type::i64, Type::u64,
                                               Type::f32, Type::f64>(job)
                        : void()),
     ...);
}

} // namespace

void run(const ScanJob& job, const Host& /*host*/) {
    if (job.from == job.compute_type)
        scan_by_op<Op::add, Op::multiply, Op::minimum, Op::maximum>(job);
    else if (job.from == Type::i32) scan_as<Op::add, Type::u64, ops::i32>(job);
    else if (job.from == Type::u32) scan_as<Op::add, Type::u64, ops::u32>(job);
    else scan_as<Op::add, Type::u64, std::uint8_t>(job);
}

} // namespace gpuvec::cpu
