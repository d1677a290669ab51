#pragma once

#include <gpu/matrix_view.hpp>
#include <gpu/vector.hpp>

namespace gpu {

/// Owns elements in device memory, row after row with no gaps. Members that move data to or from
/// the host wait; the others only queue work.
template <class T> class matrix : public detail::owner<matrix<T>, T, 2> {
    using base = detail::owner<matrix, T, 2>;
    using count = detail::count;
    using row_lists = std::initializer_list<std::initializer_list<T>>;
    friend detail::access;

public:
    /// No rows and no columns.
    matrix() = default;
    /// Zeros.
    matrix(count height, count width) : matrix(height, width, T{}) {}
    /// Every element is `value`.
    matrix(count height, count width, detail::element_value<T> value)
        : matrix(height, width, uninitialized) {
        this->write(T(value), 0);
    }
    /// The elements are unset.
    matrix(count height, count width, uninitialized_t /*tag*/)
        : base(detail::adopt_t{}, base::create(gpu::shape{height, width}.data())) {}

    using base::base;

    /// A list for each row.
    matrix(row_lists lists)
        : matrix(lists.size(), lists.size() == 0 ? 0 : lists.begin()->size(), uninitialized) {
        this->upload_lists(lists);
    }

    /// From host memory that holds the rows end to end.
    template <detail::range_of<T> Range>
    matrix(const Range& host, count height, count width) : matrix(height, width, uninitialized) {
        this->upload(std::begin(host), std::end(host), 0);
    }
    /// From host memory that holds the columns end to end.
    template <detail::range_of<T> Range>
    matrix(const Range& host, count height, count width, column_major_t /*order*/)
        : matrix(height, width, uninitialized) {
        this->upload_columns(host);
    }
    /// Copies `height * width` host elements, row by row.
    template <class Pointer>
        requires detail::source_for<std::remove_pointer_t<Pointer>, T> && std::is_pointer_v<Pointer>
    matrix(const Pointer& host, count height, count width)
        : matrix(host, height, width, pitch_bytes(width.value * sizeof *host)) {}
    /// Copies `height * width` host elements, column by column.
    template <class Pointer>
        requires detail::source_for<std::remove_pointer_t<Pointer>, T> && std::is_pointer_v<Pointer>
    matrix(const Pointer& host, count height, count width, column_major_t order)
        : matrix(host, height, width, pitch_bytes(height.value * sizeof *host), order) {}

    /// From a host image. With gpu::column_major, the pitch is that of its columns.
    template <detail::source_for<T> Element, std::same_as<column_major_t>... Order>
    matrix(const Element* host, count height, count width, pitch_bytes pitch, Order... order)
        : matrix(height, width, uninitialized) {
        this->upload_rows(host, pitch, order...);
    }

    /// From an Eigen matrix, block or map, in either order.
    template <detail::table_of<T> Table>
    matrix(const Table& host) : matrix(host.rows(), host.cols(), uninitialized) {
        this->upload_table(host);
    }
    template <detail::host_table Table>
        requires(!detail::table_of<Table, T>)
    matrix(const Table&) = delete; // can lose values: upload it as it is, then use gpu::cast

    template <detail::nested_ranges Rows>
        requires(!detail::device_value<Rows>)
    matrix(const Rows&) = delete; // join the rows in one std::vector: matrix(flat, rows, cols)

    /// A deep copy, on the same device.
    matrix(const matrix& other) = default;
    /// Takes the storage of `other`, in O(1).
    matrix(matrix&& other) noexcept = default;
    ~matrix() = default;

    /// Computes `value`, on its device.
    template <detail::converts_to<T> X>
        requires detail::of_rank<X, 2>
    matrix(const X& value)
        : base(detail::adopt_t{}, detail::evaluate<T>(nullptr, detail::to_operand(value))) {}

    template <detail::needs_cast_or_saturate<T> X>
        requires(detail::rank_of<X> > 0)
    matrix(const X&) = delete; // can lose values: use gpu::cast or gpu::saturate

    template <detail::converts_to<T> X>
        requires detail::of_rank<X, 1>
    matrix(const X&) = delete; // a vector: use gpu::reshape, as_row, as_column or load_npy<T, 2>

    template <detail::converts_to<T> X>
        requires(detail::rank_of<X> > 2)
    matrix(const X&) =
        delete; // the ranks differ: use gpu::reshape, or a part such as a(0, gpu::whole)

    using base::operator=;
    /// A named matrix is moved in O(1). The result of a call goes where views and graphs find it.
    matrix& operator=(matrix other) volatile noexcept { return base::take(*this, other); }
    /// Uploads a list for each row, and takes that shape. Waits.
    matrix& operator=(row_lists lists) {
        const device_scope here(this->device());
        return base::template operator= <const matrix&>(matrix(lists));
    }
    /// Uploads an Eigen matrix, block or map, and takes its shape. Waits.
    template <detail::table_of<T> Table> matrix& operator=(const Table& host) {
        const device_scope here(this->device());
        return base::template operator= <const matrix&>(matrix(host));
    }

    /// From a host range that holds the rows end to end. The shape stays.
    template <detail::range_of<T> Range> void assign(const Range& host) {
        this->upload(std::begin(host), std::end(host), 0);
    }
    /// From a host range that holds the columns end to end.
    template <detail::range_of<T> Range> void assign(const Range& host, column_major_t /*order*/) {
        this->upload_columns(host);
    }
    /// From a host image of this shape. With gpu::column_major, the pitch is that of its columns.
    template <detail::source_for<T> Element, std::same_as<column_major_t>... Order>
    void assign(const Element* host, pitch_bytes pitch, Order... order) {
        this->upload_rows(host, pitch, order...);
    }
    /// From an Eigen matrix, block or map of this shape.
    template <detail::elements_in_unknown_order Table>
        requires detail::table_of<Table, T>
    void assign(const Table& host) {
        this->upload_table(host);
    }

private:
    matrix(detail::adopt_t tag, gpuvec_array* handle, int moves = 0) noexcept
        : base(tag, handle, moves) {}
};

template <detail::of_rank<2> X> matrix(const X&) -> matrix<detail::element_of<X>>;
template <detail::of_rank<2> X> matrix(std::initializer_list<X>) -> matrix<detail::element_of<X>>;
template <detail::host_table Table>
matrix(const Table&) -> matrix<std::remove_const_t<detail::stored_in<const Table>>>;
template <detail::host_number T> matrix(detail::count, detail::count, T) -> matrix<T>;
template <class T> matrix(std::initializer_list<std::initializer_list<T>>) -> matrix<T>;

} // namespace gpu
