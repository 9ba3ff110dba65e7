// A triangle whose rows are dealt out. It is left-looking: with the finished rows of one diagonal
// block, every device can finish those columns of its own rows, by one product and one solve.
//
// So each block of rows travels once, and a block of columns is needed no sooner than its round.
// That lets a slab come from the host, and go back, while it is worked on.

#include "runtime/core/entrywise.hpp"
#include "runtime/distributed/triangle_transfer.hpp"

namespace tephra::z::potrf {
namespace {

struct ByRows {
    Cyclic layout;
    Range slab;   ///< the rows that the devices have. Those before are finished, on the host.
    int columns;  ///< up to the slab's end
    int pitch;    ///< the columns that a slot has room for
    TriangleTransfer<Scalar>* transfer = nullptr;  ///< if the matrix is the host's

    /// What need not wait for this round's work: most of the next block's rows are finished.
    void open(const Worker& worker, const Worker& leader, const Round& round) const {
        if (needs_from_peer(worker, round.next))
            fetch(worker, leader, round.next, {0, round.now.begin});
        if (transfer != nullptr)
            worker.queues.order(worker.queues.update(), worker.queues.to_host());
    }

    /// Finishes the next block's rows.
    void lead(const Worker& leader, const Round& round) const {
        const Range next = round.next;
        if (next.begin < slab.begin) return;
        if (!round.now.empty()) eliminate(leader, next, round.now, leader.queues.lookahead());
        const View square = own(leader, next.begin, next.begin);
        leader.factor(square, next, 0);
        // A copy of the square where it lies would read the other triangle.
        if (layout.devices == 1) return;
        entrywise(Entries::lower_triangle(next.size(), square.transposed),
                  CopyEntry{slot(leader, next).from(0, next.begin), square},
                  leader.queues.lookahead());
    }

    void work(const Worker& worker, const Round& round) const {
        eliminate(worker, from(round.next.end), round.now, worker.queues.update());
    }

    void carry(const Worker& worker, const Worker& leader, const Round& round) const {
        const Range next = round.next;
        const Queue& receive = worker.queues.receive();
        if (transfer != nullptr && needs(worker, next)) {
            upload(worker, from(next.end), next);
            if (next.begin < slab.begin)
                transfer->upload(slot(worker, next), next, {0, next.end}, receive);
        }
        if (needs_from_peer(worker, next)) {
            fetch(worker, leader, next, round.now);
            copy_view(slot(worker, next).from(0, next.begin),
                      slot(leader, next).from(0, next.begin), next.size(), next.size(), receive);
            worker.queues.order(receive,
                                leader.queues.receive());  // which will fill that slot again
        }
        if (transfer != nullptr) download(worker, from(round.last.begin), round.last);
    }

    /// The diagonal blocks take a product in every round, so they come before the first.
    void upload_diagonal(const Worker& worker) const {
        layout.for_each_block(worker.rank, slab,
                              [&](Range block) { upload(worker, block, block); });
    }

    void download(const Worker& worker, Range rows, Range cols) const {
        layout.for_each_run(worker.rank, rows, [&](Range run) {
            transfer->download(own(worker, run.begin, cols.begin), run, cols,
                               worker.queues.to_host());
        });
    }

private:
    /// Finishes the columns `cols` of a worker's rows, and takes their products from its diagonal
    /// blocks. Left to their own rounds, those would be long sums that few multiprocessors share.
    void eliminate(const Worker& worker, Range rows, Range cols, const Queue& queue) const {
        const int count = local(worker, rows).size();
        if (count == 0) return;
        const int first = layout.first_owned(worker.rank, rows.begin);
        const View A = own(worker, first, 0);
        const View B = A.from(0, cols.begin);
        const View L = has(worker, cols) ? own(worker, cols.begin, 0) : slot(worker, cols);
        if (cols.begin > 0) {
            blas::subtract(Gemm<Scalar, Scalar>::of(A, L, B, count, cols.size(), cols.begin),
                           queue);
        }
        worker.solve(L.from(0, cols.begin), cols.size(), B, count, queue);

        if (first >= columns) return;
        const int order = local(worker, {first, std::min(rows.end, columns)}).size();
        update_step(
            {A.from(0, first), B, order, order, cols.size(), layout.block, 1, layout.devices},
            queue);
    }

    /// Whether a worker has rows that a block of columns must still be taken from.
    [[nodiscard]] bool needs(const Worker& worker, Range block) const {
        return !block.empty() && !local(worker, from(block.end)).empty();
    }

    [[nodiscard]] bool needs_from_peer(const Worker& worker, Range block) const {
        return needs(worker, block) && block.begin >= slab.begin && !has(worker, block);
    }

    /// Copies some columns of a block of rows, after what the leader has been given so far.
    void fetch(const Worker& worker, const Worker& leader, Range rows, Range cols) const {
        leader.queues.order(leader.queues.lookahead(), worker.queues.receive());
        copy_view(slot(worker, rows).from(0, cols.begin), own(leader, rows.begin, cols.begin),
                  rows.size(), cols.size(), worker.queues.receive());
    }

    void upload(const Worker& worker, Range rows, Range cols) const {
        layout.for_each_run(worker.rank, rows, [&](Range run) {
            transfer->upload(own(worker, run.begin, cols.begin), run, cols,
                             worker.queues.receive());
        });
    }

    /// The slab's rows from this one on.
    [[nodiscard]] Range from(int row) const { return {std::max(row, slab.begin), slab.end}; }

    [[nodiscard]] Range local(const Worker& worker, Range rows) const {
        return layout.local(worker.rank, rows);
    }

    [[nodiscard]] bool has(const Worker& worker, Range block) const {
        return block.begin >= slab.begin && layout.owner(block.begin) == worker.rank;
    }

    /// A worker's share, from entry (i, j) of the triangle.
    [[nodiscard]] View own(const Worker& worker, int i, int j) const {
        return worker.A.from(local(worker, {slab.begin, i}).size(), j);
    }

    [[nodiscard]] View slot(const Worker& worker, Range block) const {
        return packed(slot_for(worker, block, layout, Index{layout.block} * pitch), layout.block,
                      pitch, worker.A.transposed);
    }
};

}  // namespace
}  // namespace tephra::z::potrf
