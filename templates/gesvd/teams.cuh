// The first and the last step of the preconditioned way, as jobs for teams.

#include "templates/device/jacobi/sweeps.hpp"

//% include "geqrf/teams.cuh"

namespace tephra::z::gesvd::kernels {
namespace {

struct Normalising {
    GesvdArgs task;
    StridedBatch<Scalar> target;
    int count = task.count;

    static Index entries(int /*threads*/) { return 1; }

    template <class Team>
    TEPHRA_DEVICE void operator()(const Team& team, Scalar* memory, Index b, bool shadow) const {
        const bool by_rows = task.A[b].by_rows();
        const Strided<Scalar> from = by_rows ? task.A[b].transpose() : task.A[b];
        const Strided<Scalar> to = by_rows ? target[b].transpose() : target[b];
        const int rows = by_rows ? task.cols : task.rows;
        const int cols = by_rows ? task.rows : task.cols;
        Real largest = 0;
        device::for_each_entry_in_order<4>(team, rows, cols, [&](int i, int j) {
            largest = std::fmax(largest, size_or_infinity(from(i, j)));
        });
        const auto normalised =
            device::team_normalisation(team, largest, *reinterpret_cast<int*>(memory));
        if (shadow) return;
        if (team.rank == 0) task.values[b][0] = normalised.factor;
        device::for_each_entry_in_order<4>(team, rows, cols, [&](int i, int j) {
            to(i, j) = normalised(conj_if(task.conjugates_a, from(i, j)));
        });
    }
};

struct Finishing {
    GesvdArgs task;
    Batch<Scalar> R;
    int count = task.count;

    [[nodiscard]] Index entries(int /*threads*/) const {
        return jacobi::Sweeps<Scalar, device::BlockTeam>::room(task.cols);
    }

    template <class Team>
    TEPHRA_DEVICE void operator()(const Team& team, Scalar* memory, Index b, bool shadow) const {
        using Basis = jacobi::Basis<Scalar>;
        const int n = shadow ? 0 : task.cols;
        const Matrix<Scalar> triangle = R[b];
        const Basis U = task.U.given() ? Basis{task.U[b], task.rows} : Basis{};
        const Basis V = task.V.given() ? Basis{task.V[b], n} : Basis{};
        const Normalisation<Real> normalised{shadow ? 0 : task.values[b][0]};
        int info = shadow ? 0 : greater(task.info[b], normalised.info());

        jacobi::Sweeps<Scalar, Team> sweeps(team, triangle, n, U, V, memory);
        if (!sweeps.diagonalise()) info = info_not_converged;
        sweeps.sort();

        const Real mark = nan_if_failed<Real>(info);
        if (team.rank == 0 && !shadow) task.info[b] = info;
        for (int j = team.rank; j < n; j += team.size) {
            const auto polar = jacobi::Polar<Scalar>::of(triangle(j, j));
            task.values[b][j] = normalised.undo(polar.modulus) * mark;
            triangle(j, j) = polar.unwinding * mark;
        }
        team.sync();
        const bool by_rows = V.vectors.by_rows();
        device::for_each_entry_in_order<2>(team, V.rows, n, [&](int fast, int slow) {
            const int j = by_rows ? fast : slow;
            Scalar& entry = V.vectors(by_rows ? slow : fast, j);
            entry = conj_if(task.conjugates_v, entry * triangle(j, j));
        });
        device::for_each_entry_in_order<1>(team, U.rows, info != 0 && !shadow ? task.u_cols : 0,
                                           [&](int i, int j) { U.vectors(i, j) *= mark; });
    }
};

/// For a job on so many entries of each member, which stay in global memory. A short batch of large
/// members has several blocks to each.
template <class Job>
void run_in_place(const Job& job, Index entries, int entries_each, const Queue& queue) {
    constexpr Index for_a_warp = 1024;
    constexpr Index for_a_block =
        for_a_warp * geqrf::kernels::global_team_threads / device::warp_size;
    const bool shares = entries > for_a_block && job.count < device::multiprocessors(queue);
    if (shares || !geqrf::kernels::run_on_chip(
                      job, geqrf::kernels::threads_for(entries, entries_each), queue))
        geqrf::kernels::run_in_global_memory(job, ceil_div(entries, for_a_warp), queue);
}

}  // namespace

void normalise(const GesvdArgs& task, const StridedBatch<Scalar>& target, const Queue& queue) {
    constexpr int entries_each = 8;
    run_in_place(Normalising{task, target}, Index{task.rows} * task.cols, entries_each, queue);
}

void finish(const GesvdArgs& task, const Batch<Scalar>& R, int entries_each, const Queue& queue) {
    run_in_place(Finishing{task, R}, Index{task.rows} * task.cols, entries_each, queue);
}

}  // namespace tephra::z::gesvd::kernels
