// LU of batches of band matrices, and its solves.
//
// Step k of the factorisation changes only a window: kl rows below the pivot, and kl + ku columns
// on its right. A narrow band's window slides along in registers. A wide one's is taken a panel at
// a time, by the dense LU's building blocks. gbtrf/drivers.hpp chooses.

//% output interface "kernels"
#include "runtime/core/given_pivots.hpp"
#include "runtime/core/oriented.hpp"
#include "runtime/device/launch.hpp"
#include "runtime/scalar.hpp"
#include "templates/gbtrf/band.hpp"

//% include "gbtrf/sweep.hpp"

namespace tephra::z::gbtrf {

struct GbtrfArgs {
    Band band;
    Starts<Scalar> A;
    Starts<int> pivots;  ///< need not be given without pivoting
    int* info;
    int count;
    bool pivoting = true;

    /// The diagonals above the main one that the steps work on. Any others of U's are zero.
    [[nodiscard]] TEPHRA_HOST_DEVICE int reach() const {
        return pivoting ? band.reach : band.above;
    }
};

/// One right-hand side for each member, which goes through the solve with L as that is made.
struct FusedRhs {
    Starts<Scalar> from{};
    Starts<Scalar> to{};
};

struct GbtrsArgs {
    magma_trans_t trans;
    Band band;
    Starts<Scalar> factors;
    Starts<int> pivots;
    Starts<Scalar> B;
    int ldb;
    int nrhs;
    int count;
    Skip skip{};
    PivotCheck check{};

    /// If given, what became of the FusedRhs. Then only the solve with U is left to do.
    Starts<Scalar> halfway{};

    /// Calls lower() and upper() in their order, if the solves with those factors are to do.
    template <class Lower, class Upper>
    void for_each_factor(Lower lower, Upper upper) const {
        if (trans != MagmaNoTrans) upper();
        if (band.below > 0 && !halfway.given()) lower();
        if (trans == MagmaNoTrans) upper();
    }
};

/// The largest window that a group of lanes holds.
constexpr int most_window_rows = 16;
constexpr int most_window_columns = 32;

inline bool fits_a_window(const Band& band) {
    return band.below < most_window_rows && band.reach < most_window_columns;
}

namespace kernels {

// Those that return something return false, and do nothing, if the band is too wide for them.
// The numbers that they take are those of gbtrf/parameters.hpp.

bool factor_in_window(const GbtrfArgs& task, const FusedRhs& rhs, int chunk, const Queue& queue);
bool factor_by_panels(const GbtrfArgs& task, int widest, device::Occupancy wanted,
                      const Queue& queue);
void factor_unblocked(const GbtrfArgs& task, const Queue& queue);

bool solve_lower_staged(const GbtrsArgs& task, int chunk, int share, const Queue& queue);
void solve_lower_in_place(const GbtrsArgs& task, const Queue& queue);
void solve_upper(const GbtrsArgs& task, int lanes, const Queue& queue);

}  // namespace kernels
}  // namespace tephra::z::gbtrf

//% output interface
#include "generated/gbtrf_kernels.hpp"
#include "runtime/queue.hpp"

//% include "gbtrf/parameters.hpp"

//% output kernels "ways"
#include "generated/gbtrf_kernels.hpp"

//% include "gbtrf/staging.cuh"
//% include "gbtrf/window.cuh"
//% include "gbtrf/unblocked.cuh"
//% include "gbtrf/panels.cuh"
//% include "gbtrf/lower.cuh"
//% include "gbtrf/upper.cuh"

//% output host
#include "generated/gbtrf.hpp"

//% include "gbtrf/host.hpp"
//% include "gbtrf/drivers.hpp"
//% include "gbtrf/request.hpp"
//% include "gbtrf/calls.hpp"

//% output public
#ifdef __cplusplus
extern "C++" inline magma_int_t magma_zgbtrf_batched(magma_int_t use_pivoting, magma_int_t m,
                                                     magma_int_t n, magma_int_t kl, magma_int_t ku,
                                                     Scalar** dAB_array, magma_int_t lddab,
                                                     magma_int_t** dipiv_array,
                                                     magma_int_t* info_array,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return tephra_zgbtrf_batched(use_pivoting, m, n, kl, ku, dAB_array, lddab, dipiv_array,
                                 info_array, batchCount, queue);
}
#else
#define magma_zgbtrf_batched(...)                                               \
    TEPHRA_THIRTEENTH(__VA_ARGS__, magma_zgbtrf_batched, tephra_zgbtrf_batched, \
                      magma_zgbtrf_batched, magma_zgbtrf_batched, ~)(__VA_ARGS__)
#endif
