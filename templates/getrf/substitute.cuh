// Forward and back substitution with small factors. A group of lanes takes each matrix: lane i
// keeps row i of op(LU) in registers, and entry i of one right-hand side after another.

#include "templates/device/divide.hpp"
#include "templates/device/lu/row_order.hpp"
#include "templates/device/trsm/factor_row.hpp"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int substitute_threads = 128;

/// How many right-hand sides share one reading of the factors.
constexpr int columns_per_item = 16;

/// The block's next right-hand side.
TEPHRA_DEVICE Index column_after(Index j) {
    if (++j % columns_per_item == 0) j += (device::block_count_y() - 1) * columns_per_item;
    return j;
}

/// The row that LU's swaps bring to this lane's: its partner, unless earlier swaps had put another
/// there. Later ones touch only the rows below. Lanes past the last row are their own partners.
template <int Lanes>
TEPHRA_DEVICE int after_swaps(int partner) {
    using Group = device::Group<Lanes>;
    int row = partner;
    TEPHRA_UNROLL
    for (int k = Lanes - 2; k >= 0; --k) {
        const int other = device::shuffle_within<Lanes>(partner, k);
        if (k < Group::lane() && row == other) row = k;
    }
    return row;
}

/// Each lane passes its entry of the right-hand side, and for each triangle a way to divide by its
/// diagonal.
template <int Lanes, class Lower, class Upper>
TEPHRA_DEVICE Scalar solve(const device::FactorRow<Scalar, Lanes>& factors, Scalar x,
                           Triangles triangles, Lower lower, Upper upper) {
    if (triangles != Triangles::upper) x = factors.forward(x, lower);
    if (triangles != Triangles::lower) x = factors.backward(x, upper);
    return x;
}

/// Sixteen floats need only 48 registers, but would take more, and fewer blocks would fit.
template <int Lanes>
constexpr int least_blocks =
    sizeof(Scalar) == 4 && Lanes == 16 ? device::blocks_that_fit(substitute_threads, 48) : 0;

template <int Lanes>
TEPHRA_KERNEL(substitute_threads, least_blocks<Lanes>)
substitute_kernel(Operand<Scalar> LU, Triangles triangles, Pivots pivots, Batch<Scalar> B,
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
    const int partner = swaps && present ? static_cast<int>(pivots[work.member][lane] - 1U) : lane;
    device::sync_warp();  // keeps that load first, so that the swaps hide behind the others
    const Index first = device::block_y() * columns_per_item;
    Scalar entry = active ? x(lane, first) : Scalar{};
    const device::FactorRow<Scalar, Lanes> factors(a, B.rows);

    // A bad pivot names some lane of the group, and spoils only its own member.
    int row = lane;
    if (swaps)
        row = LU.transposed() ? device::source_row<Lanes>(partner, B.rows, true)
                              : after_swaps<Lanes>(partner);
    const bool bad = swaps && present && (partner < lane || partner >= B.rows);
    const device::ExactDivisor<Scalar> divide(factors.diagonal());
    const auto keep = [](Scalar value) { return value; };

    // Each column is fetched while the one before it is solved.
    for (Index j = first; j < B.cols;) {
        Scalar value = LU.conjugate_if(entry);
        const Index column = j;
        j = column_after(j);
        if (active && j < B.cols) entry = x(lane, j);

        if (LU.transposed()) {
            value =
                device::shuffle_within<Lanes>(solve(factors, value, triangles, divide, keep), row);
        } else {
            value =
                solve(factors, device::shuffle_within<Lanes>(value, row), triangles, keep, divide);
        }
        if (active) x(lane, column) = LU.conjugate_if(value);
    }
    if (Group::votes(bad) == 0 || !active) [[likely]]
        return;
    pivots.check.fail(work.member);
    TEPHRA_NO_UNROLL
    for (Index j = first; j < B.cols; j = column_after(j)) x(lane, j) = nan_of<Scalar>();
}

template <int Lanes>
void launch_substitute(const Operand<Scalar>& LU, Triangles triangles, const Pivots& pivots,
                       const Batch<Scalar>& B, Skip skip, const Queue& queue) {
    if constexpr (Lanes < widest_leaf) {
        if (B.rows > Lanes)
            return launch_substitute<2 * Lanes>(LU, triangles, pivots, B, skip, queue);
    }
    const device::Launch launch{
        .blocks = device::GroupPerMember<Lanes, substitute_threads>::blocks(B.count),
        .threads = substitute_threads,
        .blocks_y = device::blocks_y_for(ceil_div(B.cols, columns_per_item))};
    device::launch<substitute_kernel<Lanes>>(queue, launch, LU, triangles, pivots, B, skip);
}

}  // namespace

void substitute(const Operand<Scalar>& LU, Triangles triangles, const Pivots& pivots,
                const Batch<Scalar>& B, Skip skip, const Queue& queue) {
    launch_substitute<4>(LU, triangles, pivots, B, skip, queue);
}

}  // namespace tephra::z::getrf::kernels
