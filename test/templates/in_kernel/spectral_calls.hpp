// The kernels of in_kernel_spectral.cu, in the contract's terms.

#include "runtime/queue.hpp"
#include "test/in_kernel_spectral_kernels.hpp"

namespace tephra::z::testing {
namespace {

/// With the problems and the checks of one of the library's routines.
inline Routine in_a_thread(Routine routine, const in_thread::Instance& instance) {
    routine.call = [instance](const Arguments& a) {
        const QueueScope scope(*a.queue);
        instance.run({a.job != MagmaNoVec, a.uplo == MagmaUpper, a.A, a.lda, a.values, a.B, a.ldb,
                      a.C, a.ldc, a.info, a.count},
                     backend_is("cpu") ? nullptr : a.queue);
        return MAGMA_SUCCESS;
    };
    return routine;
}

}  // namespace
}  // namespace tephra::z::testing
