// Each routine as a function from members to members, through its strided form.

namespace tephra::z::testing {
namespace {

using Members = std::vector<Member>;

/// One operand of a strided batch in host memory, with padding after each column or row.
class Stored {
public:
    Stored(int rows, int cols, std::size_t count, bool by_rows = false)
        : ld((by_rows ? cols : rows) + 1),
          stride(Index{ld} * (by_rows ? rows : cols)),
          layout{by_rows ? MagmaRowMajor : MagmaColMajor, ld, stride},
          rows_(rows),
          cols_(cols),
          memory_(stride * count + 1, padding) {}

    Stored(const Members& members, Entries Member::* operand, bool by_rows = false)
        : Stored((members[0].*operand).rows, (members[0].*operand).cols, members.size(), by_rows) {
        for (std::size_t b = 0; b < members.size(); ++b) {
            for (int j = 0; j < cols_; ++j) {
                for (int i = 0; i < rows_; ++i) at(b, i, j) = (members[b].*operand)(i, j);
            }
        }
    }

    Scalar* first() { return memory_.data(); }

    /// Nothing but padding may remain.
    void move_to(Members& members, Entries Member::* operand) {
        for (std::size_t b = 0; b < members.size(); ++b) {
            members[b].*operand = Entries::tabulate(
                rows_, cols_, [&](int i, int j) { return std::exchange(at(b, i, j), padding); });
        }
        BOOST_TEST(std::ranges::count(memory_, padding) == std::ssize(memory_));
    }

    int ld;
    Index stride;
    tephra_layout_t layout;

private:
    static inline const Scalar padding = make_scalar<Scalar>(777);

    Scalar& at(std::size_t b, Index i, Index j) {
        return memory_[b * stride + (layout.order == MagmaRowMajor ? i * ld + j : i + j * ld)];
    }

    int rows_;
    int cols_;
    std::vector<Scalar> memory_;
};

/// Which of a call's inputs and outputs are stored by rows, if it takes layouts.
struct ByRows {
    bool inputs = false;
    bool outputs = false;
};

/// A call on host memory. It turns problems into their outputs.
struct Call {
    int m;
    int n;
    int nrhs;
    int count;
    ByRows by_rows;
    magma_queue_t queue;
    Members members;
    std::vector<int> info = std::vector<int>(count, Member::unwritten);

    Call(Members problems, ByRows layouts, magma_queue_t q)
        : m(problems[0].A.rows),
          n(problems[0].A.cols),
          nrhs(problems[0].B.cols),
          count(static_cast<int>(problems.size())),
          by_rows(layouts),
          queue(q),
          members(std::move(problems)) {}

    [[nodiscard]] Stored input(Entries Member::* operand) const {
        return {members, operand, by_rows.inputs};
    }
    [[nodiscard]] Stored output(int rows, int cols) const {
        return {rows, cols, members.size(), by_rows.outputs};
    }
    [[nodiscard]] Stored list() const { return {std::min(m, n), 1, members.size()}; }

    Members finish() {
        for (int b = 0; b < count; ++b) members[b].info = info[b];
        return std::move(members);
    }
};

/// The taus go to C.
Members geqrf_into(Call c) {
    Stored A = c.input(&Member::A);
    Stored QR = c.output(c.m, c.n);
    Stored taus = c.list();
    tephra_zgeqrf_batched_into(c.m, c.n, A.first(), A.layout, QR.first(), QR.layout, taus.first(),
                               taus.stride, c.info.data(), c.count, c.queue);
    QR.move_to(c.members, &Member::A);
    taus.move_to(c.members, &Member::C);
    return c.finish();
}

/// R goes to A, and Q to C. That is whole for an even m, and else thin, and formed in V's place.
Members geqrf_fused(Call c) {
    const int k = c.m % 2 == 0 ? c.m : std::min(c.m, c.n);
    Stored A = c.input(&Member::A);
    Stored Q = c.output(c.m, k);
    Stored R = c.output(k, c.n);
    tephra_zgeqrf_batched_fused(c.m, c.n, k, A.first(), A.layout, Q.first(), Q.layout, R.first(),
                                R.layout, c.count, c.queue);
    R.move_to(c.members, &Member::A);
    Q.move_to(c.members, &Member::C);
    return c.finish();
}

Members geqp3_strided(Call c) {
    Stored A(c.members, &Member::A);
    Stored taus = c.list();
    Dense<int> pivots(c.n, c.count);
    tephra_zgeqp3_batched_strided(c.m, c.n, A.first(), A.ld, A.stride, &pivots(0, 0), c.n,
                                  taus.first(), taus.stride, c.info.data(), c.count, c.queue);
    A.move_to(c.members, &Member::A);
    taus.move_to(c.members, &Member::C);
    for (int b = 0; b < c.count; ++b)
        c.members[b].pivots =
            Dense<int>::tabulate(c.n, 1, [&](int j, int) { return pivots(j, b); });
    return c.finish();
}

/// For factors in A and taus in C.
Members unmqr_strided(magma_side_t side, magma_trans_t trans, Call c) {
    Stored V(c.members, &Member::A);
    Stored taus(c.members, &Member::C);
    Stored B(c.members, &Member::B);
    tephra_zunmqr_batched_strided(side, trans, c.members[0].B.rows, c.nrhs, std::min(c.m, c.n),
                                  V.first(), V.ld, V.stride, taus.first(), taus.stride, B.first(),
                                  B.ld, B.stride, c.info.data(), c.count, c.queue);
    B.move_to(c.members, &Member::B);
    return c.finish();
}

Members gels_strided(Call c) {
    Stored A(c.members, &Member::A);
    Stored B(c.members, &Member::B);
    tephra_zgels_batched_strided(MagmaNoTrans, c.m, c.n, c.nrhs, A.first(), A.ld, A.stride,
                                 B.first(), B.ld, B.stride, c.info.data(), c.count, c.queue);
    A.move_to(c.members, &Member::A);
    B.move_to(c.members, &Member::B);
    return c.finish();
}

/// The rank goes to the pivots.
Members gelsy_fused(Call c) {
    Stored A = c.input(&Member::A);
    Stored B = c.input(&Member::B);
    Stored X = c.output(c.n, c.nrhs);
    std::vector<int> ranks(c.count, Member::unwritten);
    tephra_zgelsy_batched_fused(c.m, c.n, c.nrhs, A.first(), A.layout, B.first(), B.layout,
                                X.first(), X.layout, -1, ranks.data(), c.info.data(), c.count,
                                c.queue);
    X.move_to(c.members, &Member::B);
    for (int b = 0; b < c.count; ++b) c.members[b].pivots = {1, 1, ranks[b]};
    return c.finish();
}

}  // namespace
}  // namespace tephra::z::testing
