// The entry points for eigenvalues, in the contract's terms.

namespace tephra::z::testing {
namespace {

/// From A's lower triangle. All that the call must not read is NaN.
Member eigenproblem(const Shape& shape, const Entries& A) {
    return {.A = triangle(shape.uplo, hermitian(MagmaLower, A)),
            .values = Dense<Real>(shape.n, 1, Member::unwritten)};
}

Values lapacks_eigenvalues(const Entries& A) {
    std::vector<Scalar> entries = with_spare_column(A);
    std::vector<Real> values(A.rows);
    const int size = 70 * A.rows;
    std::vector<Scalar> work(size);
    //% if complex
    std::vector<Real> real_work(size);
    //% endif
    int info = 0;
    lapackf77_zheev("N", "L", &A.rows, entries.data(), &A.rows, values.data(), work.data(), &size,
                    //% if complex
                    real_work.data(),
                    //% endif
                    &info);
    BOOST_TEST(info == 0);
    return {values.begin(), values.end()};
}

/// With orthonormal vectors, a small residual bounds the error of every value.
void verify_eigenvalues(const Shape& shape, const Member& problem, const Member& output) {
    const Entries A = hermitian(shape.uplo, problem.A);
    const Values values = values_of(output);
    const double limit = ratio_limit * coarseness(A);
    BOOST_TEST(output.info == 0);
    BOOST_TEST(std::ranges::is_sorted(values));
    if (shape.job == MagmaNoVec) {
        BOOST_TEST(values_ratio(A, values, lapacks_eigenvalues(A)) < limit);
        BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
    } else {
        BOOST_TEST(residual_ratio(A, output.A, values, output.A) < limit);
        BOOST_TEST(orthogonality_ratio(output.A) < ratio_limit);
    }
}

const Routine diagonalising{
    .name = "tephra_zheev_batched",
    .signature = {Argument::job, Argument::uplo, Argument::n, Argument::A, Argument::lda,
                  Argument::values, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return tephra_zheev_batched(a.job, a.uplo, a.n, a.A, a.lda, a.values, a.info, a.count,
                                        a.queue);
        },
    .verify = verify_eigenvalues,
    .pose =
        [](const Shape& shape, Random& random) {
            return eigenproblem(shape, Entries::random(shape.n, shape.n, random));
        },
    .parameters = {&heev::variant},
    .geometry = {&heev::entries, &heev::handover, &heev::leaf},
    .largest_if_slow = 35,
    .writes_both_triangles = true,
};

const Routine strided_diagonalising =
    with_strides(diagonalising, "tephra_zheev_batched_strided", {Argument::A, Argument::values},
                 [](const Arguments& a) {
                     return tephra_zheev_batched_strided(a.job, a.uplo, a.n, a.first_A, a.lda,
                                                         a.stride_A, a.first_values,
                                                         a.stride_values, a.info, a.count, a.queue);
                 });

int diagonalise_into(const Arguments& a) {
    const Placed A = a.placed_A();
    const Placed Z = a.output.value_or(A);
    return tephra_zheev_batched_into(a.job, a.uplo, a.n, A.first, A.layout, a.first_values,
                                     a.stride_values, Z.first, Z.layout, a.info, a.count, a.queue);
}

const Routine diagonalising_into = [] {
    Routine routine =
        with_layouts(diagonalising, "tephra_zheev_batched_into", Argument::A, diagonalise_into);
    // The values and their stride come before the vectors and their layout.
    const auto vectors = std::ranges::find(routine.signature, Argument::output);
    std::rotate(vectors, vectors + 2, vectors + 4);
    return routine;
}();

const Decomposition eigenvalues{
    .routine = diagonalising,
    .problem = eigenproblem,
    .arranged =
        [](Values values) {
            std::ranges::sort(values);
            return values;
        },
    .verify_failure =
        [](const Shape& shape, const Member& problem, const Member& output) {
            if (shape.job == MagmaVec) BOOST_TEST(is_all_nan(output.A));
            if (shape.job == MagmaNoVec) BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
        },
};

}  // namespace
}  // namespace tephra::z::testing
