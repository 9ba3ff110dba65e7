// The solve with U. A group of lanes takes each system, and each lane one row after another. U has
// no swaps, so the entries that a row needs go straight from global memory to registers, and a band
// may have any width.

#include "runtime/device/group.hpp"
#include "templates/device/divide.hpp"

namespace tephra::z::gbtrf::kernels {
namespace {

constexpr int upper_threads = 64;

/// Forward substitution with a lower band: U transposed, or U in reverse order. It goes by squares
/// of order Lanes, each of which is on its way while the one before it is used.
template <int Lanes>
class BandSubstitution {
    using Group = device::Group<Lanes>;

public:
    /// A group that is not wanted keeps its warp company, and touches no memory.
    TEPHRA_DEVICE BandSubstitution(const GbtrsArgs& task, Index b, Index j, bool wanted)
        : n_(task.band.n),
          reach_(task.band.reach),
          rows_(wanted ? n_ : 0),
          conjugates_(task.trans == MagmaConjTrans) {
        const Matrix<Scalar> U = task.band.matrix(in_global_memory(task.factors[b]));
        const bool transposed = task.trans != MagmaNoTrans;
        L_ = Oriented<Scalar>{U, transposed}.strided();
        x_ = {in_global_memory(task.B[b]) + j * task.ldb, 1, 0};
        b_ = {task.halfway.given() ? in_global_memory(task.halfway[b]) : x_.data, 1, 0};
        if (transposed) return;
        L_ = L_.reversed(n_);
        x_ = x_.reversed(n_);
        b_ = b_.reversed(n_);
    }

    TEPHRA_DEVICE void run() {
        use_and_reload([](int, bool, Scalar) {}, 0, 0);
        Scalar latest{};  // the solution of the lane's row before this one
        TEPHRA_NO_UNROLL
        for (int top = 0; top < n_;) {
            const int next_top = top + lesser(Lanes, n_ - top);
            // Loading this before the last row is stored makes a solve in place far slower.
            Row row = row_at(top);

            // The squares left of the diagonal. A lane reads back only what it has stored itself.
            TEPHRA_NO_UNROLL
            for (int left = first_square(top); left < top; left += Lanes) {
                const bool stored = left + Lanes < top && rows_ > 0;
                const Scalar known = stored ? *global(x_, left + Group::lane(), 0) : latest;
                use_and_reload(subtracting(row.sum, [&] { return known; }), top, left + Lanes);
            }

            // The square on it, in which one lane after another finishes its sum.
            const device::ExactDivisor<Scalar> divide(conjugate_if(row.diagonal));
            use_and_reload(subtracting(row.sum, [&] { return divide(row.sum); }), next_top,
                           first_square(next_top));
            latest = divide(row.sum);
            if (has_row(top)) *global(x_, top + Group::lane(), 0) = latest;
            top = next_top;
        }
    }

private:
    struct Row {
        Scalar sum;
        Scalar diagonal;
    };

    static TEPHRA_DEVICE Scalar* global(Strided<Scalar> A, int i, int j) {
        return in_global_memory(A.from(i, j).data);
    }

    static TEPHRA_DEVICE unsigned bits_below(int end) {
        return end < device::warp_size ? (1U << greater(end, 0)) - 1 : ~0U;
    }

    [[nodiscard]] TEPHRA_DEVICE bool has_row(int top) const { return Group::lane() < rows_ - top; }

    [[nodiscard]] TEPHRA_DEVICE Row row_at(int top) const {
        if (!has_row(top)) return {};
        const int i = top + Group::lane();
        return {*global(b_, i, 0), *global(L_, i, i)};
    }

    /// Where the leftmost square starts that has entries of the rows from `top` on.
    [[nodiscard]] TEPHRA_DEVICE int first_square(int top) const {
        return greater(top - reach_, 0) & -Lanes;
    }

    [[nodiscard]] TEPHRA_DEVICE Scalar conjugate_if(Scalar entry) const {
        return conjugates_ ? conj(entry) : entry;
    }

    /// For use_and_reload. At column c's turn, lane c's solution() is that entry of x.
    template <class Solution>
    TEPHRA_DEVICE auto subtracting(Scalar& sum, Solution solution) const {
        return [this, &sum, solution](int c, bool in_band, Scalar entry) {
            const Scalar known = device::shuffle(solution(), Group::first_lane() + c);
            const Scalar rest = subtract_product(sum, conjugate_if(entry), known);
            sum = in_band ? rest : sum;
        };
    }

    /// Calls use(c, in_band, entry) for each entry of the lane's row in the square that it holds,
    /// and starts to load that of the square at (top, left) in its place.
    template <class Use>
    TEPHRA_DEVICE void use_and_reload(Use use, int top, int left) {
        const int lane = has_row(top) ? Group::lane() : 0;
        const int diagonal = top - left + lane;
        const unsigned wanted =
            has_row(top) ? bits_below(diagonal) & ~bits_below(diagonal - reach_) : 0;
        const Scalar* entry = L_.from(top + lane, left).data;
        TEPHRA_UNROLL
        for (int c = 0; c < Lanes; ++c, entry += L_.column_step) {
            use(c, (in_band_ & 1U << c) != 0, entries_[c]);
            entries_[c] = wanted & 1U << c ? *entry : Scalar{};
        }
        in_band_ = wanted;
    }

    int n_;
    int reach_;
    int rows_;
    bool conjugates_;
    Strided<Scalar> L_;
    Strided<Scalar> x_;
    Strided<Scalar> b_;
    Scalar entries_[Lanes]{};
    unsigned in_band_ = 0;  ///< bit c: entries_[c] is on a diagonal below the main one
};

/// A member's systems are neighbours, so that they find its U in the cache.
template <int Lanes>
TEPHRA_KERNEL(upper_threads,
              device::blocks_that_fit(upper_threads, (Lanes + 8) * sizeof(Scalar) / 4 + 40))
upper_kernel(GbtrsArgs task) {
    constexpr int groups = upper_threads / Lanes;
    const Index systems = Index{task.count} * task.nrhs;
    for (Index first = device::block() * groups; first < systems;
         first += device::block_count() * groups) {
        const Index own = first + device::Group<Lanes>::index();
        const Index system = own < systems ? own : first;
        const Index b = task.nrhs == 1 ? system : system / task.nrhs;
        BandSubstitution<Lanes>(task, b, system - b * task.nrhs, own < systems && !task.skip(b))
            .run();
    }
}

}  // namespace

void solve_upper(const GbtrsArgs& task, int lanes, const Queue& queue) {
    dispatch(lanes, device::GroupSizes{}, [&]<class Lanes>(Lanes) {
        const Index blocks = ceil_div(Index{task.count} * task.nrhs, upper_threads / Lanes::value);
        device::launch<upper_kernel<Lanes::value>>(
            queue, {lesser<Index>(blocks, INT_MAX), upper_threads}, task);
    });
}

}  // namespace tephra::z::gbtrf::kernels
