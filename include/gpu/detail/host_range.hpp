// Host containers and iterators as sources and destinations of elements.
#pragma once

#include <gpu/detail/element.hpp>
#include <gpu/error.hpp>

#include <iterator>
#include <new>
#include <vector>

namespace gpu::detail {

/// std::vector<bool> packs its bits, so bool is staged in bytes.
template <class T>
using host_storage = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;

/// Empty, with room for so many.
template <class T> std::vector<host_storage<T>> reserve_on_host(std::size_t size) {
    std::vector<host_storage<T>> host;
    host.reserve(size);
    gpuvec_advise_host(host.data(), size * sizeof(host_storage<T>));
    return host;
}

template <class T> std::vector<host_storage<T>> allocate_on_host(std::size_t size) try {
    std::vector<host_storage<T>> host = reserve_on_host<T>(size);
    host.resize(size);
    return host;
} catch (const std::bad_alloc&) {
    throw error(errc::out_of_memory,
                "to_host: allocating " + std::to_string(size) +
                    " elements on the host: out of memory; copy a slice at a time");
}

/// The true ones are listed first, since assigning each in turn takes a branch that the data
/// decides.
inline std::vector<bool> packed(const std::vector<unsigned char>& bytes) {
    constexpr std::size_t batch = 256;
    std::vector<bool> bits(bytes.size());
    std::size_t listed[batch]; // NOLINT(*-avoid-c-arrays): spares users <array>
    for (std::size_t next = 0; next < bytes.size();) {
        std::size_t count = 0;
        for (; count < batch && next < bytes.size(); ++next) {
            listed[count] = next;
            count += bytes[next] != 0 ? 1U : 0U;
        }
        for (std::size_t i = 0; i < count; ++i) bits[listed[i]] = true;
    }
    return bits;
}

/// `long` and `long long`, for example.
template <class A, class B>
concept same_element = element<A> && element<B> && type_number<A> == type_number<B>;

template <class Iterator, class T>
concept iterator_of = std::input_iterator<Iterator> && host_number<std::iter_value_t<Iterator>> &&
                      fits_in<std::iter_value_t<Iterator>, T>;

template <class Range> using iterator_for = decltype(std::begin(std::declval<const Range&>()));

template <class Range, class T>
concept range_of = iterator_of<iterator_for<Range>, T>;

/// Named for the compiler's message about a deleted function.
template <class Range, class T>
concept range_too_wide_for =
    host_number<std::iter_value_t<iterator_for<Range>>> && !range_of<Range, T>;

/// Const if the range cannot be written.
template <class Range>
using stored_in = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

/// Its elements may still lie apart, as those of a row of a column-major matrix do.
template <class Range>
concept host_range = requires(Range& range) {
    std::size(range);
    *std::begin(range); // a gpu::vector has data() and size() too
    requires element<std::remove_const_t<stored_in<Range>>>;
};

/// Whether its elements follow one another from data() on.
template <class Range> bool is_contiguous(Range& range) {
    using Iterator = decltype(std::begin(range));
    if constexpr (std::contiguous_iterator<Iterator>) {
        return true;
    } else if constexpr (std::is_lvalue_reference_v<std::iter_reference_t<Iterator>>) {
        const auto* expected = std::data(range);
        for (const auto& element : range)
            if (&element != expected++) return false;
        return true;
    } else {
        return std::size(range) <= 1;
    }
}

/// Calls `fill` with contiguous memory for the elements of `range`, which is its own if possible.
template <class Range, class Fill> void fill_range(Range& range, const Fill& fill) {
    using T = stored_in<Range>;
    if (is_contiguous(range)) return fill(std::data(range));
    auto staged = allocate_on_host<T>(static_cast<std::size_t>(std::size(range)));
    fill(staged.data());
    auto next = std::begin(range);
    for (const auto& element : staged) *next++ = static_cast<T>(element);
}

template <class T, class From> T as_element(const From& value) {
    return T(static_cast<std::conditional_t<complex_number<From>, T, real_of<T>>>(value));
}

/// Calls `use(pointer, size)` with the elements as T, copying them only if it has to.
template <class T, class Iterator, class End, class Use>
void with_contiguous(Iterator first, End last, Use use) {
    if constexpr (std::contiguous_iterator<Iterator> && std::sized_sentinel_for<End, Iterator> &&
                  same_element<std::iter_value_t<Iterator>, T>) {
        use(first == last ? nullptr : &*first, static_cast<std::uint64_t>(last - first));
    } else if constexpr (std::is_arithmetic_v<T> && std::is_same_v<Iterator, End> &&
                         std::is_arithmetic_v<std::iter_value_t<Iterator>> &&
                         std::contiguous_iterator<Iterator>) {
        auto staged = reserve_on_host<T>(static_cast<std::size_t>(last - first));
        staged.assign(first, last);
        use(staged.data(), staged.size());
    } else {
        std::vector<host_storage<T>> staged;
        for (; first != last; ++first)
            staged.push_back(as_element<T, std::iter_value_t<Iterator>>(*first));
        use(staged.data(), staged.size());
    }
}

} // namespace gpu::detail
