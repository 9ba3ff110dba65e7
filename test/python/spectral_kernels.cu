// Kernels with each form of heev and gesvd. They are only compiled.

#include <tephra.cuh>

namespace thread = tephra::thread;

template <class T, class Real, int N>
__global__ void eigenvalues(T* memory, Real* reals, int* info) {
    thread::Lower<T, N> A;
    thread::Vector<Real, N> values, alone;
    thread::Matrix<T, N> Z;
    thread::load(A, memory);
    *info = thread::heev(A, values, Z) + thread::heev(A, alone);
    thread::store(values, reals);
    thread::store(alone, reals + N);
    thread::store(Z, memory);
}

/// U is whole, and VH is thin.
template <class T, class Real, int M, int N, int K = (M < N ? M : N)>
__global__ void singular_values(T* memory, Real* reals, int* info) {
    thread::Matrix<T, M, N> A;
    thread::Vector<Real, K> values, alone;
    thread::Matrix<T, M> U;
    thread::Matrix<T, K, N> VH;
    thread::load(A, memory);
    info[0] = thread::gesvd(A, alone);
    thread::store(alone, reals + K);
    info[1] = thread::gesvd(A, values, U, VH);
    thread::store(values, reals);
    thread::store(U, memory);
    thread::store(VH, memory + M * M);
}

template __global__ void eigenvalues<float, float, 3>(float*, float*, int*);
template __global__ void eigenvalues<double2, double, 4>(double2*, double*, int*);
template __global__ void singular_values<double, double, 4, 3>(double*, double*, int*);
template __global__ void singular_values<float2, float, 3, 4>(float2*, float*, int*);
