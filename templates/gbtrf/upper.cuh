// The solve with U. A group of lanes takes each system, and each lane one row after another. U has
// no swaps, so the entries that a row needs go straight from global memory to registers, and a band
// may have any width.

#include "runtime/device/divide.hpp"
#include "runtime/device/group.hpp"

namespace tephra::z::gbtrf::kernels {
namespace {

constexpr int upper_threads = 64;

/// Forward substitution with a lower band: U transposed, or U in reverse order.
template <int Lanes>
class BandSubstitution {
    using Group = device::Group<Lanes>;

public:
    /// A group that is not wanted keeps its warp company, and touches no memory.
    TEPHRA_DEVICE BandSubstitution(const Solving& task, Index b, Index j, bool wanted)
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

    TEPHRA_DEVICE void run() const {
        Scalar latest{};
        TEPHRA_NO_UNROLL
        for (int first = 0;; first += Lanes) {
            const bool present = Group::lane() < rows_ - first;
            const int i = present ? first + Group::lane() : first;
            const int reach = present ? reach_ : 0;
            Scalar sum = present ? b_(i, 0) : Scalar{};
            const Scalar diagonal = present ? L_(i, i) : Scalar{};

            // A lane reads back only what it has stored itself.
            TEPHRA_NO_UNROLL
            for (int j = greater(first - reach_, 0) & -Lanes; j < first; j += Lanes) {
                const Scalar known =
                    j + Lanes < first && rows_ > 0 ? x_(j + Group::lane(), 0) : latest;
                subtract_columns(sum, i, j, reach, [&] { return known; });
            }
            const device::ExactDivisor<Scalar> divide(conjugate_if(diagonal));
            subtract_columns(sum, i, first, reach, [&] { return divide(sum); });
            latest = divide(sum);
            if (present) x_(i, 0) = latest;
            if (n_ - first <= Lanes) return;
        }
    }

private:
    [[nodiscard]] TEPHRA_DEVICE Scalar conjugate_if(Scalar entry) const {
        return conjugates_ ? conj(entry) : entry;
    }

    /// Of row i, a column for each lane, from `first` on. When its column's turn comes, a lane's
    /// solution() is that entry of x.
    template <class Solution>
    TEPHRA_DEVICE void subtract_columns(Scalar& sum, int i, int first, int reach,
                                        Solution solution) const {
        const auto in_band = [&](int c) {
            return static_cast<unsigned>(i - first - 1 - c) < static_cast<unsigned>(reach);
        };
        Scalar entries[Lanes];
        const Scalar* entry = L_.from(i, first).data;
        TEPHRA_UNROLL
        for (int c = 0; c < Lanes; ++c, entry += L_.column_step)
            entries[c] = in_band(c) ? *entry : Scalar{};
        TEPHRA_UNROLL
        for (int c = 0; c < Lanes; ++c) {
            const Scalar known = device::shuffle(solution(), Group::first_lane() + c);
            if (in_band(c)) sum = subtract_product(sum, conjugate_if(entries[c]), known);
        }
    }

    int n_;
    int reach_;
    int rows_;
    bool conjugates_;
    Strided<Scalar> L_;
    Strided<Scalar> x_;
    Strided<Scalar> b_;
};

/// A member's systems are neighbours, so that they find its U in the cache.
template <int Lanes>
TEPHRA_KERNEL(upper_threads,
              device::blocks_that_fit(upper_threads, (Lanes + 6) * sizeof(Scalar) / 4 + 36))
upper_kernel(Solving task) {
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

template <int Lanes = 4>
void launch_upper(const Solving& task, int lanes, const Queue& queue) {
    if constexpr (Lanes < device::warp_size) {
        if (lanes > Lanes) return launch_upper<2 * Lanes>(task, lanes, queue);
    }
    const Index blocks = ceil_div(Index{task.count} * task.nrhs, upper_threads / Lanes);
    device::launch<upper_kernel<Lanes>>(queue, {std::min<Index>(blocks, INT_MAX), upper_threads},
                                        task);
}

}  // namespace

void solve_upper(const Solving& task, const Queue& queue) {
    launch_upper(task, upper_lanes.number(queue.device, width_of(task.band)), queue);
}

}  // namespace tephra::z::gbtrf::kernels
