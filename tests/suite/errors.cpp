#include "support/check.hpp"

#include <thread>

using namespace test;

TEST_CASE("sizes that differ fail where the expression is built") {
    gpu::vector<int> five(5, 1), four(4, 2);
    CHECK(std::string(error_of([&] { return gpu::add(five, four); }).what()) ==
          "gpu::add: sizes differ: 5 and 4");
    CHECK_ERROR(gpu::where(true, five, four), size_mismatch, "gpu::where");
    CHECK_ERROR(five *= four, size_mismatch, "5 and 4");
    CHECK_ERROR(five.slice(0, 3) = four, size_mismatch, "has 3 elements and the value 4");
    CHECK_ERROR(five.slice(0, 3).assign(std::vector{1}), size_mismatch,
                "has 3 elements and the value 1");
    CHECK_ERROR(five.copy_to(std::vector<int>(4)), size_mismatch, "copy_to");
    CHECK_ERROR(five + gpu::vector<int>{1}, size_mismatch, "5 and 1");

    auto e = four * 3;
    CHECK_ERROR(std::move(e) + five, size_mismatch, "4 and 5");
    CHECK_ERROR(five.slice(0, 1) = std::move(e), size_mismatch, "4");
    CHECK_ELEMENTS(e, int, 6, 6, 6, 6);
    CHECK_ELEMENTS(five, int, 1, 1, 1, 1, 1);
}

TEST_CASE("indices and slices past the end are refused") {
    gpu::vector<int> v{1, 2, 3};
    CHECK_ERROR(v[3], out_of_range, "index 3 is out of range: the size is 3");
    CHECK_ERROR(v[-1] = 0, out_of_range, "-1");
    CHECK_ERROR((v + 1)[3], out_of_range, "index 3");
    CHECK_ERROR(v.slice(2, 2), out_of_range, "2 elements from 2 run past the end");
    CHECK_ERROR(v.slice(4, 0), out_of_range, "the size is 3");
    CHECK_ERROR(v.slice(1, SIZE_MAX), out_of_range, "past the end");
    CHECK_ERROR(v.slice(0, 3, 2), out_of_range, "stride 2");
    CHECK_ERROR(v.slice(1, 3, -1), out_of_range, "past the start");
    CHECK_ERROR(v.slice(0, 5, i64{1} << 62), out_of_range, "past the end");
    CHECK_ERROR(v.slice(2, 2, INT64_MIN), out_of_range, "past the start");
    CHECK_ERROR(v.slice(0, 2, 0), invalid_argument, "stride is 0");
    CHECK_ERROR(v.strided(9, 2), out_of_range, "the size is 3");
    CHECK_ELEMENTS(v, int, 1, 2, 3);
}

TEST_CASE("a host integer that the elements cannot hold is refused") {
    gpu::vector<u8> v{1};
    CHECK_ERROR(v = 256, invalid_argument, "256 does not fit");
    CHECK_ERROR(gpu::vector<u32>(1).slice(0, 1) = -1, invalid_argument, "-1 does not fit");
    CHECK_ELEMENTS(v, u8, 1);
}

TEST_CASE("absurd sizes are refused at once") {
    gpu::vector<double> v{1};
    CHECK_ERROR(gpu::vector<double>((u64{1} << 61) + 1), limit_exceeded, "2305843009213693953");
    CHECK_ERROR(gpu::vector<double>(SIZE_MAX), limit_exceeded, "limit");
    CHECK_ERROR(gpu::vector<double>(-1), limit_exceeded, "negative: -1");
    CHECK_ERROR(v.resize(-1), limit_exceeded, "resize");
    CHECK_ERROR(v.reserve(SIZE_MAX), limit_exceeded, "reserve");
    CHECK_ERROR(v.assign(-2, 0), limit_exceeded, "-2");
    CHECK_ERROR(gpu::iota(-1), limit_exceeded, "gpu::iota");
    CHECK_ELEMENTS(v, double, 1);
}

TEST_CASE("running out of memory leaves the operands whole and the next call working") {
    constexpr u64 petabyte = u64{1} << 50;
    gpu::vector<u8> v{3, 1, 2};
    CHECK_ERROR(gpu::vector<u8>(petabyte), out_of_memory,
                "allocating 1.0 PiB on " + v.device().id());
    CHECK_ERROR(v.resize(petabyte), out_of_memory, "free");
    CHECK_ERROR(v = gpu::iota<u8>(petabyte), out_of_memory, "out of memory");
    CHECK_ELEMENTS(v * 2, int, 6, 2, 4);
}

TEST_CASE("a device that is not there is named") {
    CHECK_ERROR(gpu::device::cuda(99), no_device, "cuda:99");
    CHECK_ERROR(gpu::device::cuda(-1), no_device, "cuda:-1");
}

TEST_CASE("a device scope holds for its thread and its lifetime") {
    const gpu::device outer = gpu::default_device();
    {
        const gpu::device_scope scope(gpu::device::cpu());
        CHECK(gpu::vector<int>(1).device() == gpu::device::cpu());
        std::jthread([&] { CHECK(gpu::default_device() == outer); }).join();
    }
    CHECK(gpu::default_device() == outer);
    CHECK(gpu::devices().back() == gpu::device::cpu());
    CHECK_FALSE(gpu::device::cpu().is_gpu());
    CHECK(gpu::info().find("In use: " + printed(outer)) != std::string::npos);
}

TEST_CASE("vectors on different devices do not mix, until one is copied over" *
          doctest::test_suite("gpu")) {
    gpu::vector<int> here{1, 2}, there = here.to(gpu::device::cpu());
    CHECK_ERROR(here + there, invalid_argument, "different devices");
    CHECK_ERROR(here = there, invalid_argument, "cpu");
    CHECK_ERROR(here = there.slice(0, 1) * 2, invalid_argument, here.device().id());
    CHECK_ERROR(gpu::equal(here, there), invalid_argument, "different devices");
    CHECK_ELEMENTS(here + gpu::reverse(there).to(here.device()), int, 3, 3);

    gpu::vector<int> adopts(0);
    adopts = there + gpu::iota<int>(2);
    CHECK(adopts.device() == gpu::device::cpu());
    CHECK_ELEMENTS(adopts, int, 1, 3);
}
