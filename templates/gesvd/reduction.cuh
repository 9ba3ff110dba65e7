// The copy that starts the way through a bidiagonal matrix, and some steps of the reduction, as
// jobs for teams.

#include "templates/device/spectral/bidiagonal.hpp"

//% include "geqrf/teams.cuh"

namespace tephra::z::gesvd::kernels {
namespace {

struct Normalising {
    GesvdArgs task;
    Batch<Scalar> target;
    int count = task.count;

    static Index entries(int /*threads*/) { return 1; }

    template <class Team>
    TEPHRA_DEVICE void operator()(const Team& team, void* memory, Index b, bool shadow) const {
        const Strided<Scalar> A = task.A[b];
        const bool by_rows = A.by_rows();
        const Strided<Scalar> stored = by_rows ? A.transpose() : A;
        Real largest = 0;
        device::for_each_entry_in_order<4>(team, by_rows ? task.cols : task.rows,
                                           by_rows ? task.rows : task.cols, [&](int i, int j) {
                                               largest = greater<Real>(
                                                   largest, size_or_infinity(stored(i, j)));
                                           });
        const auto normalised =
            device::team_normalisation(team, largest, *static_cast<int*>(memory));
        if (shadow) return;
        if (team.rank == 0) task.values[b][0] = normalised.factor;
        const Matrix<Scalar> copy = target[b];
        device::for_each_entry_in_order<4>(team, task.rows, task.cols, [&](int i, int j) {
            copy(i, j) = normalised(conj_if(task.conjugates_a, A(i, j)));
        });
    }
};

/// On chip it works on a copy.
template <bool OnChip>
struct Reducing {
    ReductionArgs task;
    int lanes;  ///< of a column
    int row_lanes = lanes;
    int count = task.A.count;

    [[nodiscard]] TEPHRA_HOST_DEVICE int ld() const {
        return device::PassShares::ld_for<Scalar>(task.A.rows, lanes);
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Index of_vectors() const {
        using Reduction = device::BidiagonalReduction<Scalar, device::BlockTeam>;
        return Reduction::vectors * (Index{task.A.rows} + task.A.cols);
    }

    [[nodiscard]] Index entries(int /*threads*/) const {
        return of_vectors() + Index{OnChip ? ld() : 0} * task.A.cols;
    }

    template <class Team>
    TEPHRA_DEVICE void operator()(const Team& team, Scalar* memory, Index b, bool shadow) const {
        using Reduction = device::BidiagonalReduction<Scalar, Team>;
        const int m = task.A.rows;
        const int n = task.A.cols;
        const Matrix<Scalar> A = task.A[b];
        const typename Reduction::View a{OnChip ? memory + of_vectors() : A.data, 1,
                                         OnChip ? ld() : A.ld};
        if constexpr (OnChip) {
            device::for_each_entry_in_order<2>(
                team, m, n, [&](int i, int j) { device::cp_async(a(i, j), A(i, j)); });
            device::cp_async_wait_all();
        }
        Reduction reduction(team, a, m, n, memory);
        team.sync();
        const Matrix<Scalar> taus = task.taus[b];
        reduction.reduce(task.steps, lanes, row_lanes, [&](int k, bool from_right, Scalar tau) {
            if (!shadow) taus(k, from_right ? 1 : 0) = tau;
        });
        device::for_each_entry_in_order<2>(team, m, shadow ? 0 : n,
                                           [&](int i, int j) { A(i, j) = reduction.result(i, j); });
    }
};

/// Rows and columns can both be free of bank conflicts only with 1 lane, 4, or enough to fill the
/// banks.
device::PassShares shares_for(int m, int n, int entries_each) {
    using device::PassShares;
    PassShares shares(m, n, entries_each, device::threads_that_fit(geqrf::kernels::team_registers));
    if (shares.lanes >= device::warp_size / 2) {
        if (!PassShares::fill_banks<Scalar>(shares.lanes)) shares.lanes *= 2;
    } else if (!PassShares::fill_banks<Scalar>(shares.lanes)) {
        shares.lanes = shares.lanes < 4 ? 1 : 4;
    }
    shares.lanes = lesser(shares.lanes, shares.threads);
    return shares;
}

}  // namespace

void normalise(const GesvdArgs& task, const Batch<Scalar>& target, const Queue& queue) {
    constexpr int entries_each = 8;
    constexpr Index for_a_warp = 1024;
    constexpr Index for_a_block =
        for_a_warp * geqrf::kernels::global_team_threads / device::warp_size;
    const Normalising job{task, target};
    const Index entries = Index{task.rows} * task.cols;
    if (entries > for_a_block && task.count < device::multiprocessors(queue))
        return geqrf::kernels::run_in_global_memory(job, ceil_div(entries, for_a_warp), queue);
    geqrf::kernels::run_on_chip(job, geqrf::kernels::threads_for(entries, entries_each), queue);
}

bool can_reduce_on_chip(int m, int n, int entries_each, const Queue& queue) {
    if (m > device::beyond_shared_memory) return false;
    const Reducing<true> job{{.A = {{}, m, n, m, 1}}, shares_for(m, n, entries_each).lanes};
    return job.entries(0) * sizeof(Scalar) <= device::shared_budget(queue, 1);
}

void reduce_on_chip(const ReductionArgs& task, int entries_each, const Queue& queue) {
    const device::PassShares shares = shares_for(task.A.rows, task.A.cols, entries_each);
    geqrf::kernels::run_on_chip(Reducing<true>{task, shares.lanes}, shares.threads, queue);
}

void reduce_in_global_memory(const ReductionArgs& task, const Queue& queue) {
    // A warp then has eight neighbouring rows.
    constexpr int row_lanes = 4;
    geqrf::kernels::run_in_global_memory(Reducing<false>{task, device::warp_size, row_lanes},
                                         task.A.cols, queue);
}

}  // namespace tephra::z::gesvd::kernels
