// Least squares in one kernel. A team keeps F and B side by side in shared memory, as one panel.

//% include "geqrf/panel_tile.cuh"

namespace tephra::z::geqrf::kernels {
namespace {

template <class Team>
class System {
public:
    TEPHRA_DEVICE System(const GelsArgs& task, const Team& team, Scalar* memory, Index b,
                         bool shadow)
        : task_(task), team_(team), tile_(team, memory, task.rows), b_(b), shadow_(shadow) {}

    TEPHRA_DEVICE void solve() const {
        const int n = task_.cols;
        const int cols = n + task_.nrhs;
        tile_.start_load(task_.F[b_], 0, n);
        tile_.start_load(task_.B[b_], n, task_.nrhs);
        tile_.await_loads();
        const Scaling<Real> scaling{scale(0, n), scale(n, cols)};

        const int steps = is_complex<Scalar> ? n : lesser(n, task_.rows - 1);  // that reflect
        device::NoExchange exchange;
        device::PanelQr<Scalar, SharedColumns, Team, device::NoExchange>(
            team_, exchange, tile_.columns(), task_.rows, cols, tile_.after(cols))
            .factor(steps, [](int /*k*/, Scalar /*tau*/) {});
        if (task_.any_rank) return finish_any_rank(scaling);
        finish_full_rank(scaling);
    }

private:
    /// Each thread takes the rows that it has in the panel.
    template <class Visit>
    TEPHRA_DEVICE void for_own_runs(int begin, int end, Visit visit) const {
        for (int i = team_.rank * run_length; i < task_.rows; i += team_.size * run_length) {
            TEPHRA_UNROLL_BY(4)
            for (int j = begin; j < end; ++j) visit(tile_.columns().run(i, j));
        }
    }

    /// Of the columns from `begin` up to `end`.
    [[nodiscard]] TEPHRA_DEVICE Magnitudes<Real> scale(int begin, int end) const {
        // Nearly always, the sum of the sizes shows that there is nothing to do.
        Real sum = 0;
        for_own_runs(begin, end, [&](SharedColumns::Run run) {
            for (const Scalar entry : run.entries) sum += abs1(entry);
        });
        const bool is_large = team_.any(!(sum < moderate_limit<Real>));
        const bool is_small = !team_.any(sum > 1 / moderate_limit<Real>);
        if (!device::any_lane(is_large || is_small)) return {1, 0, 0};

        Magnitudes<Real> own{};
        for_own_runs(begin, end, [&](SharedColumns::Run run) {
            for (const Scalar entry : run.entries) own.note(entry);
        });
        const Magnitudes<Real> all{team_.any(own.above_tiny != 0), team_.any(own.huge != 0),
                                   team_.any(own.not_finite != 0)};
        for_own_runs(begin, end, [&](SharedColumns::Run& run) {
            for (Scalar& entry : run.entries) entry *= all.scale();
        });
        return all;
    }

    TEPHRA_DEVICE void finish_any_rank(const Scaling<Real>& scaling) const {
        const int n = task_.cols;
        const Strided<Scalar> X = task_.X[b_];
        const MinimumNorm<Scalar, Team> triangle(team_, tile_.strided(), n, task_.nrhs,
                                                 tile_.after(n + task_.nrhs));
        const auto store = [&](int i, int j, Scalar x) {
            if (!shadow_) X(i, j) = task_.unscaled(x, i, scaling, scaling.A.not_finite != 0);
        };
        const int rank =
            triangle.finish(triangle.solve_if_full_rank(task_.rcond, store), task_.rcond, store);
        if (!shadow_ && team_.rank == 0) RankReport{task_.info, task_.ranks}(b_, rank, scaling);
    }

    TEPHRA_DEVICE void finish_full_rank(const Scaling<Real>& scaling) const {
        const int m = task_.rows;
        const int n = task_.cols;
        const Strided<Scalar, int> R = tile_.strided();
        const int info = first_zero_on_diagonal<Scalar>(team_, R, n);
        substitute_columns<Scalar>(team_, R, n, R.from(0, n), task_.nrhs, info == 0);
        if (info != 0 || scaling.A.scale() != 1 || scaling.B.scale() != 1) {
            for_each_team_entry(team_, m, n + task_.nrhs, [&](int i, int j) {
                if (j >= n) R(i, j) = task_.unscaled(R(i, j), i, scaling, info != 0);
                if (j < n && i <= j) R(i, j) *= 1 / scaling.A.scale();
            });
        }
        team_.sync();
        if (shadow_) return;
        tile_.store(task_.F[b_], m, 0, n);
        tile_.store(task_.X[b_], m, n, task_.nrhs);
        if (team_.rank == 0) task_.info[b_] = info;
    }

    const GelsArgs& task_;
    Team team_;
    PanelTile<Team> tile_;
    Index b_;
    bool shadow_;
};

struct WholeSystem {
    GelsArgs task;
    int count = task.count;

    [[nodiscard]] Index entries(int threads) const {
        const Index cols = Index{task.cols} + task.nrhs;
        return tile_ld(task.rows) * cols +
               greater<Index>(device::panel_board(threads, cols), minimum_norm_space(task.cols));
    }

    template <class Team>
    TEPHRA_DEVICE void operator()(const Team& team, Scalar* memory, Index b, bool shadow) const {
        System<Team>(task, team, memory, b, shadow).solve();
    }
};

}  // namespace

bool solve_on_chip(const GelsArgs& task, int entries_each, const Queue& queue) {
    const int threads = panel_threads(task.rows, Index{task.cols} + task.nrhs, entries_each);
    return run_on_chip(WholeSystem{task}, threads, queue);
}

}  // namespace tephra::z::geqrf::kernels
