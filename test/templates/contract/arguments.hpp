// Bad arguments, and arguments that look bad but describe an empty problem.

namespace tephra::z::testing::contract {
namespace {

/// The layouts that are bad for such a matrix.
std::vector<tephra_layout_t> bad_layouts(const tephra_layout_t& good, const Dense<Scalar>& X) {
    return {{static_cast<magma_order_t>(MagmaUpper), good.ld, good.stride},
            {MagmaColMajor, X.rows - 1, good.stride},
            {MagmaRowMajor, X.cols - 1, good.stride}};
}

void spoil_layouts(const Routine& routine, Argument argument, const Staged& staged,
                   std::vector<Arguments>& calls) {
    const Arguments good = staged.arguments();
    for (const auto& operand : matrix_operands) {
        const Dense<Scalar>& X = staged.inputs()[0].*operand.entries;
        const Placed input{good.*operand.first,
                           {good.*operand.order, good.*operand.ld, good.*operand.stride}};
        if (argument == operand.layout_argument) {
            for (const tephra_layout_t& bad : bad_layouts(input.layout, X)) {
                calls.emplace_back(good).*operand.order = bad.order;
                calls.back().*operand.ld = bad.ld;
            }
            if (routine.only_writes(operand.argument))
                calls.emplace_back(good).*operand.stride = input.layout.ld;
        }
        if (operand.argument != routine.overwritten) continue;
        const auto [first, layout] = good.output.value_or(input);
        const auto with = [&](Placed output) { calls.emplace_back(good).output = output; };
        if (argument == Argument::output) with({nullptr, layout});
        if (argument != Argument::layout_output) continue;
        for (const tephra_layout_t& bad : bad_layouts(layout, X)) with({first, bad});
        with({first, {layout.order, layout.ld, layout.ld}});
        with({input.first, {input.layout.order, input.layout.ld, 2 * input.layout.stride}});
    }
}

/// The calls that are bad in one argument alone.
std::vector<Arguments> spoiled(const Routine& routine, Argument argument, const Staged& staged) {
    const Arguments good = staged.arguments();
    const Member& input = staged.inputs()[0];
    constexpr auto no_transpose = static_cast<magma_trans_t>(MagmaUpper);
    constexpr std::array no_jobs{static_cast<magma_vec_t>(MagmaUpper), MagmaIVec, MagmaOverwriteVec,
                                 MagmaBacktransVec};
    std::vector<Arguments> calls;
    const auto with = [&](auto field, auto value) { calls.emplace_back(good).*field = value; };
    for_each_operand([&](const auto& operand) {
        if (operand.argument == argument) operand.omit(calls.emplace_back(good));
    });
    spoil_layouts(routine, argument, staged, calls);
    switch (argument) {
        case Argument::job:
            for (const magma_vec_t job : no_jobs) with(&Arguments::job, job);
            break;
        case Argument::job_C:
            for (const magma_vec_t job : no_jobs) with(&Arguments::job_C, job);
            break;
        case Argument::side: with(&Arguments::side, MagmaBothSides); break;
        case Argument::uplo: with(&Arguments::uplo, MagmaFull); break;
        case Argument::part: with(&Arguments::uplo, static_cast<magma_uplo_t>(MagmaTrans)); break;
        case Argument::mode: with(&Arguments::mode, static_cast<magma_mode_t>(MagmaUpper)); break;
        case Argument::trans: with(&Arguments::trans, no_transpose); break;
        case Argument::plain_trans: with(&Arguments::trans, MagmaConjTrans); break;
        case Argument::trans_B: with(&Arguments::trans_B, no_transpose); break;
        case Argument::diag: with(&Arguments::diag, static_cast<magma_diag_t>(MagmaUpper)); break;
        case Argument::m: with(&Arguments::m, -1); break;
        case Argument::n: with(&Arguments::n, -1); break;
        case Argument::k: with(&Arguments::k, -1); break;
        case Argument::kl: with(&Arguments::kl, -1); break;
        case Argument::ku: with(&Arguments::ku, -1); break;
        case Argument::nrhs: with(&Arguments::nrhs, -1); break;
        case Argument::lda: with(&Arguments::lda, input.A.rows - 1); break;
        case Argument::ldb:
        case Argument::incx: with(&Arguments::ldb, input.B.rows - 1); break;
        case Argument::ldc:
        case Argument::incy: with(&Arguments::ldc, input.C.rows - 1); break;
        case Argument::stride_A: with(&Arguments::stride_A, input.A.rows - 1); break;
        case Argument::stride_B: with(&Arguments::stride_B, 1 - input.B.rows); break;
        case Argument::stride_C: with(&Arguments::stride_C, good.ldc); break;
        case Argument::stride_pivots: with(&Arguments::stride_pivots, 0); break;
        case Argument::stride_values: with(&Arguments::stride_values, input.values.rows - 1); break;
        case Argument::sign: with(&Arguments::signs, nullptr); break;
        case Argument::logarithm: with(&Arguments::logarithms, nullptr); break;
        case Argument::info:
            if (routine.needs_info) with(&Arguments::info, nullptr);
            break;
        case Argument::count: with(&Arguments::count, -1); break;
        case Argument::ai: with(&Arguments::ai, -1); break;
        case Argument::aj: with(&Arguments::aj, -1); break;
        case Argument::gbstep: with(&Arguments::gbstep, -1); break;
        case Argument::blocking: with(&Arguments::blocking, 0); break;
        case Argument::inner_blocking: with(&Arguments::inner_blocking, 0); break;
        case Argument::A:  // operands and layouts are spoiled above
        case Argument::layout_A:
        case Argument::layout_B:
        case Argument::layout_C:
        case Argument::output:
        case Argument::layout_output:
        case Argument::B:
        case Argument::C:
        case Argument::values:
        case Argument::pivots:
        case Argument::rank:
        case Argument::optional_info:
        case Argument::other: break;
    }
    if (argument == Argument::n && routine.largest_order < INT_MAX)
        with(&Arguments::n, routine.largest_order + 1);
    return calls;
}

/// Whether the argument is an array, whose bad entries show in their members' info alone. If there
/// is no info, they are reported by the next wait.
bool is_per_member(const Routine& routine, Argument argument) {
    return routine.form == Form::varied &&
           (argument == Argument::m || argument == Argument::n || argument == Argument::nrhs ||
            argument == Argument::lda || argument == Argument::ldb);
}

std::vector<Member> with_info(std::vector<Member> members, int info) {
    for (Member& member : members) member.info = info;
    return members;
}

void check_bad_arguments(const Routine& routine, const Shape& shape, Fixture& fixture) {
    Random random(6);
    const Staged staged(routine, shape, random_problems(routine, shape, 3, random), fixture.queue);
    int code = 0;
    for (const Argument argument : routine.signature) {
        --code;
        for (const Arguments& bad : spoiled(routine, argument, staged)) {
            BOOST_TEST_CONTEXT(shape << ", argument " << -code) {
                staged.restore();
                const int returned = routine.call(bad);
                magma_queue_sync(fixture.queue);
                const bool per_member = is_per_member(routine, argument);
                const bool reported = !per_member || !routine.takes(Argument::info);
                if (!per_member || !reported) BOOST_TEST(returned == (reported ? code : 0));
                if (reported)
                    fixture.errors.expect(code, std::string(routine.name) + ": invalid argument " +
                                                    std::to_string(-code));
                const bool info_is_usable =
                    (routine.takes(Argument::info) || routine.takes(Argument::optional_info)) &&
                    bad.info != nullptr && bad.count > 0;
                BOOST_TEST(identical(
                    staged.download(),
                    with_info(staged.inputs(), info_is_usable ? code : Member::unwritten)));
            }
        }
    }
}

}  // namespace

void each_bad_argument(const Routine& routine, Fixture& fixture) {
    // In each orientation, since the least leading dimensions depend on it.
    const Shape sizes = routine.shape(6, 5, 4);
    for (const Shape& orientation : orientations(routine))
        check_bad_arguments(routine, orientation.sized(sizes.m, sizes.n, sizes.k), fixture);

    if (!is_given_pivots(routine)) return;
    for_each_variant_of(routine, [&] {
        for (const int n : {3, 20, 37}) {
            for (const int nrhs : {1, 3})
                check_bad_pivots(routine, routine.shape(n, n, nrhs, nth_transpose(n + nrhs)),
                                 fixture);
        }
    });
}

void empty_problems(const Routine& routine, Fixture& fixture) {
    Random random(7);
    const Shape shape = routine.shape(6, 5);
    const Staged staged(routine, shape, random_problems(routine, shape, 3, random), fixture.queue);
    for (const auto& [argument, size] :
         {std::pair<Argument, int Arguments::*>{Argument::m, &Arguments::m},
          {Argument::n, &Arguments::n},
          {Argument::count, &Arguments::count}}) {
        if (!routine.takes(argument)) continue;
        if (argument != Argument::count && !routine.idles_if_empty) continue;
        staged.restore();
        Arguments empty = staged.arguments();
        empty.*size = 0;
        BOOST_TEST(routine.call(empty) == MAGMA_SUCCESS);
        // The host cannot tell that the members of a varied batch are empty.
        const bool needs_arrays = is_per_member(routine, argument);
        if (!needs_arrays) for_each_operand([&](const auto& operand) { operand.omit(empty); });
        staged.upload_info();
        BOOST_TEST(routine.call(empty) == MAGMA_SUCCESS);
        const bool writes_info = routine.takes(Argument::info) && empty.count > 0;
        std::vector<Member> expected =
            with_info(staged.inputs(), writes_info ? 0 : Member::unwritten);
        for_each_result([&](const auto& result) {
            for (int b = 0; b < empty.count; ++b)
                std::ranges::fill((expected[b].*result.entries).entries, result.if_empty);
        });
        BOOST_TEST(identical(staged.download(), expected));
        if (!needs_arrays) empty.info = nullptr;
        BOOST_TEST(routine.call(empty) == MAGMA_SUCCESS);
    }

    // With no right-hand sides, whatever else the routine does is still done.
    const Shape no_columns = routine.shape(6, 5, 0);
    const std::vector<Member> problems = random_problems(routine, no_columns, 3, random);
    const Staged without_B(routine, no_columns, problems, fixture.queue);
    Arguments arguments = without_B.arguments();
    if (routine.form != Form::varied && without_B.inputs()[0].B.entries.empty())
        matrix_operands[1].omit(arguments);
    BOOST_TEST(routine.call(arguments) == MAGMA_SUCCESS);
    verify_all(routine, no_columns, problems, without_B.download());
}

}  // namespace tephra::z::testing::contract
