#pragma once

#include <gpu/view.hpp>

namespace gpu {

/// Elements of a matrix or vector in rows and columns, whose storage it keeps alive. Copying a view
/// shares the elements; assigning to one writes through. `matrix_view<const T>` only reads.
template <class T> class matrix_view : public detail::viewer<T, 2> {
    using plain = std::remove_const_t<T>;
    using base = detail::viewer<T, 2>;
    friend detail::access;

public:
    /// An empty view.
    matrix_view() = default;
    /// Shares the elements of `other`.
    matrix_view(const matrix_view& other) = default;
    /// Shares the elements of `other`, which is left empty.
    matrix_view(matrix_view&& other) noexcept = default;
    using base::base;
    ~matrix_view() = default;

    using base::operator=;
    void operator=(const matrix_view&) & = delete; // w.assign(x) writes, w.rebind(x) shares

    /// Writes through from a list for each row. Waits.
    matrix_view& operator=(std::initializer_list<std::initializer_list<plain>> lists)
        requires(!std::is_const_v<T>)
    {
        this->upload_lists(lists);
        return *this;
    }

    /// Writes through from an Eigen matrix, block or map of this shape. Waits.
    template <detail::table_of<plain> Table>
        requires(!std::is_const_v<T>)
    matrix_view& operator=(const Table& host) {
        this->upload_table(host);
        return *this;
    }

    using base::assign;
    /// Writes through from a host range that holds the columns end to end. Waits.
    template <detail::range_of<plain> Range>
        requires(!std::is_const_v<T>)
    void assign(const Range& host, column_major_t /*order*/) {
        this->upload_columns(host);
    }
    /// Writes through from a host image. With gpu::column_major, the pitch is that of its columns.
    template <detail::source_for<plain> Element, std::same_as<column_major_t>... Order>
        requires(!std::is_const_v<T>)
    void assign(const Element* host, pitch_bytes pitch, Order... order) {
        this->upload_rows(host, pitch, order...);
    }
    /// Writes through from an Eigen matrix, block or map of this shape. Waits.
    template <detail::elements_in_unknown_order Table>
        requires(!std::is_const_v<T> && detail::table_of<Table, plain>)
    void assign(const Table& host) {
        this->upload_table(host);
    }

    /// The distance from one row to the next, in elements.
    std::int64_t row_stride() const { return this->layout().strides[0]; }
    /// The distance from one column to the next, in elements.
    std::int64_t col_stride() const { return this->layout().strides[1]; }
};

template <class T> matrix_view(matrix<T>&) -> matrix_view<T>;
template <class T> matrix_view(const matrix<T>&) -> matrix_view<const T>;

} // namespace gpu
