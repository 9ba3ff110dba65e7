#include "runtime/api/copy.hpp"

#include "runtime/arguments.hpp"

namespace tephra {
namespace {

/// Checks the element size if it is the argument at `position`, and returns the source's position.
int check_element_size(const CopyCall& call, int position, int element_bytes) {
    if (call.element_size == ElementSize::implied) return position;
    require::at_least(position, "elemSize", element_bytes, 1);
    return position + 1;
}

void run(Copy copy, Completion completion, const Queue& queue) {
    if (copy.source_pitch == copy.run_bytes && copy.target_pitch == copy.run_bytes) {
        copy.run_bytes *= copy.runs;
        copy.runs = 1;
    }
    if (copy.run_bytes > 0 && copy.runs > 0) backend().copy(copy, queue.stream);
    if (completion == Completion::finished) finish(queue);
}

}  // namespace

void copy_vector(const CopyCall& call, int n, int element_bytes, const void* src, int incx,
                 void* dst, int incy, magma_queue_t queue) noexcept {
    guarded(call.call, queue, [&](Queue& q) {
        require::size(1, "n", n);
        const int source = check_element_size(call, 2, element_bytes);
        require::pointer(source, "src", src, n > 0);
        require::at_least(source + 1, "incx", incx, 1);
        require::pointer(source + 2, "dst", dst, n > 0);
        require::at_least(source + 3, "incy", incy, 1);

        const std::size_t bytes = element_bytes;
        run({dst, incy * bytes, src, incx * bytes, bytes, static_cast<std::size_t>(n)},
            call.completion, q);
    });
}

void copy_matrix(const CopyCall& call, int m, int n, int element_bytes, const void* src, int ldsrc,
                 void* dst, int lddst, magma_queue_t queue) noexcept {
    guarded(call.call, queue, [&](Queue& q) {
        require::size(1, "m", m);
        require::size(2, "n", n);
        const int source = check_element_size(call, 3, element_bytes);
        require::pointer(source, "src", src, m > 0 && n > 0);
        require::at_least(source + 1, "ldsrc", ldsrc, m);
        require::pointer(source + 2, "dst", dst, m > 0 && n > 0);
        require::at_least(source + 3, "lddst", lddst, m);

        const std::size_t bytes = element_bytes;
        run({dst, lddst * bytes, src, ldsrc * bytes, m * bytes, static_cast<std::size_t>(n)},
            call.completion, q);
    });
}

}  // namespace tephra
