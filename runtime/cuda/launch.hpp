// The part of a launch that is the same for every kernel, and so is compiled once.
#pragma once

#include <array>
#include <type_traits>

#include "runtime/device/launch.hpp"

struct CUfunc_st;

namespace tephra::cuda {

/// What a thread has learnt of a kernel in the context where it last used it. With this a launch
/// goes straight to the driver, where the runtime would look the kernel up each time.
struct LoadedKernel {
    unsigned long long context_id;
    CUfunc_st* function;
    bool is_for_sm_90;  ///< or later: only such code has clusters, and a DependentLaunch that waits
    bool has_all_shared_memory;
};

struct Kernel {
    const void* symbol;
    LoadedKernel* loaded;
};

/// `arguments` has the address of a value for each of its parameters.
void launch(const Kernel& kernel, const Queue& queue, const device::Launch& shape,
            void** arguments);

/// The same with the values, which take the types of that signature.
template <class... Parameters>
void launch_as(void (* /*signature*/)(Parameters...), const Kernel& kernel, const Queue& queue,
               const device::Launch& shape, std::type_identity_t<Parameters>... arguments) {
    void* addresses[] = {&arguments..., nullptr};
    launch(kernel, queue, shape, addresses);
}

/// One thread's last few answers about one kernel. A call may launch twenty kernels, and asking
/// CUDA is not free.
class OccupancyCache {
public:
    int resident_blocks(const Kernel& kernel, const Queue& queue, const device::Launch& shape);

private:
    struct Answer {
        int device;
        int threads;
        std::size_t shared_bytes;
        Index cluster;
        int count;  ///< of blocks on a multiprocessor, or of clusters
    };

    std::array<Answer, 64> answers_;
    std::size_t asked_;
};

}  // namespace tephra::cuda
