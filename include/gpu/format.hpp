// Formatters for std::format, and for fmt if that is included first.
#pragma once

#include <gpu/gpu.hpp>

#include <algorithm>
#include <string_view>
#include <version>

#if __has_include(<format>)
#include <format>
#endif

namespace gpu::detail {

/// The specification, as in "{:6.2f}", is that of each element, or of each part of a complex one.
template <class X, class NumberFormatter> struct elements_formatter : NumberFormatter {
    template <class Context> auto format(const X& value, Context& context) const {
        const auto text = [&context](std::string_view letters) {
            context.advance_to(std::copy(letters.begin(), letters.end(), context.out()));
        };
        const NumberFormatter& numbers = *this;
        const auto number = [&](auto shown) { context.advance_to(numbers.format(shown, context)); };
        detail::print(value, text, [&](auto element) {
            if constexpr (complex_number<decltype(element)>) {
                text("(");
                number(element.real());
                text(",");
                number(element.imag());
                text(")");
            } else {
                number(element);
            }
        });
        return context.out();
    }
};

/// With `v[i]`, which is shown as a scalar is.
template <class X>
concept formattable = operand<X> && !host_number<X>;

template <class X> using formatted = printed<real_of<element_of<X>>>;

} // namespace gpu::detail

#ifdef __cpp_lib_format
template <gpu::detail::formattable X>
struct std::formatter<X, char>
    : gpu::detail::elements_formatter<X, std::formatter<gpu::detail::formatted<X>>> {};
#endif

#ifdef FMT_VERSION
template <gpu::detail::formattable X>
struct fmt::formatter<X, char>
    : gpu::detail::elements_formatter<X, fmt::formatter<gpu::detail::formatted<X>>> {};
#endif
