// Pseudo-inverses and ranks: the SVD, a cut of its values, and a product.

//% output interface "kernels"
#include <limits>

#include "runtime/core/strided_batch.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z::pinv {

/// Singular values, of which those up to a cutoff count as zeros.
struct Cut {
    static constexpr Real largest_finite = std::numeric_limits<Real>::max();

    Batch<Real> values;
    Real atol;
    Real rtol;

    /// The first value may have overflowed, and must not take the others with it.
    [[nodiscard]] TEPHRA_HOST_DEVICE Real cutoff(Index b) const {
        return std::fmax(atol, rtol * std::fmin(values[b](0, 0), largest_finite));
    }
};

/// The NaN of a member that has failed is above nothing.
struct CountRank {
    Cut cut;
    int* ranks;

    TEPHRA_HOST_DEVICE void operator()(Index b, int /*i*/, int /*j*/) const {
        const Real cutoff = cut.cutoff(b);
        int rank = 0;
        while (rank < cut.values.rows && cut.values[b](rank, 0) > cutoff) ++rank;
        ranks[b] = rank;
    }
};

/// Divides each row of V^H by its value, or clears it. NaN stays.
struct DivideRows {
    Cut cut;
    StridedBatch<Scalar> VH;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        const Real value = cut.values[b](i, 0);
        Scalar& entry = VH[b](i, j);
        entry = value <= cut.cutoff(b) ? Scalar{} : entry / value;
    }
};

}  // namespace tephra::z::pinv

//% output kernels "steps"
#include "generated/gesvd_pinv_kernels.hpp"
#include "runtime/core/striped.hpp"
#include "runtime/device/entrywise.hpp"

TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::pinv::CountRank>);
TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::pinv::DivideRows>);

//% output host
#include "generated/blas_gemm.hpp"
#include "generated/gesvd.hpp"
#include "generated/gesvd_pinv_kernels.hpp"
#include "generated/util_moves.hpp"
#include "runtime/batched.hpp"
#include "runtime/core/stripes.hpp"

namespace tephra::z::pinv {
namespace {

struct Task {
    Operand<Scalar> A;
    Operand<Scalar> X;  ///< not given if only the ranks are wanted
    Real atol;
    Real rtol;
    int* ranks;  ///< may be null
    int* info;

    [[nodiscard]] Task members(Range some) const {
        return {A.members(some),
                X.members(some),
                atol,
                rtol,
                ranks != nullptr ? ranks + some.begin : nullptr,
                info + some.begin};
    }
};

/// Matrices end to end from `first`, in the layout of X. With no `first` they are not given.
Operand<Scalar> laid_out_as(const Operand<Scalar>& X, const Scalar* first, int rows, int cols) {
    if (X.transposed()) std::swap(rows, cols);
    return {{spaced(first, Index{rows} * cols), rows, cols, rows, X.stored.count}, X.trans};
}

/// X = (S^+ V^H)^H U^H. If all three lie by rows, what is stored is the transpose of that.
void multiply(const Operand<Scalar>& U, const Operand<Scalar>& VH, const Operand<Scalar>& X,
              const Queue& queue) {
    const Batch<Scalar>& left = X.transposed() ? U.stored : VH.stored;
    const Batch<Scalar>& right = X.transposed() ? VH.stored : U.stored;
    const Batch<Scalar>& product = X.stored;
    const gemm::Request request{MagmaConjTrans, MagmaConjTrans, product.rows,  product.cols,
                                U.cols(),       MAGMA_Z_ONE,    left.starts(), left.ld,
                                right.starts(), right.ld,       MAGMA_Z_ZERO,  product.starts(),
                                product.ld,     product.count};
    // cuBLAS may wait for the device as it starts, and this call must only enqueue.
    run_step([&] { gemm::multiply_without_vendor(request.products(), queue); },
             [&] { gemm::multiply(request, queue); });
}

void invert(const Task& task, const Queue& queue) {
    const int m = task.A.rows();
    const int n = task.A.cols();
    const int k = std::min(m, n);
    const int count = task.A.stored.count;
    const Scratch<Real> memory(Index{k} * count, queue);
    const Cut cut{vectors(spaced(memory.data(), k), k, count), task.atol, task.rtol};
    const bool inverts = task.X.stored.given();
    const bool is_tall = m >= n;
    std::optional<Scratch<Scalar>> room;
    if (inverts) room.emplace(Index{k} * k * count, queue);
    const auto square = laid_out_as(task.X, room ? room->data() : nullptr, k, k);
    // The factor that has A's shape waits in X until the SVD has given its workspace back.
    const Operand<Scalar> in_X{task.X.stored, task.X.transposed() ? MagmaNoTrans : MagmaTrans};
    gesvd::decompose_into(task.A, cut.values, is_tall ? in_X : square, is_tall ? square : in_X,
                          task.info, queue);

    if (task.ranks != nullptr)
        for_each_entry({1, 1, count}, false, CountRank{cut, task.ranks}, queue);
    if (!inverts) return;
    const Scratch<Scalar> more_room(Index{m} * n * count, queue);
    const auto oblong = laid_out_as(task.X, more_room.data(), m, n);
    moves::copy(MagmaFull, in_X, oblong, queue);
    const Operand<Scalar>& U = is_tall ? oblong : square;
    const Operand<Scalar>& VH = is_tall ? square : oblong;
    for_each_entry({k, n, count}, VH.transposed(), DivideRows{cut, StridedBatch<Scalar>::of(VH)},
                   queue);
    multiply(U, VH, task.X, queue);
}

void check_tolerance(ArgumentList& check, const std::string& name, Real value) {
    if (const int position = check.next(); std::isnan(value))
        throw Error(-position, name + " is NaN");
}

}  // namespace

/// Finds the pseudo-inverse and the rank of each m x n matrix of a strided batch, from its SVD.
/// Each operand is in either layout, and has memory of its own. Only enqueues.
///
/// dA          The matrices. Not changed.
/// dX          Gets the n x m pseudo-inverses. May be NULL, with any layoutX, and then no singular
///             vectors are found.
/// atol, rtol  A singular value counts as zero unless it is above both atol and rtol times the
///             largest. A negative rtol stands for max(m, n) times the precision's epsilon.
/// drank       Gets, for each matrix, the number of values that do not count as zero. May be NULL.
/// info_array  For each matrix 0; or 1 if it holds NaN or an infinity, or 2 if the iteration did
///             not converge. Its X is then NaN, and its rank 0.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t tephra_zpinv_batched_into(magma_int_t m, magma_int_t n, const Scalar* dA,
                                                 tephra_layout_t layoutA, Scalar* dX,
                                                 tephra_layout_t layoutX, Real atol, Real rtol,
                                                 magma_int_t* drank, magma_int_t* info_array,
                                                 magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = m > 0 && n > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check.size("m", m);
        check.size("n", n);
        const auto A = check.input("dA", LaidOut{dA, layoutA}, {m, n, batchCount}, work);
        if (dX == nullptr) layoutX = {MagmaColMajor, std::max(n, 1), 0};
        const auto X = check.output("dX", LaidOut{dX, layoutX}, Extents{n, m, batchCount},
                                    work && dX != nullptr);
        check_tolerance(check, "atol", atol);
        check_tolerance(check, "rtol", rtol);
        check.next();  // drank
        check.pointer("info_array", info_array, work);
        check.batch_count(batchCount);
        if (!work) {
            set_info(drank, batchCount, 0, q);
            return set_info(info_array, batchCount, 0, q);
        }

        if (rtol < 0)
            rtol = std::numeric_limits<Real>::epsilon() * static_cast<Real>(std::max(m, n));
        const Task task{A, X, std::max(atol, Real{}), rtol, drank, info_array};
        moves::for_each_part(batchCount, Index{m} * n, q,
                             [&](Range some) { invert(task.members(some), q); });
    });
}

}  // namespace tephra::z::pinv
