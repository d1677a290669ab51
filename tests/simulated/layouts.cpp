// Layouts and index maps of every rank, which no entry point reaches above rank 2. The reference is
// a list of each element's offset.
#include "memory/axes.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

using namespace gpuvec;

namespace {

using Numbers = std::vector<std::int64_t>;

struct Listed {
    Numbers extents, offsets;

    /// The same with `extent` elements on `axis`, of which number i is the old `source(i)`.
    Listed along(std::size_t axis, std::int64_t extent, const auto& source) const {
        const std::int64_t inner = size_from(axis + 1), old = extents[axis];
        Listed result{extents, {}};
        result.extents[axis] = extent;
        for (std::int64_t outer = 0; outer < size_from(0) / (old * inner); ++outer)
            for (std::int64_t i = 0; i < extent; ++i)
                for (std::int64_t j = 0; j < inner; ++j)
                    result.offsets.push_back(offsets[(outer * old + source(i)) * inner + j]);
        return result;
    }

    Listed transposed() const {
        const std::int64_t rows = extents[extents.size() - 2], cols = extents.back();
        Listed result{extents, {}};
        std::swap(result.extents[extents.size() - 2], result.extents.back());
        for (std::int64_t first = 0; first < size_from(0); first += rows * cols)
            for (std::int64_t i = 0; i < rows * cols; ++i)
                result.offsets.push_back(offsets[first + i % rows * cols + i / rows]);
        return result;
    }

    std::int64_t size_from(std::size_t axis) const {
        std::int64_t size = 1;
        for (; axis < extents.size(); ++axis) size *= extents[axis];
        return size;
    }
};

Numbers merged_offsets(const Layout& layout) {
    const MergedAxes axes = layout.merged();
    Numbers offsets(layout.shape.size, layout.offset);
    for (std::int64_t i = 0; i < layout.shape.size; ++i)
        for (std::int64_t axis = 0, rest = i; axis < axes.rank; rest /= axes.extents[axis++])
            offsets[i] += rest % axes.extents[axis] * axes.strides[axis];
    return offsets;
}

void check_layout(const Layout& layout, const Listed& expected) {
    const Numbers& offsets = expected.offsets;
    REQUIRE(merged_offsets(layout) == offsets);
    CHECK(layout.lowest() == std::ranges::min(offsets));
    CHECK(layout.highest() == std::ranges::max(offsets));
    std::set<std::int64_t> gaps;
    for (std::size_t i = 1; i < offsets.size(); ++i) gaps.insert(offsets[i] - offsets[i - 1]);
    CHECK(layout.is_even() == (gaps.size() <= 1));
    CHECK(layout.is_injective() ==
          (std::set(offsets.begin(), offsets.end()).size() == offsets.size()));
}

} // namespace

TEST_CASE("slices, transposes and broadcasts of any rank reach the right elements") {
    std::mt19937 random(1); // NOLINT(*-msc51-cpp, *-msc32-c): so that failures repeat
    const auto below = [&random](std::int64_t end) {
        return static_cast<std::int64_t>(random() % end);
    };
    for (int trial = 0; trial < 2000; ++trial) {
        Listed listed{Numbers(1 + trial % max_rank), {}};
        for (std::int64_t& extent : listed.extents)
            extent = 1 + below(trial % max_rank < 4 ? 5 : 3);
        listed.offsets.resize(listed.size_from(0));
        std::iota(listed.offsets.begin(), listed.offsets.end(), 0);
        const std::vector<std::uint64_t> extents(listed.extents.begin(), listed.extents.end());
        Layout layout = Layout::dense(Shape::checked("test", extents));
        CHECK(layout.is_contiguous());
        for (int change = 0; change < 4; ++change) {
            const Shape shape = layout.shape;
            const auto axis = static_cast<int>(below(shape.rank));
            const std::int64_t extent = listed.extents[axis];
            if (shape.rank > 1 && below(4) == 0) {
                layout = arranged(shape, GPUVEC_MOVEAXIS, std::array{-1, -2}).applied_to(layout);
                listed = listed.transposed();
            } else if (extent == 1) {
                const Shape wider = shape.with_extent(axis - shape.rank, 2);
                layout = IndexMap::broadcast(shape, wider).applied_to(layout);
                listed = listed.along(axis, 2, [](std::int64_t) { return 0; });
            } else {
                const std::int64_t first = below(extent), step = std::array{1, 1, 2, -1}[below(4)];
                const std::int64_t count = 1 + (step > 0 ? (extent - 1 - first) / step : first);
                layout = IndexMap::slice(shape, axis, first, count, step).applied_to(layout);
                listed =
                    listed.along(axis, count, [&](std::int64_t i) { return first + i * step; });
            }
            check_layout(layout, listed);
        }
    }
}
