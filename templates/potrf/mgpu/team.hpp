// The devices of one factorisation, and what each of them holds.

#include <list>
#include <optional>

#include "generated/blas_vendor.hpp"
#include "runtime/api/copy.hpp"
#include "runtime/core/buffer.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/distributed/cyclic.hpp"
#include "runtime/distributed/device_queues.hpp"

namespace tephra::z::potrf {
namespace {

/// A device works with one block from elsewhere while it fetches the next.
constexpr int slots_each = 2;

/// One device. It takes all its means at the start, so that none is missing once A has changed.
class Worker {
public:
    /// On the current device, for a matrix of `rows` rows. `borrowed` goes to the DeviceQueues.
    template <class... Borrowed>
    Worker(int rank, int rows, const Borrowed&... borrowed)
        : rank(rank),
          queues(borrowed...),
          info_(1, queues.update()),
          update_counters_(kernels::counters_for(rows), queues.update()),
          lookahead_counters_(kernels::counters_for(rows), queues.update()) {
        backend().prepare_device();
        blas::prepare(queues.update());
        blas::prepare(queues.lookahead());
        backend().fill(info_.data(), 0, sizeof(int), queues.update().stream);
    }

    /// Device memory that lasts as long as the worker.
    Scalar* allocate(Index entries) { return memory_.emplace(Memory::device, entries).data(); }

    /// Factors the triangle at `corner`, of the columns `cols`, and solves for the rows below it.
    void factor(View corner, Range cols, int rows_below) const {
        const View below = rows_below > 0 ? corner.from(cols.size(), 0) : corner;
        factor_step({corner, cols.size(), false, below, rows_below, info_.data(), cols.begin},
                    lookahead_counters_.data(), queues.lookahead());
    }

    /// B = B L^-H, for the n x n triangle L, on the bulk queue or the one ahead.
    void solve(View L, int n, View B, int rows, const Queue& queue) const {
        const auto& counters = &queue == &queues.update() ? update_counters_ : lookahead_counters_;
        factor_step({L, n, true, B, rows, info_.data(), 0}, counters.data(), queue);
    }

    /// The first minor that failed here, or 0. The queues must have finished.
    [[nodiscard]] int info() const {
        int failed = 0;
        fetch(&failed, info_.data(), 1, queues.update());
        return failed;
    }

    int rank;  ///< its device's number in the layout
    DeviceQueues queues;
    View A{};                 ///< its share of the triangle
    Scalar* slots = nullptr;  ///< room for blocks of rows, or of columns, from elsewhere

private:
    Scratch<int> info_;
    Scratch<kernels::Counter> update_counters_;
    Scratch<kernels::Counter> lookahead_counters_;
    std::optional<Buffer<Scalar>> memory_;
};

class Team {
public:
    Team() = default;

    /// With queues of their own.
    Team(Range devices, int rows) {
        for (int device = devices.begin; device < devices.end; ++device)
            join(device, nullptr, rows);
    }

    /// After an error, one device may still be reading what another is about to release.
    ~Team() {
        clean_up("device queues", [&] { synchronize(); });
    }

    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;

    /// A device whose worker borrows these, and works in their context.
    void add(int rows, std::span<const Queue, 3> queues, Event event) {
        join(queues[0].device, queues[0].context, rows, queues, event);
    }

    [[nodiscard]] int size() const { return static_cast<int>(workers_.size()); }
    [[nodiscard]] Worker& operator[](int rank) { return *std::next(workers_.begin(), rank); }

    /// Calls visit(worker) for each, with its device current.
    template <class Visit>
    void each(Visit visit) {
        for (Worker& worker : workers_) {
            const DeviceScope scope(worker.queues.device(), worker.queues.update().context);
            visit(worker);
        }
    }

    void synchronize() const {
        for (const Worker& worker : workers_) worker.queues.synchronize();
    }

    /// Waits for all, and returns LAPACK's info. What follows a failed minor may fail too.
    int finish() {
        synchronize();
        int first = 0;
        each([&](const Worker& worker) {
            const int failed = worker.info();
            if (failed != 0 && (first == 0 || failed < first)) first = failed;
        });
        return first;
    }

private:
    template <class... Borrowed>
    void join(int device, DriverContext context, int rows, const Borrowed&... borrowed) {
        const DeviceScope scope(device, context);
        each([&](const Worker& /*peer*/) { backend().reach(physical_device(device)); });
        for (const Worker& peer : workers_) backend().reach(physical_device(peer.queues.device()));
        workers_.emplace_back(size(), rows, borrowed...);
    }

    std::list<Worker> workers_;
};

}  // namespace
}  // namespace tephra::z::potrf
