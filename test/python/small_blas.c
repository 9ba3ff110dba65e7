/* As much of a BLAS and a LAPACK as set-up calls, with integers of the types BLAS and LAPACK. */

void dscal_(const BLAS* n, const double* alpha, double* x, const BLAS* incx) {
    for (BLAS i = 0; i < *n; ++i) x[i * *incx] *= *alpha;
}

void dgeqrf_(const LAPACK* m, const LAPACK* n, double* a, const LAPACK* lda, double* tau,
             double* work, const LAPACK* lwork, LAPACK* info) {
    (void)a, (void)work;
    *info = *m == 1 && *n == 1 && *lda == 1 && *lwork == 1 ? 0 : -1;
    *tau = 0;
}

int is_the_small_blas(void) {
    return 1;
}
