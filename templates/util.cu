// Typed memory, copies, swaps, determinants, printing, and the getters that belong to no routine.

// Allocation, copies and pointer arrays, for the scalar types.
//% unit "util/memory.cpp"
// The same for integers and for bytes.
//% unit "util/memory_plain.cpp"
// laset, lacpy, geadd, and the transposes of a batch.
//% unit "util/moves.cu"
// laswp, and the transposes of one matrix.
//% unit "util/auxiliary.cu"
// Determinants from LU's and Cholesky's factors.
//% unit "util/determinants.cu"
// Counts of entries that are not finite.
//% unit "util/nan_inf.cu"
// Matrices on stdout.
//% unit "util/print.cpp"
// The getters that have no precision.
//% unit "util/estimates.cpp"
// The getters for routines of MAGMA that Tephra lacks.
//% unit "util/untuned.cpp"
// The declarations of the host's BLAS and LAPACK, which every build has.
//% unit "util/lapack.cpp"
