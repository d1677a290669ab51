#include "core/view.hpp"

#include "core/error.hpp"

#include <numeric>

namespace gpuvec {

std::int64_t checked_size(std::string_view caller, std::uint64_t size) {
    if (size > max_elements)
        fail(GPUVEC_LIMIT_EXCEEDED, caller, ": a size of ", count_text(size),
             " is past the limit of 2^56 elements");
    return static_cast<std::int64_t>(size);
}

View View::allocate(Device& device, Type type, Shape shape) {
    View view{{}, type, shape};
    view.buffer = Buffer::allocate(device, view.bytes());
    return view;
}

View View::part(std::int64_t first, std::int64_t count, std::int64_t step) const {
    // A stride that is never taken may be huge, so it is dropped rather than multiplied.
    return {buffer, type, Shape::vector(count), count == 0 ? 0 : offset + first * stride,
            count <= 1 ? 1 : stride * step};
}

Step View::access(Kind kind, std::int64_t first) const {
    Step step =
        Step::access(kind, type, data(), kind == Kind::input && shape.rank == 0 ? 0 : stride);
    step.bits = step.address(first);
    return step;
}

void require_within(std::int64_t size, std::uint64_t first, std::uint64_t count) {
    const auto limit = static_cast<std::uint64_t>(size);
    if (first <= limit && count <= limit - first) return;
    if (count == 1)
        fail(GPUVEC_OUT_OF_RANGE, "index ", count_text(first), " is out of range: the size is ",
             size);
    fail(GPUVEC_OUT_OF_RANGE, "slice: ", count_text(count), " elements from ", count_text(first),
         " run past the end: the size is ", size);
}

void require_size(const View& destination, std::int64_t size) {
    if (size != destination.shape.size)
        fail(GPUVEC_SIZE_MISMATCH, "gpu::assign: sizes differ: the destination has ",
             destination.shape.size, " elements and the value ", size);
}

View slice(const View& view, std::uint64_t first, std::uint64_t count, std::int64_t stride) {
    if (stride == 0)
        fail(GPUVEC_INVALID_ARGUMENT, "slice: the stride is 0; use gpu::full to repeat a value");
    if (count <= 1 || stride == 1) {
        require_within(view.shape.size, first, count);
    } else {
        const auto size = static_cast<std::uint64_t>(view.shape.size);
        const auto step = static_cast<std::uint64_t>(stride);
        if (first >= size ||
            count - 1 > (stride > 0 ? (size - 1 - first) / step : first / (0 - step)))
            fail(GPUVEC_OUT_OF_RANGE, "slice: ", count_text(count), " elements from ",
                 count_text(first), " with stride ", stride, " run past the ",
                 stride > 0 ? "end" : "start", ": the size is ", size);
    }
    return view.part(static_cast<std::int64_t>(first), static_cast<std::int64_t>(count), stride);
}

bool may_overlap(const View& a, const View& b) {
    if (a.buffer.get() != b.buffer.get() || a.shape.size == 0 || b.shape.size == 0) return false;
    if (a.highest() < b.lowest() || b.highest() < a.lowest()) return false;
    // Interleaved views, such as the channels of a signal, never meet.
    return (a.offset - b.offset) % std::gcd(a.stride, b.stride) == 0;
}

bool share_elements(const View& a, const View& b) {
    if (!may_overlap(a, b)) return false;
    const std::int64_t long_step = std::abs(a.stride);
    const std::int64_t short_step = std::abs(b.stride);
    if (long_step < short_step) return share_elements(b, a);
    const std::int64_t skipped = std::max<std::int64_t>(b.lowest() - a.lowest(), 0);
    std::int64_t place = a.lowest() + (skipped + long_step - 1) / long_step * long_step;
    // The remainders repeat within `short_step` steps, and may_overlap found that one is 0.
    for (; place <= std::min(a.highest(), b.highest()); place += long_step)
        if ((place - b.offset) % short_step == 0) return true;
    return false;
}

bool overlaps_unsafely(const View& in, const View& out) {
    const bool exact = in.offset == out.offset && in.stride == out.stride && in.shape == out.shape;
    return !exact && may_overlap(in, out);
}

} // namespace gpuvec
