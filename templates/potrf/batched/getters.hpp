// What the tables choose for batched Cholesky, for callers who ask.

#include "runtime/tuning/getter.hpp"

namespace tephra::z::potrf_batched {
namespace {

int largest_on_chip(const tuning::Parameter& parameter, const Queue& queue) {
    const int in_registers = tuning::largest_size_with(Variant::registers, parameter, queue);
    const int in_shared = tuning::largest_size_with(Variant::shared, parameter, queue);
    const int room =
        tuning::from_kernels(queue, [&] { return kernels::largest_in_shared(queue); }, in_shared);
    return std::max({std::min(in_registers, largest_in_registers), std::min(in_shared, room), 1});
}

}  // namespace

/// How magma_zpotrf_batched cuts up a large matrix of order n on a GPU.
///
/// nb     Gets the order of its squares: the table's potrf_batched square, if that fits.
/// recnb  Gets the columns of a square that are factored at a time.
extern "C" void magma_get_zpotrf_batched_nbparam(magma_int_t n, magma_int_t* nb,
                                                 magma_int_t* recnb) {
    tuning::answer_widths({__func__}, 2, nb, recnb, [&](const Queue& queue) {
        const int order = tuning::from_kernels(
            queue, [&] { return square_order(n, queue); }, square.number(queue.device, n));
        return tuning::Widths{order, kernels::columns_at_a_time};
    });
}

/// The largest order at which magma_zpotrf_batched keeps a whole matrix in registers or shared
/// memory, by the table's potrf_batched variant; or on a CPU in a lane, by host_batches potrf. It
/// is 1 if there is none.
extern "C" magma_int_t magma_get_zpotrf_batched_crossover(void) {
    return tuning::answer({__func__}, [](const Queue& queue) {
        if (!tuning::is_for_cpu(queue)) return largest_on_chip(variant, queue);
        return std::max(tuning::largest_size_with(host_batches::Variant::lanes,
                                                  host_batches::potrf_variant, queue),
                        1);
    });
}

/// The same for magma_zpotrf_vbatched, by potrf_vbatched variant. On a CPU it is the largest order
/// that does without BLAS: potrf_batched small.
extern "C" magma_int_t magma_get_zpotrf_vbatched_crossover(void) {
    return tuning::answer({__func__}, [](const Queue& queue) {
        if (!tuning::is_for_cpu(queue)) return largest_on_chip(class_variant, queue);
        return std::max(small.number(queue.device, 1), 1);
    });
}

}  // namespace tephra::z::potrf_batched
