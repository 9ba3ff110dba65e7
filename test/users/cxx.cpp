// tephra.hpp, as a user has it.

#include <functional>
#include <tephra.hpp>
#include <thread>

#include "batches.hpp"

namespace users {
namespace {

constexpr int n = 5;
constexpr int nrhs = 2;

/// On the device too.
template <class T>
struct Uploaded {
    Uploaded(const Matrices<T>& host, magma_queue_t queue)
        : buffer(host.entries, queue), batch(buffer, host.rows, host.cols, host.count) {}

    Buffer<T> buffer;
    Batch<T> batch;
};

/// A X = B, for a known X.
template <class T>
struct Systems {
    explicit Systems(const Matrices<T>& matrices) : A(matrices, queue), B(matrices * X, queue) {}

    void check_solved() { check_close(B.buffer.download(queue), X); }
    void check_info() { BOOST_TEST((info.download(queue) == std::vector(count, 0))); }

    tephra::Queue queue;
    Matrices<T> X = Matrices<T>::some(n, nrhs, count);
    Uploaded<T> A;
    Uploaded<T> B;
    Buffer<int> pivots{std::size_t{n} * count};
    Buffer<int> info{std::vector(count, -1), queue};
};

/// With a heavy entry in each column: on the diagonal, or where it calls for swaps.
template <class T>
Matrices<T> dominant(bool needs_swaps, int width = n) {
    const auto light = Matrices<T>::some(n, n, count);
    return Matrices<T>::of(n, n, count, [&](int i, int j, int b) {
        const int heavy = needs_swaps && (j ^ 1) < n ? j ^ 1 : j;
        return std::abs(i - j) > width ? T(0) : light(i, j, b) + T(i == heavy ? 40 : 0);
    });
}

template <class T>
Matrices<T> definite() {
    return dominant<T>(false) * dominant<T>(false).adjoint();
}

/// Room for the fill, and then one diagonal on either side.
template <class T>
Matrices<T> in_band_storage(const Matrices<T>& A) {
    return Matrices<T>::of(4, n, count, [&](int row, int j, int b) {
        const int i = j + row - 2;
        return row > 0 && i >= 0 && i < n ? A(i, j, b) : T(0);
    });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(cxx)

BOOST_AUTO_TEST_CASE_TEMPLATE(lu, T, Scalars) {
    Systems<T> at_once(dominant<T>(true));
    tephra::gesv(at_once.A.batch, at_once.pivots, at_once.B.batch, at_once.info, at_once.queue);
    at_once.check_solved();
    at_once.check_info();

    Systems<T> s(dominant<T>(true).adjoint());
    Uploaded<T> LU(dominant<T>(true), s.queue);
    tephra::getrf(LU.batch, s.pivots, s.info, s.queue);
    tephra::getrs(MagmaConjTrans, LU.batch, s.pivots, s.B.batch, s.queue);
    s.check_solved();
    s.check_info();

    tephra::getri(LU.batch, s.pivots, s.A.batch, s.queue);
    const Matrices<T> inverse{n, n, count, s.A.buffer.download(s.queue)};
    check_close((inverse * dominant<T>(true) * s.X).entries, s.X);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(lu_without_pivots, T, Scalars) {
    Systems<T> at_once(dominant<T>(false));
    tephra::gesv_nopiv(at_once.A.batch, at_once.B.batch, at_once.info, at_once.queue);
    at_once.check_solved();
    at_once.check_info();

    Systems<T> s(dominant<T>(false));
    tephra::getrf_nopiv(s.A.batch, s.info, s.queue);
    tephra::getrs_nopiv(MagmaNoTrans, s.A.batch, s.B.batch, s.queue);
    s.check_solved();
    s.check_info();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(band_lu, T, Scalars) {
    const Matrices<T> A = dominant<T>(true, 1);
    for (const bool at_once : {true, false}) {
        Systems<T> s(A);
        Uploaded<T> AB(in_band_storage(A), s.queue);
        if (at_once) {
            tephra::gbsv(1, 1, AB.batch, s.pivots, s.B.batch, s.info, s.queue);
        } else {
            tephra::gbtrf(1, 1, AB.batch, s.pivots, s.info, s.queue);
            tephra::gbtrs(MagmaNoTrans, 1, 1, AB.batch, s.pivots, s.B.batch, s.queue);
        }
        s.check_solved();
        s.check_info();
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(cholesky, T, Scalars) {
    Systems<T> at_once(definite<T>());
    tephra::posv(MagmaUpper, at_once.A.batch, at_once.B.batch, at_once.info, at_once.queue);
    at_once.check_solved();
    at_once.check_info();

    Systems<T> s(definite<T>());
    tephra::potrf(MagmaLower, s.A.batch, s.info, s.queue);
    tephra::potrs(MagmaLower, s.A.batch, s.B.batch, s.queue);
    s.check_solved();
    s.check_info();
}

// R is a Cholesky factor of A^H A, so two solves with it undo that matrix.
BOOST_AUTO_TEST_CASE_TEMPLATE(qr_and_triangular_solves, T, Scalars) {
    const Matrices<T> A = dominant<T>(true);
    Systems<T> s(A.adjoint() * A);
    Uploaded<T> QR(A, s.queue);
    Buffer<T> taus(s.pivots.size());
    tephra::geqrf(QR.batch, taus, s.info, s.queue);
    for (const magma_trans_t trans : {MagmaConjTrans, MagmaNoTrans})
        tephra::trsm(MagmaLeft, MagmaUpper, trans, MagmaNonUnit, 1, QR.batch, s.B.batch, s.queue);
    s.check_solved();
    s.check_info();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(products, T, Scalars) {
    const tephra::Queue queue;
    const auto A = Matrices<T>::some(n, 3, count);
    const auto B = Matrices<T>::some(n, nrhs, count);
    const Buffer<T> dA(A.entries, queue);
    const Buffer<T> dB(B.entries, queue);
    const Batch as(dA, n, 3, count);

    Uploaded<T> C({3, nrhs, count}, queue);
    tephra::gemm(MagmaConjTrans, MagmaNoTrans, 1, as, {dB, n, nrhs, count}, 0, C.batch, queue);
    check_close(C.buffer.download(queue), A.adjoint() * B);

    // One x for all, and a complex alpha.
    const T alpha = scalar<T>(2, -1);
    Uploaded<T> y({n, 1, count}, queue);
    tephra::gemv(MagmaNoTrans, alpha, as, {dB.data(), 3, 1, count, 3, 0}, 0, y.batch, queue);
    const auto x =
        Matrices<T>::of(3, 1, count, [&](int i, int, int) { return alpha * B(i, 0, 0); });
    check_close(y.buffer.download(queue), A * x);

    Uploaded<T> gram({3, 3, count}, queue);
    for (const magma_uplo_t uplo : {MagmaLower, MagmaUpper})
        tephra::herk(uplo, MagmaConjTrans, 1, as, 0, gram.batch, queue);
    check_close(gram.buffer.download(queue), A.adjoint() * A);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(determinants, T, Scalars) {
    using Real = decltype(std::real(T{}));
    const tephra::Queue queue;
    Buffer<T> signs(2);
    Buffer<Real> logarithms(2);
    const auto check_moduli = [&](Real first, Real second) {
        check_close(logarithms.download(queue), {1, 1, 2, {std::log(first), std::log(second)}});
    };

    Uploaded<T> A({2, 2, 2, {1, 2, 2, 1, /**/ 4, 1, 1, 2}}, queue);
    Buffer<int> pivots(4);
    tephra::getrf(A.batch, pivots, queue);
    tephra::gedet(A.batch, pivots, signs, logarithms, queue);
    BOOST_TEST((signs.download(queue) == std::vector<T>{-1, 1}));
    check_moduli(3, 7);

    Uploaded<T> S({2, 2, 2, {4, 2, 2, 5, /**/ 9, 3, 3, 2}}, queue);
    tephra::potrf(MagmaUpper, S.batch, queue);
    tephra::podet(S.batch, logarithms, queue);
    check_moduli(16, 9);

    Buffer<Real> few(1);
    check_throws([&] { tephra::podet(S.batch, few, queue); }, "logarithms is too short");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(blocks_and_one_matrix_for_all, T, Scalars) {
    const tephra::Queue queue;
    const Uploaded<T> one({2, 2, 1, {1, 2, 3, 4}}, queue);
    Uploaded<T> X({2, 5, 2}, queue);
    const auto shared = one.batch.broadcast(2);
    const Batch<T> left = X.batch.block(0, 0, 2, 2);
    const Batch<T> right = X.batch.block(0, 3, 2, 2);

    tephra::laset(MagmaFull, 7, 1, X.batch, queue);
    tephra::lacpy(MagmaLower, shared, left, queue);                               // [1 7; 2 4]
    tephra::transpose(left, right, queue);                                        // [1 2; 7 4]
    tephra::geadd(-2, shared.block(1, 0, 1, 2), right.block(1, 0, 1, 2), queue);  // [1 2; 3 -4]
    tephra::trmm(MagmaLeft, MagmaUpper, MagmaNoTrans, MagmaNonUnit, 1, shared, right, queue);
    const std::vector<T> each{1, 2, 7, 4, 7, 7, 10, 12, -10, -16};
    check_close(X.buffer.download(queue),
                Matrices<T>::of(2, 5, 2, [&](int i, int j, int) { return each[i + 2 * j]; }));

    check_throws([&] { static_cast<void>(X.batch.block(1, 0, 2, 1)); }, "not within");
    check_throws([&] { static_cast<void>(X.batch.block(0, -1, 1, 1)); }, "not within");
    check_throws([&] { static_cast<void>(X.batch.broadcast(3)); }, "not of one matrix");
    check_throws([&] { tephra::lacpy(MagmaFull, shared, X.batch, queue); }, "shape");
    check_throws([&] { tephra::transpose(left, left, queue); }, "overwrite");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(solves_in_either_layout, T, Scalars) {
    const tephra::Queue queue;
    const auto X = Matrices<T>::some(n, nrhs, count);
    Buffer<int> pivots(std::size_t{n} * count);
    for (const auto& [of_A, of_B] : pairs_of_orders) {
        for (const bool hermitian : {false, true}) {
            const Matrices<T> host = hermitian ? definite<T>() : dominant<T>(true);
            const InOrder<T> A(host, of_A, queue);
            const InOrder<T> B(host * X, of_B, queue);
            const InOrder<T> factors({n, n, count}, of_B, queue);
            const InOrder<T> fused({n, nrhs, count}, of_A, queue);
            const InOrder<T> elsewhere({n, nrhs, count}, of_A, queue);
            tephra::gesv_fused(A.batch, B.batch, fused.batch, queue);
            if (hermitian) {
                tephra::potrf(MagmaLower, A.batch, factors.batch, queue);
                tephra::potrs(MagmaLower, factors.batch, B.batch, elsewhere.batch, queue);
                tephra::potrf(MagmaUpper, A.batch, queue);
                tephra::trsm(MagmaLeft, MagmaUpper, MagmaConjTrans, MagmaNonUnit, 1, A.batch,
                             B.batch, queue);
                tephra::trsm(MagmaLeft, MagmaUpper, MagmaNoTrans, MagmaNonUnit, 1, A.batch, B.batch,
                             queue);
            } else {
                tephra::getrf(A.batch, factors.batch, pivots, queue);
                tephra::getrs(MagmaNoTrans, factors.batch, pivots, B.batch, elsewhere.batch, queue);
                tephra::getrf(A.batch, pivots, queue);
                tephra::getrs(MagmaNoTrans, A.batch, pivots, B.batch, queue);
            }
            for (const InOrder<T>* solution : {&fused, &elsewhere, &B}) solution->check(X, queue);
        }
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(fused_forms, T, Scalars) {
    using Real = decltype(std::real(T{}));
    const tephra::Queue queue;
    const InOrder<T> A({2, 2, 2, {1, 2, 0, -2, /**/ 0, 4, 2, 0}}, MagmaRowMajor, queue);
    Buffer<T> signs(2);
    Buffer<Real> logarithms(2);
    Buffer<int> info(2);
    tephra::gedet_fused(A.batch, signs, logarithms, info, queue);
    BOOST_TEST((signs.download(queue) == std::vector<T>{-1, -1}));
    check_close(logarithms.download(queue), {1, 1, 2, {std::log(Real(2)), std::log(Real(8))}});

    // One right-hand side for the whole batch.
    const Uploaded<T> b({2, 1, 1, {2, 8}}, queue);
    const InOrder<T> x({2, 1, 2}, MagmaRowMajor, queue);
    tephra::gesv_fused(A.batch, b.batch.broadcast(2), x.batch, queue);
    x.check({2, 1, 2, {2, -2, /**/ 2, 1}}, queue);

    tephra::getri_fused(A.batch, A.batch, queue);
    A.check({2, 2, 2, {1, 1, 0, -0.5, /**/ 0, 0.5, 0.25, 0}}, queue);

    const InOrder<T> definite({2, 2, 1, {4, 2, 99, 5}}, MagmaRowMajor, queue);
    tephra::potrf_fused(MagmaLower, definite.batch, definite.batch, queue);
    definite.check({2, 2, 1, {2, 1, 0, 2}}, queue);

    const Uploaded<T> ones({2, 2, 1, {1, 1, 1, 1}}, queue);
    check_throws([&] { tephra::getri_fused(ones.batch, ones.batch, queue); },
                 "member 0 is singular");
    check_throws([&] { tephra::getri_fused(A.batch, A.batch.transposed(), queue); },
                 "another layout");
    check_throws([&] { tephra::getri_fused(A.batch, x.batch, queue); }, "shape");
    check_throws([&] { tephra::getrf_nopiv(A.batch, queue); }, "only MagmaColMajor");
}

/// The first columns of a well-conditioned matrix.
template <class T>
Matrices<T> tall(int cols) {
    return Matrices<T>::of(n, cols, count, dominant<T>(true));
}

/// With so many rows, of which those that are new are zero.
template <class T>
Matrices<T> with_rows(int rows, const Matrices<T>& A) {
    return Matrices<T>::of(rows, A.cols, A.count,
                           [&](int i, int j, int b) { return i < A.rows ? A(i, j, b) : T(0); });
}

template <class T>
Matrices<T> upper(const Matrices<T>& A) {
    return Matrices<T>::of(A.rows, A.cols, A.count,
                           [&](int i, int j, int b) { return i <= j ? A(i, j, b) : T(0); });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(q_is_applied_and_formed_after_pivoting, T, Scalars) {
    constexpr int k = 3;
    const tephra::Queue queue;
    // The columns grow, so the pivots reverse them.
    const auto A = Matrices<T>::of(n, k, count, [some = tall<T>(k)](int i, int j, int b) {
        return some(i, j, b) * scalar<T>(1 << j, 0);
    });
    const auto AP =
        Matrices<T>::of(n, k, count, [&](int i, int j, int b) { return A(i, k - 1 - j, b); });
    const Uploaded<T> QR(A, queue);
    Buffer<int> pivots(std::size_t{k} * count);
    Buffer<T> taus(pivots.size());
    tephra::geqp3(QR.batch, pivots, taus, queue);
    BOOST_TEST((pivots.download(queue) == std::vector{3, 2, 1, 3, 2, 1, 3, 2, 1}));
    const Matrices<T> R = upper(downloaded(QR, queue));

    const Uploaded<T> left(R, queue);
    tephra::unmqr(MagmaLeft, MagmaNoTrans, QR.batch, taus, left.batch, queue);
    check_close(left.buffer.download(queue), AP);
    const Uploaded<T> right(R.adjoint(), queue);
    tephra::unmqr(MagmaRight, MagmaConjTrans, QR.batch, taus, right.batch, queue);
    check_close(right.buffer.download(queue), AP.adjoint());

    // The first member's Q, with its taus, serves the whole batch.
    const auto first = [](const Matrices<T>& X) {
        return Matrices<T>::of(n, k, count, [&](int i, int j, int) { return X(i, j, 0); });
    };
    const Uploaded<T> shared(first(R), queue);
    tephra::unmqr(MagmaLeft, MagmaNoTrans, Batch(QR.buffer, n, k, 1).broadcast(count), taus,
                  shared.batch, queue);
    check_close(shared.buffer.download(queue), first(AP));

    const Uploaded<T> whole({n, n, count}, queue);
    tephra::lacpy(MagmaFull, QR.batch, whole.batch.block(0, 0, n, k), queue);
    tephra::ungqr(k, whole.batch, taus, queue);
    const Matrices<T> Q = downloaded(whole, queue);
    check_close((Q * R).entries, AP);
    check_close((Q.adjoint() * Q).entries, identities<T>(n));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(least_squares_in_place, T, Scalars) {
    const tephra::Queue queue;
    const auto A = tall<T>(3);
    const auto X = Matrices<T>::some(3, nrhs, count);
    const Uploaded<T> dA(A, queue);
    const Uploaded<T> B(A * X, queue);
    Buffer<int> ranks(count);
    tephra::gelsy(dA.batch, B.batch, -1, ranks, queue);
    check_close(with_rows(3, downloaded(B, queue)).entries, X);
    BOOST_TEST((ranks.download(queue) == std::vector(count, 3)));

    // The shortest solution of a wide system is in the range of its adjoint.
    const Uploaded<T> C(with_rows(n, A.adjoint() * A * X), queue);
    tephra::gels(MagmaConjTrans, dA.batch, C.batch, queue);
    check_close(C.buffer.download(queue), A * X);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(qr_and_least_squares_in_either_layout, T, Scalars) {
    const tephra::Queue queue;
    const auto host = tall<T>(3);
    const auto solutions = Matrices<T>::some(3, nrhs, count);
    for (const auto& [of_inputs, of_results] : pairs_of_orders) {
        const InOrder<T> A(host, of_inputs, queue);
        for (const int k : {3, n}) {
            const InOrder<T> dQ({n, k, count}, of_results, queue);
            const InOrder<T> dR({k, 3, count}, of_inputs, queue);
            const InOrder<T> alone({k, 3, count}, of_results, queue);
            tephra::geqrf_fused(A.batch, dQ.batch, dR.batch, queue);
            tephra::geqrf_fused(A.batch, alone.batch, queue);
            const Matrices<T> Q = downloaded(dQ, queue);
            const Matrices<T> R = downloaded(dR, queue);
            check_close((Q * R).entries, host);
            check_close((Q.adjoint() * Q).entries, identities<T>(k));
            alone.check(upper(R), queue);
        }
        const InOrder<T> B(host * solutions, of_inputs, queue);
        const InOrder<T> X({3, nrhs, count}, of_results, queue);
        tephra::gelsy_fused(A.batch, B.batch, X.batch, -1, nullptr, queue);
        X.check(solutions, queue);
    }
}

BOOST_AUTO_TEST_CASE(least_squares_of_deficient_rank) {
    const tephra::Queue queue;
    const First nan = std::numeric_limits<float>::quiet_NaN();
    const Uploaded<First> A({2, 2, 3, {1, 1, 1, 1, /**/ 1, 0, 0, 0.125, /**/ nan, 0, 0, 1}}, queue);
    const Uploaded<First> b({2, 1, 1, {1, 3}}, queue);
    const Uploaded<First> X({2, 1, 3}, queue);
    Buffer<int> ranks(3);
    Buffer<int> info(3);
    tephra::gelsy_fused(A.batch, b.batch.broadcast(3), X.batch, 0.25, ranks, info, queue);
    BOOST_TEST((ranks.download(queue) == std::vector{1, 1, 0}));
    BOOST_TEST((info.download(queue) == std::vector{0, 0, 1}));
    std::vector<First> x = X.buffer.download(queue);
    x.resize(4);
    check_close(x, {2, 1, 2, {1, 1, /**/ 1, 0}});

    check_throws([&] { tephra::gelsy(A.batch, X.batch, -1, ranks, queue); }, "member 2 has a NaN");
    const Uploaded<First> zero({2, 2, 1}, queue);
    check_throws([&] { tephra::gels(MagmaNoTrans, zero.batch, b.batch, queue); },
                 "member 0 lacks full rank");
}

BOOST_AUTO_TEST_CASE(operands_of_qr_that_do_not_fit) {
    const tephra::Queue queue;
    const Uploaded<First> matrices(tall<First>(3), queue);
    const Uploaded<First> squares({3, 3, count}, queue);
    const Uploaded<First> others({n, 3, count}, queue);
    const Batch<First> A = matrices.batch;
    const Batch<First> S = squares.batch;
    const Batch<First> B = others.batch;
    Buffer<First> taus(std::size_t{3} * count);
    Buffer<int> few(count - 1);
    check_throws([&] { tephra::geqp3(A, few, taus, queue); }, "pivots is too short");
    check_throws([&] { tephra::ungqr(4, A, taus, queue); }, "taus is too short");
    check_throws([&] { tephra::ungqr(-1, A, taus, queue); }, "invalid argument 3");
    check_throws([&] { tephra::unmqr(MagmaLeft, MagmaNoTrans, A, taus, S, queue); }, "that side");
    check_throws([&] { tephra::gels(MagmaNoTrans, A, S, queue); }, "max(rows, cols)");
    check_throws([&] { tephra::gelsy(A, S, -1, nullptr, queue); }, "max(rows, cols)");
    check_throws([&] { tephra::gelsy(A, B, -1, few, queue); }, "ranks is too short");
    check_throws([&] { tephra::gelsy_fused(A, S, B, -1, nullptr, queue); }, "shape of B");
    check_throws([&] { tephra::geqrf_fused(A, S, B, queue); }, "shape of A");
    check_throws([&] { tephra::geqrf_fused(A, A, S, queue); }, "overwrite");
    check_throws([&] { tephra::geqrf_fused(A, {nullptr, n, 3, count}, S, queue); }, "no memory");
    check_throws([&] { tephra::geqrf_fused(A, S.block(0, 0, 3, 2), queue); }, "as many columns");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(products_and_moves_in_either_layout, T, Scalars) {
    const tephra::Queue queue;
    const auto host = Matrices<T>::some(n, nrhs, count);
    const auto square = dominant<T>(true);
    const auto lower = [](const Matrices<T>& A) {
        return Matrices<T>::of(n, n, count,
                               [&](int i, int j, int b) { return i >= j ? A(i, j, b) : T(0); });
    };
    for (const auto& [of_A, of_B] : pairs_of_orders) {
        const InOrder<T> A(square, of_A, queue);
        const InOrder<T> B(host, of_B, queue);
        const InOrder<T> C({n, nrhs, count}, of_B, queue);
        tephra::gemm(MagmaNoTrans, MagmaNoTrans, 1, A.batch, B.batch, 0, C.batch, queue);
        C.check(square * host, queue);

        tephra::laset(MagmaFull, 0, 0, C.batch, queue);
        for (int j = 0; j < nrhs; ++j)
            tephra::gemv(MagmaNoTrans, 1, A.batch, B.batch.block(0, j, n, 1), 0,
                         C.batch.block(0, j, n, 1), queue);
        C.check(square * host, queue);

        tephra::trmm(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaNonUnit, 1, A.batch, B.batch, queue);
        B.check(lower(square) * host, queue);

        const InOrder<T> copy({n, n, count}, of_B, queue);
        tephra::lacpy(MagmaFull, A.batch, copy.batch, queue);
        copy.check(square, queue);
    }

    const InOrder<T> A(host, MagmaRowMajor, queue);
    const InOrder<T> gram(square, MagmaRowMajor, queue);
    const InOrder<T> sum({n, n, count}, MagmaRowMajor, queue);
    tephra::laset(MagmaUpper, 0, 0, gram.batch, queue);
    tephra::herk(MagmaLower, MagmaNoTrans, 1, A.batch, 0, gram.batch, queue);
    tephra::geadd(1, gram.batch, sum.batch, queue);
    sum.check(lower(host * host.adjoint()), queue);
    tephra::gemm(MagmaNoTrans, MagmaConjTrans, 1, A.batch, A.batch, 0, gram.batch, queue);
    gram.check(host * host.adjoint(), queue);
    check_throws([&] { tephra::geadd(1, gram.batch, sum.batch.transposed(), queue); }, "layout");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(padding_and_a_backward_stride, T, Scalars) {
    const tephra::Queue queue;
    const T pad = 7;
    Buffer<T> A({4, 2, pad, pad, 5, pad, 9, 3, pad, pad, 2, pad}, queue);
    Buffer<int> info(2);
    tephra::potrf(MagmaLower, Batch(A.data() + 6, 2, 2, 2, 3, -6), info, queue);
    check_close(A.download(queue), {12, 1, 1, {2, 1, pad, pad, 2, pad, 3, 1, pad, pad, 1, pad}});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_c_routines_are_overloaded, T, Scalars) {
    Systems<T> s(definite<T>());
    int info = -1;
    for (int b = 0; b < count; ++b) {
        BOOST_TEST(tephra::posv_gpu(MagmaLower, n, nrhs, s.A.batch.data + b * s.A.batch.stride, n,
                                    s.B.batch.data + b * s.B.batch.stride, n, &info) == 0);
    }
    s.check_solved();

    std::vector<T> indefinite{1, 2, 2, 1};
    BOOST_TEST(tephra::potrf(MagmaLower, 2, indefinite.data(), 2, &info) == 2);
    BOOST_TEST(tephra::get_potrf_nb<T>(1000) >= 32);

    std::vector<T> corner(2);
    tephra::laset(MagmaFull, 2, 1, scalar<T>(3, 4), scalar<T>(1, 2), s.A.batch.data, n, s.queue);
    tephra::getmatrix(2, 1, s.A.batch.data, n, corner.data(), 2, s.queue);
    BOOST_TEST((corner == std::vector{scalar<T>(1, 2), scalar<T>(3, 4)}));
}

BOOST_AUTO_TEST_CASE(one_matrix_and_its_pivots_serve_a_whole_batch) {
    const auto some = dominant<First>(true);
    Systems<First> s(
        Matrices<First>::of(n, n, count, [&](int i, int j, int) { return some(i, j, 0); }));
    Buffer<int> pivots(n);
    tephra::getrf(Batch(s.A.buffer, n, n, 1), pivots, s.info, s.queue);
    tephra::getrs(MagmaNoTrans, {s.A.batch.data, n, n, count, n, 0}, pivots, s.B.batch, s.queue);
    s.check_solved();
}

static_assert(!std::is_constructible_v<Batch<const First>, Buffer<First>, int, int, int>);
static_assert(!std::is_constructible_v<tephra::Array<const int>, Buffer<int>>);

BOOST_AUTO_TEST_CASE(a_singular_matrix_and_an_empty_batch_are_no_errors) {
    Systems<First> s({n, n, count});
    tephra::gesv(s.A.batch, s.pivots, s.B.batch, s.info, s.queue);
    BOOST_TEST((s.info.download(s.queue) == std::vector(count, 1)));

    Buffer<First> nothing;
    tephra::getrf(Batch(nothing, 0, 0, count), nullptr, s.info, s.queue);
    s.check_info();
    tephra::getrf(Batch(nothing, n, n, 0), nullptr, nullptr, s.queue);
}

BOOST_AUTO_TEST_CASE(without_info_a_call_waits_and_names_the_member_that_fails) {
    using Call = std::function<void(Systems<First>&, Batch<First> band)>;
    const std::vector<std::pair<const char*, Call>> calls{
        {"getrf", [](auto& s, auto) { tephra::getrf(s.A.batch, s.pivots, s.queue); }},
        {"gesv", [](auto& s, auto) { tephra::gesv(s.A.batch, s.pivots, s.B.batch, s.queue); }},
        {"getrf_nopiv", [](auto& s, auto) { tephra::getrf_nopiv(s.A.batch, s.queue); }},
        {"gesv_nopiv", [](auto& s, auto) { tephra::gesv_nopiv(s.A.batch, s.B.batch, s.queue); }},
        {"gbtrf", [](auto& s, auto AB) { tephra::gbtrf(1, 1, AB, s.pivots, s.queue); }},
        {"gbsv", [](auto& s, auto AB) { tephra::gbsv(1, 1, AB, s.pivots, s.B.batch, s.queue); }},
        {"potrf", [](auto& s, auto) { tephra::potrf(MagmaLower, s.A.batch, s.queue); }},
        {"posv", [](auto& s, auto) { tephra::posv(MagmaUpper, s.A.batch, s.B.batch, s.queue); }}};
    for (const auto& [name, call] : calls) {
        for (const int singular : {1, count}) {
            const auto A = Matrices<First>::of(n, n, count, [&](int i, int j, int b) {
                return First(i == j && (b != singular || i != 2) ? 4 : 0);
            });
            Systems<First> s(A);
            Uploaded<First> AB(in_band_storage(A), s.queue);
            int member = count;
            try {
                call(s, AB.batch);
                if (std::string_view(name).find("sv") != std::string_view::npos) s.check_solved();
            } catch (const tephra::NumericalError& error) {
                member = error.member();
                BOOST_TEST(error.code() == 3);
                BOOST_TEST(std::string(error.what()).find(name + std::string(": member 1 ")) == 8U);
            }
            BOOST_TEST(member == singular, name);
        }
    }
}

BOOST_AUTO_TEST_CASE(qr_needs_no_info) {
    const tephra::Queue queue;
    Buffer<First> A({3, 4}, queue);
    Buffer<First> tau(1);
    tephra::geqrf(Batch(A, 2, 1, 1), tau, queue);
    check_close(A.download(queue), {2, 1, 1, {-5, 0.5}});
}

BOOST_AUTO_TEST_CASE(bad_pivots_throw_by_the_time_of_the_download) {
    Systems<First> s(dominant<First>(true));
    const Buffer<int> from_zero(std::vector(s.pivots.size(), 0), s.queue);
    const auto solve = [&] {
        tephra::getrs(MagmaNoTrans, s.A.batch, from_zero, s.B.batch, s.queue);
        static_cast<void>(s.B.buffer.download(s.queue));
    };
    check_throws(solve, "getrs_batched_strided: invalid argument 7: member");
}

#if defined(MAGMA_HAVE_CUDA) && defined(TEPHRA_HAVE_C)
BOOST_AUTO_TEST_CASE(complex_entries_between_two_places_are_refused) {
    Buffer<float> parts(3);
    const Batch A(reinterpret_cast<std::complex<float>*>(parts.data() + 1), 1, 1, 1);
    check_throws([&] { tephra::potrf(MagmaLower, A, nullptr); }, "not aligned");
}
#endif

BOOST_AUTO_TEST_CASE(members_and_operands_may_interleave) {
    const tephra::Queue queue;
    Buffer<First> rows({2, 4, 6, 8}, queue);
    tephra::gesv_nopiv(Batch(rows.data(), 1, 1, 2, 1, 2), Batch(rows.data() + 1, 1, 1, 2, 1, 2),
                       queue);
    Buffer<First> stacked({1, 2, 2, 4, 0, 1, 0, 1}, queue);
    tephra::getrf_nopiv(Batch(stacked.data(), 2, 2, 2, 4, 2), queue);
    check_close(stacked.download(queue), {8, 1, 1, {1, 2, 2, 2, 0, 1, 0, 1}});
}

BOOST_AUTO_TEST_CASE(operands_that_do_not_fit_throw_and_are_left_alone) {
    const Matrices<First> A = dominant<First>(true);
    Systems<First> s(A);
    const Batch<First> a = s.A.batch;
    const Batch<First> b = s.B.batch;
    const magma_queue_t q = s.queue;
    Buffer<int> few(count - 1);
    const auto solve = [&](Batch<First> left, Batch<First> right) {
        return [=, &s] { tephra::gesv(left, s.pivots, right, s.info, q); };
    };

    check_throws(solve({a.data, n, n - 1, count}, b), "-104 tephra: gesv: A is not square");
    check_throws(solve(a, {b.data, n - 1, 1, count}), "B has not as many rows");
    check_throws(solve(a, {b.data, n, 1, count - 1}), "differ in their counts");
    check_throws(solve({a.data, n, n, count, n, 0}, b), "members overlap");
    check_throws(solve({a.data, n, n, count, n, n}, b), "members overlap");
    check_throws(solve(a, {a.data + 1, n, 1, count}), "overwrite");
    check_throws(solve(a, {b.data, n, 1, count, n, n - 1}), "members overlap");
    check_throws(solve({a.data, n, n, count, n - 1, a.stride}, b), "ldda is 4");
    check_throws(solve({nullptr, n, n, count}, b), "dA is NULL");
    check_throws(solve({a.data, n, n, -1}, {b.data, n, 1, -1}), "batchCount");
    check_throws([&] { tephra::getrf(a, few, s.info, q); }, "pivots is too short");
    check_throws([&] { tephra::getrf(a, s.pivots, few, q); }, "info is too short");
    check_throws([&] { tephra::getri(a, s.pivots, a, q); }, "overwrite");
    check_throws(solve(a, a), "overwrite");
    check_throws([&] { tephra::getrf(a, s.pivots, s.pivots, q); }, "overwrite");
    check_throws([&] { tephra::gemm(MagmaNoTrans, MagmaNoTrans, 1, a, b, 0, b, q); }, "overwrite");
    check_throws([&] { tephra::gbtrf(2, 1, a, s.pivots, s.info, q); }, "2 kl + ku + 1");
    check_throws([&] { tephra::gemm(MagmaNoTrans, MagmaNoTrans, 1, b, b, 0, a, q); }, "op(B)");
    check_throws([&] { tephra::gemv(MagmaNoTrans, 1, a, b, 0, b, q); }, "single column");
    check_throws([&] { tephra::herk(MagmaLower, MagmaConjTrans, 1, b, 0, a, q); }, "shape");
    check_throws([&] { tephra::trsm(MagmaRight, MagmaLower, MagmaNoTrans, MagmaUnit, 1, a, b, q); },
                 "that side");
    check_throws([&] { static_cast<void>(Batch(s.A.buffer, n, n, count + 1)); }, "fewer than");

    BOOST_TEST((s.A.buffer.download(q) == A.entries));
    BOOST_TEST((s.B.buffer.download(q) == (A * s.X).entries));
}

BOOST_AUTO_TEST_CASE(an_error_is_thrown_in_place_of_a_report_and_only_on_its_thread) {
    int reports = 0;
    tephra_set_error_handler(
        [](const char*, magma_int_t, const char*, void* sum) { ++*static_cast<int*>(sum); },
        &reports);
    First* const none = nullptr;
    check_throws([&] { tephra::lacpy(MagmaFull, -1, 1, none, 1, none, 1, nullptr); },
                 "-2 tephra: magmablas_");
    check_throws([] { const tephra::Queue queue(1000); }, "-1 tephra: magma_queue_create");
    check_throws([] { const Buffer<int> buffer(-1); }, "its size is negative");
    BOOST_TEST(reports == 0);

    const auto fail = [] { magma_setdevice(-1); };
    BOOST_TEST(thrown([&] { tephra::api::detail::checked([&] { std::thread(fail).join(); }); }) ==
               "nothing");
    fail();
    BOOST_TEST(reports == 2);
    tephra_set_error_handler(nullptr, nullptr);
}

BOOST_AUTO_TEST_CASE(queues_and_buffers_move) {
    tephra::Queue first;
    Buffer<int> source({1, 2, 3}, first);
    const magma_queue_t handle = first;
    const tephra::Queue second = std::move(first);
    Buffer<int> target(7);
    target = std::move(source);
    second.sync();
    BOOST_TEST(second.get() == handle);
    BOOST_TEST((target.download(second) == std::vector{1, 2, 3}));
    BOOST_TEST(source.size() == 0U);  // NOLINT(bugprone-use-after-move)
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace users
