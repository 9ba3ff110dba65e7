// Host thread counts.

#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>

#include "runtime/core/environment.hpp"
#include "runtime/core/error.hpp"
#include "runtime/cpu/backend.hpp"

// Which BLAS a static library meets is decided by the user's link line. Those it lacks are null.
extern "C" {
[[gnu::weak]] int MKL_Get_Max_Threads();
[[gnu::weak]] void MKL_Set_Num_Threads(int);
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
}

magma_int_t magma_get_omp_numthreads() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

void magma_set_omp_numthreads([[maybe_unused]] magma_int_t numthreads) {
#ifdef _OPENMP
    if (numthreads >= 1) omp_set_num_threads(numthreads);
#endif
}

magma_int_t magma_get_lapack_numthreads() {
    if (MKL_Get_Max_Threads != nullptr) return MKL_Get_Max_Threads();
    if (openblas_get_num_threads != nullptr) return openblas_get_num_threads();
    return magma_get_omp_numthreads();
}

void magma_set_lapack_numthreads(magma_int_t numthreads) {
    if (numthreads < 1) return;
    if (MKL_Set_Num_Threads != nullptr) {
        MKL_Set_Num_Threads(numthreads);
    } else if (openblas_set_num_threads != nullptr) {
        openblas_set_num_threads(numthreads);
    } else {
        magma_set_omp_numthreads(numthreads);
    }
}

magma_int_t magma_get_parallel_numthreads() {
    const int omp = magma_get_omp_numthreads();
    const int wanted = tephra::guarded_value({__func__}, omp, [&] {
        return tephra::environment::count("MAGMA_NUM_THREADS").value_or(omp);
    });
    return std::min(wanted, tephra::hardware_threads());
}
