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

/* Takes device memory from a pool, for the queue's later work, and gives it back. These and the
 * next only enqueue, and NULL may be freed. */
magma_int_t tephra_malloc_scratch(void** memory, size_t bytes, magma_queue_t queue);
magma_int_t tephra_free_scratch(void* memory, magma_queue_t queue);

/* Makes, in such memory, an array of the pointers first + b * stride, in bytes. */
magma_int_t tephra_make_pointers(void*** array, const void* first, ptrdiff_t stride,
                                 magma_int_t count, magma_queue_t queue);

/* `count` matrices, of which member b has its column j from b * stride + j * ld on. */
typedef struct {
    ptrdiff_t rows, cols, ld, stride, count;
} tephra_extent_t;

/* Whether two members share an entry. They may interleave without doing so. */
int tephra_members_overlap(tephra_extent_t batch);

/* Whether a member has an entry at this distance from the first member's first. */
int tephra_extent_holds(tephra_extent_t batch, ptrdiff_t offset);

#ifdef __cplusplus
}
#endif

#endif
