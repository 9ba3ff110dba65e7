// What the entry points of BLAS routines have in common, whether they take one problem, arrays of
// pointers or strides.
#pragma once

#include "runtime/core/argument_list.hpp"
#include "runtime/queue.hpp"

namespace tephra {

/// Calls visit(part) for parts of a request that cuBLAS takes in one launch each. Left to itself it
/// may end with a part of one member, whose kernel rounds differently; so these are nearly equal.
template <class Request, class Visit, class... Operand>
void for_each_cublas_part(Request request, Visit visit, Operand Request::*... operands) {
    constexpr int most_members = 65535;
    int left = request.count;
    for (Index parts = ceil_div(left, most_members); parts > 0; --parts) {
        request.count = static_cast<int>(left / parts);
        visit(request);
        left -= request.count;
        if (left > 0) ((request.*operands = (request.*operands).after(request.count)), ...);
    }
}

/// Calls the host's BLAS for each member, by body(b), in its turn on the queue.
template <class Body>
void each_by_host_blas(int count, Operands operands, const Queue& queue, Body body) {
    const auto all = [=] {
        for (Index b = 0; b < count; ++b) body(b);
    };
    backend().run_on_host(all, operands, queue.stream);
}

}  // namespace tephra
