// Matrices in host memory, in either order and with gaps.
#pragma once

#include <gpu/detail/host_range.hpp>

#include <cstddef>
#include <utility>

namespace gpu {

/// The distance from one row of a host image to the next. Negative if the rows go up in memory.
struct pitch_bytes {
    /// From any integer.
    template <std::integral Integer>
    constexpr explicit pitch_bytes(Integer bytes) : value(static_cast<std::int64_t>(bytes)) {}

    std::int64_t value;
};

/// The type of gpu::column_major.
struct column_major_t {
    /// Explicit, so that `{}` never means this tag.
    explicit column_major_t() = default;
};
/// Says that host memory holds a matrix column after column. A pitch is then between columns.
inline constexpr column_major_t column_major{};

} // namespace gpu

namespace gpu::detail {

/// Host elements, which may be const, that need no cast to become T.
template <class Element, class T>
concept source_for =
    element<std::remove_const_t<Element>> && fits_in<std::remove_const_t<Element>, T>;

/// Host elements that can be written, and hold any T.
template <class Element, class T>
concept destination_for = element<Element> && fits_in<T, Element>;

template <class Range, class T>
concept writable_range_of = host_range<Range> && destination_for<stored_in<Range>, T>;

/// It knows where its elements lie, as Eigen's matrices, blocks and maps do.
template <class Table>
concept host_table = requires(Table& table) {
    table.rows() * table.rowStride() + table.cols() * table.colStride();
    requires element<std::remove_const_t<stored_in<Table>>>;
};

template <class Table, class T>
concept table_of = host_table<const Table> && source_for<stored_in<const Table>, T>;

template <class Table, class T>
concept writable_table_of = host_table<Table> && destination_for<stored_in<Table>, T>;

// These are named for the compiler's message about a deleted function.

template <class Host, class T>
concept too_narrow_for = (host_range<Host> || host_table<Host>) && element<stored_in<Host>> &&
                         !fits_in<T, stored_in<Host>>;

template <class Table>
concept elements_in_unknown_order = !host_range<Table> && requires(Table& table) {
    std::data(table);
    table.rows();
};

template <class Rows>
concept nested_ranges = requires(const Rows& rows) { *std::begin(*std::begin(rows)); };

template <class Table>
void require_shape(const char* caller, const Table& table, std::size_t rows, std::size_t cols) {
    const auto text = [](auto height, auto width) {
        return std::to_string(height) + " x " + std::to_string(width);
    };
    if (std::cmp_not_equal(table.rows(), rows) || std::cmp_not_equal(table.cols(), cols))
        throw error(errc::size_mismatch,
                    caller +
                        (": shapes differ: the host's is " + text(table.rows(), table.cols())) +
                        " and the device's " + text(rows, cols));
}

/// Calls `copy(pointer, pitch)`, with gpu::column_major too if that is the table's order. False if
/// it has gaps along both axes.
template <class Table, class Copy> bool with_pitch(Table& table, const Copy& copy) {
    constexpr std::int64_t bytes = sizeof(stored_in<Table>);
    if (table.cols() <= 1 || table.colStride() == 1)
        copy(table.data(),
             pitch_bytes((table.rows() <= 1 ? table.cols() : table.rowStride()) * bytes));
    else if (table.rows() <= 1 || table.rowStride() == 1)
        copy(table.data(), pitch_bytes(table.colStride() * bytes), column_major);
    else return false;
    return true;
}

/// Row after row.
template <class Table, class Visit> void for_each_element(Table& table, Visit visit) {
    for (decltype(table.rows()) row = 0; row < table.rows(); ++row)
        for (decltype(table.cols()) col = 0; col < table.cols(); ++col)
            visit(table.data()[row * table.rowStride() + col * table.colStride()]);
}

} // namespace gpu::detail
