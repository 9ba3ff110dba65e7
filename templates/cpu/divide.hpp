#pragma once

#include "templates/device/pivot.hpp"

namespace tephra::cpu {

/// Divides by any pivot: by its reciprocal if it is moderate, and the slow, safe way if not.
template <class T>
class Divisor {
public:
    explicit Divisor(T pivot)
        : pivot_(pivot), moderate_(is_moderate(pivot)), inverse_(inverse(pivot)) {}

    T operator()(T entry) const {
        return moderate_ ? multiplier_from(entry * inverse_, entry, pivot_)
                         : multiplier_by_division(entry, pivot_);
    }

private:
    static T inverse(T pivot) {
        if constexpr (is_complex<T>) {
            return conj(pivot) / (pivot.x * pivot.x + pivot.y * pivot.y);
        } else {
            return 1 / pivot;
        }
    }

    T pivot_;
    bool moderate_;
    T inverse_;
};

}  // namespace tephra::cpu
