#pragma once

#include "runtime/cuda/check.hpp"

namespace tephra::cuda {

inline bool is_capturing(cudaStream_t stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream, &status));
    return status != cudaStreamCaptureStatusNone;
}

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
