// geqrf, unmqr and gels.

namespace tephra::z::in_kernel_testing {
namespace {

enum class Columns { random, graded, dependent, zero, tiny, huge, mixed };

constexpr std::array hard_columns{Columns::random, Columns::graded, Columns::dependent,
                                  Columns::tiny,   Columns::huge,   Columns::mixed};

/// The power of two by which column j of n is scaled. The square of the furthest is out of range.
int exponent_of(Columns kind, int j, int n) {
    constexpr int far = Limits::max_exponent * 3 / 4;
    if (kind == Columns::graded) return -far * j / n;
    if (kind == Columns::mixed) return far * (1 - j % 3);
    if (kind == Columns::tiny) return -far;
    return kind == Columns::huge ? far : 0;
}

/// Before it is scaled. Scaling is exact, so ratios are taken without it, and see every column.
Host unscaled(Columns kind, int m, int n, Random& random) {
    const Host A = Host::random(m, n, random);
    return Host::tabulate(m, n, [&](int i, int j) {
        if (kind == Columns::dependent && j > 0)
            return A(i, 0) + A(i, j) * std::sqrt(Limits::epsilon());
        return kind == Columns::zero && j % 2 == 0 ? Scalar{} : A(i, j);
    });
}

template <class Exponent>
Host scaled(const Host& A, Exponent exponent) {
    return Host::tabulate(A.rows, A.cols, [&](int i, int j) {
        return A(i, j) * std::ldexp(Real(1), exponent(i, j));
    });
}

Host transposed(const Host& A) {
    return Host::tabulate(A.cols, A.rows, [&](int i, int j) { return A(j, i); });
}

Host first_rows(const Host& A, int rows) {
    return Host::tabulate(rows, A.cols, [&](int i, int j) { return A(i, j); });
}

/// |A - B| / (max(m, n) |A| eps)
double distance_ratio(const Host& A, const Host& B) {
    const Host difference =
        Host::tabulate(A.rows, A.cols, [&](int i, int j) { return A(i, j) - B(i, j); });
    return in_roundoffs<Scalar>(one_norm(widen(difference)),
                                std::max(A.rows, A.cols) * one_norm(widen(A)));
}

/// |A^H (b - A x)| / (m |A| (|A| |x| + |b|) eps) for the worst column, after LAPACK's qrt17.
double gradient_ratio(const Host& A, const Host& B, const Host& X) {
    const Dense<Wide> a = widen(A);
    const Dense<Wide> b = widen(B);
    const Dense<Wide> x = widen(X);
    const long double norm = one_norm(a);
    long double worst = 0;
    for (int j = 0; j < b.cols; ++j) {
        Dense<Wide> gradient(a.cols, 1);
        for (int i = 0; i < a.rows; ++i) {
            Wide residual = b(i, j);
            for (int k = 0; k < a.cols; ++k) residual -= a(i, k) * x(k, j);
            for (int k = 0; k < a.cols; ++k) gradient(k, 0) += std::conj(a(i, k)) * residual;
        }
        const long double scale = a.rows * norm * (norm * column_norm(x, j) + column_norm(b, j));
        worst = worse(worst, in_roundoffs<Scalar>(column_norm(gradient, 0), scale));
    }
    return static_cast<double>(worst);
}

/// Calls check(place, task, m, n) for each shape of the call, with both settings in turn.
template <class Check>
void for_each_shape(Harness& harness, Call call, Check check) {
    int turn = 0;
    harness.for_each_place(call == Call::gels, [&](const Place& place, int order) {
        for (int form = 0; form < (place.has_every_call ? qr_forms : 1); ++form) {
            Task task = settings(call, order)[turn++ % 2];
            task.form = form;
            const Sides sides = qr_sides(call, form, order);
            BOOST_TEST_CONTEXT(sides.rows << " x " << sides.cols) {
                check(place, task, sides.rows, sides.cols);
            }
        }
    });
}

Problem qr_problem(const Host& A, const Host& B) {
    return {{A, B, Host(std::min(A.rows, A.cols), 1, not_a_number)}};
}

/// In a wide matrix it is the rows that are scaled, and those of B with them.
Problem scaled_system(Columns kind, const Host& A, const Host& B) {
    if (A.rows >= A.cols)
        return {{scaled(A, [&](int, int j) { return exponent_of(kind, j, A.cols); }), B}};
    const auto of_row = [&](int i, int) { return i < A.rows ? exponent_of(kind, i, A.rows) : 0; };
    return {{scaled(A, of_row), scaled(B, of_row)}};
}

/// Its triangle is well conditioned.
Host dominant(int m, int n, Random& random) {
    Host A = Host::random(m, n, random);
    for (int k = 0; k < std::min(m, n); ++k)
        A(k, k) += static_cast<Real>(k % 2 == 0 ? m + n : -m - n);
    return A;
}

void check_reflectors(const Host& A, const Host& QR, const Host& taus) {
    const Reflectors reflectors(QR, taus);
    BOOST_TEST(reflectors.residual_ratio(A, 1 + A.cols / 16) < ratio_limit);
    BOOST_TEST(reflectors.orthogonality_ratio(1 + A.rows / 4) < ratio_limit);

    // LAPACK's signs put tau's real part between 1 and 2, unless there is nothing to reflect.
    for (int k = 0; k < taus.rows; ++k) {
        BOOST_TEST(imag(QR(k, k)) == 0);
        BOOST_TEST(
            (taus(k, 0) == Scalar{} || real(taus(k, 0)) >= 1 - ratio_limit * Limits::epsilon()));
    }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(in_kernel_$precision$, Harness)

BOOST_AUTO_TEST_CASE(qr_takes_graded_dependent_zero_tiny_and_huge_columns) {
    for_each_shape(*this, Call::geqrf, [&](const Place& place, const Task& task, int m, int n) {
        std::vector kinds(hard_columns.begin(), hard_columns.end());
        kinds.push_back(Columns::zero);
        if (m > 50) kinds = {Columns::mixed};  // the emulator is slow
        std::vector<Host> plain;
        std::vector<Problem> problems;
        for (const Columns kind : kinds) {
            plain.push_back(unscaled(kind, m, n, random));
            problems.push_back(qr_problem(
                scaled(plain.back(), [&](int, int j) { return exponent_of(kind, j, n); }),
                Host(m, nrhs)));
        }
        const auto results = run(place, task, problems);
        for (std::size_t b = 0; b < kinds.size(); ++b) {
            BOOST_TEST_CONTEXT("kind " << static_cast<int>(kinds[b])) {
                const auto& [QR, B, taus] = results[b].operands;
                const auto undo = [&](int i, int j) {
                    return i <= j ? -exponent_of(kinds[b], j, n) : 0;
                };
                BOOST_TEST(results[b].info == 0);
                check_reflectors(plain[b], scaled(QR, undo), taus);
                if (kinds[b] == Columns::zero) BOOST_TEST((taus(0, 0) == Scalar{}));
            }
        }
    });
}

BOOST_AUTO_TEST_CASE(qr_has_lapacks_factors_and_unmqr_applies_them) {
    for_each_shape(*this, Call::geqrf, [&](const Place& place, Task task, int m, int n) {
        if (m > 50) return;
        const Host A = dominant(m, n, random);
        Host QR = A;
        Host taus(std::min(m, n), 1);
        std::vector<Scalar> work(n);
        int info = 0;
        lapackf77_zgeqrf(&m, &n, QR.entries.data(), &m, taus.entries.data(), work.data(), &n,
                         &info);

        // Q and its adjoint take the last columns of R and of A to each other.
        const auto last = [&](int j) { return std::max(n - 1 - j, 0); };
        const Host of_A = Host::tabulate(m, nrhs, [&](int i, int j) { return A(i, last(j)); });
        const Host of_R = Host::tabulate(
            m, nrhs, [&](int i, int j) { return i <= last(j) ? QR(i, last(j)) : Scalar{}; });
        for (const bool adjoint : {false, true}) {
            task.adjoint = adjoint;
            const Problem result = run(place, task, {qr_problem(A, adjoint ? of_A : of_R)})[0];
            BOOST_TEST(result.info == 0);
            BOOST_TEST(distance_ratio(QR, result.operands[0]) < ratio_limit);
            BOOST_TEST(distance_ratio(adjoint ? of_R : of_A, result.operands[1]) < ratio_limit);
            BOOST_TEST(distance_ratio(taus, result.operands[2]) < ratio_limit);
        }
    });
}

BOOST_AUTO_TEST_CASE(gels_has_lapacks_factors_solutions_and_residuals) {
    for_each_shape(*this, Call::gels, [&](const Place& place, const Task& task, int m, int n) {
        const int rows = std::max(m, n);
        Host A = dominant(m, n, random);
        Host B = Host::random(rows, nrhs, random);
        const Host spoiled = Host::tabulate(
            rows, nrhs, [&](int i, int j) { return i < m ? B(i, j) : not_a_number; });
        const Problem result = run(place, task, {{{A, spoiled}}})[0];
        const int lwork = 2 * rows + nrhs;
        std::vector<Scalar> work(lwork);
        int info = 0;
        lapackf77_zgels("N", &m, &n, &nrhs, A.entries.data(), &m, B.entries.data(), &rows,
                        work.data(), &lwork, &info);
        BOOST_TEST(result.info == 0);
        BOOST_TEST(distance_ratio(A, result.operands[0]) < ratio_limit);
        BOOST_TEST(distance_ratio(B, result.operands[1]) < ratio_limit);
    });
}

BOOST_AUTO_TEST_CASE(gels_takes_graded_dependent_tiny_and_huge_columns) {
    for_each_shape(*this, Call::gels, [&](const Place& place, const Task& task, int m, int n) {
        const bool wide = m < n;
        const int rows = std::max(m, n);
        const int steps = std::min(m, n);
        const Host B = Host::random(rows, nrhs, random);
        std::vector<Host> plain;
        std::vector<Problem> problems;
        for (const Columns kind : hard_columns) {
            const Host tall = unscaled(kind, rows, steps, random);
            plain.push_back(wide ? transposed(tall) : tall);
            problems.push_back(scaled_system(kind, plain.back(), B));
        }
        const auto results = run(place, task, problems);
        for (std::size_t b = 0; b < plain.size(); ++b) {
            const Host X = scaled(first_rows(results[b].operands[1], n), [&](int i, int) {
                return wide ? 0 : exponent_of(hard_columns[b], i, n);
            });
            const double ratio = m > n
                                     ? gradient_ratio(plain[b], B, X)
                                     : solve_ratio(MagmaNoTrans, plain[b], first_rows(B, m), X) / n;
            BOOST_TEST(results[b].info == 0);
            BOOST_TEST(ratio < ratio_limit, "kind " << static_cast<int>(hard_columns[b]));
        }
    });
}

BOOST_AUTO_TEST_CASE(gels_names_the_first_zero_and_a_bad_matrix_spares_its_neighbours) {
    for_each_shape(*this, Call::gels, [&](const Place& place, const Task& task, int m, int n) {
        const int first = std::min(m, n) / 2;
        const Problem good{
            {Host::random(m, n, random), Host::random(std::max(m, n), nrhs, random)}};
        std::vector problems(4, good);
        problems[1].operands[0] = Host::tabulate(m, n, [&](int i, int j) {
            return (m < n ? i : j) < first ? good.operands[0](i, j) : Scalar{};
        });
        problems[2].operands[0](m - 1, 0) = not_a_number;
        const Problem alone = run(place, task, {good})[0];
        const auto results = run(place, task, problems);
        BOOST_TEST(results[1].info == first + 1);
        BOOST_TEST(same_bits(results[1].operands[1].entries, good.operands[1].entries));
        BOOST_TEST(!is_finite(results[2].operands[1]));
        for (const int b : {0, 3}) {
            BOOST_TEST(results[b].info == 0);
            BOOST_TEST(same_bits(results[b].operands[1].entries, alone.operands[1].entries));
        }
    });
}

BOOST_AUTO_TEST_CASE(qr_in_a_block_takes_sizes_from_zero_to_its_most,
                     *only_on({"cuda", "emulated"})) {
    const std::vector<Place> all = places();
    const Place& place = *std::ranges::find(all, Scope::block, &Place::scope);
    const int over = place.order + 1;
    for (const Call call : {Call::geqrf, Call::gels}) {
        BOOST_TEST(run(place, {call, 0}, {system_of(Host(0, 0))})[0].info == 0);
        const Problem large = system_of(Host::random(over, over, random));
        const Problem result = run(place, {call, over}, {large})[0];
        BOOST_TEST(result.info == -1);
        BOOST_TEST(same_values(result.operands[0], large.operands[0]));
    }

    // With no equations, the shortest solution is zero.
    const Problem free{{Host(0, nrhs), Host::random(nrhs, nrhs, random)}};
    BOOST_TEST(
        same_values(run(place, {Call::gels, 0, 1}, {free})[0].operands[1], Host(nrhs, nrhs)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::in_kernel_testing
