// The update of a matrix whose columns are dealt out to several devices.

#include <vector>

#include "generated/blas_gemm.hpp"
#include "runtime/core/single.hpp"
#include "runtime/distributed/cyclic.hpp"

namespace tephra::z::herk {
namespace {

/// `update.C` starts at the rectangle's corner.
void update_rectangle(const Update& update, Rectangle rectangle, const Queue& queue) {
    if (rectangle.rows.empty() || rectangle.cols.empty()) return;
    const auto by_blas = [&] { multiply(update, rectangle, update.C, 1, 0, queue); };
    const auto on_device = [&] {
        const Variant chosen = variant_for(update, queue);
        if (chosen == Variant::gemm || chosen == Variant::vendor) return by_blas();
        const auto [rows, cols] = rectangle;
        GemmArgs task = as_products(update, pieces(update.X), pieces(update.C), 1);
        task.A = task.A.from(rows.begin, 0);
        task.B = task.B.from(0, cols.begin);
        task.m = rows.size();
        task.n = cols.size();
        task.lower_only = false;
        gemm::kernels::by_squares(
            task, {gemm::square.number(queue.device, std::max(task.m, task.n))}, queue);
    };
    run_step(on_device, by_blas);
}

/// Updates the columns `cols` of C, which start at `stored`.
void update_columns(const Updates& whole, Range cols, Matrix<Scalar> stored, const Queue& queue) {
    if (whole.changes_nothing(0)) return;
    Update update = whole[0];
    Updates square = whole;
    square.n.common = cols.size();
    square.A = spaced(update.k > 0 ? &update.X(cols.begin, 0) : nullptr);
    square.C = spaced(&stored(cols.begin, 0));
    update_one(square, queue);

    const bool upper = update.C.transposed;
    update.C.stored = stored.from(upper ? 0 : cols.end, 0);
    update_rectangle(
        update, upper ? Rectangle{cols, {0, cols.begin}} : Rectangle{{cols.end, update.n}, cols},
        queue);
}

int number_of_queue(int block, int queues) {
    return queues == 1 ? 0 : 1 + block % (queues - 1);
}

}  // namespace

// NOLINTBEGIN(readability-non-const-parameter): MAGMA's signature

/// magma_zherk for an n x n C on the diagonal of a matrix whose columns are dealt out to devices 0
/// to ngpu - 1, as by magma_zsetmatrix_1D_col_bcyclic with this nb. Only enqueues, as magma_zherk
/// does. A device that has no part of C is not used, and nor are its entries in the arrays.
///
/// dB      On the host: for each device, its own copy of all of B. That is n x k for MagmaNoTrans
///         and else k x n, and starts at row b_offset of the array.
/// dC      On the host: each device's share. C starts at row and column c_offset of the whole,
///         which may be anywhere in a block. So lddc >= c_offset + n.
/// queues  nqueue on each device, from 1 to 10. Block J of the whole matrix's columns goes on queue
///         1 + J % (nqueue - 1) of its device, or on queue 0 if that is the only one.
extern "C" void magma_zherk_mgpu(magma_int_t ngpu, magma_uplo_t uplo, magma_trans_t trans,
                                 magma_int_t nb, magma_int_t n, magma_int_t k, Real alpha,
                                 Scalar* dB[], magma_int_t lddb, magma_int_t b_offset, Real beta,
                                 Scalar* dC[], magma_int_t lddc, magma_int_t c_offset,
                                 magma_int_t nqueue, magma_queue_t queues[][10]) {
    guarded({__func__}, [&] {
        ArgumentList check;
        check.device_count(ngpu);
        check_options(check, uplo, trans);
        check.at_least("nb", nb, 1);
        check.size("n", n);
        check.size("k", k);

        // Which devices are used depends on a later argument. If that is bad, its turn will come.
        const Cyclic layout{nb, ngpu};
        const Index end = Index{std::max(c_offset, 0)} + n;
        const Range span =
            c_offset >= 0 && end <= INT_MAX ? Range{c_offset, c_offset + n} : Range{};
        const auto require_used = [&](int position, const char* name, Scalar* const* pointers) {
            require::pointer(position, name, static_cast<const void*>(pointers), !span.empty());
            for (int device = 0; device < ngpu; ++device) {
                if (!layout.local(device, span).empty())
                    require::entry(position, name, device, pointers[device]);
            }
        };
        const bool reads_B = k > 0 && alpha != 0;
        const Index rows_of_B = Index{std::max(b_offset, 0)} + (trans == MagmaNoTrans ? n : k);
        check.next();  // alpha
        if (const int position = check.next(); reads_B) require_used(position, "dB", dB);
        check.at_least("lddb", lddb, std::max<Index>(rows_of_B, 1));
        check.size("b_offset", b_offset);
        check.next();  // beta
        require_used(check.next(), "dC", dC);
        check.at_least("lddc", lddc, std::max<Index>(end, 1));
        check.size("c_offset", c_offset);
        check.between("nqueue", nqueue, 1, 10);
        check.pointer("queues", static_cast<const void*>(queues), n > 0);

        // Each queue keeps one cuBLAS handle for all its blocks.
        std::vector<std::array<Queue, 10>> plain(ngpu);
        const auto queue_of = [&](Range block) -> Queue& {
            return plain[layout.owner(block.begin)][number_of_queue(block.begin / nb, nqueue)];
        };
        layout.for_each_block(span, [&](Range block) {
            const int device = layout.owner(block.begin);
            queue_of(block) = without_handles(
                queues[device][number_of_queue(block.begin / nb, nqueue)], device, 16);
        });

        layout.for_each_block(span, [&](Range block) {
            const int device = layout.owner(block.begin);
            const QueueScope scope(queue_of(block));
            const Scalar* const B = reads_B ? dB[device] + b_offset : nullptr;
            const Updates whole{uplo,       trans, once(n),
                                once(k),    alpha, spaced(B),
                                once(lddb), beta,  spaced(dC[device]),
                                once(lddc)};
            const Matrix<Scalar> share{dC[device], lddc};
            update_columns(whole, {block.begin - c_offset, block.end - c_offset},
                           share.from(c_offset, layout.owned_before(device, block.begin)),
                           queue_of(block));
        });
    });
}

// NOLINTEND(readability-non-const-parameter)

}  // namespace tephra::z::herk
