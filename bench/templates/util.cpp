// The batched routines that go entry by entry, and determinants. Their floor is their only peer.

#include "generated/util_determinants.hpp"

//% include "common/batch_problem.hpp"

namespace tephra::z::timed {
namespace {

/// B is written, from A.
class MoveProblem : public BatchProblem {
public:
    void restore() override { B_.restore(); }

protected:
    MoveProblem(Size size, const Context& context, bool transposes = false)
        : BatchProblem(size, context),
          B_(transposes ? n_ : m_, transposes ? m_ : n_, ld_for(transposes ? n_ : m_), count_,
             queue_) {
        fill_random(A_.entries, queue_);
        vendor = nullptr;
        bytes = A_.bytes() + B_.bytes();
    }

    template <class Entry>
    [[nodiscard]] bool has_entries(Index b, const Entry& entry) const {
        return same_values(B_.member(b), Dense<Scalar>::tabulate(B_.rows, B_.cols, entry));
    }

    Matrices A_{m_, n_, size_.ld, count_, queue_};
    Overwritten B_;
};

struct Laset : MoveProblem {
    Laset(Size size, const Context& context) : MoveProblem(size, context) {
        set_routine("magmablas_zlaset_batched", magmablas_zlaset_batched, MagmaFull, m_, n_,
                    MAGMA_Z_HALF, MAGMA_Z_ONE, B_.pointers(), B_.ld, count_);
        set_strided(tephra_zlaset_batched_strided, MagmaFull, m_, n_, MAGMA_Z_HALF, MAGMA_Z_ONE,
                    B_[0], B_.ld, B_.stride(), count_);
        bytes = B_.bytes();
    }

    [[nodiscard]] bool member_is_correct(Index b) const override {
        return has_entries(b, [](int i, int j) { return i == j ? MAGMA_Z_ONE : MAGMA_Z_HALF; });
    }
};

struct Lacpy : MoveProblem {
    Lacpy(Size size, const Context& context) : MoveProblem(size, context) {
        set_routine("magmablas_zlacpy_batched", magmablas_zlacpy_batched, MagmaFull, m_, n_,
                    A_.pointers(), A_.ld, B_.pointers(), B_.ld, count_);
        set_strided(tephra_zlacpy_batched_strided, MagmaFull, m_, n_, A_[0], A_.ld, A_.stride(),
                    B_[0], B_.ld, B_.stride(), count_);
    }

    [[nodiscard]] bool member_is_correct(Index b) const override {
        return same_values(B_.member(b), A_.member(b));
    }
};

/// With an alpha whose products are exact.
struct Geadd : MoveProblem {
    Geadd(Size size, const Context& context) : MoveProblem(size, context) {
        set_routine("magmablas_zgeadd_batched", magmablas_zgeadd_batched, m_, n_, MAGMA_Z_HALF,
                    A_.pointers(), A_.ld, B_.pointers(), B_.ld, count_);
        set_strided(tephra_zgeadd_batched_strided, m_, n_, MAGMA_Z_HALF, A_[0], A_.ld, A_.stride(),
                    B_[0], B_.ld, B_.stride(), count_);
        bytes = A_.bytes() + B_.bytes(2);
    }

    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Dense<Scalar> A = A_.member(b);
        const Dense<Scalar> B = B_.before(b);
        return has_entries(b, [&](int i, int j) { return B(i, j) + A(i, j) * Real(0.5); });
    }
};

struct Transpose : MoveProblem {
    Transpose(Size size, const Context& context) : MoveProblem(size, context, true) {
        set_routine("magmablas_ztranspose_batched", magmablas_ztranspose_batched, m_, n_,
                    A_.pointers(), A_.ld, B_.pointers(), B_.ld, count_);
        set_strided(tephra_ztranspose_batched_strided, m_, n_, A_[0], A_.ld, A_.stride(), B_[0],
                    B_.ld, B_.stride(), count_);
    }

    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Dense<Scalar> A = A_.member(b);
        return has_entries(b, [&](int i, int j) { return A(j, i); });
    }
};

/// Of random factors, with no swaps.
class Gedet : public BatchProblem {
public:
    Gedet(Size size, const Context& context) : BatchProblem(size, context) {
        fill_random(A_.entries, queue_);
        std::vector<int> rows(pivots_.size());
        for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = static_cast<int>(k % n_) + 1;
        pivots_.upload(rows, queue_);
        magma_iset_pointer(pivots_array_.data(), pivots_.data(), n_, 0, 0, n_, count_, queue_);
        tephra = [this] {
            tephra_zgedet_batched(n_, A_.pointers(), A_.ld, pivots_array_.data(), signs_.data(),
                                  logarithms_.data(), count_, queue_);
        };
        set_strided(tephra_zgedet_batched_strided, n_, A_[0], A_.ld, A_.stride(), pivots_.data(),
                    n_, signs_.data(), logarithms_.data(), count_);
        vendor = nullptr;
        bytes = A_.bytes(1.0 / n_) +
                static_cast<double>(n_ * sizeof(int) + sizeof(Scalar) + sizeof(Real)) * count_;
    }

    void restore() override {
        magma_memset_async(logarithms_.data(), -1, logarithms_.size() * sizeof(Real), queue_);
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Dense<Scalar> A = A_.member(b);
        long double error = logarithms_.download(b, 1, queue_)[0];
        for (int k = 0; k < n_; ++k) error -= std::log(modulus(widen_scalar(A(k, k))));
        return std::abs(error) <
               ratio_limit * n_ * std::sqrt(n_) * std::numeric_limits<Real>::epsilon();
    }

    Matrices A_{n_, n_, size_.ld, count_, queue_};
    DeviceArray<Scalar> signs_{static_cast<std::size_t>(count_)};
    DeviceArray<Real> logarithms_{signs_.size()};
    DeviceArray<int> pivots_{signs_.size() * n_};
    DeviceArray<int*> pivots_array_{signs_.size()};
};

//% for name, problem in [("laset", "Laset"), ("lacpy", "Lacpy"), ("geadd", "Geadd"), ("transpose", "Transpose")]
const Registration $name$_rows([] {
    Benchmark rows = rows_of<$problem$>("$name$_batched", 256, {});
    rows.has_strided_form = true;
    return rows;
}());

//% endfor
const Registration gedet_rows([] {
    Benchmark rows = rows_of<Gedet>("gedet_batched", 256, {&determinants::lanes});
    rows.square = rows.has_strided_form = true;
    return rows;
}());

}  // namespace
}  // namespace tephra::z::timed
