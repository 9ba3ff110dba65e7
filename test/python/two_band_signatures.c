/* Calls magma_dgbtrf_batched with ten arguments and with eleven, as C or as C++. */

#include <magma_v2.h>
#include <stdio.h>

int main(void) {
    const double band[8] = {0, 0, 1, 2, 0, 2, 2, 0}; /* [1 2; 2 2], with kl = ku = 1 */
    magma_queue_t queue;
    double *dAB, **dAB_array;
    magma_int_t *dipiv, **dipiv_array; /* two pivots, and the info */
    magma_queue_create(0, &queue);
    magma_dmalloc(&dAB, 8);
    magma_imalloc(&dipiv, 3);
    magma_malloc((void**)&dAB_array, sizeof dAB);
    magma_malloc((void**)&dipiv_array, sizeof dipiv);
    magma_setvector(1, sizeof dAB, &dAB, 1, dAB_array, 1, queue);
    magma_setvector(1, sizeof dipiv, &dipiv, 1, dipiv_array, 1, queue);

    for (int call = 0; call < 3; ++call) {
        magma_int_t found[3];
        magma_dsetvector(8, band, 1, dAB, 1, queue);
        if (call < 2) {
            magma_dgbtrf_batched(call, 2, 2, 1, 1, dAB_array, 4, dipiv_array, dipiv + 2, 1, queue);
        } else {
            magma_dgbtrf_batched(2, 2, 1, 1, dAB_array, 4, dipiv_array, dipiv + 2, 1, queue);
        }
        magma_igetvector(3, dipiv, 1, found, 1, queue);
        printf("pivots %d %d, info %d\n", found[0], found[1], found[2]);
    }
    return 0;
}
