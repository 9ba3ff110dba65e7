// Cholesky in single precision whose products run on the tensor cores for halves.
//
// Each entry of the factor is split into a high half and a low half, which together have 22 of its
// 24 bits. A product is then high x low + low x high + high x high, in one call with three times
// the depth. Tensor cores cut their sums short where others round them, and those errors add up. So
// a call takes few columns, and its terms come in the order in which they usually grow: the two
// small products first, and in each the last column first.

//% precisions s, c
//% output interface "kernels"
#include "generated/potrf_kernels.hpp"
#include "runtime/core/half.hpp"

namespace tephra::z::potrf_split {

using potrf::View;

/// A complex product is a real one, with a row of C for each part of an entry.
constexpr int parts = is_complex<Scalar> ? 2 : 1;
constexpr int products = 3;

/// An action for runtime/core/entrywise.hpp. With x and y for rows of `source`, the rows of `left`
/// for x times the row of `right` for y are the parts of x y^H, or of its conjugate if the views
/// are transposed.
struct Split {
    Oriented<Half> left;
    Oriented<Half> right;
    View source;
    int cols;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index j) const {
        const Scalar entry = conj_if(source.transposed, source(i, j));
        const Index k = (cols - 1 - j) * parts;
        put(left, false, i * parts, k, real(entry));
        put(right, true, i, k, real(entry));
        if constexpr (is_complex<Scalar>) {
            put(left, false, i * parts + 1, k, imag(entry));
            put(left, false, i * parts, k + 1, imag(entry));
            put(left, false, i * parts + 1, k + 1, -real(entry));
            put(right, true, i, k + 1, imag(entry));
        }
    }

    TEPHRA_HOST_DEVICE void put(Oriented<Half> copy, bool low_first, Index i, Index k,
                                float value) const {
        const Half high = to_half(value);
        const Half low = to_half(value - to_float(high));
        const Index depth = Index{cols} * parts;
        copy(i, k) = low_first ? low : high;
        copy(i, k + depth) = low_first ? high : low;
        copy(i, k + 2 * depth) = high;
    }
};

/// Another. Adds squares that lie side by side to the stored triangles on the diagonal of an order
/// n C.
struct AddTriangles {
    View C;
    Matrix<Scalar> squares;
    int n;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index j) const {
        const Index row = j - static_cast<int>(j) % squares.ld + i;
        if (row < n && (C.transposed ? row <= j : row >= j)) C.stored(row, j) += squares(i, j);
    }
};

}  // namespace tephra::z::potrf_split

//% output interface
#include "generated/potrf.hpp"

namespace tephra::z::potrf_split {

/// By n: as potrf's parameters of the same names, but the same for the whole matrix.
inline constinit tuning::Parameter stride({"potrf_split", precision, "stride", potrf::widths});
inline constinit tuning::Parameter leaf({"potrf_split", precision, "leaf", potrf::widths});

/// As potrf::factor, which it is if the device has no room for the halves.
int factor(potrf::View A, int n, const Queue& queue);

}  // namespace tephra::z::potrf_split

//% output kernels "entries"
#include "generated/potrf_split_kernels.hpp"
#include "runtime/device/entrywise.hpp"

TEPHRA_ENTRYWISE(tephra::z::potrf_split::Split);
TEPHRA_ENTRYWISE(tephra::z::potrf_split::AddTriangles);

//% output host
#include <algorithm>
#include <optional>
#include <utility>

#include "generated/blas_half.hpp"
#include "generated/blas_vendor.hpp"
#include "generated/potrf_into.hpp"
#include "generated/potrf_scaled.hpp"
#include "generated/potrf_split.hpp"
#include "generated/potrf_split_kernels.hpp"
#include "generated/util_moves.hpp"
#include "runtime/core/entrywise.hpp"
#include "runtime/core/single.hpp"

namespace tephra::z::potrf_split {
namespace {

using potrf::Task;

/// Keeps the halves of two panels: one for the update, and the one that is being factored.
class SplitMultiplier final : public potrf::ScaledMultiplier {
public:
    SplitMultiplier(const Task& task, const Queue& queue)
        : ScaledMultiplier(task.n, queue),
          rows_(round_up(task.n, alignment)),
          width_(task.nb),
          piece_(std::min({task.nb, task.recnb, deepest})),
          halves_(2 * panel_entries(), queue, std::nothrow),
          squares_(Index{order} * task.n, queue, std::nothrow) {}

    [[nodiscard]] bool has_room() const {
        return halves_.data() != nullptr && squares_.data() != nullptr;
    }

    void take(const Task& task, Range columns, const Queue& queue) const override {
        for_each_piece(columns, [&](Range piece) {
            const Copies copies = copies_of(task, piece.begin);
            const Split split{copies.left.from(Index{piece.end} * parts, 0),
                              copies.right.from(piece.end, 0), task.A.from(piece.end, piece.begin),
                              piece.size()};
            entrywise({task.n - piece.end, piece.size(), false, task.A.transposed}, split, queue);
        });
    }

    void subtract(const Task& task, const potrf::Product& product,
                  const Queue& queue) const override {
        const View C = task.A.from(product.rows.begin, product.cols.begin);
        multiply(task, product, {C.stored, C.stored.distance(product.step, product.step), 1},
                 queue);
    }

    [[nodiscard]] int triangle_order(int /*cols*/, const Queue& /*queue*/) const override {
        return order;
    }

    /// Whole squares are quicker than a kernel of floats, but must not touch the other triangle.
    void subtract_triangles(const potrf::Update& update, int first, Range inner, const Task& task,
                            const Queue& queue) const override {
        const Matrix<Scalar> squares = Matrix<Scalar>{squares_.data(), order}.from(0, first);
        const auto take = [&](Range span, int count) {
            if (span.empty() || count == 0) return;
            multiply(task, {span, span, inner, count, order},
                     {squares.from(0, span.begin - first), Index{order} * order, 0}, queue);
        };
        const int whole = update.cols / order;
        take({first, first + order}, whole);
        take({first + whole * order, first + update.cols}, 1);
        entrywise({order, update.cols}, AddTriangles{update.C, squares, update.cols}, queue);
    }

private:
    /// The most columns in one call. With twice as many, the error can be four times that of
    /// floats.
    static constexpr int deepest = 512 / parts;
    static constexpr int order = 256;  ///< of the squares on the diagonal

    /// Where products go, and what they keep of what is there.
    struct Target {
        Matrix<Scalar> first;
        Index stride;
        float beta;
    };

    void multiply(const Task& task, const potrf::Product& product, Target target,
                  const Queue& queue) const {
        // As they are stored.
        const bool transposed = task.A.transposed;
        const Range rows = transposed ? product.cols : product.rows;
        const Range cols = transposed ? product.rows : product.cols;
        for_each_piece(product.inner, [&](Range piece) {
            const auto [left, right] = copies_of(task, piece.begin);
            subtract_halves(
                {.trans_a = transposed ? MagmaTrans : MagmaNoTrans,
                 .trans_b = transposed ? MagmaNoTrans : MagmaTrans,
                 .m = rows.size() * parts,
                 .n = cols.size(),
                 .k = piece.size() * parts * products,
                 .A = left.from(Index{rows.begin} * parts, 0).stored,
                 .B = right.from(cols.begin, 0).stored,
                 .C = {reinterpret_cast<float*>(target.first.data), target.first.ld * parts},
                 .count = product.count,
                 .a_stride = left.strided().distance(product.step * parts, 0),
                 .b_stride = right.strided().distance(product.step, 0),
                 .c_stride = target.stride * parts},
                std::exchange(target.beta, 1.0F), queue);
        });
    }

    struct Copies {
        Oriented<Half> left;
        Oriented<Half> right;
    };

    template <class Visit>
    void for_each_piece(Range columns, Visit visit) const {
        for (int first = columns.begin; first < columns.end; first += piece_)
            visit(Range{first, std::min(first + piece_, columns.end)});
    }

    [[nodiscard]] int depth() const { return width_ * parts * products; }
    [[nodiscard]] Index panel_entries() const { return Index{parts + 1} * rows_ * depth(); }

    /// Of the piece that starts at this column. They lie as A does.
    [[nodiscard]] Copies copies_of(const Task& task, int column) const {
        Half* const panel = halves_.data() + column / width_ % 2 * panel_entries();
        const auto copy = [&](Half* data, int rows) {
            return packed(data, rows, depth(), task.A.transposed)
                .from(0, Index{column % width_} * parts * products);
        };
        return {copy(panel + Index{rows_} * depth(), rows_ * parts), copy(panel, rows_)};
    }

    int rows_;
    int width_;
    int piece_;
    Scratch<Half> halves_;
    Scratch<Scalar> squares_;  ///< side by side, each in the columns of its triangle
};

Task task_for(View A, int n, const Queue& queue) {
    return {A, n, MagmaNative, stride.number(queue.device, n), leaf.number(queue.device, n)};
}

/// A matrix that has products fills the device, so the members take turns with one workspace.
void factor_whole(magma_uplo_t uplo, const Operand<Scalar>& A, const Operand<Scalar>& factors,
                  int* info, const Queue& queue) {
    const Batch<Scalar>& stored = factors.stored;
    const magma_uplo_t triangle = stored_triangle(uplo, factors);
    Task task = task_for({stored[0], triangle == MagmaUpper}, stored.rows, queue);
    std::optional<SplitMultiplier> multiplier;
    if (potrf::has_products(task, queue) && blas::is_usable(queue)) multiplier.emplace(task, queue);
    if (!multiplier || !multiplier->has_room())
        return potrf_batched::factor_whole(uplo, A, factors, info, queue);

    std::optional<Scratch<int>> own;
    if (info == nullptr) info = own.emplace(stored.count, queue).data();
    moves::copy(uplo, A, factors, queue);
    for (Index b = 0; b < stored.count; ++b) {
        task.A.stored = stored[b];
        multiplier->enqueue(task, info + b, queue);
    }
    moves::clear_outside(triangle, stored, queue);
    moves::mark_failures(stored, info, queue);
}

}  // namespace

int factor(View A, int n, const Queue& queue) {
    const Task task = task_for(A, n, queue);
    if (potrf::has_products(task, queue)) {
        const SplitMultiplier multiplier(task, queue);
        if (multiplier.has_room()) return multiplier.factor(task, queue);
    }
    return potrf::factor({A, n}, queue);
}

/// magma_zpotrf_native with most of its products on the tensor cores for half precision, with
/// each entry split into two halves. That is about as accurate, beside sqrt(A(i, i) A(j, j)), and
/// for a large matrix much faster. See docs/cholesky-mixed.md.
extern "C" magma_int_t tephra_zpotrf_split(magma_uplo_t uplo, magma_int_t n, Scalar* dA,
                                           magma_int_t ldda, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = potrf::check_matrix(uplo, n, dA, ldda);
        check.pointer("info", info, n > 0);
        return potrf_split::factor(as_lower(uplo, dA, ldda), n, queue);
    });
}

/// tephra_zpotrf_batched_fused with the arithmetic of tephra_zpotrf_split, for one large matrix or
/// a few. It only enqueues, though its first use of cuBLAS may block. For small matrices, and while
/// a graph is being captured, it is the plain routine.
extern "C" magma_int_t tephra_zpotrf_split_batched_fused(
    magma_uplo_t uplo, magma_int_t n, const Scalar* dA, tephra_layout_t layoutA, Scalar* dL,
    tephra_layout_t layoutL, magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue) {
    return potrf_batched::call_factoring(__func__, {factor_whole}, uplo, n, {dA, layoutA},
                                         {dL, layoutL}, info_array, batchCount, queue);
}

}  // namespace tephra::z::potrf_split
