// Determinants from the diagonals of factors.

//% output interface "kernels"
#include "runtime/core/given_pivots.hpp"
#include "templates/device/determinant.hpp"

namespace tephra::z::determinants {

using Product = Determinant<Scalar>;

/// Cholesky's factors have no pivots.
struct DeterminantArgs {
    Batch<Scalar> factors;
    Pivots pivots;
    Determinants<Scalar> results;

    /// The share of member b's rows `first`, and every `step` after it. Sets `bad` if one of their
    /// pivots is.
    TEPHRA_HOST_DEVICE Product share(Index b, int first, int step, bool& bad) const {
        const Matrix<Scalar> a = factors[b];
        const int* const swaps = pivots.start_if_given(b);
        Product product;
        for (Index k = first; k < factors.rows; k += step) {
            if (swaps == nullptr) {
                product.logarithm += 2 * std::log(real(a(k, k)));
                continue;
            }
            const auto row = static_cast<int>(k);
            bad |= !is_pivot(swaps[k], row, factors.rows - 1 - row);
            product = product * Product::of_step(a(k, k), swaps[k] != row + 1);
        }
        return product;
    }

    TEPHRA_HOST_DEVICE void store(Index b, const Product& whole, bool bad) const {
        if (bad) pivots.check.fail(b);
        results.store(b, bad ? Product{nan_of<Scalar>(), Real(NAN)} : whole);
    }
};

namespace kernels {
void multiply_diagonals(const DeterminantArgs& task, int lanes, const Queue& queue);
}

}  // namespace tephra::z::determinants

//% output interface
#include <array>

#include "generated/util_determinants_kernels.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::determinants {

/// By n: the lanes that share a diagonal.
inline constexpr std::array<std::string_view, 3> lane_counts{"4", "1", "32"};
inline constinit tuning::Parameter lanes({"gedet_batched", precision, "lanes", lane_counts});

void multiply_diagonals(const DeterminantArgs& task, const Queue& queue);

}  // namespace tephra::z::determinants

//% output kernels "diagonals"
#include "generated/util_determinants_kernels.hpp"
#include "runtime/device/group.hpp"

namespace tephra::z::determinants::kernels {
namespace {

constexpr int diagonal_threads = 128;

template <int Lanes>
TEPHRA_KERNEL(diagonal_threads)
diagonal_kernel(DeterminantArgs task) {
    using Group = device::Group<Lanes>;
    const device::GroupPerMember<Lanes, diagonal_threads> work(task.factors.count);
    if (work.idle) return;
    bool bad = false;
    const Product own = task.share(work.member, Group::lane(), Lanes, bad);
    const Product whole = Group::product(own);
    bad = Group::votes(bad) != 0;
    if (Group::lane() == 0 && !work.shadow) task.store(work.member, whole, bad);
}

}  // namespace

void multiply_diagonals(const DeterminantArgs& task, int lanes, const Queue& queue) {
    dispatch(lanes, Sizes<1, 4, device::warp_size>{}, [&]<class Lanes>(Lanes) {
        const Index blocks =
            device::GroupPerMember<Lanes::value, diagonal_threads>::blocks(task.factors.count);
        device::launch<diagonal_kernel<Lanes::value>>(
            queue, {.blocks = blocks, .threads = diagonal_threads}, task);
    });
}

}  // namespace tephra::z::determinants::kernels

//% output host
#include "generated/util_determinants.hpp"
#include "runtime/core/argument_list.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/queue.hpp"

namespace tephra::z::determinants {

void multiply_diagonals(const DeterminantArgs& task, const Queue& queue) {
    const auto by_kernel = [&] {
        kernels::multiply_diagonals(task, lanes.number(queue.device, task.factors.rows), queue);
    };
    const auto on_host = [&](Index b) {
        bool bad = false;
        const Product whole = task.share(b, 0, 1, bad);
        task.store(b, whole, bad);
    };
    if (task.factors.count > 0)
        run_step(by_kernel, [&] { for_each_member(task.factors.count, on_host); });
}

namespace {

enum class Factors { lu, cholesky };

int call(const char* routine, Addressing addressing, Factors kind, DeterminantArgs task,
         magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        const Batch<Scalar>& A = task.factors;
        const bool has_entries = A.rows > 0 && A.count > 0;
        ArgumentList check(addressing);
        check.size("n", A.rows);
        check.input("dA", "ldda", A, has_entries);
        const int pivots_position = check.position();
        if (kind == Factors::lu) {
            check.input("dipiv", nullptr, task.pivots, has_entries);
            check.pointer("dsign", task.results.signs, A.count > 0);
        }
        check.pointer("dlogdet", task.results.logarithms, A.count > 0);
        check.batch_count(A.count);

        if (kind == Factors::lu && has_entries)
            task.pivots.check = PivotCheck::of(pivots_position, q);
        multiply_diagonals(task, q);
    });
}

}  // namespace

/// The determinant of each member of a batch, from the output of magma_zgetrf_batched, as
/// dsign[b] * exp(dlogdet[b]). Only enqueues.
///
/// dA_array     The n x n factors, with leading dimension ldda >= max(1, n). Not changed.
/// dipiv_array  Their pivots. A bad one is treated as in magma_zgetrs_batched.
/// dsign        For each member, a number of modulus 1, or 0 if it is singular.
/// dlogdet      For each, the natural logarithm of the modulus: minus infinity if it is singular.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_zgedet_batched(magma_int_t n, Scalar** dA_array, magma_int_t ldda,
                                             magma_int_t** dipiv_array, Scalar* dsign,
                                             Real* dlogdet, magma_int_t batchCount,
                                             magma_queue_t queue) {
    return call(
        __func__, Addressing::pointers, Factors::lu,
        {{dA_array, n, n, ldda, batchCount}, vectors(dipiv_array, n, batchCount), {dsign, dlogdet}},
        queue);
}

/// tephra_zgedet_batched for a strided batch.
extern "C" magma_int_t tephra_zgedet_batched_strided(magma_int_t n, const Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA,
                                                     const magma_int_t* dipiv, int64_t stride_piv,
                                                     Scalar* dsign, Real* dlogdet,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call(__func__, Addressing::strided, Factors::lu,
                {{spaced(dA, strideA), n, n, ldda, batchCount},
                 vectors(spaced(dipiv, stride_piv), n, batchCount),
                 {dsign, dlogdet}},
                queue);
}

/// The natural logarithm of each member's determinant, from the output of magma_zpotrf_batched with
/// either triangle. It means nothing for a member whose info was not 0. Only enqueues.
///
/// dA_array  The n x n factors, with leading dimension ldda >= max(1, n). Only their diagonals are
///           read.
/// dlogdet   An entry for each member.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_zpodet_batched(magma_int_t n, Scalar** dA_array, magma_int_t ldda,
                                             Real* dlogdet, magma_int_t batchCount,
                                             magma_queue_t queue) {
    return call(__func__, Addressing::pointers, Factors::cholesky,
                {{dA_array, n, n, ldda, batchCount}, Batch<int>{}, {nullptr, dlogdet}}, queue);
}

/// tephra_zpodet_batched for a strided batch.
extern "C" magma_int_t tephra_zpodet_batched_strided(magma_int_t n, const Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA,
                                                     Real* dlogdet, magma_int_t batchCount,
                                                     magma_queue_t queue) {
    return call(__func__, Addressing::strided, Factors::cholesky,
                {{spaced(dA, strideA), n, n, ldda, batchCount}, Batch<int>{}, {nullptr, dlogdet}},
                queue);
}

}  // namespace tephra::z::determinants
