// What the rows of BLAS, getri and QR share. Their batches have millions of members, so the host
// touches only a few.

#include "bench/common.hpp"
#include "bench/lapack_peer.hpp"
#include "magma_lapack.h"
#include "test/support/wide_residuals.hpp"

namespace tephra::z::timed {
namespace {

using namespace bench;
using namespace test;

/// One matrix or vector for each member of a batch, end to end, and an array of pointers to them.
struct Matrices {
    Matrices(int m, int n, int leading, int count, magma_queue_t on)
        : rows(m), cols(n), ld(leading), queue(on), entries(stride() * count), table(count) {
        if (stride() > INT_MAX) throw std::invalid_argument("a matrix may have up to 2^31 entries");
        magma_zset_pointer(table.data(), entries.data(), ld, 0, 0, static_cast<int>(stride()),
                           count, queue);
    }

    [[nodiscard]] Index stride() const { return Index{ld} * cols; }
    [[nodiscard]] Scalar** pointers() const { return table.data(); }
    [[nodiscard]] Scalar* operator[](Index b) const { return entries.data() + b * stride(); }

    [[nodiscard]] Dense<Scalar> member(Index b) const {
        return download(entries, b * stride(), rows, cols, ld, queue);
    }

    /// Of so many passes over its entries, and one over its pointers.
    [[nodiscard]] double bytes(double passes = 1) const {
        return (passes * sizeof(Scalar) * rows * cols + sizeof(Scalar*)) *
               static_cast<double>(table.size());
    }

    int rows;
    int cols;
    int ld;
    magma_queue_t queue;
    DeviceArray<Scalar> entries;
    DeviceArray<Scalar*> table;
};

/// One that a call overwrites, with random entries to start from.
struct Overwritten : Matrices {
    Overwritten(int m, int n, int leading, int count, magma_queue_t on)
        : Matrices(m, n, leading, count, on) {
        fill_random(original, queue, Draw::second);
    }

    void restore() const { copy_array(original, entries, queue); }

    [[nodiscard]] Dense<Scalar> before(Index b) const {
        return download(original, b * stride(), rows, cols, ld, queue);
    }

    DeviceArray<Scalar> original{entries.size()};
};

class BatchProblem : public Problem {
public:
    bool correct() override {
        const Index samples = std::min(std::clamp(64 / std::max(m_, n_), 1, 8), count_);
        for (Index sample = 0; sample < samples; ++sample) {
            if (!member_is_correct(count_ - 1 - sample * count_ / samples)) return false;
        }
        return true;
    }

protected:
    BatchProblem(Size size, const Context& context)
        : size_(size), queue_(context.queue), context_(context) {
        vendor = [this] { loop_over_lapack(count_, [this](Index b) { by_lapack(b); }); };
#ifdef MAGMA_HAVE_CUDA
        if (backend_is("cuda"))
            vendor = [this] { by_cublas(magma_queue_get_cublas_handle(queue_)); };
#endif
    }

    /// For a routine that cuBLAS has no batched form of.
    void leave_out_cublas() {
        if (backend_is("cuda")) vendor = nullptr;
    }

    /// Has Tephra and MAGMA each call their routine of this name, with these and then a queue.
    template <class Routine, class... Arguments>
    void set_routine(const char* name, Routine* ours, Arguments... arguments) {
        set_calls(context_, [&](auto find, magma_queue_t queue) -> std::function<void()> {
            Routine* const routine = find(name, ours);
            if (routine == nullptr) return nullptr;
            return [=] { routine(arguments..., queue); };
        });
    }

    /// After that: for a row with strides, has Tephra call this one instead.
    template <class Routine, class... Arguments>
    void set_strided(Routine* ours, Arguments... arguments) {
        if (size_.strided) tephra = [=, this] { ours(arguments..., queue_); };
    }

    /// So that each triangle of A is well conditioned, and that of a definite matrix.
    void make_triangles_safe(const Matrices& A) const {
        Size few = size_;
        few.batch = std::min(count_, 13);
        make_dominant(A.entries, few, queue_);
        repeat_start(A.entries, few.batch * A.stride(), queue_);
    }

    /// Of a solve or a product with the triangles of A, which reads B and writes as much.
    void count_triangular_work(const Matrices& A, const Matrices& B) {
        const double triangle = 0.5 * m_ * (m_ + 1);
        bytes = A.bytes(triangle / m_ / m_) + B.bytes(2);
        flops = flops_per_fma * triangle * size_.nrhs * count_;
    }

    /// Between the columns that are checked: all of a small matrix, and three of a large one.
    static int step(int cols) { return cols <= 16 ? 1 : (cols - 1) / 2; }

    /// A leading dimension that is odd if the row's own is padded.
    [[nodiscard]] int ld_for(int rows) const { return rows | (size_.ld - m_); }

    [[nodiscard]] virtual bool member_is_correct(Index b) const = 0;
    virtual void by_lapack(Index /*b*/) const {}
#ifdef MAGMA_HAVE_CUDA
    virtual void by_cublas(cublasHandle_t /*handle*/) const {}
#endif

    Size size_;
    magma_queue_t queue_;
    int m_ = size_.rows;
    int n_ = size_.cols;
    int count_ = size_.batch;
    magma_trans_t trans_ = size_.transposed ? MagmaConjTrans : MagmaNoTrans;

private:
    const Context& context_;
};

template <class Rows>
Benchmark rows_of(const char* routine, int largest,
                  const std::vector<tuning::Parameter*>& parameters) {
    std::vector<Size> sizes;
    for (const int n : {4, 5, 8, 12, 16, 17, 24, 32, 33, 48, 64, 128, 256, 512}) {
        if (n <= largest) sizes.push_back({n});
    }
    return {.routine = routine,
            .precision = precision,
            .sizes = std::move(sizes),
            .make = [](Size size,
                       const Context& context) { return std::make_unique<Rows>(size, context); },
            .gemm_flops_per_second = gemm_flops_per_second,
            .parameters = parameters,
            .largest_batch = INT_MAX};
}

}  // namespace
}  // namespace tephra::z::timed
