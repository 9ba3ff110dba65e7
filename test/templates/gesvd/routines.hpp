// The entry points for the SVD, in the contract's terms.

namespace tephra::z::testing {
namespace {

/// Room for the vectors that have this length. It is there even if they are not wanted.
Entries room_for(int length, const Shape& shape, magma_vec_t job) {
    return {length, job == MagmaAllVec ? length : std::min(shape.m, shape.n), blank};
}

Member svd_problem(const Shape& shape, const Entries& A) {
    return {.A = A,
            .B = room_for(shape.m, shape, shape.job),
            .C = room_for(shape.n, shape, shape.job_C),
            .values = Dense<Real>(std::min(shape.m, shape.n), 1, Member::unwritten)};
}

Values lapacks_singular_values(const Entries& A) {
    std::vector<Scalar> entries = with_spare_column(A);
    std::vector<Real> values(std::min(A.rows, A.cols));
    const int size = 70 * (A.rows + A.cols);
    std::vector<Scalar> work(size);
    //% if complex
    std::vector<Real> real_work(size);
    //% endif
    const int one = 1;
    Scalar unused{};
    int info = 0;
    lapackf77_zgesvd("N", "N", &A.rows, &A.cols, entries.data(), &A.rows, values.data(), &unused,
                     &one, &unused, &one, work.data(), &size,
                     //% if complex
                     real_work.data(),
                     //% endif
                     &info);
    BOOST_TEST(info == 0);
    return {values.begin(), values.end()};
}

/// For left vectors alone. They must span A, and W = A^H U must be V S + E for some orthonormal V.
/// Entry (i, j) of W^H W - S^2 is then within about |E| (s_i + s_j + |E|). The ratio is that of E.
double one_sided_ratio(const Entries& A, const Entries& U, const Values& s) {
    const auto k = static_cast<int>(s.size());
    std::vector<Column> W;
    for (int j = 0; j < k; ++j) {
        Column unit(k);
        unit[j] = 1;
        W.push_back(adjoint_times(A, times(U, unit)));
    }
    long double error = 0;
    for (int j = 0; j < k; ++j) {
        for (int i = 0; i <= j; ++i) {
            Precise entry = i == j ? -s[i] * s[i] : 0;
            for (int l = 0; l < A.cols; ++l) entry += conjugate(W[i][l]) * W[j][l];
            const long double size = modulus(entry);
            const long double mean = (s[i] + s[j]) / 2;
            if (size != 0) error = worse(error, size / (mean + std::sqrt(mean * mean + size)));
        }
    }
    long double outside = 0;
    for (const Column& x : probes(A.cols)) {
        const Column y = times(A, x);
        Column weights = adjoint_times(U, y);
        weights.resize(k);
        outside = worse(outside, distance(times(U, weights), y));
    }
    return static_cast<double>(worse(in_roundoffs<Scalar>(error, order_of(A) * s[0]),
                                     in_roundoffs<Scalar>(outside, order_of(A) * one_norm_of(A))));
}

void verify_inputs(const Shape& shape, const Member& problem, const Member& output) {
    BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
    if (shape.job == MagmaNoVec) BOOST_TEST(same_bits(output.B.entries, problem.B.entries));
    if (shape.job_C == MagmaNoVec) BOOST_TEST(same_bits(output.C.entries, problem.C.entries));
}

/// With both sets of vectors, a small residual bounds the error of every value.
void verify_svd(const Shape& shape, const Member& problem, const Member& output) {
    const Entries& A = problem.A;
    const Entries& U = output.B;
    const Entries& V = output.C;
    const Values values = values_of(output);
    const bool has_u = shape.job != MagmaNoVec;
    const bool has_v = shape.job_C != MagmaNoVec;
    BOOST_TEST(output.info == 0);
    verify_inputs(shape, problem, output);
    if (has_u) BOOST_TEST(orthogonality_ratio(U) < ratio_limit);
    if (has_v) BOOST_TEST(orthogonality_ratio(V) < ratio_limit);
    if (values.empty()) return;

    const double limit = ratio_limit * coarseness(A);
    BOOST_TEST(std::ranges::is_sorted(values, std::greater()));
    BOOST_TEST(!std::signbit(values.back()));
    if (has_u && has_v) {
        BOOST_TEST((shape.m >= shape.n ? residual_ratio(A, U, values, V)
                                       : residual_ratio(adjoint(A), V, values, U)) < limit);
        return;
    }
    BOOST_TEST(values_ratio(A, values, lapacks_singular_values(A)) < limit);
    if (has_u) BOOST_TEST(one_sided_ratio(A, U, values) < limit);
    if (has_v) BOOST_TEST(one_sided_ratio(adjoint(A), V, values) < limit);
}

const Routine decomposing{
    .name = "magma_zgesvj_batched",
    .signature = {Argument::job, Argument::job_C, Argument::m, Argument::n, Argument::A,
                  Argument::lda, Argument::values, Argument::B, Argument::ldb, Argument::C,
                  Argument::ldc, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgesvj_batched(a.job, a.job_C, a.m, a.n, a.A, a.lda, a.values, a.B, a.ldb,
                                        a.C, a.ldc, a.info, a.count, a.queue);
        },
    .verify = verify_svd,
    .pose =
        [](const Shape& shape, Random& random) {
            return svd_problem(shape, Entries::random(shape.m, shape.n, random));
        },
    .parameters = {&gesvd::variant},
    .geometry = {&gesvd::entries, &gesvd::handover, &gesvd::leaf},
    .largest_if_slow = 21,
};

const Routine strided_decomposing = [] {
    Routine routine = with_strides(
        decomposing, "magma_zgesvj_batched_strided", {Argument::values, Argument::B, Argument::C},
        [](const Arguments& a) {
            const auto narrow = [](Index stride) { return static_cast<int>(stride); };
            return magma_zgesvj_batched_strided(
                a.job, a.job_C, a.m, a.n, a.first_A, a.lda, narrow(a.stride_A), a.first_values,
                narrow(a.stride_values), a.first_B, a.ldb, narrow(a.stride_B), a.first_C, a.ldc,
                narrow(a.stride_C), a.info, a.count, a.queue);
        });
    routine.has_long_strides = false;
    return routine;
}();

int decompose_into(const Arguments& a) {
    const Placed A = a.placed_A();
    const Placed U = a.placed_B();
    const Placed VH = a.placed_C();
    return tephra_zgesvd_batched_into(a.job, a.job_C, a.m, a.n, A.first, A.layout, a.first_values,
                                      a.stride_values, U.first, U.layout, VH.first, VH.layout,
                                      a.info, a.count, a.queue);
}

/// Its C is V^H.
const Routine decomposing_into = [] {
    Routine routine =
        with_layouts(decomposing, "tephra_zgesvd_batched_into", Argument::other, decompose_into);
    routine.results = {Argument::B, Argument::C};
    routine.prepare = [](Member& member) { member.C = transposed(member.C); };
    routine.verify = [](const Shape& shape, const Member& problem, Member output) {
        output.C = shape.job_C == MagmaNoVec ? transposed(output.C) : adjoint(output.C);
        verify_svd(shape, problem, output);
    };
    return routine;
}();

Values as_singular_values(Values values) {
    for (long double& value : values) value = std::abs(value);
    std::ranges::sort(values, std::greater());
    return values;
}

void verify_failed_svd(const Shape& shape, const Member& problem, const Member& output) {
    verify_inputs(shape, problem, output);
    if (shape.job != MagmaNoVec) BOOST_TEST(is_all_nan(output.B));
    if (shape.job_C != MagmaNoVec) BOOST_TEST(is_all_nan(output.C));
}

const Decomposition svd{decomposing, svd_problem, as_singular_values, verify_failed_svd};
const Decomposition svd_into{decomposing_into, svd_problem, as_singular_values, verify_failed_svd};

}  // namespace
}  // namespace tephra::z::testing
