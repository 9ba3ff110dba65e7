// A batch of many sizes on the device. Each of its matrices is guarded, in memory of its own.

#include <deque>

namespace tephra::z::testing {
namespace {

class MixedBatch {
public:
    MixedBatch(const Routine& routine, std::vector<Member> posed, magma_queue_t queue,
               magma_trans_t trans = MagmaNoTrans)
        : problems(std::move(posed)), queue(queue), routine_(routine), trans_(trans) {
        for (Member input : problems) {
            if (input.A.rows > 0) routine.prepare(input);
            members_.emplace_back(std::move(input), queue);
        }
        fill(m, [](const Staged& member) { return member.input.A.rows; });
        fill(n, [](const Staged& member) { return member.input.A.cols; });
        fill(nrhs, [](const Staged& member) { return member.input.B.cols; });
        fill(ld, [](const Staged& member) { return member.A.ld(); });
        fill(ldb, [](const Staged& member) { return member.B.ld(); });
        fill(info, [](const Staged&) { return Member::unwritten; });
        fill(A, [](const Staged& member) { return unless_empty(member.input.A, member.A); });
        fill(B, [](const Staged& member) { return unless_empty(member.input.B, member.B); });
        fill(pivots,
             [](const Staged& member) { return unless_empty(member.input.pivots, member.pivots); });
    }

    MixedBatch(const Routine& routine, const std::vector<Shape>& shapes, Random& random,
               magma_queue_t queue)
        : MixedBatch(routine, one_of_each(routine, shapes, random), queue, shapes[0].trans) {}

    [[nodiscard]] std::vector<Member> download() const {
        const std::vector<int> codes = info.download(queue);
        std::vector<Member> outputs(count);
        for (int b = 0; b < count; ++b) {
            members_[b].A.download([&](int, Dense<Scalar> a) { outputs[b].A = std::move(a); });
            members_[b].B.download([&](int, Dense<Scalar> x) { outputs[b].B = std::move(x); });
            members_[b].pivots.download(
                [&](int, Dense<int> p) { outputs[b].pivots = std::move(p); });
            outputs[b].info = codes[b];
        }
        return outputs;
    }

    /// A member with an error code must have that as its info, and be otherwise untouched.
    void verify(std::vector<int> errors = {}) const {
        errors.resize(count);
        const std::vector<Member> outputs = download();
        for (int b = 0; b < count; ++b) {
            Member untouched = members_[b].input;
            untouched.info = errors[b];
            const Shape shape{untouched.A.rows, untouched.A.cols, untouched.B.cols, trans_};
            BOOST_TEST_CONTEXT(shape << ", member " << b) {
                if (errors[b] != 0 || untouched.A.entries.empty()) {
                    BOOST_TEST(identical(outputs[b], untouched));
                } else {
                    routine_.verify(shape, problems[b], outputs[b]);
                }
            }
        }
    }

    std::vector<Member> problems;
    magma_queue_t queue;
    int count = static_cast<int>(problems.size());
    DeviceArray<int> m{problems.size()}, n{problems.size()}, nrhs{problems.size()};
    DeviceArray<int> ld{problems.size()}, ldb{problems.size()}, info{problems.size()};
    DeviceArray<Scalar*> A{problems.size()}, B{problems.size()};
    DeviceArray<int*> pivots{problems.size()};

private:
    struct Staged {
        Member input;
        GuardedBatch<Scalar> A;
        GuardedBatch<Scalar> B;
        GuardedBatch<int> pivots;

        Staged(Member member, magma_queue_t queue)
            : input(std::move(member)),
              A(
                  1, [&](int) { return input.A; }, input.A.cols % 3, Where::device, queue),
              B(
                  1, [&](int) { return input.B; }, input.A.cols % 2, Where::device, queue),
              pivots(1, [&](int) { return input.pivots; }, 0, Where::device, queue) {}
    };

    static std::vector<Member> one_of_each(const Routine& routine, const std::vector<Shape>& shapes,
                                           Random& random) {
        std::vector<Member> posed;
        posed.reserve(shapes.size());
        for (const Shape& shape : shapes)
            posed.push_back(random_problems(routine, shape, 1, random)[0]);
        return posed;
    }

    template <class T>
    static T* unless_empty(const Dense<T>& matrix, const GuardedBatch<T>& staged) {
        return matrix.entries.empty() ? nullptr : staged.first();
    }

    template <class T, class Entry>
    void fill(const DeviceArray<T>& array, Entry entry) const {
        std::vector<T> entries(count);
        std::ranges::transform(members_, entries.begin(), entry);
        array.upload(entries, queue);
    }

    const Routine& routine_;
    magma_trans_t trans_;
    std::deque<Staged> members_;
};

}  // namespace
}  // namespace tephra::z::testing
