// Mistakes and failures, each of which every rank must hear of. Later calls still work.
#include "ranks.hpp"

using namespace test;

namespace {

void check_still_in_step() { CHECK(cube_of(scattered(5), {5, 1, 1}).to_host() == scattered(5)); }

std::string last_rank() { return "rank " + std::to_string(ranks() - 1); }

} // namespace

TEST_CASE("shapes that differ are refused, on ranks with no rows too") {
    Cube a(MPI_COMM_WORLD, {2, 2, 3});
    const Cube longer(MPI_COMM_WORLD, {3, 2, 3}), wider(MPI_COMM_WORLD, {2, 2, 4});
    CHECK_ERROR(a + longer, size_mismatch, "2 x 2 x 3 and 3 x 2 x 3");
    CHECK_ERROR(a = longer, size_mismatch, "2 x 2 x 3 and 3 x 2 x 3");
    CHECK_ERROR(a + wider, size_mismatch, "2 x 2 x 3 and 2 x 2 x 4");
    CHECK_ERROR(a = wider, size_mismatch, "2 x 2 x 3 and 2 x 2 x 4");
    CHECK_ERROR(a += gpu::full(wider.shape(), 1.0), size_mismatch, "2 x 2 x 3 and 2 x 2 x 4");
    CHECK_ERROR(a = gpu::full(longer.shape(), 1.0), size_mismatch, "3 x 2 x 3");
    CHECK_ERROR(a.scatter(gpu::full(wider.shape(), 1.0)), size_mismatch, "2 x 2 x 4");
    CHECK_ERROR(a.gather(ranks()), invalid_argument, "there is no rank");
    CHECK_ERROR(Cube(MPI_COMM_WORLD, {-1, 1, 1}, 1), limit_exceeded, "negative");
    check_still_in_step();
}

TEST_CASE("a halo that is wider than a share is refused") {
    CHECK_ERROR(Cube(MPI_COMM_WORLD, {3 * ranks() - 1, 1, 1}, 3), invalid_argument,
                "a halo of 3 rows is wider than the smallest share, which has 2");
    CHECK_ERROR(Cube(MPI_COMM_WORLD, {0, 1, 1}, -1), invalid_argument, "the halo is negative");
    check_still_in_step();
}

TEST_CASE("an array lives on its own communicator, and may outlive it") {
    MPI_Comm half = MPI_COMM_NULL;
    CHECK_ERROR(Cube(half, {4, 1, 1}), invalid_argument, "MPI_COMM_NULL");
    MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, 0, &half);
    Cube ours(half, {4, 1, 1});
    MPI_Comm_free(&half);
    ours = own_rank() % 2;
    CHECK(ours.to_host() == std::vector<double>(4, own_rank() % 2));
    CHECK_ERROR(ours + Cube(MPI_COMM_WORLD, {4, 1, 1}), invalid_argument,
                "different communicators");
}

TEST_CASE("a rank that runs out of memory tells the others") {
    const gpu::device device = gpu::default_device();
    const Cube x(MPI_COMM_WORLD, {8, 4, 4});
    if (is_last_rank()) device.set_memory_limit(0);
    CHECK_ERROR(Cube(MPI_COMM_WORLD, {8, 4, 4}), out_of_memory, "out of memory");
    CHECK_ERROR(gpu::sum(x, gpu::along(0)), out_of_memory, "out of memory");
    CHECK_ERROR(gpu::inclusive_scan(x, gpu::along(0)), out_of_memory, "out of memory");
    CHECK_ERROR(x.gather(ranks() - 1), out_of_memory, "out of memory");
    device.set_memory_limit(gpu::no_memory_limit);
    check_still_in_step();
}

TEST_CASE("so does one whose work throws during an exchange, or makes a collective call") {
    Cube x(MPI_COMM_WORLD, {16, 1, large_size() / 8}, 1);
    for (const int failing_call : {1, 2}) {
        int calls = 0;
        const auto work = [&](std::size_t, std::size_t) {
            if (is_last_rank() && ++calls == failing_call) throw std::logic_error("ours");
        };
        if (is_last_rank())
            CHECK_THROWS_AS(x.exchange(gpu::boundary::wrap, work), std::logic_error);
        else
            CHECK_ERROR(x.exchange(gpu::boundary::wrap, work), invalid_argument,
                        last_rank() + " failed: ours");
    }
    CHECK_ERROR(x.exchange([&](std::size_t, std::size_t) { x.exchange(); }), invalid_argument,
                "can make no collective call");
    check_still_in_step();
}

TEST_CASE("no rank gets a sum of elements that came from a bad index") {
    Cube x(MPI_COMM_WORLD, {4, 1, 1});
    if (ranks() > 1 && x.transport() == std::string("NCCL")) return; // it never waits
    const gpu::array<double, 3> source(gpu::shape{1, 1, 1});
    const gpu::vector<int> index{is_last_rank() ? 1 : 0};
    x.local() = gpu::take(source, index, 0);
    CHECK_ERROR(gpu::sum(x).get(), out_of_range, "index");
    check_still_in_step();
}

TEST_CASE("a graph refuses a collective call") {
    Cube x(MPI_COMM_WORLD, {4, 1, 1}, 1);
    CHECK_ERROR(gpu::graph([&] { x.exchange(); }), invalid_argument, "a graph cannot replay");
}

TEST_CASE("ranks that make different calls are told which") {
    Cube x(MPI_COMM_WORLD, {4, 1, 1}, 1);
    if (ranks() > 1) {
        CHECK_ERROR(Cube(MPI_COMM_WORLD, {4, is_last_rank() ? 2 : 1, 1}), size_mismatch,
                    last_rank() + " calls gpu::sharded of 4 x 2 x 1");
        CHECK_ERROR(is_last_rank() ? x.exchange() : void(x.to_host()), invalid_argument,
                    last_rank() + " calls gpu::sharded::exchange");
    }
    check_still_in_step();
}

TEST_CASE("a rank that has missed a swap is found out") {
    if (ranks() == 1) return check_still_in_step();
    Cube u(MPI_COMM_WORLD, {4, 1, 1}, 1), made(MPI_COMM_WORLD, {4, 1, 1}, 1), copied = u;
    for (Cube* next : {&made, &copied}) {
        if (!is_last_rank()) swap(u, *next);
        CHECK_ERROR(u.exchange(), size_mismatch, "from array number");
        CHECK_ERROR(gpu::sum(u + 1), size_mismatch, "from array number");
        if (!is_last_rank()) swap(u, *next);
        u.exchange();
    }
    check_still_in_step();
}

TEST_CASE("a rank that gives up a communicator does not leave the others waiting") {
    MPI_Comm own = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &own);
    {
        Cube x(own, {4, 1, 1}, 1);
        if (!is_last_rank())
            CHECK_ERROR(x.exchange(), invalid_argument, last_rank() + " has called");
    }
    MPI_Comm_free(&own);
    check_still_in_step();
}
