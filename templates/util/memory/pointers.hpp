// Pointer arrays. The includer sets `prefix` and `type`.

#include "runtime/arguments.hpp"
#include "runtime/core/arrays.hpp"

namespace tephra::z {

/// Points output_array[b] at entry (row, column) of the matrix at input + b * batch_offset, whose
/// leading dimension is lda. Only enqueues.
extern "C" void magma_$prefix$set_pointer($type$** output_array, $type$* input, magma_int_t lda,
                                          magma_int_t row, magma_int_t column,
                                          magma_int_t batch_offset, magma_int_t batchCount,
                                          magma_queue_t queue) {
    guarded({__func__}, queue, [&](const Queue& q) {
        require::pointer(1, "output_array", output_array, batchCount > 0);
        require::pointer(2, "input", input, batchCount > 0 && (batch_offset | row | column) != 0);
        require::size(7, "batchCount", batchCount);
        constexpr Index size = sizeof(*input);
        const PointerPattern pattern{nullptr, reinterpret_cast<char*>(input), batch_offset * size,
                                     (row + Index{column} * lda) * size};
        set_pointers(reinterpret_cast<char**>(output_array), batchCount, pattern, q);
    });
}

/// Points output_array[b] at entry (row, column) of the matrix at input_array[b]. The two arrays
/// may be one. Only enqueues.
extern "C" void magma_$prefix$displace_pointers($type$** output_array, $type$** input_array,
                                                magma_int_t lda, magma_int_t row,
                                                magma_int_t column, magma_int_t batchCount,
                                                magma_queue_t queue) {
    guarded({__func__}, queue, [&](const Queue& q) {
        require::pointer(1, "output_array", output_array, batchCount > 0);
        require::pointer(2, "input_array", input_array, batchCount > 0);
        require::size(6, "batchCount", batchCount);
        constexpr Index size = sizeof(**input_array);
        const PointerPattern pattern{reinterpret_cast<char**>(input_array), nullptr, 0,
                                     (row + Index{column} * lda) * size};
        set_pointers(reinterpret_cast<char**>(output_array), batchCount, pattern, q);
    });
}

}  // namespace tephra::z
