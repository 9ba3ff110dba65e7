// LU of a panel, for callers that build a blocked factorisation of their own. A panel is factored
// as a whole matrix would be; only its info counts on from the steps before it.

#include <algorithm>
#include <optional>

#include "generated/getrf.hpp"
#include "runtime/batched.hpp"
#include "runtime/core/side_queue.hpp"

namespace tephra::z::getrf {
namespace {

/// `check` has come as far as dA.
void factor_one_panel(int m, int n, Scalar* dA, int ldda, int* dipiv, int* dinfo, int gbstep,
                      ArgumentList& check, const Queue& queue, const Queue* other) {
    const bool work = m > 0 && n > 0;
    check.matrix("dA", dA, work, "ldda", ldda, m);
    check.pointer("dipiv", dipiv, work);
    check.next();  // dipivinfo
    check.pointer("dinfo", dinfo, work);
    check.size("gbstep", gbstep);

    std::optional<QueueFence> fence;
    if (other != nullptr && other->stream != queue.stream) fence.emplace().join(queue, *other);
    factor({.A = batch_of_one(dA, m, n, ldda),
            .pivots = vectors(spaced(dipiv), std::min(m, n), 1),
            .info = dinfo,
            .earlier_steps = gbstep},
           queue);
    if (fence) fence->order(queue, *other);
}

}  // namespace

/// Factors, with partial pivoting, the m x n panel that starts at entry (ai, aj) of each matrix,
/// counting from 0. Rows are swapped within the panel's columns alone. Only enqueues.
///
/// min_recpnb      At least 1, and otherwise not used: the tuning tables choose the blocking.
/// ai, aj          Must be equal.
/// dipiv_array     The pivots go to entries ai and on. They count from the panel's top, so that 1
///                 means row ai: add ai to get LAPACK's.
/// dpivinfo_array  Not used, and may be NULL.
/// info_array      A zero pivot in the panel's column k, from 1, gives gbstep + k.
/// gbstep          The columns that are factored already. If it is 0, info is set afresh; if not,
///                 an info that is not 0 is kept.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t magma_zgetrf_recpanel_batched(
    magma_int_t m, magma_int_t n, magma_int_t min_recpnb, Scalar** dA_array, magma_int_t ai,
    magma_int_t aj, magma_int_t ldda, magma_int_t** dipiv_array, magma_int_t** dpivinfo_array,
    magma_int_t* info_array, magma_int_t gbstep, magma_int_t batchCount, magma_queue_t queue) {
    MAGMA_UNUSED(dpivinfo_array);
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = m > 0 && n > 0 && batchCount > 0;
        ArgumentList check;
        check.size("m", m);
        check.size("n", n);
        check.at_least("min_recpnb", min_recpnb, 1);
        check.pointer("dA_array", dA_array, work);
        check.size("ai", ai);
        check.between("aj", aj, ai, ai);
        check.leading_dimension("ldda", ldda, m);
        check.pointer("dipiv_array", dipiv_array, work);
        check.next();  // dpivinfo_array
        check.pointer("info_array", info_array, work);
        check.size("gbstep", gbstep);
        check.batch_count(batchCount);

        const int steps = std::min(m, n);
        factor({.A = Batch<Scalar>{dA_array, m, n, ldda, batchCount}.block(ai, aj, m, n),
                .pivots = vectors(dipiv_array, steps, batchCount).row_range(ai, steps),
                .info = info_array,
                .earlier_steps = gbstep},
               q);
    });
}

/// The same without pivoting (see magma_zgetrf_nopiv_batched), for any ai and aj and any width.
extern "C" magma_int_t magma_zgetf2_nopiv_internal_batched(
    magma_int_t m, magma_int_t n, Scalar** dA_array, magma_int_t ai, magma_int_t aj,
    magma_int_t ldda, magma_int_t* info_array, magma_int_t gbstep, magma_int_t batchCount,
    magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = m > 0 && n > 0 && batchCount > 0;
        ArgumentList check;
        check.size("m", m);
        check.size("n", n);
        check.pointer("dA_array", dA_array, work);
        check.size("ai", ai);
        check.size("aj", aj);
        check.leading_dimension("ldda", ldda, m);
        check.pointer("info_array", info_array, work);
        check.size("gbstep", gbstep);
        check.batch_count(batchCount);

        factor({.A = Batch<Scalar>{dA_array, m, n, ldda, batchCount}.block(ai, aj, m, n),
                .pivots = no_pivots,
                .info = info_array,
                .earlier_steps = gbstep},
               q);
    });
}

// NOLINTBEGIN(readability-non-const-parameter): MAGMA's signatures

/// Factors one m x n panel with partial pivoting. Only enqueues, and all on `queue`.
///
/// recnb         At least 1, and otherwise not used.
/// dipiv         On the device: min(m, n) pivots, which count from the panel's top.
/// dinfo, gbstep As in magma_zgetrf_recpanel_batched. dinfo is on the device.
/// update_queue  A queue on the same device, whose earlier work the panel follows and whose later
///               work follows the panel; or NULL, to wait for nothing but `queue`.
/// dipivinfo, events  Not used, and may be NULL.
///
/// A call with the ten arguments that this had up to MAGMA 2.7 compiles too, and goes to
/// tephra_zgetrf_recpanel_native.
extern "C" magma_int_t magma_zgetrf_recpanel_native(magma_int_t m, magma_int_t n, magma_int_t recnb,
                                                    Scalar* dA, magma_int_t ldda,
                                                    magma_int_t* dipiv, magma_int_t* dipivinfo,
                                                    magma_int_t* dinfo, magma_int_t gbstep,
                                                    magma_event_t events[2], magma_queue_t queue,
                                                    magma_queue_t update_queue) {
    MAGMA_UNUSED(dipivinfo);
    MAGMA_UNUSED(events);
    return guarded_batch({__func__}, queue, dinfo, 1, [&](const Queue& q) {
        ArgumentList check;
        check.size("m", m);
        check.size("n", n);
        check.at_least("recnb", recnb, 1);
        factor_one_panel(m, n, dA, ldda, dipiv, dinfo, gbstep, check, q, update_queue);
    });
}

/// magma_zgetrf_recpanel_native without recnb and events.
extern "C" magma_int_t tephra_zgetrf_recpanel_native(magma_int_t m, magma_int_t n, Scalar* dA,
                                                     magma_int_t ldda, magma_int_t* dipiv,
                                                     magma_int_t* dipivinfo, magma_int_t* dinfo,
                                                     magma_int_t gbstep, magma_queue_t queue,
                                                     magma_queue_t update_queue) {
    MAGMA_UNUSED(dipivinfo);
    return guarded_batch({"magma_zgetrf_recpanel_native"}, queue, dinfo, 1, [&](const Queue& q) {
        ArgumentList check;
        check.size("m", m);
        check.size("n", n);
        factor_one_panel(m, n, dA, ldda, dipiv, dinfo, gbstep, check, q, update_queue);
    });
}

// NOLINTEND(readability-non-const-parameter)

}  // namespace tephra::z::getrf

//% output public
#ifdef __cplusplus
extern "C++" inline magma_int_t magma_zgetrf_recpanel_native(
    magma_int_t m, magma_int_t n, Scalar* dA, magma_int_t ldda, magma_int_t* dipiv,
    magma_int_t* dipivinfo, magma_int_t* dinfo, magma_int_t gbstep, magma_queue_t queue,
    magma_queue_t update_queue) {
    return tephra_zgetrf_recpanel_native(m, n, dA, ldda, dipiv, dipivinfo, dinfo, gbstep, queue,
                                         update_queue);
}
#else
#define magma_zgetrf_recpanel_native(...)                                                      \
    TEPHRA_THIRTEENTH(__VA_ARGS__, magma_zgetrf_recpanel_native, magma_zgetrf_recpanel_native, \
                      tephra_zgetrf_recpanel_native, magma_zgetrf_recpanel_native, ~)(__VA_ARGS__)
#endif
