// A triangle whose columns are dealt out, and which is stored as the lower one. It is
// right-looking: a panel's owner factors all of it, and every device takes its products from the
// later columns that it has.

namespace tephra::z::potrf {
namespace {

struct ByColumns {
    Cyclic layout;
    int n;
    int pitch;  ///< the rows that a slot has room for

    /// No part of a panel is finished before its round.
    static void open(const Worker& /*worker*/, const Worker& /*leader*/, const Round& /*round*/) {}

    void lead(const Worker& leader, const Round& round) const {
        const Range next = round.next;
        if (!round.now.empty()) update(leader, next, round.now, leader.queues.lookahead());
        leader.factor(own(leader, next.begin, next.begin), next, n - next.end);
    }

    void work(const Worker& worker, const Round& round) const {
        update(worker, {round.next.end, n}, round.now, worker.queues.update());
    }

    /// A device needs a panel's rows from its own next column on.
    void carry(const Worker& worker, const Worker& leader, const Round& round) const {
        const Range next = round.next;
        if (&worker == &leader || layout.local(worker.rank, {next.end, n}).empty()) return;
        const int first = layout.first_owned(worker.rank, next.end);
        const Queue& queue = worker.queues.receive();
        leader.queues.order(leader.queues.lookahead(), queue);
        copy_view(panel(worker, next).from(first, 0), own(leader, first, next.begin), n - first,
                  next.size(), queue);
    }

private:
    /// Takes the products of finished `inner` columns from those of `cols` that a worker has.
    void update(const Worker& worker, Range cols, Range inner, const Queue& queue) const {
        const int order = layout.local(worker.rank, cols).size();
        if (order == 0) return;
        const int first = layout.first_owned(worker.rank, cols.begin);
        const View L = panel(worker, inner);
        update_step({own(worker, first, first), L.from(first, 0), order, order, inner.size(),
                     layout.block, layout.devices, 1},
                    queue);
        layout.for_each_block(worker.rank, cols, [&](Range block) {
            if (block.end == n) return;
            blas::subtract(Gemm<Scalar, Scalar>::of(L.from(block.end, 0), L.from(block.begin, 0),
                                                    own(worker, block.end, block.begin),
                                                    n - block.end, block.size(), inner.size()),
                           queue);
        });
    }

    /// A worker's share, from entry (i, j) of the triangle.
    [[nodiscard]] View own(const Worker& worker, int i, int j) const {
        return worker.A.from(i, layout.owned_before(worker.rank, j));
    }

    /// These columns, or a worker's copy of them.
    [[nodiscard]] View panel(const Worker& worker, Range cols) const {
        if (layout.owner(cols.begin) == worker.rank) return own(worker, 0, cols.begin);
        return {{slot_for(worker, cols, layout, Index{layout.block} * pitch), pitch}};
    }
};

}  // namespace
}  // namespace tephra::z::potrf
