#pragma once

#include <gpu/matrix_view.hpp>

namespace gpu {

/// Elements of an array on up to 8 axes, whose storage it keeps alive. Copying a view shares the
/// elements; assigning to one writes through. `array_view<const T, Rank>` only reads.
template <class T, int Rank> class array_view : public detail::viewer<T, Rank> {
    using base = detail::viewer<T, Rank>;
    friend detail::access;

public:
    /// An empty view.
    array_view() = default;
    /// Shares the elements of `other`.
    array_view(const array_view& other) = default;
    /// Shares the elements of `other`, which is left empty.
    array_view(array_view&& other) noexcept = default;
    using base::base;
    ~array_view() = default;

    using base::operator=;
    void operator=(const array_view&) & = delete; // w.assign(x) writes, w.rebind(x) shares

    using base::assign;
    /// Writes through from a host range in which the first axis runs fastest. Waits.
    template <detail::range_of<std::remove_const_t<T>> Range>
        requires(!std::is_const_v<T>)
    void assign(const Range& host, column_major_t /*order*/) {
        this->upload_columns(host);
    }
};

/// A view or a matrix_view, under the name that generic code has for it.
template <class T, int Rank>
    requires(Rank == 1 || Rank == 2)
class array_view<T, Rank> : public detail::view_of<T, Rank> {
    using base = detail::view_of<T, Rank>;

public:
    /// An empty view.
    array_view() = default;
    /// Shares the elements of `other`.
    array_view(const array_view& other) = default;
    /// Shares the elements of `other`, which is left empty.
    array_view(array_view&& other) noexcept = default;
    using base::base;
    /// Shares the elements of `other`.
    array_view(base other) noexcept : base(std::move(other)) {}
    ~array_view() = default;

    using base::operator=;
    void operator=(const array_view&) & = delete; // w.assign(x) writes, w.rebind(x) shares
};

template <class T, int Rank> array_view(array<T, Rank>&) -> array_view<T, Rank>;
template <class T, int Rank> array_view(const array<T, Rank>&) -> array_view<const T, Rank>;

} // namespace gpu
