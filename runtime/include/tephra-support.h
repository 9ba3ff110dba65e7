/* What tephra.hpp needs of the runtime, beyond MAGMA's API. Valid C99 and C++. */
#ifndef TEPHRA_SUPPORT_H
#define TEPHRA_SUPPORT_H

#include "magma_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    magma_int_t code; /* 0 until there is an error */
    char message[768];
} tephra_error_t;

/* From now on, this thread's errors do not go to magma_xerbla. The first is kept in *error, whose
 * code must start as 0. Returns the previous place, or NULL: pass that to undo the call. */
tephra_error_t* tephra_catch_errors(tephra_error_t* error);

/* Makes a device array of the pointers first + b * stride, in bytes, for the queue's later work.
 * Its memory comes from a pool. Both functions only enqueue, and NULL may be freed. */
magma_int_t tephra_make_pointers(void*** array, const void* first, ptrdiff_t stride,
                                 magma_int_t count, magma_queue_t queue);
magma_int_t tephra_free_pointers(void** array, magma_queue_t queue);

#ifdef __cplusplus
}
#endif

#endif
