// What the tables' rows mean for a batch. The drivers for all layouts share these, and so choose
// kernels that give the same bits.

#include "generated/smallsq_kernels.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra::z::getrf {

inline Variant variant_for(int size, const Queue& queue) {
    return static_cast<Variant>(variant.choice(queue.device, size));
}

/// Which kernel takes a square matrix of order n <= 32 that is pivoted, for any choice but
/// blocked.
inline Variant variant_in_registers(Variant choice, int n, bool solves) {
    using namespace smallsq;
    if (choice > Variant::two_rows) return Variant::noshfl;
    if (choice == Variant::tiny && (solves || n > largest_tiny)) return Variant::noshfl;
    if (choice == Variant::two_rows && (solves || n < two_rows_smallest || n > two_rows_largest))
        return Variant::noshfl;
    return choice;
}

/// Whether a batch is too small to fill the device with a block for each panel.
inline bool is_short_batch(const Batch<Scalar>& A, const Queue& queue) {
    return A.count <= max_batch.number(queue.device, std::max(A.rows, A.cols));
}

/// Whether each of its matrices is therefore spread over the device.
inline bool takes_many_blocks(const Batch<Scalar>& A, const Queue& queue) {
    return !must_show_equal_rows(A.rows, A.cols) && is_short_batch(A, queue) &&
           can_take_scratch(queue);
}

/// The same without pivoting.
inline bool takes_squares(const Batch<Scalar>& A, const Queue& queue) {
    return !must_show_equal_rows(A.rows, A.cols) &&
           A.count <= nopiv_batch.number(queue.device, std::min(A.rows, A.cols)) &&
           can_take_scratch(queue, kernels::scratch_for_squares(A));
}

}  // namespace tephra::z::getrf
