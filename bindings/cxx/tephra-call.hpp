// How tephra.hpp calls a C routine: std::complex becomes C's type, and an error an exception.
#pragma once

#include <complex>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "tephra-support.h"

// The inline namespace keeps these names apart from those inside the library.
#define TEPHRA_BEGIN_NAMESPACE \
    namespace tephra {         \
    inline namespace api {
#define TEPHRA_END_NAMESPACE \
    }                        \
    }

TEPHRA_BEGIN_NAMESPACE

/// A bad argument, a lack of memory, or a failure of the device. A singular or indefinite matrix is
/// none of those: it shows in `info`, or is a NumericalError.
class Error : public std::runtime_error {
public:
    Error(int code, const std::string& message) : std::runtime_error(message), code_(code) {}

    /// Minus the position of a C routine's bad argument, or a MAGMA_ERR code.
    [[nodiscard]] int code() const noexcept { return code_; }

private:
    int code_;
};

namespace detail {

template <class T>
struct InC {
    using Type = T;
};
template <>
struct InC<std::complex<float>> {
    using Type = magmaFloatComplex;
};
template <>
struct InC<std::complex<double>> {
    using Type = magmaDoubleComplex;
};
template <class T>
struct InC<const T> {
    using Type = const typename InC<T>::Type;
};
template <class T>
struct InC<T*> {
    using Type = typename InC<T>::Type*;
};

template <class T>
auto to_c(T* pointer) {
    return reinterpret_cast<typename InC<T*>::Type>(pointer);
}

template <class Real>
typename InC<std::complex<Real>>::Type to_c(std::complex<Real> value) {
    return {value.real(), value.imag()};
}

template <class Complex>
auto from_c(Complex value) {
    return std::complex<decltype(value.x)>(value.x, value.y);
}

/// Admits an overload for one precision.
template <class T, class Precision>
using If = std::enable_if_t<std::is_same_v<T, Precision>, int>;

/// Takes this thread's errors while it lives.
class Catcher {
public:
    Catcher() noexcept : outer_(tephra_catch_errors(&error_)) { error_.code = MAGMA_SUCCESS; }
    ~Catcher() { tephra_catch_errors(outer_); }
    Catcher(const Catcher&) = delete;
    Catcher& operator=(const Catcher&) = delete;

    void throw_if_caught() const {
        if (error_.code != MAGMA_SUCCESS) throw Error(error_.code, error_.message);
    }

private:
    tephra_error_t error_;
    tephra_error_t* outer_;
};

/// Returns call(), or throws what that reports.
template <class Call>
auto checked(Call call) {
    Catcher catcher;  // NOLINT(misc-const-correctness): the library writes to it
    if constexpr (std::is_void_v<decltype(call())>) {
        call();
        catcher.throw_if_caught();
    } else {
        const auto result = call();
        catcher.throw_if_caught();
        return result;
    }
}

/// For the checks that a C routine cannot make.
inline void require(bool holds, const char* routine, const char* cause) {
    if (holds) return;
    throw Error(MAGMA_ERR_ILLEGAL_VALUE, std::string("tephra: ") + routine + ": " + cause);
}

}  // namespace detail

TEPHRA_END_NAMESPACE
