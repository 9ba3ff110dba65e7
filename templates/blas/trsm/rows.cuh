// Solves with a small factorisation. A group of lanes takes each matrix: lane i keeps row i of both
// triangles in registers, and entry i of one right-hand side after another.

#include "templates/device/divide.hpp"
#include "templates/device/lu/row_order.hpp"
#include "templates/device/trsm/factor_row.hpp"

namespace tephra::z::trsm::kernels {
namespace {

/// What a kernel expects. `plain` right-hand sides, by columns and in place, save about eight
/// registers. Factors that are stored by rows are `tiled`: see RowTile.
enum class Operands { plain, any, tiled };

/// More tiles would not fit in the shared memory of every GPU.
template <Operands Given>
constexpr int rows_threads = Given == Operands::tiled ? 64 : 128;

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
    TEPHRA_DEVICE OwnRow(const Substitution& how, Strided<Scalar> L, bool /*tiled*/, bool /*swaps*/,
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
    using FactorRow = device::FactorRow<Scalar, Lanes>;

public:
    /// A bad pivot names some lane of the group, and spoils only its own member.
    TEPHRA_DEVICE OwnRow(const Substitution& how, Strided<Scalar> L, bool tiled, bool swaps,
                         int partner)
        : factors_(tiled ? FactorRow::through_tile(L, how.n) : FactorRow(L, how.n)),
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

    FactorRow factors_;
    int other_;
    device::ExactDivisor<Scalar> divide_;
};

/// For LU, sixteen floats need only 48 registers, but would take more, and fewer blocks would fit.
template <Factors Kind, int Lanes, Operands Given>
constexpr int least_blocks = Kind == Factors::lu && sizeof(Scalar) == 4 && Lanes == 16
                                 ? device::blocks_that_fit(rows_threads<Given>, 48)
                                 : 0;

template <Factors Kind, int Lanes, Operands Given>
TEPHRA_KERNEL(rows_threads<Given>, least_blocks<Kind, Lanes, Given>)
rows_kernel(Triangles triangles, RightSides sides, Pivots pivots) {
    const Substitution how{triangles.n, Kind, triangles.unit, triangles.conjugates};
    const device::GroupPerMember<Lanes, rows_threads<Given>> work(sides.count);
    if (work.idle) return;
    using Group = device::Group<Lanes>;
    const int lane = Group::lane();
    const bool present = lane < triangles.n;
    const bool active = present && !work.shadow && !sides.skip(work.member);
    const bool swaps = Kind == Factors::lu && pivots.given();

    // All the loads are under way before anything waits for one.
    Strided<Scalar> x = sides.X[work.member];
    if constexpr (Given == Operands::plain) x.row_step = 1;
    const Strided<Scalar> b = Given == Operands::plain ? x : sides.B[work.member];
    const Strided<Scalar> L = triangles.L[work.member];
    const int* const ipiv = pivots.start_if_given(work.member);
    const int pivot = swaps && present ? ipiv[lane] : lane + 1;
    device::sync_warp();  // keeps that load first, so that the swaps hide behind the others
    const Index first = device::block_y() * columns_per_item;
    Scalar entry = active ? b(lane, static_cast<int>(first)) : Scalar{};
    const auto partner = static_cast<int>(pivot - 1U);
    const OwnRow<Kind, Lanes> own(how, L, Given == Operands::tiled, swaps, partner);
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

template <Factors Kind, Operands Given>
void launch_rows(const TrsmArgs& task, const Queue& queue) {
    dispatch(task.n, device::GroupSizes{}, [&]<class Lanes>(Lanes) {
        using Tile = device::RowTile<Scalar, Lanes::value, Lanes::value>;
        const device::Launch launch{
            .blocks = device::GroupPerMember<Lanes::value, rows_threads<Given>>::blocks(task.count),
            .threads = rows_threads<Given>,
            .blocks_y = device::blocks_y_for(ceil_div(task.cols, columns_per_item)),
            .shared_bytes =
                Given == Operands::tiled ? Tile::bytes_per_thread * rows_threads<Given> : 0U};
        device::launch<rows_kernel<Kind, Lanes::value, Given>>(queue, launch, task.triangles(),
                                                               task.sides(), task.pivots);
    });
}

template <Factors Kind>
void launch_by_rows(const TrsmArgs& task, const Queue& queue) {
    if constexpr (Kind == Factors::lu) {
        if (task.L.by_rows()) return launch_rows<Kind, Operands::tiled>(task, queue);
    }
    if (task.in_place() && !task.X.by_rows())
        return launch_rows<Kind, Operands::plain>(task, queue);
    launch_rows<Kind, Operands::any>(task, queue);
}

}  // namespace
}  // namespace tephra::z::trsm::kernels
