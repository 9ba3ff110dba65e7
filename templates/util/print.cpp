// Matrices on stdout, in a form that MATLAB and Octave read back.

#include <cstdio>
#include <vector>

#include "runtime/core/argument_list.hpp"
#include "runtime/queue.hpp"
#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra::z {
namespace {

void check_arguments(int m, int n, const Scalar* A, int lda) {
    ArgumentList check;
    check.size("m", m);
    check.size("n", n);
    check.matrix("the matrix", A, m > 0 && n > 0, "its leading dimension", lda, m);
}

void print(int m, int n, Matrix<const Scalar> a) {
    std::printf("[\n");
    for (int i = 0; i < m; ++i) {
        for (int j = 0; j < n; ++j) {
            //% if complex
            std::printf(" %12.6g%+.6gi", real(a(i, j)), imag(a(i, j)));
            //% else
            std::printf(" %12.6g", a(i, j));
            //% endif
        }
        std::printf("\n");
    }
    std::printf("];\n");
}

}  // namespace

/// Writes an m x n host matrix to stdout, a row to a line, with six significant digits.
extern "C" void magma_zprint(magma_int_t m, magma_int_t n, const Scalar* A, magma_int_t lda) {
    guarded({__func__}, [&] {
        check_arguments(m, n, A, lda);
        print(m, n, {A, lda});
    });
}

/// magma_zprint for a device matrix, as it is after the queue's earlier work.
extern "C" void magma_zprint_gpu(magma_int_t m, magma_int_t n, const Scalar* dA, magma_int_t ldda,
                                 magma_queue_t queue) {
    guarded({__func__}, queue, [&](const Queue& q) {
        check_arguments(m, n, dA, ldda);
        std::vector<Scalar> copy(Index{m} * n);
        if (!copy.empty()) {
            constexpr std::size_t size = sizeof(Scalar);
            backend().copy(
                {copy.data(), m * size, dA, ldda * size, m * size, static_cast<std::size_t>(n)},
                q.stream);
            backend().synchronize(q.stream);
        }
        print(m, n, {copy.data(), m});
    });
}

}  // namespace tephra::z
