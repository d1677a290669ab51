// Elements within a buffer.
#pragma once

#include "memory/buffer.hpp"
#include "memory/layout.hpp"

#include <tuple>

namespace gpuvec {

struct View : Layout {
    Ref<Buffer> buffer;
    Type type{};

    /// A contiguous view of a new buffer.
    static View allocate(Device& device, Type type, const Shape& shape);

    Device& device() const { return buffer->device(); }
    /// For comparing. Work gets it from its Command.
    std::byte* address() const { return buffer->address() + offset * size_of(type); }
    /// From the lowest element to the end of the highest, of a view that is not empty.
    AddressRange range() const { return region().range; }
    [[gnu::always_inline]] Region region() const {
        if (shape.rank < 2 && strides.cols == 1)
            return {buffer.get(), AddressRange::of(address(), bytes()), true};
        return general_region();
    }
    std::uint64_t bytes() const { return static_cast<std::uint64_t>(shape.size * size_of(type)); }

    /// Other elements of the same buffer.
    View with(Layout layout) const { return {std::move(layout), buffer, type}; }
    View part(std::int64_t first, std::int64_t count, std::int64_t step = 1) const {
        return with(Layout::part(first, count, step));
    }
    View reshaped(const Shape& other) const { return with(Layout::reshaped(other)); }
    /// Of bools, whose bytes may be neither 0 nor 1 if the application wrote them.
    View as_bytes() const { return {Layout(*this), buffer, Type::u8}; }

    /// The plan step that reads or writes these elements from `first` on, if element 0 is `at` that
    /// address. Of complex elements it takes one `component`. They have up to three merged axes.
    Step access(Kind kind, const std::byte* at, std::int64_t first = 0, int component = 0) const {
        Step step = Step::access(
            kind, type, at, kind == Kind::input && shape.rank == 0 ? 0 : strides.cols, component);
        if (shape.rank > 1)
            std::tie(step.stride, step.width, step.pitch, step.jump) = merged_spacing();
        if (first != 0) step.bits = step.address(first);
        return step;
    }

private:
    [[gnu::noinline]] Region general_region() const;
    /// A step's stride, width, pitch and jump.
    using Spacing = std::tuple<std::int64_t, std::int64_t, std::int64_t, std::int64_t>;
    [[gnu::noinline]] Spacing merged_spacing() const;
};

/// Throws unless `count` elements from `first` lie within `size`.
void require_within(std::int64_t size, std::uint64_t first, std::uint64_t count);

} // namespace gpuvec
