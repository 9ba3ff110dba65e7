// A user's scalar types, and the building blocks' own.
#pragma once

#include <cstring>
#include <type_traits>

#include "runtime/scalar.hpp"

namespace tephra::in_kernel {

// The type of one part of a complex number that is like std::complex, or like cuDoubleComplex.

template <class T, class Part = typename T::value_type>
TEPHRA_HOST_DEVICE Part part_of(const T* /*number*/, int /*preferred*/);
template <class T, class Part = decltype(T::y)>
TEPHRA_HOST_DEVICE Part part_of(const T* /*number*/, long /*preferred*/);
TEPHRA_HOST_DEVICE char part_of(const void* /*number*/, double /*preferred*/) {
    return 0;
}

template <class T>
struct ScalarTraits {
    using Part = decltype(part_of(static_cast<const T*>(nullptr), 0));
    static constexpr bool real = std::is_same_v<T, float> || std::is_same_v<T, double>;
    static constexpr bool complex = (std::is_same_v<Part, float> || std::is_same_v<Part, double>) &&
                                    sizeof(T) == 2 * sizeof(Part);
    static_assert(real || complex,
                  "tephra.cuh takes float, double, and complex types of those such as "
                  "cuDoubleComplex, cuda::std::complex and thrust::complex");

    using Complex = std::conditional_t<sizeof(T) == 8, magmaFloatComplex, magmaDoubleComplex>;
    using Own = std::conditional_t<complex, Complex, T>;
};

template <class T>
using OwnScalar = typename ScalarTraits<T>::Own;

/// By value: from memory, nvcc's memcpy would load a byte at a time.
template <class T>
TEPHRA_HOST_DEVICE OwnScalar<T> to_own(T value) {
    OwnScalar<T> own;
    memcpy(&own, &value, sizeof(T));
    return own;
}

template <class T>
TEPHRA_HOST_DEVICE T from_own(OwnScalar<T> own) {
    if constexpr (ScalarTraits<T>::complex) {
        return T{own.x, own.y};
    } else {
        return own;
    }
}

}  // namespace tephra::in_kernel
