// Run at set-up. Prints the bits in the integers of the BLAS, and then in those of the LAPACK, that
// it is linked to. Every argument is harmless at both widths.

#include <array>
#include <cstdio>

extern "C" {
void dscal_(const int* n, const double* alpha, double* x, const int* incx);
void dgeqrf_(const int* m, const int* n, double* a, const int* lda, double* tau, double* work,
             const int* lwork, int* info);
}

int main() {
    using Halves = std::array<int, 2>;
    alignas(8) const Halves one{1, 0};
    alignas(8) const Halves one_or_negative{1, -1};

    const double two = 2;
    double x = 1;
    dscal_(one_or_negative.data(), &two, &x, one.data());

    alignas(8) Halves info{-1, -1};
    double a = 1;
    double tau = 0;
    double work = 0;
    dgeqrf_(one.data(), one.data(), &a, one.data(), &tau, &work, one.data(), info.data());

    std::printf("%d %d\n", x == 2 ? 32 : 64, info[1] == -1 ? 32 : 64);
}
