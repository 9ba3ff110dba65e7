// Index arithmetic on the host: pivots as permutations, and block-cyclic ranges.

#include <algorithm>
#include <numeric>

#include "runtime/arguments.hpp"
#include "runtime/distributed/cyclic.hpp"

using namespace tephra;

// NOLINTNEXTLINE(readability-non-const-parameter): MAGMA's signature
void magma_swp2pswp(magma_trans_t trans, magma_int_t n, magma_int_t* ipiv, magma_int_t* newipiv) {
    guarded({__func__}, [&] {
        require::transpose(1, "trans", trans);
        require::size(2, "n", n);
        require::pointer(3, "ipiv", ipiv, n > 0);
        for (int i = 0; i < n; ++i) require::between(3, "a pivot", ipiv[i], 1, n);
        require::pointer(4, "newipiv", newipiv, n > 0);

        std::iota(newipiv, newipiv + n, 0);
        for (int step = 0; step < n; ++step) {
            const int i = trans == MagmaNoTrans ? step : n - 1 - step;
            std::swap(newipiv[i], newipiv[ipiv[i] - 1]);
        }
    });
}

void magma_indices_1D_bcyclic(magma_int_t nb, magma_int_t ngpu, magma_int_t dev, magma_int_t j0,
                              magma_int_t j1, magma_int_t* dj0, magma_int_t* dj1) {
    guarded({__func__}, [&] {
        require::at_least(1, "nb", nb, 1);
        require::at_least(2, "ngpu", ngpu, 1);
        require::between(3, "dev", dev, 0, ngpu - 1);
        require::size(4, "j0", j0);
        require::size(5, "j1", j1);
        require::pointer(6, "dj0", dj0);
        require::pointer(7, "dj1", dj1);

        const Range local = Cyclic{nb, ngpu}.local(dev, {j0, j1});
        *dj0 = local.begin;
        *dj1 = local.end;
    });
}
