// The shuffles of device.hpp for a real or complex scalar, with no loop over its words. In a kernel
// with thousands of shuffles, those loops take nvcc ten times as long. A loop that stays rolled
// also sends its words through local memory.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/scalar.hpp"

namespace tephra::device {

template <int Lanes, class T>
TEPHRA_DEVICE T shuffle_scalar_within(T value, int source) {
#ifdef __CUDACC__
    const auto move = [=](RealOf<T> part) { return __shfl_sync(all_lanes, part, source, Lanes); };
    return make_scalar<T>(move(real(value)), is_complex<T> ? move(imag(value)) : 0);
#else
    return shuffle_within<Lanes>(value, source);
#endif
}

template <class T>
TEPHRA_DEVICE T shuffle_scalar_xor(T value, int mask) {
#ifdef __CUDACC__
    const auto move = [=](RealOf<T> part) { return __shfl_xor_sync(all_lanes, part, mask); };
    return make_scalar<T>(move(real(value)), is_complex<T> ? move(imag(value)) : 0);
#else
    return shuffle_xor(value, mask);
#endif
}

}  // namespace tephra::device
