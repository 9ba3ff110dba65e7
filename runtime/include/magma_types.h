/* Types, constants and error codes. */
#ifndef MAGMA_TYPES_H
#define MAGMA_TYPES_H

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "magma_config.h"
#include "tephra_types.h"

#ifdef MAGMA_HAVE_CUDA
#include <cublas_v2.h>
#include <cuda.h>
#include <cusparse_v2.h>
#ifdef __cplusplus
#include <cuda_fp16.h>
#endif
#endif

#if defined(MAGMA_ILP64) || defined(MKL_ILP64)
#error "Tephra's magma_int_t is int: compile without MAGMA_ILP64 and MKL_ILP64"
#endif

/* The MAGMA release that Tephra stands in for. Build systems choke on a two-digit minor. */
#define MAGMA_VERSION_MAJOR 2
#define MAGMA_VERSION_MINOR 9
#define MAGMA_VERSION_MICRO 0
#define MAGMA_VERSION_STAGE ""

#define MagmaMaxGPUs 8

#define MAGMA_UNUSED(var) ((void)(var))

/* For the macros that tell a routine's two signatures apart by the number of arguments. */
#define TEPHRA_THIRTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, chosen, ...) chosen

#if defined(MAGMA_HAVE_CUDA) && defined(__cplusplus)
typedef __half magmaHalf;
#else
typedef short magmaHalf;
#endif

/* Which eigenvectors or singular vectors a call is to give. */
typedef enum {
    MagmaNoVec = 301,
    MagmaVec = 302,
    MagmaIVec = 303,
    MagmaAllVec = 304,
    MagmaSomeVec = 305,
    MagmaOverwriteVec = 306,
    MagmaBacktransVec = 307
} magma_vec_t;

typedef void* magma_ptr;
typedef magma_int_t* magmaInt_ptr;
typedef magma_index_t* magmaIndex_ptr;
typedef magma_uindex_t* magmaUIndex_ptr;
typedef magmaHalf* magmaHalf_ptr;
typedef float* magmaFloat_ptr;
typedef double* magmaDouble_ptr;
typedef magmaFloatComplex* magmaFloatComplex_ptr;
typedef magmaDoubleComplex* magmaDoubleComplex_ptr;

typedef const void* magma_const_ptr;
typedef const magma_int_t* magmaInt_const_ptr;
typedef const magma_index_t* magmaIndex_const_ptr;
typedef const magma_uindex_t* magmaUIndex_const_ptr;
typedef const magmaHalf* magmaHalf_const_ptr;
typedef const float* magmaFloat_const_ptr;
typedef const double* magmaDouble_const_ptr;
typedef const magmaFloatComplex* magmaFloatComplex_const_ptr;
typedef const magmaDoubleComplex* magmaDoubleComplex_const_ptr;

/* The constants as BLAS and LAPACK take them: only the first letter counts. */
#define MagmaRowMajorStr "Row major"
#define MagmaColMajorStr "Column major"
#define MagmaNoTransStr "No transpose"
#define MagmaTransStr "Transpose"
#define MagmaConjTransStr "Conjugate transpose"
#define Magma_ConjTransStr MagmaConjTransStr
#define MagmaUpperStr "Upper"
#define MagmaLowerStr "Lower"
#define MagmaFullStr "General"
#define MagmaNonUnitStr "Non-unit"
#define MagmaUnitStr "Unit"
#define MagmaLeftStr "Left"
#define MagmaRightStr "Right"
#define MagmaBothSidesStr "Both sides"
#define MagmaOneNormStr "1-norm"
#define MagmaTwoNormStr "2-norm"
#define MagmaFrobeniusNormStr "Frobenius norm"
#define MagmaInfNormStr "Infinity norm"
#define MagmaMaxNormStr "Max norm"
#define MagmaNoVecStr "No vectors"
#define MagmaVecStr "Vectors"
#define MagmaIVecStr "Initialise vectors"
#define MagmaAllVecStr "All vectors"
#define MagmaSomeVecStr "Some vectors"
#define MagmaOverwriteVecStr "Overwrite"
#define MagmaBacktransVecStr "Back-transform"

/* Return codes. -1 to -99 name a bad argument by its position. */
#define MAGMA_SUCCESS 0
#define MAGMA_ERR (-100)
#define MAGMA_ERR_NOT_INITIALIZED (-101)
#define MAGMA_ERR_REINITIALIZED (-102)
#define MAGMA_ERR_NOT_SUPPORTED (-103)
#define MAGMA_ERR_ILLEGAL_VALUE (-104)
#define MAGMA_ERR_NOT_FOUND (-105)
#define MAGMA_ERR_ALLOCATION (-106)
#define MAGMA_ERR_INTERNAL_LIMIT (-107)
#define MAGMA_ERR_UNALLOCATED (-108)
#define MAGMA_ERR_FILESYSTEM (-109)
#define MAGMA_ERR_UNEXPECTED (-110)
#define MAGMA_ERR_SEQUENCE_FLUSHED (-111)
#define MAGMA_ERR_HOST_ALLOC (-112)
#define MAGMA_ERR_DEVICE_ALLOC (-113)
#define MAGMA_ERR_CUDASTREAM (-114)
#define MAGMA_ERR_INVALID_PTR (-115)
#define MAGMA_ERR_UNKNOWN (-116)
#define MAGMA_ERR_NOT_IMPLEMENTED (-117)
#define MAGMA_ERR_NAN (-118)

/* x / y rounded up, for x >= 0 and y > 0. */
TEPHRA_INLINE magma_int_t magma_ceildiv(magma_int_t x, magma_int_t y) {
    return x / y + (x % y != 0 ? 1 : 0);
}

/* The first multiple of y that is no less than x. */
TEPHRA_INLINE magma_int_t magma_roundup(magma_int_t x, magma_int_t y) {
    return magma_ceildiv(x, y) * y;
}

#ifdef __cplusplus
extern "C" {
#endif

/* From LAPACK's letters, in either case. For uplo every other letter means MagmaFull; for the
 * rest it is reported as a bad argument and gives the type's first constant. */
magma_bool_t magma_bool_const(char letter);
magma_order_t magma_order_const(char letter);
magma_trans_t magma_trans_const(char letter);
magma_uplo_t magma_uplo_const(char letter);
magma_diag_t magma_diag_const(char letter);
magma_side_t magma_side_const(char letter);
magma_norm_t magma_norm_const(char letter);
magma_vec_t magma_vec_const(char letter);

/* To a word that starts with LAPACK's letter; "" for a value that has none. */
const char* lapack_const_str(int constant);
const char* lapack_bool_const(magma_bool_t constant);
const char* lapack_order_const(magma_order_t constant);
const char* lapack_trans_const(magma_trans_t constant);
const char* lapack_uplo_const(magma_uplo_t constant);
const char* lapack_diag_const(magma_diag_t constant);
const char* lapack_side_const(magma_side_t constant);
const char* lapack_norm_const(magma_norm_t constant);
const char* lapack_vec_const(magma_vec_t constant);

/* To the letter alone. */
char lapacke_const(int constant);
char lapacke_bool_const(magma_bool_t constant);
char lapacke_order_const(magma_order_t constant);
char lapacke_trans_const(magma_trans_t constant);
char lapacke_uplo_const(magma_uplo_t constant);
char lapacke_diag_const(magma_diag_t constant);
char lapacke_side_const(magma_side_t constant);
char lapacke_norm_const(magma_norm_t constant);
char lapacke_vec_const(magma_vec_t constant);

#ifdef MAGMA_HAVE_CUDA
cublasOperation_t cublas_trans_const(magma_trans_t constant);
cublasFillMode_t cublas_uplo_const(magma_uplo_t constant);
cublasDiagType_t cublas_diag_const(magma_diag_t constant);
cublasSideMode_t cublas_side_const(magma_side_t constant);
#endif

#ifdef __cplusplus
}
#endif

#endif
