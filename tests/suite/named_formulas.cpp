// An array that is wholly overwritten leaves its storage to the formulas that still read it.
#include "support/c_calls.hpp"
#include "support/check.hpp"

#include <gpu/stream.hpp>

using namespace test;

namespace {

const void* address_of(gpuvec_array* array) {
    gpuvec_operand operand{GPUVEC_OPERAND_ARRAY, 0, {}};
    operand.as.array = array;
    gpuvec_layout layout{};
    layout.struct_size = sizeof layout;
    succeed(gpuvec_describe(&operand, &layout));
    return layout.data;
}

} // namespace

TEST_CASE("naming a formula costs no launch, and no memory once it has gone") {
    gpu::vector<float> x{1, 2}, v{0, 1};
    const Meter meter;
    for (int step = 0; step < 2; ++step) {
        auto f = -4 * x;
        v += 0.5F * f;
        x += 0.5F * v;
        if (step == 1) CHECK(meter.kernels() == 4);
        if (step == 1) CHECK_ELEMENTS(f, float, 0, -2);
    }
    CHECK(meter.bytes() == 0);
    CHECK_ELEMENTS(v, float, -2, -4);
    CHECK_ELEMENTS(x, float, -1, -1.5F);
}

TEST_CASE("so it is for matrices, scalars, uploads and ties") {
    gpu::matrix<int> m{{1, 2}, {3, 4}};
    gpu::vector<int> a{1, 2}, b{3, 4}, c{5, 6}, d{7, 8};
    gpu::scalar<int> s = 3;
    s += 0;
    const auto old_m = m * 2;
    const auto old_s = s * 2;
    const auto all = a + b + c + d;
    const Meter meter;
    m += 1;
    s += 1;
    gpu::tie(a, b) = std::tuple(b * 1, a * 1);
    c = 0 * d;
    d = std::vector{0, 1};
    CHECK(meter.kernels() == 4);
    CHECK_ELEMENTS(old_m, int, 2, 4, 6, 8);
    CHECK(old_s.get() == 6);
    CHECK_ELEMENTS(all, int, 16, 20);
    CHECK_ELEMENTS(m, int, 2, 3, 4, 5);
    CHECK(s.get() == 4);
    CHECK_ELEMENTS(1000 * a + 100 * b + 10 * c + d, int, 3100, 4201);
}

TEST_CASE("a statement that reads its destination elsewhere is one launch") {
    gpu::vector<int> u{1, 2, 4}, w{0, 0, 1};
    u.reserve(5);
    gpu::matrix<int> m{{1, 2}, {3, 4}};
    const Meter meter;
    u = gpu::shift(u, 1, gpu::boundary::wrap) + u;
    m = gpu::transpose(m + 0);
    gpu::tie(u, w) = std::tuple(gpu::roll(w, 1) + u, gpu::roll(u, -1));
    CHECK(meter.kernels() == 3);
    CHECK(meter.bytes() == 0);
    CHECK(u.capacity() == 5);
    CHECK_ELEMENTS(u, int, 6, 3, 6);
    CHECK_ELEMENTS(w, int, 3, 6, 5);
    CHECK_ELEMENTS(m, int, 1, 3, 2, 4);
}

TEST_CASE("an array stays where it is once a view, a pointer or a graph could tell") {
    gpu::vector<int> x{1, 2};
    const auto overwrite = [&x] {
        const auto old = x * 1;
        x += 10;
        x = gpu::reverse(x);
        CHECK_ELEMENTS(old, int, 1, 2);
        CHECK_ELEMENTS(x, int, 12, 11);
    };
    SUBCASE("a view") {
        const auto first = x.slice(0, 1);
        overwrite();
        CHECK_ELEMENTS(first, int, 12);
    }
    SUBCASE("a pointer") {
        const int* before = x.data();
        overwrite();
        CHECK(x.data() == before);
    }
    SUBCASE("a pointer to room that is not yet used") {
        x.resize(0);
        const int* before = x.data();
        x = std::vector{1, 2};
        overwrite();
        CHECK(x.data() == before);
    }
    SUBCASE("a graph") {
        gpu::vector<int> y(2);
        gpu::graph step([&] { y = x + 1; });
        overwrite();
        step.replay();
        CHECK_ELEMENTS(y, int, 13, 12);
    }
}

TEST_CASE("an array whose address gpuvec_describe has given stays there") {
    const u64 size = 4;
    gpuvec_array* array = nullptr;
    succeed(gpuvec_array_create(nullptr, GPUVEC_I32, 1, &size, &array));
    const void* before = address_of(array);
    gpuvec_operand self{GPUVEC_OPERAND_ARRAY, 0, {}}, zero{GPUVEC_OPERAND_VALUE, GPUVEC_I32, {}};
    self.as.array = array;
    succeed(gpuvec_assign(array, &zero, 0));
    gpuvec_expr* reader = nullptr;
    succeed(gpuvec_convert(GPUVEC_CAST, GPUVEC_F32, &self, &reader));
    succeed(gpuvec_assign(array, &zero, 0));
    CHECK(address_of(array) == before);
    gpuvec_expr_release(reader);
    gpuvec_array_destroy(array);
}

TEST_CASE("a formula of a few elements gets a copy of those, and does not keep the rest") {
    gpu::vector<int> x = gpu::iota<int>(1000);
    const auto few = x.slice(0, 2) * 2;
    const Meter meter;
    x += 1;
    CHECK(meter.bytes() == 2 * sizeof(int));
    CHECK_ELEMENTS(few, int, 0, 2);
}
