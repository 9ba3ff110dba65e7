// The panel routines. Each factors whole matrices for the contract, and then serves a caller that
// builds a blocked LU from it.

//% include "getrf/answers.hpp"

namespace tephra::z::testing {
namespace {

const Routine recpanel_batched{
    .name = "magma_zgetrf_recpanel_batched",
    .signature = {Argument::m, Argument::n, Argument::blocking, Argument::A, Argument::ai,
                  Argument::aj, Argument::lda, Argument::pivots, Argument::other, Argument::info,
                  Argument::gbstep, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_recpanel_batched(a.m, a.n, a.blocking, a.A, a.ai, a.aj, a.lda,
                                                 a.pivots, nullptr, a.info, a.gbstep, a.count,
                                                 a.queue);
        },
    .verify = verify_factors,
};

const Routine getf2_nopiv{
    .name = "magma_zgetf2_nopiv_internal_batched",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::ai, Argument::aj, Argument::lda,
                  Argument::info, Argument::gbstep, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetf2_nopiv_internal_batched(a.m, a.n, a.A, a.ai, a.aj, a.lda, a.info,
                                                       a.gbstep, a.count, a.queue);
        },
    .verify = verify_nopiv_factors,
    .tame = make_safe_without_pivoting,
};

/// Where a caller would point for the panel at (ai, aj). Null stays null.
template <class T>
T* offset(T* first, Index by) {
    return first != nullptr ? first + by : nullptr;
}

const Routine recpanel_native{
    .name = "magma_zgetrf_recpanel_native",
    .signature = {Argument::m, Argument::n, Argument::blocking, Argument::A, Argument::lda,
                  Argument::pivots, Argument::other, Argument::info, Argument::gbstep},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_recpanel_native(
                a.m, a.n, a.blocking, offset(a.first_A, a.ai + Index{a.aj} * a.lda), a.lda,
                offset(a.first_pivots, a.ai), nullptr, a.info, a.gbstep, nullptr, a.queue, nullptr);
        },
    .verify = verify_factors,
    .form = Form::single,
};

const Routine recpanel_native_of_ten{
    .name = "magma_zgetrf_recpanel_native",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::pivots,
                  Argument::other, Argument::info, Argument::gbstep},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_recpanel_native(
                a.m, a.n, offset(a.first_A, a.ai + Index{a.aj} * a.lda), a.lda,
                offset(a.first_pivots, a.ai), nullptr, a.info, a.gbstep, a.queue, a.queue);
        },
    .verify = verify_factors,
    .form = Form::single,
};

/// What a caller does after the panel of `width` columns at (k, k): it makes the pivots count from
/// the top, and swaps, solves and updates in the other columns.
void finish_step(Member& member, int k, int width, bool pivoting) {
    Dense<Scalar>& A = member.A;
    for (int step = k; step < k + width && pivoting; ++step) {
        member.pivots(step, 0) += k;
        for (int j = 0; j < A.cols; ++j) {
            if (j < k || j >= k + width) std::swap(A(step, j), A(member.pivots(step, 0) - 1, j));
        }
    }
    for (int j = k + width; j < A.cols; ++j) {
        for (int step = k; step < k + width; ++step) {
            for (int i = step + 1; i < A.rows; ++i) A(i, j) -= A(i, step) * A(step, j);
        }
    }
}

/// Zero columns make later panels singular, after a first zero pivot and without one.
void check_whole_lu(const Routine& routine, const Shape& shape, int width, magma_queue_t queue) {
    Random random(shape.m + width);
    std::vector<Member> problems = random_problems(routine, shape, 3, random);
    const int steps = std::min(shape.m, shape.n);
    for (int i = 0; i < shape.m; ++i)
        problems[0].A(i, 2) = problems[0].A(i, steps - 1) = problems[1].A(i, steps - 2) = {};

    std::vector<Member> members = problems;
    for (int k = 0; k < steps; k += width) {
        const int cols = std::min(width, steps - k);
        Routine panel = routine;
        panel.call = [&](Arguments a) {
            a.m -= k;
            a.n = cols;
            a.ai = a.aj = a.gbstep = k;
            return routine.call(a);
        };
        members = run(panel, shape, members, queue);
        for (Member& member : members)
            finish_step(member, k, cols, routine.takes(Argument::pivots));
    }
    for (std::size_t b = 0; b < problems.size(); ++b) {
        BOOST_TEST_CONTEXT(shape << ", width " << width << ", member " << b) {
            routine.verify(shape, problems[b], members[b]);
        }
    }
}

}  // namespace

/// A few matrices go square by square, or without the scratch for that, as a full batch does.
struct ScratchIsOptional : Fixture {
    ScratchIsOptional() { may_fall_back = true; }
};

//% for routine in ["recpanel_batched", "getf2_nopiv", "recpanel_native", "recpanel_native_of_ten"]
//% set fixture = "ScratchIsOptional" if routine == "getf2_nopiv" else "Fixture"
BOOST_FIXTURE_TEST_SUITE($routine$_$precision$, $fixture$)
TEPHRA_CONTRACT_CALLS($routine$)

BOOST_AUTO_TEST_CASE(a_whole_lu) {
    //% if routine in ["recpanel_batched", "getf2_nopiv"]
    for_each_variant({&getrf::variant}, [&] { check_whole_lu($routine$, {68, 68}, 34, queue); },
                     {"shfl", "noshfl", "tiny", "two_rows"});
    check_whole_lu($routine$, {21, 30}, 8, queue);
    //% endif
    check_whole_lu($routine$, {290, 40}, 24, queue);
}

BOOST_AUTO_TEST_CASE(an_empty_panel_keeps_an_earlier_info) {
    Routine empty = $routine$;
    empty.call = [](Arguments a) {
        a.n = 0;
        a.gbstep = 5;
        return $routine$.call(a);
    };
    Member member = problem_of(Dense<Scalar>(3, 3));
    member.info = 4;
    BOOST_TEST(identical(run(empty, {3, 3}, {member}, queue)[0], member));
}
//% if routine == "recpanel_native"

BOOST_AUTO_TEST_CASE(the_update_queue_keeps_step) {
    const OwnedQueue update;
    const DeviceArray<Scalar> source(Dense<Scalar>::from_rows({{1, 2}, {2, 2}}).entries, queue);
    const DeviceArray<Scalar> A(std::vector<Scalar>(4), queue);
    const DeviceArray<int> integers(3);
    magma_zcopyvector_async(4, source.data(), 1, A.data(), 1, update);
    BOOST_TEST(magma_zgetrf_recpanel_native(2, 2, 32, A.data(), 2, integers.data(), nullptr,
                                            integers.data() + 2, 0, nullptr, queue, update) == 0);
    BOOST_TEST(same_bits(A.download(update), Dense<Scalar>::from_rows({{2, 2}, {0.5, 1}}).entries));
}

BOOST_AUTO_TEST_CASE(the_update_queue_joins_a_capture, *only_on({"cuda"})) {
    const OwnedQueue update;
    Routine beside = recpanel_native;
    beside.call = [&](const Arguments& a) {
        return magma_zgetrf_recpanel_native(a.m, a.n, 32, a.first_A, a.lda, a.first_pivots, nullptr,
                                            a.info, 0, nullptr, a.queue, update);
    };
    contract::check_graph(beside, {50, 20}, queue);
}
//% elif routine == "getf2_nopiv"

BOOST_AUTO_TEST_CASE(a_panel_off_the_diagonal) {
    Routine shifted = getf2_nopiv;
    shifted.call = [](Arguments a) {
        a.m = a.n = a.ai = 2;
        a.aj = 1;
        return getf2_nopiv.call(a);
    };
    const auto around = [](double multiplier, double last) {
        return Dense<Scalar>::from_rows({{7, 7, 7}, {7, 7, 7}, {7, 1, 2}, {7, multiplier, last}});
    };
    BOOST_TEST(
        same_values(run(shifted, {4, 3}, {problem_of(around(3, 5))}, queue)[0].A, around(3, -1)));
}
//% endif
BOOST_AUTO_TEST_SUITE_END()

//% endfor
}  // namespace tephra::z::testing
