/* A user's C99 program. It solves a system without calling magma_init, and prints where. */

#include <magma_lapack.h>
#include <magma_v2.h>
#include <stdio.h>
#include <stdlib.h>

static magma_queue_t queue;

static void clean_up_at_exit(void) {
    magma_queue_destroy(queue);
}

int main(void) {
    /* Registered first, so that it runs after CUDA has shut down. */
    atexit(clean_up_at_exit);

    magma_device_t devices[8];
    magma_int_t count = 0;
    magma_getdevices(devices, 8, &count);
    if (count == 0) return 1;
    magma_queue_create(devices[count - 1], &queue);

    const double system[6] = {1, 2, 2, 2, 5, 6}; /* A, then b */
    double x[2];
    double* data;
    double** pointers;
    magma_int_t* integers;
    magma_int_t** pivots;
    magma_dmalloc(&data, 6);
    magma_imalloc(&integers, 3);
    magma_malloc((void**)&pointers, 2 * sizeof(double*));
    magma_malloc((void**)&pivots, sizeof(magma_int_t*));
    magma_dsetvector(6, system, 1, data, 1, queue);
    magma_dset_pointer(pointers, data, 2, 0, 0, 4, 2, queue);
    magma_iset_pointer(pivots, integers, 2, 0, 0, 2, 1, queue);
    magma_dgesv_batched(2, 1, pointers, 2, pivots, pointers + 1, 2, integers + 2, 1, queue);
    magma_dgetvector(2, data + 4, 1, x, 1, queue);

    const double unused = MAGMA_D_ONE;
    MAGMA_UNUSED(unused);
    printf("%s %d %g %g\n", tephra_backend_name(), count, x[0], x[1]);
    return 0;
}
