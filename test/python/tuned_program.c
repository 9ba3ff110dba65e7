/* A user's C99 program. It prints what two getters say, and factors one matrix. */

#include <magma_v2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Caps the address space at what is in use and this many bytes more. */
static void leave_room(long bytes) {
    long pages = 0;
    FILE* sizes = fopen("/proc/self/statm", "r");
    if (sizes == NULL || fscanf(sizes, "%ld", &pages) != 1) exit(2);
    fclose(sizes);
    struct rlimit limit;
    limit.rlim_cur = limit.rlim_max = pages * sysconf(_SC_PAGESIZE) + bytes;
    if (setrlimit(RLIMIT_AS, &limit) != 0) exit(2);
}

int main(int argc, char** argv) {
    (void)argv;
    if (getenv("ROOM") != NULL) leave_room(atol(getenv("ROOM")));
    printf("%d %d\n", magma_get_dpotrf_nb(100), magma_get_dgehrd_nb(100));
    if (argc > 1) return 0;

    double a[4] = {1, 2, 2, 2};
    magma_int_t pivots[2];
    magma_int_t info = -1;
    double* matrices[1] = {a};
    magma_int_t* all_pivots[1] = {pivots};
    magma_dgetrf_batched(2, 2, matrices, 2, all_pivots, &info, 1, NULL);
    return info != 0 || pivots[0] != 2 || a[3] != 1;
}
