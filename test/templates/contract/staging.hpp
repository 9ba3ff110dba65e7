// Gets problems to the device and results back.

namespace tephra::z::testing {
namespace {

/// A batch on the device, ready for a call.
class Staged {
public:
    /// Member b of the batch is problems[b % problems.size()].
    Staged(const Routine& routine, const Shape& shape, std::vector<Member> problems,
           magma_queue_t queue, int count = 0, Where tables = Where::device)
        : configure_(routine.configure),
          shape_(shape),
          inputs_(prepared(routine, std::move(problems))),
          count_(count > 0 ? count : static_cast<int>(inputs_.size())),
          queue_(queue),
          A_(count_, part(&Member::A), shape.n % 3, tables, queue),
          B_(count_, part(&Member::B), (shape.n + 1) % 3, tables, queue),
          pivots_(count_, part(&Member::pivots), 0, tables, queue),
          info_(guarded_info(), queue, tables) {
        if (routine.form == Form::varied)
            size_arrays_.emplace(Index{count_} * Arguments::size_array_count, Where::pinned);
    }

    [[nodiscard]] const std::vector<Member>& inputs() const { return inputs_; }

    [[nodiscard]] Arguments arguments() const {
        Arguments arguments{
            shape_.trans,       shape_.m,      shape_.n, shape_.nrhs,      A_.pointers(), A_.ld(),
            pivots_.pointers(), B_.pointers(), B_.ld(),  info_.data() + 1, count_,        queue_};
        arguments.first_A = A_.first();
        arguments.first_B = B_.first();
        arguments.first_pivots = pivots_.first();
        if (size_arrays_) arguments.size_arrays = size_arrays_->data();
        configure_(arguments);
        return arguments;
    }

    void restore() const {
        A_.upload(part(&Member::A));
        B_.upload(part(&Member::B));
        pivots_.upload(part(&Member::pivots));
        info_.upload(guarded_info(), queue_);
    }

    [[nodiscard]] std::vector<Member> download() const {
        std::vector<Member> members(count_);
        A_.download([&](int b, Dense<Scalar> a) { members[b].A = std::move(a); });
        B_.download([&](int b, Dense<Scalar> x) { members[b].B = std::move(x); });
        pivots_.download([&](int b, Dense<int> p) { members[b].pivots = std::move(p); });
        const std::vector<int> info = info_.download(queue_);
        if (info.front() != Member::unwritten || info.back() != Member::unwritten)
            throw std::runtime_error("info was written out of range");
        for (int b = 0; b < count_; ++b) members[b].info = info[b + 1];
        return members;
    }

private:
    static std::vector<Member> prepared(const Routine& routine, std::vector<Member> problems) {
        if (routine.form == Form::single) problems.resize(1);
        for (Member& member : problems) routine.prepare(member);
        return problems;
    }

    [[nodiscard]] std::vector<int> guarded_info() const {
        std::vector<int> info(count_ + 2, Member::unwritten);
        for (int b = 0; b < count_; ++b) info[b + 1] = inputs_[b % inputs_.size()].info;
        return info;
    }

    template <class T>
    [[nodiscard]] std::function<const Dense<T>&(int)> part(Dense<T> Member::* which) const {
        return
            [this, which](int b) -> const Dense<T>& { return inputs_[b % inputs_.size()].*which; };
    }

    std::function<void(Arguments&)> configure_;
    Shape shape_;
    std::vector<Member> inputs_;
    int count_;
    magma_queue_t queue_;
    GuardedBatch<Scalar> A_;
    GuardedBatch<Scalar> B_;
    GuardedBatch<int> pivots_;
    DeviceArray<int> info_;
    std::optional<DeviceArray<int>> size_arrays_;
};

bool identical(const std::vector<Member>& a, const std::vector<Member>& b) {
    return std::ranges::equal(
        a, b, [](const Member& x, const Member& y) { return testing::identical(x, y); });
}

void verify_all(const Routine& routine, const Shape& shape, const std::vector<Member>& problems,
                const std::vector<Member>& outputs) {
    for (std::size_t b = 0; b < std::min(problems.size(), outputs.size()); ++b) {
        BOOST_TEST_CONTEXT(shape << ", member " << b) {
            routine.verify(shape, problems[b], outputs[b]);
        }
    }
}

/// For kernels that hold the matrix in registers, in shared memory, and in parts.
std::vector<Shape> small_and_large(const Routine& routine) {
    return {routine.shape(7, 7), routine.shape(41, 41, 2, MagmaConjTrans),
            routine.shape(140, 140, 1)};
}

}  // namespace

bool identical(const Member& a, const Member& b) {
    return same_bits(a.A.entries, b.A.entries) && same_bits(a.B.entries, b.B.entries) &&
           a.pivots.entries == b.pivots.entries && a.info == b.info;
}

bool Routine::takes(Argument argument) const {
    return std::ranges::find(signature, argument) != signature.end();
}

Shape Routine::shape(int m, int n, int nrhs, magma_trans_t trans) const {
    const int affordable = up_to(INT_MAX, largest_if_slow);
    m = std::min(m, affordable);
    n = std::min({n, largest_order, affordable});
    return {takes(Argument::m) ? m : n, n, takes(Argument::nrhs) ? nrhs : 0,
            takes(Argument::trans) ? trans : MagmaNoTrans};
}

Member problem_of(Dense<Scalar> A, Dense<Scalar> B) {
    Dense<int> pivots(std::min(A.rows, A.cols), 1, Member::unwritten);
    return {std::move(A), std::move(B), std::move(pivots)};
}

std::vector<Member> random_problems(const Routine& routine, const Shape& shape, int count,
                                    Random& random) {
    std::vector<Member> problems(count);
    for (Member& problem : problems) {
        Dense<Scalar> A = Dense<Scalar>::random(shape.m, shape.n, random);
        routine.tame(A);
        problem = problem_of(std::move(A), Dense<Scalar>::random(shape.n, shape.nrhs, random));
    }
    return problems;
}

std::vector<Member> run(const Routine& routine, const Shape& shape,
                        const std::vector<Member>& problems, magma_queue_t queue) {
    if (routine.form == Form::single && problems.size() > 1) {
        std::vector<Member> outputs;
        outputs.reserve(problems.size());
        for (const Member& problem : problems)
            outputs.push_back(run(routine, shape, {problem}, queue)[0]);
        return outputs;
    }
    const Staged staged(routine, shape, problems, queue);
    if (routine.call(staged.arguments()) != MAGMA_SUCCESS)
        throw std::runtime_error("the call failed");
    return staged.download();
}

std::function<int(const Arguments&)> on_host(std::function<int(const HostArguments&)> call) {
    return [call = std::move(call)](const Arguments& a) {
        Scalar* const B = a.B != nullptr ? a.first_B : nullptr;
        const int steps = std::max(std::min(a.m, a.n), 0);
        std::vector<int> ipiv(steps);
        magma_igetvector(steps, a.first_pivots, 1, ipiv.data(), 1, a.queue);
        int info = Member::unwritten;
        const int returned =
            call(HostArguments{a.trans, a.m, a.n, a.nrhs, a.A != nullptr ? a.first_A : nullptr,
                               a.lda, a.pivots != nullptr ? ipiv.data() : nullptr, B, a.ldb,
                               a.info != nullptr ? &info : nullptr, a});
        magma_isetvector(steps, ipiv.data(), 1, a.first_pivots, 1, a.queue);
        if (a.info != nullptr) magma_isetvector(1, &info, 1, a.info, 1, a.queue);
        if (a.info != nullptr && returned != info)
            throw std::runtime_error("info was not returned");
        return std::min(returned, 0);
    };
}

void check_random(const Routine& routine, const Shape& shape, int count, Random& random,
                  magma_queue_t queue) {
    const std::vector<Member> problems = random_problems(routine, shape, count, random);
    verify_all(routine, shape, problems, run(routine, shape, problems, queue));
}

}  // namespace tephra::z::testing
