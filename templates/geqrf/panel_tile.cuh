// A panel in a team's shared memory, by columns.

#include "templates/device/qr/panel.hpp"

//% include "geqrf/teams.cuh"

namespace tephra::z::geqrf::kernels {
namespace {

constexpr int run_length = device::per_access<Scalar>;
using SharedColumns = device::PanelColumns<Scalar, run_length, int>;

/// An odd multiple of 16 bytes.
TEPHRA_HOST_DEVICE Index tile_ld(Index rows) {
    return ceil_div(rows, run_length) * run_length | run_length;
}

/// No more threads than have a run of rows.
inline int panel_threads(int rows, Index cols, int entries_each) {
    return lesser(threads_for(rows * cols, entries_each), threads_for(rows, run_length));
}

template <class Team>
class PanelTile {
public:
    TEPHRA_DEVICE PanelTile(const Team& team, Scalar* memory, int rows)
        : team_(team), a_{memory, static_cast<int>(tile_ld(rows))}, rows_(rows) {}

    [[nodiscard]] TEPHRA_DEVICE SharedColumns columns() const { return a_; }
    [[nodiscard]] TEPHRA_DEVICE Strided<Scalar, int> strided() const { return {a_.data, 1, a_.ld}; }

    /// The memory after so many columns.
    [[nodiscard]] TEPHRA_DEVICE Scalar* after(int cols) const { return &a_(0, cols); }

    /// Into the columns from `first` on.
    TEPHRA_DEVICE void start_load(Strided<Scalar> source, int first, int cols) const {
        if (cols == 0) return;
        visit(source, rows_, first, cols,
              [](Scalar& smem, const Scalar& gmem) { device::cp_async(smem, gmem); });
        for (int j = first + team_.rank; j < first + cols; j += team_.size) {
            for (int i = rows_; i % run_length != 0; ++i) a_(i, j) = {};
        }
    }

    TEPHRA_DEVICE void await_loads() const {
        device::cp_async_wait_all();
        team_.sync();
    }

    /// The first `rows` rows of the columns from `first` on.
    TEPHRA_DEVICE void store(Strided<Scalar> target, int rows, int first, int cols) const {
        if (cols > 0)
            visit(target, rows, first, cols, [](const Scalar& smem, Scalar& gmem) { gmem = smem; });
    }

private:
    /// A SharedTile is stored by rows, so this is one of the transpose.
    template <class Visit>
    TEPHRA_DEVICE void visit(Strided<Scalar> matrix, int length, int first, int count,
                             Visit move) const {
        device::for_each_stored(device::SharedTile<Scalar>{&a_(0, first), a_.ld},
                                matrix.transpose(), count, length, move, {team_.size, team_.rank});
    }

    Team team_;
    SharedColumns a_;
    int rows_;
};

}  // namespace
}  // namespace tephra::z::geqrf::kernels
