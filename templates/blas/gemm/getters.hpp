// What the tables choose for products, for callers who ask.

namespace tephra::z::gemm {
namespace {

/// The products of order n that share a block of smallsq: 0 if they do not fit, and 1 on a CPU.
int small_per_block(int n, const Queue& queue) {
    const auto ask = [&] { return small::per_block(n, groups_for(n, queue), queue); };
    return tuning::from_kernels(queue, ask, 1);
}

}  // namespace

/// The products of order m that share a thread block in magma_zgemm_batched. That follows from the
/// table's gemm_batched variant and lanes, and is 1 on a CPU.
extern "C" magma_int_t magma_get_zgemm_batched_ntcol(magma_int_t m) {
    return tuning::answer({__func__}, [&](const Queue& queue) {
        const bool small =
            static_cast<Variant>(variant.choice(queue.device, m)) == Variant::smallsq;
        return small ? std::max(small_per_block(std::max(m, 1), queue), 1) : 1;
    });
}

/// The largest order at which magma_zgemm_batched takes its way for small matrices, by the table's
/// gemm_batched variant, or 1 if there is none. It is the same for every n.
extern "C" magma_int_t magma_get_zgemm_batched_smallsq_limit(magma_int_t n) {
    static_cast<void>(n);
    return tuning::answer({__func__}, [](const Queue& queue) {
        int limit = tuning::largest_size_with(Variant::smallsq, variant, queue);
        if (!tuning::is_for_cpu(queue)) limit = std::min(limit, small::order_bound);
        while (limit > 1 && small_per_block(limit, queue) == 0) --limit;
        return std::max(limit, 1);
    });
}

/// 1 if magma_zgemm_batched leaves a long batch of these products to cuBLAS, or on a CPU to BLAS,
/// by the table's gemm_batched variant. 0 if it takes them itself.
extern "C" magma_int_t magma_zrecommend_cublas_gemm_batched(magma_trans_t transa,
                                                            magma_trans_t transb, magma_int_t m,
                                                            magma_int_t n, magma_int_t k) {
    return tuning::answer({__func__}, [&](const Queue& queue) {
        const int ld = std::max({m, n, k, 2});
        const Request request{transa, transb, m,  n,  k,  MAGMA_Z_ONE, {},
                              ld,     {},     ld, {}, {}, ld,          INT_MAX};
        return suits_the_vendor(request.products(), queue) && is_safe_for_vendor(request) ? 1 : 0;
    });
}

}  // namespace tephra::z::gemm
