// The routines that only set or move entries, whose results are exact.

namespace tephra::z::testing {
namespace {

template <class Entry>
bool has_entries(const Entries& C, Entry entry) {
    return same_bits(C.entries, Entries::tabulate(C.rows, C.cols, entry).entries);
}

bool is_in_part(magma_uplo_t part, int i, int j) {
    return part == MagmaFull || is_in(part, i, j);
}

Operands pose_C_alone(const Task& t, Random& random) {
    return {{}, {}, Entries::random(t.m, t.n, random)};
}

/// alpha goes off the diagonal, and beta on it.
const Operation setting{
    .signature = {Slot::part, Slot::m, Slot::n, Slot::other, Slot::other, Slot::C, Slot::ldc},
    .pose = pose_C_alone,
    .is_right = [](const Task& t, const Operands& before, const Entries& C) {
        return has_entries(C, [&](int i, int j) {
            if (i == j) return t.beta;
            return is_in_part(t.uplo, i, j) ? t.alpha : before.C(i, j);
        });
    }};

const EntryPoint laset{"magmablas_zlaset", setting, Batching::none, [](const Invocation& a) {
                           magmablas_zlaset(a.uplo, a.m, a.n, a.alpha, a.beta, a.C.first, a.C.ld,
                                            a.queue);
                       }};

const Operation copying{
    .signature = {Slot::part, Slot::m, Slot::n, Slot::A, Slot::lda, Slot::C, Slot::ldc},
    .pose =
        [](const Task& t, Random& random) {
            return Operands{
                Entries::random(t.m, t.n, random), {}, Entries::random(t.m, t.n, random)};
        },
    .is_right =
        [](const Task& t, const Operands& before, const Entries& C) {
            return has_entries(C, [&](int i, int j) {
                return is_in_part(t.uplo, i, j) ? before.A(i, j) : before.C(i, j);
            });
        }};

const EntryPoint lacpy{"magmablas_zlacpy", copying, Batching::none, [](const Invocation& a) {
                           magmablas_zlacpy(a.uplo, a.m, a.n, a.A.first, a.A.ld, a.C.first, a.C.ld,
                                            a.queue);
                       }};

//% for name, conjugated in [("transpose", "false"), ("transpose_conj", "true")]
const Operation by_$name${
    .signature = {Slot::m, Slot::n, Slot::A, Slot::lda, Slot::C, Slot::ldc},
    .pose =
        [](const Task& t, Random& random) {
            return Operands{Entries::random(t.m, t.n, random), {}, Entries(t.n, t.m, not_a_number)};
        },
    .is_right =
        [](const Task&, const Operands& before, const Entries& C) {
            return has_entries(C,
                               [&](int i, int j) { return conj_if($conjugated$, before.A(j, i)); });
        }};

const EntryPoint $name${"magmablas_z$name$", by_$name$, Batching::none, [](const Invocation& a) {
                            magmablas_z$name$(a.m, a.n, a.A.first, a.A.ld, a.C.first, a.C.ld,
                                              a.queue);
                        }};

//% endfor
const Operation mirroring{
    .signature = {Slot::n, Slot::C, Slot::ldc},
    .pose = [](const Task& t, Random& random) { return pose_C_alone(t.cube(t.n), random); },
    .is_right =
        [](const Task&, const Operands& before, const Entries& C) {
            return has_entries(C, [&](int i, int j) { return before.C(j, i); });
        }};

const EntryPoint transpose_inplace{
    "magmablas_ztranspose_inplace", mirroring, Batching::none,
    [](const Invocation& a) { magmablas_ztranspose_inplace(a.n, a.C.first, a.C.ld, a.queue); }};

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
const Operation swapping{.signature = {Slot::m, Slot::C, Slot::ldc},
                         .pose = pose_C_alone,
                         .is_right = [](const Task& t, const Operands& before, const Entries& C) {
                             std::vector<int> origins(t.n);
                             std::iota(origins.begin(), origins.end(), 0);
                             const std::array pivots = some_pivots(t.n);
                             for (int row = 0; row < t.n; ++row)
                                 std::swap(origins[row], origins[pivots[row] - 1]);
                             return has_entries(
                                 C, [&](int i, int j) { return before.C(i, origins[j]); });
                         }};

/// The pivots are gone as soon as the call returns.
const EntryPoint laswp{"magmablas_zlaswp", swapping, Batching::none, [](const Invocation& a) {
                           const std::array pivots = some_pivots(a.n);
                           magmablas_zlaswp(a.m, a.C.first, a.C.ld, 1, a.n, pivots.data(), 1,
                                            a.queue);
                       }};

const std::array<const EntryPoint*, 6> moves{
    &laset, &lacpy, &transpose, &transpose_conj, &transpose_inplace, &laswp};

void for_each_move(void (*promise)(const EntryPoint&, Fixture&), Fixture& fixture) {
    for (const EntryPoint* entry : moves) promise(*entry, fixture);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(moves_$precision$, Fixture)
BOOST_AUTO_TEST_CASE(replay_from_a_graph, *only_on({"cuda"})) {
    for_each_move(promise::replays_from_a_graph, *this);
}

BOOST_AUTO_TEST_CASE(only_enqueue, *only_on({"cuda", "emulated"}) * unsanitized()) {
    for_each_move(promise::only_enqueues, *this);
}

BOOST_AUTO_TEST_CASE(keep_the_rules_of_a_call) {
    for_each_move(promise::keeps_the_rules_of_a_call, *this);
}

BOOST_AUTO_TEST_CASE(offsets_past_two_billion,
                     *exclusive() * unsanitized() * VastMemory::fits(sizeof(Scalar) * 3 << 30)) {
    for_each_move(promise::offsets_past_two_billion, *this);
}

/// On both sides of a tile, of a block's threads, and of a launch's swaps.
BOOST_AUTO_TEST_CASE(every_part_of_many_shapes) {
    const std::vector<Task> shapes{{1, 1}, {32, 32}, {33, 31}, {7, 65}, {257, 2}};
    for (const EntryPoint* entry : moves) {
        for (const Task& task : orientations(entry->operation)) {
            for (const Task& shape : shapes)
                check(*entry, task.sized(shape.m, shape.n, 0), 1, queue);
        }
    }
    for (const int rows : {256, 257, most_rows}) check(laswp, {3, rows}, 1, queue);
}

BOOST_AUTO_TEST_CASE(more_columns_than_fit_along_y, *only_on({"cuda"}) * unsanitized()) {
    for (const EntryPoint* entry : {&laset, &lacpy, &transpose_conj}) {
        check(*entry, {.m = 2, .n = 2'100'001, .uplo = MagmaFull}, 1, queue);
        check(*entry, {.m = 2'100'001, .n = 2}, 1, queue);
    }
}

BOOST_AUTO_TEST_CASE(some_of_the_pivots_and_bad_ones) {
    const std::vector<Operands> problem{{{}, {}, Entries::from_rows({{1, 2, 3, 4}, {5, 6, 7, 8}})}};
    const StagedOperands staged({2, 4}, problem, queue);
    const Place AT = staged.invocation().C;
    const std::array pivots{0, 4, -1, 1};
    const auto swap = [&](int k1, int k2, const int* ipiv, int inci) {
        return ErrorLog::code_of(
            [&] { magmablas_zlaswp(2, AT.first, AT.ld, k1, k2, ipiv, inci, queue); });
    };
    BOOST_TEST(swap(0, 3, pivots.data(), 2) == -4);
    BOOST_TEST(swap(2, -1, pivots.data(), 2) == -5);
    BOOST_TEST(swap(2, 3, nullptr, 2) == -6);
    BOOST_TEST(swap(1, 2, pivots.data(), 1) == -6);
    BOOST_TEST(swap(2, 3, pivots.data(), 1) == -6);
    BOOST_TEST(swap(2, 3, pivots.data(), 0) == -7);
    BOOST_TEST(errors.take().size() == 6U);
    BOOST_TEST(swap(3, 2, nullptr, 1) == 0);
    BOOST_TEST(staged.untouched());

    // Row 2 with row 4, and then row 3 with row 1.
    BOOST_TEST(swap(2, 3, pivots.data(), 2) == 0);
    BOOST_TEST(same_values(staged.results()[0], Entries::from_rows({{3, 4, 1, 2}, {7, 8, 5, 6}})));
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
