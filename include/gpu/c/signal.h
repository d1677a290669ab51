/* Signals and images, with the meanings of SciPy. Include <gpu/c/gpuvec.h>.
 *
 * Each result is an expression of `type`, which is also what it is computed in. Axes are as in
 * ranks.h, and `boundary` and `fill` as for gpuvec_pad. None waits unless it says so.
 */
#ifndef GPUVEC_C_SIGNAL_H
#define GPUVEC_C_SIGNAL_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/ranks.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Taps ----
 *
 * With a null `axis` the taps have the rank of the values. Otherwise they are a vector. */

enum { GPUVEC_CONV_FULL = 1, GPUVEC_CONV_SAME = 2, GPUVEC_CONV_VALID = 3 };
enum { GPUVEC_CORRELATE = 1 /* the taps are conjugated, and not reversed */ };

/* Hundreds of floating taps go through Fourier transforms, and it then waits. */
GPUVEC_API gpuvec_status gpuvec_convolve(int32_t type, const gpuvec_operand* values,
                                         const gpuvec_operand* taps, const int32_t* axis,
                                         int32_t mode, uint32_t flags, gpuvec_expr** expr);
/* A correlation of the shape of the values, always by direct sums. */
GPUVEC_API gpuvec_status gpuvec_filter(int32_t type, const gpuvec_operand* values,
                                       const gpuvec_operand* taps, const int32_t* axis,
                                       int32_t boundary, const gpuvec_operand* fill,
                                       gpuvec_expr** expr);

/* ---- Windows that slide ----
 *
 * `statistic` is GPUVEC_REDUCE_SUM, MEAN, MIN, MAX or MEDIAN. */

/* Of whole windows only. The median of an even `size` is the mean of two elements. */
GPUVEC_API gpuvec_status gpuvec_rolling(int32_t statistic, int32_t type,
                                        const gpuvec_operand* values, uint64_t size, int32_t axis,
                                        gpuvec_expr** expr);
/* Round each element, with a size for each of the axes. It gives no sum, and the upper of
 * two middle elements. */
GPUVEC_API gpuvec_status gpuvec_window_filter(int32_t statistic, int32_t type,
                                              const gpuvec_operand* values, const uint64_t* sizes,
                                              const int32_t* axes, int32_t axis_count,
                                              int32_t boundary, const gpuvec_operand* fill,
                                              gpuvec_expr** expr);
/* With a sigma for each of the axes. */
GPUVEC_API gpuvec_status gpuvec_gaussian_filter(int32_t type, const gpuvec_operand* values,
                                                const double* sigmas, const int32_t* axes,
                                                int32_t axis_count, int32_t boundary,
                                                const gpuvec_operand* fill, gpuvec_expr** expr);
/* The derivative along `axis`, smoothed along the others of the axes. */
GPUVEC_API gpuvec_status gpuvec_sobel(int32_t type, const gpuvec_operand* values, int32_t axis,
                                      const int32_t* axes, int32_t axis_count, int32_t boundary,
                                      const gpuvec_operand* fill, gpuvec_expr** expr);

/* ---- Signals ---- */

#define GPUVEC_MAX_SECTIONS 1024

/* `sos` is on the host, row by row, and `cols` must be 6. `state` and `last_state` are optional,
 * and have the shape of SciPy's `zi`. An empty state is zeros. */
GPUVEC_API gpuvec_status gpuvec_sosfilt(int32_t type, const double* sos, uint64_t rows,
                                        uint64_t cols, const gpuvec_operand* values, int32_t axis,
                                        const gpuvec_operand* state, gpuvec_expr** expr,
                                        gpuvec_expr** last_state);
GPUVEC_API gpuvec_status gpuvec_resample_poly(int32_t type, const gpuvec_operand* values,
                                              uint64_t up, uint64_t down, int32_t axis,
                                              gpuvec_expr** expr);
/* For these two `type` is complex. The result of the second has the type of its parts. */
GPUVEC_API gpuvec_status gpuvec_stft(int32_t type, const gpuvec_operand* values,
                                     const gpuvec_operand* window, uint64_t hop, int32_t axis,
                                     gpuvec_expr** expr);
GPUVEC_API gpuvec_status gpuvec_welch(int32_t type, const gpuvec_operand* values,
                                      const gpuvec_operand* window, uint64_t hop, int32_t axis,
                                      gpuvec_expr** expr);

enum { GPUVEC_HANN = 1, GPUVEC_HAMMING = 2, GPUVEC_BLACKMAN = 3, GPUVEC_KAISER = 4 };
enum { GPUVEC_PERIODIC = 1 /* for spectra; otherwise it is symmetric */ };

/* `beta` is 0 for all but GPUVEC_KAISER. */
GPUVEC_API gpuvec_status gpuvec_window_function(int32_t kind, int32_t type, uint64_t size,
                                                double beta, uint32_t flags, gpuvec_expr** expr);

/* As NumPy's. Points that do not rise are an error, which a later wait reports. */
GPUVEC_API gpuvec_status gpuvec_interp(int32_t type, const gpuvec_operand* places,
                                       const gpuvec_operand* points, const gpuvec_operand* values,
                                       gpuvec_expr** expr);
GPUVEC_API gpuvec_status gpuvec_unwrap(int32_t type, const gpuvec_operand* values, double period,
                                       int32_t axis, gpuvec_expr** expr);

/* ---- Between pixels ----
 *
 * An image is a matrix, or has the axes (..., rows, columns, channels). */

enum { GPUVEC_NEAREST = 1, GPUVEC_BILINEAR = 2 };

GPUVEC_API gpuvec_status gpuvec_sample(int32_t interpolation, int32_t type,
                                       const gpuvec_operand* image, const gpuvec_operand* y,
                                       const gpuvec_operand* x, int32_t boundary,
                                       const gpuvec_operand* fill, gpuvec_expr** expr);
GPUVEC_API gpuvec_status gpuvec_resize(int32_t interpolation, int32_t type,
                                       const gpuvec_operand* image, uint64_t rows, uint64_t cols,
                                       gpuvec_expr** expr);
/* `matrix` is 2 by 3, and gives the y and x to read from a result's row, its column and 1. */
GPUVEC_API gpuvec_status gpuvec_warp_affine(int32_t interpolation, int32_t type,
                                            const gpuvec_operand* image, const double* matrix,
                                            uint64_t rows, uint64_t cols, int32_t boundary,
                                            const gpuvec_operand* fill, gpuvec_expr** expr);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
