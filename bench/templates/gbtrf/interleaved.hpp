// cuSPARSE's solvers for three and five diagonals: pivoted LU, and QR. They take a diagonal at a
// time, with the members interleaved, and keep no factors. Changing the layout is not timed.

#ifdef MAGMA_HAVE_CUDA
#include <cusparse.h>

#include <optional>

namespace tephra::z::timed {
namespace {

class Interleaved {
    using Array = test::DeviceArray<Scalar>;

public:
    static bool takes(bench::Size size) {
        return size.band.kl == size.band.ku && (size.band.kl == 1 || size.band.kl == 2) &&
               size.nrhs == 1 && size.rows >= 3;
    }

    Interleaved(bench::Size size, const Array& A, const Array& B, magma_queue_t queue)
        : size_(size), queue_(queue) {
        magma_memset_async(original_.data(), 0, original_.size() * sizeof(Scalar), queue);
        const auto gather = [&](const Scalar* first, int stride, int part, int i) {
            magma_zcopyvector_async(size.batch, first, stride,
                                    original_.data() + part * each_ + Index{i} * size.batch, 1,
                                    queue);
        };
        for (int i = 0; i < size.rows; ++i) {
            for (int j = std::max(i - half_, 0); j <= i + half_ && j < size.rows; ++j) {
                gather(A.data() + Index{j} * size.ld + (2 * half_ + i - j), size.ld * size.rows,
                       half_ + j - i, i);
            }
            gather(B.data() + i, size.rows, diagonals_, i);
        }
        std::size_t bytes = 0;
        call(cusparseZgtsvInterleavedBatch_bufferSizeExt,
             cusparseZgpsvInterleavedBatch_bufferSizeExt, &bytes);
        buffer_.emplace(bytes);
    }

    void restore() {
        copy_array(original_, parts_, queue_);
        solved_ = false;
    }

    void solve() {
        call(cusparseZgtsvInterleavedBatch, cusparseZgpsvInterleavedBatch,
             buffer_ ? buffer_->data() : nullptr);
        solved_ = true;
    }

    /// Since it was last restored.
    [[nodiscard]] bool solved() const { return solved_; }

    [[nodiscard]] test::Dense<Scalar> solution(int b) const {
        test::Dense<Scalar> x(size_.rows, 1);
        magma_zgetvector(size_.rows, part(diagonals_) + b, size_.batch, x.entries.data(), 1,
                         queue_);
        return x;
    }

private:
    /// The diagonals from the lowest up, and then the right-hand sides.
    [[nodiscard]] Scalar* part(int which) const { return parts_.data() + which * each_; }

    template <class Three, class Five, class Last>
    void call(Three for_three, Five for_five, Last last) const {
        constexpr int pivoted_lu = 1;
        constexpr int qr = 0;
        cusparseHandle_t handle = magma_queue_get_cusparse_handle(queue_);
        if (half_ == 1) {
            for_three(handle, pivoted_lu, size_.rows, part(0), part(1), part(2), part(3),
                      size_.batch, last);
        } else {
            for_five(handle, qr, size_.rows, part(0), part(1), part(2), part(3), part(4), part(5),
                     size_.batch, last);
        }
    }

    bench::Size size_;
    magma_queue_t queue_;
    int half_ = size_.band.kl;
    int diagonals_ = 2 * half_ + 1;
    Index each_ = Index{size_.rows} * size_.batch;
    Array original_{static_cast<std::size_t>(each_ * (diagonals_ + 1))};
    Array parts_{original_.size()};
    std::optional<test::DeviceArray<char>> buffer_;
    bool solved_ = false;
};

}  // namespace
}  // namespace tephra::z::timed
#endif
