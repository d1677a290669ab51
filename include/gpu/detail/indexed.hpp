// The parts and elements of an array, for every rank.
#pragma once

#include <gpu/detail/element_reference.hpp>
#include <gpu/detail/in_memory.hpp>
#include <gpu/expr.hpp>

namespace gpu::detail {

/// Its parts have elements of `T`, or of `ConstT` if the array is const. Those are the same for a
/// view, which is const only as a pointer is.
template <class T, class ConstT, int Rank>
class indexed : public in_memory<std::remove_const_t<T>, Rank> {
    using base = in_memory<std::remove_const_t<T>, Rank>;

public:
    /// The device pointer of the first element. A writable one counts as a write.
    T* data() { return this->template pointer_for<T>(nullptr); }
    /// The device pointer of the first element.
    ConstT* data() const { return this->template pointer_for<ConstT>(nullptr); }
    /// The device pointer, for work that the caller queues on `queue` next. See gpu::stream.
    T* data(const stream& queue) { return this->template pointer_for<T>(&queue); }
    /// The device pointer, for work that the caller queues on `queue` next. See gpu::stream.
    ConstT* data(const stream& queue) const { return this->template pointer_for<ConstT>(&queue); }
    void data(const stream&&) = delete;       // the stream must live until that work is queued
    void data(const stream&&) const = delete; // the stream must live until that work is queued

    /// A view of `size` elements from `first`, `stride` apart. The stride may be negative.
    view<T> slice(count first, count size, std::int64_t stride = 1)
        requires(Rank == 1)
    {
        return part<view<T>>(gpuvec_array_slice, 0, first.value, size.value, stride);
    }
    /// A view of `size` elements from `first`, `stride` apart. The stride may be negative.
    view<ConstT> slice(count first, count size, std::int64_t stride = 1) const
        requires(Rank == 1)
    {
        return part<view<ConstT>>(gpuvec_array_slice, 0, first.value, size.value, stride);
    }

    /// A view of every `stride`-th element from `first`, as far as they go.
    view<T> strided(count first, std::int64_t stride)
        requires(Rank == 1)
    {
        return slice(first, steps_from(first, stride), stride);
    }
    /// A view of every `stride`-th element from `first`, as far as they go.
    view<ConstT> strided(count first, std::int64_t stride) const
        requires(Rank == 1)
    {
        return slice(first, steps_from(first, stride), stride);
    }

    /// One element, checked. Reading and writing both wait.
    auto operator[](count index)
        requires(Rank == 1)
    {
        return element_as<T>(index);
    }
    /// One element, checked. Waits.
    auto operator[](count index) const
        requires(Rank == 1)
    {
        return element_as<ConstT>(index);
    }
    template <std::integral Index>
        requires(Rank == 2)
    void operator[](Index) const = delete; // this is a matrix: write m(i, j) or m.row(i)
    template <std::integral Index>
        requires(Rank > 2)
    void operator[](Index) const = delete; // write a(i, j, k), or a(i, gpu::whole) for a part

    using base::back;
    using base::front;
    /// The first element, checked. Reading and writing both wait.
    auto front()
        requires(Rank == 1)
    {
        return element_as<T>(0);
    }
    /// The last element, checked. Reading and writing both wait.
    auto back()
        requires(Rank == 1)
    {
        return element_as<T>(this->last_index());
    }

    /// A view of one row.
    view<T> row(count index)
        requires(Rank == 2)
    {
        return part<view<T>>(gpuvec_array_line, GPUVEC_ROW, index.value);
    }
    /// A view of one row.
    view<ConstT> row(count index) const
        requires(Rank == 2)
    {
        return part<view<ConstT>>(gpuvec_array_line, GPUVEC_ROW, index.value);
    }
    /// A view of one column.
    view<T> col(count index)
        requires(Rank == 2)
    {
        return part<view<T>>(gpuvec_array_line, GPUVEC_COLUMN, index.value);
    }
    /// A view of one column.
    view<ConstT> col(count index) const
        requires(Rank == 2)
    {
        return part<view<ConstT>>(gpuvec_array_line, GPUVEC_COLUMN, index.value);
    }

    // Without the next two, these lazy forms would tie with those that wait for the index.
    using base::col;
    using base::row;
    /// A row, lazily, at an index on the device. The next wait checks it.
    template <of_rank<0> Index>
        requires(Rank == 2)
    auto row(const Index& index) {
        return base::row(index);
    }
    /// A column, lazily, at an index on the device. The next wait checks it.
    template <of_rank<0> Index>
        requires(Rank == 2)
    auto col(const Index& index) {
        return base::col(index);
    }

    /// A view of a rectangle. Checked.
    matrix_view<T> block(count top, count left, count height, count width)
        requires(Rank == 2)
    {
        return part<matrix_view<T>>(gpuvec_array_block, top.value, left.value, height.value,
                                    width.value);
    }
    /// A view of a rectangle. Checked.
    matrix_view<ConstT> block(count top, count left, count height, count width) const
        requires(Rank == 2)
    {
        return part<matrix_view<ConstT>>(gpuvec_array_block, top.value, left.value, height.value,
                                         width.value);
    }

    /// One element, checked. Reading and writing both wait.
    auto operator()(count i, count j)
        requires(Rank == 2)
    {
        return row(i)[j];
    }
    /// One element, checked. Waits.
    auto operator()(count i, count j) const
        requires(Rank == 2)
    {
        return row(i)[j];
    }

    /// One element, checked. Reading and writing both wait.
    template <class... Indices>
        requires element_indices<Rank, Indices...>
    auto operator()(const Indices&... indices) {
        require_every_index<Rank, Indices...>();
        return sliced<view<T>, false>(indices..., newaxis)[0];
    }
    /// One element, checked. Waits.
    template <class... Indices>
        requires element_indices<Rank, Indices...>
    auto operator()(const Indices&... indices) const {
        require_every_index<Rank, Indices...>();
        return sliced<view<ConstT>, false>(indices..., newaxis)[0];
    }

    /// A view, as NumPy gives for `a[1:-1, 0, :, None]`: `a(range(1, -1), 0, whole, newaxis)`.
    template <class... Subscripts>
        requires slicing<Subscripts...>
    auto operator()(const Subscripts&... subscripts) {
        return sliced<view_of<T, sliced_rank<Rank, Subscripts...>()>, true>(subscripts...);
    }
    /// A view, as NumPy gives for `a[1:-1, 0, :, None]`: `a(range(1, -1), 0, whole, newaxis)`.
    template <class... Subscripts>
        requires slicing<Subscripts...>
    auto operator()(const Subscripts&... subscripts) const {
        return sliced<view_of<ConstT, sliced_rank<Rank, Subscripts...>()>, true>(subscripts...);
    }

protected:
    using base::base;

private:
    template <class View, class... Arguments> View part(Arguments... arguments) const {
        return access::make<View>(this->view_handle(arguments...));
    }

    template <class View, bool may_count_from_end, class... Subscripts>
    View sliced(const Subscripts&... subscripts) const {
        // NOLINTNEXTLINE(*-avoid-c-arrays)
        const gpuvec_subscript list[] = {to_subscript<may_count_from_end>(subscripts)...};
        return part<View>(gpuvec_array_part, &list[0], std::int32_t{sizeof...(Subscripts)});
    }

    template <class Element> auto element_as(count index) const {
        if constexpr (std::is_const_v<Element>) return this->element(index.value);
        else
            return access::make<element_reference<Element>>(
                part<view<Element>>(gpuvec_array_slice, 0, index.value, std::uint64_t{1}, 1));
    }

    std::uint64_t steps_from(count first, std::int64_t stride) const {
        const std::uint64_t size = this->size();
        const auto step = static_cast<std::uint64_t>(stride);
        if (first.value >= size || stride == 0) return 0;
        return (stride > 0 ? (size - 1 - first.value) / step : first.value / (0 - step)) + 1;
    }
};

} // namespace gpu::detail
