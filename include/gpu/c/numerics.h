/* Fourier transforms and linear algebra. Include <gpu/c/gpuvec.h>.
 *
 * Each loads its device's library at first use, and gives GPUVEC_LIBRARY_MISSING if that is absent.
 * The operands are cast to `type`, which is floating or complex, and are never written.
 */
#ifndef GPUVEC_C_NUMERICS_H
#define GPUVEC_C_NUMERICS_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/matrices.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    GPUVEC_FFT = 1,  /* unscaled */
    GPUVEC_IFFT = 2, /* divided by the number of points */
    GPUVEC_RFFT = 3, /* n real values to the first n / 2 + 1 bins */
    GPUVEC_IRFFT = 4 /* and back */
};
/* In place of an axis: a whole vector, or a matrix in two dimensions. */
enum { GPUVEC_WHOLE = 0 };

/* `type` is the complex type of the spectrum. `length` is that of a transform, and in two
 * dimensions of its rows. GPUVEC_IRFFT needs it; for the others it is optional, and the values are
 * cut or padded with zeros to it. Does not wait. */
GPUVEC_API gpuvec_status gpuvec_fft(int32_t transform, int32_t type, const gpuvec_operand* values,
                                    int32_t axis, const uint64_t* length, gpuvec_array** result);

/* One of the two may be a vector, and the result then is one. Does not wait. */
GPUVEC_API gpuvec_status gpuvec_matmul(int32_t type, const gpuvec_operand* left,
                                       const gpuvec_operand* right, gpuvec_array** result);

/* The rest wait. They give GPUVEC_NUMERICAL for a NaN or an infinity in an operand, for a result
 * that overflows, and where an iteration does not converge. Of a matrix of m by n, k is the lesser.
 */

/* x in a x = b, where b is a vector or a matrix. GPUVEC_NUMERICAL if `a` is singular to working
 * precision. */
GPUVEC_API gpuvec_status gpuvec_solve(int32_t type, const gpuvec_operand* a,
                                      const gpuvec_operand* b, gpuvec_array** x);
GPUVEC_API gpuvec_status gpuvec_inverse(int32_t type, const gpuvec_operand* a,
                                        gpuvec_array** result);
/* The shortest of the x that bring a x nearest to b, for any shape and rank. */
GPUVEC_API gpuvec_status gpuvec_lstsq(int32_t type, const gpuvec_operand* a,
                                      const gpuvec_operand* b, gpuvec_array** x);
/* Of rank 0. A singular matrix is no error. */
GPUVEC_API gpuvec_status gpuvec_det(int32_t type, const gpuvec_operand* a, gpuvec_expr** result);

/* a = l l^H, from the lower triangle of `a`. GPUVEC_NUMERICAL unless it is positive definite. */
GPUVEC_API gpuvec_status gpuvec_cholesky(int32_t type, const gpuvec_operand* a, gpuvec_array** l);
/* q is m by k, with orthonormal columns, and r is k by n and upper triangular. */
GPUVEC_API gpuvec_status gpuvec_qr(int32_t type, const gpuvec_operand* a, gpuvec_array** q,
                                   gpuvec_array** r);

/* In these two `vectors` is optional, and gets a unit eigenvector in each column. */

/* Of the symmetric or Hermitian matrix with this lower triangle. The values are real and ascend. */
GPUVEC_API gpuvec_status gpuvec_eigh(int32_t type, const gpuvec_operand* a, gpuvec_array** values,
                                     gpuvec_array** vectors);
/* Both results are complex, and ascend by the real part and then the imaginary. */
GPUVEC_API gpuvec_status gpuvec_eig(int32_t type, const gpuvec_operand* a, gpuvec_array** values,
                                    gpuvec_array** vectors);

/* a = u diag(s) vh, where u is m by k, vh is k by n, and s is real and descends. For s alone, pass
 * null for both of the others. */
GPUVEC_API gpuvec_status gpuvec_svd(int32_t type, const gpuvec_operand* a, gpuvec_array** u,
                                    gpuvec_array** s, gpuvec_array** vh);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
