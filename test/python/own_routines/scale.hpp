#pragma once

template <class Real>
Real scale(Real x, int factor) {
    return x * static_cast<Real>(factor);
}
