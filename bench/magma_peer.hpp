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
        if (twin("magma_init", magma_init)() != MAGMA_SUCCESS)
            throw std::runtime_error("MAGMA does not start");
        twin("magma_queue_create_internal", magma_queue_create_internal)(0, &queue_, TEPHRA_CALLER);
    }

    /// MAGMA's function of this name, which has the type of ours.
    template <class Function>
    Function* twin(const char* name, Function* /*ours*/) const {
        void* symbol = dlsym(library_, name);
        if (symbol == nullptr)
            throw std::runtime_error(std::string("the MAGMA library has no ") + name);
        return reinterpret_cast<Function*>(symbol);
    }

    [[nodiscard]] magma_queue_t queue() const { return queue_; }

private:
    void* library_;
    magma_queue_t queue_ = nullptr;
};

}  // namespace tephra::bench
