/* The complex types, and the MAGMA_S_, MAGMA_D_, MAGMA_C_ and MAGMA_Z_ macros. */
#ifndef TEPHRA_SCALARS_H
#define TEPHRA_SCALARS_H

#include <math.h>

#include "magma_config.h"

#ifdef __CUDACC__
#define TEPHRA_INLINE static inline __host__ __device__
#else
#define TEPHRA_INLINE static inline
#endif

#ifdef MAGMA_HAVE_CUDA
#include <cuComplex.h>
typedef cuFloatComplex magmaFloatComplex;
typedef cuDoubleComplex magmaDoubleComplex;
#else
typedef struct {
    float x, y;
} magmaFloatComplex;
typedef struct {
    double x, y;
} magmaDoubleComplex;
#endif

/* The functions behind the complex macros, which thus evaluate each argument once. `f` is the
 * suffix of the matching <math.h> functions.
 *
 * Division scales a very large or small operand by a power of two that brings it near 1, so no
 * intermediate overflows or underflows unless the quotient does. A finite number over an infinite
 * one is 0. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define TEPHRA_COMPLEX_FUNCTIONS(p, Complex, Real, f)                                            \
    TEPHRA_INLINE Complex tephra_##p##_make(Real re, Real im) {                                  \
        Complex result = {re, im};                                                               \
        return result;                                                                           \
    }                                                                                            \
    TEPHRA_INLINE Real tephra_##p##_abs(Complex a) {                                             \
        return hypot##f(a.x, a.y);                                                               \
    }                                                                                            \
    TEPHRA_INLINE Real tephra_##p##_abs1(Complex a) {                                            \
        return fabs##f(a.x) + fabs##f(a.y);                                                      \
    }                                                                                            \
    TEPHRA_INLINE int tephra_##p##_equal(Complex a, Complex b) {                                 \
        return a.x == b.x && a.y == b.y;                                                         \
    }                                                                                            \
    TEPHRA_INLINE Complex tephra_##p##_conj(Complex a) {                                         \
        return tephra_##p##_make(a.x, -a.y);                                                     \
    }                                                                                            \
    TEPHRA_INLINE Complex tephra_##p##_negate(Complex a) {                                       \
        return tephra_##p##_make(-a.x, -a.y);                                                    \
    }                                                                                            \
    TEPHRA_INLINE Complex tephra_##p##_add(Complex a, Complex b) {                               \
        return tephra_##p##_make(a.x + b.x, a.y + b.y);                                          \
    }                                                                                            \
    TEPHRA_INLINE Complex tephra_##p##_sub(Complex a, Complex b) {                               \
        return tephra_##p##_make(a.x - b.x, a.y - b.y);                                          \
    }                                                                                            \
    TEPHRA_INLINE Complex tephra_##p##_mul(Complex a, Complex b) {                               \
        return tephra_##p##_make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                  \
    }                                                                                            \
    TEPHRA_INLINE Complex tephra_##p##_scale(Complex a, int exponent) {                          \
        if (exponent == 0) return a;                                                             \
        return tephra_##p##_make(ldexp##f(a.x, exponent), ldexp##f(a.y, exponent));              \
    }                                                                                            \
    TEPHRA_INLINE int tephra_##p##_exponent(Complex a) {                                         \
        const Real larger = fmax##f(fabs##f(a.x), fabs##f(a.y));                                 \
        if (larger > (Real)1e-9 && larger < (Real)1e9) return 0;                                 \
        return larger > 0 && larger < (Real)INFINITY ? ilogb##f(larger) : 0;                     \
    }                                                                                            \
    TEPHRA_INLINE Complex tephra_##p##_div(Complex a, Complex b) {                               \
        const int above = tephra_##p##_exponent(a);                                              \
        const int below = tephra_##p##_exponent(b);                                              \
        const Complex v = tephra_##p##_scale(b, -below);                                         \
        const Complex w = tephra_##p##_mul(tephra_##p##_scale(a, -above), tephra_##p##_conj(v)); \
        const Real norm = v.x * v.x + v.y * v.y;                                                 \
        if (norm == (Real)INFINITY) return tephra_##p##_make(0 * a.x, 0 * a.y);                  \
        return tephra_##p##_scale(tephra_##p##_make(w.x / norm, w.y / norm), above - below);     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

TEPHRA_COMPLEX_FUNCTIONS(c, magmaFloatComplex, float, f)
TEPHRA_COMPLEX_FUNCTIONS(z, magmaDoubleComplex, double, )
#undef TEPHRA_COMPLEX_FUNCTIONS

#define MAGMA_S_MAKE(re, im) ((float)(re))
#define MAGMA_S_REAL(a) (a)
#define MAGMA_S_IMAG(a) (0.0F)
#define MAGMA_S_ABS(a) fabsf(a)
#define MAGMA_S_ABS1(a) fabsf(a)
#define MAGMA_S_CONJ(a) (a)
#define MAGMA_S_NEGATE(a) (-(a))
#define MAGMA_S_ADD(a, b) ((a) + (b))
#define MAGMA_S_SUB(a, b) ((a) - (b))
#define MAGMA_S_MUL(a, b) ((a) * (b))
#define MAGMA_S_DIV(a, b) ((a) / (b))
#define MAGMA_S_EQUAL(a, b) ((a) == (b))
#define MAGMA_S_ZERO (0.0F)
#define MAGMA_S_ONE (1.0F)
#define MAGMA_S_HALF (0.5F)
#define MAGMA_S_NEG_ONE (-1.0F)
#define MAGMA_S_NEG_HALF (-0.5F)

#define MAGMA_D_MAKE(re, im) ((double)(re))
#define MAGMA_D_REAL(a) (a)
#define MAGMA_D_IMAG(a) (0.0)
#define MAGMA_D_ABS(a) fabs(a)
#define MAGMA_D_ABS1(a) fabs(a)
#define MAGMA_D_CONJ(a) (a)
#define MAGMA_D_NEGATE(a) (-(a))
#define MAGMA_D_ADD(a, b) ((a) + (b))
#define MAGMA_D_SUB(a, b) ((a) - (b))
#define MAGMA_D_MUL(a, b) ((a) * (b))
#define MAGMA_D_DIV(a, b) ((a) / (b))
#define MAGMA_D_EQUAL(a, b) ((a) == (b))
#define MAGMA_D_ZERO (0.0)
#define MAGMA_D_ONE (1.0)
#define MAGMA_D_HALF (0.5)
#define MAGMA_D_NEG_ONE (-1.0)
#define MAGMA_D_NEG_HALF (-0.5)

#define MAGMA_C_MAKE(re, im) tephra_c_make(re, im)
#define MAGMA_C_REAL(a) ((a).x)
#define MAGMA_C_IMAG(a) ((a).y)
#define MAGMA_C_ABS(a) tephra_c_abs(a)
#define MAGMA_C_ABS1(a) tephra_c_abs1(a)
#define MAGMA_C_CONJ(a) tephra_c_conj(a)
#define MAGMA_C_NEGATE(a) tephra_c_negate(a)
#define MAGMA_C_ADD(a, b) tephra_c_add(a, b)
#define MAGMA_C_SUB(a, b) tephra_c_sub(a, b)
#define MAGMA_C_MUL(a, b) tephra_c_mul(a, b)
#define MAGMA_C_DIV(a, b) tephra_c_div(a, b)
#define MAGMA_C_EQUAL(a, b) tephra_c_equal(a, b)
#define MAGMA_C_ZERO tephra_c_make(0.0F, 0.0F)
#define MAGMA_C_ONE tephra_c_make(1.0F, 0.0F)
#define MAGMA_C_HALF tephra_c_make(0.5F, 0.0F)
#define MAGMA_C_NEG_ONE tephra_c_make(-1.0F, 0.0F)
#define MAGMA_C_NEG_HALF tephra_c_make(-0.5F, 0.0F)

#define MAGMA_Z_MAKE(re, im) tephra_z_make(re, im)
#define MAGMA_Z_REAL(a) ((a).x)
#define MAGMA_Z_IMAG(a) ((a).y)
#define MAGMA_Z_ABS(a) tephra_z_abs(a)
#define MAGMA_Z_ABS1(a) tephra_z_abs1(a)
#define MAGMA_Z_CONJ(a) tephra_z_conj(a)
#define MAGMA_Z_NEGATE(a) tephra_z_negate(a)
#define MAGMA_Z_ADD(a, b) tephra_z_add(a, b)
#define MAGMA_Z_SUB(a, b) tephra_z_sub(a, b)
#define MAGMA_Z_MUL(a, b) tephra_z_mul(a, b)
#define MAGMA_Z_DIV(a, b) tephra_z_div(a, b)
#define MAGMA_Z_EQUAL(a, b) tephra_z_equal(a, b)
#define MAGMA_Z_ZERO tephra_z_make(0.0, 0.0)
#define MAGMA_Z_ONE tephra_z_make(1.0, 0.0)
#define MAGMA_Z_HALF tephra_z_make(0.5, 0.0)
#define MAGMA_Z_NEG_ONE tephra_z_make(-1.0, 0.0)
#define MAGMA_Z_NEG_HALF tephra_z_make(-0.5, 0.0)

#endif
