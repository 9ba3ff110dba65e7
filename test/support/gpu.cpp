#include "test/support/gpu.hpp"

#include <array>
#include <boost/test/unit_test.hpp>
#include <chrono>
#include <future>

#include "test/support/fixture.hpp"

#ifdef MAGMA_HAVE_CUDA
#include <cuda_runtime_api.h>

#include "runtime/cuda/driver.hpp"
#endif

namespace tephra::test::gpu {

#if defined(MAGMA_HAVE_CUDA) && CUDA_VERSION >= 12040

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define DRIVER(name) \
    reinterpret_cast<decltype(&::name)>(cuda::find_in_driver(BOOST_STRINGIZE(name)))
#define REQUIRE_SUCCESS(call) BOOST_TEST_REQUIRE(static_cast<int>(call) == 0)

namespace {

/// Takes the graph.
cudaGraphExec_t instance_of(cudaGraph_t graph) {
    cudaGraphExec_t instance = nullptr;
    REQUIRE_SUCCESS(cudaGraphInstantiate(&instance, graph, 0));
    cudaGraphDestroy(graph);
    return instance;
}

/// Adds a conditional node whose condition holds, and returns its body.
cudaGraph_t branch_of(cudaGraph_t outer) {
    cudaGraphNode_t node = nullptr;
    cudaGraphNodeParams branch{};
    branch.type = cudaGraphNodeTypeConditional;
    branch.conditional.type = cudaGraphCondTypeIf;
    branch.conditional.size = 1;
    REQUIRE_SUCCESS(cudaGraphConditionalHandleCreate(&branch.conditional.handle, outer, 1,
                                                     cudaGraphCondAssignDefault));
#if CUDA_VERSION >= 13000
    REQUIRE_SUCCESS(cudaGraphAddNode(&node, outer, nullptr, nullptr, 0, &branch));
#else
    REQUIRE_SUCCESS(cudaGraphAddNode(&node, outer, nullptr, 0, &branch));
#endif
    return branch.conditional.phGraph_out[0];
}

cudaGraph_t around(cudaGraph_t child, bool conditional) {
    cudaGraph_t outer = nullptr;
    cudaGraphNode_t node = nullptr;
    REQUIRE_SUCCESS(cudaGraphCreate(&outer, 0));
    cudaGraph_t parent = conditional ? branch_of(outer) : outer;
    REQUIRE_SUCCESS(cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, child));
    return outer;
}

}  // namespace

void with_graph(magma_queue_t queue, const std::function<void()>& enqueue,
                const std::function<void(const std::function<void()>&)>& use) {
    cudaStream_t stream = magma_queue_get_cuda_stream(queue);
    cudaGraph_t graph = nullptr;
    cudaGraph_t clone = nullptr;
    REQUIRE_SUCCESS(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    enqueue();
    REQUIRE_SUCCESS(cudaStreamEndCapture(stream, &graph));
    REQUIRE_SUCCESS(cudaGraphClone(&clone, graph));
    const std::array<cudaGraphExec_t, forms_of_replay> instances{
        instance_of(graph), instance_of(around(clone, false)), instance_of(around(clone, true))};
    cudaGraphDestroy(clone);
    // Racecheck reports false hazards in a conditional node's body, or crashes there.
    const int forms = under_racecheck() ? 1 : forms_of_replay;
    int turn = 0;
    use([&] { REQUIRE_SUCCESS(cudaGraphLaunch(instances[turn++ % forms], stream)); });
    for (cudaGraphExec_t instance : instances) cudaGraphExecDestroy(instance);
}

void run_as_conditional_body(magma_queue_t queue, const std::function<void()>& enqueue) {
    cudaStream_t stream = magma_queue_get_cuda_stream(queue);
    cudaGraph_t outer = nullptr;
    REQUIRE_SUCCESS(cudaGraphCreate(&outer, 0));
    cudaGraph_t body = branch_of(outer);
    REQUIRE_SUCCESS(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                                  cudaStreamCaptureModeGlobal));
    enqueue();
    REQUIRE_SUCCESS(cudaStreamEndCapture(stream, &body));
    cudaGraphExec_t instance = instance_of(outer);
    REQUIRE_SUCCESS(cudaGraphLaunch(instance, stream));
    cudaGraphExecDestroy(instance);
}

void beside_other_cuda_code(const std::function<void()>& call) {
    std::promise<void> begun;
    std::promise<void> called;
    auto captured = std::async(std::launch::async, [&, done = called.get_future()] {
        cudaStream_t stream = nullptr;
        cudaGraph_t graph = nullptr;
        cudaStreamCreate(&stream);
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        begun.set_value();
        done.wait_for(std::chrono::minutes(1));
        const cudaError_t status = cudaStreamEndCapture(stream, &graph);
        cudaGraphDestroy(graph);
        cudaStreamDestroy(stream);
        return status;
    });
    begun.get_future().wait();
    cudaSetDevice(-1);
    call();
    BOOST_TEST(cudaGetLastError() == cudaErrorInvalidDevice);
    called.set_value();
    BOOST_TEST(captured.get() == cudaSuccess);
}

void with_green_queue(const std::function<void(magma_queue_t)>& use) {
    CUdevResource all{};
    CUdevResource share{};
    CUdevResourceDesc description = nullptr;
    CUgreenCtx context = nullptr;
    cudaStream_t stream = nullptr;
    unsigned groups = 1;
    REQUIRE_SUCCESS(DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
    REQUIRE_SUCCESS(DRIVER(cuDevSmResourceSplitByCount)(&share, &groups, &all, nullptr, 0, 16));
    REQUIRE_SUCCESS(DRIVER(cuDevResourceGenerateDesc)(&description, &share, 1));
    REQUIRE_SUCCESS(
        DRIVER(cuGreenCtxCreate)(&context, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    REQUIRE_SUCCESS(DRIVER(cuGreenCtxStreamCreate)(&stream, context, CU_STREAM_NON_BLOCKING, 0));
    magma_queue_t queue = nullptr;
    magma_queue_create_from_cuda(0, stream, nullptr, nullptr, &queue);
    BOOST_TEST_REQUIRE(queue != nullptr);
    use(queue);
    magma_queue_sync(queue);
    magma_queue_destroy(queue);
    cudaStreamDestroy(stream);
    REQUIRE_SUCCESS(DRIVER(cuGreenCtxDestroy)(context));
}

void in_context_of(magma_queue_t queue, const std::function<void()>& body) {
    CUcontext context = nullptr;
    REQUIRE_SUCCESS(cuda::driver().cuStreamGetCtx(magma_queue_get_cuda_stream(queue), &context));
    REQUIRE_SUCCESS(DRIVER(cuCtxPushCurrent)(context));
    body();
    REQUIRE_SUCCESS(DRIVER(cuCtxPopCurrent)(&context));
}

void in_a_new_context(const std::function<void()>& body) {
    using Create = CUresult (*)(CUcontext*, unsigned, CUdevice);
    CUcontext context = nullptr;
    CUcontext after = nullptr;
    REQUIRE_SUCCESS(
        reinterpret_cast<Create>(cuda::find_in_driver("cuCtxCreate_v2"))(&context, 0, 0));
    body();
    cuda::driver().cuCtxGetCurrent(&after);
    BOOST_TEST(after == context);
    REQUIRE_SUCCESS(DRIVER(cuCtxDestroy)(context));
}

bool returns_while_blocked(magma_queue_t queue, const std::function<void()>& enqueue) {
    // Work that lasts until it is released needs no guess at what "long" is.
    struct Gate {
        std::promise<void> release;
        std::future<void> released = release.get_future();
        bool gave_up = false;
    } gate;
    const auto hold = [](void* data) {
        auto& held = *static_cast<Gate*>(data);
        held.gave_up =
            held.released.wait_for(std::chrono::seconds(5)) == std::future_status::timeout;
    };
    BOOST_TEST_REQUIRE(cudaLaunchHostFunc(magma_queue_get_cuda_stream(queue), hold, &gate) ==
                       cudaSuccess);
    enqueue();
    gate.release.set_value();
    magma_queue_sync(queue);
    return !gate.gave_up;
}

#else

namespace {

void refuse() {
    BOOST_FAIL("the tests on a GPU need CUDA 12.4 or later");
}

}  // namespace

void with_graph(magma_queue_t /*queue*/, const std::function<void()>& /*enqueue*/,
                const std::function<void(const std::function<void()>&)>& /*use*/) {
    refuse();
}

void run_as_conditional_body(magma_queue_t /*queue*/, const std::function<void()>& /*enqueue*/) {
    refuse();
}

void beside_other_cuda_code(const std::function<void()>& /*call*/) {
    refuse();
}

void with_green_queue(const std::function<void(magma_queue_t)>& /*use*/) {
    refuse();
}

void in_context_of(magma_queue_t /*queue*/, const std::function<void()>& /*body*/) {
    refuse();
}

void in_a_new_context(const std::function<void()>& /*body*/) {
    refuse();
}

bool returns_while_blocked(magma_queue_t /*queue*/, const std::function<void()>& /*enqueue*/) {
    refuse();
    return false;
}

#endif

}  // namespace tephra::test::gpu
