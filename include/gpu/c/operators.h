/* Algorithms that take a function of your own, or several keys. Include <gpu/c/gpuvec.h>.
 *
 * A value has `count` fields, which broadcast together, and gives as many `results`. Axes are
 * numbered as in ranks.h. None of these waits, unless it says so.
 */
#ifndef GPUVEC_C_OPERATORS_H
#define GPUVEC_C_OPERATORS_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/ranks.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Functions ---- */

/* Gives an expression for each of `count` parameters of those `types`, in the shape of the
 * `values` that the function is for. Build its results from them, element by element. They may read
 * scalars too, and tables by a gather. Release `trace` and the parameters as any expressions. */
GPUVEC_API gpuvec_status gpuvec_function_begin(const gpuvec_operand* values, int32_t value_count,
                                               const int32_t* types, int32_t count,
                                               gpuvec_expr** trace, gpuvec_expr** parameters);

/* The fields of the earlier value, or of the state, are its first parameters. Operands and results
 * are cast to the types of the parameters. It may be used any number of times. */
typedef struct gpuvec_function {
    const gpuvec_expr* trace;
    gpuvec_expr* const* parameters;
    const gpuvec_operand* results;
    int32_t parameter_count;
    int32_t result_count;
} gpuvec_function;

/* ---- With an associative operator, which need not commute ---- */

/* Combines `init`, which has a scalar for each field, with the elements along the axes. With no
 * axes it takes all, and the results have rank 0. `flags` is 0 or GPUVEC_KEEPDIMS. */
GPUVEC_API gpuvec_status gpuvec_reduce_with(const gpuvec_function* op, const gpuvec_operand* values,
                                            int32_t count, const gpuvec_operand* init,
                                            const int32_t* axes, int32_t axis_count, uint32_t flags,
                                            gpuvec_array** results);
/* Exclusive if there is an `init`. With `keys` (optional) it takes vectors, and starts again at
 * each run. */
GPUVEC_API gpuvec_status gpuvec_scan_with(const gpuvec_function* op, const gpuvec_operand* keys,
                                          const gpuvec_operand* values, int32_t count,
                                          const gpuvec_operand* init, int32_t axis,
                                          gpuvec_array** results);
/* As gpuvec_reduce_by_key. Waits. */
GPUVEC_API gpuvec_status gpuvec_reduce_by_key_with(const gpuvec_function* op,
                                                   const gpuvec_operand* keys,
                                                   const gpuvec_operand* values, int32_t count,
                                                   gpuvec_array** run_keys, gpuvec_array** results);
/* As gpuvec_segment_reduce, with `init` (optional) before each segment. Without it, the next wait
 * reports an empty segment, unless `op` is one operation with a known identity. */
GPUVEC_API gpuvec_status gpuvec_segment_reduce_with(const gpuvec_function* op,
                                                    const gpuvec_operand* values, int32_t count,
                                                    const gpuvec_operand* init,
                                                    const gpuvec_operand* offsets,
                                                    gpuvec_array** results);

/* ---- Recurrences ---- */

enum { GPUVEC_BACKWARD = 1 };

/* state = body(state, values[i]), in order along the axis. Gives every state. Each of the first
 * `state` is a scalar, or has a value for each line. */
GPUVEC_API gpuvec_status gpuvec_recur(const gpuvec_function* body, const gpuvec_operand* values,
                                      int32_t count, const gpuvec_operand* state,
                                      int32_t state_count, int32_t axis, uint32_t flags,
                                      gpuvec_array** results);
/* y[i] = a[i] * y[i - 1] + b[i], from 0. `a` and `b` broadcast together. */
GPUVEC_API gpuvec_status gpuvec_linear_scan(int32_t type, const gpuvec_operand* a,
                                            const gpuvec_operand* b, int32_t axis,
                                            gpuvec_array** result);

/* ---- Sorting by several keys ----
 *
 * Stably, by `less` if there is one, which gives a bool; `order` must then be GPUVEC_ASCENDING.
 * Otherwise in that order, with the first key leading. */

/* In place. The first `key_count` of the columns are the keys. */
GPUVEC_API gpuvec_status gpuvec_sort_with(const gpuvec_function* less, gpuvec_array* const* columns,
                                          int32_t count, int32_t key_count, int32_t order);
GPUVEC_API gpuvec_status gpuvec_argsort_with(const gpuvec_function* less,
                                             const gpuvec_operand* keys, int32_t count,
                                             int32_t order, gpuvec_array** indices);
/* As gpuvec_group_by, with a vector of `distinct` for each key. The groups have no labels: give
 * gpuvec_group_reduce an empty vector for those. Waits. */
GPUVEC_API gpuvec_status gpuvec_group_by_keys(const gpuvec_operand* keys, int32_t count,
                                              gpuvec_array** distinct, gpuvec_array** indices,
                                              gpuvec_array** offsets);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
