// Where the C API meets CUDA's own.

#include <cuda_runtime_api.h>

#include <set>
#include <thread>

#include "runtime/core/faults.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/core/side_queue.hpp"
#include "runtime/cuda/blas.hpp"
#include "runtime/cuda/driver.hpp"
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

BOOST_AUTO_TEST_CASE(scratch_serves_a_capture_into_a_conditional_node, *only_on({"cuda"})) {
    const DeviceArray<char> out(std::vector(4, '.'), queue);
    gpu::run_as_conditional_body(
        queue, [&] { BOOST_TEST(fill_through_scratch(out, 100, queue) == MAGMA_SUCCESS); });
    BOOST_TEST(out.download(queue) == std::vector(4, 'x'));
}

BOOST_AUTO_TEST_CASE(a_wait_frees_the_scratch_of_a_graph_that_is_gone,
                     *only_on({"cuda"}) * exclusive() * unsanitized()) {
    constexpr std::size_t gibibyte = std::size_t{1} << 30;
    const DeviceArray<char> out(4);
    const auto free_after_a_wait = [&] {
        magma_queue_sync(queue);
        return backend().memory_info().free;
    };
    const std::size_t before = free_after_a_wait();
    gpu::with_graph(
        queue, [&] { fill_through_scratch(out, 4 * gibibyte + 1, queue); },
        [&](const auto& replay) {
            replay();
            BOOST_TEST(before - free_after_a_wait() > 4 * gibibyte);
            BOOST_TEST(before - free_after_a_wait() < 6 * gibibyte);
        });
    for (int turn = 0; turn < 500 && free_after_a_wait() + gibibyte < before; ++turn)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));  // CUDA lets go on a thread
    BOOST_TEST(free_after_a_wait() + gibibyte >= before);
}

BOOST_AUTO_TEST_CASE(busy_streams_get_handles_of_their_own_up_to_a_limit,
                     *only_on({"cuda"}) * unsanitized()) {
    std::array<OwnedQueue, 40> queues;
    const auto handle_on = [](magma_queue_t owner) {
        cublasHandle_t handle = nullptr;
        guarded({"test"}, owner, [&](const Queue& q) { handle = cuda::blas_handle<double>(q); });
        return handle;
    };
    {  // Making one may wait for the device, so they are made before that is held up.
        std::array<Queue, 16> holders;
        for (const Queue& holder : holders) cuda::blas_handle<double>(holder);
    }
    magma_queue_sync(nullptr);

    std::set<cublasHandle_t> handles;
    BOOST_TEST(gpu::returns_while_blocked(queue, [&] {
        for (const OwnedQueue& busy : queues) {
            guarded({"test"}, queue, [&](const Queue& q) { QueueFence().order(q, *busy.get()); });
            handles.insert(handle_on(busy));
        }
    }));
    BOOST_TEST(handles.size() == 16U);
}

BOOST_AUTO_TEST_CASE(a_graph_has_its_scratch_to_itself_until_it_is_gone, *only_on({"cuda"})) {
    const auto taken = [&] {
        void* memory = nullptr;
        guarded({"test"}, queue, [&](const Queue& q) {
            memory = Scratch<char>(1 << 20, q).data();
            BOOST_TEST(Scratch<char>(1 << 20, q).data() == memory);
            backend().fill(memory, 0, 1, q.stream);
        });
        return memory;
    };
    std::set<void*> all;
    for (int round = 0; round < 50; ++round) {
        void* first = nullptr;
        const auto capture_another = [&](const auto& /*replay*/) {
            gpu::with_graph(queue, [&] { BOOST_TEST(taken() != first); }, [](const auto&) {});
        };
        gpu::with_graph(queue, [&] { all.insert(first = taken()); }, capture_another);
        std::this_thread::sleep_for(std::chrono::milliseconds(5));  // CUDA lets go on a thread
    }
    BOOST_TEST(all.size() < 25U);
}

BOOST_AUTO_TEST_CASE(a_handle_and_a_queue_come_and_go_during_a_capture, *only_on({"cuda"})) {
    const DeviceArray<char> out(std::vector(4, '.'), queue);
    const auto enqueue = [&] {
        magma_queue_t borrower = nullptr;
        magma_queue_create_from_cuda(0, magma_queue_get_cuda_stream(queue), nullptr, nullptr,
                                     &borrower);
        BOOST_TEST(magma_queue_get_cublas_handle(borrower) != nullptr);
        BOOST_TEST(magma_queue_get_cusparse_handle(borrower) != nullptr);
        magma_memset_async(out.data(), 'x', 4, borrower);
        magma_queue_destroy(borrower);

        const OwnedQueue joined;
        guarded({"test"}, queue, [&](const Queue& q) { QueueFence().join(q, *joined.get()); });
    };
    gpu::with_graph(queue, enqueue, [](const auto& replay) { replay(); });
    BOOST_TEST(out.download(queue) == std::vector(4, 'x'));
}

BOOST_AUTO_TEST_CASE(the_runtime_spares_a_capture_and_a_pending_error,
                     *only_on({"cuda"}) * unsanitized()) {
    gpu::beside_other_cuda_code([&] {
        const OwnedQueue own;
        const DeviceArray<int> pinned({1, 2}, own, Where::pinned);
        BOOST_TEST(DeviceArray<int>({1, 2}, own).download(own) == pinned.download(own));
        BOOST_TEST(magma_queue_get_cublas_handle(own) != nullptr);
        magma_event_t event = nullptr;
        magma_event_create(&event);
        magma_event_record(event, own);
        magma_event_sync(event);
        magma_event_destroy(event);

        void* memory = nullptr;
        BOOST_TEST(magma_malloc(&memory, std::size_t{1} << 60) == MAGMA_ERR_DEVICE_ALLOC);
        errors.expect(MAGMA_ERR_DEVICE_ALLOC);
        BOOST_TEST(magma_free(static_cast<void*>(&memory)) == MAGMA_ERR_INVALID_PTR);
        errors.expect(MAGMA_ERR_INVALID_PTR);
        guarded({"test"}, own,
                [](const Queue& q) { BOOST_TEST(!can_take_scratch(q, std::size_t{1} << 50)); });
        for (cudaStream_t stream : {cudaStream_t{}, cudaStreamLegacy}) {
            magma_queue_t borrower = nullptr;
            magma_queue_create_from_cuda(0, stream, nullptr, nullptr, &borrower);
            magma_queue_sync(borrower);
            errors.expect(MAGMA_ERR_NOT_SUPPORTED, "would end the graph capture");
            magma_queue_destroy(borrower);
        }
    });
}

/// One that is left with a context has been given one, on a device that it may never have named.
BOOST_AUTO_TEST_CASE(a_new_thread_is_left_with_no_context, *only_on({"cuda"})) {
    const DeviceArray<char> out(std::vector(4, '.'), queue);
    void* memory = nullptr;
    magma_event_t event = nullptr;
    magma_malloc(&memory, 8);
    magma_event_create(&event);
    CUcontext left = nullptr;
    std::thread([&] {
        fill_through_scratch(out, 100, queue);
        magma_event_record(event, queue);
        magma_event_sync(event);
        magma_event_destroy(event);
        magma_queue_sync(queue);
        magma_free(memory);
        cuda::driver().cuCtxGetCurrent(&left);
    }).join();
    BOOST_TEST(left == nullptr);
    BOOST_TEST(out.download(queue) == std::vector(4, 'x'));
}

BOOST_AUTO_TEST_CASE(a_graphs_fault_is_reported_by_a_wait_for_any_queue, *only_on({"cuda"})) {
    const DeviceArray<char> out(1);
    FaultReporter report;
    const auto enqueue = [&] {
        guarded({"magma_test"}, queue, [&](const Queue& q) { report = {q, "is bad"}; });
        magma_memset_async(out.data(), 0, 1, queue);
    };
    gpu::with_graph(queue, enqueue, [&](const auto& /*replay*/) { report(2, 0); });
    magma_queue_sync(OwnedQueue());
    errors.expect(-2, "member 0 is bad");
}

BOOST_AUTO_TEST_CASE(a_fault_on_a_threads_own_stream_is_reported_to_that_thread,
                     *only_on({"cuda"})) {
    magma_queue_t own = nullptr;
    magma_queue_create_from_cuda(0, cudaStreamPerThread, nullptr, nullptr, &own);
    guarded({"magma_test"}, own, [](const Queue& q) { FaultReporter(q, "is bad")(2, 0); });
    std::thread([&] { magma_queue_sync(own); }).join();
    BOOST_TEST(errors.take().empty());
    magma_queue_sync(own);
    errors.expect(-2, "member 0 is bad");
    magma_queue_destroy(own);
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
    cublasHandle_t fresh = nullptr;
    cublasCreate(&fresh);
    {
        const OwnedQueue first;
        used = magma_queue_get_cublas_handle(first);
        cublasSetPointerMode(used, CUBLAS_POINTER_MODE_DEVICE);
        cublasSetSmCountTarget(used, 3);
#if CUBLAS_VERSION >= 130100
        cublasSetEmulationStrategy(used, CUBLAS_EMULATION_STRATEGY_EAGER);
        cublasSetEmulationSpecialValuesSupport(used, CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_NONE);
        cublasSetFixedPointEmulationMantissaControl(used, CUDA_EMULATION_MANTISSA_CONTROL_FIXED);
        cublasSetFixedPointEmulationMaxMantissaBitCount(used, 20);
        cublasSetFixedPointEmulationMantissaBitOffset(used, -8);
#endif
    }
    const OwnedQueue second;
    BOOST_TEST(magma_queue_get_cublas_handle(second) == used);
    BOOST_TEST(magma_queue_get_cublas_handle(queue) != used);
    BOOST_TEST(stream_of(used) == magma_queue_get_cuda_stream(second));
    BOOST_TEST(pointer_mode_of(used) == CUBLAS_POINTER_MODE_HOST);
    const auto is_as_new = [&]<class T>(cublasStatus_t (*get)(cublasHandle_t, T*)) {
        T value{};
        T expected{};
        return get(used, &value) == get(fresh, &expected) && value == expected;
    };
    BOOST_TEST(is_as_new(cublasGetSmCountTarget));
#if CUBLAS_VERSION >= 130100
    BOOST_TEST(is_as_new.operator()<cublasEmulationStrategy_t>(cublasGetEmulationStrategy));
    BOOST_TEST(is_as_new(cublasGetEmulationSpecialValuesSupport));
    BOOST_TEST(is_as_new(cublasGetFixedPointEmulationMantissaControl));
    BOOST_TEST(is_as_new(cublasGetFixedPointEmulationMaxMantissaBitCount));
    BOOST_TEST(is_as_new(cublasGetFixedPointEmulationMantissaBitOffset));
#endif
    cublasDestroy(fresh);
}

BOOST_AUTO_TEST_CASE(a_handle_stays_with_a_borrowed_stream, *only_on({"cuda"})) {
    const auto handle_on = [](magma_queue_t owner) {
        magma_queue_t borrower = nullptr;
        magma_queue_create_from_cuda(0, magma_queue_get_cuda_stream(owner), nullptr, nullptr,
                                     &borrower);
        cublasHandle_t handle = magma_queue_get_cublas_handle(borrower);
        magma_queue_destroy(borrower);
        return handle;
    };
    cublasHandle_t first = handle_on(queue);
    BOOST_TEST(handle_on(OwnedQueue()) != first);
    BOOST_TEST(handle_on(queue) == first);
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
