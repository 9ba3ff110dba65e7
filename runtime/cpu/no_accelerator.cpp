// Stands in for the cuda back end in a build without it.

#include "runtime/core/backend.hpp"
#include "runtime/core/error.hpp"

namespace tephra {

std::unique_ptr<Backend> open_accelerator() {
    throw Error(MAGMA_ERR_NOT_FOUND, "this Tephra was built without CUDA");
}

const char* accelerator_name() {
    return "cuda";
}

}  // namespace tephra
