#include "test/support/gpu.hpp"

#include <boost/test/unit_test.hpp>
#include <chrono>
#include <future>

#ifdef MAGMA_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tephra::test::gpu {

#ifdef MAGMA_HAVE_CUDA

void with_graph(magma_queue_t queue, const std::function<void()>& enqueue,
                const std::function<void(const std::function<void()>&)>& use) {
    cudaStream_t stream = magma_queue_get_cuda_stream(queue);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    BOOST_TEST_REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    enqueue();
    BOOST_TEST_REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    BOOST_TEST_REQUIRE(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
    use([&] { BOOST_TEST(cudaGraphLaunch(executable, stream) == cudaSuccess); });
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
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

void with_graph(magma_queue_t /*queue*/, const std::function<void()>& /*enqueue*/,
                const std::function<void(const std::function<void()>&)>& /*use*/) {
    BOOST_FAIL("this build has no CUDA");
}

bool returns_while_blocked(magma_queue_t /*queue*/, const std::function<void()>& /*enqueue*/) {
    BOOST_FAIL("this build has no CUDA");
    return false;
}

#endif

}  // namespace tephra::test::gpu
