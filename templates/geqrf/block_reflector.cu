// Many reflections at once, through gemm and trsm, on a GPU.
//
// Their product is I - V S^-1 V^H. S is the upper triangle of V^H V, with the reciprocals of the
// taus on its diagonal (Joffrain and others, ACM Trans. Math. Softw. 32, 2006).

//% output interface "kernels"
#include "generated/geqrf_kernels.hpp"

namespace tephra::z::geqrf {

/// Spells out the ones and the zeros of V. A reflection whose tau is 0 gets a v of zeros.
struct SpellOut {
    Reflections Q;
    Batch<Scalar> V;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        const bool reflects = i >= j && Q.taus[b][j] != Scalar{};
        V[b](i, j) = reflects && i > j ? conj_if(Q.conjugated, Q.V[b](i, j))
                                       : make_scalar<Scalar>(reflects ? 1 : 0);
    }
};

/// V^H [V C], with S's diagonal. The rows go in pieces, whose products lie side by side.
struct Products {
    Batch<Scalar> V;
    Batch<Scalar> taus;
    bool conjugates_taus;
    StridedBatch<Scalar> C;
    int cols;  ///< of C
    int pieces;
    int piece_rows;
    Batch<Scalar> result;

    [[nodiscard]] TEPHRA_HOST_DEVICE Matrix<Scalar> of_piece(Index b, int piece) const {
        return result[b].from(0, piece * (Index{V.cols} + cols));
    }
};

/// Leaves their sum in the place of the first.
struct AddPieces {
    Products products;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        Scalar* const first = &products.result[b](i, j);
        const Index step = products.V.cols * (Index{products.V.cols} + products.cols);
        Scalar sum = *first;
        TEPHRA_UNROLL_BY(8)
        for (int piece = 1; piece < products.pieces; ++piece) sum += first[piece * step];
        *first = sum;
    }
};

/// Of the squares that blocks take of those products.
constexpr int square_for(int steps) {
    return steps > 32 ? 64 : 32;
}

namespace kernels {
void multiply_pieces(const Products& task, const Queue& queue);
}

}  // namespace tephra::z::geqrf

//% output interface
#include "generated/geqrf_block_reflector_kernels.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra::z::geqrf {

class BlockReflector {
public:
    /// It copies the vectors, whose place may then be written.
    BlockReflector(const Reflections& Q, const Queue& queue);

    /// C = Q C, or Q^H C.
    void apply(bool adjoint, const StridedBatch<Scalar>& C, int cols) const;

    /// The steps that one should have, of so many on `rows` rows.
    static int steps_for(int rows, int steps, const Queue& queue);

    /// The entries of scratch memory that making and applying one take.
    static Index scratch_for(int rows, int steps, int cols, int count, const Queue& queue);

private:
    Reflections Q_;
    const Queue& queue_;
    Scratch<Scalar> memory_;
    Batch<Scalar> V_;
};

}  // namespace tephra::z::geqrf

//% output kernels "products"
#include "generated/geqrf_block_reflector_kernels.hpp"
#include "runtime/core/striped.hpp"
#include "runtime/device/entrywise.hpp"

//% include "geqrf/block_reflector/products.cuh"

TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::geqrf::SpellOut>);
TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::geqrf::AddPieces>);

//% output host
#include "generated/geqrf_block_reflector.hpp"

#include "generated/blas_trsm.hpp"
#include "generated/geqrf.hpp"
#include "runtime/core/stripes.hpp"

namespace tephra::z::geqrf {
namespace {

/// The rows of each piece. There are as many pieces as give each multiprocessor a few blocks.
int piece_rows_for(int rows, int steps, int cols, int count, const Queue& queue) {
    constexpr int shortest = 64;
    constexpr int most_pieces = 128;
    Index room = 1;
    run_step([&] { room = Index{2} * device::multiprocessors(queue); }, [] {});
    const int order = square_for(steps);
    const Index down = ceil_div(steps, order);
    const Index blocks = down * (down + ceil_div(cols, order)) * count;
    const Index pieces = std::clamp<Index>(room / blocks, 1, most_pieces);
    return static_cast<int>(std::min<Index>(ceil_div(rows, pieces * shortest) * shortest, rows));
}

/// Columns start at multiples of 16 bytes, which gemm loads faster.
Index aligned(int rows) {
    return std::min<Index>(ceil_div(rows, 4) * 4, INT_MAX);
}

}  // namespace

BlockReflector::BlockReflector(const Reflections& Q, const Queue& queue)
    : Q_(Q),
      queue_(queue),
      memory_(aligned(Q.rows) * Q.steps() * Q.count(), queue),
      V_{spaced(memory_.data(), aligned(Q.rows) * Q.steps()), Q.rows, Q.steps(),
         static_cast<int>(aligned(Q.rows)), Q.count()} {
    for_each_entry({Q.rows, Q.steps(), Q.count()}, false, SpellOut{Q, V_}, queue);
}

void BlockReflector::apply(bool adjoint, const StridedBatch<Scalar>& C, int cols) const {
    const int steps = V_.cols;
    const int count = V_.count;
    const int piece_rows = piece_rows_for(V_.rows, steps, cols, count, queue_);
    const auto pieces = static_cast<int>(ceil_div(V_.rows, piece_rows));
    const Index each = steps * (Index{steps} + cols) * pieces;
    const Scratch<Scalar> memory(each * count, queue_);
    const Batch<Scalar> result{spaced(memory.data(), each), steps, steps, steps, count};
    const Products products{V_,         Q_.taus, adjoint != Q_.conjugated, C, cols, pieces,
                            piece_rows, result};
    run_step([&] { kernels::multiply_pieces(products, queue_); }, [] {});
    if (pieces > 1)
        for_each_entry({steps, steps + cols, count}, false, AddPieces{products}, queue_);

    // V^H V is Hermitian, so its lower triangle is that of S^H.
    const auto S = StridedBatch<Scalar>::of(result.starts(), steps);
    const StridedBatch<Scalar> W = S.from(0, steps);
    const StridedBatch<Scalar> sides = adjoint ? W : W.upside_down(steps);
    const Triangles triangles{{steps, Factors::triangle, false, false},
                              adjoint ? S : S.reversed(steps)};
    trsm::solve_leaf({triangles, {sides, sides, cols, count}},
                     trsm::warps.number(queue_.device, steps), queue_);

    const GemmArgs update{.A = StridedBatch<Scalar>::of({V_}),
                          .B = W,
                          .C = C,
                          .m = V_.rows,
                          .n = cols,
                          .k = steps,
                          .count = count,
                          .alpha = MAGMA_Z_NEG_ONE,
                          .beta = MAGMA_Z_ONE};
    const int order = gemm::square.number(queue_.device, std::max(V_.rows, cols));
    run_step([&] { gemm::kernels::by_squares(update, {cols > 32 ? order : 32}, queue_); }, [] {});
}

int BlockReflector::steps_for(int rows, int steps, const Queue& queue) {
    return std::min(trsm::leaf_order(stride.number(queue.device, rows), queue), steps);
}

Index BlockReflector::scratch_for(int rows, int steps, int cols, int count, const Queue& queue) {
    const Index pieces = ceil_div(rows, piece_rows_for(rows, steps, cols, count, queue));
    return (aligned(rows) + (Index{steps} + cols) * pieces) * steps * count;
}

}  // namespace tephra::z::geqrf
