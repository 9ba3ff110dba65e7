// Some steps of the reduction to tridiagonal form, as jobs for teams.

#include "templates/device/spectral/tridiagonal.hpp"

//% include "geqrf/teams.cuh"

namespace tephra::z::heev::kernels {
namespace {

/// On chip it works on a copy, and otherwise in the target.
template <bool OnChip>
struct Reducing {
    ReductionArgs task;
    int lanes;  ///< of a column
    int count = task.source.count;

    [[nodiscard]] TEPHRA_HOST_DEVICE int ld() const {
        return device::PassShares::ld_for<Scalar>(task.source.rows, lanes);
    }

    [[nodiscard]] Index entries(int /*threads*/) const {
        using Reduction = device::TridiagonalReduction<Scalar, device::BlockTeam>;
        return (Index{OnChip ? ld() : 0} + Reduction::vectors) * task.source.rows + 1;
    }

    template <class Team>
    TEPHRA_DEVICE void operator()(const Team& team, Scalar* memory, Index b, bool shadow) const {
        using Reduction = device::TridiagonalReduction<Scalar, Team>;
        const int n = task.source.rows;
        const Matrix<Scalar> target = task.target[b];
        Scalar* const vectors = memory + 1;
        const typename Reduction::View a{
            OnChip ? vectors + Index{Reduction::vectors} * n : target.data, 1,
            OnChip ? ld() : target.ld};
        load(team, a, b, shadow, *reinterpret_cast<int*>(memory));
        Reduction reduction(team, a, n, vectors);
        team.sync();
        Scalar* const taus = task.taus[b].data;
        reduction.reduce(task.steps, lanes, [&](int k, Scalar tau) {
            if (!shadow) taus[k] = tau;
        });
        if (shadow) return;
        device::for_each_in_triangle(team, n, true,
                                     [&](int i, int j) { target(i, j) = reduction.result(i, j); });
    }

    /// Fills both triangles. Each thread stays with the same entries of the one that is stored.
    template <class Team, class View>
    TEPHRA_DEVICE void load(const Team& team, View a, Index b, bool shadow, int& board) const {
        const Matrix<Scalar> source = task.source[b];
        const auto for_each_stored = [&](auto visit) {
            device::for_each_in_triangle(team, task.source.rows, task.uplo == MagmaLower, visit);
        };
        const auto entry = [&](int i, int j) {
            return i == j ? make_scalar<Scalar>(real(a(i, j))) : conj_if(task.conjugated, a(i, j));
        };
        for_each_stored([&](int i, int j) {
            if constexpr (OnChip) device::cp_async(a(i, j), source(i, j));
            if constexpr (!OnChip) a(i, j) = source(i, j);
        });
        device::cp_async_wait_all();
        Normalisation<Real> normalised{1};
        if (task.factors.given()) {
            Real largest = 0;
            for_each_stored([&](int i, int j) {
                largest = greater<Real>(largest, size_or_infinity(entry(i, j)));
            });
            normalised = device::team_normalisation(team, largest, board);
            if (team.rank == 0 && !shadow) task.factors[b][0] = normalised.factor;
        }
        for_each_stored([&](int i, int j) {
            const Scalar scaled = normalised(entry(i, j));
            a(j, i) = conj(scaled);
            a(i, j) = scaled;
        });
    }
};

device::PassShares shares_for(int n, int entries_each) {
    return {n, n, entries_each, device::threads_that_fit(geqrf::kernels::team_registers)};
}

}  // namespace

bool can_reduce_on_chip(int n, int entries_each, const Queue& queue) {
    if (n > device::beyond_shared_memory) return false;
    const Reducing<true> job{{.source = {{}, n, n, n, 1}}, shares_for(n, entries_each).lanes};
    return job.entries(0) * sizeof(Scalar) <= device::shared_budget(queue, 1);
}

void reduce_on_chip(const ReductionArgs& task, int entries_each, const Queue& queue) {
    const device::PassShares shares = shares_for(task.source.rows, entries_each);
    geqrf::kernels::run_on_chip(Reducing<true>{task, shares.lanes}, shares.threads, queue);
}

void reduce_in_global_memory(const ReductionArgs& task, const Queue& queue) {
    geqrf::kernels::run_in_global_memory(Reducing<false>{task, device::warp_size}, task.source.rows,
                                         queue);
}

}  // namespace tephra::z::heev::kernels
