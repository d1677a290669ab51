// A user's own functions, recurrences and structs, each beside its peer.
#include "contest.hpp"
#include "operator_peers.hpp"
#include "race.hpp"

#include <cstring>

namespace bench {
namespace {

constexpr int long_line = 1 << 28;

Work finished(const Work& work) {
    return [work] {
        work();
        gpu::synchronize();
    };
}

/// The first call is in the default mode, and the later ones are specialised. The peer waits by
/// itself.
void beside(const std::string& name, const Work& ours, const std::string& peer_name,
            const Work& peer, std::optional<double> limit, const std::function<bool()>& agrees,
            const std::vector<Work>& preparations = {}) {
    gpu::synchronize();
    const double first = milliseconds(finished(ours));
    {
        const JitScope at_once(gpu::jit_mode::sync);
        ours();
    }
    const auto times = median_times({finished(ours), peer}, usual_rounds, preparations);
    report_ratio(name, times[0], times[1], peer_name, limit, agrees());
    report_figure("  its first call, beyond a later one", first - times[0], "ms", 150);
}

struct Triple {
    gpu::vector<Word> a, b, c;

    auto tied() { return std::tie(a, b, c); }
    ThreeIn in() const { return {a.data(), b.data(), c.data()}; }
    ThreeOut out() { return {a.data(), b.data(), c.data()}; }
};

Triple triple_of(int size) {
    return {random_keys<Word>(size, 1), random_keys<Word>(size, 2), random_keys<Word>(size, 3)};
}

const auto one_field = [](auto a, auto b) { return a + b + a * b; };

} // namespace

void run_own_reduce_benchmarks() {
    heading("reduce with your operator, 2^28: ms, gpuvec and CUB with that functor");
    Triple x = triple_of(long_line), theirs = triple_of(1);
    x.a *= 2; // or the product would soon be 0
    gpu::scalar<Word> a, b, c;
    beside(
        "one field", [&] { a = gpu::reduce(x.a, 0, one_field); }, "CUB",
        cub_reduce_one(long_line, theirs.a.data(), x.in()[0]), 1.10,
        [&] { return a.get() == theirs.a[0]; });
    const auto summary = [](auto p, auto q) {
        return std::tuple{std::get<0>(p) + std::get<0>(q),
                          gpu::maximum(std::get<1>(p), std::get<1>(q)),
                          std::get<2>(p) ^ std::get<2>(q)};
    };
    beside(
        "three fields",
        [&] { std::tie(a, b, c) = gpu::reduce(x.tied(), std::tuple{0, 0, 0}, summary); }, "CUB",
        cub_reduce_three(long_line, theirs.out(), x.in()), 1.10,
        [&] { return a.get() == theirs.a[0] && b.get() == theirs.b[0] && c.get() == theirs.c[0]; });
}

void run_own_scan_benchmarks() {
    heading("Scans with your operator, 2^28: ms, gpuvec and CUB with that functor");
    Triple x = triple_of(long_line), theirs = triple_of(long_line), ours;
    x.a *= 2;
    beside(
        "one field", [&] { ours.a = gpu::inclusive_scan(x.a, one_field); }, "CUB",
        cub_scan_one(long_line, theirs.a.data(), x.in()[0]), 1.10,
        [&] { return gpu::equal(ours.a, theirs.a).get(); });
    const auto triangular = [](auto p, auto q) {
        const auto& [a, b, c] = p;
        return std::tuple{a + std::get<0>(q), b + std::get<1>(q),
                          c + std::get<2>(q) + a * std::get<1>(q)};
    };
    beside(
        "three fields", [&] { ours.tied() = gpu::inclusive_scan(x.tied(), triangular); }, "CUB",
        cub_scan_three(long_line, theirs.out(), x.in()), 1.10,
        [&] { return gpu::equal(ours.c, theirs.c).get(); });
}

void run_linear_scan_benchmarks() {
    heading("linear_scan of 2^28 floats: ms, and inclusive_scan's for as many bytes");
    const gpu::vector<float> b = random_keys<float>(long_line, 1), a = 0.9F + 0.01F * b;
    gpu::vector<float> y, sums;
    const auto row = [&](const std::string& name, const auto& gain, int arrays) {
        const gpu::vector<float> as_many_bytes = random_keys<float>(long_line / 2 * arrays, 2);
        beside(
            name, [&] { y = gpu::linear_scan(gain, b); }, "inclusive_scan",
            finished([&] { sums = gpu::inclusive_scan(as_many_bytes); }), 1.2,
            [&] { return gpu::max(gpu::abs(gain * gpu::shift(y, 1) + b - y)).get() < 1e-4; });
    };
    row("one gain", 0.99F, 2);
    row("a gain for each", a, 3);
}

void run_recur_benchmarks() {
    heading("recur on 8,192 x 8,192 floats: ms, gpuvec and a kernel by hand");
    constexpr int side = 8192;
    const gpu::matrix<float> x = gpu::rng(1).normal<float>(side, side);
    gpu::matrix<float> ours, theirs(side, side);
    const auto body = [](auto y, auto next) { return gpu::fmax(0.9F * y + next, 0); };
    for (const bool are_rows : {true, false})
        beside(
            are_rows ? "along rows" : "along columns",
            [&] { ours = gpu::recur(x, 0.0F, body, are_rows ? gpu::per_row : gpu::per_column); },
            "by hand", (are_rows ? recur_rows : recur_columns)(side, theirs.data(), x.data()), 1.2,
            [&] { return gpu::equal(ours, theirs).get(); });
}

void run_own_shape_benchmarks() {
    heading("Your operator along an axis, 2^26 elements: ms, gpuvec and a copy");
    const JitScope specialised(gpu::jit_mode::sync);
    for (const std::size_t length : {3, 100, 1001, 8192, 100'000, 1 << 22}) {
        const gpu::matrix<int> x = gpu::rng(1).integers<int>((1 << 26) / length, length, 0, 9);
        gpu::matrix<int> out, copy;
        gpu::vector<int> totals;
        for (const gpu::axis axis : {gpu::per_row, gpu::per_column}) {
            const auto row = [&](const std::string& name, const Work& ours, const auto& found,
                                 const auto& expected) {
                ours();
                const auto times = median_times({finished(ours), finished([&] { copy = x; })}, 5);
                report_ratio(name + (axis == gpu::per_row ? " of rows, " : " of columns, ") +
                                 std::to_string(x.rows()) + " x " + std::to_string(length),
                             times[0], times[1], "copy", std::nullopt,
                             gpu::equal(found, expected).get());
            };
            const gpu::matrix<int> sums = gpu::inclusive_scan<int>(x, axis);
            row(
                "reduce", [&] { totals = gpu::reduce(x, 0, std::plus<>{}, axis); }, totals,
                gpu::sum(x, axis));
            row("scan", [&] { out = gpu::inclusive_scan(x, std::plus<>{}, axis); }, out, sums);
            if ((axis == gpu::per_row ? x.rows() : length) >= 600)
                row("recur", [&] { out = gpu::recur(x, 0, std::plus<>{}, axis); }, out, sums);
        }
    }
}

void run_comparator_benchmarks() {
    heading("Sort by a comparator, 2^26 floats: ms, gpuvec and CUB's merge sort");
    constexpr int size = 1 << 26;
    const gpu::vector<float> unsorted = random_keys<float>(size, 1);
    gpu::vector<float> ours = unsorted, theirs = unsorted;
    beside(
        "by magnitude",
        [&] { gpu::sort(ours, [](auto a, auto b) { return gpu::abs(a) < gpu::abs(b); }); }, "CUB",
        cub_merge_sort(size, theirs.data()), 1.15, [&] { return gpu::equal(ours, theirs).get(); },
        {finished([&] { ours = unsorted; }), finished([&] { theirs = unsorted; })});
}

namespace {

template <class Record> void race_transfers(const std::string& name) {
    const std::size_t size = (std::size_t{1} << 28) / sizeof(Record);
    std::vector<std::uint8_t> bytes =
        gpu::vector(gpu::rng(1).integers<std::uint8_t>(size * sizeof(Record), 0, 64)).to_host();
    std::vector<Record> host(size), back(size);
    std::memcpy(host.data(), bytes.data(), bytes.size());
    gpu::vector<Record> records;
    gpu::vector<std::uint8_t> plain;
    beside(
        "upload of " + name, [&] { records.assign(host); }, "its bytes",
        finished([&] { plain = bytes; }), 1.25, [&] { return records[size - 1] == host.back(); });
    beside(
        "download of " + name, [&] { records.copy_to(back); }, "its bytes",
        [&] { plain.copy_to(bytes); }, 1.25, [&] { return back == host; });
}

} // namespace

void run_record_benchmarks() {
    heading("256 MiB of structs across the bus: ms, and the same bytes as one vector");
    struct Particle {
        float x, y, z, vx, vy, vz, mass;
        int id;
        bool operator==(const Particle&) const = default;
    };
    struct Trade {
        double price;
        std::int64_t time;
        std::int16_t venue;
        std::uint8_t flags;
        bool operator==(const Trade&) const = default;
    };
    struct Pixel {
        std::uint8_t r, g, b;
        bool operator==(const Pixel&) const = default;
    };
    race_transfers<Particle>("8 fields of 4 bytes");
    race_transfers<Trade>("mixed fields");
    race_transfers<Pixel>("3 bytes");
}

} // namespace bench
