/* The variables that the manual's fragments take for granted. */

#include <magma_v2.h>
#include <stdio.h>

extern magma_int_t n, nrhs, count, ngpu, nb, recnb, lda, ldda, lddb, info;
extern magma_int_t *ipiv, *infos, *dipiv, **dipiv_array, *dinfo, *dinfo_solve, *d_n, *d_nrhs, *d_ld;
extern double *A, *x, *dA, *dAB, *dB, *dX, *dC, *dx, *dy, *d_lA[MagmaMaxGPUs];
extern double **dA_array, **dB_array, **dinvA_array;
extern void *host_work, *device_work;
extern magma_uplo_t uplo;
extern magma_mode_t mode;
extern magma_queue_t queue, queues[MagmaMaxGPUs];
extern magma_event_t events[2];

#ifdef __cplusplus
#include <tephra.hpp>
extern std::vector<double> matrices, right_sides;
#endif
