// Kernels that call heev and gesvd of tephra.cuh as a user's do. The suites of those two families
// put them through their own matrices.

//% output interface "kernels"
#include <vector>

#include "runtime/core/handles.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z::in_thread {

/// heev's vectors take the place of A.
struct Task {
    bool with_vectors;
    bool upper;
    Scalar** A;
    int lda;
    Real** values;
    Scalar** U;
    int ldu;
    Scalar** VH;
    int ldvh;
    int* info;
    int count;
};

struct Instance {
    int rows;
    int cols;
    bool whole_bases;
    void (*run)(const Task&, const Queue*);  ///< with no queue, on the host
};

std::vector<Instance> of_heev();
std::vector<Instance> of_gesvd();

}  // namespace tephra::z::in_thread

//% output kernels "calls"
#include "test/in_kernel_spectral_kernels.hpp"
#include "test/support/kernel_header.hpp"

namespace tephra::z::in_thread {
namespace {

template <int N>
struct Heev {
    static constexpr Instance sizes{N, N, false, nullptr};

    static TEPHRA_HOST_DEVICE void take(const Task& task, Index b) {
        thread::Lower<Scalar, N> A;
        thread::Vector<Real, N> values;
        thread::Matrix<Scalar, N> Z;
        thread::load(A, task.A[b], task.lda, task.upper ? Uplo::upper : Uplo::lower);
        task.info[b] = task.with_vectors ? thread::heev(A, values, Z) : thread::heev(A, values);
        thread::store(values, task.values[b]);
        if (task.with_vectors) thread::store(Z, task.A[b], task.lda);
    }
};

template <int M, int N, bool Whole = false>
struct Gesvd {
    static constexpr Instance sizes{M, N, Whole, nullptr};

    static TEPHRA_HOST_DEVICE void take(const Task& task, Index b) {
        constexpr int k = lesser(M, N);
        thread::Matrix<Scalar, M, N> A;
        thread::Vector<Real, k> values;
        thread::Matrix<Scalar, M, Whole ? M : k> U;
        thread::Matrix<Scalar, Whole ? N : k, N> VH;
        thread::load(A, task.A[b], task.lda);
        task.info[b] =
            task.with_vectors ? thread::gesvd(A, values, U, VH) : thread::gesvd(A, values);
        thread::store(values, task.values[b]);
        if (!task.with_vectors) return;
        thread::store(U, task.U[b], task.ldu);
        thread::store(VH, task.VH[b], task.ldvh);
    }
};

#ifdef TEPHRA_TEST_HAS_KERNELS
constexpr int threads = 32;

template <class Call>
TEPHRA_KERNEL(threads)
kernel(Task task) {
    const Index b = device::block() * threads + device::thread();
    if (b < task.count) Call::take(task, b);
}
#endif

template <class Call>
Instance instance() {
    Instance made = Call::sizes;
    made.run = [](const Task& task, [[maybe_unused]] const Queue* queue) {
#ifdef TEPHRA_TEST_HAS_KERNELS
        if (queue != nullptr)
            return device::launch<kernel<Call>>(*queue, {ceil_div(task.count, threads), threads},
                                                task);
#endif
        for (Index b = 0; b < task.count; ++b) Call::take(task, b);
    };
    return made;
}

}  // namespace

std::vector<Instance> of_heev() {
    return {instance<Heev<1>>(), instance<Heev<3>>(), instance<Heev<4>>()};
}

std::vector<Instance> of_gesvd() {
    return {instance<Gesvd<3, 3>>(), instance<Gesvd<3, 2>>(), instance<Gesvd<2, 3>>(),
            instance<Gesvd<4, 2, true>>(), instance<Gesvd<1, 3, true>>()};
}

}  // namespace tephra::z::in_thread
