/* Calls magma_dgetrf_recpanel_native with ten arguments and with twelve, as C or as C++. */

#include <magma_v2.h>
#include <stdio.h>

int main(void) {
    const double singular[4] = {1, 2, 2, 4};
    magma_queue_t queue;
    double* dA;
    magma_int_t* dipiv; /* two pivots, and the info */
    magma_queue_create(0, &queue);
    magma_dmalloc(&dA, 4);
    magma_imalloc(&dipiv, 3);

    for (int gbstep = 10; gbstep <= 20; gbstep += 10) {
        magma_int_t found[3] = {0, 0, 0};
        magma_isetvector(3, found, 1, dipiv, 1, queue);
        magma_dsetvector(4, singular, 1, dA, 1, queue);
        if (gbstep == 10) {
            magma_dgetrf_recpanel_native(2, 2, dA, 2, dipiv, NULL, dipiv + 2, gbstep, queue, queue);
        } else {
            magma_dgetrf_recpanel_native(2, 2, 32, dA, 2, dipiv, NULL, dipiv + 2, gbstep, NULL,
                                         queue, queue);
        }
        magma_igetvector(3, dipiv, 1, found, 1, queue);
        printf("pivots %d %d, info %d\n", found[0], found[1], found[2]);
    }
    return 0;
}
