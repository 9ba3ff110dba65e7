// The host's share of MagmaHybrid.

#include "runtime/api/copy.hpp"
#include "runtime/core/entrywise.hpp"

namespace tephra::z::potrf {
namespace {

/// The entries of the largest diagonal block that goes to the host.
Index staged_entries(const Task& task, const Queue& queue) {
    const Index order = task.mode == MagmaHybrid ? panel_at(task, 0, queue).size() : 0;
    return order * order;
}

/// Takes diagonal blocks to the host to be factored. They are packed on the device first, since a
/// copy of the whole square would write to the other triangle on its way back.
class HybridPanel {
public:
    HybridPanel(const Task& task, Scalar* staging, const Queue& queue)
        : A_(task.A),
          staging_(staging),
          queue_(queue),
          packed_(staged_entries(task, queue), queue) {
        backend().fill(packed_.data(), 0, staged_entries(task, queue) * sizeof(Scalar),
                       queue.stream);
    }

    /// Returns LAPACK's info, for the whole matrix.
    [[nodiscard]] int factor(Range cols) const {
        const int n = cols.size();
        const View block = A_.from(cols.begin, cols.begin);
        const View packed{{packed_.data(), n}, A_.transposed};
        const View on_host{{staging_, n}, A_.transposed};
        const Entries entries = Entries::lower_triangle(n, A_.transposed);

        entrywise(entries, CopyEntry{packed, block}, queue_);
        copy_block(on_host.stored, packed.stored, n, n, queue_);
        backend().synchronize(queue_.stream);
        const int failed = factor_on_host(on_host, n);
        copy_block(packed.stored, on_host.stored, n, n, queue_);
        entrywise(entries, CopyEntry{block, packed}, queue_);
        return failed != 0 ? cols.begin + failed : 0;
    }

private:
    View A_;
    Scalar* staging_;
    const Queue& queue_;
    Scratch<Scalar> packed_;
};

}  // namespace
}  // namespace tephra::z::potrf
