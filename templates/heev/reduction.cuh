// Some steps of the reduction to tridiagonal form, as jobs for teams.

#include "templates/device/tridiagonal/reduction.hpp"

//% include "geqrf/teams.cuh"

namespace tephra::z::heev::kernels {
namespace {

/// On chip it works on a copy, and otherwise in the target.
template <bool OnChip>
struct Reducing {
    ReductionArgs task;
    int lanes;  ///< of a column
    int count = task.source.count;

    /// An odd multiple of a column's lanes, so that those of a warp meet no bank twice.
    [[nodiscard]] TEPHRA_HOST_DEVICE int ld() const {
        constexpr int all_banks = 128;
        const int n = task.source.rows;
        return lanes * sizeof(Scalar) >= all_banks ? n | 1 : ((n + lanes - 1) & -lanes) | lanes;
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
        Reduction reduction(team, a, n, vectors, lanes);
        team.sync();
        Scalar* const taus = task.taus[b].data;
        reduction.reduce(task.steps, [&](int k, Scalar tau) {
            if (!shadow) taus[k] = tau;
        });
        device::for_each_entry_in_order<2>(team, n, shadow ? 0 : n, [&](int i, int j) {
            if (i >= j) target(i, j) = reduction.result(i, j);
        });
    }

    template <class Team, class View>
    TEPHRA_DEVICE void load(const Team& team, View a, Index b, bool shadow, int& board) const {
        const int n = task.source.rows;
        const Matrix<Scalar> source = task.source[b];
        const auto is_stored = [&](int i, int j) {
            return task.uplo == MagmaLower ? i >= j : i <= j;
        };
        const auto entry = [&](int i, int j, Scalar stored) {
            return i == j ? make_scalar<Scalar>(real(stored)) : conj_if(task.conjugated, stored);
        };
        // A shadow must not read what the team that it shadows overwrites.
        device::for_each_entry_in_order<4>(team, n, n, [&](int i, int j) {
            if (shadow) {
                a(i, j) = Scalar{};
            } else if (is_stored(i, j)) {
                if constexpr (OnChip) device::cp_async(a(i, j), source(i, j));
                if constexpr (!OnChip) a(i, j) = source(i, j);
            }
        });
        device::cp_async_wait_all();
        Normalisation<Real> normalised{1};
        if (task.normalisations != nullptr) {
            Real largest = 0;
            device::for_each_entry_in_order<2>(team, n, n, [&](int i, int j) {
                if (is_stored(i, j))
                    largest = std::fmax(largest, size_or_infinity(entry(i, j, a(i, j))));
            });
            normalised = device::team_normalisation(team, largest, board);
            if (team.rank == 0 && !shadow) task.normalisations[b] = normalised;
        } else {
            team.sync();
        }
        device::for_each_entry_in_order<2>(team, n, n, [&](int i, int j) {
            if (!is_stored(i, j)) return;
            const Scalar scaled = normalised(entry(i, j, a(i, j)));
            a(j, i) = conj(scaled);
            a(i, j) = scaled;
        });
    }
};

/// Each thread gets about `entries_each` entries, in as many columns as it takes at once.
struct Shares {
    int threads;
    int lanes;

    Shares(int n, int entries_each) {
        constexpr int most = device::threads_that_fit(geqrf::kernels::team_registers);
        const auto power_of_two = [](Index wanted, int least, int limit) {
            const auto bounded =
                static_cast<unsigned>(lesser<Index>(greater<Index>(wanted, least), limit));
            return static_cast<int>(std::bit_floor(bounded));
        };
        threads = power_of_two(Index{n} * n * 3 / 2 / entries_each, 4, most);
        lanes = power_of_two(Index{threads} * device::reduced_columns / n, 1,
                             lesser(threads, device::warp_size));
    }
};

}  // namespace

bool can_reduce_on_chip(int n, int entries_each, const Queue& queue) {
    if (n > device::beyond_shared_memory) return false;
    const Shares shares(n, entries_each);
    const Reducing<true> job{{.source = {{}, n, n, n, 1}}, shares.lanes};
    return job.entries(shares.threads) * sizeof(Scalar) <= device::shared_budget(queue, 1);
}

void reduce_on_chip(const ReductionArgs& task, int entries_each, const Queue& queue) {
    const Shares shares(task.source.rows, entries_each);
    geqrf::kernels::run_on_chip(Reducing<true>{task, shares.lanes}, shares.threads, queue);
}

void reduce_in_global_memory(const ReductionArgs& task, const Queue& queue) {
    geqrf::kernels::run_in_global_memory(Reducing<false>{task, device::warp_size}, task.source.rows,
                                         queue);
}

}  // namespace tephra::z::heev::kernels
