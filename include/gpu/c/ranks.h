/* Arrays of any rank, up to GPUVEC_MAX_AXES. Include <gpu/c/gpuvec.h>.
 *
 * Elements count row by row, the last axis fastest. Axes are numbered as in NumPy: from 0, or from
 * -1 at the end. Operands of one operation have one rank, or rank 0, and an axis of size 1 is
 * repeated to fit. What algorithms.h takes as one vector may have any rank.
 */
#ifndef GPUVEC_C_RANKS_H
#define GPUVEC_C_RANKS_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/matrices.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPUVEC_MAX_AXES 8

/* As gpuvec_describe, for any rank. `shape` and `strides`, which are optional, have room for
 * GPUVEC_MAX_AXES. Those in `layout` get the first GPUVEC_MAX_RANK. Its `data` is null. */
GPUVEC_API gpuvec_status gpuvec_describe_axes(const gpuvec_operand* operand, gpuvec_layout* layout,
                                              uint64_t* shape, int64_t* strides);

/* ---- Parts and rearrangements, which copy nothing ----
 *
 * The first of each pair gives a view of an array, and the second a lazy value of any operand. */

enum {
    GPUVEC_INDEX = 1,    /* `first` alone, which drops its axis */
    GPUVEC_FROM_END = 2, /* the same, where -1 is the last */
    GPUVEC_RANGE = 3,    /* first:last:step, as in Python, but an end outside the axis is refused */
    GPUVEC_NEWAXIS = 4   /* a new axis of size 1 */
};
/* An end of a range that is left out. */
#define GPUVEC_OPEN INT64_MIN

typedef struct gpuvec_subscript {
    int64_t kind, first, last, step;
} gpuvec_subscript;

/* Axes after those that the subscripts reach stay whole. */
GPUVEC_API gpuvec_status gpuvec_array_part(const gpuvec_array* array,
                                           const gpuvec_subscript* subscripts, int32_t count,
                                           gpuvec_array** view);
GPUVEC_API gpuvec_status gpuvec_part(const gpuvec_operand* values,
                                     const gpuvec_subscript* subscripts, int32_t count,
                                     gpuvec_expr** expr);

enum {
    GPUVEC_PERMUTE = 1,     /* axis i of the result is axes[i]; with none, they are reversed */
    GPUVEC_MOVEAXIS = 2,    /* axes[0] goes to the place axes[1] */
    GPUVEC_FLIP = 3,        /* these axes run backwards; with none, all do */
    GPUVEC_EXPAND_DIMS = 4, /* these axes of the result are new, and have size 1 */
    GPUVEC_SQUEEZE = 5      /* these axes, of size 1, are dropped */
};
GPUVEC_API gpuvec_status gpuvec_array_arrange(const gpuvec_array* array, int32_t how,
                                              const int32_t* axes, int32_t count,
                                              gpuvec_array** view);
GPUVEC_API gpuvec_status gpuvec_arrange(const gpuvec_operand* values, int32_t how,
                                        const int32_t* axes, int32_t count, gpuvec_expr** expr);

/* ---- Lazy values ---- */

/* Axes are matched from the last. Those that are missing or have size 1 are repeated. */
GPUVEC_API gpuvec_status gpuvec_broadcast_to(const gpuvec_operand* values, int32_t rank,
                                             const uint64_t* shape, gpuvec_expr** expr);
/* `axis` counts the windows of `size` elements, `hop` apart, and a new last axis runs along each.
 */
GPUVEC_API gpuvec_status gpuvec_windows(const gpuvec_operand* values, uint64_t size, uint64_t hop,
                                        int32_t axis, gpuvec_expr** expr);
/* Each element's index along `axis`, cast to `type`. */
GPUVEC_API gpuvec_status gpuvec_index(int32_t type, int32_t rank, const uint64_t* shape,
                                      int32_t axis, gpuvec_expr** expr);
/* The same as their namesakes in algorithms.h, along one axis. */
GPUVEC_API gpuvec_status gpuvec_shift_along(const gpuvec_operand* values, int64_t distance,
                                            int32_t axis, int32_t boundary,
                                            const gpuvec_operand* fill, gpuvec_expr** expr);
GPUVEC_API gpuvec_status gpuvec_repeat_along(const gpuvec_operand* values,
                                             const gpuvec_operand* times, int32_t axis,
                                             gpuvec_expr** expr);
GPUVEC_API gpuvec_status gpuvec_tile_along(const gpuvec_operand* values, uint64_t times,
                                           int32_t axis, gpuvec_expr** expr);
GPUVEC_API gpuvec_status gpuvec_diff_along(int32_t type, const gpuvec_operand* values, int32_t axis,
                                           gpuvec_expr** expr);
/* The parts differ only along `axis`. More than 8 are copied. */
GPUVEC_API gpuvec_status gpuvec_concat_along(int32_t type, const gpuvec_operand* parts,
                                             int32_t count, int32_t axis, gpuvec_expr** expr);
/* The parts have one shape, and `axis` is the new one in the result. More than 8 are copied. */
GPUVEC_API gpuvec_status gpuvec_stack(int32_t type, const gpuvec_operand* parts, int32_t count,
                                      int32_t axis, gpuvec_expr** expr);
/* With more elements `before` and `after` those along `axis`, as `boundary` gives them. */
GPUVEC_API gpuvec_status gpuvec_pad(const gpuvec_operand* values, uint64_t before, uint64_t after,
                                    int32_t axis, int32_t boundary, const gpuvec_operand* fill,
                                    gpuvec_expr** expr);

/* ---- By index ---- */

/* Whole slices, lazily. The axes of `indices` take the place of `axis`. */
GPUVEC_API gpuvec_status gpuvec_take(const gpuvec_operand* values, const gpuvec_operand* indices,
                                     int32_t axis, int32_t boundary, const gpuvec_operand* fill,
                                     gpuvec_expr** expr);
/* From each line along `axis`, the elements that its own line of `indices` names, lazily. */
GPUVEC_API gpuvec_status gpuvec_take_along_axis(const gpuvec_operand* values,
                                                const gpuvec_operand* indices, int32_t axis,
                                                int32_t boundary, const gpuvec_operand* fill,
                                                gpuvec_expr** expr);
/* values(indices[0], indices[1], ...), lazily. `count` is the rank. */
GPUVEC_API gpuvec_status gpuvec_gather_at(const gpuvec_operand* values,
                                          const gpuvec_operand* indices, int32_t count,
                                          int32_t boundary, const gpuvec_operand* fill,
                                          gpuvec_expr** expr);
/* Writes the slices that gpuvec_take would read for a vector of indices. The one flag is
 * GPUVEC_SCATTER_ADD. */
GPUVEC_API gpuvec_status gpuvec_scatter_along(gpuvec_array* array, const gpuvec_operand* indices,
                                              const gpuvec_operand* values, int32_t axis,
                                              int32_t boundary, uint32_t flags);

/* ---- Algorithms along axes, otherwise as in algorithms.h ---- */

enum {
    GPUVEC_KEEPDIMS = 1,     /* the reduced axes stay, with size 1 */
    GPUVEC_QUANTILE_LIST = 2 /* a new first axis has the result for each `q` */
};

/* An index counts row by row over the reduced axes. A vector from a matrix is as in matrices.h. */
GPUVEC_API gpuvec_status gpuvec_reduce_along(int32_t reduction, int32_t type,
                                             const gpuvec_operand* values, const int32_t* axes,
                                             int32_t axis_count, uint32_t flags,
                                             gpuvec_array** result);
GPUVEC_API gpuvec_status gpuvec_stats_along(const gpuvec_operand* values, const int32_t* axes,
                                            int32_t axis_count, uint32_t flags, uint64_t ddof,
                                            const int32_t* wanted, int32_t count,
                                            gpuvec_array** results);
/* Interpolated linearly, in the floating `type`. Each `q` is from 0 to 1, and there is one unless
 * they are a GPUVEC_QUANTILE_LIST. Otherwise as GPUVEC_REDUCE_MEDIAN. */
GPUVEC_API gpuvec_status gpuvec_quantile(int32_t type, const gpuvec_operand* values,
                                         const double* q, uint64_t count, const int32_t* axes,
                                         int32_t axis_count, uint32_t flags, gpuvec_array** result);

GPUVEC_API gpuvec_status gpuvec_scan_along(int32_t op, int32_t type, const gpuvec_operand* values,
                                           int32_t axis, const gpuvec_operand* init,
                                           gpuvec_array** result);
/* In place. */
GPUVEC_API gpuvec_status gpuvec_sort_along(gpuvec_array* keys, int32_t axis, int32_t order);
GPUVEC_API gpuvec_status gpuvec_sorted_along(const gpuvec_operand* values, int32_t axis,
                                             int32_t order, gpuvec_array** result);
GPUVEC_API gpuvec_status gpuvec_argsort_along(const gpuvec_operand* values, int32_t axis,
                                              int32_t order, gpuvec_array** indices);
GPUVEC_API gpuvec_status gpuvec_top_k_along(const gpuvec_operand* values, uint64_t k, int32_t axis,
                                            int32_t order, gpuvec_array** best,
                                            gpuvec_array** indices);
/* As gpuvec_fft. */
GPUVEC_API gpuvec_status gpuvec_fft_along(int32_t transform, int32_t type,
                                          const gpuvec_operand* values, int32_t axis,
                                          const uint64_t* length, gpuvec_array** result);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
