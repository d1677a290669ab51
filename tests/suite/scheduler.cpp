// Reductions that share a pass with each other, and with the statement that reads them.
#include "support/programs.hpp"
#include "support/table.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <thread>

using namespace test;
using gpu::per_column;
using gpu::per_row;

namespace {

/// The fewest elements whose reductions along an axis are deferred.
constexpr std::size_t deferred_size = 1 << 14;

Extents with_rows_of(std::size_t length) { return {deferred_size / length + 3, length}; }

float uneven(i64 i, i64 j) { return 3.0F / float(1 + scrambled(i, j)) - float(i % 3); }

bool can_hold_rows() {
    return !gpu::default_device().is_gpu() || gpu::precompile(gpu::iota<int>(9) * 3 + 1);
}

/// With a wait, which no fusion can cross.
auto finished(auto result) {
    gpu::synchronize();
    return result;
}
constexpr auto waiting = [](auto result) { return finished(std::move(result)); };
constexpr auto at_once = [](auto result) { return result; };

/// `program(pass)` hands each reduction to `pass`.
void check_same_bits(const auto& program) {
    const auto fused = [&] {
        const JitScope sync(gpu::jit_mode::sync);
        return gpu::matrix<double>(gpu::cast<double>(program(at_once))).to_host();
    }();
    const JitScope off(gpu::jit_mode::off);
    const auto apart = gpu::matrix<double>(gpu::cast<double>(program(waiting))).to_host();
    CHECK(std::ranges::equal(fused, apart, [](double a, double b) {
        return std::bit_cast<u64>(a) == std::bit_cast<u64>(b) || (std::isnan(a) && std::isnan(b));
    }));
}

std::vector<i64> row_sums(Extents shape) {
    return table<i64>(shape.rows, [&](i64 i) {
        i64 sum = 0;
        for (std::size_t j = 0; j < shape.cols; ++j) sum += scrambled(i, i64(j));
        return sum;
    });
}

} // namespace

TEST_CASE("a softmax of rows is one kernel, and matches the host's at every length") {
    const JitScope sync(gpu::jit_mode::sync);
    const bool is_fused = can_hold_rows();
    for (const std::size_t length :
         {2, 3, 7, 16, 32, 33, 100, 512, 1000, 1025, 4096, 9001, 16384, 20'001, 32768, 40'000}) {
        INFO(length);
        const Extents shape = with_rows_of(length);
        const auto x = matrix_of<float>(shape, uneven);
        const Meter meter;
        const gpu::matrix<float> shares = gpu::softmax(x, per_row);
        if (is_fused && length <= 16384) {
            CHECK(meter.kernels() == 1);
            CHECK(meter.allocations() == 3); // with the largest and the sum of each row
        }
        const std::vector<float> found = shares.to_host();
        double worst = 0;
        for (std::size_t i = 0; i < shape.rows; ++i) {
            const auto powers =
                table<double>(length, [&](i64 j) { return std::exp(double{uneven(i64(i), j)}); });
            double sum = 0;
            for (const double power : powers) sum += power;
            for (std::size_t j = 0; j < length; ++j)
                worst = std::max(std::abs(found[i * length + j] * sum / powers[j] - 1), worst);
        }
        CHECK(worst < 2e-6);
    }
}

TEST_CASE("fused rows have the bits of separate passes") {
    for (const std::size_t length : {2, 5, 12, 31, 64, 200, 777, 2048, 5001, 17'000}) {
        INFO(length);
        const Extents shape = with_rows_of(length);
        auto x = matrix_of<float>(shape, uneven);
        x(1, 1) = test::nan;
        const auto wide = matrix_of<double>({shape.rows, length + 3}, uneven);
        const auto block = wide.block(0, 1, shape.rows, length);
        const auto bytes = matrix_of<i8>(shape, [](i64 i, i64 j) { return scrambled(i, j) - 50; });
        const gpu::vector<float> across = gpu::iota<float>(length),
                                 down = gpu::iota<float>(shape.rows);
        check_same_bits([&](auto pass) {
            return (x - pass(gpu::mean(x, per_row))) / pass(gpu::stddev(x, per_row)) *
                       gpu::as_row(across) +
                   gpu::as_column(down);
        });
        check_same_bits([&](auto pass) {
            return block / pass(gpu::norm(block, per_row)) -
                   pass(gpu::variance(block, per_row)) * pass(gpu::mean(block, per_row));
        });
        check_same_bits([&](auto pass) {
            return (bytes - pass(gpu::amin(bytes, per_row))) * pass(gpu::argmax(x, per_row)) +
                   pass(gpu::sum(bytes, per_row)) * pass(gpu::any(bytes > 48, per_row));
        });
        check_same_bits([&](auto pass) {
            const auto noisy = gpu::shift(x, 1, per_row, gpu::boundary::wrap) +
                               gpu::rng(1).uniform<float>(shape.rows, length);
            return noisy - pass(gpu::logsumexp(noisy, per_row)) + pass(gpu::nanmax(x, per_row));
        });
    }
}

TEST_CASE("short columns are fused as rows are, with the bits of separate passes") {
    const bool is_fused = gpu::default_device().is_gpu() && can_hold_rows();
    for (const std::size_t length : {2, 3, 5, 16, 31, 33}) {
        INFO(length);
        const Extents shape{length, with_rows_of(length).rows};
        const auto x = matrix_of<float>(shape, uneven);
        const auto wide = matrix_of<double>({length, shape.cols + 3}, uneven);
        const auto block = wide.block(0, 1, length, shape.cols);
        const auto bytes = matrix_of<i8>(shape, [](i64 i, i64 j) { return scrambled(i, j) - 50; });
        check_same_bits([&](auto pass) {
            return (x - pass(gpu::mean(x, per_column))) / pass(gpu::stddev(x, per_column)) *
                       gpu::as_row(gpu::iota<float>(shape.cols)) +
                   gpu::as_column(wide.col(0));
        });
        check_same_bits(
            [&](auto pass) { return gpu::as_row(pass(gpu::variance(block, per_column))); });
        check_same_bits([&](auto pass) {
            return (bytes - pass(gpu::amin(bytes, per_column))) * pass(gpu::argmax(x, per_column)) +
                   gpu::shift(x, 1, 1) * pass(gpu::any(bytes > 48, per_column));
        });
        const JitScope sync(gpu::jit_mode::sync);
        const Meter meter;
        const gpu::matrix<float> shares = gpu::softmax(x, per_column);
        if (is_fused && length <= 32) CHECK(meter.kernels() == 1);
        CHECK(gpu::max(gpu::abs(gpu::sum(shares, per_column) - 1)).get() < 1e-6);
    }
}

TEST_CASE("a result that was fused is there to be read, as a vector") {
    const JitScope sync(gpu::jit_mode::sync);
    const Extents shape = with_rows_of(50);
    const auto sums = row_sums(shape);
    auto m = matrix_of<int>(shape, scrambled);
    const auto totals = gpu::sum(m, per_row);
    const auto largest = gpu::amax(m * 0 + 7, per_row);
    gpu::matrix<i64> above(shape.rows, shape.cols), below = above;
    gpu::tie(above, below) = std::tuple{totals + m, totals - m * largest};
    CHECK_CELLS(above, shape, sums[i] + scrambled(i, j));
    CHECK_CELLS(below, shape, sums[i] - i64{7} * scrambled(i, j));
    CHECK(totals.to_host() == sums);
    CHECK(largest.to_host() == std::vector<int>(shape.rows, 7));
}

TEST_CASE("rows are changed in place by their own reductions, with no copy") {
    const JitScope sync(gpu::jit_mode::sync);
    const Extents shape = with_rows_of(300);
    const auto sums = row_sums(shape);
    auto m = matrix_of<i64>(shape, scrambled);
    const bool is_fused = can_hold_rows();
    const Meter meter;
    m -= gpu::sum(m, per_row);
    CHECK(meter.allocations() == (is_fused ? 1 : 2)); // the sums, and their accumulators
    CHECK_CELLS(m, shape, scrambled(i, j) - sums[i]);
}

TEST_CASE("a result that is read in another way than along its rows is computed first") {
    const JitScope sync(gpu::jit_mode::sync);
    const Extents shape{150, 150};
    const auto sums = row_sums(shape);
    auto m = matrix_of<i64>(shape, scrambled);
    CHECK_CELLS(m + gpu::as_row(gpu::sum(m, per_row)), shape, scrambled(i, j) + sums[j]);
    CHECK_CELLS(gpu::transpose(m - gpu::sum(m, per_row)), shape, scrambled(j, i) - sums[j]);
    CHECK_CELLS(gpu::shift(m - gpu::sum(m, per_row), 1, per_column, gpu::boundary::wrap), shape,
                scrambled((i + 149) % 150, j) - sums[(i + 149) % 150]);
    CHECK_CELLS(gpu::flip(m - gpu::sum(m, per_row), gpu::along(0)), shape,
                scrambled(149 - i, j) - sums[149 - i]);
    m = gpu::transpose(m) + gpu::sum(m, per_row);
    CHECK_CELLS(m, shape, scrambled(j, i) + sums[i]);
}

TEST_CASE("the last axis of any rank is fused") {
    const JitScope sync(gpu::jit_mode::sync);
    const bool is_fused = can_hold_rows();
    const Extents shape{280, 60};
    const auto sums = row_sums(shape);
    const gpu::array<i64, 3> cube =
        gpu::reshape(matrix_of<i64>(shape, scrambled), gpu::shape{40, 7, 60});
    const Meter meter;
    const gpu::array<i64, 3> centred = cube - gpu::sum(cube, gpu::along(-1), gpu::keepdims);
    if (is_fused) CHECK(meter.kernels() == 1);
    CHECK(centred.to_host() ==
          cells<i64>(shape, [&](i64 i, i64 j) { return scrambled(i, j) - sums[i]; }));
}

TEST_CASE("a reduction has its operand's values at the call, whatever follows") {
    const Extents shape = with_rows_of(90);
    const auto sums = row_sums(shape);
    using Matrix = gpu::matrix<int>;
    const std::vector<std::function<void(Matrix&)>> changes{
        [](Matrix& m) { m += 1; },
        [](Matrix& m) { m(2, 3) = -1000; },
        [](Matrix& m) { m = Matrix(); },
        [](Matrix& m) { gpu::sort(m, per_column); },
        [](Matrix& m) { gpu::borrow(m.data(), m.size()) = 0; },
        [](Matrix& m) { gpu::graph([&] { m = 0; }).replay(); },
        [](Matrix& m) { std::thread([&] { m = 0; }).join(); },
        [](Matrix& m) {
            const gpu::stream other;
            const gpu::stream_scope scope(other);
            m = 0;
        }};
    for (int number = 0; const auto& change : changes) {
        INFO(number++);
        auto m = matrix_of<int>(shape, scrambled);
        const auto totals = gpu::sum(m, per_row);
        change(m);
        CHECK(totals.to_host() == sums);
    }
}

TEST_CASE("a result reaches other threads, its pointer and its own writes") {
    const Extents shape = with_rows_of(90);
    const auto sums = row_sums(shape);
    const auto m = matrix_of<int>(shape, scrambled);
    gpu::vector<i64> totals;
    std::thread([&] { totals = gpu::sum(m, per_row); }).join();
    CHECK(totals.to_host() == sums);

    const auto shared = gpu::sum(m, per_row);
    std::array<std::vector<i64>, 3> found;
    std::vector<std::thread> readers;
    readers.reserve(found.size());
    for (auto& own : found) readers.emplace_back([&] { own = shared.to_host(); });
    for (std::thread& reader : readers) reader.join();
    for (const auto& own : found) CHECK(own == sums);

    const auto lent = gpu::sum(m, per_row);
    CHECK(gpu::borrow(lent.data(), lent.size()).to_host() == sums);
    auto changed = gpu::sum(m, per_row);
    changed[0] = -1;
    CHECK_ELEMENTS(changed.slice(0, 2), i64, -1, sums[1]);
}

TEST_CASE("a thread reads a result that another computes while its own call is under way") {
    const Extents shape = with_rows_of(90);
    const auto sums = row_sums(shape);
    const auto m = matrix_of<int>(shape, scrambled);
    gpu::vector<i64> found(shape.rows);
    // The longer a formula takes to plan, the later it asks for the result.
    for (int terms = 1; terms <= 60; ++terms) {
        const gpu::vector<i64> shared = gpu::sum(m, per_row);
        gpu::expr<i64> formula = shared;
        for (int term = 1; term < terms; ++term) formula = gpu::maximum(formula, shared);
        std::atomic<bool> has_begun{false};
        std::thread reader([&] {
            has_begun = true;
            found = formula;
        });
        while (!has_begun) std::this_thread::yield();
        gpu::synchronize();
        reader.join();
        CHECK(found.to_host() == sums);
    }
}

TEST_CASE("a deferred reduction keeps no array that has been destroyed") {
    const Meter meter;
    const auto totals = [] { return gpu::sum(gpu::matrix<int>(64, 8192, 1), per_row); }();
    const u64 peak = gpu::default_device().memory().in_use;
    CHECK(meter.bytes() == 64 * 8);
    CHECK(totals[63] == 8192);
    CHECK(gpu::default_device().memory().in_use == peak);
}

TEST_CASE("an allocation gets the memory that only a deferred reduction has") {
    const gpu::device device = gpu::default_device();
    const Extents shape = with_rows_of(90);
    auto formula = matrix_of<int>(shape, scrambled) + 0;
    device.set_memory_limit(device.usage().bytes_in_use + 2 * shape.rows * shape.cols);
    const auto totals = gpu::sum(formula, per_row);
    formula = gpu::full(1, 1, 0);
    CHECK_NOTHROW(gpu::matrix<int>(shape.rows, shape.cols, gpu::uninitialized));
    device.set_memory_limit(gpu::no_memory_limit);
    CHECK(totals.to_host() == row_sums(shape));
}

TEST_CASE("a deferred result is written in place where the target has a view, pointer or graph") {
    const Extents shape = with_rows_of(90);
    const auto sums = row_sums(shape);
    const auto m = matrix_of<int>(shape, scrambled);
    gpu::vector<i64> viewed(shape.rows), lent(shape.rows), recorded(shape.rows);
    const auto view = viewed.slice(0, shape.rows);
    viewed = gpu::sum(m, per_row);
    CHECK(view.to_host() == sums);

    const i64* pointer = lent.data();
    lent = gpu::sum(m, per_row);
    CHECK(lent.data() == pointer);
    CHECK(lent.to_host() == sums);

    gpu::graph negate([&] { recorded = -recorded; });
    recorded = gpu::sum(-m, per_row);
    negate.replay();
    CHECK(recorded.to_host() == sums);
}

TEST_CASE("the error of an operand is not given to the results that share its pass") {
    const Extents shape = with_rows_of(90);
    const auto m = matrix_of<int>(shape, scrambled);
    const gpu::vector<int> few{1, 2};
    gpu::matrix<i64> spoilt;
    gpu::vector<i64> totals;
    std::thread([&] {
        auto own = gpu::sum(m, per_row);
        spoilt = gpu::gather(few, m) - own;
        totals = std::move(own);
        CHECK_ERROR(gpu::synchronize(), out_of_range, "gather");
    }).join();
    CHECK(totals.to_host() == row_sums(shape));
}

TEST_CASE("reductions of the same lines share a pass") {
    for (const auto mode : {gpu::jit_mode::off, gpu::jit_mode::sync}) {
        const JitScope scope(mode);
        for (const Extents shape : {Extents{9, 3000}, {3000, 9}, {130, 131}}) {
            const auto x = matrix_of<float>(shape, uneven);
            for (const gpu::axis axis : {per_row, per_column}) {
                INFO(shape.rows, " x ", shape.cols);
                const Meter meter;
                const auto [plain, squares, cubes] =
                    gpu::sum(std::tuple{x + 0, x * x, x * x * x}, axis);
                CHECK(meter.kernels() == 1);
                const auto where = gpu::argmin(x, axis);
                const auto spread = gpu::variance(x, axis);
                CHECK(plain.to_host() == finished(gpu::sum(x + 0, axis)).to_host());
                CHECK(squares.to_host() == finished(gpu::sum(x * x, axis)).to_host());
                CHECK(cubes.to_host() == finished(gpu::sum(x * x * x, axis)).to_host());
                CHECK(where.to_host() == finished(gpu::argmin(x, axis)).to_host());
                CHECK(spread.to_host() == finished(gpu::variance(x, axis)).to_host());
            }
        }
    }
}

TEST_CASE("a graph replays fused rows, before they are specialised and after") {
    const Extents shape = with_rows_of(70);
    const auto sums = row_sums(shape);
    for (const auto mode : {gpu::jit_mode::off, gpu::jit_mode::automatic, gpu::jit_mode::sync}) {
        const JitScope scope(mode);
        auto m = matrix_of<i64>(shape, scrambled);
        gpu::vector<i64> largest(shape.rows), last(shape.rows);
        gpu::graph step([&] {
            m += gpu::sum(m, per_row);
            largest = gpu::amax(m - m + 5, per_row);
            last = gpu::sum(m, per_row);
        });
        step.replay();
        step.precompile();
        step.replay();
        CHECK_CELLS(m, shape, scrambled(i, j) + 72 * sums[i]);
        CHECK(largest.to_host() == std::vector<i64>(shape.rows, 5));
        CHECK(last.to_host() == table<i64>(shape.rows, [&](i64 i) { return sums[i] * 71 * 71; }));
    }
}

TEST_SUITE("large") {
    TEST_CASE("reductions of all the elements share a pass") {
        const i64 size = (1 << 23) + 5;
        const gpu::vector<int> x = gpu::iota<int>(size);
        for (const auto mode : {gpu::jit_mode::off, gpu::jit_mode::sync}) {
            const JitScope scope(mode);
            const Meter meter;
            const auto [sum, odd] = gpu::sum(std::tuple{x + 0, x % 2});
            const auto largest = gpu::amax(x);
            const auto where = gpu::argmax(x % 1000);
            CHECK(meter.kernels() == 1);
            CHECK(sum.get() == size * (size - 1) / 2);
            CHECK(odd.get() == size / 2);
            CHECK(largest.get() == size - 1);
            CHECK(where.get() == 999);
            CHECK(gpu::sum(x - gpu::mean(x)).get() == 0);
        }
    }
}
