// Where the C API meets CUDA's own.

#include <cuda_runtime_api.h>

#include "runtime/scratch.hpp"
#include "test/support/fixture.hpp"
#include "test/support/gpu.hpp"

namespace tephra::test {
namespace {

cudaStream_t stream_of(cublasHandle_t handle) {
    cudaStream_t stream = nullptr;
    cublasGetStream(handle, &stream);
    return stream;
}

cublasPointerMode_t pointer_mode_of(cublasHandle_t handle) {
    cublasPointerMode_t mode{};
    cublasGetPointerMode(handle, &mode);
    return mode;
}

/// Fills scratch memory with a byte, and copies it to `out`. Returns the library's code.
int fill_through_scratch(const DeviceArray<char>& out, std::size_t scratch_bytes,
                         magma_queue_t queue) {
    return guarded({"test"}, queue, [&](const Queue& q) {
        const Scratch<char> scratch(scratch_bytes, q);
        magma_memset_async(scratch.data(), 'x', out.size(), queue);
        magma_copyvector_async(static_cast<int>(out.size()), 1, scratch.data(), 1, out.data(), 1,
                               queue);
    });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(cuda_interop, Fixture)

BOOST_AUTO_TEST_CASE(scratch_replays_from_a_graph, *only_on({"cuda"})) {
    const DeviceArray<char> out(std::vector(4, '.'), queue);
    gpu::with_graph(
        queue, [&] { BOOST_TEST(fill_through_scratch(out, 100, queue) == MAGMA_SUCCESS); },
        [](const auto& replay) { replay(); });
    BOOST_TEST(out.download(queue) == std::vector(4, 'x'));
}

BOOST_AUTO_TEST_CASE(constants) {
    BOOST_TEST(cublas_trans_const(MagmaTrans) == CUBLAS_OP_T);
    BOOST_TEST(cublas_trans_const(MagmaConjTrans) == CUBLAS_OP_C);
    BOOST_TEST(cublas_uplo_const(MagmaLower) == CUBLAS_FILL_MODE_LOWER);
    BOOST_TEST(cublas_diag_const(MagmaUnit) == CUBLAS_DIAG_UNIT);
    BOOST_TEST(cublas_side_const(MagmaRight) == CUBLAS_SIDE_RIGHT);
}

BOOST_AUTO_TEST_CASE(a_queue_from_nothing_works_anywhere) {
    magma_queue_t bare = nullptr;
    magma_queue_create_from_cuda(0, nullptr, nullptr, nullptr, &bare);
    BOOST_TEST_REQUIRE(bare != nullptr);
    BOOST_TEST(magma_queue_get_cuda_stream(bare) == nullptr);
    BOOST_TEST(DeviceArray<int>({1, 2}, bare).download(bare) == std::vector({1, 2}));
    magma_queue_destroy(bare);
}

BOOST_AUTO_TEST_CASE(handles_need_the_cuda_back_end, *only_on({"cpu", "emulated"})) {
    BOOST_TEST(magma_queue_get_cublas_handle(queue) == nullptr);
    errors.expect(MAGMA_ERR_NOT_SUPPORTED);
}

BOOST_AUTO_TEST_CASE(what_is_borrowed_is_left_as_found, *only_on({"cuda"})) {
    cudaStream_t stream = nullptr;
    cublasHandle_t cublas = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cublasCreate(&cublas);
    cublasSetPointerMode(cublas, CUBLAS_POINTER_MODE_DEVICE);

    magma_queue_t borrower = nullptr;
    magma_queue_create_from_cuda(0, stream, cublas, nullptr, &borrower);
    BOOST_TEST(magma_queue_get_cuda_stream(borrower) == stream);
    BOOST_TEST(magma_queue_get_cublas_handle(borrower) == cublas);
    cudaStream_t sparse_stream = nullptr;
    cusparseGetStream(magma_queue_get_cusparse_handle(borrower), &sparse_stream);
    BOOST_TEST(sparse_stream == stream);
    magma_queue_destroy(borrower);

    BOOST_TEST(stream_of(cublas) == stream);
    BOOST_TEST(pointer_mode_of(cublas) == CUBLAS_POINTER_MODE_DEVICE);
    BOOST_TEST(cublasDestroy(cublas) == CUBLAS_STATUS_SUCCESS);
    BOOST_TEST(cudaStreamDestroy(stream) == cudaSuccess);
}

BOOST_AUTO_TEST_CASE(handles_are_reused_as_new, *only_on({"cuda"})) {
    cublasHandle_t used = nullptr;
    {
        const OwnedQueue first;
        used = magma_queue_get_cublas_handle(first);
        cublasSetPointerMode(used, CUBLAS_POINTER_MODE_DEVICE);
    }
    const OwnedQueue second;
    BOOST_TEST(magma_queue_get_cublas_handle(second) == used);
    BOOST_TEST(magma_queue_get_cublas_handle(queue) != used);
    BOOST_TEST(stream_of(used) == magma_queue_get_cuda_stream(second));
    BOOST_TEST(pointer_mode_of(used) == CUBLAS_POINTER_MODE_HOST);
}

BOOST_AUTO_TEST_CASE(a_full_device_gives_codes_and_recovers,
                     *only_on({"cuda"}) * exclusive() * unsanitized()) {
    const DeviceArray<char> out(std::vector(4, '.'), queue);
    constexpr std::size_t scratch_bytes = std::size_t{1} << 30;
    auto ballast = fill_device(errors);
    BOOST_TEST(fill_through_scratch(out, scratch_bytes, queue) == MAGMA_ERR_DEVICE_ALLOC);
    errors.expect(MAGMA_ERR_DEVICE_ALLOC);
    BOOST_TEST(cudaGetLastError() == cudaSuccess);

    ballast.clear();
    BOOST_TEST(fill_through_scratch(out, scratch_bytes, queue) == MAGMA_SUCCESS);
    BOOST_TEST(out.download(queue) == std::vector(4, 'x'));
}

BOOST_AUTO_TEST_SUITE_END()

// With no fixture, and so no queue, this process has loaded no kernel.
BOOST_AUTO_TEST_SUITE(cold_start)

BOOST_AUTO_TEST_CASE(kernels_load_once_there_is_room,
                     *only_on({"cuda"}) * exclusive() * unsanitized()) {
    ErrorLog errors;
    const DeviceArray<int> array(1);
    const DeviceArray<int*> pointers(1);
    auto ballast = fill_device(errors);
    magma_iset_pointer(pointers.data(), array.data(), 1, 0, 0, 1, 1, nullptr);
    errors.expect(MAGMA_ERR_DEVICE_ALLOC, "loading the kernels");

    ballast.clear();
    magma_iset_pointer(pointers.data(), array.data(), 1, 0, 0, 1, 1, nullptr);
    BOOST_TEST(pointers.download(nullptr)[0] == array.data());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::test
