// Expressions as values, and what evaluating them costs.
#include "support/check.hpp"
#include "support/programs.hpp"

#include <latch>
#include <thread>

using namespace test;

namespace {

gpu::vector<int> make_vector() { return {1, 2, 3}; }

gpu::expr<float> half_of(const gpu::vector<int>& v) {
    const gpu::vector<float> local = v;
    return local / 2;
}

} // namespace

TEST_CASE("an operation releases each expression that is given up once, and none if it fails") {
    const gpu::vector<int> v{1, 2}, longer(3);
    gpu::expr<int> a = v + 1;
    const gpu::expr<int> copy = a;
    // NOLINTBEGIN(bugprone-use-after-move): that is the test
    CHECK_ERROR(std::move(a) + longer, size_mismatch, "2 and 3");
    CHECK_ELEMENTS(a, int, 2, 3);
    CHECK_ELEMENTS(std::move(a) * std::move(a), int, 4, 9);
    // NOLINTEND(bugprone-use-after-move)
    CHECK_ELEMENTS(gpu::expr<int>(copy) * gpu::expr<int>(copy), int, 4, 9);
    CHECK_ELEMENTS(copy, int, 2, 3);
}

TEST_CASE("an expression outlives its operands") {
    const auto doubled = make_vector() * 2;
    const gpu::expr<float> half = half_of(make_vector());
    const gpu::vector<int> reuses_freed_memory(3, 9);
    CHECK_ELEMENTS(doubled, int, 2, 4, 6);
    CHECK_ELEMENTS(half, float, 0.5, 1, 1.5);
    CHECK(doubled.size() == 3);
    CHECK(doubled[2] == 6);
}

TEST_CASE("an expression gives what its operands held, however they are written later") {
    const auto check = [](auto write) {
        gpu::vector<int> a{1, 2, 3};
        const gpu::vector<int>& same = a;
        const int* storage = same.data();
        const auto e = a * 10 + gpu::reverse(a);
        write(a, e);
        CHECK_ELEMENTS(e, int, 13, 22, 31);
        CHECK(same.data() == storage);
        CHECK(a.to_host() != std::vector{1, 2, 3});
    };
    check([](auto& a, auto&) { a = a + 1; });
    check([](auto& a, auto& e) { a = e; });
    check([](auto& a, auto& e) { a += e * 2; });
    check([](auto& a, auto& e) { a = gpu::expr(e); });
    check([](auto& a, auto&) { a[1] = 0; });
    check([](auto& a, auto&) { a.slice(0, 2, 2) = 7; });
    check([](auto& a, auto&) { a = {4, 5, 6}; });
    check([](auto& a, auto&) { a.assign(2, 0); });
    check([](auto& a, auto&) {
        a.clear();
        a.resize(3);
    });
}

TEST_CASE("on the CPU, writing through data() does not change an earlier expression") {
    const gpu::device_scope scope(gpu::device::cpu());
    gpu::vector<int> a{1, 2};
    const auto e = a + 1;
    a.data()[0] = 9; // NOLINT(readability-simplify-subscript-expr)
    CHECK_ELEMENTS(e, int, 2, 3);
    CHECK_ELEMENTS(a, int, 9, 2);
}

TEST_CASE("updating a vector from itself copies nothing and runs at once") {
    gpu::vector<float> x{1, 2}, y{10, 20};
    const Meter meter;
    x = x + y;
    x += y;
    x = (x + y) * 2 - gpu::abs(x);
    x += x * x - gpu::abs2(x);
    CHECK(meter.kernels() == 4);
    CHECK(meter.allocations() == 0);
    CHECK_ELEMENTS(x, float, 41, 82);
}

TEST_CASE("only what an expression reads is copied, and only once") {
    gpu::vector<int> v = gpu::iota<int>(10000);
    const auto ends = v.slice(0, 2) + v.slice(9998, 2);
    const Meter meter;
    v.slice(100, 100) = 0;
    CHECK(meter.bytes() == 0);
    v = 1;
    v = 2;
    CHECK(meter.bytes() == 4 * sizeof(int));
    CHECK_ELEMENTS(ends, int, 9998, 10000);
}

TEST_CASE("a statement is one kernel and allocates only its output") {
    const gpu::vector<u8> bytes = gpu::iota<u8>(large_size());
    const gpu::vector<double> reals = gpu::iota<double>(large_size());
    const Meter meter;
    const gpu::vector<float> y =
        gpu::where(bytes > 9, gpu::exp(-0.5F * bytes) * gpu::reverse(reals), reals / 3) +
        gpu::iota(bytes.size());
    CHECK(meter.kernels() == 1);
    CHECK(meter.allocations() == 1);
    CHECK(y[3] == 4);
}

TEST_CASE("a subexpression used twice is computed once") {
    const gpu::vector<u64> one{1};
    gpu::expr<u64> shared = one;
    for (int i = 0; i < 60; ++i) shared = shared + shared; // 2^60 additions as a tree
    const auto built_again = [&] {
        gpu::expr<u64> chain = one;
        for (int i = 0; i < 100; ++i) chain += i;
        return chain;
    };
    gpu::expr<u64> copies = shared;
    for (int i = 0; i < 20; ++i) copies += built_again();
    const Meter meter;
    CHECK_ELEMENTS(copies, u64, (u64{1} << 60) + u64{20} * 4951);
    CHECK(meter.kernels() == 1);
}

TEST_CASE("an expression of 100,000 nodes built in a loop works") {
    const gpu::vector<int> v{1, 2, 3};
    gpu::expr<int> e = v;
    for (int i = 0; i < 100'000; ++i) e = i % 2 == 0 ? e + v : e - 1;
    CHECK_ELEMENTS(e, int, 1, 50'002, 100'003);
}

TEST_CASE("a program with many values waiting at once is split, and can run in place") {
    const JitScope interpreting(gpu::jit_mode::off);
    constexpr u32 terms = 700;
    const std::size_t size = large_size() + 1;
    gpu::vector<u32> v = gpu::iota<u32>(size);
    {
        std::vector<gpu::expr<u32>> waiting;
        gpu::expr<u32> total = gpu::iota<u32>(size);
        for (u32 k = 1; k <= terms; ++k) total += waiting.emplace_back(v * k);
        for (; !waiting.empty(); waiting.pop_back()) total += waiting.back();
        const Meter meter;
        v = std::move(total);
        CHECK(meter.kernels() > 1);
        // The temporaries, and a spare copy unless one chunk holds every element.
        CHECK(meter.allocations() == (is_simulated() ? 1 : 2));
    }
    CHECK(v.to_host() == table<u32>(size, [](auto i) { return i * (1 + terms * (terms + 1)); }));
}

TEST_CASE("adding fresh vectors in a loop does not pile them up") {
    const auto check = [](auto sum, i64 most_vectors) {
        const Meter meter;
        i64 peak = 0;
        for (int round = 0; round < 1000; ++round) {
            const gpu::vector<int> fresh(256, round);
            sum += fresh;
            peak = std::max(peak, meter.bytes());
        }
        CHECK(peak <= most_vectors * 1024);
        CHECK(sum[255] == 499'500);
    };
    check(gpu::vector<int>(256), 1);
    check(gpu::full(256, 0), 10);
}

TEST_CASE("a scalar joins expressions, and waits only when it is read") {
    const gpu::scalar<double> half = 0.5;
    gpu::scalar total = half * 3 + 1;
    const auto before = total * gpu::vector<double>{1, 2};
    total += half;
    CHECK_ELEMENTS(before, double, 2.5, 5);
    CHECK_ELEMENTS(gpu::full(2, total), double, 3, 3);
    CHECK_ELEMENTS((gpu::vector<double>{1, 6} / gpu::where(total != 0, total, 1.0) * 3), double, 1,
                   6);
    const double read = total;
    CHECK(read == 3);
    CHECK(static_cast<bool>(total < 4));
    CHECK(gpu::scalar<int>().get() == 0);
    CHECK(gpu::scalar(total).get() == 3);
}

TEST_CASE("equal compares whole vectors") {
    for (const int size : {1, 2, 7, 1000}) {
        const gpu::vector<int> v = gpu::iota<int>(size);
        CHECK(gpu::equal(v, gpu::iota<double>(size)).get());
        for (const int place : {0, size / 2, size - 1})
            CHECK_FALSE(gpu::equal(v, v + (v == place)).get());
        CHECK_FALSE(gpu::equal(v, gpu::iota<int>(size + 1)).get());
    }
    CHECK_FALSE(gpu::equal(gpu::full(1, test::nan), gpu::full(1, test::nan)).get());
}

TEST_CASE("sixteen threads read the same vectors, and another destroys their results") {
    const std::size_t size = large_size();
    const gpu::vector<int> a = gpu::iota<int>(size), b(size, 5);
    std::vector<gpu::vector<int>> results(16), sums(16);
    {
        std::latch start(16);
        std::vector<std::jthread> threads;
        for (int index = 0; index < 16; ++index)
            threads.emplace_back([&, index] {
                start.arrive_and_wait();
                sums[index] = a + b;
                for (int round = 0; round < 20; ++round)
                    results[index] = round % 2 == 0 ? a.slice(0, 9) * 2 + index : a + b + index;
            });
    }
    for (int index = 0; index < 16; ++index)
        CHECK(results[index].to_host() == table<int>(size, [&](auto i) { return i + 5 + index; }));
    for (const gpu::vector<int>& sum : sums)
        CHECK(sum.to_host() == table<int>(size, [](auto i) { return i + 5; }));
    std::jthread([&] { results.clear(), sums.clear(); }).join();
}

TEST_CASE("one thread evaluates an expression while another writes its operand") {
    for (int round = 0; round < 50; ++round) {
        gpu::vector<int> v(5000, round);
        const auto e = v + 1;
        const std::jthread writer([&] { v = -1; });
        CHECK(e.to_host() == std::vector<int>(5000, round + 1));
    }
}
