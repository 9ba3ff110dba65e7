// Copies. The includer sets `prefix` and `type`. With no prefix the functions take the size of an
// element.

#include "runtime/api/copy.hpp"

//% set routes = {"set": "the host to a device", "get": "a device to the host", "copy": "one device array to another"}
//% set modes = {"": "Waits for the queue.", "_async": "Only enqueues."}
//% set size_parameter = "" if prefix else "magma_int_t elemSize, "
//% set size_argument = "" if prefix else "elemSize, "
//% set size = "sizeof(" ~ type ~ ")" if prefix else "elemSize"
//% for verb, route in routes.items()
//% for mode, waiting in modes.items()
//% set vector = "magma_" ~ prefix ~ verb ~ "vector" ~ mode
//% set matrix = "magma_" ~ prefix ~ verb ~ "matrix" ~ mode
//% set manner = ("Completion::enqueued" if mode else "Completion::finished") ~ (", ElementSize::implied" if prefix else ", ElementSize::given")
namespace tephra::z {

/// Copies n elements, incx apart, from $route$, incy apart. $waiting$
extern "C" void $vector$_internal(magma_int_t n, $size_parameter$const $type$* src,
                                  magma_int_t incx, $type$* dst, magma_int_t incy,
                                  magma_queue_t queue, const char* func, const char* file,
                                  int line) {
    copy_vector({{"$vector$", func, file, line}, $manner$}, n, $size$, src, incx, dst, incy, queue);
}

/// Copies an m x n matrix from $route$. $waiting$
extern "C" void $matrix$_internal(magma_int_t m, magma_int_t n, $size_parameter$const $type$* src,
                                  magma_int_t ldsrc, $type$* dst, magma_int_t lddst,
                                  magma_queue_t queue, const char* func, const char* file,
                                  int line) {
    copy_matrix({{"$matrix$", func, file, line}, $manner$}, m, n, $size$, src, ldsrc, dst, lddst,
                queue);
}

}  // namespace tephra::z

//% output public
#define $vector$(n, $size_argument$src, incx, dst, incy, queue) \
    $vector$_internal(n, $size_argument$src, incx, dst, incy, queue, TEPHRA_CALLER)
#define $matrix$(m, n, $size_argument$src, ldsrc, dst, lddst, queue) \
    $matrix$_internal(m, n, $size_argument$src, ldsrc, dst, lddst, queue, TEPHRA_CALLER)
//% output host
//% endfor
//% endfor
