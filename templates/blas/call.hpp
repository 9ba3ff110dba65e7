// What the entry points of BLAS routines have in common, whether they take one problem, arrays of
// pointers or strides.
#pragma once

#include "runtime/arguments.hpp"
#include "runtime/core/starts.hpp"
#include "runtime/queue.hpp"
#include "tephra-support.h"

namespace tephra {

// Views have one type for what is read and what is written, so these drop const.

template <class T>
Starts<T> listed(const T* const* pointers) {
    return {const_cast<T* const*>(pointers)};
}

template <class T>
Starts<T> spaced(const T* first, int stride = 0) {
    return strided(const_cast<T*>(first), stride);
}

/// Without the first `members`.
template <class T>
Starts<T> after(Starts<T> starts, int members) {
    return starts.pointers != nullptr ? listed(starts.pointers + members)
                                      : spaced(starts[members], starts.stride);
}

/// Checks arguments one after another, since the forms of a routine have them in different places.
class ArgumentList {
public:
    ArgumentList(int first_position, bool has_strides)
        : position_(first_position), has_strides_(has_strides) {}

    /// The position of the next argument, which the caller checks or passes by.
    int next() { return position_++; }

    /// A matrix's pointer, leading dimension and stride.
    template <class T>
    void matrix(const char* name, Starts<T> starts, bool used, const char* ld_name, int ld,
                int rows) {
        require_given(name, starts, used);
        require::leading_dimension(next(), ld_name, ld, rows);
        if (has_strides_) next();
    }

    /// A vector's pointer, increment and stride.
    template <class T>
    void vector(const char* name, Starts<T> starts, bool used, const char* step_name, int step) {
        require_given(name, starts, used);
        if (const int position = next(); step == 0)
            throw Error(-position, std::string(step_name) + " is 0");
        if (has_strides_) next();
    }

    /// The argument that follows the output, whose members must not overlap.
    void batch_count(int count, Index rows = 0, Index cols = 0, Index ld = 0, Index stride = 0) {
        if (has_strides_ && tephra_members_overlap({rows, cols, ld, stride, count}) != 0) {
            throw Error(1 - position_, "the output's stride is " + std::to_string(stride) +
                                           ", so that its members overlap");
        }
        require::size(next(), "batchCount", count);
    }

private:
    template <class T>
    void require_given(const char* name, Starts<T> starts, bool used) {
        require::pointer(next(), name, nullptr, used && !starts.given());
    }

    int position_;
    bool has_strides_;
};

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
        if (left > 0) ((request.*operands = after(request.*operands, request.count)), ...);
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
