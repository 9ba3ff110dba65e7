// Where the C API meets CUDA's own types: borrowed streams, and the handles of vendor libraries.

#include <dlfcn.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "runtime/arguments.hpp"
#include "runtime/core/devices.hpp"
#include "runtime/cuda/blas.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/queue.hpp"

// Null unless the program links cuSPARSE, which Tephra never does.
#pragma weak cusparseCreate
#pragma weak cusparseSetStream
#pragma weak cusparseSetPointerMode

namespace tephra {
namespace {

struct Cublas {
    using Handle = cublasHandle_t;

    static void check(cublasStatus_t status) { cuda::check(status); }

    static Handle create() { return cuda::make_blas_handle(); }

    /// Setting a stream, even the same one, drops a workspace that the user gave the handle.
    static void bind(Handle handle, Stream stream) {
        Stream bound = nullptr;
        check(cublasGetStream(handle, &bound));
        if (bound != stream) check(cublasSetStream(handle, stream));
    }

    static void reset_modes(Handle handle) {
        check(cublasSetStream(handle, nullptr));  // and with it the workspace
        check(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
        check(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
        check(cublasSetAtomicsMode(handle, CUBLAS_ATOMICS_NOT_ALLOWED));
        check(cublasSetSmCountTarget(handle, 0));
#if CUBLAS_VERSION >= 120900
        check(cublasSetEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_DEFAULT));
#endif
#if CUBLAS_VERSION >= 130100
        check(cublasSetEmulationSpecialValuesSupport(
            handle, CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_DEFAULT));
        check(cublasSetFixedPointEmulationMantissaControl(handle,
                                                          CUDA_EMULATION_MANTISSA_CONTROL_DYNAMIC));
        check(cublasSetFixedPointEmulationMaxMantissaBitCount(handle, 0));
        check(cublasSetFixedPointEmulationMantissaBitOffset(handle, 0));
        check(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, nullptr));
#endif
    }
};

struct Cusparse {
    using Handle = cusparseHandle_t;

    static void check(cusparseStatus_t status) {
        if (status == CUSPARSE_STATUS_SUCCESS) return;
        throw Error(MAGMA_ERR_UNKNOWN, "cuSPARSE gave status " + std::to_string(status));
    }

    /// From the cuSPARSE that the program has linked, or else opened; null if it has neither.
    template <class Function>
    static Function* find(Function* linked, const char* name) {
        if (linked != nullptr) return linked;
        const std::string file = "libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR);
        const std::unique_ptr<void, int (*)(void*)> library(
            dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
        return library ? reinterpret_cast<Function*>(dlsym(library.get(), name)) : nullptr;
    }

    static Handle create() {
        auto* const make = find(cusparseCreate, "cusparseCreate");
        if (make == nullptr)
            throw Error(MAGMA_ERR_NOT_SUPPORTED, "the program has not loaded cuSPARSE");
        Handle handle = nullptr;
        check(make(&handle));
        return handle;
    }

    /// A handle from a copy of cuSPARSE that we cannot see stays on the stream that it has.
    static void bind(Handle handle, Stream stream) {
        if (auto* const set = find(cusparseSetStream, "cusparseSetStream"))
            check(set(handle, stream));
    }

    static void reset_modes(Handle handle) {
        if (auto* const set = find(cusparseSetPointerMode, "cusparseSetPointerMode"))
            check(set(handle, CUSPARSE_POINTER_MODE_HOST));
    }
};

/// The handles that users ask their queues for. Making one takes long and destroying one waits for
/// the device, so a context keeps its own.
template <class Library>
class HandlePool {
    using Handle = Library::Handle;
    using Object = std::remove_pointer_t<Handle>;

public:
    std::shared_ptr<Object> lend(const Queue& queue) {
        const auto entry = take(queue);
        std::shared_ptr<Object> handle(entry->handle, [this, entry](Handle /*handle*/) {
            const std::scoped_lock lock(mutex_);
            idle_.splice(idle_.end(), lent_, entry);
        });
        Library::reset_modes(handle.get());
        Library::bind(handle.get(), queue.stream);
        return handle;
    }

    static std::shared_ptr<Object> borrow(Handle handle, Stream stream) {
        if (handle == nullptr) return nullptr;
        Library::bind(handle, stream);
        return {std::shared_ptr<void>(), handle};
    }

private:
    struct Entry {
        Handle handle = nullptr;

        /// A borrowed stream is not waited for, so its work may still be using an idle handle.
        std::optional<Stream> busy_on;
    };

    /// A program that makes a stream for each call must not get a handle for each. So of this many
    /// idle ones, the oldest is taken to be finished.
    static constexpr std::size_t most_idle = 16;

    std::list<Entry>::iterator take(const Queue& queue) {
        const std::scoped_lock lock(mutex_);
        auto entry = std::ranges::find_if(idle_, [&](const Entry& idle) {
            return idle.busy_on.value_or(queue.stream) == queue.stream;
        });
        if (entry == idle_.end()) {
            if (idle_.size() < most_idle) idle_.push_front({Library::create(), std::nullopt});
            entry = idle_.begin();
        }
        entry->busy_on = queue.owns_stream ? std::nullopt : std::optional(queue.stream);
        lent_.splice(lent_.end(), idle_, entry);
        return entry;
    }

    std::mutex mutex_;
    std::list<Entry> idle_;
    std::list<Entry> lent_;
};

void require_cuda() {
    if (cuda::in_use()) return;
    throw Error(MAGMA_ERR_NOT_SUPPORTED, std::string("the back end in use is ") + backend().name());
}

template <class Library, class Slot>
auto handle_of(const char* routine, magma_queue_t queue, Slot Queue::* slot) {
    return guarded_value({routine}, typename Library::Handle{}, [&] {
        require::pointer(1, "queue", queue);
        const DeviceScope scope(queue->device, queue->context);
        require_cuda();
        if (!(queue->*slot)) queue->*slot = cuda::of_context<HandlePool<Library>>().lend(*queue);
        return (queue->*slot).get();
    });
}

}  // namespace

}  // namespace tephra

using namespace tephra;

void magma_queue_create_from_cuda_internal(magma_device_t device, cudaStream_t stream,
                                           cublasHandle_t cublas, cusparseHandle_t cusparse,
                                           magma_queue_t* queue_ptr, const char* func,
                                           const char* file, int line) {
    guarded({"magma_queue_create_from_cuda", func, file, line}, [&] {
        auto queue = start_queue(device, queue_ptr, 5);
        if (device == TEPHRA_CPU_DEVICE) throw Error(-1, "the CPU has no CUDA streams");
        if (stream != nullptr || cublas != nullptr || cusparse != nullptr) require_cuda();
        queue->stream = stream;
        queue->context = backend().context_of(stream);
        const DeviceScope scope(device, queue->context);
        if (current_device() != device) throw Error(-2, "stream is on another device");
        backend().prepare_device();
        queue->cublas = HandlePool<Cublas>::borrow(cublas, stream);
        queue->cusparse = HandlePool<Cusparse>::borrow(cusparse, stream);
        *queue_ptr = queue.release();
    });
}

cudaStream_t magma_queue_get_cuda_stream(magma_queue_t queue) {
    return queue != nullptr ? queue->stream : nullptr;
}

cublasHandle_t magma_queue_get_cublas_handle(magma_queue_t queue) {
    return handle_of<Cublas>(__func__, queue, &Queue::cublas);
}

cusparseHandle_t magma_queue_get_cusparse_handle(magma_queue_t queue) {
    return handle_of<Cusparse>(__func__, queue, &Queue::cusparse);
}
