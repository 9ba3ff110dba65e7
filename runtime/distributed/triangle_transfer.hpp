// Moves parts of a triangle between the host and devices, and leaves the host's other triangle
// alone.
#pragma once

#include <algorithm>

#include "runtime/api/copy.hpp"
#include "runtime/distributed/cyclic.hpp"
#include "runtime/distributed/staged_copies.hpp"

namespace tephra {

/// A device's copy is a rectangle, so the triangles along the diagonal travel as squares, by way of
/// other memory on the host: the ring of StagedCopies, or without one a buffer for small squares.
/// On a device, the other halves of those squares are overwritten.
///
/// Ranges of rows and of columns start and end where blocks do.
template <class T>
class TriangleTransfer {
public:
    /// The entries that the buffer of an n x n triangle needs.
    static Index buffer_entries(int n, const StagedCopies& copies) {
        return copies.has_ring() ? 1 : Index{buffered_order} * n;
    }

    /// The buffer must outlive the copies. They do not make the host wait if it and the matrix are
    /// pinned.
    TriangleTransfer(Oriented<T> host, int block, T* buffer, StagedCopies& copies)
        : host_(host), blocks_{block, 1}, buffer_(buffer), copies_(copies) {}

    /// Before this part of the diagonal is first uploaded.
    void pack(Range span) const {
        if (copies_.has_ring()) return;
        for_each_square(span, [&](Range square) {
            std::fill_n(buffered(square).stored.data, Index{buffered_order} * square.size(), T{});
            copy_triangle(buffered(square), host_.from(square.begin, square.begin), square.size());
        });
    }

    /// After its download is finished.
    void unpack(Range span) {
        if (copies_.has_ring()) return copies_.finish();
        for_each_square(span, [&](Range square) {
            copy_triangle(host_.from(square.begin, square.begin), buffered(square), square.size());
        });
    }

    // These two only enqueue. They take the triangle's entries in `rows` and `cols`, whose corner
    // is the device's (0, 0) and is not above the diagonal.

    void upload(Oriented<T> device, Range rows, Range cols, const Queue& queue) {
        for_each_piece(device, rows, cols,
                       [&](Oriented<T> far, Oriented<T> near, int m, int n, ByteBand band) {
                           copies_.upload(copy_of(far, near, m, n), queue, band);
                       });
    }

    void download(Oriented<T> device, Range rows, Range cols, const Queue& queue) {
        for_each_piece(device, rows, cols,
                       [&](Oriented<T> far, Oriented<T> near, int m, int n, ByteBand band) {
                           copies_.download(copy_of(near, far, m, n), queue, band);
                       });
    }

private:
    static constexpr int buffered_order = 128;

    template <class Visit>
    void for_each_square(Range span, Visit visit) const {
        const int width = copies_.has_ring() ? blocks_.block : buffered_order;
        blocks_.for_each_block(span, [&](Range block) {
            for (Range square{block.begin, block.begin}; square.end < block.end;) {
                square = {square.end, square.end + std::min(width, block.end - square.end)};
                visit(square);
            }
        });
    }

    /// Calls move(on the device, on the host, rows, columns, band) for each rectangle.
    template <class Move>
    void for_each_piece(Oriented<T> device, Range rows, Range cols, Move move) const {
        const auto on_device = [&](int i, int j) {
            return device.from(i - rows.begin, j - cols.begin);
        };
        const auto directly = [&](Range i, Range j) {
            if (i.empty() || j.empty()) return;
            move(on_device(i.begin, j.begin), host_.from(i.begin, j.begin), i.size(), j.size(),
                 ByteBand{});
        };
        const Range diagonal{std::min(rows.begin, cols.end), std::min(rows.end, cols.end)};
        for_each_square(diagonal, [&](Range square) {
            const Oriented<T> near =
                copies_.has_ring() ? host_.from(square.begin, square.begin) : buffered(square);
            move(on_device(square.begin, square.begin), near, square.size(), square.size(),
                 ByteBand::triangle(host_.transposed, sizeof(T)));
            directly({square.end, blocks_.first_block({square.begin, rows.end}).end}, square);
        });
        blocks_.for_each_block(diagonal,
                               [&](Range block) { directly({block.end, rows.end}, block); });
        directly(rows, {cols.begin, diagonal.begin});
    }

    [[nodiscard]] Oriented<T> buffered(Range square) const {
        return {{buffer_ + Index{square.begin} * buffered_order, buffered_order}, host_.transposed};
    }

    static void copy_triangle(Oriented<T> target, Oriented<T> source, int n) {
        for (int j = 0; j < n; ++j) {
            const Range rows = source.transposed ? Range{0, j + 1} : Range{j, n};
            std::copy_n(&source.stored(rows.begin, j), rows.size(), &target.stored(rows.begin, j));
        }
    }

    Oriented<T> host_;
    Cyclic blocks_;
    T* buffer_;
    StagedCopies& copies_;
};

}  // namespace tephra
