// Typed memory, copies, swaps, printing, and the getters that belong to no routine.

// Allocation, copies and pointer arrays, for the scalar types.
//% unit "util/memory.cpp"
// The same for integers and for bytes.
//% unit "util/memory_plain.cpp"
// laset, lacpy, laswp and the transposes.
//% unit "util/auxiliary.cu"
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
