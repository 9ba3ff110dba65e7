#include "runtime/core/backend.hpp"

#include <pthread.h>

#include <utility>

#include "runtime/core/environment.hpp"
#include "runtime/core/error.hpp"
#include "runtime/cpu/backend.hpp"

namespace tephra {
namespace {

/// Set in a forked child, while that has one thread.
constinit bool accelerator_is_the_parents = false;

Backend& choose_backend() {
    const auto wanted = environment::word("TEPHRA_DEVICE");
    if (wanted == "cpu") return cpu_backend();
    if (wanted && wanted != accelerator_name()) {
        throw Error(MAGMA_ERR_ILLEGAL_VALUE, "TEPHRA_DEVICE is '" + *wanted + "' but must be " +
                                                 accelerator_name() + " or cpu");
    }
    try {
        auto accelerator = open_accelerator();
        if (!accelerator->survives_fork())
            pthread_atfork(nullptr, nullptr, [] { accelerator_is_the_parents = true; });
        return *accelerator.release();
    } catch (const Error& error) {
        if (error.code() == MAGMA_ERR_ILLEGAL_VALUE) throw;
        if (error.code() != MAGMA_ERR_NOT_FOUND) {
            throw Error(MAGMA_ERR_NOT_SUPPORTED, std::string("the GPU cannot be used. ") +
                                                     error.what() +
                                                     ". To use the CPU, set TEPHRA_DEVICE=cpu");
        }
        if (!wanted) return cpu_backend();
        throw Error(MAGMA_ERR_NOT_SUPPORTED,
                    "TEPHRA_DEVICE is " + *wanted + ", but " + error.what());
    }
}

[[noreturn, gnu::cold]] void refuse_forked_child() {
    throw Error(MAGMA_ERR_NOT_SUPPORTED,
                "this process was forked from one that had used the GPU, which a child cannot "
                "share. Fork before the first call, or start the child by exec");
}

}  // namespace

DeviceInfo within_limits(DeviceInfo gpu) {
    constexpr std::size_t least = std::size_t{64} << 10;  // sm_75's
    const auto limit = environment::bytes("TEPHRA_SHARED_MEMORY_LIMIT");
    if (limit && *limit < least)
        throw Error(MAGMA_ERR_ILLEGAL_VALUE, "TEPHRA_SHARED_MEMORY_LIMIT must be 64K or more");
    if (limit && std::cmp_less(*limit, gpu.shared_per_block))
        gpu.shared_per_block = static_cast<int>(*limit);
    return gpu;
}

Backend& default_backend() {
    static Backend& chosen = choose_backend();
    if (accelerator_is_the_parents) refuse_forked_child();
    return chosen;
}

Backend& cpu_backend() {
    static Backend& host = *new CpuBackend;
    return host;
}

}  // namespace tephra
