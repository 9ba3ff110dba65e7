// QR for operands in either layout, with the factors in a place of their own.

#include "generated/geqrf.hpp"
#include "runtime/batched.hpp"

namespace tephra::z::geqrf {

/// tephra_zgeqrf_batched_strided for operands in either layout. It leaves A as it is, and writes
/// dQR, which may be dA with the same layout.
extern "C" magma_int_t tephra_zgeqrf_batched_into(magma_int_t m, magma_int_t n, const Scalar* dA,
                                                  tephra_layout_t layoutA, Scalar* dQR,
                                                  tephra_layout_t layoutQR, Scalar* dtau,
                                                  int64_t stride_tau, magma_int_t* info_array,
                                                  magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const Batch<Scalar> taus = vectors(spaced(dtau, stride_tau), std::min(m, n), batchCount);
        const bool work = m > 0 && n > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check.size("m", m);
        check.size("n", n);
        const auto A = check.input("dA", LaidOut{dA, layoutA}, {m, n, batchCount}, work);
        const auto QR = check.output("dQR", LaidOut{dQR, layoutQR}, A, work);
        check.output("dtau", nullptr, taus, work);
        check.pointer("info_array", info_array, work);
        check.batch_count(batchCount);
        if (!work) return set_info(info_array, batchCount, 0, q);

        factor(GeqrfArgs::of(QR, taus, info_array, StridedBatch<Scalar>::of(A)), q);
    });
}

}  // namespace tephra::z::geqrf
