// The C++ side of arrays of any rank. The random programs cover the values at large.
#include "support/cells.hpp"
#include "support/tensor.hpp"

#include <gpu/interop/dlpack.hpp>

#include <algorithm>

using namespace test;
using gpu::along;
using gpu::newaxis;
using gpu::range;
using gpu::shape;
using gpu::whole;

namespace {

/// The digits of each element are its coordinates.
std::vector<int> digits(const Place& extents) {
    const Cells cells = Cells::of(extents, [](const Place& at) {
        return std::accumulate(at.begin(), at.end(), i64{0},
                               [](i64 sum, i64 i) { return 10 * sum + i; });
    });
    return {cells.values.begin(), cells.values.end()};
}

gpu::array<int, 3> cube() { return {digits({2, 3, 4}), shape{2, 3, 4}}; }

template <class Expected, class Found> constexpr bool is(const Found& /*value*/) {
    return std::is_same_v<Found, Expected>;
}

} // namespace

TEST_CASE("an array of any rank is made, described and copied") {
    const gpu::array<float, 3> zeros(shape{2, 3, 4}), braced({2, 1, 2}, 1.5F);
    CHECK(zeros.to_host() == std::vector<float>(24));
    CHECK_ELEMENTS(braced, float, 1.5, 1.5, 1.5, 1.5);
    const auto [depth, height, width] = zeros.shape();
    CHECK((depth == 2 && height == 3 && width == 4 && zeros.extent(-1) == 4 && zeros.size() == 24));
    CHECK((zeros.shape() == shape{2, 3, 4} && zeros.shape() != braced.shape()));
    CHECK(printed(zeros.shape()) == "2 x 3 x 4");
    CHECK_ERROR(zeros.extent(3), invalid_argument, "there is no axis 3: the rank is 3");

    const std::vector<u8> host{1, 2, 3, 4, 5, 6};
    const gpu::array<int, 3> widened(host.data(), {1, 2, 3}),
        fortran(host, {1, 2, 3}, gpu::column_major);
    CHECK(printed(widened) == "[[[1, 2, 3], [4, 5, 6]]]");
    CHECK(printed(fortran) == "[[[1, 3, 5], [2, 4, 6]]]");
    std::vector<int> back(6);
    fortran.copy_to(back, gpu::column_major);
    CHECK(back == std::vector{1, 2, 3, 4, 5, 6});
    CHECK_ERROR((gpu::array<int, 3>(host, {2, 2, 2})), size_mismatch,
                "2 x 2 x 2 elements and the value 6");

    gpu::array<int, 8> highest;
    CHECK((highest.shape() == shape<8>{} && highest.empty() && (highest + 1).empty()));
    highest = gpu::reshape(gpu::iota<int>(256), shape{2, 2, 2, 2, 2, 2, 2, 2});
    CHECK(highest(1, 0, 0, 0, 0, 0, 1, 1) == 131);
    const gpu::array moved = std::move(highest);
    CHECK(gpu::permute(moved, {7, 6, 5, 4, 3, 2, 1, 0})(1, 1, 0, 0, 0, 0, 0, 1) == 131);
    CHECK(moved.to(gpu::device::cpu()).to_host() == table<int>(256, [](auto i) { return i; }));
}

TEST_CASE("ranks 1 and 2 are vectors and matrices") {
    gpu::array<int, 1> v(shape{3}, 2);
    gpu::array<int, 2> m(shape{2, 3}, 1);
    gpu::vector<int>& as_vector = v;
    as_vector.resize(2);
    m += gpu::as_column(v);
    v = gpu::sum<int>(m, gpu::per_column);
    v = gpu::sorted(v + gpu::iota<int>(3), gpu::descending);
    CHECK_ELEMENTS(v, int, 8, 7, 6);
    gpu::array_view<int, 1> row = m(1, whole);
    row = v + 0;
    CHECK(printed(gpu::array_view<const int, 2>(m)) == "[[3, 3, 3], [8, 7, 6]]");
    CHECK(gpu::matrix<int>(m.shape()).rows() == 2);
    CHECK_ELEMENTS(gpu::vector<int>({3}), int, 3);
    CHECK((v.front() == 8 && (v + 1).back() == 7));
    v.back() = 0;
    CHECK(v(2) == 0);
    CHECK_ERROR(gpu::vector<int>().back(), out_of_range, "the size is 0");
}

TEST_CASE("subscripts are NumPy's, and write through") {
    gpu::array<int, 3> a = cube();
    const Meter meter;
    CHECK(is<gpu::array_view<int, 3>>(a(whole)));
    CHECK(is<gpu::matrix_view<const int>>(std::as_const(a)(0, whole)));
    CHECK(is<gpu::view<int>>(a(0, whole, 1)));
    CHECK(is<gpu::expr<int, 4>>((a + 1)(newaxis)));
    CHECK((meter.kernels() == 0 && meter.allocations() == 0));
    CHECK(printed(a(-1, range(1, {}), range({}, {}, -2))) == "[[113, 111], [123, 121]]");
    CHECK(printed((a * 2)(whole, 2, range(-2, -1), newaxis)) == "[[[44]], [[244]]]");
    CHECK(a(range(2, 1)).shape() == shape{0, 3, 4});
    CHECK(a(whole, range({}, {}, -1)).stride(1) == -4);
    CHECK((a + 1)(1, 2, 3) == 124);

    a(0, 0, 0) = 7;
    a(1, whole, range(1, 3)) = 0;
    a(whole, 0, whole) += a(whole, 1, whole);
    CHECK(printed(a(whole, 0)) == "[[17, 12, 14, 16], [210, 0, 0, 216]]");
    gpu::vector<int> v = gpu::iota<int>(6);
    v(range(1, {})) = v(range({}, -1));
    CHECK_ELEMENTS(v(range(-1, -7, -2)), int, 4, 2, 0);
}

TEST_CASE(
    "bad shapes, subscripts and axes are refused with their figures, and nothing is written") {
    gpu::array<int, 3> a = cube();
    const gpu::array<int, 3> other(shape{2, 2, 4});
    CHECK_ERROR(a + other, size_mismatch, "shapes differ: 2 x 3 x 4 and 2 x 2 x 4");
    CHECK_ERROR(a(whole) = other, size_mismatch, "has 2 x 3 x 4 elements and the value 2 x 2 x 4");
    CHECK_ERROR(a(range(0, 1)) += cube(), size_mismatch, "has 1 x 3 x 4 elements");
    CHECK_ERROR(a(whole, range(1, 4)), out_of_range,
                "gpu::range(1, 4) is out of range on axis 1: the shape is 2 x 3 x 4");
    CHECK_ERROR(a(range(-3, {})), out_of_range, "gpu::range(-3, {}) is out of range on axis 0");
    CHECK_ERROR(a(range(2, {}, -1)), out_of_range, "gpu::range(2, {}, -1)");
    CHECK_ERROR(a(range(0, SIZE_MAX)), out_of_range, "on axis 0");
    CHECK_ERROR(a(range(0, 1, 0)), invalid_argument, "the step is 0");
    CHECK_ERROR(a(0, 3, 0), out_of_range, "index 3 is out of range on axis 1");
    CHECK_ERROR(a(-1, 0, 0), out_of_range, "index -1 is out of range on axis 0");
    CHECK_ERROR(a(-3, whole), out_of_range, "index -3");
    CHECK_ERROR(a(std::size_t{0} - 1, whole), out_of_range, "index -1");
    CHECK_ERROR(gpu::permute(a, {0, 1, -2}), invalid_argument,
                "gpu::permute: axis 1 is named twice");
    CHECK_ERROR(gpu::sum(a, along(3)), invalid_argument,
                "gpu::sum: there is no axis 3: the rank is 3");
    CHECK_ERROR(gpu::sort(a, along(i64{1} << 32)), invalid_argument, "there is no axis");
    CHECK_ERROR(gpu::squeeze(a, 0), size_mismatch, "axis 0 does not have size 1");
    CHECK_ERROR(gpu::reshape(a, shape{5, 5, 1}), size_mismatch, "2 x 3 x 4 and 5 x 5 x 1");
    CHECK_ERROR(gpu::broadcast_to(a, shape{2, 2, 6, 4}), size_mismatch,
                "does not broadcast to 2 x 2 x 6 x 4");
    CHECK_ERROR(gpu::windows(a, 5), out_of_range, "a window of 5 does not fit axis 2");
    CHECK_ERROR(gpu::windows(a, 2, 0), invalid_argument, "the hop is 0");
    CHECK_ERROR(gpu::pad(a, -1, 0), invalid_argument, "negative: -1");
    CHECK_ERROR(gpu::concat(a, other), size_mismatch, "only axis 0 may");
    CHECK_ERROR(gpu::select(gpu::iota(2), a, 1), size_mismatch,
                "the mask has 2 elements and the axis 3");
    CHECK_ERROR(a(0, whole) + gpu::iota<int>(4), size_mismatch,
                "gpu::newaxis or gpu::broadcast_to");
    const i64 huge = i64{1} << 22;
    CHECK_ERROR((gpu::array<u8, 3>(shape{huge, huge, huge})), limit_exceeded,
                "4194304 x 4194304 x 4194304");
    CHECK_ERROR(gpu::tile(a, shape{huge, huge, huge}), limit_exceeded, "2^56");
    CHECK(a.to_host() == digits({2, 3, 4}));
}

TEST_CASE("a bad index along an axis is reported with that axis's size, and touches nothing") {
    gpu::array<int, 3> a = cube();
    const gpu::vector<int> bad{0, 3};
    CHECK_ERROR(gpu::take(a, bad, 1).to_host(), out_of_range,
                "index 3 is out of range: the size is 3");
    CHECK_ERROR(gpu::take(gpu::full(shape{3, 2}, 1), bad, 0).to_host(), out_of_range,
                "the size is 3");
    CHECK_ERROR(gpu::gather(a, 0, bad, 0).to_host(), out_of_range, "the size is 3");
    gpu::scatter(a, bad, -1, 1);
    CHECK_ERROR(gpu::synchronize(), out_of_range,
                "scatter or scatter_add: index 3 is out of range: the size is 3");
    CHECK(printed(a(whole, whole, 0)) == "[[-1, 10, 20], [-1, 110, 120]]");
}

TEST_CASE("rearrangements give NumPy's results") {
    gpu::array<int, 3> a = cube();
    const gpu::matrix<int> m{{1, 2, 3}, {4, 5, 6}};
    const gpu::vector<int> v{1, 2, 3}, picks{2, 0};
    namespace edge = gpu::boundary;
    CHECK(gpu::moveaxis(a, 0, -1)(2, 3, 1) == 123);
    CHECK(gpu::flip(a)(0, 0, 0) == 123);
    CHECK(gpu::flip(a + 0, along(0, 2))(0, 0, 0) == 103);
    CHECK(gpu::expand_dims(m, along(0, -1)).shape() == shape{1, 2, 3, 1});
    CHECK(printed(gpu::squeeze(m(newaxis, whole, range(0, 1)), along(0, 2))) == "[1, 4]");
    CHECK(printed(gpu::broadcast_to(v, shape{2, 3}) + gpu::broadcast_to(1, shape{1, 1})) ==
          "[[2, 3, 4], [2, 3, 4]]");
    CHECK(printed(gpu::windows(gpu::iota(6), 3, 2)) == "[[0, 1, 2], [2, 3, 4]]");
    CHECK(printed(gpu::windows(m, 2, along(0))) == "[[[1, 4], [2, 5], [3, 6]]]");
    CHECK(printed(gpu::pad(v, 4, 4, edge::reflect)) == "[3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1]");
    CHECK(printed(gpu::pad(v, 4, 4, edge::mirror)) == "[1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3]");
    CHECK(printed(gpu::pad(m, 1, 0)) == "[[0, 0, 0, 0], [0, 1, 2, 3], [0, 4, 5, 6]]");
    CHECK(printed(gpu::shift(m, 1, -1, edge::mirror)) == "[[5, 6, 5], [2, 3, 2]]");
    CHECK(printed(gpu::shift(m, 1, along(1), edge::fill(9))) == "[[9, 1, 2], [9, 4, 5]]");
    CHECK(printed(gpu::roll(m, 1)) == "[[6, 1, 2], [3, 4, 5]]");
    CHECK(printed(gpu::roll(m, -1, 1)) == "[[2, 3, 1], [5, 6, 4]]");
    CHECK(printed(gpu::diff(m * m, along(0))) == "[[15, 21, 27]]");
    CHECK(printed(gpu::repeat(m, picks, 0)) == "[[1, 2, 3], [1, 2, 3]]");
    CHECK(printed(gpu::tile(m(whole, range(0, 1)), shape{2, 2})) ==
          "[[1, 1], [4, 4], [1, 1], [4, 4]]");
    CHECK(printed(gpu::concat(m, m(range(0, 1)) * 0.5)) == "[[1, 2, 3], [4, 5, 6], [0.5, 1, 1.5]]");
    CHECK(printed(gpu::concat(v, picks, along(0))) == "[1, 2, 3, 2, 0]");
    CHECK(printed(gpu::stack(v, -v, along(-1))) == "[[1, -1], [2, -2], [3, -3]]");
    CHECK(printed(gpu::stack(v, v + 3)) == printed(m));
    CHECK(printed(gpu::tril(m)) == "[[1, 0, 0], [4, 5, 0]]");
    CHECK(printed(gpu::triu(m, 2)) == "[[0, 0, 3], [0, 0, 0]]");
    CHECK(printed(gpu::index<int>(shape{2, 1, 2}, 0)) == "[[[0, 0]], [[1, 1]]]");
    const auto [x, y] = gpu::meshgrid(v, picks);
    CHECK(printed(10 * y + x) == "[[21, 22, 23], [1, 2, 3]]");
    CHECK(printed(gpu::take(m, picks, 1)) == "[[3, 1], [6, 4]]");
    CHECK(printed(gpu::take(m, picks + 3)) == "[6, 4]");
    CHECK(printed(gpu::take_along_axis(m, gpu::argsort(-m, gpu::per_row))) ==
          "[[3, 2, 1], [6, 5, 4]]");
    CHECK(printed(gpu::gather(m, picks, picks, edge::clamp)) == "[6, 1]");
    CHECK(printed(gpu::select(v != 2, m, along(1))) == "[[1, 3], [4, 6]]");

    auto planes = gpu::unstack(a, 2);
    planes.back() = 0;
    gpu::scatter_add(a, gpu::vector<int>{1, 1}, 500, along(0));
    CHECK(printed(a(whole, 0)) == "[[0, 1, 2, 0], [1100, 1101, 1102, 1000]]");
    CHECK(is<gpu::array<float, 3>>(gpu::zeros_like<float>(a + 1)));
    CHECK(printed(gpu::ones_like(m) + gpu::full_like(m, 2) + gpu::zeros_like(m)) ==
          "[[3, 3, 3], [3, 3, 3]]");
}

TEST_CASE("a std::vector of parts is joined, however many there are") {
    const gpu::array<int, 3> a(digits({2, 9, 3}), shape{2, 9, 3});
    for (const int axis : {0, 1, -1})
        CHECK(gpu::equal(gpu::stack(gpu::unstack(a, axis), axis), a).get());
    std::vector<gpu::vector<int>> parts{{1, 2}, {}, {3}};
    CHECK_ELEMENTS(gpu::concat(parts), int, 1, 2, 3);
    parts.clear();
    CHECK_ERROR(gpu::stack(parts), invalid_argument, "gpu::stack: it needs one part or more");
    const gpu::matrix<int> wide(2, 3), tall(3, 2);
    CHECK_ERROR(gpu::stack(wide, tall), size_mismatch,
                "gpu::stack: shapes differ: 2 x 3 and 3 x 2");
    CHECK_ERROR(gpu::stack(wide, wide, gpu::along(3)), invalid_argument,
                "gpu::stack: there is no axis 3");
}

TEST_CASE("of slices that are scattered to one index, one wins whole") {
    const i64 count = 500;
    gpu::matrix<int> target(2, 300);
    gpu::scatter(target, gpu::full(count, 1), gpu::index<int>(shape{count, 300}, 0), 0);
    CHECK(gpu::all(target(1, whole) == target(1, 0)).get());
}

TEST_CASE("movements of expressions fuse into one kernel, and store nothing") {
    const gpu::array<float, 3> u = gpu::rng(1).uniform<float>(shape{5, 6, 7}), w = u + 1;
    gpu::array<float, 3> out(u.shape());
    const Meter meter;
    const auto p = u * w;
    out = gpu::shift(p, 1, along(0), gpu::boundary::reflect) + gpu::flip(p, 1) +
          gpu::pad(gpu::diff(p), 1, 0, 2) + gpu::roll(p, 2, 1) +
          gpu::concat(p(range(2, {})), p(range({}, 2)));
    CHECK((meter.kernels() == 1 && meter.allocations() == 0));
}

TEST_CASE("an expression that many taps read is stored once") {
    const gpu::vector<double> u = gpu::iota<double>(100) / 50, w = u + 1;
    const gpu::vector<double> stored = gpu::exp(u) * w;
    const auto blur = [](const auto& p) {
        gpu::expr<double> total = p;
        for (int tap = 1; tap < 17; ++tap) total += gpu::shift(p, tap, gpu::boundary::wrap);
        return total;
    };
    gpu::vector<double> out(100);
    const Meter meter;
    out = blur(gpu::exp(u) * w);
    // An interpreter may need two kernels for so many taps.
    CHECK((meter.kernels() == 2 || meter.kernels() == 3));
    CHECK(meter.allocations() == meter.kernels() - 1);
    CHECK(gpu::equal(out, blur(stored)).get());

    // What was stored outside a graph, or by its replays, must not stand for the other.
    gpu::vector<double> x = u;
    gpu::graph step([&] { x = blur(gpu::exp(x / 100) * w) / 17; });
    step.replay();
    step.replay();
    const gpu::vector<double> once = blur(gpu::exp(u / 100) * w) / 17;
    CHECK(gpu::equal(x, blur(gpu::exp(once / 100) * w) / 17).get());
}

TEST_CASE("a stencil on ranges is one kernel at any size, in a graph and in a tie") {
    const range in(1, -1), up(2, {}), down({}, -2);
    for (const Place& extents : {Place{4, 5, 6},
                                 {9, 35, 131},
                                 {4, 5, 700},
                                 {21, 19, 70},
                                 {is_simulated() ? 5 : 150, 67, 40},
                                 {3000, 4, 4}}) {
        const auto value = [](const Place& at) {
            return (at[0] * at[0] + 3 * at[1] * at[2]) % 101;
        };
        const Cells first = Cells::of(extents, value);
        const auto step_of = [](const Cells& u) {
            return Cells::of(u.shape, [&](Place at) {
                i64 total = -6 * u.at(at);
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    if (at[axis] == 0 || at[axis] + 1 == u.shape[axis]) return u.at(at);
                    for (const int move : {1, -2}) at[axis] += move, total += u.at(at);
                    ++at[axis];
                }
                return total;
            });
        };
        gpu::array<i64, 3> u(first.values, shape{extents[0], extents[1], extents[2]}), next = u,
                                                                                       twice = u;
        const auto stencil = [&] {
            return u(up, in, in) + u(down, in, in) + u(in, up, in) + u(in, down, in) +
                   u(in, in, up) + u(in, in, down) - 6 * u(in, in, in);
        };
        const Meter meter;
        next(in, in, in) = stencil();
        if (extents[0] < 3000) CHECK((meter.kernels() == 1 && meter.allocations() == 0));
        CHECK(next.to_host() == step_of(first).values);

        gpu::tie(next(in, in, in), twice(in, in, in)) = std::tuple{u(in, in, in), 2 * stencil()};
        CHECK(gpu::equal(next, u).get());
        gpu::graph step([&] {
            next(in, in, in) = stencil();
            u(in, in, in) = next(in, in, in);
        });
        step.replay();
        CHECK(gpu::equal(twice(in, in, in), 2 * u(in, in, in)).get());
        step.replay();
        CHECK(u.to_host() == step_of(step_of(first)).values);
    }
}

TEST_CASE("a stencil by shifts is one kernel, and right at every edge, with every rule") {
    const auto check = [](const Place& extents, const auto& rule, int number) {
        const Cells cells =
            Cells::of(extents, [](const Place& at) { return (at[0] + 3 * at[1] * at[2]) % 101; });
        const Cells expected = Cells::of(extents, [&](const Place& at) {
            i64 total = 0;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                Place from = at;
                from[axis] = within_axis(at[axis] + (axis == 1 ? 1 : -2), extents[axis], number);
                total += from[axis] < 0 ? 7 : cells.at(from);
            }
            return total;
        });
        const gpu::array<int, 3> u(std::vector<int>(cells.values.begin(), cells.values.end()),
                                   shape{extents[0], extents[1], extents[2]});
        gpu::array<int, 3> next = gpu::empty_like(u);
        const Meter meter;
        next = gpu::shift(u, 2, along(0), rule) + gpu::shift(u, -1, along(1), rule) +
               gpu::shift(u, 2, along(2), rule);
        CHECK((meter.kernels() == 1 && meter.allocations() == 0));
        CHECK(gpu::cast<i64>(next).to_host() == expected.values);
    };
    for (const Place& extents : {Place{3, 5, 300},
                                 {is_simulated() ? 5 : 150, 67, 40},
                                 {43, 100, 3},
                                 {21, 19, 70},
                                 {3000, 2, 3}}) {
        check(extents, gpu::boundary::fill(7), GPUVEC_BOUNDARY_FILL);
        check(extents, gpu::boundary::wrap, GPUVEC_BOUNDARY_WRAP);
        check(extents, gpu::boundary::clamp, GPUVEC_BOUNDARY_CLAMP);
        check(extents, gpu::boundary::reflect, GPUVEC_BOUNDARY_REFLECT);
        check(extents, gpu::boundary::mirror, GPUVEC_BOUNDARY_MIRROR);
    }
}

TEST_CASE_TEMPLATE("every permutation of four axes is stored right", T, u8, i16, float, i64) {
    for (const Place& extents : {Place{3, 36, 40, 4}, {2, 33, 3, 37}, {2, 100, 132, 3}}) {
        const Cells cells = Cells::of(extents, [](const Place& at) {
            return (at[0] + 5 * at[1] + 7 * at[2] + 11 * at[3]) % 127;
        });
        const gpu::array<T, 4> a(std::vector<T>(cells.values.begin(), cells.values.end()),
                                 shape{extents[0], extents[1], extents[2], extents[3]});
        for (std::array order{0, 1, 2, 3}; std::ranges::next_permutation(order).found;) {
            const gpu::array<T, 4> turned = gpu::permute(a, order);
            const Cells expected = Cells::of(
                table<i64>(4, [&](auto i) { return extents[order[i]]; }), [&](const Place& to) {
                    Place from(4);
                    for (int i = 0; i < 4; ++i) from[order[i]] = to[i];
                    return cells.at(from);
                });
            CHECK(gpu::cast<i64>(turned).to_host() == expected.values);
        }
    }
}

TEST_CASE_TEMPLATE("narrow elements are permuted between parts that begin at any byte", T, u8,
                   i16) {
    using gpu::range;
    for (const Place& extents : {Place{3, 301, 257}, {67, 64, 131}, {190, 173, 3}, {1, 511, 200}}) {
        const auto value = [](i64 i, i64 j, i64 k) { return (i * 3 + j * 7 + k * 11) % 113; };
        const Cells cells =
            Cells::of(extents, [&](const Place& at) { return value(at[0], at[1], at[2]); });
        const gpu::array<T, 3> a(std::vector<T>(cells.values.begin(), cells.values.end()),
                                 shape{extents[0], extents[1], extents[2]});
        for (int round = 0; round < 12; ++round) {
            std::array order{0, 1, 2};
            for (int step = 0; step < round % 6; ++step) std::ranges::next_permutation(order);
            // The second six skip a row of the source, turn it over, and have a margin.
            const i64 margin = round / 6;
            const auto from = a(range({}, {}, 1 - 2 * margin), range(margin, {}), gpu::whole);
            const Place inside = table<i64>(
                3, [&](auto i) { return extents[order[i]] - (order[i] == 1 ? margin : 0); });
            gpu::array<T, 3> turned =
                gpu::full(shape{inside[0], inside[1], inside[2] + 2 * margin}, T{127});
            turned(gpu::whole, gpu::whole, range(margin, margin + inside[2]))
                .assign(gpu::permute(from, order));
            const Cells expected =
                Cells::of({inside[0], inside[1], inside[2] + 2 * margin}, [&](Place to) -> i64 {
                    to[2] -= margin;
                    if (to[2] < 0 || to[2] == inside[2]) return 127;
                    Place at(3);
                    for (int i = 0; i < 3; ++i) at[order[i]] = to[i];
                    return value(margin ? extents[0] - 1 - at[0] : at[0], at[1] + margin, at[2]);
                });
            CHECK(gpu::cast<i64>(turned).to_host() == expected.values);
        }
    }
}

TEST_CASE("a loop can take by its state, from an expression that has a loop of its own") {
    const gpu::matrix<int> next{{1, 2, 0}, {2, 0, 1}};
    const auto same = gpu::loop(2, next + 2, [](auto /*round*/, auto x) { return x - 1; });
    const gpu::vector<int> start{0, 1, 2};
    CHECK_ELEMENTS(
        gpu::loop(3, start, [&](auto round, auto at) { return gpu::gather(same, round % 2, at); }),
        int, 1, 2, 0);
}

TEST_CASE("printing shows the edges of each axis of a large array") {
    const std::string text = printed(gpu::index<int>(shape{7, 2, 100}, 0));
    CHECK(text.starts_with("[[[0, 0, 0, ..., 0, 0, 0], [0, 0, 0, ..., 0, 0, 0]], [[1, "));
    CHECK(text.find("2]], ..., [[4, ") != std::string::npos);
    CHECK(printed(gpu::full(shape{1 << 30, 1, 0}, 0)) ==
          "[[[]], [[]], [[]], ..., [[]], [[]], [[]]]");
}

TEST_CASE("DLPack passes any rank with its strides") {
    gpu::array<int, 5> a = gpu::reshape(cube(), shape{2, 3, 1, 2, 2});
    DLManagedTensorVersioned* tensor = gpu::to_dlpack(a(whole, range({}, {}, 2)));
    CHECK(Place(tensor->tensor.strides, tensor->tensor.strides + 2) == Place{12, 8});
    gpu::array_view<int, 5> shared = gpu::from_dlpack<int, 5>(tensor);
    shared(1, 1, 0, 1, 1) = -1;
    CHECK(a(1, 2, 0, 1, 1) == -1);
}

TEST_CASE("from C, ranks above 4 have a describing function of their own, and 9 are refused") {
    const std::array<u64, 9> extents{1, 2, 3, 4, 5, 1, 1, 1, 1};
    gpuvec_array* array = nullptr;
    CHECK(gpuvec_array_create(nullptr, GPUVEC_U8, 9, extents.data(), &array) ==
          GPUVEC_LIMIT_EXCEEDED);
    CHECK(std::string(gpuvec_last_error()) == "gpu::array: a rank of 9 is past the limit of 8");
    REQUIRE(gpuvec_array_create(nullptr, GPUVEC_U8, 5, extents.data(), &array) == GPUVEC_OK);
    const gpuvec_operand operand{GPUVEC_OPERAND_ARRAY, 0, {.array = array}};
    gpuvec_layout layout{};
    layout.struct_size = sizeof layout;
    CHECK(gpuvec_describe(&operand, &layout) == GPUVEC_LIMIT_EXCEEDED);
    std::array<i64, GPUVEC_MAX_AXES> strides{};
    CHECK(gpuvec_describe_axes(&operand, &layout, nullptr, strides.data()) == GPUVEC_OK);
    CHECK((layout.rank == 5 && layout.size == 120 && strides[1] == 60 && strides[4] == 1));
    gpuvec_expr* expr = nullptr;
    CHECK(gpuvec_line(&operand, GPUVEC_ROW, 0, &expr) == GPUVEC_INVALID_ARGUMENT);
    const std::array<gpuvec_operand, 2> both{operand, {GPUVEC_OPERAND_EMPTY_ARRAY, GPUVEC_U8, {3}}};
    CHECK(gpuvec_apply(GPUVEC_OP_ADD, GPUVEC_U8, both.data(), 2, &expr) == GPUVEC_SIZE_MISMATCH);
    CHECK(std::string(gpuvec_last_error()).ends_with("gpu::newaxis or gpu::broadcast_to"));
    gpuvec_array_destroy(array);
}
