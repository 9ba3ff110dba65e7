// The promises of docs/contract.md as checks that any batched routine can be put through. A routine
// joins with a Routine and the line TEPHRA_CONTRACT(routine).

//% output interface
#include <climits>
#include <optional>

#include "test/support/contract.hpp"
#include "test/support/guarded_batch.hpp"

namespace tephra::z::testing {

using namespace tephra::test;

/// All that a call says but where its operands are. Each routine takes a few of these. Unless it
/// poses its own operands, A is m x n and B is n x k.
struct Shape {
    int m = 0;
    int n = 0;
    int k = 0;
    magma_trans_t trans = MagmaNoTrans;
    magma_trans_t trans_B = MagmaNoTrans;
    magma_side_t side = MagmaLeft;
    magma_uplo_t uplo = MagmaLower;
    magma_diag_t diag = MagmaNonUnit;
    int sign_x = 1;  ///< of the increments
    int sign_y = 1;
    Scalar alpha = make_scalar<Scalar>(0.75, 0.5);
    Scalar beta = make_scalar<Scalar>(-1.5, 0.25);
    magma_vec_t job = MagmaVec;
    magma_vec_t job_C = MagmaVec;  ///< for a second set of vectors, which goes to C

    [[nodiscard]] Shape sized(int rows, int cols, int depth) const;
    [[nodiscard]] Shape cube(int order) const { return sized(order, order, order); }
};

std::ostream& operator<<(std::ostream& out, const Shape& shape);

/// The operands of one member of a batch, as they are stored. Those that a routine lacks are empty.
struct Member {
    static constexpr int unwritten = -999;

    Dense<Scalar> A = {};
    Dense<Scalar> B = {};
    Dense<int> pivots = {};
    int info = unwritten;
    Dense<Scalar> C = {};
    Dense<Real> values = {};
    Dense<Scalar> sign = {};
    Dense<Real> logarithm = {};
    Dense<int> rank = {};
};

bool identical(const Member& a, const Member& b);

/// How a call's matrices lie.
struct Layouts {
    std::vector<Argument> by_rows = {};  ///< of A, B, C and output
    bool in_place = true;

    [[nodiscard]] magma_order_t order_of(Argument matrix) const {
        return std::ranges::count(by_rows, matrix) > 0 ? MagmaRowMajor : MagmaColMajor;
    }
};

std::ostream& operator<<(std::ostream& out, const Layouts& layouts);

/// A matrix operand of an entry point that takes layouts.
struct Placed {
    Scalar* first;
    tephra_layout_t layout;
};

/// A value for each kind of Argument.
struct Arguments : Shape {
    int nrhs = k;
    Scalar** A = nullptr;
    Scalar** B = nullptr;
    Scalar** C = nullptr;
    Real** values = nullptr;
    int** pivots = nullptr;
    int lda = 1, ldb = 1, ldc = 1;
    int* info = nullptr;
    Scalar* signs = nullptr;
    Real* logarithms = nullptr;
    int* ranks = nullptr;
    int count = 0;
    magma_queue_t queue = nullptr;
    int kl = 0, ku = 0, ai = 0, aj = 0, gbstep = 0, blocking = 8, inner_blocking = 8;
    magma_mode_t mode = MagmaNative;

    /// For Form::single and Form::strided: the first member's.
    Scalar* first_A = nullptr;
    Scalar* first_B = nullptr;
    Scalar* first_C = nullptr;
    Real* first_values = nullptr;
    int* first_pivots = nullptr;
    Index stride_A = 0, stride_B = 0, stride_C = 0, stride_values = 0, stride_pivots = 0;

    magma_order_t order_A = MagmaColMajor, order_B = MagmaColMajor, order_C = MagmaColMajor;
    std::optional<Placed> output = {};  ///< unless it is in the place of its input

    [[nodiscard]] Placed placed_A() const { return {first_A, {order_A, lda, stride_A}}; }
    [[nodiscard]] Placed placed_B() const { return {first_B, {order_B, ldb, stride_B}}; }
    [[nodiscard]] Placed placed_C() const { return {first_C, {order_C, ldc, stride_C}}; }

    /// For Form::varied: pinned arrays, which `each` fills.
    int* size_arrays = nullptr;
    static constexpr int size_array_count = 4;

    [[nodiscard]] int* each(int array, int value) const {
        int* const entries = size_arrays + Index{array} * std::max(count, 0);
        std::fill_n(entries, count, value);
        return entries;
    }
};

struct Routine {
    const char* name;
    std::vector<Argument> signature;
    std::function<int(const Arguments&)> call;

    /// Checks the output for one member, given the problem that was posed.
    std::function<void(const Shape&, const Member& problem, const Member& output)> verify;

    /// Draws a problem, for a routine whose operands follow its side, triangle and transposes. The
    /// suite then varies those.
    std::function<Member(const Shape&, Random&)> pose = {};

    /// Turns a random matrix into one that the routine is meant for.
    std::function<void(Dense<Scalar>&)> tame = [](Dense<Scalar>&) {};

    /// Turns a problem into the routine's input, for routines that take factors.
    std::function<void(Member&)> prepare = [](Member&) {};

    /// The suite forces each choice of these.
    std::vector<tuning::Parameter*> parameters = {};

    /// These matter only under some variant. The suite checks the sizes at which they change.
    std::vector<tuning::Parameter*> geometry = {};

    /// Choices of its parameters that this entry point never takes.
    MayGiveWay may_give_way = {};

    /// Whether a variant calls cuBLAS. The rules of a call are then checked in each variant.
    bool calls_vendor = false;

    int largest_order = INT_MAX;
    int largest_if_slow = INT_MAX;  ///< of the rows and columns that the suite tries; see up_to
    Form form = Form::batched;
    bool has_long_strides = false;
    bool writes_both_triangles = false;
    bool needs_info = true;  ///< or else Argument::info may be null

    /// Or else an m or n of 0 bounds another size or leaves something to write, and the routine
    /// brings its own cases for those.
    bool idles_if_empty = true;

    /// For one that takes layouts: the operand whose result goes to Argument::output, and how the
    /// matrices lie for a shape. The suite's checks see that result in the operand itself.
    Argument overwritten = Argument::other;
    std::function<Layouts(const Shape&)> layouts = [](const Shape&) { return Layouts{}; };

    /// For one that takes layouts: the matrices that it only writes.
    std::vector<Argument> results = {};

    /// Sets the arguments that neither the shape nor the data settle.
    std::function<void(Arguments&)> configure = [](Arguments&) {};

    [[nodiscard]] bool takes(Argument argument) const;
    [[nodiscard]] bool only_writes(Argument matrix) const;

    /// The nearest shape that it has.
    [[nodiscard]] Shape shape(int m, int n, int k = 2, magma_trans_t trans = MagmaNoTrans) const;
};

/// The routine's entry point that has a 64-bit stride after each operand. It writes `outputs`.
Routine with_strides(Routine routine, const char* name, const std::vector<Argument>& outputs,
                     std::function<int(const Arguments&)> call);

/// Its entry point that has a layout after each matrix, and writes to an output what the routine
/// leaves in `overwritten`. Each shape gets layouts of its own.
Routine with_layouts(Routine routine, const char* name, Argument overwritten,
                     std::function<int(const Arguments&)> call);

/// Such a one, always by columns and in place.
Routine in_place(Routine routine);

/// For one that does not need its info.
Routine without_info(Routine routine);

/// Every combination of its sides, triangles, transposes, diagonals and signs.
std::vector<Shape> orientations(const Routine& routine);
Shape any_orientation(const Routine& routine, Random& random);

/// for_each_variant and for_each_choice, on its parameters. More may give way in this check.
void for_each_variant_of(const Routine& routine, const std::function<void()>& body,
                         MayGiveWay more = {});
void for_each_choice_of(const Routine& routine, const std::function<void()>& body,
                        MayGiveWay more = {});

Member problem_of(Dense<Scalar> A, Dense<Scalar> B = {});
std::vector<Member> random_problems(const Routine& routine, const Shape& shape, int count,
                                    Random& random);

/// The routine's output for each problem, from one call on a guarded batch.
std::vector<Member> run(const Routine& routine, const Shape& shape,
                        const std::vector<Member>& problems, magma_queue_t queue);

/// Each of the three in turn.
inline magma_trans_t nth_transpose(int n) {
    return static_cast<magma_trans_t>(MagmaNoTrans + n % 3);
}

/// Runs it on random problems, and verifies each.
void check_random(const Routine& routine, const Shape& shape, int count, Random& random,
                  magma_queue_t queue);

/// The same with a seed of its own, and with one problem for a routine that takes no batch.
void check_shape(const Routine& routine, const Shape& shape, int count, magma_queue_t queue);

/// Four copies of one problem, which start at every place within 16 bytes, must give the same bits.
/// For an order whose padded columns are a multiple of 16 bytes, so that one copy is aligned.
void check_each_alignment(const Routine& routine, const Shape& shape, magma_queue_t queue);

/// The arguments of a routine for one matrix, whose pivots and info are on the host.
struct HostArguments {
    magma_trans_t trans;
    int m, n, nrhs;
    Scalar* A;
    int lda;
    int* ipiv;
    Scalar* B;
    int ldb;
    int* info;
    const Arguments& rest;
};

/// Puts such a routine in the contract's terms. It returns its info, which is no error.
std::function<int(const Arguments&)> on_host(std::function<int(const HostArguments&)> call);

namespace contract {
void check_hard_batch(const Routine& routine, const Shape& shape, Random& random,
                      magma_queue_t queue);
void check_bad_pivots(const Routine& routine, const Shape& shape, Fixture& fixture);
void check_graph(const Routine& routine, const Shape& shape, magma_queue_t queue);
void check_beside_a_capture(const Routine& routine, const Shape& shape, magma_queue_t queue);
void check_only_enqueues(const Routine& routine, const Shape& shape, magma_queue_t queue);
void check_failing_allocations(const Routine& routine, const Shape& shape, Fixture& fixture);

/// Returns the code of the call for which no memory was left.
int check_full_device(const Routine& routine, const Shape& shape, Fixture& fixture);
void check_huge_batch(const Routine& routine, const Shape& shape, int count, magma_queue_t queue);

void replays_from_a_graph(const Routine& routine, Fixture& fixture);
void every_variant_at_every_small_order(const Routine& routine, Fixture& fixture);
void both_sides_of_each_boundary(const Routine& routine, Fixture& fixture);
void both_sides_of_large_boundaries(const Routine& routine, Fixture& fixture);
void random_shapes(const Routine& routine, Fixture& fixture);
void every_orientation(const Routine& routine, Fixture& fixture);
void each_size_at_each_boundary(const Routine& routine, Fixture& fixture);
void same_bits_beside_any_neighbours(const Routine& routine, Fixture& fixture);
void strided_form(const Routine& routine, const Routine& strided, Fixture& fixture);
void check_layouts(const Routine& plain, const Routine& laid_out, const Shape& shape,
                   magma_queue_t queue);
void same_bits_in_every_layout(const Routine& plain, const Routine& laid_out, Fixture& fixture);
void a_batch_in_parts(const Routine& routine, Fixture& fixture);
void any_strides(const Routine& routine, Fixture& fixture);
void vast_strides(const Routine& routine, Fixture& fixture);
void hard_matrices_among_healthy_ones(const Routine& routine, Fixture& fixture);
void same_bits_everywhere(const Routine& routine, Fixture& fixture);
void each_bad_argument(const Routine& routine, Fixture& fixture);
void empty_problems(const Routine& routine, Fixture& fixture);
void pinned_tables_and_the_default_stream(const Routine& routine, Fixture& fixture);
void only_enqueues(const Routine& routine, Fixture& fixture);
void beside_other_cuda_code(const Routine& routine, Fixture& fixture);
void other_threads_and_a_forked_child(const Routine& routine, Fixture& fixture);
void eight_threads_at_once(const Routine& routine, Fixture& fixture);
void huge_batches(const Routine& routine, Fixture& fixture);
void a_full_device(const Routine& routine, Fixture& fixture);
void offsets_past_two_billion(const Routine& routine, Fixture& fixture);
void each_allocation_fails(const Routine& routine, Fixture& fixture);
}  // namespace contract

}  // namespace tephra::z::testing

//% output host
#include "test/contract.hpp"

//% include "contract/shapes.hpp"
//% include "contract/operands.hpp"
//% include "contract/staging.hpp"
//% include "contract/results.hpp"
//% include "contract/orientations.hpp"
//% include "contract/hard_matrices.hpp"
//% include "contract/pivots.hpp"
//% include "contract/arguments.hpp"
//% include "contract/sizes.hpp"
//% include "contract/queues.hpp"
//% include "contract/strides.hpp"
//% include "contract/layouts.hpp"
