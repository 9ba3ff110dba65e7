// Least squares as a sequence of steps, for any size and back end.

#include "generated/blas_trsm.hpp"
#include "generated/geqrf_geqp3.hpp"
#include "generated/geqrf_lanes.hpp"
#include "generated/geqrf_unmqr.hpp"
#include "generated/util_moves.hpp"
#include "runtime/core/arrays.hpp"
#include "runtime/core/stripes.hpp"

namespace tephra::z::gels {
namespace {

using View = StridedBatch<Scalar>;

/// For one part of a batch. F is overwritten by the factors, and C, which has F's rows, holds the
/// right-hand sides on their way to being solutions.
class Steps {
public:
    Steps(const GelsArgs& task, View F, View C, int* info, const Queue& queue)
        : task_(task),
          F_(F),
          C_(C),
          info_(info),
          queue_(queue),
          scalings_(task.count, queue),
          taus_(Index{task.cols} * task.count, queue) {}

    void solve() const {
        scale();
        const Batch<Scalar> taus =
            vectors(spaced(taus_.data(), task_.cols), task_.cols, task_.count);
        geqrf::factor(GeqrfArgs::of(F_.operand(task_.rows, task_.cols, task_.count), taus, info_),
                      queue_);

        const Reflections Q{F_, taus, task_.rows, task_.conjugated != task_.transposed};
        if (!task_.transposed && task_.nrhs > 0) unmqr::apply({Q, true, C_, task_.nrhs}, queue_);
        if (task_.any_rank) {
            solve_any_triangle();
        } else {
            substitute();
        }
        if (task_.transposed && task_.nrhs > 0) unmqr::apply({Q, false, C_, task_.nrhs}, queue_);
        for_each(task_.X, task_.result_rows(), task_.nrhs,
                 StoreSolutions{task_, C_, scalings_.data()});
    }

private:
    template <class Action>
    void for_each(const View& X, int rows, int cols, const Action& action) const {
        for_each_entry({rows, cols, task_.count}, X.by_rows(), action, queue_);
    }

    void scale() const {
        Scaling<Real>* const scalings = scalings_.data();
        backend().fill(scalings, 0, task_.count * sizeof(*scalings), queue_.stream);
        for_each(F_, task_.rows, task_.cols, Survey{F_, scalings, false});
        for_each(task_.B, task_.equations(), task_.nrhs, Survey{task_.B, scalings, true});
        for_each(F_, task_.rows, task_.cols, ScaleMatrices{F_, scalings, false});
        for_each(C_, task_.rows, task_.nrhs, LoadSides{task_.B, task_.equations(), C_, scalings});
    }

    /// X = R^-1 X, or the same with the system's transpose or conjugate of R. A wide matrix that is
    /// factored in place has R^T in its lower triangle.
    void solve_with_triangle(const Batch<Scalar>& X) const {
        if (X.cols == 0) return;
        const Batch<Scalar> A = F_.operand(task_.rows, task_.cols, task_.count).stored;
        const magma_trans_t across = task_.conjugated ? MagmaConjTrans : MagmaTrans;
        trsm::solve({MagmaLeft, F_.by_rows() ? MagmaLower : MagmaUpper,
                     task_.transposed != F_.by_rows() ? across : MagmaNoTrans, MagmaNonUnit, X.rows,
                     X.cols, MAGMA_Z_ONE, A.starts(), A.ld, X.starts(), X.ld, X.count},
                    queue_);
    }

    /// The rows of C that go with R.
    [[nodiscard]] Operand<Scalar> top_of_C() const {
        return C_.operand(task_.cols, task_.nrhs, task_.count);
    }

    void substitute() const {
        const int n = task_.cols;
        for_each_entry({n, 1, task_.count}, false, FindZero{F_, info_}, queue_);
        solve_with_triangle(top_of_C().stored);
        for_each(F_, n, n, ScaleMatrices{F_, scalings_.data(), true});
    }

    /// Solves for the members whose full rank is proven, and marks them.
    void solve_proven(int* proven) const {
        const int n = task_.cols;
        const int count = task_.count;
        const moves::ByColumns memory({{{}, n, n + task_.nrhs, n, count}}, queue_);
        const Batch<Scalar> inverses = memory.batch().column_range(0, n);
        const Batch<Scalar> solutions = memory.batch().column_range(n, task_.nrhs);
        moves::set_identity(inverses, queue_);
        moves::copy(MagmaFull, top_of_C(), {solutions}, queue_);
        solve_with_triangle(memory.batch());

        const Scratch<Real> sums(Index{2} * n * count, queue_);
        const Batch<Real> squares{spaced(sums.data(), Index{2} * n), n, 2, n, count};
        for_each_entry({n, 2, count}, false, MeasureColumns{F_, inverses, squares}, queue_);
        for_each_entry({1, 1, count}, false, ProveFullRank{squares, task_.rcond, proven}, queue_);
        for_each(C_, n, task_.nrhs, TakeProven{solutions, proven, C_});
    }

    /// R^T in reverse order is an upper triangle too.
    void solve_any_triangle() const {
        const int n = task_.cols;
        std::optional<Scratch<int>> proven;
        if (inverse.choice(queue_.device, n) == 0)
            solve_proven(proven.emplace(task_.count, queue_).data());
        const SolveTriangle job{task_.transposed ? F_.transpose().reversed(n) : F_,
                                task_.transposed ? C_.upside_down(n) : C_,
                                n,
                                task_.nrhs,
                                task_.count,
                                task_.rcond,
                                scalings_.data(),
                                {task_.info, task_.ranks},
                                proven ? proven->data() : nullptr};
        const auto by_kernel = [&] {
            geqrf::kernels::solve_triangles(job, geqp3::entries.number(queue_.device, n), queue_);
        };
        run_step(by_kernel, [&] {
            if (geqrf::suits_lapack(n, n, queue_)) return by_lapack(job);
            geqrf::run_on_host(job, queue_);
        });
    }

    const GelsArgs& task_;
    View F_;
    View C_;
    int* info_;
    const Queue& queue_;
    Scratch<Scaling<Real>> scalings_;
    Scratch<Scalar> taus_;
};

/// gelsy works on copies.
void solve_by_steps(const GelsArgs& task, const Queue& queue) {
    if (!task.any_rank) return Steps(task, task.F, task.X, task.info, queue).solve();
    const Operand<Scalar> both{{{}, task.rows, task.cols + task.nrhs, task.rows, task.count}};
    const moves::ByColumns memory(both, queue);
    const Scratch<int> unread(task.count, queue);
    const Operand<Scalar> F{memory.batch().column_range(0, task.cols)};
    moves::copy(MagmaFull, task.F.operand(task.rows, task.cols, task.count), F, queue);
    Steps(task, View::of(F), View::of(F).from(0, task.cols), unread.data(), queue).solve();
}

/// For a batch that has members.
void solve(const GelsArgs& task, const Queue& queue) {
    if (task.cols == 0) {
        moves::set_zero(task.X.operand(task.unknowns(), task.nrhs, task.count).stored, queue);
        set_info(task.ranks, task.count, 0, queue);
        return set_info(task.info, task.count, 0, queue);
    }
    bool fused = static_cast<Variant>(variant.choice(queue.device, task.cols)) == Variant::fused &&
                 !task.transposed && !(is_complex<Scalar> && task.conjugated);
    const auto by_kernel = [&] {
        fused = fused &&
                geqrf::kernels::solve_on_chip(task, entries.number(queue.device, task.rows), queue);
    };
    run_step(by_kernel, [&] { fused = fused && host_qr::solve(task, queue); });
    variant.took(fused ? Variant::fused : Variant::steps);
    if (fused) return;
    moves::for_each_part(task.count, task.rows * (Index{task.cols} + task.nrhs), queue,
                         [&](Range some) { solve_by_steps(task.members(some), queue); });
}

}  // namespace
}  // namespace tephra::z::gels
