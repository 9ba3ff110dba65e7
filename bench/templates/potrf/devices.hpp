// The rows of a matrix that is dealt out to magma_num_gpus() devices, or streamed through them. Its
// result is gathered to be checked, and its peer has all of it on one device.

#include <list>
#include <thread>

#include "generated/potrf_mgpu.hpp"
#include "runtime/distributed/cyclic.hpp"

namespace tephra::z::timed {
namespace {

class DealtProblem : public CholeskyProblem {
public:
    DealtProblem(Size size, const Context& context, bool right)
        : CholeskyProblem(size, context, {}),
          matrix_{{magma_get_zpotrf_nb(n_), magma_num_gpus()},
                  right || size.uplo == MagmaUpper ? Dealt::columns : Dealt::rows,
                  n_,
                  n_},
          ld_(matrix_.most_rows() + size.ld - n_) {
        const int cols = by_rows() ? n_ : matrix_.layout.owned_before(0, n_);
        for (int device = 0; device < matrix_.layout.devices; ++device) {
            queues_.push_back(owned_queues_.emplace_back(device));
            shares_.push_back(owned_shares_.emplace_back(Index{ld_} * cols).data());
        }
        magma_setdevice(magma_queue_get_device(queue_));
        tephra = [=, this] {
            (right ? magma_zpotrf_mgpu_right : magma_zpotrf_mgpu)(matrix_.layout.devices, size.uplo,
                                                                  n_, shares_.data(), ld_, &info_);
        };
    }

    void restore() override {
        CholeskyProblem::restore();
        (by_rows() ? magma_zsetmatrix_1D_row_bcyclic : magma_zsetmatrix_1D_col_bcyclic)(
            matrix_.layout.devices, n_, n_, matrix_.layout.block, original_.data(), size_.ld,
            shares_.data(), ld_, queues_.data());
    }

    bool correct() override {
        if (!by_vendor_) {
            (by_rows() ? magma_zgetmatrix_1D_row_bcyclic : magma_zgetmatrix_1D_col_bcyclic)(
                matrix_.layout.devices, n_, n_, matrix_.layout.block, shares_.data(), ld_,
                A_.data(), size_.ld, queues_.data());
        }
        return CholeskyProblem::correct();
    }

    std::string remark() override { return "devices=" + std::to_string(matrix_.layout.devices); }

private:
    [[nodiscard]] bool by_rows() const { return matrix_.dealt == Dealt::rows; }

    DealtMatrix matrix_;
    int ld_;
    std::list<OwnedQueue> owned_queues_;
    std::list<DeviceArray<Scalar>> owned_shares_;
    std::vector<magma_queue_t> queues_;
    std::vector<Scalar*> shares_;
};

class StreamedProblem : public CholeskyProblem {
public:
    StreamedProblem(Size size, const Context& context, bool pinned)
        : CholeskyProblem(size, context, {}),
          pinned_(pinned ? A_.size() : 0, Where::pinned),
          pageable_(pinned ? 0 : A_.size()),
          host_(pinned ? pinned_.data() : pageable_.data()) {
        tephra = [this] {
            magma_zpotrf_m(magma_num_gpus(), size_.uplo, n_, host_, size_.ld, &info_);
        };
        // Before any call has left memory in the library's pools.
        magma_queue_sync(queue_);
        free_at_first_ = magma_mem_size(queue_);
    }

    void restore() override {
        CholeskyProblem::restore();
        magma_zgetmatrix(n_, n_, original_.data(), size_.ld, host_, size_.ld, queue_);
    }

    bool correct() override {
        if (!by_vendor_) magma_zsetmatrix(n_, n_, host_, size_.ld, A_.data(), size_.ld, queue_);
        return CholeskyProblem::correct();
    }

    /// From one more call, while another thread watches the first device's free memory.
    std::string remark() override {
        std::string devices = "devices=" + std::to_string(magma_num_gpus());
        if (!backend_is("cuda")) return devices;
        restore();
        std::size_t least = free_at_first_;
        {
            const std::jthread watcher([&](const std::stop_token& stop) {
                for (; !stop.stop_requested();
                     std::this_thread::sleep_for(std::chrono::microseconds(200)))
                    least = std::min(least, magma_mem_size(queue_));
            });
            tephra();
        }
        return devices + " peak=" + std::to_string((free_at_first_ - least) >> 20) + "MiB";
    }

private:
    DeviceArray<Scalar> pinned_;
    std::vector<Scalar> pageable_;
    Scalar* host_;
    std::size_t free_at_first_ = 0;
};

template <class Kind>
Benchmark rows_on_devices(const char* routine, bool flavour, std::vector<Size> sizes,
                          tuning::Parameter* parameter = nullptr) {
    Benchmark rows = rows_of(routine, {}, std::move(sizes), {});
    if (parameter != nullptr) rows.parameters = {parameter};
    rows.make = [flavour](Size size, const Context& context) {
        return std::make_unique<Kind>(size, context, flavour);
    };
    return rows;
}

const Registration dealt_rows(rows_on_devices<DealtProblem>("potrf_mgpu", false,
                                                            {{4096}, {16'384}, {32'768}}));
const Registration right_rows(rows_on_devices<DealtProblem>("potrf_mgpu_right", true,
                                                            {{4096}, {16'384}}));
const Registration pinned_rows(rows_on_devices<StreamedProblem>("potrf_m", true, {{4096}, {16'384}},
                                                                &potrf::streamed_block));
const Registration pageable_rows(rows_on_devices<StreamedProblem>("potrf_m_pageable", false,
                                                                  {{4096}, {16'384}},
                                                                  &potrf::streamed_block));

}  // namespace
}  // namespace tephra::z::timed
