// QR of one matrix on the device. It runs on the default stream, and is finished on return.

#include "runtime/core/single.hpp"
#include "generated/geqrf.hpp"
#include "runtime/api/copy.hpp"
#include "runtime/core/argument_list.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra::z::geqrf {

/// Factors one m x n matrix on the device as A = Q R, in the storage of magma_zgeqrf_batched.
///
/// dA    The matrix, with ldda >= max(1, m). Overwritten by R and the vectors of Q.
/// tau   On the host: min(m, n) taus.
/// info  On the host: 0, minus the position of a bad argument, or a MAGMA_ERR code.
///
/// Returns info.
extern "C" magma_int_t magma_zgeqrf2_gpu(magma_int_t m, magma_int_t n, Scalar* dA, magma_int_t ldda,
                                         Scalar* tau, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        const int steps = std::min(m, n);
        ArgumentList check;
        check.size("m", m);
        check.size("n", n);
        check.matrix("dA", dA, steps > 0, "ldda", ldda, m);
        check.pointer("tau", tau, steps > 0);
        check.pointer("info", info);
        if (steps == 0) return 0;

        const Scratch<Scalar> taus(steps, queue);
        const Scratch<int> unread(1, queue);
        factor(
            {batch_of_one(dA, m, n, ldda), vectors(spaced(taus.data()), steps, 1), unread.data()},
            queue);
        fetch(tau, taus.data(), steps, queue);
        return 0;
    });
}

}  // namespace tephra::z::geqrf
