// Forward and back substitution with small factors. A group of lanes takes each matrix: lane i
// keeps row i of op(LU) in registers, and entry i of one right-hand side after another.

#include "runtime/device/divide.hpp"
#include "runtime/device/group.hpp"
#include "runtime/pivot.hpp"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int substitute_threads = 128;

/// How many right-hand sides share one reading of the factors.
constexpr int columns_per_item = 16;

/// The row that the n swaps bring to this lane's.
template <int Lanes>
TEPHRA_DEVICE int row_before_swaps(Matrix<int> ipiv, int n) {
    using Group = device::Group<Lanes>;
    int row = Group::lane();
    const int mine = row < n ? ipiv[row] - 1 : 0;
    for (int k = n - 1; k >= 0; --k) {
        const int other = device::shuffle(mine, Group::first_lane() + k);
        row = after_swap(row, k, other);
    }
    return row;
}

template <int Lanes>
class FactorRow {
    using Group = device::Group<Lanes>;

public:
    TEPHRA_DEVICE FactorRow(const Operand<Scalar>& LU, Matrix<Scalar> a)
        : n_(LU.stored.rows),
          transposed_(LU.transposed()),
          i_(Group::lane() < n_ ? Group::lane() : 0),
          divide_(LU.entry(a, i_, i_)) {
        TEPHRA_UNROLL
        for (int j = 0; j < Lanes; ++j) row_[j] = j < n_ ? LU.entry(a, i_, j) : Scalar{};
    }

    /// Solves with one triangle. Each lane passes its entry of the right-hand side.
    template <bool Lower>
    [[nodiscard]] TEPHRA_DEVICE Scalar sweep(Scalar x) const {
        const bool unit = Lower != transposed_;
        const int lane = Group::lane();
        TEPHRA_UNROLL
        for (int step = 0; step < Lanes; ++step) {
            const int k = Lower ? step : Lanes - 1 - step;
            if (k >= n_) continue;
            if (!unit && lane == k) x = divide_.refined(x);
            const Scalar known = device::shuffle(x, Group::first_lane() + k);
            if (Lower ? lane > k : lane < k) x = subtract_product(x, row_[k], known);
        }
        return x;
    }

private:
    int n_;
    bool transposed_;
    int i_;  ///< lanes past the last row copy the first, and are never asked
    device::Divisor<Scalar> divide_;
    Scalar row_[Lanes];
};

template <int Lanes>
TEPHRA_KERNEL(substitute_threads)
substitute_kernel(Operand<Scalar> LU, Triangles triangles, Batch<int> pivots, Batch<Scalar> B,
                  Skip skip) {
    const device::GroupPerMember<Lanes, substitute_threads> work(B.count);
    if (work.idle) return;
    const int lane = device::Group<Lanes>::lane();
    const bool active = lane < B.rows && !work.shadow && !skip(work.member);
    const Matrix<Scalar> x = B[work.member];
    const FactorRow<Lanes> factors(LU, LU.stored[work.member]);

    // The swaps come before a plain solve, as a gather, and after a transposed one, as a scatter.
    const int swapped =
        triangles == Triangles::both ? row_before_swaps<Lanes>(pivots[work.member], B.rows) : lane;
    const int source = LU.transposed() ? lane : swapped;
    const int target = LU.transposed() ? swapped : lane;

    for (Index first = device::layer() * columns_per_item; first < B.cols;
         first += device::layer_count() * columns_per_item) {
        for (Index j = first; j < first + columns_per_item && j < B.cols; ++j) {
            Scalar entry = active ? x(source, j) : Scalar{};
            if (triangles != Triangles::upper) entry = factors.template sweep<true>(entry);
            if (triangles != Triangles::lower) entry = factors.template sweep<false>(entry);
            device::sync_warp();  // every lane has read the column
            if (active) x(target, j) = entry;
        }
    }
}

template <int Lanes>
void launch_substitute(const Operand<Scalar>& LU, Triangles triangles, const Batch<int>& pivots,
                       const Batch<Scalar>& B, Skip skip, const Queue& queue) {
    if constexpr (Lanes < widest_leaf) {
        if (B.rows > Lanes)
            return launch_substitute<2 * Lanes>(LU, triangles, pivots, B, skip, queue);
    }
    const device::Launch launch{
        .blocks = device::GroupPerMember<Lanes, substitute_threads>::blocks(B.count),
        .threads = substitute_threads,
        .layers = device::layers_for(ceil_div(B.cols, columns_per_item))};
    device::launch<substitute_kernel<Lanes>>(queue, launch, LU, triangles, pivots, B, skip);
}

}  // namespace

void substitute(const Operand<Scalar>& LU, Triangles triangles, const Batch<int>& pivots,
                const Batch<Scalar>& B, Skip skip, const Queue& queue) {
    launch_substitute<4>(LU, triangles, pivots, B, skip, queue);
}

}  // namespace tephra::z::getrf::kernels
