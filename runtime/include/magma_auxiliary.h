/* The runtime: devices, queues, events, memory, errors and timers.
 *
 * A function that can fail reports the failure to the error handler, and returns its code if it
 * returns anything. Wherever a queue is taken, NULL means the current device's default stream. */
#ifndef MAGMA_AUXILIARY_H
#define MAGMA_AUXILIARY_H

#include "magma_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The last three arguments of each function named _internal, which its macro supplies. An error
 * message names this place in the caller's code. */
#define TEPHRA_CALLER __func__, __FILE__, __LINE__

/* ---- The library ---- */

/* Optional: every function works without it. Checks the TEPHRA_ environment variables. */
magma_int_t magma_init(void);

/* MAGMA_ERR_NOT_INITIALIZED if it outnumbers the calls of magma_init. */
magma_int_t magma_finalize(void);

/* The MAGMA release that Tephra stands in for. Writes nothing if any pointer is NULL. */
void magma_version(magma_int_t* major, magma_int_t* minor, magma_int_t* micro);

/* Writes versions, precisions and devices to stdout. */
void magma_print_environment(void);

/* "cuda" or "cpu"; "" if the GPU cannot be used, or TEPHRA_DEVICE asks for what is not there. */
const char* tephra_backend_name(void);

/* ---- Errors ---- */

/* `code` is what the routine returns or would return, and `message` a whole line with no newline.
 * A handler runs on the thread that made the failing call, or that waited for its work. */
typedef void (*tephra_error_handler_t)(const char* routine, magma_int_t code, const char* message,
                                       void* context);

/* Replaces the handler for all threads. NULL restores the default, which writes to stderr. */
void tephra_set_error_handler(tephra_error_handler_t handler, void* context);

/* Calls the handler. `info` is the code negated: 4 for argument 4, 113 for -113. */
void magma_xerbla(const char* name, magma_int_t info);

/* A static description of any code. */
const char* magma_strerror(magma_int_t error);

/* ---- Devices ---- */

/* $MAGMA_NUM_GPUS, at most the number of devices and MagmaMaxGPUs; 1 if it is unset. */
magma_int_t magma_num_gpus(void);

/* Stores the first `size` device numbers at most, and how many it stored. */
void magma_getdevices(magma_device_t* devices, magma_int_t size, magma_int_t* num_dev);

/* Each thread has its own current device. */
void magma_getdevice(magma_device_t* dev);
void magma_setdevice(magma_device_t dev);

/* Of the current device. The architecture is 900 for compute capability 9.0 and 0 for the CPU,
 * whose multiprocessors are its hardware threads. */
const char* tephra_getdevice_name(void);
magma_int_t magma_getdevice_arch(void);
magma_int_t magma_getdevice_multiprocessor_count(void);

/* ---- Queues ---- */

/* A device for magma_queue_create alone. Its queues work on host memory, with the cpu back end,
 * beside those of any GPU. Their work is done when a call returns, and they start no GPU. */
#define TEPHRA_CPU_DEVICE (-2)

/* A queue on a new stream, ordered with the default stream. Leaves a numbered `device` current. */
#define magma_queue_create(device, queue_ptr) \
    magma_queue_create_internal(device, queue_ptr, TEPHRA_CALLER)
void magma_queue_create_internal(magma_device_t device, magma_queue_t* queue_ptr, const char* func,
                                 const char* file, int line);

/* Waits for a stream that the queue made, unless that is being captured in a graph. Work on the
 * caller's stream goes on. NULL is allowed. */
#define magma_queue_destroy(queue) magma_queue_destroy_internal(queue, TEPHRA_CALLER)
void magma_queue_destroy_internal(magma_queue_t queue, const char* func, const char* file,
                                  int line);

/* Waits, and reports what only the device could see to be bad in the work so far, such as a pivot.
 */
#define magma_queue_sync(queue) magma_queue_sync_internal(queue, TEPHRA_CALLER)
void magma_queue_sync_internal(magma_queue_t queue, const char* func, const char* file, int line);

magma_int_t magma_queue_get_device(magma_queue_t queue);

#ifdef MAGMA_HAVE_CUDA
/* A queue on the caller's stream, to which the handles are bound. Each of the three may be NULL.
 * Leaves `device` current. Its work runs in the stream's own context, which may be a green one. */
#define magma_queue_create_from_cuda(device, stream, cublas, cusparse, queue_ptr)      \
    magma_queue_create_from_cuda_internal(device, stream, cublas, cusparse, queue_ptr, \
                                          TEPHRA_CALLER)
void magma_queue_create_from_cuda_internal(magma_device_t device, cudaStream_t stream,
                                           cublasHandle_t cublas, cusparseHandle_t cusparse,
                                           magma_queue_t* queue_ptr, const char* func,
                                           const char* file, int line);

/* Handles need a queue that is not NULL. One that the queue was not given is made on first use, and
 * stays the queue's. Tephra does not link cuSPARSE, so making that one needs a program that has
 * loaded it. */
cudaStream_t magma_queue_get_cuda_stream(magma_queue_t queue);
cublasHandle_t magma_queue_get_cublas_handle(magma_queue_t queue);
cusparseHandle_t magma_queue_get_cusparse_handle(magma_queue_t queue);
#endif

/* ---- Events ---- */

/* An event belongs to the device that is current when it is made. */
void magma_event_create(magma_event_t* event);
void magma_event_create_untimed(magma_event_t* event);
void magma_event_destroy(magma_event_t event); /* NULL is allowed */
void magma_event_record(magma_event_t event, magma_queue_t queue);
void magma_event_sync(magma_event_t event);
void magma_queue_wait_event(magma_queue_t queue, magma_event_t event);

/* ---- Memory ---- */

/* Zero bytes give a pointer that is not NULL; failure gives NULL. Each precision has typed forms,
 * such as magma_dmalloc, that count elements. */
magma_int_t magma_malloc(magma_ptr* ptr, size_t bytes);
magma_int_t magma_malloc_pinned(void** ptr, size_t bytes);
magma_int_t magma_malloc_cpu(void** ptr, size_t bytes); /* aligned to 64 bytes */

/* NULL is allowed. */
#define magma_free(ptr) magma_free_internal(ptr, TEPHRA_CALLER)
magma_int_t magma_free_internal(magma_ptr ptr, const char* func, const char* file, int line);
#define magma_free_pinned(ptr) magma_free_pinned_internal(ptr, TEPHRA_CALLER)
magma_int_t magma_free_pinned_internal(void* ptr, const char* func, const char* file, int line);
magma_int_t magma_free_cpu(void* ptr);

/* Sets `count` bytes of device memory. */
magma_int_t magma_memset(void* ptr, int value, size_t count);
magma_int_t magma_memset_async(void* ptr, int value, size_t count, magma_queue_t queue);

/* Free bytes on the queue's device; free and total bytes on the current one. */
size_t magma_mem_size(magma_queue_t queue);
magma_int_t magma_mem_info(size_t* freeMem, size_t* totalMem);

/* 1 for device memory, 0 for host memory, -1 if it cannot be told. */
magma_int_t magma_is_devptr(const void* ptr);

/* ---- Host threads ---- */

/* Those of MKL or OpenBLAS, whichever is linked; else OpenMP's. A setter ignores values below 1. */
magma_int_t magma_get_lapack_numthreads(void);
void magma_set_lapack_numthreads(magma_int_t numthreads);

/* OpenMP's, which the cpu back end spreads a batch over. */
magma_int_t magma_get_omp_numthreads(void);
void magma_set_omp_numthreads(magma_int_t numthreads);

/* $MAGMA_NUM_THREADS, else OpenMP's; from 1 to the number of hardware threads. */
magma_int_t magma_get_parallel_numthreads(void);

/* ---- Timers ---- */

/* Seconds on a clock that never goes back; the second waits for the queue first. */
double magma_wtime(void);
double magma_sync_wtime(magma_queue_t queue);

/* ---- Indices ---- */

/* Turns n LAPACK pivots on the host into a 0-based gather: row i after the swaps is row
 * newipiv[i] before them. Any trans but MagmaNoTrans gives the inverse. */
void magma_swp2pswp(magma_trans_t trans, magma_int_t n, magma_int_t* ipiv, magma_int_t* newipiv);

/* With blocks of nb indices dealt in turn to ngpu devices, the global range [j0, j1) is the local
 * range [*dj0, *dj1) on device dev. */
void magma_indices_1D_bcyclic(magma_int_t nb, magma_int_t ngpu, magma_int_t dev, magma_int_t j0,
                              magma_int_t j1, magma_int_t* dj0, magma_int_t* dj1);

#ifdef __cplusplus
}
#endif

#endif
