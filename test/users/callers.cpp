// MAGMA's API as two of its callers use it: SUNDIALS, and MFEM.

#include <unistd.h>

#include <cstdio>
#include <tephra.hpp>

#include "precisions.hpp"

#ifdef TEPHRA_HAVE_D

#ifdef MAGMA_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace users {
namespace {

using Doubles = Matrices<double>;
using tephra::Buffer;

/// The null queue is the default stream, on which callers do their own work.
constexpr magma_queue_t own_work = nullptr;

/// Each column's heavy entry is off the diagonal.
Doubles in_need_of_swaps(int n, int count) {
    const auto light = Doubles::some(n, n, count);
    return Doubles::of(n, n, count, [&](int i, int j, int b) {
        return light(i, j, b) + (i == (j + 1) % n ? 8.0 * n : 0);
    });
}

template <class T>
Buffer<T*> pointers_into(Buffer<T>& buffer, int count) {
    std::vector<T*> pointers(count);
    for (int b = 0; b < count; ++b) pointers[b] = buffer.data() + b * (buffer.size() / count);
    return {pointers, own_work};
}

/// What a SUNDIALS matrix does for as long as it lives. On a GPU it brings a stream of its own, or
/// the null one, and no handles.
class SundialsQueue {
public:
    explicit SundialsQueue([[maybe_unused]] bool has_stream) {
        BOOST_TEST(magma_init() == MAGMA_SUCCESS);
        magma_device_t device = -1;
        magma_getdevice(&device);
#ifdef MAGMA_HAVE_CUDA
        if (std::string_view(tephra_backend_name()) == "cuda") {
            if (has_stream) BOOST_TEST(cudaStreamCreate(&stream_) == cudaSuccess);
            magma_queue_create_from_cuda(device, stream_, nullptr, nullptr, &queue_);
            BOOST_TEST(magma_queue_get_cuda_stream(queue_) == stream_);
            return;
        }
#endif
        magma_queue_create(device, &queue_);
    }

    ~SundialsQueue() {
        magma_queue_sync(queue_);
        magma_queue_destroy(queue_);
#ifdef MAGMA_HAVE_CUDA
        if (stream_ != nullptr) cudaStreamDestroy(stream_);
#endif
        magma_finalize();
    }

    SundialsQueue(const SundialsQueue&) = delete;
    SundialsQueue& operator=(const SundialsQueue&) = delete;

    operator magma_queue_t() const { return queue_; }

private:
    magma_queue_t queue_ = nullptr;
#ifdef MAGMA_HAVE_CUDA
    cudaStream_t stream_ = nullptr;
#endif
};

template <class T>
std::unique_ptr<T, void (*)(T*)> pinned(std::size_t size) {
    void* memory = nullptr;
    BOOST_TEST_REQUIRE(magma_malloc_pinned(&memory, size * sizeof(T)) == MAGMA_SUCCESS);
    return {static_cast<T*>(memory), [](T* data) { magma_free_pinned(data); }};
}

std::string printed(int m, int n, const double* dA, magma_queue_t queue) {
    FILE* const file = std::tmpfile();
    BOOST_TEST_REQUIRE(file != nullptr);
    std::fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    magma_dprint_gpu(m, n, dA, m, queue);
    std::fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    std::string text(1000, '\0');
    text.resize(std::max<ssize_t>(pread(fileno(file), text.data(), text.size(), 0), 0));
    std::fclose(file);
    return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sundials)

BOOST_AUTO_TEST_CASE(a_matrix_of_blocks_with_info_in_pinned_memory) {
    constexpr int count = 4;
    for (const int n : {3, 53}) {
        const SundialsQueue queue(n > 3);
        Doubles A = in_need_of_swaps(n, count);
        const Doubles x = Doubles::some(n, 1, count);
        Buffer<double> dA(A.entries, queue);
        Buffer<double> dx(x.entries, queue);
        Buffer<double> dy(dx.size());
        Buffer<int> pivots(dx.size());
        Buffer<double*> blocks(count);
        Buffer<double*> xs(count);
        Buffer<double*> ys(count);
        Buffer<int*> pivot_arrays(count);
        const auto info = pinned<int>(count);

        magma_dset_pointer(blocks.data(), dA.data(), n, 0, 0, n * n, count, queue);
        magma_dset_pointer(xs.data(), dx.data(), n, 0, 0, n, count, queue);
        magma_dset_pointer(ys.data(), dy.data(), n, 0, 0, n, count, queue);
        magma_iset_pointer(pivot_arrays.data(), pivots.data(), 1, 0, 0, n, count, queue);
        magmablas_dgemv_batched(MagmaNoTrans, n, n, 1, blocks.data(), n, xs.data(), 1, 0, ys.data(),
                                1, count, queue);
        check_close(dy.download(queue), A * x);

        const auto factor = [&] {
            std::fill_n(info.get(), count, -1);
            magma_dgetrf_batched(n, n, blocks.data(), n, pivot_arrays.data(), info.get(), count,
                                 queue);
            magma_queue_sync(queue);
            return std::vector(info.get(), info.get() + count);
        };
        BOOST_TEST((factor() == std::vector{0, 0, 0, 0}));
        magma_dgetrs_batched(MagmaNoTrans, n, 1, blocks.data(), n, pivot_arrays.data(), ys.data(),
                             n, count, queue);
        check_close(dy.download(queue), x);

        // The integrator takes a singular block as a reason to shorten its step.
        std::fill_n(A.entries.begin() + n * (n + 1L), n, 0);
        dA.upload(A.entries.data(), queue);
        BOOST_TEST((factor() == std::vector{0, 2, 0, 0}));
    }
}

BOOST_AUTO_TEST_CASE(a_matrix_of_one_block_with_pivots_on_the_host) {
    constexpr int n = 40;
    const SundialsQueue queue(true);
    const Doubles A = in_need_of_swaps(n, 1);
    const Doubles x = Doubles::some(n, 1, 1);
    Buffer<double> dA(A.entries, queue);
    const Buffer<double> dx(x.entries, queue);
    Buffer<double> dy(n);
    const auto pivots = pinned<int>(n);

    // Nothing waits for the product before the factors overwrite A.
    magma_dgemv(MagmaNoTrans, n, n, 1, dA.data(), n, dx.data(), 1, 0, dy.data(), 1, queue);
    int info = -1;
    BOOST_TEST(magma_dgetrf_gpu(n, n, dA.data(), n, pivots.get(), &info) == 0);
    BOOST_TEST(
        magma_dgetrs_gpu(MagmaNoTrans, n, 1, dA.data(), n, pivots.get(), dy.data(), n, &info) == 0);
    check_close(dy.download(queue), x);
}

BOOST_AUTO_TEST_CASE(a_block_is_printed_while_another_matrix_comes_and_goes) {
    const SundialsQueue queue(false);
    const Buffer<double> block({1.5, -2.25}, queue);
    {
        const SundialsQueue of_a_clone(false);
    }
    const std::string text = printed(2, 1, block.data(), queue);
    BOOST_TEST(text.find("1.5") < text.find("-2.25"), text);
    BOOST_TEST(text.find("-2.25") != std::string::npos, text);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(mfem)

// Inputs are made on the default stream and outputs read there. Pointer arrays and info are freed
// as soon as a call returns, and its one queue lives until static objects are destroyed.
BOOST_AUTO_TEST_CASE(nothing_waits_for_the_queue) {
    static const tephra::Queue queue;
    constexpr int count = 5;
    constexpr int nrhs = 2;
    for (const int n : {8, 27, 64}) {
        const Doubles A = in_need_of_swaps(n, count);
        const Doubles X = Doubles::some(n, nrhs, count);
        const Buffer<double> original(A.entries, own_work);
        const Buffer<double> dX(X.entries, own_work);
        Buffer<double> dA(original.size());
        Buffer<double> inverse(original.size());
        Buffer<double> dB(dX.size());
        Buffer<double> again(dX.size());
        Buffer<int> pivots(std::size_t{count} * n);
        Buffer<double*> as = pointers_into(dA, count);
        Buffer<int*> ps = pointers_into(pivots, count);
        const auto multiply = [&](const double* left, const double* right, double* product) {
            magmablas_dgemm_batched_strided(MagmaNoTrans, MagmaNoTrans, n, nrhs, n, 1, left, n,
                                            n * n, right, n, n * nrhs, 0, product, n, n * nrhs,
                                            count, queue);
        };

        magma_dcopyvector_async(n * n * count, original.data(), 1, dA.data(), 1, own_work);
        multiply(dA.data(), dX.data(), dB.data());
        check_close(dB.download(own_work), A * X);

        BOOST_TEST(magma_dgetrf_batched(n, n, as.data(), n, ps.data(), Buffer<int>(count).data(),
                                        count, queue) == 0);
        BOOST_TEST(magma_dgetri_outofplace_batched(n, as.data(), n, ps.data(),
                                                   pointers_into(inverse, count).data(), n,
                                                   Buffer<int>(count).data(), count, queue) == 0);
        multiply(inverse.data(), dB.data(), again.data());
        check_close(again.download(own_work), X);

        Buffer<double*> bs = pointers_into(dB, count);
        BOOST_TEST(magma_dgetrs_batched(MagmaNoTrans, n, nrhs, as.data(), n, ps.data(), bs.data(),
                                        n, count, queue) == 0);
        check_close(dB.download(own_work), X);
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace users

#endif
