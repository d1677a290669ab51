// Writing values to a stream. These are templates, so only their users pay for <ostream>.
#pragma once

#include <gpu/detail/readable.hpp>

#include <iosfwd>

namespace gpu {
namespace detail {

/// A byte is shown as a number, and bool as the stream likes.
template <class T>
using printed = std::conditional_t<std::is_same_v<T, bool>, bool, decltype(+T{})>;

template <class T, class Stream, class Width>
void print_elements(Stream& out, Width width, const gpuvec_operand& source, std::size_t first,
                    std::size_t size) {
    std::vector<host_storage<T>> host(size);
    check(gpuvec_read(&source, first, size, host.data()));
    for (std::size_t i = 0; i < size; ++i) {
        if (first + i > 0) out << ", ";
        out.width(width);
        out << static_cast<printed<T>>(host[i]);
    }
}

} // namespace detail

/// "[1, 2, 3]", in the stream's format. Past 1,000 elements, only three from each end. Waits.
template <class Char, class Traits, detail::device_value X>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             const X& value) {
    using T = detail::element_of<X>;
    if constexpr (detail::rank_of<X> == 0) {
        return out << static_cast<detail::printed<T>>(value.get());
    } else {
        constexpr std::size_t most = 1000;
        constexpr std::size_t edge = 3;
        const gpuvec_operand source = detail::to_operand(value);
        const std::size_t size = value.size();
        const auto width = out.width(0);
        out << '[';
        detail::print_elements<T>(out, width, source, 0, size > most ? edge : size);
        if (size > most)
            detail::print_elements<T>(out << ", ...", width, source, size - edge, edge);
        return out << ']';
    }
}

/// "cuda:0 (NVIDIA H100 80GB HBM3)"
template <class Char, class Traits>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             const device& value) {
    return out << (value.id() + " (" + value.name() + ")").c_str();
}

} // namespace gpu
