// The rows of the LU routines for batches of many sizes. No vendor has a peer for them.

#include <algorithm>

#include "bench/common.hpp"
#include "bench/varied.hpp"
#include "generated/getrf_vbatched.hpp"
#include "test/support/residuals.hpp"

namespace tephra::z::timed {
namespace {

using namespace bench;
using namespace test;

class VbatchedProblem : public Problem {
public:
    enum Call { plain, with_workspace, solve_only };

    VbatchedProblem(Size size, const Context& context, Call call)
        : size_(size), solves_(call == solve_only), queue_(context.queue) {
        fill_random(original_A_, queue_);
        fill_random(original_B_, queue_, Draw::second);
        const auto by = [this](decltype(&magma_zgetrf_vbatched) factor,
                               magma_queue_t queue) -> std::function<void()> {
            if (factor == nullptr) return nullptr;
            return [=, this] {
                factor(m_.data(), n_.data(), A_.pointers.data(), ld_.data(),
                       pivots_.pointers.data(), info_.data(), size_.batch, queue);
            };
        };
        tephra = by(magma_zgetrf_vbatched, queue_);
        if (const MagmaPeer* peer = context.magma.get(); peer != nullptr && call == plain)
            magma = by(peer->twin("magma_zgetrf_vbatched", magma_zgetrf_vbatched), peer->queue());
        if (call == with_workspace) use_workspace();
        if (solves_) factor_and_then_solve();

        for (int b = 0; b < size.batch; ++b) {
            const double entries = 1.0 * sizes_.m[b] * sizes_.n[b];
            bytes +=
                sizeof(Scalar) * (entries + (solves_ ? 2.0 * sizes_.n[b] * size.nrhs : entries));
            flops += flops_per_fma *
                     (solves_ ? entries * size.nrhs : factoring_fmas(sizes_.m[b], sizes_.n[b]));
        }
    }

    void restore() override {
        magma_memset_async(info_.data(), -1, info_.size() * sizeof(int), queue_);
        if (solves_) return copy_array(original_B_, B_.entries, queue_);
        magma_memset_async(pivots_.entries.data(), 0, pivots_.entries.size() * sizeof(int), queue_);
        copy_array(original_A_, A_.entries, queue_);
    }

    /// Every info, and members from the smallest to the largest.
    bool correct() override {
        if (info_.download(queue_) != std::vector(size_.batch, 0)) return false;
        return std::ranges::all_of(sizes_.sample(), [&](int b) { return member_is_correct(b); });
    }

private:
    void use_workspace() {
        const auto call = [this](void* work, int bytes) {
            magma_zgetrf_vbatched_max_nocheck_work(
                m_.data(), n_.data(), size_.rows, size_.cols, std::min(size_.rows, size_.cols),
                size_.rows * size_.cols, A_.pointers.data(), ld_.data(), pivots_.pointers.data(),
                info_.data(), work, &bytes, size_.batch, queue_);
            return bytes;
        };
        const auto work = std::make_shared<DeviceArray<char>>(call(nullptr, -1));
        tephra = [=] { call(work->data(), static_cast<int>(work->size())); };
    }

    void factor_and_then_solve() {
        copy_array(original_A_, A_.entries, queue_);
        tephra();
        tephra = [this] {
            tephra_zgetrs_vbatched(MagmaNoTrans, n_.data(), nrhs_.data(), A_.pointers.data(),
                                   ld_.data(), pivots_.pointers.data(), B_.pointers.data(),
                                   ld_.data(), info_.data(), size_.batch, queue_);
        };
    }

    [[nodiscard]] bool member_is_correct(int b) const {
        const auto of_A = [&](const DeviceArray<Scalar>& array) {
            return download(array, A_.starts[b], sizes_.m[b], sizes_.n[b], sizes_.ld[b], queue_);
        };
        const auto of_B = [&](const DeviceArray<Scalar>& array) {
            return download(array, B_.starts[b], sizes_.m[b], size_.nrhs, sizes_.ld[b], queue_);
        };
        if (solves_)
            return solve_ratio(MagmaNoTrans, of_A(original_A_), of_B(original_B_),
                               of_B(B_.entries)) < ratio_limit;
        return factors_are_right(of_A(original_A_), of_A(A_.entries),
                                 pivots_.entries.download(pivots_.starts[b], steps(b), queue_));
    }

    [[nodiscard]] int steps(int b) const { return std::min(sizes_.m[b], sizes_.n[b]); }

    Size size_;
    bool solves_;
    magma_queue_t queue_;
    Dimensions sizes_{size_};
    DeviceArray<int> m_{sizes_.m, queue_};
    DeviceArray<int> n_{sizes_.n, queue_};
    DeviceArray<int> ld_{sizes_.ld, queue_};
    DeviceArray<int> nrhs_{std::vector(size_.batch, size_.nrhs), queue_};
    DeviceArray<int> info_{m_.size()};
    Packed<Scalar> A_{size_.batch, [this](int b) { return Index{sizes_.ld[b]} * sizes_.n[b]; },
                      queue_};
    Packed<Scalar> B_{size_.batch, [this](int b) { return Index{sizes_.ld[b]} * size_.nrhs; },
                      queue_};
    Packed<int> pivots_{size_.batch, [this](int b) { return steps(b); }, queue_};
    DeviceArray<Scalar> original_A_{A_.entries.size()};
    DeviceArray<Scalar> original_B_{B_.entries.size()};
};

Benchmark rows_of(const char* routine, VbatchedProblem::Call call,
                  std::vector<tuning::Parameter*> parameters) {
    return {.routine = routine,
            .precision = precision,
            .sizes = usual_mixes(),
            .make =
                [call](Size size, const Context& context) {
                    return std::make_unique<VbatchedProblem>(size, context, call);
                },
            .gemm_flops_per_second = gemm_flops_per_second,
            .parameters = std::move(parameters),
            .solves = call == VbatchedProblem::solve_only,
            .members = Members::varied};
}

const Registration getrf_rows(rows_of("getrf_vbatched", VbatchedProblem::plain,
                                      {&getrf::task_blocks, &getrf::task_width, &getrf::task_cache,
                                       &getrf::task_finish, &getrf::stride}));
const Registration work_rows(rows_of("getrf_vbatched_work", VbatchedProblem::with_workspace, {}));
const Registration getrs_rows(rows_of("getrs_vbatched", VbatchedProblem::solve_only, {}));

}  // namespace
}  // namespace tephra::z::timed
