// Where the C API meets CUDA's own types: borrowed streams, and the handles of vendor libraries.

#include <map>
#include <mutex>
#include <vector>

#include "runtime/arguments.hpp"
#include "runtime/cuda/blas.hpp"
#include "runtime/devices.hpp"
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

    /// CUDA has started by now, so a handle that does not has run out of memory.
    static void create(Handle* handle) {
        const cublasStatus_t status = cublasCreate(handle);
        check(status == CUBLAS_STATUS_NOT_INITIALIZED ? CUBLAS_STATUS_ALLOC_FAILED : status);
    }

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
    }
};

struct Cusparse {
    using Handle = cusparseHandle_t;

    static void check(cusparseStatus_t status) {
        if (status == CUSPARSE_STATUS_SUCCESS) return;
        cudaGetLastError();
        throw Error(MAGMA_ERR_UNKNOWN, "cuSPARSE gave status " + std::to_string(status));
    }

    static void require_linked() {
        if (cusparseCreate != nullptr && cusparseSetStream != nullptr) return;
        throw Error(MAGMA_ERR_NOT_SUPPORTED, "the program is not linked with cuSPARSE");
    }

    static void create(Handle* handle) {
        require_linked();
        check(cusparseCreate(handle));
    }

    static void bind(Handle handle, Stream stream) {
        require_linked();
        check(cusparseSetStream(handle, stream));
    }

    static void reset_modes(Handle handle) {
        if (cusparseSetPointerMode != nullptr)
            check(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_HOST));
    }
};

/// Making a handle takes milliseconds and destroying one synchronises the device, so queues take
/// theirs from here and give them back.
template <class Library>
class HandlePool {
    using Handle = Library::Handle;
    using Object = std::remove_pointer_t<Handle>;

public:
    static std::shared_ptr<Object> lend(const Queue& queue) {
        static HandlePool& pool = *new HandlePool;
        const DeviceScope scope(queue.device);
        const int device = physical_device(queue.device);
        std::shared_ptr<Object> handle(pool.take(device),
                                       [device](Handle used) { pool.give(device, used); });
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
    struct Shelf {
        std::vector<Handle> idle;
        std::size_t made = 0;
    };

    Handle take(int device) {
        const std::scoped_lock lock(mutex_);
        Shelf& shelf = shelves_[device];
        Handle handle = nullptr;
        if (shelf.idle.empty()) {
            shelf.idle.reserve(++shelf.made);  // so that giving back cannot fail
            Library::create(&handle);
        } else {
            handle = shelf.idle.back();
            shelf.idle.pop_back();
        }
        return handle;
    }

    void give(int device, Handle handle) {
        const std::scoped_lock lock(mutex_);
        shelves_[device].idle.push_back(handle);
    }

    std::mutex mutex_;
    std::map<int, Shelf> shelves_;
};

void require_cuda() {
    if (cuda::in_use()) return;
    throw Error(MAGMA_ERR_NOT_SUPPORTED, std::string("the back end in use is ") + backend().name());
}

template <class Library, class Slot>
auto handle_of(const char* routine, magma_queue_t queue, Slot Queue::* slot) {
    return guarded_value({routine}, typename Library::Handle{}, [&] {
        require::pointer(1, "queue", queue);
        require_cuda();
        if (!(queue->*slot)) queue->*slot = HandlePool<Library>::lend(*queue);
        return (queue->*slot).get();
    });
}

}  // namespace

void cuda::check(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    cudaGetLastError();
    throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_UNKNOWN,
                std::string("cuBLAS says: ") + cublasGetStatusString(status));
}

cublasHandle_t cuda::blas_handle(const Queue& queue) {
    if (!queue.cublas) queue.cublas = HandlePool<Cublas>::lend(queue);
    return queue.cublas.get();
}

}  // namespace tephra

using namespace tephra;

void magma_queue_create_from_cuda_internal(magma_device_t device, cudaStream_t stream,
                                           cublasHandle_t cublas, cusparseHandle_t cusparse,
                                           magma_queue_t* queue_ptr, const char* func,
                                           const char* file, int line) {
    guarded({"magma_queue_create_from_cuda", func, file, line}, [&] {
        auto queue = start_queue(device, queue_ptr, 5);
        if (stream != nullptr || cublas != nullptr || cusparse != nullptr) require_cuda();
        queue->stream = stream;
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

cublasOperation_t cublas_trans_const(magma_trans_t constant) {
    if (constant == MagmaNoTrans) return CUBLAS_OP_N;
    return constant == MagmaTrans ? CUBLAS_OP_T : CUBLAS_OP_C;
}

cublasFillMode_t cublas_uplo_const(magma_uplo_t constant) {
    if (constant == MagmaUpper) return CUBLAS_FILL_MODE_UPPER;
    return constant == MagmaLower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_FULL;
}

cublasDiagType_t cublas_diag_const(magma_diag_t constant) {
    return constant == MagmaUnit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

cublasSideMode_t cublas_side_const(magma_side_t constant) {
    return constant == MagmaLeft ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}
