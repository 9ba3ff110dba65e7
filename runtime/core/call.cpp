#include "runtime/core/call.hpp"

#include "magma_config.h"

// Some distributions package NVTX apart from the toolkit.
#if defined(MAGMA_HAVE_CUDA) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define TEPHRA_HAVE_NVTX
#endif

namespace tephra {
namespace {

constinit thread_local const char* running_routine = nullptr;
constinit thread_local RunningCall* innermost = nullptr;
constinit thread_local unsigned long calls_so_far = 0;

#ifdef TEPHRA_HAVE_NVTX
nvtxDomainHandle_t domain() {
    static auto* const handle = nvtxDomainCreateA("Tephra");
    return handle;
}

void open_range(const char* name) {
    nvtxEventAttributes_t range{};
    range.version = NVTX_VERSION;
    range.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    range.messageType = NVTX_MESSAGE_TYPE_ASCII;
    range.message.ascii = name;
    nvtxDomainRangePushEx(domain(), &range);
}

void close_range() {
    nvtxDomainRangePop(domain());
}
#else
void open_range(const char* /*name*/) {}
void close_range() {}
#endif

}  // namespace

RunningCall::RunningCall(const char* routine) noexcept : outer_(innermost) {
    innermost = this;
    if (outer_ != nullptr) return;
    running_routine = routine;
    ++calls_so_far;
    open_range(routine);
}

RunningCall::~RunningCall() {
    innermost = outer_;
    if (outer_ != nullptr) return;
    close_range();
    running_routine = nullptr;
}

void RunningCall::fail(int code) noexcept {
    if (innermost != nullptr && innermost->failure_ == 0) innermost->failure_ = code;
}

const char* RunningCall::routine() {
    return running_routine != nullptr ? running_routine : "(no call)";
}

unsigned long RunningCall::number() {
    return calls_so_far;
}

}  // namespace tephra
