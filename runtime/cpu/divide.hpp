#pragma once

#include "runtime/scalar.hpp"

namespace tephra::cpu {

/// Divides by any pivot: by its reciprocal if it is moderate, and the slow, safe way if not.
template <class T>
class Divisor {
public:
    explicit Divisor(T pivot)
        : moderate_(is_moderate(pivot)), factor_(moderate_ ? inverse(pivot) : pivot) {}

    T operator()(T entry) const { return moderate_ ? entry * factor_ : entry / factor_; }

private:
    static T inverse(T pivot) {
        if constexpr (is_complex<T>) {
            return conj(pivot) / (pivot.x * pivot.x + pivot.y * pivot.y);
        } else {
            return 1 / pivot;
        }
    }

    bool moderate_;
    T factor_;
};

}  // namespace tephra::cpu
