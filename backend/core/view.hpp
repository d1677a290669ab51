// Shapes, and the places of elements within a buffer.
#pragma once

#include "core/buffer.hpp"

#include <string_view>

namespace gpuvec {

/// Far past any memory, and small enough that no count of bytes can wrap.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 56;

/// `size` as a signed count. Throws if it is past `max_elements`; `caller` begins the message.
std::int64_t checked_size(std::string_view caller, std::uint64_t size);

struct Shape {
    int rank = 0;
    std::int64_t size = 1;

    static Shape vector(std::int64_t size) { return {1, size}; }
    bool operator==(const Shape&) const = default;
};

struct View {
    Ref<Buffer> buffer;
    Type type{};
    Shape shape;
    std::int64_t offset = 0; ///< of element 0, in elements
    std::int64_t stride = 1;

    /// A contiguous view of a new buffer.
    static View allocate(Device& device, Type type, Shape shape);

    Device& device() const { return buffer->device(); }
    std::byte* data() const { return buffer->data() + offset * size_of(type); }
    std::uint64_t bytes() const { return static_cast<std::uint64_t>(shape.size * size_of(type)); }
    bool is_contiguous() const { return stride == 1 || shape.size <= 1; }

    /// The lowest and highest offsets of a view that is not empty.
    std::int64_t lowest() const { return std::min(offset, offset + (shape.size - 1) * stride); }
    std::int64_t highest() const { return std::max(offset, offset + (shape.size - 1) * stride); }

    /// Unchecked.
    View part(std::int64_t first, std::int64_t count, std::int64_t step = 1) const;

    /// The plan step that reads or writes these elements, from `first` on.
    Step access(Kind kind, std::int64_t first = 0) const;
};

/// Checked.
View slice(const View& view, std::uint64_t first, std::uint64_t count, std::int64_t stride);

/// Throws unless `count` elements from `first` lie within `size`.
void require_within(std::int64_t size, std::uint64_t first, std::uint64_t count);

void require_size(const View& destination, std::int64_t size);

/// False only if they share no element.
bool may_overlap(const View& a, const View& b);

/// Exact, in up to as many steps as the square root of the buffer's size.
bool share_elements(const View& a, const View& b);

/// Whether writing element i of `out` can change an element of `in` other than its i-th.
bool overlaps_unsafely(const View& in, const View& out);

} // namespace gpuvec
