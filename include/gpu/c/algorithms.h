/* Algorithms over whole vectors. Include <gpu/c/gpuvec.h>.
 *
 * Operands have rank 1 unless a function says otherwise, and may be arrays or expressions.
 * Reductions, selections and counts also take any higher rank, as one vector. What needs no order
 * takes complex numbers. Results are new, and on the operands' device. Indices and counts are
 * int64.
 *
 * An index or offset that the device finds wrong touches no memory, and gives GPUVEC_OUT_OF_RANGE
 * at the next call that waits for results from that device. An operand that should be sorted and is
 * not gives GPUVEC_INVALID_ARGUMENT there, or from the call itself if that waits.
 */
#ifndef GPUVEC_C_ALGORITHMS_H
#define GPUVEC_C_ALGORITHMS_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most columns that one sort carries or one selection takes. */
#define GPUVEC_MAX_COLUMNS 32

/* ---- Random numbers: lazy, and a function of the seed and the position alone ---- */

/* Each draw takes the next positions, one for each element, and moves `position` past them. */
typedef struct gpuvec_rng {
    uint64_t seed;
    uint64_t position;
} gpuvec_rng;

/* Floats in [0, 1). */
GPUVEC_API gpuvec_status gpuvec_random_uniform(gpuvec_rng* rng, int32_t type, int32_t rank,
                                               const uint64_t* shape, gpuvec_expr** expr);
/* Finite floats with mean 0 and variance 1. */
GPUVEC_API gpuvec_status gpuvec_random_normal(gpuvec_rng* rng, int32_t type, int32_t rank,
                                              const uint64_t* shape, gpuvec_expr** expr);
/* Integers in [low, high), which are host integers. `type` must hold low and high - 1. */
GPUVEC_API gpuvec_status gpuvec_random_integers(gpuvec_rng* rng, int32_t type, int32_t rank,
                                                const uint64_t* shape, const gpuvec_operand* low,
                                                const gpuvec_operand* high, gpuvec_expr** expr);

/* ---- Reductions: no wait, and results of rank 0 ---- */

enum {
    GPUVEC_REDUCE_SUM = 1,     /* in `type`, which is not bool */
    GPUVEC_REDUCE_PRODUCT = 2, /* the same */
    GPUVEC_REDUCE_MIN = 3,     /* these six refuse an empty operand; a NaN wins */
    GPUVEC_REDUCE_MAX = 4,
    GPUVEC_REDUCE_ARGMIN = 5, /* the first NaN, or else the first of equals */
    GPUVEC_REDUCE_ARGMAX = 6,
    GPUVEC_REDUCE_NANMIN = 7, /* NaN only if every element is */
    GPUVEC_REDUCE_NANMAX = 8,
    GPUVEC_REDUCE_MEAN = 9,   /* in double, with no early overflow; `type` is floating */
    GPUVEC_REDUCE_NORM = 10,  /* Euclidean; the same */
    GPUVEC_REDUCE_COUNT = 11, /* of the elements that are not zero */
    GPUVEC_REDUCE_ANY = 12,
    GPUVEC_REDUCE_ALL = 13,
    GPUVEC_REDUCE_NANSUM = 14, /* these two leave NaNs out */
    GPUVEC_REDUCE_NANMEAN = 15,
    GPUVEC_REDUCE_LOGSUMEXP = 16, /* `type` is float or double */
    GPUVEC_REDUCE_MEDIAN = 17     /* NaN if there is one, or no element */
};
/* The result has `type`. */
GPUVEC_API gpuvec_status gpuvec_reduce(int32_t reduction, int32_t type,
                                       const gpuvec_operand* values, gpuvec_expr** result);
/* The sum of the products, both in `type`. Neither is conjugated. */
GPUVEC_API gpuvec_status gpuvec_dot(int32_t type, const gpuvec_operand* left,
                                    const gpuvec_operand* right, gpuvec_expr** result);

enum {
    GPUVEC_STAT_MIN = 1, /* these two have the type of the values, which must not be empty */
    GPUVEC_STAT_MAX = 2,
    GPUVEC_STAT_MEAN = 3, /* these three are float for floats, and otherwise double */
    GPUVEC_STAT_VARIANCE = 4,
    GPUVEC_STAT_STDDEV = 5
};
/* `count` statistics from one pass: results[i] gets wanted[i]. The variance divides by the size
 * less `ddof`, and is NaN unless that is positive. */
GPUVEC_API gpuvec_status gpuvec_stats(const gpuvec_operand* values, uint64_t ddof,
                                      const int32_t* wanted, int32_t count, gpuvec_expr** results);

/* ---- Scans and segments ----
 *
 * `op` is GPUVEC_OP_ADD, _MULTIPLY, _MINIMUM or _MAXIMUM. The values are cast to `type`, which for
 * the first two is not bool. A run is a stretch of equal neighbours, where NaNs count as equal. */

/* Inclusive if `init` is null; otherwise exclusive, from that value of rank 0. With `keys`
 * (optional) it starts again at each of their runs. */
GPUVEC_API gpuvec_status gpuvec_scan(int32_t op, int32_t type, const gpuvec_operand* keys,
                                     const gpuvec_operand* values, const gpuvec_operand* init,
                                     gpuvec_array** result);
/* result[i] combines the values from offsets[i] up to offsets[i + 1]. The offsets are integers
 * that never fall, between 0 and the number of values. An empty segment gives the identity. */
GPUVEC_API gpuvec_status gpuvec_segment_reduce(int32_t op, int32_t type,
                                               const gpuvec_operand* values,
                                               const gpuvec_operand* offsets,
                                               gpuvec_array** result);
/* The first key of each run, and its values combined. Waits. */
GPUVEC_API gpuvec_status gpuvec_reduce_by_key(int32_t op, int32_t type, const gpuvec_operand* keys,
                                              const gpuvec_operand* values, gpuvec_array** run_keys,
                                              gpuvec_array** result);
/* The first element of each run and, if `lengths` is not null, its length. Waits. */
GPUVEC_API gpuvec_status gpuvec_runs(const gpuvec_operand* values, gpuvec_array** firsts,
                                     gpuvec_array** lengths);
/* The distinct keys in ascending order, the indices of the keys group by group, and where each
 * group begins among those indices, with their number last. The labels are empty, or the number of
 * each key's group if that makes gpuvec_group_reduce faster. Waits. */
GPUVEC_API gpuvec_status gpuvec_group_by(const gpuvec_operand* keys, gpuvec_array** distinct,
                                         gpuvec_array** indices, gpuvec_array** offsets,
                                         gpuvec_array** labels);
/* The values of each group combined, given what gpuvec_group_by made. */
GPUVEC_API gpuvec_status gpuvec_group_reduce(int32_t op, int32_t type, const gpuvec_operand* values,
                                             const gpuvec_operand* indices,
                                             const gpuvec_operand* offsets,
                                             const gpuvec_operand* labels, gpuvec_array** result);
/* Their mean, worked out as GPUVEC_REDUCE_MEAN is. */
GPUVEC_API gpuvec_status gpuvec_group_mean(int32_t type, const gpuvec_operand* values,
                                           const gpuvec_operand* indices,
                                           const gpuvec_operand* offsets,
                                           const gpuvec_operand* labels, gpuvec_array** result);

/* ---- Order: stable, with NaNs last in both directions and -0 equal to +0 ---- */

enum { GPUVEC_ASCENDING = 1, GPUVEC_DESCENDING = 2 };

/* Sorts `keys` in place, and moves the elements of `count` other arrays with them. */
GPUVEC_API gpuvec_status gpuvec_sort(gpuvec_array* keys, gpuvec_array* const* payloads,
                                     int32_t count, int32_t order);
GPUVEC_API gpuvec_status gpuvec_sorted(const gpuvec_operand* values, int32_t order,
                                       gpuvec_array** result);
GPUVEC_API gpuvec_status gpuvec_argsort(const gpuvec_operand* values, int32_t order,
                                        gpuvec_array** indices);
/* A bool of rank 0. */
GPUVEC_API gpuvec_status gpuvec_is_sorted(const gpuvec_operand* values, int32_t order,
                                          gpuvec_expr** result);
/* The first `k` elements that a sort would give, and their indices. May wait. */
GPUVEC_API gpuvec_status gpuvec_top_k(const gpuvec_operand* values, uint64_t k, int32_t order,
                                      gpuvec_array** best, gpuvec_array** indices);

enum { GPUVEC_LOWER_BOUND = 1, GPUVEC_UPPER_BOUND = 2 };
/* The first or last place in `sorted` where each of `values` (of any rank) could go. Integers are
 * compared by value, and anything else in `type`. */
GPUVEC_API gpuvec_status gpuvec_search(int32_t bound, int32_t type, const gpuvec_operand* sorted,
                                       const gpuvec_operand* values, int32_t order,
                                       gpuvec_array** places);

enum {
    GPUVEC_MERGE = 1,
    /* These wait, and count repeated elements as C++'s std::set_union and its kin do. */
    GPUVEC_SET_UNION = 2,
    GPUVEC_SET_INTERSECTION = 3,
    GPUVEC_SET_DIFFERENCE = 4,
    GPUVEC_SET_SYMMETRIC_DIFFERENCE = 5
};
/* Two sorted operands, cast to `type`, into one sorted array. */
GPUVEC_API gpuvec_status gpuvec_merge(int32_t how, int32_t type, const gpuvec_operand* left,
                                      const gpuvec_operand* right, int32_t order,
                                      gpuvec_array** result);

/* ---- Selecting and counting ---- */

/* results[i] gets the elements of columns[i] where `mask` is not zero. Waits. */
GPUVEC_API gpuvec_status gpuvec_select(const gpuvec_operand* mask, const gpuvec_operand* columns,
                                       int32_t count, gpuvec_array** results);
/* Counts in `bins` equal parts of [low, high], which are host scalars. Each holds its lower edge,
 * and the last its upper edge too. Other values are left out. */
GPUVEC_API gpuvec_status gpuvec_histogram(const gpuvec_operand* values, uint64_t bins,
                                          const gpuvec_operand* low, const gpuvec_operand* high,
                                          gpuvec_array** counts);
/* The same, with the sum in `type` of the `weights` of each bin's values. */
GPUVEC_API gpuvec_status gpuvec_histogram_weighted(int32_t type, const gpuvec_operand* values,
                                                   const gpuvec_operand* weights, uint64_t bins,
                                                   const gpuvec_operand* low,
                                                   const gpuvec_operand* high,
                                                   gpuvec_array** totals);
/* The same, with a bin between each two neighbours of `edges`, which ascend. Null `weights` are
 * ones. */
GPUVEC_API gpuvec_status gpuvec_histogram_edges(int32_t type, const gpuvec_operand* values,
                                                const gpuvec_operand* weights,
                                                const gpuvec_operand* edges, gpuvec_array** totals);
/* For each integer from 0 up to `*bins`, the sum in `type` of the weights of the keys that equal
 * it. Null `weights` are ones. Null `bins` is the largest key plus one, and waits. */
GPUVEC_API gpuvec_status gpuvec_bincount(int32_t type, const gpuvec_operand* keys,
                                         const gpuvec_operand* weights, const uint64_t* bins,
                                         gpuvec_array** totals);

/* ---- Rearranging ---- */

/* What an index outside the array means. */
enum {
    GPUVEC_BOUNDARY_CHECK = 1,   /* an error */
    GPUVEC_BOUNDARY_WRAP = 2,    /* the index modulo the size */
    GPUVEC_BOUNDARY_CLAMP = 3,   /* the nearer end */
    GPUVEC_BOUNDARY_FILL = 4,    /* reading gives `fill`, of rank 0, which is otherwise unused */
    GPUVEC_BOUNDARY_SKIP = 5,    /* writing does nothing */
    GPUVEC_BOUNDARY_REFLECT = 6, /* c b a | a b c | c b a */
    GPUVEC_BOUNDARY_MIRROR = 7   /* c b | a b c | b a */
};

/* table[indices[i]], lazily. The indices are integers, of any rank. */
GPUVEC_API gpuvec_status gpuvec_gather(const gpuvec_operand* table, const gpuvec_operand* indices,
                                       int32_t boundary, const gpuvec_operand* fill,
                                       gpuvec_expr** expr);
/* values[i - distance], lazily. */
GPUVEC_API gpuvec_status gpuvec_shift(const gpuvec_operand* values, int64_t distance,
                                      int32_t boundary, const gpuvec_operand* fill,
                                      gpuvec_expr** expr);
/* array[indices[i]] = values[i], where `values` has rank 0 or 1. Of equal indices, any one wins. */
GPUVEC_API gpuvec_status gpuvec_scatter(gpuvec_array* array, const gpuvec_operand* indices,
                                        const gpuvec_operand* values, int32_t boundary);
/* array[indices[i]] += values[i], in no fixed order. Floats are added in double, and rounded once.
 */
GPUVEC_API gpuvec_status gpuvec_scatter_add(gpuvec_array* array, const gpuvec_operand* indices,
                                            const gpuvec_operand* values, int32_t boundary);
enum {
    GPUVEC_SCATTER_ADD = 1,
    /* As GPUVEC_ASSIGN_LAST_USE, for each operand. One that gathers from `array` then needs no copy
     * of it. */
    GPUVEC_SCATTER_LAST_INDICES = 2,
    GPUVEC_SCATTER_LAST_VALUES = 4
};
/* Either of the two, with those `flags`. */
GPUVEC_API gpuvec_status gpuvec_scatter_with(gpuvec_array* array, const gpuvec_operand* indices,
                                             const gpuvec_operand* values, int32_t boundary,
                                             uint32_t flags);
/* Each element `times` times in a row. That is a host integer, or a vector of integers, one for
 * each element; with a vector it waits. */
GPUVEC_API gpuvec_status gpuvec_repeat(const gpuvec_operand* values, const gpuvec_operand* times,
                                       gpuvec_expr** expr);
/* The whole vector `times` times. */
GPUVEC_API gpuvec_status gpuvec_tile(const gpuvec_operand* values, uint64_t times,
                                     gpuvec_expr** expr);
/* values[i + 1] - values[i], in `type`: one element fewer, or none. */
GPUVEC_API gpuvec_status gpuvec_diff(int32_t type, const gpuvec_operand* values,
                                     gpuvec_expr** expr);
/* `count` operands end to end, cast to `type`. One of rank 0 is one element. */
GPUVEC_API gpuvec_status gpuvec_concat(int32_t type, const gpuvec_operand* parts, int32_t count,
                                       gpuvec_array** result);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
