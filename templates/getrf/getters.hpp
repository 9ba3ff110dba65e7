// What the tables choose for LU, for callers who ask.

namespace tephra::z::getrf {
namespace {

/// The matrices that share a block, in a variant of smallsq that takes order n.
int small_per_block(Variant variant, int n) {
    using namespace smallsq;
    if (variant == Variant::tiny) return tiny_per_block(n);
    return small_lu_threads / (variant == Variant::two_rows ? two_rows_lanes : lanes_for_order(n));
}

}  // namespace

/// How magma_zgetrf_batched cuts up a large matrix of order n.
///
/// nb     Gets the width of a panel: on a GPU the table's getrf_batched stride.
/// recnb  Gets the width at which halving a panel stops: getrf_batched panel. So does nb on a CPU.
extern "C" void magma_get_zgetrf_batched_nbparam(magma_int_t n, magma_int_t* nb,
                                                 magma_int_t* recnb) {
    tuning::answer_widths({__func__}, 2, nb, recnb,
                          [&](const Queue& queue) { return batched_widths(n, n, queue); });
}

/// The m x n matrices that share a thread block in magma_zgetrf_batched. That follows from the
/// table's getrf_batched variant, and is 1 on a CPU.
extern "C" magma_int_t magma_get_zgetrf_batched_ntcol(magma_int_t m, magma_int_t n) {
    return tuning::answer({__func__}, [&](const Queue& queue) {
        const Variant choice = variant_for(std::max(m, n), queue);
        if (tuning::is_for_cpu(queue) || choice == Variant::blocked || m != n ||
            n > largest_small_order)
            return 1;
        return small_per_block(variant_in_registers(choice, n, false), std::max(n, 1));
    });
}

//% for name in ["getrf_native", "getrf"]
//% if name == "getrf_native"
/// The width of the first panel in LU of one m x n matrix: the table's getrf_native stride, or if
/// the matrix is not spread over a GPU, the nb of magma_get_zgetrf_batched_nbparam.
//% else
/// The same as magma_get_zgetrf_native_nb.
//% endif
extern "C" magma_int_t magma_get_z$name$_nb(magma_int_t m, magma_int_t n) {
    return tuning::answer({__func__}, [&](const Queue& queue) {
        const bool multi_block =
            !tuning::is_for_cpu(queue) && is_short_batch({nullptr, m, n, m, 1}, queue);
        return multi_block ? native_stride.number(queue.device, m) : batched_widths(m, n, queue).nb;
    });
}

//% endfor
}  // namespace tephra::z::getrf
