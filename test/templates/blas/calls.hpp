// How a routine that reads A and B and overwrites C is described, called and checked.

//% include "contract/costs.hpp"

namespace tephra::z::testing {
namespace {

/// All that a call says, but for its operands. Each routine takes a few of these.
struct Task {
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

    [[nodiscard]] Task sized(int rows, int cols, int depth) const {
        Task task = *this;
        task.m = rows;
        task.n = cols;
        task.k = depth;
        return task;
    }

    [[nodiscard]] Task cube(int order) const { return sized(order, order, order); }
};

std::ostream& operator<<(std::ostream& out, const Task& t) {
    return out << t.m << " x " << t.n << " x " << t.k << ", " << lapacke_const(t.side)
               << lapacke_const(t.uplo) << lapacke_const(t.trans) << lapacke_const(t.trans_B)
               << lapacke_const(t.diag) << ", signs " << t.sign_x << " " << t.sign_y << ", alpha "
               << real(t.alpha) << ", beta " << real(t.beta);
}

/// One member's, as they are stored. A vector is a row, so that its leading dimension is its
/// increment.
struct Operands {
    Entries A;
    Entries B;
    Entries C;
};

/// Where one operand of a batch is, in the terms of each kind of entry point.
struct Place {
    Scalar** pointers = nullptr;
    Scalar* first = nullptr;
    int ld = 1;
    int stride = 0;

    void omit() {
        pointers = nullptr;
        first = nullptr;
    }
};

struct Invocation : Task {
    Place A;
    Place B;
    Place C;
    int count;
    magma_queue_t queue;
};

/// The kinds of argument. They say which orientations a routine has, and how it can be misused.
enum class Slot {
    side,
    uplo,
    part,  ///< a triangle, or MagmaFull
    trans,
    plain_trans,  ///< not MagmaConjTrans
    trans_B,
    diag,
    m,
    n,
    k,
    A,
    lda,
    B,
    ldb,
    incx,
    C,
    ldc,
    incy,
    stride_C,
    count,
    other,
};

/// What the entry points of one routine share.
struct Operation {
    std::vector<Slot> signature;  ///< for one matrix
    Operands (*pose)(const Task&, Random&);
    bool (*is_right)(const Task&, const Operands& before, const Entries& C);
    tuning::Parameter* way = nullptr;  ///< if it has several
};

enum class Batching { none, pointers, strides };

struct EntryPoint {
    const char* name;
    const Operation& operation;
    Batching batching;
    void (*call)(const Invocation&);

    /// A stride follows each leading dimension or increment, and a count follows all.
    [[nodiscard]] std::vector<Slot> signature() const {
        std::vector<Slot> slots;
        for (const Slot slot : operation.signature) {
            slots.push_back(slot);
            if (batching != Batching::strides) continue;
            if (slot == Slot::lda || slot == Slot::ldb || slot == Slot::incx)
                slots.push_back(Slot::other);
            if (slot == Slot::ldc || slot == Slot::incy) slots.push_back(Slot::stride_C);
        }
        if (batching != Batching::none) slots.push_back(Slot::count);
        return slots;
    }

    [[nodiscard]] std::vector<Operands> pose(const Task& task, int count, Random& random) const {
        std::vector<Operands> problems(batching == Batching::none ? 1 : count);
        for (Operands& problem : problems) problem = operation.pose(task, random);
        return problems;
    }

    void verify(const Task& task, const std::vector<Operands>& problems,
                const std::vector<Entries>& results) const {
        for (std::size_t b = 0; b < problems.size(); ++b) {
            BOOST_TEST(operation.is_right(task, problems[b], results[b]),
                       name << ": " << task << ", member " << b << " is wrong");
        }
    }
};

/// Every combination of an operation's sides, triangles, transposes, diagonals and signs.
std::vector<Task> orientations(const Operation& operation) {
    std::vector<Task> tasks(1);
    const auto vary = [&]<class T>(T Task::* field, std::initializer_list<T> others) {
        const std::size_t count = tasks.size();
        for (const T value : others) {
            for (std::size_t t = 0; t < count; ++t) tasks.emplace_back(tasks[t]).*field = value;
        }
    };
    for (const Slot slot : operation.signature) {
        switch (slot) {
            case Slot::side: vary(&Task::side, {MagmaRight}); break;
            case Slot::uplo: vary(&Task::uplo, {MagmaUpper}); break;
            case Slot::part: vary(&Task::uplo, {MagmaUpper, MagmaFull}); break;
            case Slot::trans: vary(&Task::trans, {MagmaTrans, MagmaConjTrans}); break;
            case Slot::plain_trans: vary(&Task::trans, {MagmaTrans}); break;
            case Slot::trans_B: vary(&Task::trans_B, {MagmaTrans, MagmaConjTrans}); break;
            case Slot::diag: vary(&Task::diag, {MagmaUnit}); break;
            case Slot::incx: vary(&Task::sign_x, {-1}); break;
            case Slot::incy: vary(&Task::sign_y, {-1}); break;
            default: break;
        }
    }
    return tasks;
}

Task any_orientation(const Operation& operation, Random& random) {
    const std::vector<Task> tasks = orientations(operation);
    return tasks[random() % tasks.size()];
}

/// A batch on the device, with guards, ready for a call.
class StagedOperands {
public:
    /// Member b is problems[b % problems.size()]. Some shapes are padded and some are not.
    StagedOperands(const Task& task, const std::vector<Operands>& problems, magma_queue_t queue,
                   int count = 0, Where tables = Where::device)
        : task_(task),
          problems_(problems),
          count_(count > 0 ? count : static_cast<int>(problems.size())),
          queue_(queue),
          A_(count_, part(&Operands::A), task.n % 3, tables, queue),
          B_(count_, part(&Operands::B), (task.n + task.m % 2) % 3, tables, queue),
          C_(count_, part(&Operands::C), task.m % 3, tables, queue) {}

    [[nodiscard]] Invocation invocation() const {
        const auto place = [](const GuardedBatch<Scalar>& X) {
            return Place{X.pointers(), X.first(), X.ld(), static_cast<int>(X.stride())};
        };
        return {task_, place(A_), place(B_), place(C_), count_, queue_};
    }

    void restore() const { C_.upload(part(&Operands::C)); }

    /// Each member's C. Nothing else may have changed.
    [[nodiscard]] std::vector<Entries> results() const {
        BOOST_TEST((is_kept(A_, &Operands::A) && is_kept(B_, &Operands::B)), task_);
        std::vector<Entries> results(count_);
        C_.download([&](int b, Entries C) { results[b] = std::move(C); });
        return results;
    }

    [[nodiscard]] bool untouched() const { return is_kept(C_, &Operands::C); }

private:
    struct Part {
        const std::vector<Operands>& problems;
        Entries Operands::* which;

        const Entries& operator()(int b) const { return problems[b % problems.size()].*which; }
    };

    [[nodiscard]] Part part(Entries Operands::* which) const { return {problems_, which}; }

    [[nodiscard]] bool is_kept(const GuardedBatch<Scalar>& X, Entries Operands::* which) const {
        bool kept = true;
        X.download([&](int b, const Entries& now) {
            kept = kept && same_bits(now.entries, part(which)(b).entries);
        });
        return kept;
    }

    Task task_;
    const std::vector<Operands>& problems_;
    int count_;
    magma_queue_t queue_;
    GuardedBatch<Scalar> A_;
    GuardedBatch<Scalar> B_;
    GuardedBatch<Scalar> C_;
};

std::vector<Entries> run(const EntryPoint& entry, const Task& task,
                         const std::vector<Operands>& problems, magma_queue_t queue) {
    const StagedOperands staged(task, problems, queue);
    entry.call(staged.invocation());
    return staged.results();
}

/// Runs it on random problems, and verifies each.
void check(const EntryPoint& entry, const Task& task, int count, magma_queue_t queue) {
    Random random(task.m + task.n + task.k);
    const std::vector<Operands> problems = entry.pose(task, count, random);
    entry.verify(task, problems, run(entry, task, problems, queue));
}

void check_answer(const EntryPoint& entry, const Task& task, const Operands& problem,
                  const Entries& answer, magma_queue_t queue) {
    for_each_choice(entry.operation.way, [&] {
        BOOST_TEST(same_values(run(entry, task, {problem}, queue)[0], answer), task);
    });
}

/// Random entries, of which op() is rows x cols.
Entries stored(magma_trans_t trans, int rows, int cols, Random& random) {
    return trans == MagmaNoTrans ? Entries::random(rows, cols, random)
                                 : Entries::random(cols, rows, random);
}

/// Random entries, or NaN if their factor says that they must not be read.
Entries unless_ignored(Scalar factor, Entries X) {
    if (factor == Scalar{}) std::ranges::fill(X.entries, not_a_number);
    return X;
}

}  // namespace
}  // namespace tephra::z::testing
