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
template <class Stream, class Items>
void print_list(Stream& out, std::size_t size, bool elides, const Items& items) {
    out << '[';
    if (elides && size > 2 * printed_edge) {
        items(0, printed_edge);
        out << ", ...";
        items(size - printed_edge, printed_edge);
    } else {
        items(0, size);
    }
    out << ']';
}

/// The `size` elements from `start` on.
template <class T, class Stream, class Width>
void print_line(Stream& out, Width width, const gpuvec_operand& source, std::size_t start,
                std::size_t size, bool elides) {
    print_list(out, size, elides, [&](std::size_t first, std::size_t elements) {
        std::vector<host_storage<T>> host(elements);
        check(gpuvec_read(&source, start + first, elements, host.data()));
        for (std::size_t i = 0; i < elements; ++i) {
            if (first + i > 0) out << ", ";
            out.width(width);
            out << static_cast<printed<T>>(host[i]);
        }
    });
}

} // namespace detail

/// "[1, 2, 3]" or "[[1, 2], [3, 4]]", in the stream's format. Past 1,000 elements, only three from
/// each end of an axis. Waits.
template <class Char, class Traits, detail::device_value X>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             const X& value) {
    using T = detail::element_of<X>;
    if constexpr (detail::rank_of<X> == 0) {
        out << static_cast<detail::printed<T>>(value.get());
    } else {
        const gpuvec_operand source = detail::to_operand(value);
        const bool elides = value.size() > detail::most_printed;
        const auto width = out.width(0);
        if constexpr (detail::rank_of<X> == 1) {
            detail::print_line<T>(out, width, source, 0, value.size(), elides);
        } else {
            const std::size_t cols = value.cols();
            detail::print_list(out, value.rows(), elides || value.rows() > detail::most_printed,
                               [&](std::size_t first, std::size_t rows) {
                                   for (std::size_t row = first; row < first + rows; ++row)
                                       detail::print_line<T>(out << (row > 0 ? ", " : ""), width,
                                                             source, row * cols, cols, elides);
                               });
        }
    }
    return out;
}

/// "cuda:0 (NVIDIA H100 80GB HBM3)"
template <class Char, class Traits>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             const device& value) {
    return out << (value.id() + " (" + value.name() + ")").c_str();
}

} // namespace gpu
