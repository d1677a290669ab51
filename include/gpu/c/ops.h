/* The numbered table of element-wise operations. Numbers are never reused.
 *
 * X(NAME, name, number, operands, types it computes in, result)
 * The result is `same` (the type that it computes in), `mask` (bool) or `part` (the type of a
 * complex number's parts).
 */
#ifndef GPUVEC_C_OPS_H
#define GPUVEC_C_OPS_H

#define GPUVEC_ARITHMETIC_OPS(X)                      \
    X(ADD, add, 1, 2, any, same)                      \
    X(SUBTRACT, subtract, 2, 2, any, same)            \
    X(MULTIPLY, multiply, 3, 2, any, same)            \
    X(DIVIDE, divide, 4, 2, any, same)                \
    X(MODULO, modulo, 5, 2, integer, same)            \
    X(NEGATE, negate, 6, 1, any, same)                \
    X(ABS, abs, 7, 1, any, same)                      \
    X(MINIMUM, minimum, 8, 2, any, same)              \
    X(MAXIMUM, maximum, 9, 2, any, same)              \
    X(FMA, fma, 10, 3, any, same)                     \
    X(WHERE, where, 11, 3, any, same)                 \
    X(BIT_AND, bit_and, 12, 2, integer, same)         \
    X(BIT_OR, bit_or, 13, 2, integer, same)           \
    X(BIT_XOR, bit_xor, 14, 2, integer, same)         \
    X(BIT_NOT, bit_not, 15, 1, integer, same)         \
    X(SHIFT_LEFT, shift_left, 16, 2, integer, same)   \
    X(SHIFT_RIGHT, shift_right, 17, 2, integer, same) \
    X(EQUAL, equal, 18, 2, any, mask)                 \
    X(NOT_EQUAL, not_equal, 19, 2, any, mask)         \
    X(LESS, less, 20, 2, any, mask)                   \
    X(LESS_EQUAL, less_equal, 21, 2, any, mask)       \
    X(LDEXP, ldexp, 22, 2, floating, same)

/* Built from the operations above, so they have no kernels of their own. */
#define GPUVEC_COMPOSITE_OPS(X)                       \
    X(GREATER, greater, 23, 2, any, mask)             \
    X(GREATER_EQUAL, greater_equal, 24, 2, any, mask) \
    X(LOGICAL_AND, logical_and, 25, 2, any, mask)     \
    X(LOGICAL_OR, logical_or, 26, 2, any, mask)       \
    X(LOGICAL_NOT, logical_not, 27, 1, any, mask)     \
    X(CLAMP, clamp, 28, 3, any, same)

/* Functions of <cmath>. Each row also declares the C++ function of that name. */
#define GPUVEC_UNARY_MATH_OPS(X)                 \
    X(ISNAN, isnan, 29, 1, floating, mask)       \
    X(ISINF, isinf, 30, 1, floating, mask)       \
    X(ISFINITE, isfinite, 31, 1, floating, mask) \
    X(SIGNBIT, signbit, 32, 1, floating, mask)   \
    X(FLOOR, floor, 33, 1, floating, same)       \
    X(CEIL, ceil, 34, 1, floating, same)         \
    X(TRUNC, trunc, 35, 1, floating, same)       \
    X(ROUND, round, 36, 1, floating, same)       \
    X(RINT, rint, 37, 1, floating, same)         \
    X(SQRT, sqrt, 38, 1, floating, same)         \
    X(CBRT, cbrt, 39, 1, floating, same)         \
    X(EXP, exp, 40, 1, floating, same)           \
    X(EXP2, exp2, 41, 1, floating, same)         \
    X(EXPM1, expm1, 42, 1, floating, same)       \
    X(LOG, log, 43, 1, floating, same)           \
    X(LOG2, log2, 44, 1, floating, same)         \
    X(LOG10, log10, 45, 1, floating, same)       \
    X(LOG1P, log1p, 46, 1, floating, same)       \
    X(LOGB, logb, 47, 1, floating, same)         \
    X(SIN, sin, 48, 1, floating, same)           \
    X(COS, cos, 49, 1, floating, same)           \
    X(TAN, tan, 50, 1, floating, same)           \
    X(ASIN, asin, 51, 1, floating, same)         \
    X(ACOS, acos, 52, 1, floating, same)         \
    X(ATAN, atan, 53, 1, floating, same)         \
    X(SINH, sinh, 54, 1, floating, same)         \
    X(COSH, cosh, 55, 1, floating, same)         \
    X(TANH, tanh, 56, 1, floating, same)         \
    X(ASINH, asinh, 57, 1, floating, same)       \
    X(ACOSH, acosh, 58, 1, floating, same)       \
    X(ATANH, atanh, 59, 1, floating, same)       \
    X(ERF, erf, 60, 1, floating, same)           \
    X(ERFC, erfc, 61, 1, floating, same)         \
    X(TGAMMA, tgamma, 62, 1, floating, same)     \
    X(LGAMMA, lgamma, 63, 1, floating, same)

#define GPUVEC_BINARY_MATH_OPS(X)                  \
    X(COPYSIGN, copysign, 64, 2, floating, same)   \
    X(FMIN, fmin, 65, 2, floating, same)           \
    X(FMAX, fmax, 66, 2, floating, same)           \
    X(FDIM, fdim, 67, 2, floating, same)           \
    X(POW, pow, 68, 2, floating, same)             \
    X(ATAN2, atan2, 69, 2, floating, same)         \
    X(HYPOT, hypot, 70, 2, floating, same)         \
    X(FMOD, fmod, 71, 2, floating, same)           \
    X(REMAINDER, remainder, 72, 2, floating, same) \
    X(NEXTAFTER, nextafter, 73, 2, floating, same)

#define GPUVEC_OPS(X)        \
    GPUVEC_ARITHMETIC_OPS(X) \
    GPUVEC_COMPOSITE_OPS(X)  \
    GPUVEC_UNARY_MATH_OPS(X) \
    GPUVEC_BINARY_MATH_OPS(X)

/* These compute in complex types alone. The last two take real operands. */
#define GPUVEC_COMPLEX_OPS(X)                           \
    X(REAL, real, 74, 1, complex, part)                 \
    X(IMAG, imag, 75, 1, complex, part)                 \
    X(ARG, arg, 76, 1, complex, part)                   \
    X(ABS2, abs2, 77, 1, complex, part)                 \
    X(CONJ, conj, 78, 1, complex, same)                 \
    X(MAKE_COMPLEX, make_complex, 79, 2, complex, same) \
    X(POLAR, polar, 80, 2, complex, same)

/* The other operations that compute in complex types. There ABS gives a part. */
/* clang-format off */
#define GPUVEC_ALSO_COMPLEX_OPS(X)                                                       \
    X(ADD) X(SUBTRACT) X(MULTIPLY) X(DIVIDE) X(NEGATE) X(ABS) X(FMA) X(WHERE)            \
    X(EQUAL) X(NOT_EQUAL) X(LOGICAL_AND) X(LOGICAL_OR) X(LOGICAL_NOT)                    \
    X(ISNAN) X(ISINF) X(ISFINITE) X(SQRT) X(EXP) X(LOG) X(LOG10) X(POW)                  \
    X(SIN) X(COS) X(TAN) X(ASIN) X(ACOS) X(ATAN) X(SINH) X(COSH) X(TANH) X(ASINH) X(ACOSH) X(ATANH)
/* clang-format on */

#define GPUVEC_OP_ENUMERATOR(NAME, name, number, ...) GPUVEC_OP_##NAME = (number),
enum { GPUVEC_OPS(GPUVEC_OP_ENUMERATOR) GPUVEC_COMPLEX_OPS(GPUVEC_OP_ENUMERATOR) };
#undef GPUVEC_OP_ENUMERATOR

#endif
