// The handles of the library's own products. No user ever holds one, so their modes are as made.
// cuBLAS repeats its bits only if streams that run at once share no handle.

#include "runtime/cuda/blas.hpp"

#include <algorithm>
#include <list>

#include "runtime/core/environment.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/last_use.hpp"

namespace tephra::cuda {
namespace {

/// Making a handle takes long and destroying one waits for the device, so a context keeps its own.
class Handles {
public:
    std::shared_ptr<cublasContext> lend(const Queue& queue) {
        Entry& entry = take(queue.stream);
        const auto give_back = [this, &entry, device = queue.device, context = queue.context,
                                stream = queue.stream](cublasHandle_t /*handle*/) {
            clean_up("cuBLAS handle", [&] {
                const DeviceScope scope(device, context);
                const std::scoped_lock lock(mutex_);
                entry.lent = false;
                if (!backend().is_capturing(stream)) entry.last_use.mark(stream);
            });
        };
        std::shared_ptr<cublasContext> handle(entry.handle, give_back);
        check(cublasSetStream(entry.handle, queue.stream));
        return handle;
    }

private:
    struct Entry {
        explicit Entry(cublasHandle_t handle) : handle(handle) {}

        cublasHandle_t handle;
        bool lent = false;
        LastUse last_use;
    };

    /// Each has tens of MiB on the device. Beyond so many, streams take turns.
    static constexpr std::size_t most_made = 16;

    Entry& take(Stream stream) {
        const std::scoped_lock lock(mutex_);
        const auto entry = choose(stream);
        if (!backend().is_capturing(stream)) entry->last_use.precede(stream);
        entry->lent = true;
        entries_.splice(entries_.end(), entries_, entry);
        return *entry;
    }

    /// One that the stream need not wait for, or a new one, or the one that was lent longest ago.
    std::list<Entry>::iterator choose(Stream stream) {
        const auto find = [&](auto suits) {
            return std::ranges::find_if(
                entries_, [&](const Entry& entry) { return !entry.lent && suits(entry.last_use); });
        };
        auto entry = find([&](const LastUse& use) { return use.is_on(stream); });
        if (entry == entries_.end()) entry = find(std::mem_fn(&LastUse::is_over));
        if (entry != entries_.end()) return entry;

        const auto oldest = find([](const LastUse& /*use*/) { return true; });
        if (oldest != entries_.end() && entries_.size() >= most_made) return oldest;
        try {
            return entries_.emplace(entries_.end(), make_blas_handle());
        } catch (const Error&) {
            if (oldest == entries_.end()) throw;
            return oldest;
        }
    }

    std::mutex mutex_;
    std::list<Entry> entries_;
};

}  // namespace

void check(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_UNKNOWN,
                std::string("cuBLAS says: ") + cublasGetStatusString(status));
}

/// CUDA has started by now, so a handle that does not has run out of memory.
cublasHandle_t make_blas_handle() {
    cublasHandle_t handle = nullptr;
    const cublasStatus_t status = cublasCreate(&handle);
    check(status == CUBLAS_STATUS_NOT_INITIALIZED ? CUBLAS_STATUS_ALLOC_FAILED : status);
    return handle;
}

cublasHandle_t blas_handle(const Queue& queue, Entries entries) {
    if (!queue.cublas) queue.cublas = of_context<Handles>().lend(queue);

    // That variable makes every other mode round floats to TF32. This one can be much slower.
    static const bool overridden = environment::word("NVIDIA_TF32_OVERRIDE").value_or("0") != "0";
    if (overridden) {
        check(cublasSetMathMode(queue.cublas.get(), entries == Entries::floats
                                                        ? CUBLAS_PEDANTIC_MATH
                                                        : CUBLAS_DEFAULT_MATH));
    }
    return queue.cublas.get();
}

}  // namespace tephra::cuda
