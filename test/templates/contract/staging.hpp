// Gets problems to the device and results back.

#include <memory>

namespace tephra::z::testing {
namespace {

/// A batch on the device, ready for a call.
class Staged {
public:
    /// Member b of the batch is problems[b % problems.size()].
    Staged(const Routine& routine, const Shape& shape, std::vector<Member> problems,
           magma_queue_t queue, int count = 0, Where tables = Where::device)
        : inputs_(prepared(routine, std::move(problems))),
          layouts_(routine.layouts(shape)),
          arguments_{shape},
          count_(count > 0 ? count : static_cast<int>(inputs_.size())),
          queue_(queue),
          info_(guarded_info(), queue, tables) {
        for_each_operand([&](const auto& operand) { stage(routine, operand, tables); });
        for_each_result([&](const auto& result) {
            if (routine.takes(result.argument)) stage(result, tables);
        });
        arguments_.info = info_.data() + 1;
        arguments_.count = count_;
        arguments_.queue = queue;
        if (routine.form == Form::varied) {
            size_arrays_.emplace(Index{count_} * Arguments::size_array_count, Where::pinned);
            arguments_.size_arrays = size_arrays_->data();
        }
        for (const auto& operand : matrix_operands) {
            if (operand.argument == routine.overwritten && !layouts_.in_place)
                stage_output(routine, operand);
        }
        routine.configure(arguments_);
    }

    [[nodiscard]] const std::vector<Member>& inputs() const { return inputs_; }
    [[nodiscard]] Arguments arguments() const { return arguments_; }

    void restore() const {
        for (const Transfers& operand : operands_) operand.upload();
        upload_info();
    }

    void upload_info() const { info_.upload(guarded_info(), queue_); }

    /// Whether the last download found an output of its own just as it was staged.
    [[nodiscard]] bool output_is_untouched() const { return untouched_; }

    [[nodiscard]] std::vector<Member> download() const {
        std::vector<Member> members(count_);
        for (const Transfers& operand : operands_) operand.download(members);
        const std::vector<int> info = info_.download(queue_);
        if (info.front() != Member::unwritten || info.back() != Member::unwritten)
            throw std::runtime_error("info was written out of range");
        for (int b = 0; b < count_; ++b) members[b].info = info[b + 1];
        return members;
    }

private:
    struct Transfers {
        std::function<void()> upload;
        std::function<void(std::vector<Member>&)> download;
    };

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

    /// Some shapes are padded and some are not, and not all operands alike.
    [[nodiscard]] int padding_of(Argument matrix) const {
        if (matrix == Argument::A) return arguments_.n % 3;
        return (matrix == Argument::B ? arguments_.n + arguments_.m % 2 : arguments_.m) % 3;
    }

    template <class T>
    void stage(const Routine& routine, const OperandFields<T>& operand, Where tables) {
        const auto input = [this, operand](int b) -> const Dense<T>& {
            return inputs_[b % inputs_.size()].*operand.entries;
        };
        if (!routine.takes(operand.argument) && input(0).entries.empty()) {
            if (operand.ld != nullptr) arguments_.*operand.ld = std::max(1, input(0).rows);
            return;
        }
        const int padding = operand.ld != nullptr ? padding_of(operand.argument) : 0;
        const magma_order_t order = layouts_.order_of(operand.argument);
        const auto batch =
            std::make_shared<GuardedBatch<T>>(count_, input, padding, tables, queue_, order);
        if (operand.order != nullptr) arguments_.*operand.order = order;
        arguments_.*operand.pointers = batch->pointers();
        arguments_.*operand.first = batch->first();
        arguments_.*operand.stride = batch->stride();
        if (operand.ld != nullptr) arguments_.*operand.ld = batch->ld();
        const auto download = [batch, operand](std::vector<Member>& members) {
            batch->download([&](int b, Dense<T> X) { members[b].*operand.entries = std::move(X); });
        };
        operands_.push_back({[batch, input] { batch->upload(input); }, download});
    }

    /// A download checks that the operand is as it was, and shows the output in its place. Where
    /// the routine may leave that unwritten, it shows the operand still: in the other triangle of a
    /// Hermitian matrix, and everywhere after a call that did nothing.
    void stage_output(const Routine& routine, const OperandFields<Scalar>& operand) {
        const Dense<Scalar>& first = inputs_[0].*operand.entries;
        const Dense<Scalar> blank(first.rows, first.cols,
                                  make_scalar<Scalar>(Member::unwritten, 1));
        const auto unwritten = [blank](int) -> const Dense<Scalar>& { return blank; };
        const magma_order_t order = layouts_.order_of(Argument::output);
        const auto batch = std::make_shared<GuardedBatch<Scalar>>(
            count_, unwritten, (arguments_.n + 1) % 3, Where::device, queue_, order);
        arguments_.output = {batch->first(), {order, batch->ld(), batch->stride()}};

        const bool is_triangle = operand.argument == Argument::A && routine.takes(Argument::uplo) &&
                                 !routine.writes_both_triangles;
        const auto download = [=, this](std::vector<Member>& members) {
            untouched_ = !blank.entries.empty();
            batch->download([&](int b, const Dense<Scalar>& X) {
                Dense<Scalar>& shown = members[b].*operand.entries;
                if (!same_bits(shown.entries,
                               (inputs_[b % inputs_.size()].*operand.entries).entries))
                    throw std::runtime_error("an input was written");
                if (same_bits(X.entries, blank.entries)) return;
                untouched_ = false;
                shown = Dense<Scalar>::tabulate(X.rows, X.cols, [&](int i, int j) {
                    if (!is_triangle || (arguments_.uplo == MagmaLower ? i >= j : i <= j))
                        return X(i, j);
                    if (X(i, j) != blank(i, j))
                        throw std::runtime_error("the other triangle was written");
                    return shown(i, j);
                });
            });
        };
        operands_.push_back({[batch, unwritten] { batch->upload(unwritten); }, download});
    }

    /// As one guarded column.
    template <class T>
    void stage(const ResultFields<T>& result, Where tables) {
        for (Member& input : inputs_) input.*result.entries = Dense<T>(1, 1, result.unwritten);
        const auto unwritten =
            [all = Dense<T>(count_, 1, result.unwritten)](int) -> const Dense<T>& { return all; };
        const auto array = std::make_shared<GuardedBatch<T>>(1, unwritten, 0, tables, queue_);
        arguments_.*result.array = array->first();
        const auto download = [array, result](std::vector<Member>& members) {
            array->download([&](int, const Dense<T>& all) {
                for (int b = 0; b < all.rows; ++b)
                    members[b].*result.entries = Dense<T>(1, 1, all(b, 0));
            });
        };
        operands_.push_back({[array, unwritten] { array->upload(unwritten); }, download});
    }

    std::vector<Member> inputs_;
    Layouts layouts_;
    Arguments arguments_;
    int count_;
    magma_queue_t queue_;
    std::vector<Transfers> operands_;
    DeviceArray<int> info_;
    std::optional<DeviceArray<int>> size_arrays_;
    bool untouched_ = false;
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

}  // namespace

void for_each_variant_of(const Routine& routine, const std::function<void()>& body,
                         MayGiveWay more) {
    std::ranges::copy(routine.may_give_way, std::back_inserter(more));
    for_each_variant(routine.parameters, body, more);
}

void for_each_choice_of(const Routine& routine, const std::function<void()>& body,
                        MayGiveWay more) {
    std::ranges::copy(routine.may_give_way, std::back_inserter(more));
    for_each_choice(routine.parameters, body, more);
}

Member problem_of(Dense<Scalar> A, Dense<Scalar> B) {
    Dense<int> pivots(std::min(A.rows, A.cols), 1, Member::unwritten);
    return {std::move(A), std::move(B), std::move(pivots)};
}

std::vector<Member> random_problems(const Routine& routine, const Shape& shape, int count,
                                    Random& random) {
    std::vector<Member> problems(count);
    for (Member& problem : problems) {
        if (routine.pose) {
            problem = routine.pose(shape, random);
            continue;
        }
        Dense<Scalar> A = Dense<Scalar>::random(shape.m, shape.n, random);
        routine.tame(A);
        problem = problem_of(std::move(A), Dense<Scalar>::random(shape.n, shape.k, random));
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
    std::vector<Member> outputs = staged.download();
    if (staged.output_is_untouched()) throw std::runtime_error("the output was not written");
    return outputs;
}

std::function<int(const Arguments&)> on_host(std::function<int(const HostArguments&)> call) {
    return [call = std::move(call)](const Arguments& a) {
        const int steps = a.pivots != nullptr ? std::max(std::min(a.m, a.n), 0) : 0;
        std::vector<int> ipiv(steps);
        magma_igetvector(steps, a.first_pivots, 1, ipiv.data(), 1, a.queue);
        int info = Member::unwritten;
        const int returned =
            call(HostArguments{a.trans, a.m, a.n, a.nrhs, a.first_A, a.lda,
                               a.pivots != nullptr ? ipiv.data() : nullptr, a.first_B, a.ldb,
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

void check_shape(const Routine& routine, const Shape& shape, int count, magma_queue_t queue) {
    Random random(shape.m + shape.n + shape.k);
    check_random(routine, shape, routine.form == Form::single ? 1 : count, random, queue);
}

void check_each_alignment(const Routine& routine, const Shape& shape, magma_queue_t queue) {
    Random random(shape.n);
    const std::vector<Member> problems(4, random_problems(routine, shape, 1, random)[0]);
    const std::vector<Member> outputs = run(routine, shape, problems, queue);
    verify_all(routine, shape, problems, outputs);
    for (const Member& output : outputs) BOOST_TEST(identical(output, outputs[0]), shape);
}

}  // namespace tephra::z::testing
