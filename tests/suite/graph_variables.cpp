// What graphs do with the variables of their statements. graph_rule.cpp has the general rule.
#include "support/c_calls.hpp"
#include "support/check.hpp"

#include <deque>
#include <stdexcept>
#include <thread>

using namespace test;

namespace {

void replay(gpu::graph&& graph, int times) {
    for (int round = 0; round < times; ++round) graph.replay();
}

struct Simulation {
    gpu::vector<int> x{0, 0};
    gpu::scalar<int> step = 1;
    gpu::graph advance{[this] { x += step; }};
};

Simulation moved_simulation() {
    std::deque<Simulation> made(1);
    return std::move(made.front());
}

} // namespace

TEST_CASE("swaps and rotations are made again in each replay") {
    for (const std::size_t size : {std::size_t{1}, large_size()}) {
        gpu::vector<int> a(size), b(size), c(size);
        SUBCASE("once") {
            replay(gpu::graph([&] {
                       b = a + 1;
                       swap(a, b);
                   }),
                   10);
            CHECK(a.to_host() == std::vector<int>(size, 10));
            CHECK(b.to_host() == std::vector<int>(size, 9));
        }
        SUBCASE("twice, with a local") {
            const auto step = [&] {
                gpu::vector<int> next = a + 1;
                std::swap(a, next);
            };
            replay(gpu::graph([&] {
                       step();
                       step();
                   }),
                   10);
            CHECK(a.to_host() == std::vector<int>(size, 20));
        }
        SUBCASE("of three") {
            b = 1;
            replay(gpu::graph([&] {
                       c = a + b;
                       swap(a, b);
                       swap(b, c);
                   }),
                   10);
            CHECK(a.to_host() == std::vector<int>(size, 55));
            CHECK(b.to_host() == std::vector<int>(size, 89));
        }
    }
    gpu::matrix<int> m(2, 2), next(2, 2);
    replay(gpu::graph([&] {
               next = m + 1;
               swap(m, next);
           }),
           3);
    CHECK_ELEMENTS(m, int, 3, 3, 3, 3);
}

TEST_CASE("an even number of swaps costs a graph nothing") {
    gpu::vector<int> a(4), b(4);
    gpu::graph twice([&] {
        for (int i = 0; i < 2; ++i) {
            b = a + 1;
            swap(a, b);
        }
    });
    const Meter meter;
    twice.replay();
    CHECK(meter.kernels() == 2);
}

TEST_CASE("precompiling, and a recording that throws, leave every variable as it was") {
    gpu::vector<int> u{1, 2}, grown{3}, fresh;
    gpu::scalar<int> count = 4;
    gpu::rng random(1);
    const auto statements = [&] {
        gpu::vector<int> next = u + random.integers<int>(2, 0, 9);
        swap(u, next);
        grown = gpu::concat(grown, u);
        fresh = u * 2;
        count += 1;
    };
    SUBCASE("precompile") { gpu::precompile(statements); }
    SUBCASE("an exception") {
        CHECK_THROWS_AS(gpu::graph([&] {
                            statements();
                            throw std::domain_error("stop");
                        }),
                        std::domain_error);
    }
    SUBCASE("a refusal") {
        CHECK_ERROR(gpu::graph(statements), invalid_argument, "change its size");
    }
    CHECK_ELEMENTS(u, int, 1, 2);
    CHECK_ELEMENTS(grown, int, 3);
    CHECK(fresh.empty());
    CHECK(count.get() == 4);
    CHECK(random.position() == 0);
}

TEST_CASE("precompiling copies none of the operands") {
    const gpu::vector<int> x(1000);
    const auto formula = x * 2;
    const Meter meter;
    gpu::precompile(formula);
    CHECK(meter.bytes() == 0);
}

TEST_CASE("an expression from before a recording is the same in every replay") {
    gpu::vector<int> x{1, 2}, y;
    auto twice = x * 2;
    gpu::graph step([&] {
        y = twice;
        x += 1;
    });
    step.replay();
    x = 50;
    step.replay();
    CHECK_ELEMENTS(y, int, 2, 4);
    CHECK_ELEMENTS(twice, int, 2, 4);
    twice = x * 3;
    CHECK_ERROR(step.replay(), invalid_argument, "has been assigned or moved");
    CHECK_ERROR(gpu::graph([&] { twice = twice + 1; }), invalid_argument, "keep it in a vector");
}

TEST_CASE("copies of a recorded scalar keep their values") {
    gpu::vector<int> x{1, 2};
    gpu::scalar<i64> outer;
    std::vector<gpu::scalar<i64>> made, copies;
    gpu::graph step([&] {
        x += 1;
        outer = gpu::sum(x);
        made.push_back(gpu::sum(x * 10));
    });
    for (int round = 0; round < 3; ++round) {
        step.replay();
        copies.insert(copies.end(), {outer, made[0]});
    }
    CHECK(std::vector<i64>(copies.begin(), copies.end()) == std::vector<i64>{5, 50, 7, 70, 9, 90});
}

TEST_CASE("a replay is refused once a variable has left its storage, and runs when it is back") {
    gpu::vector<int> a{1}, b{2};
    gpu::scalar<int> s = 10, t = 20;
    gpu::graph step([&] { a += b * s + t; });
    const auto is_refused = [&step] {
        CHECK_ERROR(step.replay(), invalid_argument, "record the graph again");
    };
    SUBCASE("grown") {
        a.resize(100);
        is_refused();
    }
    SUBCASE("moved into") {
        gpu::vector<int> other{5};
        a = std::move(other);
        is_refused();
    }
    SUBCASE("moved from") {
        const gpu::vector<int> other = std::move(b);
        is_refused();
    }
    SUBCASE("swapped") {
        std::swap(a, b);
        is_refused();
        swap(a, b);
        std::swap(s, t);
        is_refused();
        std::swap(s, t);
        step.replay();
        CHECK_ELEMENTS(a, int, 41);
    }
}

TEST_CASE("a graph follows variables that are moved and then destroyed") {
    Simulation simulation = moved_simulation();
    simulation.advance.replay();
    simulation = moved_simulation();
    simulation.step = 5;
    simulation.advance.replay();
    CHECK_ELEMENTS(simulation.x, int, 5, 5);
    simulation.x.resize(3);
    CHECK_ERROR(simulation.advance.replay(), invalid_argument, "has been resized");
}

TEST_CASE("a swap that a view would notice is refused") {
    gpu::vector<int> a{1, 2}, b{3, 4};
    gpu::graph step([&] { swap(a, b); });
    const gpu::view<int> first = a.slice(0, 1);
    CHECK_ERROR(step.replay(), invalid_argument, "has a view");
    CHECK_ERROR(gpu::graph([&] { swap(a, b); }), invalid_argument, "has a view");
}

TEST_CASE("a result cannot be read before the first replay") {
    const gpu::vector<int> x{1, 2};
    gpu::vector<int> y;
    gpu::graph step([&] { y = x * 2; });
    CHECK(y.size() == 2);
    for (int time = 0; time < 2; ++time)
        CHECK_ERROR((y + 1).to_host(), invalid_argument, "has not been replayed yet");
    step.replay();
    CHECK_ELEMENTS(y, int, 2, 4);
}

TEST_CASE("a recording that its thread leaves open is discarded") {
    gpu::vector<int> x{1, 2}, y;
    gpu::scalar<i64> total = gpu::sum(x);
    std::jthread([&] {
        succeed(gpuvec_graph_begin());
        y = x + 1;
        x *= 2;
        static_cast<void>(gpu::sum(x)); // which is still deferred when the thread ends
    }).join();
    CHECK(y.empty());
    x += total;
    CHECK_ELEMENTS(x, int, 4, 5);
}

TEST_CASE("from C, a reduction that outlives its recording is the latest replay's") {
    gpu::vector<int> x{1, 2};
    const gpuvec_operand values = gpu::detail::to_operand(x);
    gpuvec_operand total{GPUVEC_OPERAND_EXPR, GPUVEC_I64, {}};
    gpuvec_expr* handle = nullptr;
    gpuvec_graph* graph = nullptr;
    succeed(gpuvec_graph_begin());
    succeed(gpuvec_reduce(GPUVEC_REDUCE_SUM, GPUVEC_I64, &values, &handle));
    succeed(gpuvec_graph_end(&graph));
    total.as.expr = handle;
    for (const int value : {3, 4}) {
        x = value;
        succeed(gpuvec_graph_replay(graph));
        i64 found = 0;
        succeed(gpuvec_read(&total, 0, 1, &found));
        CHECK(found == 2 * value);
    }
    succeed(gpuvec_expr_release(handle));
    succeed(gpuvec_graph_destroy(graph));
}
