// Eigenvalues and the SVD in tephra.hpp.

#include "batches.hpp"

namespace users {
namespace {

template <class T>
using Real = decltype(std::real(T{}));

/// Each m x n, with min(m, n) values on its diagonal.
template <class T>
Matrices<T> diagonals(const std::vector<Real<T>>& values, int m, int n) {
    return Matrices<T>::of(m, n, count, [&](int i, int j, int b) {
        return i == j ? T(values[b * std::min(m, n) + i]) : T(0);
    });
}

/// Unitary, and not symmetric if it is complex: the reflection of a column that has some length.
template <class T>
Matrices<T> reflections(int n) {
    const auto v =
        Matrices<T>::of(n, 1, count, [](int i, int, int b) { return scalar<T>(1 + i + b, 2 - i); });
    const Matrices<T> outer = v * v.adjoint();
    const Matrices<T> inner = v.adjoint() * v;
    return Matrices<T>::of(n, n, count, [&](int i, int j, int b) {
        return T(i == j ? 1 : 0) - T(2) * outer(i, j, b) / inner(0, 0, b);
    });
}

template <class T>
Matrices<T> with_values(const std::vector<Real<T>>& values, int m, int n) {
    return reflections<T>(m) * diagonals<T>(values, m, n) * reflections<T>(n);
}

template <class R>
void check_values(const Buffer<R>& values, const std::vector<R>& expected, magma_queue_t queue) {
    check_close(values.download(queue), Matrices<R>{3, 1, count, expected});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(cxx_spectral)

BOOST_AUTO_TEST_CASE_TEMPLATE(eigenvalues_in_either_layout, T, Scalars) {
    const tephra::Queue queue;
    const std::vector<Real<T>> expected{-2, 1, 4, 0, 3, 3, -5, -4, -1};
    const Matrices<T> whole = with_values<T>(expected, 3, 3);
    const auto upper = Matrices<T>::of(
        3, 3, count, [&](int i, int j, int b) { return i <= j ? whole(i, j, b) : T(99); });
    for (const auto& [of_A, of_Z] : pairs_of_orders) {
        const InOrder<T> A(upper, of_A, queue);
        const InOrder<T> apart({3, 3, count}, of_Z, queue);
        Buffer<Real<T>> alone(expected.size());
        tephra::heev(MagmaUpper, Batch<const T>(A.batch), alone, queue);
        check_values(alone, expected, queue);
        for (const InOrder<T>* result : {&apart, &A}) {
            Buffer<Real<T>> values(std::vector<Real<T>>(expected.size()), queue);
            tephra::heev(MagmaUpper, A.batch, values, result->batch, queue);
            check_values(values, expected, queue);
            const Matrices<T> Z = downloaded(*result, queue);
            check_close((Z * diagonals<T>(expected, 3, 3) * Z.adjoint()).entries, whole);
        }
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(thin_and_full_svds_in_either_layout, T, Scalars) {
    const tephra::Queue queue;
    const std::vector<Real<T>> expected{4, 2, 1, 3, 3, 0, 5, 4, 1};
    // A is m x n, U has p columns, and VH has q rows.
    for (const auto& [m, n, p, q] :
         {std::array{5, 3, 3, 3}, {5, 3, 5, 3}, {3, 5, 3, 3}, {3, 5, 3, 5}}) {
        const Matrices<T> host = with_values<T>(expected, m, n);
        for (const auto& [of_A, of_U] : pairs_of_orders) {
            const InOrder<T> A(host, of_A, queue);
            const InOrder<T> dU({m, p, count}, of_U, queue);
            const InOrder<T> dVH({q, n, count}, of_A, queue);
            Buffer<Real<T>> values(std::vector<Real<T>>(expected.size()), queue);
            Buffer<Real<T>> alone(std::vector<Real<T>>(expected.size()), queue);
            tephra::gesvd(A.batch, values, dU.batch, dVH.batch, queue);
            tephra::gesvd(A.batch, alone, queue);
            check_values(values, expected, queue);
            check_values(alone, expected, queue);
            const Matrices<T> U = downloaded(dU, queue);
            const Matrices<T> VH = downloaded(dVH, queue);
            check_close((U * diagonals<T>(expected, p, q) * VH).entries, host);
            check_close((U.adjoint() * U).entries, identities<T>(p));
            check_close((VH * VH.adjoint()).entries, identities<T>(q));
        }
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(pseudo_inverses_and_ranks_in_either_layout, T, Scalars) {
    const tephra::Queue queue;
    const Matrices<T> host = with_values<T>({4, 2, 1, 4, 4, 0, 16, 8, 2}, 5, 3);
    for (const auto& [of_A, of_X] : pairs_of_orders) {
        const InOrder<T> A(host, of_A, queue);
        const InOrder<T> X({3, 5, count}, of_X, queue);
        Buffer<int> ranks(count);
        tephra::pinv(A.batch, X.batch, 1.5, 0.1875, ranks, queue);
        X.check(with_values<T>({0.25, 0.5, 0, 0.25, 0.25, 0, 0.0625, 0.125, 0}, 3, 5), queue);
        BOOST_TEST((ranks.download(queue) == std::vector{2, 2, 2}));
        tephra::pinv(A.batch, X.batch, 0, -1, nullptr, queue);
        X.check(with_values<T>({0.25, 0.5, 1, 0.25, 0.25, 0, 0.0625, 0.125, 0.5}, 3, 5), queue);
        tephra::matrix_rank(A.batch, 3, 0.0625, ranks, queue);
        BOOST_TEST((ranks.download(queue) == std::vector{1, 2, 2}));
    }
}

BOOST_AUTO_TEST_CASE(a_member_that_is_not_finite_shows_in_info_or_is_thrown) {
    const tephra::Queue queue;
    Matrices<First> host = identities<First>(3);
    host.entries[9] = std::numeric_limits<Real<First>>::quiet_NaN();
    const InOrder<First> A(host, MagmaColMajor, queue);
    const InOrder<First> U(host, MagmaColMajor, queue);
    const InOrder<First> VH(host, MagmaColMajor, queue);
    Buffer<Real<First>> values(9);
    Buffer<int> ranks(count);
    const auto check = [&](const std::string& name, const auto& call) {
        Buffer<int> info(std::vector(count, -1), queue);
        call(info);
        BOOST_TEST((info.download(queue) == std::vector{0, 1, 0}), name);
        check_throws(call, "1 tephra: " + name + ": member 1 has a NaN");
    };
    check("heev", [&](auto&... info) {
        tephra::heev(MagmaLower, A.batch, values, U.batch, info..., queue);
    });
    check("heev",
          [&](auto&... info) { tephra::heev(MagmaLower, A.batch, values, info..., queue); });
    check("gesvd", [&](auto&... info) {
        tephra::gesvd(A.batch, values, U.batch, VH.batch, info..., queue);
    });
    check("gesvd", [&](auto&... info) { tephra::gesvd(A.batch, values, info..., queue); });
    check("pinv",
          [&](auto&... info) { tephra::pinv(A.batch, U.batch, 0, -1, ranks, info..., queue); });
    check("matrix_rank",
          [&](auto&... info) { tephra::matrix_rank(A.batch, 0, -1, ranks, info..., queue); });
    BOOST_TEST((ranks.download(queue) == std::vector{3, 0, 3}));
}

BOOST_AUTO_TEST_CASE(operands_that_do_not_fit_are_refused) {
    const tephra::Queue queue;
    Buffer<First> memory(std::size_t{3} * 25 * count);
    const Batch<First> whole(memory, 5, 15, count);
    const Batch<First> A = whole.block(0, 0, 5, 3);
    const Batch<First> S = whole.block(0, 5, 3, 3);
    const auto third = [&](int m, int n) { return whole.block(0, 10, m, n); };
    Buffer<Real<First>> values(9);
    Buffer<Real<First>> few(8);
    check_throws([&] { tephra::heev(MagmaLower, A, values, queue); }, "not square");
    check_throws([&] { tephra::heev(MagmaLower, S, few, queue); }, "values is too short");
    check_throws([&] { tephra::heev(MagmaLower, S, values, third(3, 2), queue); },
                 "shape of its input");
    check_throws([&] { tephra::heev(MagmaFull, S, values, queue); }, "uplo");
    check_throws([&] { tephra::gesvd(A, few, queue); }, "values is too short");
    check_throws([&] { tephra::gesvd(A, values, third(5, 4), S, queue); }, "U is neither");
    check_throws([&] { tephra::gesvd(A, values, third(5, 3), S.block(0, 0, 2, 3), queue); },
                 "VH is neither");
    check_throws([&] { tephra::gesvd(A, values, A, S, queue); }, "overwrite");
    check_throws([&] { tephra::pinv(A, third(5, 3), 0, -1, nullptr, queue); }, "A's transpose");
    check_throws([&] { tephra::pinv(S, S, 0, -1, nullptr, queue); }, "overwrite");
    check_throws([&] { tephra::pinv<First>(S, {nullptr, 3, 3, count}, 0, -1, nullptr, queue); },
                 "no memory");
    check_throws([&] { tephra::matrix_rank(A, 0, -1, nullptr, queue); }, "no memory");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace users
