// Solves with a small factorisation. A group of lanes takes each matrix: lane i keeps row i of both
// triangles in registers, and entry i of one right-hand side after another.

#include "templates/device/divide.hpp"
#include "templates/device/lu/row_order.hpp"
#include "templates/device/trsm/factor_row.hpp"

namespace tephra::z::trsm::kernels {
namespace {

constexpr int rows_threads = 128;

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

/// A lane's part of the factors. Each lane passes solve() its entry of a right-hand side.
template <Factors Kind, int Lanes>
class OwnRow;

template <int Lanes>
class OwnRow<Factors::cholesky, Lanes> {
public:
    TEPHRA_DEVICE OwnRow(const Substitution& how, Strided<Scalar> L, bool /*swaps*/,
                         int /*partner*/)
        : factors_(device::FactorRow<Scalar, Lanes>::mirrored(L, how.n)),
          by_root_(real(factors_.diagonal())) {}

    [[nodiscard]] TEPHRA_DEVICE Scalar solve(const Substitution& /*how*/, Scalar x) const {
        const auto divide = [&](Scalar value) {
            return make_scalar<Scalar>(by_root_(real(value)), by_root_(imag(value)));
        };
        return factors_.backward(conj(factors_.forward(x, divide)), divide);
    }

private:
    device::FactorRow<Scalar, Lanes> factors_;
    device::ExactDivisor<Real> by_root_;
};

template <int Lanes>
class OwnRow<Factors::lu, Lanes> {
public:
    /// A bad pivot names some lane of the group, and spoils only its own member.
    TEPHRA_DEVICE OwnRow(const Substitution& how, Strided<Scalar> L, bool swaps, int partner)
        : factors_(L, how.n),
          other_(swaps ? swapped_with(how, partner) : partner),
          divide_(factors_.diagonal()) {}

    [[nodiscard]] TEPHRA_DEVICE Scalar solve(const Substitution& how, Scalar x) const {
        const auto keep = [](Scalar value) { return value; };
        const auto swap = [&](Scalar value) {
            return device::shuffle_within<Lanes>(value, other_);
        };
        if (how.swaps_first()) return factors_.backward(factors_.forward(swap(x), keep), divide_);
        return swap(factors_.backward(factors_.forward(x, divide_), keep));
    }

private:
    static TEPHRA_DEVICE int swapped_with(const Substitution& how, int partner) {
        return how.swaps_first() ? after_swaps<Lanes>(partner)
                                 : device::source_row<Lanes>(partner, how.n, true);
    }

    device::FactorRow<Scalar, Lanes> factors_;
    int other_;
    device::ExactDivisor<Scalar> divide_;
};

/// For LU, sixteen floats need only 48 registers, but would take more, and fewer blocks would fit.
template <Factors Kind, int Lanes>
constexpr int least_blocks = Kind == Factors::lu && sizeof(Scalar) == 4 && Lanes == 16
                                 ? device::blocks_that_fit(rows_threads, 48)
                                 : 0;

/// Right-hand sides that are Plain, by columns and in place, save about eight registers.
template <Factors Kind, int Lanes, bool Plain>
TEPHRA_KERNEL(rows_threads, least_blocks<Kind, Lanes>)
rows_kernel(Triangles triangles, RightSides sides, Pivots pivots) {
    const Substitution how{triangles.n, Kind, triangles.unit, triangles.conjugates};
    const device::GroupPerMember<Lanes, rows_threads> work(sides.count);
    if (work.idle) return;
    using Group = device::Group<Lanes>;
    const int lane = Group::lane();
    const bool present = lane < triangles.n;
    const bool active = present && !work.shadow && !sides.skip(work.member);
    const bool swaps = Kind == Factors::lu && pivots.given();

    // All the loads are under way before anything waits for one.
    Strided<Scalar> x = sides.X[work.member];
    if constexpr (Plain) x.row_step = 1;
    const Strided<Scalar> b = Plain ? x : sides.B[work.member];
    const Strided<Scalar> L = triangles.L[work.member];
    const int partner = swaps && present ? static_cast<int>(pivots[work.member][lane] - 1U) : lane;
    device::sync_warp();  // keeps that load first, so that the swaps hide behind the others
    const Index first = device::block_y() * columns_per_item;
    Scalar entry = active ? b(lane, static_cast<int>(first)) : Scalar{};
    const OwnRow<Kind, Lanes> own(how, L, swaps, partner);
    const bool bad = swaps && present && (partner < lane || partner >= how.n);

    // Each column is fetched while the one before it is solved.
    for (Index j = first; j < sides.cols;) {
        const auto column = static_cast<int>(j);
        Scalar value = how.entering(entry);
        j = column_after(j);
        if (active && j < sides.cols) entry = b(lane, static_cast<int>(j));
        value = own.solve(how, value);
        if (active) x(lane, column) = how.leaving(value);
    }
    if (Kind != Factors::lu || Group::votes(bad) == 0 || !active) [[likely]]
        return;
    pivots.check.fail(work.member);
    TEPHRA_NO_UNROLL
    for (Index j = first; j < sides.cols; j = column_after(j))
        x(lane, static_cast<int>(j)) = nan_of<Scalar>();
}

template <Factors Kind, bool Plain>
void launch_rows(const TrsmArgs& task, const Queue& queue) {
    dispatch(task.n, device::GroupSizes{}, [&]<class Lanes>(Lanes) {
        const device::Launch launch{
            .blocks = device::GroupPerMember<Lanes::value, rows_threads>::blocks(task.count),
            .threads = rows_threads,
            .blocks_y = device::blocks_y_for(ceil_div(task.cols, columns_per_item))};
        device::launch<rows_kernel<Kind, Lanes::value, Plain>>(queue, launch, task.triangles(),
                                                               task.sides(), task.pivots);
    });
}

template <Factors Kind>
void launch_by_rows(const TrsmArgs& task, const Queue& queue) {
    const bool plain = task.B.starts.first == task.X.starts.first && !task.X.by_rows();
    (plain ? launch_rows<Kind, true> : launch_rows<Kind, false>)(task, queue);
}

}  // namespace
}  // namespace tephra::z::trsm::kernels
