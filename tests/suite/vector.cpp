#include "support/check.hpp"

#include <array>
#include <list>
#include <span>

using namespace test;

TEST_CASE("the first example prints its sum") {
    const gpu::vector<int> a{1, 2, 3, 4, 5}, b{10, 20, 30, 40, 50};
    const gpu::vector c = gpu::add(a, b);
    CHECK(printed(c) == "[11, 22, 33, 44, 55]");
}

TEST_CASE_TEMPLATE("add is right past one block, for every spelling of every type", T, char,
                   signed char, unsigned char, short, unsigned short, int, unsigned, long,
                   unsigned long, long long, unsigned long long, float, double) {
    for (const std::size_t size : {0, 1, 1024, 1025, (1 << 20) + 1}) {
        const gpu::vector<T> a(table<T>(size, [](auto i) { return i % 61; })),
            b(table<T>(size, [](auto i) { return i % 53; }));
        CHECK(gpu::add(a, b).to_host() ==
              table<decltype(T{} + T{})>(size, [](auto i) { return i % 61 + i % 53; }));
    }
}

TEST_CASE("a vector is constructed like a std::vector") {
    CHECK_ELEMENTS(gpu::vector<int>(), int, );
    CHECK_ELEMENTS(gpu::vector<int>(3), int, 0, 0, 0);
    CHECK_ELEMENTS(gpu::vector<int>(3, 7), int, 7, 7, 7);
    CHECK_ELEMENTS(gpu::vector<int>{5}, int, 5);
    CHECK_ELEMENTS(gpu::vector<bool>(2, true), bool, true, true);
    CHECK_ELEMENTS(gpu::vector(2, 1.5F), float, 1.5F, 1.5F);
    CHECK_ELEMENTS(gpu::vector{gpu::iota<int>(2)}, int, 0, 1);
    CHECK(gpu::vector<double>(9, gpu::uninitialized).size() == 9);
}

TEST_CASE("a vector is built from any host range or iterator pair") {
    const std::vector<int> host{1, 2, 3};
    const std::list<short> list{4, 5};
    const int plain[] = {6, 7}; // NOLINT(*-avoid-c-arrays)
    CHECK_ELEMENTS(gpu::vector(host), int, 1, 2, 3);
    CHECK_ELEMENTS(gpu::vector(std::span(host).subspan(1)), int, 2, 3);
    CHECK_ELEMENTS(gpu::vector(plain), int, 6, 7);
    CHECK_ELEMENTS(gpu::vector(std::array{0.5, 1.5}), double, 0.5, 1.5);
    CHECK_ELEMENTS(gpu::vector(host.begin(), host.end() - 1), int, 1, 2);
    CHECK_ELEMENTS(gpu::vector<int>(list.begin(), list.end()), int, 4, 5);
    CHECK_ELEMENTS(gpu::vector<float>(host), float, 1, 2, 3);
    CHECK_ELEMENTS(gpu::vector<long long>(std::vector<long>{-9}), long long, -9);
    CHECK_ELEMENTS(gpu::vector(std::vector{true, false, true}), bool, true, false, true);
}

TEST_CASE("copies are deep, and moves and swaps keep the storage") {
    static_assert(std::is_nothrow_move_constructible_v<gpu::vector<int>> &&
                  std::is_nothrow_move_assignable_v<gpu::vector<int>> &&
                  std::is_nothrow_swappable_v<gpu::vector<int>>);
    gpu::vector<int> a{1, 2}, copy = a, assigned{9, 9, 9};
    assigned = a;
    a[0] = 5;
    CHECK_ELEMENTS(copy, int, 1, 2);
    CHECK_ELEMENTS(assigned, int, 1, 2);

    const int* storage = a.data();
    const Meter meter;
    gpu::vector<int> moved = std::move(a);
    swap(moved, copy);
    assigned = std::move(copy);
    CHECK(assigned.data() == storage);
    CHECK(meter.kernels() + meter.allocations() == 0);
    assigned = std::as_const(assigned);
    CHECK_ELEMENTS(assigned, int, 5, 2);
}

TEST_CASE("resize, reserve, clear and assign behave as for a std::vector") {
    gpu::vector<int> v{1, 2, 3};
    v.resize(5);
    CHECK_ELEMENTS(v, int, 1, 2, 3, 0, 0);
    v.resize(2);
    v.resize(4, 8);
    CHECK_ELEMENTS(v, int, 1, 2, 8, 8);
    v.reserve(100);
    const int* storage = v.data();
    CHECK(v.capacity() >= 100);
    CHECK_ELEMENTS(v, int, 1, 2, 8, 8);
    v.clear();
    CHECK(v.empty());
    v.assign(3, 4);
    CHECK_ELEMENTS(v, int, 4, 4, 4);
    v.assign(std::vector{5, 6});
    CHECK_ELEMENTS(v, int, 5, 6);
    v = {7};
    CHECK_ELEMENTS(v, int, 7);
    v = gpu::iota<int>(2);
    CHECK(v.data() == storage);
    v.shrink_to_fit();
    CHECK(v.capacity() == 2);
    v = 3;
    CHECK_ELEMENTS(v, int, 3, 3);
}

TEST_CASE("growing one element at a time seldom allocates") {
    gpu::vector<int> v;
    const Meter meter;
    for (int size = 1; size <= 1000; ++size) v.resize(size, size - 1);
    CHECK(meter.allocations() < 25);
    CHECK(v.to_host() == table<int>(1000, [](auto i) { return i; }));
}

TEST_CASE("single elements are read and written") {
    gpu::vector<int> v{1, 2, 3};
    v[0] = v[2];
    v[1] += 9;
    CHECK(v[1]++ == 11);
    CHECK(--v[2] == 2);
    v[2] /= 0;
    const int second = v[1];
    CHECK(second == 12);
    CHECK(std::as_const(v)[0] == 3);
    CHECK_ELEMENTS(v, int, 3, 12, 0);
    CHECK_ELEMENTS(v * v[0], int, 9, 36, 0);
    CHECK(printed(v[1]) == "12");
    gpu::vector<bool> flags(2);
    flags[1] = true;
    CHECK_ELEMENTS(flags, bool, false, true);
}

TEST_CASE("copy_to fills a host range") {
    const gpu::vector<int> v{1, 2, 3};
    std::array<int, 5> host{};
    (v * 2).copy_to(std::span(host).subspan(1, 3));
    CHECK(host == std::array{0, 2, 4, 6, 0});
}

TEST_CASE("empty and moved-from vectors work everywhere, with no launch") {
    gpu::vector<float> source{1}, taken = std::move(source), made(0), fresh;
    const Meter meter;
    for (gpu::vector<float>* v : {&source, &made, &fresh}) { // NOLINT(bugprone-use-after-move)
        CHECK(gpu::vector<float>(gpu::where(*v > 0, gpu::exp(*v), made * 2)).empty());
        CHECK(gpu::reverse(*v).to_host().empty());
        CHECK(v->slice(0, 0).empty());
        CHECK(printed(*v) == "[]");
        CHECK(v->device() == gpu::default_device());
        CHECK(gpu::equal(*v, made).get());
        CHECK_ERROR((*v)[0], out_of_range, "the size is 0");
        CHECK_ERROR(*v + taken, size_mismatch, "0 and 1");
        *v += 1;
        *v = gpu::iota<float>(0) + gpu::linspace<float>(0, 1, 0) + gpu::full(0, 1.0F);
    }
    CHECK(meter.kernels() + meter.allocations() == 0);
    source = taken * 2;
    CHECK_ELEMENTS(source, float, 2);
}

TEST_CASE("values print in the stream's format") {
    CHECK(printed(gpu::vector<u8>{0, 65, 255}) == "[0, 65, 255]");
    CHECK(printed(gpu::vector<float>{1, 2} / 4) == "[0.25, 0.5]");
    CHECK(printed(gpu::scalar<i8>(-3)) == "-3");
    CHECK(printed(gpu::iota(u64{1} << 40)) ==
          "[0, 1, 2, ..., 1099511627773, 1099511627774, 1099511627775]");
    std::ostringstream out;
    out.width(3);
    out << gpu::iota<int>(2) << std::boolalpha << (gpu::iota<int>(2) > 0);
    CHECK(out.str() == "[  0,   1][false, true]");
}
