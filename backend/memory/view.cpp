#include "memory/view.hpp"

#include "base/error.hpp"

namespace gpuvec {

View View::allocate(Device& device, Type type, const Shape& shape) {
    View view{Layout::dense(shape), {}, type};
    view.buffer = Buffer::allocate(device, view.bytes());
    return view;
}

Region View::general_region() const {
    const std::int64_t first = lowest(), count = highest() - first + 1;
    return {buffer.get(),
            AddressRange::of(buffer->address() + first * size_of(type),
                             static_cast<std::uint64_t>(count * size_of(type))),
            count == shape.size};
}

View::Spacing View::merged_spacing() const {
    const MergedAxes axes = merged();
    if (axes.rank > 3) fail(GPUVEC_INTERNAL, "a step cannot follow ", axes.rank, " axes");
    const int parts = is_complex(type) ? 2 : 1;
    if (axes.rank < 2) return {parts * axes.strides[0], 0, 0, 0};
    return {parts * axes.strides[0], axes.extents[0], parts * axes.strides[1],
            axes.rank == 3 ? parts * axes.jump(2) : 0};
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

} // namespace gpuvec
