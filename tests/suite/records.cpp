// Vectors of structs.
#include "support/check.hpp"

#include <gpu/complex.hpp>

#include <algorithm>
#include <list>

using namespace test;

namespace {

struct Particle {
    float x = 0.5F, y;
    i8 charge;
    double mass;
    bool is_free;
    u16 kind;

    bool operator==(const Particle&) const = default;
};

Particle particle(std::size_t i) {
    const auto n = static_cast<float>(i);
    return {n, -n, static_cast<i8>(i * 37), 0.1 * n, i % 3 == 0, static_cast<u16>(i * 991)};
}

std::vector<Particle> particles(std::initializer_list<std::size_t> numbers) {
    return table<Particle>(numbers.size(), [&](auto i) { return particle(numbers.begin()[i]); });
}

template <class Record> void check_round_trip(const std::vector<Record>& host) {
    CHECK((gpu::vector<Record>(host).to_host() == host));
}

} // namespace

/// The structs of `value` are the particles of those numbers.
#define CHECK_PARTICLES(value, ...) CHECK(((value).to_host() == particles({__VA_ARGS__})))

TEST_CASE("structs go to a device and back, and each member is a view") {
    const std::vector<Particle> host = table<Particle>(large_size(), particle);
    gpu::vector<Particle> p(host);
    CHECK(p.size() == host.size());
    CHECK((p.to_host() == host));
    CHECK(p[&Particle::charge].to_host() ==
          table<i8>(host.size(), [&](auto i) { return host[i].charge; }));
    CHECK(p[&Particle::mass].to_host() ==
          table<double>(host.size(), [&](auto i) { return host[i].mass; }));
    p[&Particle::y] += 3 * p[&Particle::x];
    const auto [x, y, charge, mass, is_free, kind] = p[7];
    CHECK(y == 14);
    CHECK(std::as_const(p)[7].x == 7);
    CHECK(std::get<5>(p.fields())[2] == 1982);
    std::vector<Particle> fewer(2);
    CHECK_ERROR(p.copy_to(fewer), size_mismatch, "and 2");
}

TEST_CASE("a struct may have any numbers, in any layout") {
    struct Pixel {
        u8 r, g, b;
        bool operator==(const Pixel&) const = default;
    };
    check_round_trip<Pixel>({{1, 2, 3}, {255, 0, 128}});
    struct Mixed {
        gpu::half h;
        i16 s;
        std::complex<float> z;
        std::complex<double> w;
        bool operator==(const Mixed&) const = default;
    };
    check_round_trip<Mixed>(
        {{gpu::half(-1.5), -2, {3, 4}, {5, 6}}, {gpu::half(7), 8, {9, 10}, {11, 12}}});
    struct Sixteen {
        double a, b, c, d, e, f, g, h, i, j, k, l, m, n, o;
        i64 p;
        bool operator==(const Sixteen&) const = default;
    };
    check_round_trip<Sixteen>({{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, -16}, {}});
    struct One {
        int only;
        bool operator==(const One&) const = default;
    };
    check_round_trip<One>({{4}, {-5}});
    check_round_trip<One>({});
}

TEST_CASE("from C, a record's fields may lie at any byte, but within it and apart") {
    const std::array<u8, 14> packed{7, 1, 2, 3, 4, 0, 0, 9, 255, 255, 255, 255, 0, 0};
    gpu::vector<u8> tags(2);
    gpu::vector<int> numbers(2);
    const std::array fields{gpu::detail::array_of(tags), gpu::detail::array_of(numbers)};
    const auto write = [&](u64 offset, u64 bytes) {
        const std::array<u64, 2> offsets{0, offset};
        gpu::detail::check(
            gpuvec_write_records(fields.data(), offsets.data(), 2, bytes, packed.data(), 2, 0));
    };
    write(1, 7);
    CHECK_ELEMENTS(tags, u8, 7, 9);
    CHECK_ELEMENTS(numbers, int, 0x04030201, -1);
    std::array<u8, 14> back{1, 1, 1, 1, 1, 1, 1};
    const std::array<u64, 2> offsets{0, 1};
    CHECK(gpuvec_read_records(gpu::detail::arguments_of(std::tie(tags, numbers)), offsets.data(), 2,
                              7, back.data(), 2) == GPUVEC_OK);
    CHECK((back == packed));
    CHECK_ERROR(write(4, 7), invalid_argument, "field 1 passes the end");
    CHECK_ERROR(write(0, 7), invalid_argument, "field 1 overlaps");
    CHECK_ERROR(write(1, 5000), limit_exceeded, "limit of 4096");
}

TEST_CASE("a vector of structs is a container like any other") {
    gpu::vector<Particle> p(2);
    CHECK(p[1].x == 0.5F);
    p[0] = particle(4);
    p[1] = p[0];
    p.resize(3, particle(5));
    CHECK_PARTICLES(p, 4, 4, 5);
    gpu::vector<Particle> copy = p;
    p = std::list{particle(1), particle(2), particle(3), particle(4)};
    p.slice(0, 3) = p.slice(1, 3);
    CHECK_PARTICLES(p, 2, 3, 4, 4);
    p.slice(3, 2, -2) = particle(9);
    CHECK_PARTICLES(p, 2, 9, 4, 9);
    swap(p, copy);
    CHECK_PARTICLES(p, 4, 4, 5);
    p = copy.slice(0, 2);
    const gpu::view<const Particle> all = p;
    CHECK_PARTICLES(all.to(gpu::device::cpu()), 2, 9);
    CHECK_ERROR(p.slice(0, 1) = copy, size_mismatch, "1 elements");
    CHECK_ERROR(p[2], out_of_range, "2");
    p.clear();
    CHECK(p.empty());
}

TEST_CASE("selections, gathers, scatters and joins move whole structs") {
    gpu::vector<Particle> p(particles({0, 1, 2, 3, 4}));
    CHECK_PARTICLES(gpu::select(p[&Particle::is_free], p), 0, 3);
    const auto [numbers, odd] = gpu::select(p[&Particle::kind] % 2, gpu::iota<int>(5), p);
    CHECK_ELEMENTS(numbers, int, 1, 3);
    CHECK_PARTICLES(gpu::concat(odd, p.slice(4, 1), odd), 1, 3, 4, 1, 3);
    CHECK_PARTICLES(gpu::gather(p, gpu::vector{6, 0}, gpu::boundary::wrap), 1, 0);
    CHECK_ERROR(gpu::gather(p, gpu::vector{6}).to_host(), out_of_range, "index 6");

    const gpu::view<float> x = p[&Particle::x];
    p = gpu::gather(p, gpu::vector{4, 3, 2, 1, 0});
    CHECK_ELEMENTS(x, float, 4, 3, 2, 1, 0);
    gpu::scatter(p, gpu::cast<int>(x), p);
    CHECK_PARTICLES(p, 0, 1, 2, 3, 4);
    gpu::scatter(p, gpu::vector{1, 7}, particle(8), gpu::boundary::skip);
    CHECK_PARTICLES(p, 0, 8, 2, 3, 4);

    const gpu::vector<Particle> many(table<Particle>(large_size(), particle));
    gpu::scatter(p, gpu::iota<int>(many.size()) % 5, many);
    for (const Particle& winner : p.to_host())
        CHECK((winner == particle(static_cast<std::size_t>(winner.x))));
}

TEST_CASE("structs sort by a member, by other keys, or by a comparator") {
    gpu::vector<Particle> p(particles({2, 0, 3, 1}));
    gpu::sort_by_key(p[&Particle::y], p);
    CHECK_PARTICLES(p, 3, 2, 1, 0);
    gpu::sort_by_key(gpu::vector{1, 0, 1, 0}, p);
    CHECK_PARTICLES(p, 2, 0, 3, 1);
    CHECK_PARTICLES(gpu::sorted(p), 0, 1, 2, 3);
    const auto free_first = [](auto a, auto b) {
        return a[&Particle::is_free] > b[&Particle::is_free];
    };
    CHECK_ELEMENTS(gpu::argsort(p, free_first), i64, 1, 2, 0, 3);
    gpu::sort(p, free_first);
    CHECK_PARTICLES(p, 0, 3, 2, 1);
}
