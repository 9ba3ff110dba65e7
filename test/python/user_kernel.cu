// A user's CUDA program: a kernel of its own beside a call of ours. It needs no GPU.

#include <magma_v2.h>

#include <cstdio>

__global__ void fill(double* x) {
    *x = MAGMA_D_ONE;
}

int main(int argc, char**) {
    if (argc > 1) fill<<<1, 1>>>(nullptr);
    double a[4] = {1, 2, 2, 2};
    magma_int_t pivots[2];
    magma_int_t info = -1;
    double* matrices[1] = {a};
    magma_int_t* all_pivots[1] = {pivots};
    magma_dgetrf_batched(2, 2, matrices, 2, all_pivots, &info, 1, nullptr);
    std::printf("%d: %g %g %g %g\n", info, a[0], a[1], a[2], a[3]);
}
