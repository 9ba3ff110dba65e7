// LU for operands in either layout, and the fused forms.

#include "generated/getrf_into.hpp"
#include "test/support/residuals.hpp"

//% include "common/batch_problem.hpp"
//% include "common/into_problem.hpp"

namespace tephra::z::timed {
namespace {

class LuInto : public IntoProblem {
protected:
    LuInto(Size size, const Context& context, bool solves) : IntoProblem(size, context, solves) {
        flops = flops_per_fma * factoring_fmas(m_, n_) * count_;
    }

    void factor(const LaidOutMatrices& LU) const {
        tephra_zgetrf_batched_into(m_, n_, A_.first(), A_.layout(), LU.first(), LU.layout(),
                                   pivots_.data(), steps_, info_.data(), count_, queue_);
    }

    [[nodiscard]] bool is_solved(Index b) const {
        return solve_ratio(MagmaNoTrans, A_.member(b), B_.member(b), X_.member(b)) < ratio_limit;
    }

    int steps_ = std::min(m_, n_);
    DeviceArray<int> pivots_{info_.size() * steps_};
};

struct GetrfInto : LuInto {
    GetrfInto(Size size, const Context& context) : LuInto(size, context, false) {
        tephra = [this] { factor(X_); };
    }

    [[nodiscard]] bool member_is_correct(Index b) const override {
        return factors_are_right(A_.member(b), X_.member(b),
                                 pivots_.download(b * steps_, steps_, queue_));
    }
};

class GetrsInto : public LuInto {
public:
    GetrsInto(Size size, const Context& context) : LuInto(size, context, true) {
        factor(LU_);
        tephra = [this] {
            tephra_zgetrs_batched_into(MagmaNoTrans, n_, size_.nrhs, LU_.first(), LU_.layout(),
                                       pivots_.data(), n_, B_.first(), B_.layout(), X_.first(),
                                       X_.layout(), count_, queue_);
        };
        flops = flops_per_fma * n_ * n_ * size.nrhs * count_;
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override { return is_solved(b); }

    LaidOutMatrices LU_{n_, n_, size_, queue_};
};

struct GesvFused : LuInto {
    GesvFused(Size size, const Context& context) : LuInto(size, context, true) {
        tephra = [this] {
            tephra_zgesv_batched_fused(n_, size_.nrhs, A_.first(), A_.layout(), B_.first(),
                                       B_.layout(), X_.first(), X_.layout(), info_.data(), count_,
                                       queue_);
        };
        flops += flops_per_fma * n_ * n_ * size.nrhs * count_;
    }

    [[nodiscard]] bool member_is_correct(Index b) const override { return is_solved(b); }
};

struct GetriFused : LuInto {
    GetriFused(Size size, const Context& context) : LuInto(size, context, false) {
        tephra = [this] {
            tephra_zgetri_batched_fused(n_, A_.first(), A_.layout(), X_.first(), X_.layout(),
                                        info_.data(), count_, queue_);
        };
        flops *= 3;
    }

    [[nodiscard]] bool member_is_correct(Index b) const override {
        return inverse_ratio(A_.member(b), X_.member(b), step(n_)) < ratio_limit;
    }
};

/// X holds the factors that it is checked against.
class GedetFused : public LuInto {
public:
    GedetFused(Size size, const Context& context) : LuInto(size, context, false) {
        factor(X_);
        tephra = [this] {
            tephra_zgedet_batched_fused(n_, A_.first(), A_.layout(), signs_.data(),
                                        logarithms_.data(), info_.data(), count_, queue_);
        };
        bytes = A_.stored.bytes();
    }

    void restore() override {
        magma_memset_async(logarithms_.data(), -1, logarithms_.size() * sizeof(Real), queue_);
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Dense<Scalar> LU = X_.member(b);
        long double error = logarithms_.download(b, 1, queue_)[0];
        for (int k = 0; k < n_; ++k) error -= std::log(modulus(widen_scalar(LU(k, k))));
        return std::abs(error) <
               ratio_limit * n_ * std::sqrt(n_) * std::numeric_limits<Real>::epsilon();
    }

    DeviceArray<Scalar> signs_{info_.size()};
    DeviceArray<Real> logarithms_{info_.size()};
};

const int as_in_lu = Benchmark{}.largest_batch;

const Registration getrf_rows(laid_out_rows<GetrfInto>("getrf_into", as_in_lu));

//% for name, problem, shape in [("getrs_into", "GetrsInto", "solves"), ("gesv_fused", "GesvFused", "solves"), ("getri_fused", "GetriFused", "square"), ("gedet_fused", "GedetFused", "square")]
const Registration $name$_rows([] {
    Benchmark rows = laid_out_rows<$problem$>("$name$", as_in_lu);
    rows.$shape$ = true;
    //% if name != "getrs_into"
    rows.parameters = {&getrf::fused_variant, &getrf::inverse_variant};
    //% endif
    return rows;
}());

//% endfor
}  // namespace
}  // namespace tephra::z::timed
