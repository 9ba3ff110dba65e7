// The handlers through which XLA makes requests. Each has one attribute, an array of int32 with the
// operation and then its options, and `info` is its last result.
#pragma once

namespace tephra::python::xla {

struct CallFrame;

/// Each returns null, or an error of XLA's.
void* handle_on_cpu(CallFrame* frame) noexcept;
void* handle_on_gpu(CallFrame* frame) noexcept;

}  // namespace tephra::python::xla
