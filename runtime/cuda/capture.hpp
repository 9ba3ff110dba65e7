#pragma once

#include "runtime/cuda/check.hpp"

namespace tephra::cuda {

/// While it lives, this thread may make the calls that a graph capture would otherwise forbid.
class RelaxedCapture {
public:
    RelaxedCapture() { check(cudaThreadExchangeStreamCaptureMode(&mode_)); }
    ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
    RelaxedCapture(const RelaxedCapture&) = delete;
    RelaxedCapture& operator=(const RelaxedCapture&) = delete;

private:
    cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace tephra::cuda
