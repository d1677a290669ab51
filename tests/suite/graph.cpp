#include "support/check.hpp"
#include "support/column.hpp"
#include "support/programs.hpp"

#include <gpu/fft.hpp>
#include <gpu/linalg.hpp>

#include <array>
#include <cstring>
#include <span>
#include <thread>

using namespace test;

TEST_CASE("a graph runs nothing until it is replayed, and then reads what its vectors hold") {
    for (const std::size_t size : {std::size_t{3}, large_size()}) {
        gpu::vector<int> x = gpu::iota<int>(size), y(size, 1);
        gpu::scalar<i64> total;
        gpu::graph step([&] {
            y = 2 * y + x;
            total = gpu::sum(y - x);
        });
        CHECK(y.to_host() == std::vector<int>(size, 1));
        step.replay();
        step.replay();
        CHECK(y.to_host() == table<int>(size, [](auto i) { return 3 * i + 4; }));
        x = y = 5;
        step.replay();
        CHECK(total.get() == 10 * static_cast<i64>(size));
    }
}

TEST_CASE("replays of a graph allocate nothing") {
    const JitScope off(gpu::jit_mode::off); // changing over to specialised kernels takes scratch
    for (const std::size_t size : {std::size_t{3}, large_size()}) {
        gpu::vector<int> x(size, 1);
        gpu::scalar<i64> total;
        gpu::graph step([&] {
            x = 2 * x + 1;
            total = gpu::sum(x - 1);
        });
        const Meter meter;
        step.replay();
        step.replay();
        CHECK(meter.allocations() == 0);
        CHECK(total.get() == 6 * static_cast<i64>(size));
    }
}

TEST_CASE("scalars carry values into a graph, and from one replay to the next") {
    gpu::vector<double> x{1, 2};
    gpu::scalar<double> rate = 1.0, time = 0.0, earlier = gpu::sum(x);
    gpu::graph step([&] {
        gpu::scalar<double> local = 10.0;
        local = local + earlier;
        x += rate * local;
        time += rate;
        earlier = gpu::max(x);
    });
    step.replay();
    const gpu::scalar<double> first = earlier;
    rate = 2.0;
    step.replay();
    CHECK_ELEMENTS(x, double, 64, 65);
    CHECK(time.get() == 3);
    CHECK(first.get() == 15);
    CHECK(earlier.get() == 65);
}

TEST_CASE("an algorithm's result is written where the graph found the vector") {
    gpu::vector<int> x{3, 1, 2}, order, offsets{0, 1, 3};
    gpu::vector<i64> sums;
    gpu::matrix<int> m{{1, 2}, {3, 4}};
    gpu::graph step([&] {
        gpu::sort(x, gpu::descending);
        x = gpu::inclusive_scan<int>(x);
        order = gpu::gather(x, gpu::argsort(x));
        sums = gpu::segment_sum(x, offsets);
        m = gpu::transpose(m) + gpu::cast<int>(gpu::sum(m, gpu::per_row));
    });
    step.replay();
    step.replay();
    CHECK_ELEMENTS(x, int, 6, 11, 14);
    CHECK_ELEMENTS(order, int, 6, 11, 14);
    CHECK_ELEMENTS(sums, i64, 6, 25);
    CHECK_ELEMENTS(m, int, 14, 19, 26, 31);
}

TEST_CASE_TEMPLATE("a copy in a graph keeps every bit", T, std::uint8_t, gpu::half, float, double,
                   std::complex<double>) {
    for (const std::size_t size : {std::size_t{1}, large_size()}) {
        Random random{size};
        const auto bytes = table<std::uint8_t>(size * sizeof(T), [&](auto) { return random(); });
        std::vector<T> values(size);
        std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
        gpu::vector<T> from = values, to(size);
        gpu::graph([&] { to = from; }).replay();
        CHECK(std::memcmp(to.to_host().data(), bytes.data(), bytes.size()) == 0);
    }
}

TEST_CASE("expressions keep their values across recordings and replays") {
    gpu::vector<int> x{1, 2}, y(2);
    const auto before = x * 10;
    gpu::graph step([&] {
        const auto old = x + 100;
        x = x * 2;
        y = old + before;
    });
    CHECK_ELEMENTS(before, int, 10, 20);
    step.replay();
    const auto between = x + 0;
    step.replay();
    CHECK_ELEMENTS(y, int, 112, 124);
    CHECK_ELEMENTS(before, int, 10, 20);
    CHECK_ELEMENTS(between, int, 2, 4);
}

TEST_CASE("a graph keeps its buffers alive, reuses its temporaries, and lets all go with itself") {
    const Meter meter;
    {
        gpu::vector<int> sum(1000);
        gpu::graph step;
        step.replay();
        {
            const gpu::vector<int> addend(1000, 1);
            step = gpu::graph([&] {
                for (int i = 0; i < 50; ++i) sum += gpu::vector<int>(addend * i);
            });
        }
        const gpu::vector<int> successor(1000, -1);
        CHECK(meter.bytes() == 4 * 4000);
        step.replay();
        CHECK(sum.to_host() == std::vector<int>(1000, 1225));
    }
    CHECK(meter.bytes() == 0);
}

TEST_CASE("loops, long expressions and bad indices work in a graph as they do outside") {
    gpu::vector<int> x{1, 2}, places{0, 1};
    gpu::graph step([&] {
        gpu::expr<int> sum =
            gpu::loop(3, gpu::gather(x, places), [](auto, auto s) { return s * 2; });
        for (int i = 0; i < 1500; ++i) sum = sum + x;
        x = std::move(sum);
    });
    step.replay();
    CHECK_ELEMENTS(x, int, 1508, 3016);
    places = 2;
    step.replay();
    CHECK_ERROR(gpu::synchronize(), out_of_range, "index 2");
}

TEST_CASE("a graph can call the libraries" * doctest::test_suite("libraries")) {
    gpu::matrix<double> m{{1, 1}, {1, 0}};
    gpu::vector<double> bins;
    gpu::graph step([&] {
        m = gpu::matmul(m, m);
        bins = gpu::real(gpu::fft(m.row(0) + 1));
    });
    step.replay();
    step.replay();
    CHECK_ELEMENTS(m, double, 5, 3, 3, 2);
    CHECK_ELEMENTS(bins, double, 10, 2);
}

TEST_CASE("whatever waits is refused while recording, and the device stays usable") {
    gpu::vector<int> x{1, 2};
    gpu::graph other([&] { x += 1; });
    const auto refuses = [&](const auto& statement, const char* action) {
        const auto after_work = [&] {
            x *= 100;
            statement();
        };
        CHECK_ERROR(gpu::graph(after_work), invalid_argument, action);
        CHECK_ERROR(gpu::graph(after_work), invalid_argument, "while a gpu::graph is recording");
    };
    refuses([&] { return x.to_host(); }, "reading a value");
    refuses([&] { return gpu::sum(x).get(); }, "reading a value");
    refuses([&] { return gpu::select(x > 1, x); }, "results size themselves");
    refuses([&] { x = {3, 4}; }, "uploading");
    refuses([&] { gpu::synchronize(); }, "gpu::synchronize");
    refuses([&] { other.replay(); }, "replaying");
    refuses([&] { return gpu::graph([] {}); }, "recording or precompiling");
    other.replay();
    CHECK_ELEMENTS(x, int, 2, 3);
    CHECK(gpuvec_graph_end(nullptr) == GPUVEC_INVALID_ARGUMENT);
    CHECK(gpuvec_graph_replay(nullptr) == GPUVEC_INVALID_ARGUMENT);
}

TEST_CASE("a graph refuses work on another device" * doctest::test_suite("gpu")) {
    gpu::vector<int> on_cpu = gpu::iota<int>(2).to(gpu::device::cpu());
    CHECK_ERROR(gpu::graph([&] { on_cpu += 1; }), invalid_argument, "within a gpu::device_scope");
}

TEST_CASE("threads that have recorded may end at any time") {
    std::vector<int> results(200);
    for (std::size_t first = 0; first < results.size(); first += 4) {
        std::vector<std::jthread> threads;
        for (int& result : std::span(results).subspan(first, 4))
            threads.emplace_back([&result] {
                gpu::scalar<int> count = 0;
                gpu::graph([&count] { count += 1; }).replay();
                result = count.get();
            });
    }
    CHECK(results == std::vector<int>(results.size(), 1));
}

TEST_CASE("one thread's recording leaves other threads' work alone") {
    const auto count = [](bool records, std::vector<int>& result) {
        gpu::vector<int> x(100);
        for (int round = 0; round < 20; ++round) {
            const auto work = [&] { x += gpu::cast<int>(gpu::sum(x * 0 + 1)); };
            if (records) gpu::graph(work).replay();
            else work();
        }
        result = x.to_host();
    };
    std::array<std::vector<int>, 3> results;
    {
        const std::jthread first(count, true, std::ref(results[0])),
            second(count, true, std::ref(results[1]));
        count(false, results[2]);
    }
    for (const auto& result : results) CHECK(result == std::vector<int>(100, 2000));
}
