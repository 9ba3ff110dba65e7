// The routines on a Batch that can fail for a member, without their `info`. Each waits for the
// queue, and throws a NumericalError for the first member that failed. The others are done.
#pragma once

#include "tephra-spectral.hpp"
#include "tephra-strided.hpp"

TEPHRA_BEGIN_NAMESPACE

/// A member is singular, indefinite or not finite, or did not converge. code() is its `info`, which
/// is positive.
class NumericalError : public Error {
public:
    NumericalError(int member, int info, const std::string& message)
        : Error(info, message), member_(member) {}

    /// Counting from 0.
    [[nodiscard]] int member() const noexcept { return member_; }

private:
    int member_;
};

namespace detail {

inline constexpr const char* singular = "is singular";
inline constexpr const char* needs_pivoting = "has a zero pivot";
inline constexpr const char* indefinite = "is not positive definite";
inline constexpr const char* deficient = "lacks full rank";
inline constexpr const char* not_finite = "has a NaN or an infinity";
inline constexpr const char* no_spectrum = "has a NaN or an infinity, or did not converge";

/// Calls run(info), and looks at that. `failure` says what a positive one means.
template <class Run>
void check_members(const char* routine, const char* failure, int count, magma_queue_t queue,
                   Run run) {
    std::vector<int> info(static_cast<std::size_t>(std::max(count, 0)));
    void* memory = nullptr;
    checked([&] { return tephra_malloc_scratch(&memory, info.size() * sizeof(int), queue); });
    const auto release = [queue](void* taken) { tephra_free_scratch(taken, queue); };
    const std::unique_ptr<void, decltype(release)> owner(memory, release);
    run(static_cast<int*>(memory));
    checked([&] {
        magma_getvector_internal(count, sizeof(int), memory, 1, info.data(), 1, queue, nullptr,
                                 nullptr, 0);
    });

    const auto has_failed = [](int entry) { return entry != 0; };
    const auto first = std::find_if(info.begin(), info.end(), has_failed);
    if (first == info.end()) return;
    const auto member = static_cast<int>(first - info.begin());
    throw NumericalError(member, *first,
                         std::string("tephra: ") + routine + ": member " + std::to_string(member) +
                             " " + failure + " (info " + std::to_string(*first) + "); " +
                             std::to_string(std::count_if(first, info.end(), has_failed)) + " of " +
                             std::to_string(count) + " failed");
}

}  // namespace detail

template <class T>
void getrf(Batch<T> A, Array<int> pivots, magma_queue_t queue) {
    detail::check_members("getrf", detail::singular, A.count, queue,
                          [&](int* info) { getrf(A, pivots, info, queue); });
}

template <class T>
void gesv(Batch<T> A, Array<int> pivots, Batch<T> B, magma_queue_t queue) {
    detail::check_members("gesv", detail::singular, A.count, queue,
                          [&](int* info) { gesv(A, pivots, B, info, queue); });
}

template <class T>
void getrf_nopiv(Batch<T> A, magma_queue_t queue) {
    detail::check_members("getrf_nopiv", detail::needs_pivoting, A.count, queue,
                          [&](int* info) { getrf_nopiv(A, info, queue); });
}

template <class T>
void gesv_nopiv(Batch<T> A, Batch<T> B, magma_queue_t queue) {
    detail::check_members("gesv_nopiv", detail::needs_pivoting, A.count, queue,
                          [&](int* info) { gesv_nopiv(A, B, info, queue); });
}

template <class T>
void gbtrf(int kl, int ku, Batch<T> AB, Array<int> pivots, magma_queue_t queue) {
    detail::check_members("gbtrf", detail::singular, AB.count, queue,
                          [&](int* info) { gbtrf(kl, ku, AB, pivots, info, queue); });
}

template <class T>
void gbsv(int kl, int ku, Batch<T> AB, Array<int> pivots, Batch<T> B, magma_queue_t queue) {
    detail::check_members("gbsv", detail::singular, AB.count, queue,
                          [&](int* info) { gbsv(kl, ku, AB, pivots, B, info, queue); });
}

template <class T>
void potrf(magma_uplo_t uplo, Batch<T> A, magma_queue_t queue) {
    detail::check_members("potrf", detail::indefinite, A.count, queue,
                          [&](int* info) { potrf(uplo, A, info, queue); });
}

template <class T>
void posv(magma_uplo_t uplo, Batch<T> A, Batch<T> B, magma_queue_t queue) {
    detail::check_members("posv", detail::indefinite, A.count, queue,
                          [&](int* info) { posv(uplo, A, B, info, queue); });
}

template <class T>
void geqrf(Batch<T> A, detail::Same<Array<T>> taus, magma_queue_t queue) {
    detail::check_members("geqrf", "has failed", A.count, queue,
                          [&](int* info) { geqrf(A, taus, info, queue); });
}

template <class T>
void geqp3(Batch<T> A, Array<int> pivots, detail::Same<Array<T>> taus, magma_queue_t queue) {
    detail::check_members("geqp3", "has failed", A.count, queue,
                          [&](int* info) { geqp3(A, pivots, taus, info, queue); });
}

template <class T>
void ungqr(int k, Batch<T> A, detail::Same<Array<const T>> taus, magma_queue_t queue) {
    detail::check_members("ungqr", "has failed", A.count, queue,
                          [&](int* info) { ungqr(k, A, taus, info, queue); });
}

template <class T>
void unmqr(magma_side_t side, magma_trans_t trans, detail::Input<T> QR,
           detail::Same<Array<const T>> taus, Batch<T> C, magma_queue_t queue) {
    detail::check_members("unmqr", "has failed", C.count, queue,
                          [&](int* info) { unmqr(side, trans, QR, taus, C, info, queue); });
}

template <class T>
void gels(magma_trans_t trans, Batch<T> A, Batch<T> B, magma_queue_t queue) {
    detail::check_members("gels", detail::deficient, B.count, queue,
                          [&](int* info) { gels(trans, A, B, info, queue); });
}

template <class T>
void gelsy(detail::Input<T> A, Batch<T> B, detail::RealOf<T> rcond, Array<int> ranks,
           magma_queue_t queue) {
    detail::check_members("gelsy", detail::not_finite, B.count, queue,
                          [&](int* info) { gelsy(A, B, rcond, ranks, info, queue); });
}

template <class T>
void getrf(detail::Input<T> A, Batch<T> LU, Array<int> pivots, magma_queue_t queue) {
    detail::check_members("getrf", detail::singular, A.count, queue,
                          [&](int* info) { getrf(A, LU, pivots, info, queue); });
}

template <class T>
void potrf(magma_uplo_t uplo, detail::Input<T> A, Batch<T> factor, magma_queue_t queue) {
    detail::check_members("potrf", detail::indefinite, A.count, queue,
                          [&](int* info) { potrf(uplo, A, factor, info, queue); });
}

template <class T>
void geqrf(detail::Input<T> A, Batch<T> QR, detail::Same<Array<T>> taus, magma_queue_t queue) {
    detail::check_members("geqrf", "has failed", A.count, queue,
                          [&](int* info) { geqrf(A, QR, taus, info, queue); });
}

template <class T>
void gesv_fused(detail::Input<T> A, detail::Input<T> B, Batch<T> X, magma_queue_t queue) {
    detail::check_members("gesv_fused", detail::singular, A.count, queue,
                          [&](int* info) { gesv_fused(A, B, X, info, queue); });
}

template <class T>
void potrf_fused(magma_uplo_t uplo, detail::Input<T> A, Batch<T> factor, magma_queue_t queue) {
    detail::check_members("potrf_fused", detail::indefinite, A.count, queue,
                          [&](int* info) { potrf_fused(uplo, A, factor, info, queue); });
}

template <class T>
void getri_fused(detail::Input<T> A, Batch<T> inverse, magma_queue_t queue) {
    detail::check_members("getri_fused", detail::singular, A.count, queue,
                          [&](int* info) { getri_fused(A, inverse, info, queue); });
}

template <class T>
void gelsy_fused(detail::Input<T> A, detail::Input<T> B, Batch<T> X, detail::RealOf<T> rcond,
                 Array<int> ranks, magma_queue_t queue) {
    detail::check_members("gelsy_fused", detail::not_finite, X.count, queue,
                          [&](int* info) { gelsy_fused(A, B, X, rcond, ranks, info, queue); });
}

template <class T>
void heev(magma_uplo_t uplo, detail::Input<T> A, Array<detail::RealOf<T>> values, Batch<T> Z,
          magma_queue_t queue) {
    detail::check_members("heev", detail::no_spectrum, A.count, queue,
                          [&](int* info) { heev(uplo, A, values, Z, info, queue); });
}

template <class T>
void heev(magma_uplo_t uplo, Batch<T> A, Array<detail::RealOf<T>> values, magma_queue_t queue) {
    detail::check_members("heev", detail::no_spectrum, A.count, queue,
                          [&](int* info) { heev(uplo, A, values, info, queue); });
}

template <class T>
void gesvd(detail::Input<T> A, Array<detail::RealOf<T>> values, Batch<T> U, Batch<T> VH,
           magma_queue_t queue) {
    detail::check_members("gesvd", detail::no_spectrum, A.count, queue,
                          [&](int* info) { gesvd(A, values, U, VH, info, queue); });
}

template <class T>
void gesvd(Batch<T> A, Array<detail::RealOf<T>> values, magma_queue_t queue) {
    detail::check_members("gesvd", detail::no_spectrum, A.count, queue,
                          [&](int* info) { gesvd(A, values, info, queue); });
}

template <class T>
void pinv(detail::Input<T> A, Batch<T> X, detail::RealOf<T> atol, detail::RealOf<T> rtol,
          Array<int> ranks, magma_queue_t queue) {
    detail::check_members("pinv", detail::no_spectrum, A.count, queue,
                          [&](int* info) { pinv(A, X, atol, rtol, ranks, info, queue); });
}

template <class T>
void matrix_rank(Batch<T> A, detail::RealOf<T> atol, detail::RealOf<T> rtol, Array<int> ranks,
                 magma_queue_t queue) {
    detail::check_members("matrix_rank", detail::no_spectrum, A.count, queue,
                          [&](int* info) { matrix_rank(A, atol, rtol, ranks, info, queue); });
}

TEPHRA_END_NAMESPACE
