// Writing values to a stream. These are templates, so only their users pay for <ostream>.
#pragma once

#include <gpu/detail/readable.hpp>

#include <iosfwd>

namespace gpu {
namespace detail {

/// A byte is shown as a number, and bool as the stream likes.
template <class T>
using printed = std::conditional_t<std::is_same_v<T, bool>, bool, decltype(+T{})>;

/// Past this many elements, only those at the edges are shown.
inline constexpr std::size_t most_printed = 1000;
inline constexpr std::size_t printed_edge = 3;

/// Brackets round what `items(first, count)` prints of `size` items.
template <class Text, class Items>
void print_list(const Text& text, std::size_t size, bool elides, const Items& items) {
    text("[");
    if (elides && size > 2 * printed_edge) {
        items(0, printed_edge);
        text(", ...");
        items(size - printed_edge, printed_edge);
    } else {
        items(0, size);
    }
    text("]");
}

/// The part from element `start` on that has the `rank` axes at `extents`. `row` prints the last.
template <class Text, class Row>
void print_axes(const Text& text, const Row& row, const std::uint64_t* extents, int rank,
                std::size_t start, bool elides) {
    if (rank == 1) return row(start, extents[0]);
    std::size_t stride = 1;
    for (int axis = 1; axis < rank; ++axis) stride *= extents[axis];
    print_list(text, extents[0], elides, [&](std::size_t first, std::size_t parts) {
        for (std::size_t part = first; part < first + parts; ++part) {
            if (part > 0) text(", ");
            print_axes(text, row, extents + 1, rank - 1, start + part * stride, elides);
        }
    });
}

/// Gives the punctuation to `text` and the elements to `number`, in their order.
template <class X, class Text, class Number>
void print(const X& value, const Text& text, const Number& number) {
    using T = element_of<X>;
    if constexpr (host_value<X>) {
        number(static_cast<printed<T>>(T(value)));
    } else if constexpr (rank_of<X> == 0) {
        number(static_cast<printed<T>>(value.get()));
    } else {
        const gpuvec_operand source = to_operand(value);
        const auto extents = value.shape();
        std::size_t shown = 1; // elements, or empty brackets
        for (int axis = 0; axis < rank_of<X> && extents[axis] > 0; ++axis) shown *= extents[axis];
        const bool elides = shown > most_printed;
        const auto line = [&](std::size_t start, std::size_t size) {
            print_list(text, size, elides, [&](std::size_t first, std::size_t elements) {
                std::vector<host_storage<T>> host(elements);
                check(gpuvec_read(&source, start + first, elements, host.data()));
                for (std::size_t i = 0; i < elements; ++i) {
                    if (first + i > 0) text(", ");
                    number(static_cast<printed<T>>(host[i]));
                }
            });
        };
        print_axes(text, line, extents.data(), rank_of<X>, 0, elides);
    }
}

} // namespace detail

/// "[1, 2, 3]" or "[[1, 2], [3, 4]]", in the stream's format. Past 1,000 elements, only three from
/// each end of an axis. Waits.
template <class Char, class Traits, detail::device_value X>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             const X& value) {
    const auto width = out.width(0);
    detail::print(
        value, [&out](const char* text) { out << text; },
        [&](auto element) {
            out.width(width);
            out << element;
        });
    return out;
}

/// "480 x 640 x 3"
template <class Char, class Traits, int Rank>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             const shape<Rank>& extents) {
    std::string text = std::to_string(extents[0]);
    for (int each = 1; each < Rank; ++each) text += " x " + std::to_string(extents[each]);
    return out << text.c_str();
}

/// "cuda:0 (NVIDIA H100 80GB HBM3)"
template <class Char, class Traits>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             const device& value) {
    return out << (value.id() + " (" + value.name() + ")").c_str();
}

} // namespace gpu
