// What a member does in each call, in any scope.

#include "runtime/device/warp_size.hpp"
#include "test/in_kernel_kernels.hpp"
#include "test/support/kernel_header.hpp"

namespace tephra::z::in_kernel_testing {
namespace {

using namespace tephra::thread;  // its routines serve every scope

/// As std::complex is, it is aligned only as its parts are.
struct LooseComplex {
    Real x, y;
};
using Loose = std::conditional_t<is_complex<Scalar>, LooseComplex, Scalar>;

struct InRegisters {
    template <class Operand>
    TEPHRA_HOST_DEVICE Operand make(int /*rows*/, int /*cols*/) {
        return {};
    }
};

template <class T>
struct InThread : InRegisters {
    using Entry = T;
    template <int Rows, int Cols>
    using Matrix = thread::Matrix<T, Rows, Cols>;
    template <int Order>
    using Lower = thread::Lower<T, Order>;
    template <int Order>
    using Pivots = thread::Pivots<Order>;

    template <class Factor>
    TEPHRA_HOST_DEVICE int factor(Factor call) {
        return call();
    }
};

template <class Where, int N>
struct Member {
    using T = Where::Entry;
    template <int Rows, int Cols>
    using Matrix = Where::template Matrix<Rows, Cols>;
    using Lower = Where::template Lower<N>;
    using Pivots = Where::template Pivots<N>;

    Task task;
    Index b;
    bool stores;
    Where where;

    [[nodiscard]] TEPHRA_HOST_DEVICE T* operand(int which) const {
        return reinterpret_cast<T*>(task.operands) + (3 * b + which) * task.ld * task.ld;
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Layout layout() const {
        return task.row_major ? Layout::row_major : Layout::column_major;
    }

    static TEPHRA_HOST_DEVICE T entry(Scalar value) {
        T same;
        memcpy(&same, &value, sizeof(T));
        return same;
    }

    /// A size of N stands for the task's order.
    template <class Operand>
    TEPHRA_HOST_DEVICE Operand loaded(int which) {
        const auto size = [&](int most) { return most == N ? task.n : most; };
        return loaded<Operand>(which, size(Operand::most_rows), size(Operand::most_cols));
    }

    template <class Operand>
    TEPHRA_HOST_DEVICE Operand loaded(int which, int rows, int cols) {
        auto X = where.template make<Operand>(rows, cols);
        load(X, operand(which), task.ld, layout());
        return X;
    }

    template <class Operand>
    TEPHRA_HOST_DEVICE void save(const Operand& X, int which) const {
        if (stores) store(X, operand(which), task.ld, layout());
    }

    TEPHRA_HOST_DEVICE int lu() {
        auto A = loaded<Matrix<N, N>>(0);
        auto B = loaded<Matrix<N, nrhs>>(1);
        auto pivots = where.template make<Pivots>(task.n, 1);
        const int info = where.factor([&](auto&... workspace) {
            return task.call == Call::gesv ? gesv(A, pivots, B, workspace...)
                                           : gesv_nopiv(A, B, workspace...);
        });
        if (stores && task.call == Call::gesv) store(pivots, task.pivots + b * task.ld);
        save(A, 0);
        save(B, 1);
        return info;
    }

    TEPHRA_HOST_DEVICE int cholesky() {
        const Uplo uplo = task.upper ? Uplo::upper : Uplo::lower;
        auto A = where.template make<Lower>(task.n, task.n);
        if (const int bad = load(A, operand(0), task.ld, uplo, layout()); bad != 0) return bad;
        auto B = loaded<Matrix<N, nrhs>>(1);
        const int info = where.factor([&](auto&... workspace) { return posv(A, B, workspace...); });
        if (stores) store(A, operand(0), task.ld, uplo, layout());
        save(B, 1);
        return info;
    }

    template <int Columns>
    TEPHRA_HOST_DEVICE int given_factors() {
        const auto A = loaded<Matrix<N, N>>(0);
        [[maybe_unused]] auto before_B = where;
        auto B = loaded<Matrix<N, Columns>>(1);
        if constexpr (Columns == 1 && N > device::warp_size) {
            // A block's solve for no columns must leave their storage alone, which is B's.
            auto none = before_B.template make<Matrix<N, 1>>(task.n, 0);
            trsm<Side::left, Uplo::lower, Op::none, Diag::unit>(entry(MAGMA_Z_ONE), A, none);
        }
        auto pivots = where.template make<Pivots>(task.n, 1);
        const int bad = load(pivots, task.pivots + b * task.ld);
        if (task.form == 0) getrs(A, pivots, B);
        if (task.form == 2) getrs<Op::adjoint>(A, pivots, B);
        if constexpr (Columns > 1) {
            if (task.form == 1) getrs<Op::transpose>(A, pivots, B);
            if (task.form == 3) getrs_nopiv<Op::adjoint>(A, B);
        }
        save(B, 1);
        return bad;
    }

    template <int Form = 0>
    TEPHRA_HOST_DEVICE int triangular(const Matrix<N, N>& A) {
        if constexpr (Form + 1 < trsm_forms) {
            if (task.form > Form) return triangular<Form + 1>(A);
        }
        auto B = loaded<std::conditional_t<Form % 2 == 0, Matrix<N, nrhs>, Matrix<nrhs, N>>>(1);
        const int info =
            trsm<Side{Form % 2}, Uplo{Form / 2 % 2}, Op{Form / 4}, Diag{has_unit_diagonal(Form)}>(
                entry(task.alpha), A, B);
        save(B, 1);
        return info;
    }

    template <Op OpA, Op OpB, class Left, class Right, class Result>
    TEPHRA_HOST_DEVICE int product() {
        const auto A = loaded<Left>(0);
        const auto B = loaded<Right>(1);
        auto C = loaded<Result>(2);
        int info = 0;
        if constexpr (Right::most_cols == 1) {
            info = gemv<OpA>(entry(task.alpha), A, B, entry(task.beta), C);
        } else {
            info = gemm<OpA, OpB>(entry(task.alpha), A, B, entry(task.beta), C);
        }
        save(C, 2);
        return info;
    }

    TEPHRA_HOST_DEVICE int products() {
        using Tall = Matrix<N, nrhs>;
        using Wide = Matrix<nrhs, N>;
        if (task.form == 0) return product<Op::none, Op::none, Matrix<N, N>, Tall, Tall>();
        if (task.form == 1) return product<Op::adjoint, Op::transpose, Tall, Matrix<N, N>, Wide>();
        if (task.form == 2) return product<Op::none, Op::adjoint, Tall, Tall, Lower>();
        return product<Op::transpose, Op::none, Wide, Matrix<nrhs, 1>, Matrix<N, 1>>();
    }

    /// geqrf, and then unmqr.
    template <int Form>
    TEPHRA_HOST_DEVICE int qr() {
        constexpr Sides most = qr_sides(Call::geqrf, Form, N);
        const Sides sides = qr_sides(Call::geqrf, Form, task.n);
        auto A = loaded<Matrix<N, most.cols>>(0, sides.rows, sides.cols);
        auto B = loaded<Matrix<N, nrhs>>(1, sides.rows, nrhs);
        auto taus =
            where.template make<Matrix<lesser(N, most.cols), 1>>(lesser(sides.rows, sides.cols), 1);
        if (const int bad = geqrf(A, taus); bad != 0) return bad;
        const int info = task.adjoint ? unmqr<Op::adjoint>(A, taus, B) : unmqr(A, taus, B);
        save(A, 0);
        save(B, 1);
        save(taus, 2);
        return info;
    }

    template <int Form>
    TEPHRA_HOST_DEVICE int least_squares() {
        constexpr Sides most = qr_sides(Call::gels, Form, N);
        const Sides sides = qr_sides(Call::gels, Form, task.n);
        auto A = loaded<Matrix<most.rows, most.cols>>(0, sides.rows, sides.cols);
        auto B = loaded<Matrix<N, nrhs>>(1, greater(sides.rows, sides.cols), nrhs);
        const int info = gels(A, B);
        save(A, 0);
        save(B, 1);
        return info;
    }

    TEPHRA_HOST_DEVICE int least_squares_of_any_form() {
        if (task.form == 0) return least_squares<0>();
        return task.form == 1 ? least_squares<1>() : least_squares<2>();
    }

    template <bool EveryCall>
    TEPHRA_HOST_DEVICE int call() {
        if constexpr (EveryCall) {
            if (task.call == Call::getrs)
                return task.vector ? given_factors<1>() : given_factors<nrhs>();
            if (task.call == Call::trsm) return triangular(loaded<Matrix<N, N>>(0));
            if (task.call == Call::gemm) return products();
            if (task.call == Call::gels) return least_squares_of_any_form();
            if (task.call == Call::geqrf && task.form > 0)
                return task.form == 1 ? qr<1>() : qr<2>();
        }
        if (task.call == Call::geqrf) return qr<0>();
        return task.call == Call::posv ? cholesky() : lu();
    }
};

//% include "in_kernel/launches.cuh"

}  // namespace

std::vector<Place> places() {
    return {
        in_thread<Scalar, 1, false>(),
        in_thread<Loose, 4, true>(),
        in_thread<Scalar, 8, false>(),
#ifdef TEPHRA_TEST_HAS_KERNELS
        in_warp<Scalar, 1, 4, false>(),
        in_warp<Loose, 5, 8, true>(),
        in_warp<Scalar, precision == 'd' ? 32 : 17, 32, false>(),
        in_block<Loose, 41, true>(),
        in_block<Scalar, precision == 'd' ? 131 : 70, false>(),
#endif
    };
}

}  // namespace tephra::z::in_kernel_testing
