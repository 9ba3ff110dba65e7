// Chooses the way in which products are taken.

#include <algorithm>
#include <climits>

#include "generated/blas_gemv.hpp"
#include "generated/blas_vendor.hpp"
#include "magma_lapack.h"
#include "runtime/cpu/parallel.hpp"
#include "runtime/tuning/getter.hpp"
#include "templates/blas/call.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "runtime/cuda/blas.hpp"
#endif

namespace tephra::z::gemm {
namespace {

#ifdef MAGMA_HAVE_CUDA
cublasStatus_t by_cublas(const Request& r, cublasHandle_t handle) {
    const cublasOperation_t op_a = cublas_trans_const(r.trans_a);
    const cublasOperation_t op_b = cublas_trans_const(r.trans_b);
    if (r.C.is_listed()) {
        return cublasZgemmBatched(handle, op_a, op_b, r.m, r.n, r.k, &r.alpha, r.A.pointers, r.lda,
                                  r.B.pointers, r.ldb, &r.beta, r.C.pointers, r.ldc, r.count);
    }
    if (r.count == 1) {
        return cublasZgemm(handle, op_a, op_b, r.m, r.n, r.k, &r.alpha, r.A.first, r.lda, r.B.first,
                           r.ldb, &r.beta, r.C.first, r.ldc);
    }
    return cublasZgemmStridedBatched(handle, op_a, op_b, r.m, r.n, r.k, &r.alpha, r.A.first, r.lda,
                                     r.A.stride(), r.B.first, r.ldb, r.B.stride(), &r.beta,
                                     r.C.first, r.ldc, r.C.stride(), r.count);
}
#endif

void by_vendor(const Request& r, const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    const auto take = [&](const Request& part) {
        cuda::check(by_cublas(part, cuda::blas_handle<Scalar>(queue)));
    };
    if (cuda::in_use()) return for_each_cublas_part(r, take, &Request::A, &Request::B, &Request::C);
#endif
    each_by_host_blas(r.count, {r.A.first, r.B.first, r.C.first}, queue, [r](Index b) {
        blasf77_zgemm(lapack_trans_const(r.trans_a), lapack_trans_const(r.trans_b), &r.m, &r.n,
                      &r.k, &r.alpha, r.A[b], &r.lda, r.B[b], &r.ldb, &r.beta, r.C[b], &r.ldc);
    });
}

void by_loops(const GemmArgs& task) {
    for_each_member(task.count, [&](Index b) {
        const Strided<Scalar> A = task.k > 0 ? task.A[b] : Strided<Scalar>{};
        const Strided<Scalar> B = task.k > 0 ? task.B[b] : Strided<Scalar>{};
        const Strided<Scalar> C = task.C[b];
        const Strided<Scalar> old = task.old.given() ? task.old[b] : C;
        for (int j = 0; j < task.n; ++j) {
            for (int i = task.lower_only ? j : 0; i < task.m; ++i) {
                Scalar sum{};
                for (int l = 0; l < task.k; ++l)
                    sum = subtract_product(sum, A(i, l), task.right(B(l, j)));
                C(i, j) = task.blended(sum, old(i, j));
            }
        }
    });
}

Variant variant_for(const GemmArgs& task, const Queue& queue) {
    return static_cast<Variant>(variant.choice(queue.device, std::max({task.m, task.n, task.k})));
}

[[maybe_unused]] small::Groups groups_for(int size, const Queue& queue) {
    return {lanes.number(queue.device, size), small_blocks.number(queue.device, size)};
}

/// The vendor gets no call that has nothing to multiply, and so no null pointer. Nor does it get a
/// leading dimension of which OpenBLAS's kernels would take multiples that overflow.
bool is_safe_for_vendor(const Request& r) {
    constexpr int largest_ld = INT_MAX / 16;
    return r.k > 0 && r.alpha != Scalar{} && std::max({r.lda, r.ldb, r.ldc}) <= largest_ld;
}

/// Whether the tables prefer the vendor's BLAS.
bool suits_the_vendor(const GemmArgs& task, const Queue& queue) {
    if (tuning::is_for_cpu(queue)) return variant_for(task, queue) != Variant::smallsq;
    if (task.n == 1) return gemv::suits_the_vendor(task, queue);
    return variant_for(task, queue) == Variant::vendor;
}

}  // namespace

GemmArgs Request::products() const {
    using View = StridedBatch<Scalar>;
    return {.A = View::of(A, lda, trans_a),
            .B = View::of(B, ldb, trans_b),
            .C = View::of(C, ldc),
            .m = m,
            .n = n,
            .k = alpha != Scalar{} ? k : 0,
            .count = count,
            .alpha = alpha,
            .beta = beta,
            .conjugates_a = trans_a == MagmaConjTrans,
            .conjugates_b = trans_b == MagmaConjTrans};
}

void multiply(const Request& request, const Queue& queue) {
    const GemmArgs task = request.products();
    if (task.m == 0 || task.n == 0 || task.count == 0) return;
    if (suits_the_vendor(task, queue) && is_safe_for_vendor(request) && blas::is_usable(queue)) {
        variant.took(Variant::vendor);
        return by_vendor(request, queue);
    }
    multiply_without_vendor(task, queue);
}

void multiply_without_vendor(const GemmArgs& task, const Queue& queue) {
    const auto by_kernels = [&] {
        if (task.n == 1) {
            gemv::variant.took(gemv::Variant::dots);
            const auto& each = is_unit_step(task.A.column_step) ? gemv::lanes : gemv::across;
            return gemv::kernels::by_dots(task, each.number(queue.device, task.k), queue);
        }
        const bool small = variant_for(task, queue) == Variant::smallsq && !task.lower_only;
        const int side = std::max(task.m, task.n);
        if (small && small::multiply(task, groups_for(std::max(side, task.k), queue), queue))
            return variant.took(Variant::smallsq);
        variant.took(Variant::squares);
        kernels::by_squares(task, {square.number(queue.device, side)}, queue);
    };
    run_step(by_kernels, [&] { by_loops(task); });
}

}  // namespace tephra::z::gemm
