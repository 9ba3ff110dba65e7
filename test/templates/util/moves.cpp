// The routines that set, move or add entries. All but the sums are exact.

//% include "contract/output_c.hpp"

namespace tephra::z::testing {
namespace {

template <class Entry>
bool has_entries(const Entries& C, Entry entry) {
    return same_bits(C.entries, Entries::tabulate(C.rows, C.cols, entry).entries);
}

bool is_in_part(magma_uplo_t part, int i, int j) {
    return part == MagmaFull || is_in(part, i, j);
}

Member pose_C_alone(const Shape& s, Random& random) {
    return {.C = Entries::random(s.m, s.n, random)};
}

/// alpha goes off the diagonal, and beta on it.
const Operation setting{.signature = {Argument::part, Argument::m, Argument::n, Argument::other,
                                      Argument::other, Argument::C, Argument::ldc},
                        .pose = pose_C_alone,
                        .is_right = [](const Shape& s, const Member& before, const Entries& C) {
                            return has_entries(C, [&](int i, int j) {
                                if (i == j) return s.beta;
                                return is_in_part(s.uplo, i, j) ? s.alpha : before.C(i, j);
                            });
                        }};

const Routine laset =
    entry_point("magmablas_zlaset", setting, Form::single, [](const Arguments& a) {
        magmablas_zlaset(a.uplo, a.m, a.n, a.alpha, a.beta, a.first_C, a.ldc, a.queue);
    });

const Operation copying{.signature = {Argument::part, Argument::m, Argument::n, Argument::A,
                                      Argument::lda, Argument::C, Argument::ldc},
                        .pose =
                            [](const Shape& s, Random& random) {
                                return operands(Entries::random(s.m, s.n, random), {},
                                                Entries::random(s.m, s.n, random));
                            },
                        .is_right =
                            [](const Shape& s, const Member& before, const Entries& C) {
                                return has_entries(C, [&](int i, int j) {
                                    return is_in_part(s.uplo, i, j) ? before.A(i, j)
                                                                    : before.C(i, j);
                                });
                            }};

const Routine lacpy =
    entry_point("magmablas_zlacpy", copying, Form::single, [](const Arguments& a) {
        magmablas_zlacpy(a.uplo, a.m, a.n, a.first_A, a.lda, a.first_C, a.ldc, a.queue);
    });

//% for name, conjugated in [("transpose", "false"), ("transpose_conj", "true")]
const Operation by_$name${
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::C, Argument::ldc},
    .pose =
        [](const Shape& s, Random& random) {
            return operands(Entries::random(s.m, s.n, random), {}, Entries(s.n, s.m, not_a_number));
        },
    .is_right =
        [](const Shape&, const Member& before, const Entries& C) {
            return has_entries(C,
                               [&](int i, int j) { return conj_if($conjugated$, before.A(j, i)); });
        }};

const Routine $name$ =
    entry_point("magmablas_z$name$", by_$name$, Form::single, [](const Arguments& a) {
        magmablas_z$name$(a.m, a.n, a.first_A, a.lda, a.first_C, a.ldc, a.queue);
    });

//% endfor
const Operation adding{.signature = {Argument::m, Argument::n, Argument::other, Argument::A,
                                     Argument::lda, Argument::C, Argument::ldc},
                       .pose = copying.pose,
                       .is_right = [](const Shape& s, const Member& before, const Entries& C) {
                           // As one column times the number 1.
                           const auto column = [](Entries X) {
                               X.rows *= std::exchange(X.cols, 1);
                               return X;
                           };
                           return product_ratio(s.alpha, widen(column(before.A)),
                                                Dense<Wide>(1, 1, 1), MAGMA_Z_ONE, column(before.C),
                                                column(C)) <= 1;
                       }};

const Routine geadd = entry_point("magmablas_zgeadd", adding, Form::single, [](const Arguments& a) {
    magmablas_zgeadd(a.m, a.n, a.alpha, a.first_A, a.lda, a.first_C, a.ldc, a.queue);
});

//% for name, operation, head in [("laset", "setting", "a.uplo, a.m, a.n, a.alpha, a.beta"), ("lacpy", "copying", "a.uplo, a.m, a.n"), ("geadd", "adding", "a.m, a.n, a.alpha"), ("transpose", "by_transpose", "a.m, a.n")]
const Routine batched_$name$ =
    entry_point("magmablas_z$name$_batched", $operation$, Form::batched, [](const Arguments& a) {
        magmablas_z$name$_batched($head$,
                                  //% if name != "laset"
                                  a.A, a.lda,
                                  //% endif
                                  a.C, a.ldc, a.count, a.queue);
    });

const Routine strided_$name$ = with_strides(
    batched_$name$, "tephra_z$name$_batched_strided", {Argument::C}, [](const Arguments& a) {
        return tephra_z$name$_batched_strided($head$,
                                              //% if name != "laset"
                                              a.first_A, a.lda, a.stride_A,
                                              //% endif
                                              a.first_C, a.ldc, a.stride_C, a.count, a.queue);
    });

//% endfor
const Operation mirroring{
    .signature = {Argument::n, Argument::C, Argument::ldc},
    .pose = [](const Shape& s, Random& random) { return pose_C_alone(s.cube(s.n), random); },
    .is_right =
        [](const Shape&, const Member& before, const Entries& C) {
            return has_entries(C, [&](int i, int j) { return before.C(j, i); });
        }};

const Routine transpose_inplace = entry_point(
    "magmablas_ztranspose_inplace", mirroring, Form::single,
    [](const Arguments& a) { magmablas_ztranspose_inplace(a.n, a.first_C, a.ldc, a.queue); });

constexpr int most_rows = 600;

/// Each row's partner is any row: an earlier one, a later one or itself. It allocates nothing,
/// since the tests make allocations fail.
std::array<int, most_rows> some_pivots(int rows) {
    Random random(rows);
    std::array<int, most_rows> pivots{};
    for (int row = 0; row < rows; ++row) pivots[row] = uniform(random, 1, rows);
    return pivots;
}

/// C is the transposed storage of n rows of length m.
const Operation swapping{.signature = {Argument::m, Argument::C, Argument::ldc},
                         .pose = pose_C_alone,
                         .is_right = [](const Shape& s, const Member& before, const Entries& C) {
                             std::vector<int> origins(s.n);
                             std::iota(origins.begin(), origins.end(), 0);
                             const std::array pivots = some_pivots(s.n);
                             for (int row = 0; row < s.n; ++row)
                                 std::swap(origins[row], origins[pivots[row] - 1]);
                             return has_entries(
                                 C, [&](int i, int j) { return before.C(i, origins[j]); });
                         }};

/// The pivots are gone as soon as the call returns.
const Routine laswp =
    entry_point("magmablas_zlaswp", swapping, Form::single, [](const Arguments& a) {
        const std::array pivots = some_pivots(a.n);
        magmablas_zlaswp(a.m, a.first_C, a.ldc, 1, a.n, pivots.data(), 1, a.queue);
    });

const std::array<const Routine*, 7> moves{
    &laset, &lacpy, &geadd, &transpose, &transpose_conj, &transpose_inplace, &laswp};

void for_each_move(void (*check)(const Routine&, Fixture&), Fixture& fixture) {
    for (const Routine* entry : moves) check(*entry, fixture);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(moves_$precision$, Fixture)
BOOST_AUTO_TEST_CASE(keep_the_rules_of_a_call) {
    for_each_move(check_rules_of_a_call, *this);
}

BOOST_AUTO_TEST_CASE(only_enqueue, *only_on({"cuda", "emulated"}) * unsanitized()) {
    for_each_move(contract::only_enqueues, *this);
}

BOOST_AUTO_TEST_CASE(offsets_past_two_billion, TEPHRA_IN_VAST_MEMORY) {
    for_each_move(contract::offsets_past_two_billion, *this);
}

/// On both sides of a tile, of a block's threads, and of a launch's swaps.
BOOST_AUTO_TEST_CASE(every_part_of_many_shapes) {
    const std::vector<Shape> shapes{{1, 1}, {32, 32}, {33, 31}, {7, 65}, {257, 2}};
    for (const Routine* entry : moves) {
        for (const Shape& orientation : orientations(*entry)) {
            for (const Shape& shape : shapes)
                check_shape(*entry, orientation.sized(shape.m, shape.n, 0), 1, queue);
        }
    }
    for (const int rows : {256, 257, most_rows}) check_shape(laswp, {3, rows}, 1, queue);
}

BOOST_AUTO_TEST_CASE(more_columns_than_fit_along_y, *only_on({"cuda"}) * unsanitized()) {
    for (const Routine* entry : {&laset, &lacpy, &transpose_conj}) {
        check_shape(*entry, {.m = 2, .n = 2'100'001, .uplo = MagmaFull}, 1, queue);
        check_shape(*entry, {.m = 2'100'001, .n = 2}, 1, queue);
    }
}

BOOST_AUTO_TEST_CASE(some_of_the_pivots_and_bad_ones) {
    const Entries before = Entries::from_rows({{1, 2, 3, 4}, {5, 6, 7, 8}});
    const GuardedBatch<Scalar> AT(
        1, [&](int) -> const Entries& { return before; }, 2, Where::device, queue);
    const auto expect = [&](const Entries& answer) {
        AT.download([&](int, const Entries& now) { BOOST_TEST(same_values(now, answer)); });
    };
    const std::array pivots{0, 4, -1, 1};
    const auto swap = [&](int k1, int k2, const int* ipiv, int inci) {
        return ErrorLog::code_of(
            [&] { magmablas_zlaswp(2, AT.first(), AT.ld(), k1, k2, ipiv, inci, queue); });
    };
    BOOST_TEST(swap(0, 3, pivots.data(), 2) == -4);
    BOOST_TEST(swap(2, -1, pivots.data(), 2) == -5);
    BOOST_TEST(swap(2, 3, nullptr, 2) == -6);
    BOOST_TEST(swap(1, 2, pivots.data(), 1) == -6);
    BOOST_TEST(swap(2, 3, pivots.data(), 1) == -6);
    BOOST_TEST(swap(2, 3, pivots.data(), 0) == -7);
    BOOST_TEST(errors.take().size() == 6U);
    BOOST_TEST(swap(3, 2, nullptr, 1) == 0);
    expect(before);

    // Row 2 with row 4, and then row 3 with row 1.
    BOOST_TEST(swap(2, 3, pivots.data(), 2) == 0);
    expect(Entries::from_rows({{3, 4, 1, 2}, {7, 8, 5, 6}}));
}

BOOST_AUTO_TEST_CASE(adding_nothing_reads_nothing) {
    Routine without_A = batched_geadd;
    without_A.configure = [](Arguments& a) { a.A = nullptr; };
    check_shape(without_A, {.m = 3, .n = 2, .alpha = {}}, 2, queue);
}

BOOST_AUTO_TEST_CASE(a_batch_is_not_transposed_in_place) {
    Routine in_place = strided_transpose;
    in_place.configure = [](Arguments& a) { a.first_C = a.first_A; };
    BOOST_CHECK_THROW(check_shape(in_place, {3, 3}, 2, queue), std::runtime_error);
    errors.expect(-6, "in the place of");
}
BOOST_AUTO_TEST_SUITE_END()

//% for name in ["laset", "lacpy", "geadd", "transpose"]
BOOST_FIXTURE_TEST_SUITE($name$_batched_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(batched_$name$)
TEPHRA_CONTRACT_ORIENTATIONS(batched_$name$)
TEPHRA_CONTRACT_SIZES(batched_$name$)
TEPHRA_CONTRACT_STRIDED_FORM(batched_$name$, strided_$name$)

BOOST_AUTO_TEST_CASE(members_of_several_tiles) {
    for (const Shape& shape : {Shape{1025, 2}, Shape{2, 1025}, Shape{97, 35}})
        check_shape(batched_$name$, shape, 3, queue);
}
BOOST_AUTO_TEST_SUITE_END()

//% endfor

}  // namespace tephra::z::testing
