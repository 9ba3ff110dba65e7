#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

#include "magma_v2.h"

namespace tephra::bench {

/// A MAGMA shared library, loaded so that its names and Tephra's never meet.
class MagmaPeer {
public:
    explicit MagmaPeer(const std::string& path)
        : library_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND)) {
        if (library_ == nullptr)
            throw std::runtime_error(std::string("cannot load MAGMA: ") + dlerror());
        const auto init = twin("magma_init", magma_init);
        const auto create_queue = twin("magma_queue_create_internal", magma_queue_create_internal);
        if (init == nullptr || create_queue == nullptr)
            throw std::runtime_error(path + " is no MAGMA library");
        if (init() != MAGMA_SUCCESS) throw std::runtime_error("MAGMA does not start");
        create_queue(0, &queue_, TEPHRA_CALLER);
    }

    /// MAGMA's function of this name, which has the type of ours; or null, in a release that
    /// lacks it.
    template <class Function>
    Function* twin(const char* name, Function* /*ours*/) const {
        return reinterpret_cast<Function*>(dlsym(library_, name));
    }

    [[nodiscard]] magma_queue_t queue() const { return queue_; }

private:
    void* library_;
    magma_queue_t queue_ = nullptr;
};

}  // namespace tephra::bench
