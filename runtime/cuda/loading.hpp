// Left to itself, CUDA loads each kernel at its first launch. That waits for the device, and if the
// device is full it fails for good. So all the kernels that a program links are loaded together,
// when it makes its first queue in a context. Loading a family at its first call would make that
// call wait for the work before it. The Python module links every kernel and must start quickly, so
// it accepts that wait.
#pragma once

namespace tephra {
struct DeviceInfo;
}

namespace tephra::cuda {

/// Puts a kernel on the list to load. Each is a static object.
struct LinkedKernel {
    explicit LinkedKernel(const void* function) noexcept;

    const void* function;
    const LinkedKernel* next;
};

/// Throws if a GPU is too old for any of our kernels.
void require_recent(const DeviceInfo& gpu);

/// Loads into the current context whatever is not there yet. If it has too little memory for that,
/// returns false, and a later call may succeed.
[[nodiscard]] bool load_kernels();

/// From now on, a launch loads its own kernel and no other.
void load_on_first_use();

/// Readies the context for a kernel's launch. Throws if it has too little memory for that.
void require_loaded(const void* kernel);

}  // namespace tephra::cuda
