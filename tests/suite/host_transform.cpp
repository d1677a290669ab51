#include "support/check.hpp"

#include <array>
#include <numeric>
#include <random>
#include <span>
#include <thread>

using namespace test;

namespace {

/// Round the sizes at which a job gains a second chunk or thread, and one of many chunks.
std::vector<std::size_t> sizes() {
    std::vector<std::size_t> all{0,    1,    5,      255,    256,    257,
                                 1024, 1025, 43'776, 43'777, 87'552, 87'553};
    all.push_back(is_simulated() ? 700'003 : 9'000'011);
    return all;
}

std::size_t many_chunks() { return sizes().back(); }

template <class T> void check_add(gpuvec_status (*add)(const T*, const T*, T*, u64)) {
    for (const std::size_t size : sizes()) {
        CAPTURE(size);
        const auto a = table<T>(size, [](std::size_t i) { return i; });
        const auto b = table<T>(size, [](std::size_t i) { return i % 7; });
        auto expected = table<T>(size, [](std::size_t i) { return i + i % 7; });
        expected.push_back(-1);
        std::vector<T> out(size + 1, -1);
        REQUIRE(add(a.data(), b.data(), out.data(), size) == GPUVEC_OK);
        CHECK(out == expected);
    }
}

} // namespace

TEST_CASE("the host-array functions add every element, and write nothing past the end") {
    check_add(gpuvec_add_i32);
    check_add(gpuvec_add_i64);
    check_add(gpuvec_add_f32);
    check_add(gpuvec_add_f64);
}

TEST_CASE("the host-array functions wrap, keep 64 bits, and take nothing with null pointers") {
    std::array<int, 1> narrow{INT32_MAX};
    CHECK(gpuvec_add_i32(narrow.data(), narrow.data(), narrow.data(), 1) == GPUVEC_OK);
    CHECK(narrow[0] == -2);
    std::array<i64, 2> wide{9007199254740992, 1};
    CHECK(gpuvec_add_i64(wide.data(), &wide[1], wide.data(), 1) == GPUVEC_OK);
    CHECK(wide[0] == 9007199254740993);
    CHECK(gpuvec_add_f32(nullptr, nullptr, nullptr, 0) == GPUVEC_OK);
}

TEST_CASE("host_transform takes ranges of mixed types, and follows the rules of expressions") {
    for (const std::size_t size : sizes()) {
        CAPTURE(size);
        const auto bytes = table<u8>(size, [](std::size_t i) { return i * 7; });
        const auto weights = table<double>(size, [](std::size_t i) { return i % 5; });
        std::vector<i16> out(size);
        int calls = 0;
        const auto formula = [&](auto byte, const auto& weight) {
            ++calls;
            return gpu::saturate<i16>(byte * weight * 40 - 9);
        };
        gpu::host_transform(out, formula, bytes, std::span(weights));
        CHECK(calls == 1);
        CHECK(out == table<i16>(size, [](std::size_t i) {
                  return std::min<i64>(static_cast<i64>(i * 7 % 256 * (i % 5)) * 40 - 9, 32767);
              }));
    }
}

TEST_CASE("host_transform sees whole positions, and vectors and scalars that it captures") {
    const std::size_t size = many_chunks();
    const std::vector<int> ones(size, 1);
    gpu::vector<int> resident = gpu::iota<int>(size);
    resident *= 3; // still queued when the pipeline starts
    const gpu::scalar<int> hundred(100);
    std::vector<int> out(size);
    gpu::host_transform(
        out,
        [&](auto x) { return x + gpu::iota<int>(x.size()) + gpu::reverse(resident) + hundred; },
        ones);
    CHECK(out == table<int>(size, [&](std::size_t i) { return 101 + i + 3 * (size - 1 - i); }));
}

TEST_CASE("host_transform copies, fills, and takes no inputs, repeated ones and unused ones") {
    for (const std::size_t size : {std::size_t{3}, many_chunks()}) {
        const auto in = table<int>(size, [](std::size_t i) { return i; });
        std::vector<int> out(size);
        gpu::host_transform(out, [](auto x) { return x; }, in);
        CHECK(out == in);
        gpu::host_transform(out, [](auto x, auto, auto z) { return x - z; }, in, out, in);
        CHECK(out == std::vector<int>(size, 0));
        gpu::host_transform(out, [&] { return gpu::iota<int>(size); });
        CHECK(out == in);
        gpu::host_transform(out, [] { return gpu::scalar<int>(7); });
        CHECK(out == std::vector<int>(size, 7));
    }
    const int plain[] = {1, 2, 3}; // NOLINT(*-avoid-c-arrays)
    std::array<bool, 3> mask{};
    gpu::host_transform(mask, [](auto x) { return x != 2; }, plain);
    CHECK(mask == std::array{true, false, true});
}

TEST_CASE("host_transform's output may overlap its inputs, as if they were read first") {
    std::mt19937 random(7); // NOLINT(*-random-generator-seed, cert-*)
    for (const std::size_t size : {std::size_t{9}, std::size_t{1025}, many_chunks()}) {
        for (int round = 0; round < 6; ++round) {
            const std::size_t a = random() % 3, b = random() % 3, to = round < 2 ? a : random() % 3;
            CAPTURE(size);
            CAPTURE(round);
            auto memory = table<int>(size + 2, [](std::size_t i) { return i; });
            std::vector<int> expected = memory;
            for (std::size_t i = 0; i < size; ++i) expected[to + i] = memory[a + i] + memory[b + i];
            REQUIRE(gpuvec_add_i32(&memory[a], &memory[b], &memory[to], size) == GPUVEC_OK);
            CHECK(memory == expected);
        }
    }
    std::vector<int> widened(many_chunks());
    const std::span bytes(reinterpret_cast<u8*>(widened.data()), widened.size());
    std::iota(bytes.begin(), bytes.end(), u8{});
    gpu::host_transform(widened, [](auto x) { return x + 1; }, bytes);
    CHECK(widened == table<int>(widened.size(), [](std::size_t i) { return i % 256 + 1; }));
}

TEST_CASE("host_transform takes a formula too long for one kernel, that owns many vectors") {
    const std::size_t size = is_simulated() ? 40'000 : 300'000;
    const auto in = table<int>(size, [](std::size_t i) { return i; });
    std::vector<int> out(size);
    const auto formula = [&](gpu::expr<int> sum) {
        for (int round = 0; round < 20; ++round) sum += gpu::vector<int>(size, 1);
        for (int round = 1; round <= 600; ++round) sum += round;
        return sum;
    };
    gpu::host_transform(out, formula, in);
    CHECK(out == table<int>(size, [](std::size_t i) { return i + 20 + 180'300; }));
}

TEST_CASE("host_transform refuses what it cannot do, and leaves the output alone") {
    const std::vector<int> three{1, 2, 3}, two{1, 2};
    std::vector<int> out{7, 7, 7};
    const auto same = [](auto x) { return x; };
    CHECK_ERROR(gpu::host_transform(out, same, two), size_mismatch,
                "has 3 elements and an input 2");
    CHECK_ERROR(gpu::host_transform(
                    out, [](auto x, auto y) { return x + y; }, three, two),
                size_mismatch, "3 and 2");
    CHECK_ERROR(gpu::host_transform(out, [] { return gpu::iota<int>(4); }), size_mismatch,
                "value 4");
    CHECK_ERROR(gpu::host_transform(
                    out, [](auto x) { return x - x[0]; }, three),
                invalid_argument, "element by element");
    CHECK_ERROR(gpu::host_transform(
                    out, [](auto x) { return gpu::reverse(x); }, three),
                invalid_argument, "element by element");
    CHECK(out == std::vector{7, 7, 7});

    gpu::expr<int> escaped;
    gpu::host_transform(out, [&](auto x) { return escaped = x * 2; }, three);
    CHECK_ERROR(escaped.to_host(), invalid_argument, "host_transform");
    CHECK_ERROR(gpu::host_transform(
                    out, [&](auto x) { return x + escaped; }, three),
                invalid_argument, "host_transform");
    CHECK(out == std::vector{2, 4, 6});
}

TEST_CASE("several threads run host_transform at once") {
    std::array<std::vector<int>, 4> results;
    const auto in = table<int>(many_chunks() / 2, [](std::size_t i) { return i; });
    {
        std::vector<std::jthread> threads;
        for (int factor = 0; std::vector<int> & out : results)
            threads.emplace_back([&, by = factor++] {
                out.resize(in.size());
                gpu::host_transform(out, [&](auto x) { return x * by; }, in);
            });
    }
    for (std::size_t by = 0; by < results.size(); ++by)
        CHECK(results[by] == table<int>(in.size(), [&](std::size_t i) { return i * by; }));
}
