// QR with Q and R as whole matrices, for operands in either layout.

//% output interface "kernels"
#include "generated/geqrf_kernels.hpp"

namespace tephra::z::geqrf {

/// Copies and clears in one pass. R may be in the place of the factors.
struct TakeTriangle {
    StridedBatch<Scalar> factors;
    StridedBatch<Scalar> R;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        R[b](i, j) = i <= j ? factors[b](i, j) : Scalar{};
    }
};

}  // namespace tephra::z::geqrf

//% output kernels "triangle"
#include "generated/geqrf_fused_kernels.hpp"
#include "runtime/core/striped.hpp"
#include "runtime/device/entrywise.hpp"

TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::geqrf::TakeTriangle>);

//% output host
#include "generated/geqrf_fused_kernels.hpp"
#include "generated/geqrf_unmqr.hpp"
#include "generated/util_moves.hpp"
#include "runtime/batched.hpp"
#include "runtime/core/stripes.hpp"

namespace tephra::z::geqrf {
namespace {

/// The factors go to R if it has A's shape, and else to Q, or to scratch memory if there is no Q.
void factor_apart(const Operand<Scalar>& A, const Operand<Scalar>& Q, const Operand<Scalar>& R,
                  const Queue& queue) {
    using View = StridedBatch<Scalar>;
    const int m = A.rows();
    const int n = A.cols();
    const int count = A.stored.count;
    const int steps = std::min(m, n);
    const bool in_R = R.rows() == m;
    std::optional<moves::ByColumns> scratch;
    Operand<Scalar> factors = in_R ? R : Q.block(0, 0, m, n);
    if (!in_R && !Q.stored.given())
        factors = {scratch.emplace(Operand<Scalar>{{{}, m, n, m, count}}, queue).batch()};
    const Scratch<Scalar> memory(Index{steps} * count + 1, queue);
    const Scratch<int> unread(count, queue);
    const Batch<Scalar> taus = vectors(spaced(memory.data(), steps), steps, count);
    if (steps > 0) factor(GeqrfArgs::of(factors, taus, unread.data(), View::of(A)), queue);

    const auto take_triangle = [&] {
        for_each_entry({R.rows(), n, count}, R.transposed(),
                       TakeTriangle{View::of(factors), View::of(R)}, queue);
    };
    if (!in_R) take_triangle();
    if (Q.stored.given())
        unmqr::apply({{View::of(factors), taus, m}, false, View::of(Q), Q.cols(), true}, queue);
    if (in_R) take_triangle();
}

}  // namespace

/// Factors each m x n matrix of a strided batch as A = Q R, and writes both as whole matrices. Each
/// operand is in either layout, and has memory of its own. Only enqueues.
///
/// k   From min(m, n), for the thin factors, up to m.
/// dA  The matrices. Not changed.
/// dQ  Gets m x k matrices with orthonormal columns. May be NULL, with any layoutQ.
/// dR  Gets k x n matrices, with zeros below a real diagonal.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_zgeqrf_batched_fused(magma_int_t m, magma_int_t n, magma_int_t k,
                                                   const Scalar* dA, tephra_layout_t layoutA,
                                                   Scalar* dQ, tephra_layout_t layoutQ, Scalar* dR,
                                                   tephra_layout_t layoutR, magma_int_t batchCount,
                                                   magma_queue_t queue) {
    return guarded({__func__}, queue, [&](const Queue& q) {
        const bool work = m > 0 && k > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check.size("m", m);
        check.size("n", n);
        check.between("k", k, std::min(m, n), m);
        const auto A = check.input("dA", LaidOut{dA, layoutA}, {m, n, batchCount}, work && n > 0);
        if (dQ == nullptr) layoutQ = {MagmaColMajor, std::max(m, 1), 0};
        const auto Q = check.output("dQ", LaidOut{dQ, layoutQ}, Extents{m, k, batchCount},
                                    work && dQ != nullptr);
        const auto R =
            check.output("dR", LaidOut{dR, layoutR}, Extents{k, n, batchCount}, work && n > 0);
        check.batch_count(batchCount);
        if (!work || (n == 0 && dQ == nullptr)) return;

        moves::for_each_part(batchCount, Index{m} * std::max(n, k), q, [&](Range some) {
            factor_apart(A.members(some), Q.members(some), R.members(some), q);
        });
    });
}

}  // namespace tephra::z::geqrf
