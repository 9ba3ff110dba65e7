// Matrix products and triangular solves, singly and in batches, and the way to the vendor's BLAS.

// Products of matrices.
//% unit "blas/gemm.cu"
// Products of a matrix and a vector.
//% unit "blas/gemv.cu"
// Triangular solves.
//% unit "blas/trsm.cu"
// Its loops on the host, and the steps at which it stops halving. LU and Cholesky take these too.
//% unit "blas/trsm/loops.cpp"
//% unit "blas/trsm/leaves.cpp"
// trsm for operands in either layout.
//% unit "blas/trsm/into.cpp"
// Products with a triangle.
//% unit "blas/trmm.cu"
// cuBLAS or the host's BLAS, for the other families' drivers.
//% unit "blas/vendor.cpp"
// The same for products in half precision.
//% unit "blas/half.cpp"
