// Matrix products and triangular solves, singly and in batches, and the way to the vendor's BLAS.

// Products of matrices.
//% unit "blas/gemm.cu"
// Products of a matrix and a vector.
//% unit "blas/gemv.cu"
// Triangular solves.
//% unit "blas/trsm.cu"
// cuBLAS or the host's BLAS, for the other families' drivers.
//% unit "blas/vendor.cpp"
// The same for products in half precision.
//% unit "blas/half.cpp"
