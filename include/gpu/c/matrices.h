/* Matrices: operands of rank 2, whose shape is {rows, columns}. Include <gpu/c/gpuvec.h>.
 *
 * Their elements count row by row wherever one number names a place. In an operation an axis of
 * size 1 is repeated to fit the other operand. A vector beside a matrix is refused, unless it comes
 * from a reduction along an axis: that is repeated along the same axis.
 */
#ifndef GPUVEC_C_MATRICES_H
#define GPUVEC_C_MATRICES_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/algorithms.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Parts and rearrangements ----
 *
 * The first of each pair gives a view of an array, and the second a lazy value of any operand. */

GPUVEC_API gpuvec_status gpuvec_array_block(const gpuvec_array* array, uint64_t row,
                                            uint64_t column, uint64_t rows, uint64_t columns,
                                            gpuvec_array** view);
GPUVEC_API gpuvec_status gpuvec_block(const gpuvec_operand* values, uint64_t row, uint64_t column,
                                      uint64_t rows, uint64_t columns, gpuvec_expr** expr);

enum { GPUVEC_ROW = 1, GPUVEC_COLUMN = 2, GPUVEC_DIAGONAL = 3 /* its index is 0 */ };
/* One line of a matrix, with rank 1. */
GPUVEC_API gpuvec_status gpuvec_array_line(const gpuvec_array* array, int32_t line, uint64_t index,
                                           gpuvec_array** view);
GPUVEC_API gpuvec_status gpuvec_line(const gpuvec_operand* values, int32_t line, uint64_t index,
                                     gpuvec_expr** expr);

GPUVEC_API gpuvec_status gpuvec_array_transpose(const gpuvec_array* array, gpuvec_array** view);
GPUVEC_API gpuvec_status gpuvec_transpose(const gpuvec_operand* values, gpuvec_expr** expr);

/* The same elements in another shape, of rank 1 or more. A view needs them to be evenly spaced. */
GPUVEC_API gpuvec_status gpuvec_array_reshape(const gpuvec_array* array, int32_t rank,
                                              const uint64_t* shape, gpuvec_array** view);
GPUVEC_API gpuvec_status gpuvec_reshape(const gpuvec_operand* values, int32_t rank,
                                        const uint64_t* shape, gpuvec_expr** expr);

/* values(i - down, j - right), lazily. */
GPUVEC_API gpuvec_status gpuvec_shift_matrix(const gpuvec_operand* values, int64_t down,
                                             int64_t right, int32_t boundary,
                                             const gpuvec_operand* fill, gpuvec_expr** expr);
/* The number of each element's GPUVEC_ROW or GPUVEC_COLUMN, cast to `type`, lazily. */
GPUVEC_API gpuvec_status gpuvec_line_index(int32_t type, int32_t line, uint64_t rows,
                                           uint64_t columns, gpuvec_expr** expr);

/* ---- Images: host rows that begin `pitch` bytes apart, which may be negative. Both wait. ---- */

/* The bytes between the rows are left alone. */
GPUVEC_API gpuvec_status gpuvec_read_rows(const gpuvec_operand* operand, void* host, int64_t pitch);
GPUVEC_API gpuvec_status gpuvec_write_rows(gpuvec_array* array, const void* host, int64_t pitch);

/* ---- Algorithms on each row or each column, otherwise as in algorithms.h. None waits. ---- */

enum { GPUVEC_PER_ROW = 1, GPUVEC_PER_COLUMN = 2 };

/* These two give vectors, with an element for each line. */
GPUVEC_API gpuvec_status gpuvec_reduce_axis(int32_t reduction, int32_t type,
                                            const gpuvec_operand* values, int32_t axis,
                                            gpuvec_array** result);
GPUVEC_API gpuvec_status gpuvec_stats_axis(const gpuvec_operand* values, int32_t axis,
                                           uint64_t ddof, const int32_t* wanted, int32_t count,
                                           gpuvec_array** results);

GPUVEC_API gpuvec_status gpuvec_scan_axis(int32_t op, int32_t type, const gpuvec_operand* values,
                                          int32_t axis, const gpuvec_operand* init,
                                          gpuvec_array** result);

/* In place. */
GPUVEC_API gpuvec_status gpuvec_sort_axis(gpuvec_array* keys, int32_t axis, int32_t order);
GPUVEC_API gpuvec_status gpuvec_sorted_axis(const gpuvec_operand* values, int32_t axis,
                                            int32_t order, gpuvec_array** result);
/* Indices within each line. */
GPUVEC_API gpuvec_status gpuvec_argsort_axis(const gpuvec_operand* values, int32_t axis,
                                             int32_t order, gpuvec_array** indices);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
