// Scales a matrix for a Cholesky factorisation whose products take halves.
//
// Row i of L is no longer than sqrt(A(i, i)). So if rows and columns are scaled until each of those
// roots is just within half precision's range, no entry can overflow, and those that underflow are
// too small beside their row to matter. The scales are powers of two, and change no digit.

//% precisions s, c
//% output interface "kernels"
#include "generated/potrf_kernels.hpp"

namespace tephra::z::potrf {

// Actions for runtime/core/entrywise.hpp.

/// Brings the root of a diagonal entry to between 2^13 and 2^14. That leaves two binades for
/// rounding errors, and the failures that overflow are in rows whose minors are not positive.
struct ChooseScale {
    View A;
    float* scales;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index /*j*/) const {
        const float entry = real(A(i, i));
        const bool usable = entry > 0 && std::isfinite(entry);
        scales[i] = usable ? std::ldexp(1.0F, 13 - std::ilogb(std::sqrt(entry))) : 1;
    }
};

struct Scale {
    View A;
    const float* scales;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index j) const {
        A(i, j) = A(i, j) * scales[i] * scales[j];
    }
};

/// A row of the factor has its scale once. A pivot that failed is no root, and has it twice.
struct Unscale {
    View L;
    const float* scales;
    int info;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index j) const {
        const Scalar entry = L(i, j) / scales[i];
        L(i, j) = i == j && i + 1 == info ? entry / scales[i] : entry;
    }
};

}  // namespace tephra::z::potrf

//% output interface
#include "generated/potrf.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra::z::potrf {

/// Its products meet a factor whose entries are all within half precision's range.
class ScaledMultiplier : public Multiplier {
public:
    ScaledMultiplier(int n, const Queue& queue) : scales_(n, queue) {}

    /// As potrf::factor.
    [[nodiscard]] int factor(const Task& task, const Queue& queue) const;

    /// As potrf::enqueue, but a pivot that fails is left with a scale.
    void enqueue(const Task& task, int* info, const Queue& queue) const;

    void start(const Task& task, const Queue& queue) const final;

protected:
    /// In halves. Tensor cores want columns that start on 16 bytes, and caches more.
    static constexpr int alignment = 64;

private:
    void unscale(const Task& task, int info, const Queue& queue) const;

    Scratch<float> scales_;
};

}  // namespace tephra::z::potrf

//% output kernels "entries"
#include "generated/potrf_scaled_kernels.hpp"
#include "runtime/device/entrywise.hpp"

TEPHRA_ENTRYWISE(tephra::z::potrf::ChooseScale);
TEPHRA_ENTRYWISE(tephra::z::potrf::Scale);
TEPHRA_ENTRYWISE(tephra::z::potrf::Unscale);

//% output host
#include "generated/potrf_scaled.hpp"
#include "generated/potrf_scaled_kernels.hpp"
#include "runtime/core/entrywise.hpp"

namespace tephra::z::potrf {

void ScaledMultiplier::start(const Task& task, const Queue& queue) const {
    entrywise({task.n, 1}, ChooseScale{task.A, scales_.data()}, queue);
    entrywise(Entries::lower_triangle(task.n, task.A.transposed), Scale{task.A, scales_.data()},
              queue);
}

void ScaledMultiplier::unscale(const Task& task, int info, const Queue& queue) const {
    entrywise(Entries::lower_triangle(task.n, task.A.transposed),
              Unscale{task.A, scales_.data(), info}, queue);
}

void ScaledMultiplier::enqueue(const Task& task, int* info, const Queue& queue) const {
    potrf::enqueue(task, info, queue, *this);
    unscale(task, 0, queue);
}

int ScaledMultiplier::factor(const Task& task, const Queue& queue) const {
    const int info = potrf::factor(task, queue, *this);
    unscale(task, info, queue);
    backend().synchronize(queue.stream);
    return info;
}

}  // namespace tephra::z::potrf
