#include "runtime/backend.hpp"

#include "runtime/cpu/backend.hpp"
#include "runtime/environment.hpp"
#include "runtime/error.hpp"

namespace tephra {
namespace {

std::unique_ptr<Backend> choose_backend() {
    const auto wanted = environment::word("TEPHRA_DEVICE");
    if (wanted == "cpu") return std::make_unique<CpuBackend>();
    if (wanted && wanted != accelerator_name()) {
        throw Error(MAGMA_ERR_ILLEGAL_VALUE, "TEPHRA_DEVICE is '" + *wanted + "' but must be " +
                                                 accelerator_name() + " or cpu");
    }
    try {
        return open_accelerator();
    } catch (const Error& error) {
        if (!wanted) return std::make_unique<CpuBackend>();
        throw Error(MAGMA_ERR_NOT_SUPPORTED,
                    "TEPHRA_DEVICE is " + *wanted + ", but " + error.what());
    }
}

}  // namespace

Backend& backend() {
    static Backend& chosen = *choose_backend().release();
    return chosen;
}

}  // namespace tephra
