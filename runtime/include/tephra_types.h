/* The part of magma_types.h that kernels need. It includes none of the toolkit's large headers. */
#ifndef TEPHRA_TYPES_H
#define TEPHRA_TYPES_H

#include <stdint.h>

#include "tephra_scalars.h"

typedef int magma_int_t;
typedef int magma_index_t;
typedef unsigned int magma_uindex_t;
typedef double real_Double_t;
typedef magma_int_t magma_device_t;
typedef struct magma_queue* magma_queue_t;
typedef struct CUevent_st* magma_event_t; /* cudaEvent_t */

typedef enum { MagmaFalse = 0, MagmaTrue = 1 } magma_bool_t;
typedef enum { MagmaRowMajor = 101, MagmaColMajor = 102 } magma_order_t;

/* How a batch lies in one array. Member b starts b * stride entries after the first. Its columns
 * are ld entries apart, or with MagmaRowMajor its rows. */
typedef struct {
    magma_order_t order;
    magma_int_t ld;
    int64_t stride;
} tephra_layout_t;

typedef enum {
    MagmaNoTrans = 111,
    MagmaTrans = 112,
    MagmaConjTrans = 113,
    Magma_ConjTrans = MagmaConjTrans
} magma_trans_t;

typedef enum {
    MagmaUpper = 121,
    MagmaLower = 122,
    MagmaFull = 123,
    MagmaHessenberg = 124
} magma_uplo_t;
typedef magma_uplo_t magma_type_t;

typedef enum { MagmaNonUnit = 131, MagmaUnit = 132 } magma_diag_t;
typedef enum { MagmaLeft = 141, MagmaRight = 142, MagmaBothSides = 143 } magma_side_t;

typedef enum {
    MagmaOneNorm = 171,
    MagmaRealOneNorm = 172,
    MagmaTwoNorm = 173,
    MagmaFrobeniusNorm = 174,
    MagmaInfNorm = 175,
    MagmaRealInfNorm = 176,
    MagmaMaxNorm = 177,
    MagmaRealMaxNorm = 178
} magma_norm_t;

typedef enum { MagmaHybrid = 701, MagmaNative = 702 } magma_mode_t;

typedef enum {
    Magma_MP_BASE_SS = 950,
    Magma_MP_BASE_DD = 951,
    Magma_MP_BASE_XHS = 952,
    Magma_MP_BASE_XSH = 953,
    Magma_MP_BASE_XHD = 954,
    Magma_MP_BASE_XDH = 955,
    Magma_MP_ENABLE_DFLT_MATH = 960,
    Magma_MP_ENABLE_TC_MATH = 961,
    Magma_MP_SGEMM = 962,
    Magma_MP_HGEMM = 963,
    Magma_MP_GEMEX_I32_O32_C32 = 964,
    Magma_MP_GEMEX_I16_O32_C32 = 965,
    Magma_MP_GEMEX_I16_O16_C32 = 966,
    Magma_MP_GEMEX_I16_O16_C16 = 967,
    Magma_MP_TC_SGEMM = 968,
    Magma_MP_TC_HGEMM = 969,
    Magma_MP_TC_GEMEX_I32_O32_C32 = 970,
    Magma_MP_TC_GEMEX_I16_O32_C32 = 971,
    Magma_MP_TC_GEMEX_I16_O16_C32 = 972,
    Magma_MP_TC_GEMEX_I16_O16_C16 = 973
} magma_mp_type_t;

#endif
