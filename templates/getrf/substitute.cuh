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

/// The row that the n swaps bring to this lane's, or, if they are undone, the row that they take it
/// to. `partner` is this lane's pivot.
template <int Lanes>
TEPHRA_DEVICE int source_row(int partner, int n, bool undo) {
    using Group = device::Group<Lanes>;
    int row = Group::lane();
    for (int step = 0; step < n; ++step) {
        const int k = undo ? step : n - 1 - step;
        row = after_swap(row, k, device::shuffle(partner, Group::first_lane() + k));
    }
    return row;
}

template <int Lanes>
class FactorRow {
    using Group = device::Group<Lanes>;

public:
    /// Lanes past the last row copy the first, and are never asked.
    TEPHRA_DEVICE FactorRow(Strided<Scalar> a, int n) : n_(n) {
        const int i = Group::lane() < n ? Group::lane() : 0;
        const Scalar* entry = &a(i, 0);
        TEPHRA_UNROLL
        for (int j = 0; j < Lanes; ++j, entry += a.column_step) row_[j] = j < n ? *entry : Scalar{};
        diagonal_ = a(i, i);
    }

    [[nodiscard]] TEPHRA_DEVICE Scalar diagonal() const { return diagonal_; }

    /// Each lane passes its entry of the right-hand side, and for each triangle a way to divide by
    /// its diagonal.
    template <class Lower, class Upper>
    [[nodiscard]] TEPHRA_DEVICE Scalar solve(Scalar x, Triangles triangles, Lower lower,
                                             Upper upper) const {
        if (triangles != Triangles::upper) x = sweep<true>(x, lower);
        if (triangles != Triangles::lower) x = sweep<false>(x, upper);
        return x;
    }

private:
    template <bool Lower, class Divide>
    [[nodiscard]] TEPHRA_DEVICE Scalar sweep(Scalar x, Divide divide) const {
        const int lane = Group::lane();
        TEPHRA_UNROLL
        for (int step = 0; step < Lanes - 1; ++step) {
            const int k = Lower ? step : Lanes - 1 - step;
            if (k >= n_) continue;
            const Scalar known = device::shuffle(divide(x), Group::first_lane() + k);
            if (Lower ? lane > k : lane < k) x = subtract_product(x, row_[k], known);
        }
        return divide(x);
    }

    int n_;
    Scalar row_[Lanes];
    Scalar diagonal_;
};

template <int Lanes>
TEPHRA_KERNEL(substitute_threads)
substitute_kernel(Operand<Scalar> LU, Triangles triangles, Batch<int> pivots, Batch<Scalar> B,
                  Skip skip) {
    const device::GroupPerMember<Lanes, substitute_threads> work(B.count);
    if (work.idle) return;
    using Group = device::Group<Lanes>;
    const int lane = Group::lane();
    const bool present = lane < B.rows;
    const bool active = present && !work.shadow && !skip(work.member);
    const bool swaps = triangles == Triangles::both && pivots.given();

    // All the loads are under way before anything waits for one.
    const Matrix<Scalar> x = B[work.member];
    const Strided<Scalar> a = LU.unconjugated(work.member);
    const int partner = swaps && present ? pivots[work.member][lane] - 1 : 0;
    const Index first = device::layer() * columns_per_item;
    Scalar entry = active ? x(lane, first) : Scalar{};
    const FactorRow<Lanes> factors(a, B.rows);

    const int source =
        Group::first_lane() + (swaps ? source_row<Lanes>(partner, B.rows, LU.transposed()) : lane);
    const device::ExactDivisor<Scalar> divide(factors.diagonal());
    const auto keep = [](Scalar value) { return value; };

    // Each column is fetched while the one before it is solved.
    for (Index j = first; j < B.cols;) {
        Scalar value = LU.conjugate_if(entry);
        const Index column = j++;
        if (j % columns_per_item == 0) j += (device::layer_count() - 1) * columns_per_item;
        if (active && j < B.cols) entry = x(lane, j);

        if (LU.transposed()) {
            value = device::shuffle(factors.solve(value, triangles, divide, keep), source);
        } else {
            value = factors.solve(device::shuffle(value, source), triangles, keep, divide);
        }
        if (active) x(lane, column) = LU.conjugate_if(value);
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
