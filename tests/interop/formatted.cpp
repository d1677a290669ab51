// With -DWITH_FMT this tests fmt, and otherwise std::format.
#ifdef WITH_FMT
#define FMT_HEADER_ONLY
#include <fmt/ranges.h>
#endif
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <gpu/complex.hpp>
#include <gpu/format.hpp>

#ifdef WITH_FMT
using fmt::format;
#else
using std::format;
#endif

TEST_CASE("a specification applies to each element") {
    gpu::vector<float> v{1, 2.5};
    const gpu::matrix<std::uint8_t> m{{1, 2}, {3, 255}};
    CHECK(format("{}", v) == "[1, 2.5]");
    CHECK(format("{:5.2f}", v * 2) == "[ 2.00,  5.00]");
    CHECK(format("{:{}}|", v.slice(0, 1), 3) == "[  1]|");
    CHECK(format("{:02x}", m) == "[[01, 02], [03, ff]]");
    CHECK(format("{}", v > 2) == "[false, true]");
    CHECK(format("{:.1f} {:.2f}", gpu::sum(v), v[1]) == "3.5 2.50");
    CHECK(format("{}", gpu::cast<gpu::half>(v)) == "[1, 2.5]");
    CHECK(format("{:.1f}", gpu::make_complex(v, -v)) == "[(1.0,-1.0), (2.5,-2.5)]");
    CHECK(format("{}", gpu::iota<int>(5000)) == "[0, 1, 2, ..., 4997, 4998, 4999]");
    CHECK(format("{}", gpu::vector<int>()) == "[]");
}
