// LU of a panel of any height. One block takes each matrix and works on it in global memory, where
// the caches keep it; thread t owns rows t, t + threads, and so on.

#include "runtime/device/divide.hpp"
#include "runtime/device/group.hpp"
#include "runtime/pivot.hpp"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int panel_threads = 128;

using Candidate = PivotCandidate<Real>;

struct PanelStorage {
    Scalar pivot_row[widest_leaf];
    Candidate best_of_warp[panel_threads / device::warp_size];
};

/// The pivot's row in column k, for every thread. It is also a barrier.
TEPHRA_DEVICE int find_pivot(Matrix<Scalar> a, int m, int k, PanelStorage& shared) {
    using Warp = device::Group<device::warp_size>;
    Candidate best;
    for (Index i = device::thread(); i < m; i += panel_threads) {
        if (i >= k) best = Candidate::better(best, Candidate::of(a(i, k), static_cast<int>(i), k));
    }
    best = Warp::reduce(best, [](Candidate x, Candidate y) { return Candidate::better(x, y); });
    if (Warp::lane() == 0) shared.best_of_warp[Warp::index()] = best;
    device::sync_block();
    for (const Candidate other : shared.best_of_warp) best = Candidate::better(best, other);
    return best.row;
}

TEPHRA_KERNEL(panel_threads)
panel_kernel(Batch<Scalar> panel, int first, Batch<int> pivots, int* info) {
    auto& shared = device::shared<PanelStorage>();
    const Index b = device::block();
    const Matrix<Scalar> a = panel[b];
    const int thread = device::thread();
    int first_zero = 0;

    for (int k = 0; k < panel.cols; ++k) {
        const int p = find_pivot(a, panel.rows, k, shared);
        if (thread == 0) pivots[b][first + k] = first + p + 1;
        if (thread < panel.cols) {
            shared.pivot_row[thread] = a(p, thread);
            a(p, thread) = a(k, thread);
            a(k, thread) = shared.pivot_row[thread];
        }
        device::sync_block();

        const bool singular = shared.pivot_row[k] == Scalar{};
        if (singular && first_zero == 0) first_zero = first + k + 1;
        const device::Divisor<Scalar> divide(shared.pivot_row[k]);
        for (Index i = thread; i < panel.rows; i += panel_threads) {
            if (i <= k) continue;
            const Scalar multiplier = singular ? a(i, k) : divide(a(i, k));
            a(i, k) = multiplier;
            for (int j = k + 1; j < panel.cols; ++j) {
                a(i, j) = subtract_product(a(i, j), multiplier, shared.pivot_row[j]);
            }
        }
    }
    if (thread == 0 && (first == 0 || info[b] == 0)) info[b] = first_zero;
}

}  // namespace

void factor_panel(const Batch<Scalar>& panel, int first, const Batch<int>& pivots, int* info,
                  const Queue& queue) {
    const device::Launch launch{
        .blocks = panel.count, .threads = panel_threads, .shared_bytes = sizeof(PanelStorage)};
    device::launch<panel_kernel>(queue, launch, panel, first, pivots, info);
}

}  // namespace tephra::z::getrf::kernels
