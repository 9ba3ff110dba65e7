// MAGMA's constants as cuBLAS has them.

#include "magma_types.h"

cublasOperation_t cublas_trans_const(magma_trans_t constant) {
    if (constant == MagmaNoTrans) return CUBLAS_OP_N;
    return constant == MagmaTrans ? CUBLAS_OP_T : CUBLAS_OP_C;
}

cublasFillMode_t cublas_uplo_const(magma_uplo_t constant) {
    if (constant == MagmaUpper) return CUBLAS_FILL_MODE_UPPER;
    return constant == MagmaLower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_FULL;
}

cublasDiagType_t cublas_diag_const(magma_diag_t constant) {
    return constant == MagmaUnit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

cublasSideMode_t cublas_side_const(magma_side_t constant) {
    return constant == MagmaLeft ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}
