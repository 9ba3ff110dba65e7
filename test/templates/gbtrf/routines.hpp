// How to call the band routines.

namespace tephra::z::testing {
namespace {

enum class BandCall { gbtrf, unpivoted, gbtrs, gbsv };

int call_band_routine(BandCall call, const Arguments& a) {
    switch (call) {
        case BandCall::gbtrf:
            return magma_zgbtrf_batched(a.m, a.n, a.kl, a.ku, a.A, a.lda, a.pivots, a.info, a.count,
                                        a.queue);
        case BandCall::unpivoted:
            return magma_zgbtrf_batched(0, a.m, a.n, a.kl, a.ku, a.A, a.lda, a.pivots, a.info,
                                        a.count, a.queue);
        case BandCall::gbtrs:
            return magma_zgbtrs_batched(a.trans, a.n, a.kl, a.ku, a.nrhs, a.A, a.lda, a.pivots, a.B,
                                        a.ldb, a.info, a.count, a.queue);
        case BandCall::gbsv: break;
    }
    return magma_zgbsv_batched(a.n, a.kl, a.ku, a.nrhs, a.A, a.lda, a.pivots, a.B, a.ldb, a.info,
                               a.count, a.queue);
}

/// The routine's input for a matrix and its right-hand sides.
Member band_input(BandCall call, const BandMatrix& A, const Dense<Scalar>& B) {
    const int steps = std::min(A.m, A.n());
    if (call != BandCall::gbtrs) return {A.storage, B, {steps, 1, Member::unwritten}};
    Factors factors = band_factors_by_lapack(A);
    // Given NaNs, OpenBLAS can name a row that is not there.
    for (int k = 0; k < steps; ++k)
        factors.pivots[k] = std::clamp(factors.pivots[k], k + 1, A.end(k));
    return {factors.LU.storage, B, {steps, 1, factors.pivots}};
}

void verify_band_call(BandCall call, magma_trans_t trans, const BandMatrix& A,
                      const Dense<Scalar>& B, const Member& output) {
    BOOST_TEST_CONTEXT("kl " << A.widths.kl << ", ku " << A.widths.ku) {
        switch (call) {
            case BandCall::gbtrf: return verify_band_factors(A, output);
            case BandCall::unpivoted: return verify_unpivoted(A, output);
            case BandCall::gbtrs: return verify_band_solve(trans, A, B, output);
            case BandCall::gbsv: return verify_band_system(A, B, output);
        }
    }
}

/// Turns a random entry into one that suits the routine: a solve needs a solution that is in range,
/// and LU without pivoting a heavy diagonal. Its small even rows would make pivoting swap.
Scalar tamed(BandCall call, Scalar entry, int i, int j, int n, Bandwidths widths) {
    if (call == BandCall::gbtrf) return entry;
    const int heavy = call == BandCall::unpivoted ? j : heavy_row(j, n, widths);
    const auto weight = static_cast<Real>(2 * (widths.kl + widths.ku) + 2);
    entry = i == heavy ? entry / abs1(entry) : entry / weight;
    return call == BandCall::unpivoted && i % 2 == 0 ? entry / std::min<Real>(4 * weight, 256)
                                                     : entry;
}

// ---- For the contract suite, whose problems are dense and have only an order ----

/// Windows from small to large, bands too wide for those, and ones with a side missing.
Bandwidths widths_for(int n) {
    constexpr std::array<Bandwidths, 13> widths{{{0, 0},
                                                 {12, 10},
                                                 {1, 1},
                                                 {1, 1},
                                                 {3, 0},
                                                 {2, 3},
                                                 {0, 2},
                                                 {7, 8},
                                                 {35, 33},
                                                 {15, 16},
                                                 {5, 40},
                                                 {10, 7},
                                                 {1, 0}}};
    return widths[n % widths.size()];
}

/// The suite wants finite output, so the corners are not NaN here. They spoil any result even so.
BandMatrix band_of(const Dense<Scalar>& A) {
    const auto corner = make_scalar<Scalar>(std::numeric_limits<Real>::max());
    return BandMatrix::tabulate(A.rows, A.cols, widths_for(A.cols), not_a_number, corner, A);
}

Routine band_routine(BandCall call, const char* name, std::vector<Argument> signature,
                     std::vector<tuning::Parameter*> parameters) {
    return {
        .name = name,
        .signature = std::move(signature),
        .call = [call](const Arguments& a) { return call_band_routine(call, a); },
        .verify =
            [call](const Shape& shape, const Member& problem, const Member& output) {
                verify_band_call(call, shape.trans, band_of(problem.A), problem.B, output);
            },
        .tame =
            [call](Dense<Scalar>& A) {
                A = Dense<Scalar>::tabulate(A.rows, A.cols, [&](int i, int j) {
                    return tamed(call, A(i, j), i, j, A.cols, widths_for(A.cols));
                });
            },
        .prepare =
            [call](Member& member) { member = band_input(call, band_of(member.A), member.B); },
        .parameters = std::move(parameters),
        .configure =
            [](Arguments& a) {
                a.kl = widths_for(a.n).kl;
                a.ku = widths_for(a.n).ku;
            },
    };
}

const Routine gbtrf_batched =
    band_routine(BandCall::gbtrf, "magma_zgbtrf_batched",
                 {Argument::m, Argument::n, Argument::kl, Argument::ku, Argument::A, Argument::lda,
                  Argument::pivots, Argument::info, Argument::count},
                 {&gbtrf::variant});

const Routine gbtrf_unpivoted =
    band_routine(BandCall::unpivoted, "magma_zgbtrf_batched",
                 {Argument::other, Argument::m, Argument::n, Argument::kl, Argument::ku,
                  Argument::A, Argument::lda, Argument::other, Argument::info, Argument::count},
                 {&gbtrf::variant});

const Routine gbtrs_batched =
    band_routine(BandCall::gbtrs, "magma_zgbtrs_batched",
                 {Argument::trans, Argument::n, Argument::kl, Argument::ku, Argument::nrhs,
                  Argument::A, Argument::lda, Argument::pivots, Argument::B, Argument::ldb,
                  Argument::optional_info, Argument::count},
                 {&gbtrf::solve_variant});

const Routine gbsv_batched = band_routine(
    BandCall::gbsv, "magma_zgbsv_batched",
    {Argument::n, Argument::kl, Argument::ku, Argument::nrhs, Argument::A, Argument::lda,
     Argument::pivots, Argument::B, Argument::ldb, Argument::info, Argument::count},
    {});

// ---- For any band ----

BandMatrix random_band(BandCall call, int m, int n, Bandwidths widths, Random& random) {
    const auto draws = Dense<Scalar>::random(widths.height(), n, random);
    return BandMatrix::tabulate(m, n, widths, not_a_number, not_a_number, [&](int i, int j) {
        return tamed(call, draws(widths.ku + i - j, j), i, j, n, widths);
    });
}

struct BandProblem {
    BandMatrix A;
    Dense<Scalar> B = {};
};

std::vector<Member> run_bands(BandCall call, const std::vector<BandProblem>& problems,
                              magma_queue_t queue, magma_trans_t trans = MagmaNoTrans) {
    const BandMatrix& first = problems[0].A;
    Routine routine = band_routine(call, "", {}, {});
    routine.prepare = [](Member&) {};
    routine.configure = [&](Arguments& a) {
        a.kl = first.widths.kl;
        a.ku = first.widths.ku;
    };
    std::vector<Member> inputs;
    inputs.reserve(problems.size());
    for (const auto& [A, B] : problems) inputs.push_back(band_input(call, A, B));
    return run(routine, {first.m, first.n(), problems[0].B.cols, trans}, inputs, queue);
}

void check_bands(BandCall call, const Shape& shape, Bandwidths widths, int count, Random& random,
                 magma_queue_t queue) {
    std::vector<BandProblem> problems;
    for (int b = 0; b < count; ++b) {
        BandMatrix A = random_band(call, shape.m, shape.n, widths, random);
        problems.push_back({std::move(A), Dense<Scalar>::random(shape.n, shape.k, random)});
    }
    const std::vector<Member> outputs = run_bands(call, problems, queue, shape.trans);
    for (int b = 0; b < count; ++b) {
        BOOST_TEST_CONTEXT(shape << ", member " << b) {
            verify_band_call(call, shape.trans, problems[b].A, problems[b].B, outputs[b]);
        }
    }
}

}  // namespace
}  // namespace tephra::z::testing
