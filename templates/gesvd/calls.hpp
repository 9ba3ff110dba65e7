// The entry points.

#include <algorithm>

#include "generated/util_moves.hpp"
#include "runtime/batched.hpp"

namespace tephra::z::gesvd {
namespace {

/// A call's checked operands. V has the right vectors as columns, or else their conjugates.
struct Request {
    Operand<Scalar> A;
    Batch<Real> values;
    Operand<Scalar> U;
    Operand<Scalar> V;
    bool conjugates_v;
    int* info;

    /// A wide A is the adjoint of V diag(values) U^H, and the transpose of the conjugate of that.
    [[nodiscard]] GesvdArgs as_tall() const {
        const bool wide = A.rows() < A.cols();
        const Operand<Scalar>& left = wide ? V : U;
        return {.A = wide ? View::of(A).transpose() : View::of(A),
                .rows = std::max(A.rows(), A.cols()),
                .cols = values.rows,
                .count = values.count,
                .conjugates_a = wide && !conjugates_v,
                .values = values,
                .U = View::of(left),
                .u_cols = left.cols(),
                .V = View::of(wide ? U : V),
                .conjugates_v = conjugates_v,
                .info = info};
    }
};

int thin(const char* routine, Addressing addressing, magma_vec_t jobu, magma_vec_t jobv,
         const Batch<Scalar>& A, const Batch<Real>& values, Batch<Scalar> U, Batch<Scalar> V,
         int* info, magma_queue_t queue) {
    return guarded_batch({routine}, queue, info, A.count, [&](const Queue& q) {
        const bool work = A.rows > 0 && A.cols > 0 && A.count > 0;
        ArgumentList check(addressing);
        const auto check_vectors = [&](const char* name, const char* ld_name, Batch<Scalar>& X,
                                       magma_vec_t job) {
            if (job == MagmaNoVec) X = {{}, 0, 0, 1, X.count};
            check.output(name, ld_name, X, work && job != MagmaNoVec);
        };
        check.one_of("jobu", jobu, {MagmaNoVec, MagmaVec, MagmaSomeVec});
        check.one_of("jobv", jobv, {MagmaNoVec, MagmaVec, MagmaSomeVec});
        check.size("m", A.rows);
        check.size("n", A.cols);
        check.input("dA", "ldda", A, work);
        check.output("dS", nullptr, values, work);
        check_vectors("dU", "lddu", U, jobu);
        check_vectors("dV", "lddv", V, jobv);
        check.pointer("dinfo_array", info, work);
        check.batch_count(A.count);
        if (!work) return set_info(info, A.count, 0, q);

        decompose(Request{{A}, values, {U}, {V}, false, info}.as_tall(), q);
    });
}

}  // namespace

void decompose_into(const Operand<Scalar>& A, const Batch<Real>& values, const Operand<Scalar>& U,
                    const Operand<Scalar>& VH, int* info, const Queue& queue) {
    const Operand<Scalar> V{VH.stored, VH.transposed() ? MagmaNoTrans : MagmaTrans};
    const Request request{A, values, U, V, true, info};
    decompose(request.as_tall(), queue);
}

/// Finds the thin singular value decomposition A = U diag(S) V^H of each m x n matrix of a batch.
/// With k = min(m, n), U is m x k and V is n x k, and both have orthonormal columns whatever the
/// rank. Only enqueues.
///
/// jobu, jobv   MagmaVec or MagmaSomeVec, which are the same; or MagmaNoVec, and then that operand
///              and its leading dimension are not looked at.
/// dA_array     The matrices, with ldda >= max(1, m). Not changed, unless m >= n and dU_array has
///              the same matrices, with the same leading dimension.
/// dS_array     For each matrix, its k singular values in descending order.
/// dU_array     Gets U, with lddu >= max(1, m).
/// dV_array     Gets V, and not V^H, with lddv >= max(1, n).
/// dinfo_array  For each matrix 0; or 1 if it holds NaN or an infinity, or 2 if the iteration did
///              not converge. Its results are then NaN.
///
/// Returns 0, or an error that dinfo_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t magma_zgesvj_batched(magma_vec_t jobu, magma_vec_t jobv, magma_int_t m,
                                            magma_int_t n, Scalar** dA_array, magma_int_t ldda,
                                            Real** dS_array, Scalar** dU_array, magma_int_t lddu,
                                            Scalar** dV_array, magma_int_t lddv,
                                            magma_int_t* dinfo_array, magma_int_t batchCount,
                                            magma_queue_t queue) {
    const int k = std::min(m, n);
    return thin(__func__, Addressing::pointers, jobu, jobv, {dA_array, m, n, ldda, batchCount},
                vectors(dS_array, k, batchCount), {dU_array, m, k, lddu, batchCount},
                {dV_array, n, k, lddv, batchCount}, dinfo_array, queue);
}

/// magma_zgesvj_batched for a strided batch. tephra_zgesvd_batched_into has strides of 64 bits.
extern "C" magma_int_t magma_zgesvj_batched_strided(
    magma_vec_t jobu, magma_vec_t jobv, magma_int_t m, magma_int_t n, Scalar* dA, magma_int_t ldda,
    magma_int_t strideA, Real* dS, magma_int_t strideS, Scalar* dU, magma_int_t lddu,
    magma_int_t strideU, Scalar* dV, magma_int_t lddv, magma_int_t strideV,
    magma_int_t* dinfo_array, magma_int_t batchCount, magma_queue_t queue) {
    const int k = std::min(m, n);
    return thin(
        __func__, Addressing::strided, jobu, jobv, {spaced(dA, strideA), m, n, ldda, batchCount},
        vectors(spaced(dS, strideS), k, batchCount), {spaced(dU, strideU), m, k, lddu, batchCount},
        {spaced(dV, strideV), n, k, lddv, batchCount}, dinfo_array, queue);
}

/// magma_zgesvj_batched_strided for operands in either layout, in LAPACK's terms: it gives V^H, and
/// whole bases if they are wanted. Each operand has memory of its own.
///
/// jobu, jobvh  As there, or MagmaAllVec: U is then m x m, or V^H is n x n. For an empty matrix
///              that is an identity.
/// dU           Gets U, which is otherwise m x k.
/// dVH          Gets V^H, which is otherwise k x n.
extern "C" magma_int_t tephra_zgesvd_batched_into(magma_vec_t jobu, magma_vec_t jobvh,
                                                  magma_int_t m, magma_int_t n, const Scalar* dA,
                                                  tephra_layout_t layoutA, Real* dS,
                                                  int64_t strideS, Scalar* dU,
                                                  tephra_layout_t layoutU, Scalar* dVH,
                                                  tephra_layout_t layoutVH, magma_int_t* info_array,
                                                  magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const int k = std::min(m, n);
        const Batch<Real> values = vectors(spaced(dS, strideS), k, batchCount);
        const bool work = k > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        const auto check_vectors = [&](const char* name, LaidOut<Scalar> X, magma_vec_t job,
                                       Extents extents) {
            if (job == MagmaAllVec)
                extents.rows = extents.cols = std::max(extents.rows, extents.cols);
            if (job == MagmaNoVec) X = {nullptr, {MagmaColMajor, std::max(extents.rows, 1), 0}};
            const bool used =
                job != MagmaNoVec && std::min({extents.rows, extents.cols, batchCount}) > 0;
            return check.output(name, X, extents, used);
        };
        check.one_of("jobu", jobu, {MagmaNoVec, MagmaVec, MagmaSomeVec, MagmaAllVec});
        check.one_of("jobvh", jobvh, {MagmaNoVec, MagmaVec, MagmaSomeVec, MagmaAllVec});
        check.size("m", m);
        check.size("n", n);
        const auto A = check.input("dA", LaidOut{dA, layoutA}, {m, n, batchCount}, work);
        check.output("dS", nullptr, values, work);
        const auto U = check_vectors("dU", {dU, layoutU}, jobu, {m, k, batchCount});
        const auto VH = check_vectors("dVH", {dVH, layoutVH}, jobvh, {k, n, batchCount});
        check.pointer("info_array", info_array, work);
        check.batch_count(batchCount);
        if (!work) {
            if (jobu == MagmaAllVec) moves::set_identity(U.stored, q);
            if (jobvh == MagmaAllVec) moves::set_identity(VH.stored, q);
            return set_info(info_array, batchCount, 0, q);
        }

        decompose_into(A, values, U, VH, info_array, q);
    });
}

}  // namespace tephra::z::gesvd
