// What the tables choose for LU of many sizes, for callers who ask.

namespace tephra::z::getrf {

/// As magma_get_zgetrf_batched_nbparam, for the largest members of a batch of many sizes. A GPU
/// looks them up by the top of their size class.
extern "C" void magma_get_zgetrf_vbatched_nbparam(magma_int_t max_m, magma_int_t max_n,
                                                  magma_int_t* nb, magma_int_t* recnb) {
    tuning::answer_widths({__func__}, 3, nb, recnb, [&](const Queue& queue) {
        if (tuning::is_for_cpu(queue)) return batched_widths(max_m, max_n, queue);
        const int top = class_variant.rule(queue.device, std::max(max_m, max_n)).up_to;
        return batched_widths(top, top, queue);
    });
}

}  // namespace tephra::z::getrf
