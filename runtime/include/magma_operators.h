/* C++ operators for the complex types, and real, imag, conj and abs1 for all four scalars. */
#ifndef MAGMA_OPERATORS_H
#define MAGMA_OPERATORS_H

#include "tephra_scalars.h"

#ifdef __cplusplus

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators */

/* A real operand acts on each part alone, which is both cheaper and exact for infinities. */
#define TEPHRA_OPERATORS(P, Complex, Real)                  \
    TEPHRA_INLINE Real real(Real a) {                       \
        return a;                                           \
    }                                                       \
    TEPHRA_INLINE Real imag(Real) {                         \
        return 0;                                           \
    }                                                       \
    TEPHRA_INLINE Real conj(Real a) {                       \
        return a;                                           \
    }                                                       \
    TEPHRA_INLINE Real abs1(Real a) {                       \
        return fabs(a);                                     \
    }                                                       \
    TEPHRA_INLINE Real real(Complex a) {                    \
        return a.x;                                         \
    }                                                       \
    TEPHRA_INLINE Real imag(Complex a) {                    \
        return a.y;                                         \
    }                                                       \
    TEPHRA_INLINE Real abs(Complex a) {                     \
        return MAGMA_##P##_ABS(a);                          \
    }                                                       \
    TEPHRA_INLINE Real fabs(Complex a) {                    \
        return MAGMA_##P##_ABS(a);                          \
    }                                                       \
    TEPHRA_INLINE Real abs1(Complex a) {                    \
        return MAGMA_##P##_ABS1(a);                         \
    }                                                       \
    TEPHRA_INLINE Complex conj(Complex a) {                 \
        return MAGMA_##P##_CONJ(a);                         \
    }                                                       \
    TEPHRA_INLINE Complex operator-(Complex a) {            \
        return MAGMA_##P##_NEGATE(a);                       \
    }                                                       \
    TEPHRA_INLINE Complex operator+(Complex a, Complex b) { \
        return MAGMA_##P##_ADD(a, b);                       \
    }                                                       \
    TEPHRA_INLINE Complex operator-(Complex a, Complex b) { \
        return MAGMA_##P##_SUB(a, b);                       \
    }                                                       \
    TEPHRA_INLINE Complex operator*(Complex a, Complex b) { \
        return MAGMA_##P##_MUL(a, b);                       \
    }                                                       \
    TEPHRA_INLINE Complex operator/(Complex a, Complex b) { \
        return MAGMA_##P##_DIV(a, b);                       \
    }                                                       \
    TEPHRA_INLINE Complex operator+(Complex a, Real b) {    \
        return MAGMA_##P##_MAKE(a.x + b, a.y);              \
    }                                                       \
    TEPHRA_INLINE Complex operator-(Complex a, Real b) {    \
        return MAGMA_##P##_MAKE(a.x - b, a.y);              \
    }                                                       \
    TEPHRA_INLINE Complex operator*(Complex a, Real b) {    \
        return MAGMA_##P##_MAKE(a.x * b, a.y * b);          \
    }                                                       \
    TEPHRA_INLINE Complex operator/(Complex a, Real b) {    \
        return MAGMA_##P##_MAKE(a.x / b, a.y / b);          \
    }                                                       \
    TEPHRA_INLINE Complex operator+(Real a, Complex b) {    \
        return b + a;                                       \
    }                                                       \
    TEPHRA_INLINE Complex operator-(Real a, Complex b) {    \
        return -b + a;                                      \
    }                                                       \
    TEPHRA_INLINE Complex operator*(Real a, Complex b) {    \
        return b * a;                                       \
    }                                                       \
    TEPHRA_INLINE Complex operator/(Real a, Complex b) {    \
        return MAGMA_##P##_MAKE(a, 0) / b;                  \
    }                                                       \
    TEPHRA_INLINE bool operator==(Complex a, Complex b) {   \
        return a.x == b.x && a.y == b.y;                    \
    }                                                       \
    TEPHRA_INLINE bool operator==(Complex a, Real b) {      \
        return a.x == b && a.y == 0;                        \
    }                                                       \
    TEPHRA_INLINE bool operator==(Real a, Complex b) {      \
        return b == a;                                      \
    }                                                       \
    TEPHRA_INLINE bool operator!=(Complex a, Complex b) {   \
        return !(a == b);                                   \
    }                                                       \
    TEPHRA_INLINE bool operator!=(Complex a, Real b) {      \
        return !(a == b);                                   \
    }                                                       \
    TEPHRA_INLINE bool operator!=(Real a, Complex b) {      \
        return !(b == a);                                   \
    }                                                       \
    TEPHRA_ASSIGNMENTS(Complex, Complex)                    \
    TEPHRA_ASSIGNMENTS(Complex, Real)

#define TEPHRA_ASSIGNMENTS(Complex, Operand)                   \
    TEPHRA_INLINE Complex& operator+=(Complex& a, Operand b) { \
        return a = a + b;                                      \
    }                                                          \
    TEPHRA_INLINE Complex& operator-=(Complex& a, Operand b) { \
        return a = a - b;                                      \
    }                                                          \
    TEPHRA_INLINE Complex& operator*=(Complex& a, Operand b) { \
        return a = a * b;                                      \
    }                                                          \
    TEPHRA_INLINE Complex& operator/=(Complex& a, Operand b) { \
        return a = a / b;                                      \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

TEPHRA_OPERATORS(C, magmaFloatComplex, float)
TEPHRA_OPERATORS(Z, magmaDoubleComplex, double)

#undef TEPHRA_OPERATORS
#undef TEPHRA_ASSIGNMENTS

#endif

#endif
