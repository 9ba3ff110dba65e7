// Calls each routine of tephra.cuh in each scope, for the types of EVERY_TYPE. It is only compiled.

#include <tephra.cuh>

using namespace tephra;
using namespace tephra::thread;

template <class T, class Square, class Triangle, class Column, class Swaps, class... Workspace>
__device__ int call_each(T* memory, int* ints, Square A, Triangle L, Column x, Column y,
                         Swaps pivots, Workspace&... workspace) {
    int info =
        load(A, memory) + load(L, memory, 64, Uplo::upper) + load(x, memory) + load(pivots, ints);
    info += gesv(A, pivots, x, workspace...) + gesv_nopiv(A, x, workspace...) +
            posv(L, x, workspace...);
    info += getrs<Op::adjoint>(A, pivots, x) + gemv<Op::transpose>(*memory, A, x, *memory, y);
    info += trsm<Side::right, Uplo::lower>(*memory, L, A) + gemm(*memory, A, A, *memory, L);
    info += geqrf(A, y) + unmqr<Op::adjoint>(A, y, x) + gels(A, x);
    return info + store(A, memory) + store(L, memory) + store(y, memory) + store(pivots, ints);
}

/// In registers a wide matrix has code of its own.
template <class T, class Wide, class Column>
__device__ int solve_wide(T* memory, Wide A, Column x) {
    int info = load(A, memory) + load(x, memory);
    info += gels(A, x);
    return info + store(x, memory);
}

template <class T>
__device__ int in_each_scope(T* memory, int* ints) {
    using Square = block::Matrix<T, 33>;
    using Triangle = block::Lower<T, 33>;
    using Column = block::Vector<T, 33>;
    struct Shared {
        typename Square::Storage A;
        typename Triangle::Storage L;
        typename Column::Storage x, y;
        block::Pivots<33>::Storage pivots;
        typename warp::Matrix<T, 2>::Workspace workspace;
    };
    extern __shared__ double2 bytes[];
    Shared& shared = *reinterpret_cast<Shared*>(bytes);
    const warp::Vector<T, 2> v;
    return solve_wide(memory, Matrix<T, 1, 2>(), Vector<T, 2>()) +
           solve_wide(memory, warp::Matrix<T, 1, 2, 2>(), v) +
           call_each(memory, ints, Matrix<T, 2>(), Lower<T, 2>(), Vector<T, 2>(), Vector<T, 2>(),
                     Pivots<2>()) +
           call_each(memory, ints, warp::Matrix<T, 2>(), warp::Lower<T, 2>(), v, v,
                     warp::Pivots<2>()) +
           call_each(memory, ints, warp::Matrix<T, 2>(), warp::Lower<T, 2>(), v, v,
                     warp::Pivots<2>(), shared.workspace) +
           call_each(memory, ints, Square(shared.A), Triangle(shared.L), Column(shared.x),
                     Column(shared.y), block::Pivots<33>(shared.pivots));
}

template <class... Types>
__device__ int for_each_type(void* memory, int* ints) {
    return (in_each_scope(static_cast<Types*>(memory), ints) + ...);
}

__global__ void kernel(void* memory, int* ints) {
    *ints = for_each_type<EVERY_TYPE>(memory, ints);
}
