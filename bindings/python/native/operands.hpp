// Brings a request's arrays into the forms that the C routines take.
#pragma once

#include <cstdint>
#include <optional>

#include "bindings/python/native/actions.hpp"
#include "bindings/python/native/request.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/core/stripes.hpp"

namespace tephra::python {

/// For the code that a C routine returns. That has reported the cause.
inline void require_success(int code) {
    if (code != MAGMA_SUCCESS) throw Error(code, "a step failed");
}

inline int as_int(Index size) {
    if (size > INT_MAX)
        throw Error(MAGMA_ERR_ILLEGAL_VALUE, "a size is above the limit of 2147483647");
    return static_cast<int>(size);
}

/// The array's last two axes. Those of ints are pivots, which have only one.
template <class T>
Matrices<T> first_matrix(const Array& array) {
    if (reinterpret_cast<std::uintptr_t>(array.data) % alignof(T) != 0)
        throw Error(MAGMA_ERR_ILLEGAL_VALUE, "an array's address is no multiple of its item size");
    if (array.data == nullptr && std::ranges::count(array.shape, 0) == 0)
        throw Error(MAGMA_ERR_ILLEGAL_VALUE, "an array has no memory");
    auto* const data = static_cast<T*>(array.data);
    if constexpr (std::is_same_v<T, int>) {
        return {data, as_int(array.shape.back()), 1, array.strides.back(), 0};
    } else {
        const auto shape = array.shape.last<2>();
        const auto strides = array.strides.last<2>();
        return {data, as_int(shape[0]), as_int(shape[1]), strides[0], strides[1]};
    }
}

/// The array, broadcast to a batch's shape.
template <class T>
Stack<T> stack_of(const Array& array, std::span<const Index> batch) {
    Stack<T> stack{first_matrix<T>(array)};
    if (stack.first.empty()) return stack;
    auto own = std::ssize(array.shape) - (std::is_same_v<T, int> ? 1 : 2);
    for (auto size = batch.rbegin(); size != batch.rend(); ++size) {
        const bool varies = --own >= 0 && array.shape[own] > 1;
        stack.axes.prepend(static_cast<int>(*size), varies ? array.strides[own] : 0);
    }
    return stack;
}

/// For a stack with one axis at most, as every result is.
template <class T>
Matrices<T> evenly_spaced(const Stack<T>& stack) {
    Matrices<T> matrices = stack.first;
    matrices.member_step = stack.axes.steps[0];
    return matrices;
}

/// Nothing if they are stored neither by columns nor by rows.
template <class T>
std::optional<tephra_layout_t> find_layout(const Matrices<T>& A) {
    const auto leading = [](const Matrices<T>& X) -> std::optional<int> {
        if (X.empty()) return greater(X.rows, 1);
        if (X.rows > 1 && X.row_step != 1) return std::nullopt;
        if (X.cols == 1) return X.rows;
        if (X.column_step < X.rows || X.column_step > INT_MAX) return std::nullopt;
        return static_cast<int>(X.column_step);
    };
    if (const auto ld = leading(A)) return {{MagmaColMajor, *ld, A.member_step}};
    if (const auto ld = leading(A.transpose())) return {{MagmaRowMajor, *ld, A.member_step}};
    return std::nullopt;
}

template <class T>
tephra_layout_t layout_of(const Matrices<T>& A) {
    if (const auto layout = find_layout(A)) return *layout;
    throw Error(MAGMA_ERR_UNEXPECTED, "a result is stored neither by columns nor by rows");
}

/// Neighbouring threads write neighbours.
template <class T>
void gather(const Stack<T>& source, const Matrices<T>& target, int count, const Queue& queue) {
    const Gather<T> action = target.by_rows() ? Gather<T>{source.transpose(), target.transpose()}
                                              : Gather<T>{source, target};
    for_each_stripe({action.target.rows, action.target.cols, count}, action, queue);
}

/// Matrices in scratch memory, by columns.
template <class T>
class Temporary {
public:
    Temporary(Extents extents, const Queue& queue)
        : memory_(std::max<Index>(Index{extents.rows} * extents.cols * extents.count, 1), queue),
          matrices_(Matrices<T>::by_columns(memory_.data(), extents.rows, extents.cols)) {
        if (extents.count == 1) matrices_.member_step = 0;  // so that it can serve a whole batch
    }

    const Matrices<T>& operator*() const { return matrices_; }
    const Matrices<T>* operator->() const { return &matrices_; }

private:
    Scratch<T> memory_;
    Matrices<T> matrices_;
};

/// An input where it lies, or a copy if no tephra_layout_t describes it.
template <class T>
class Input {
public:
    Input(const Stack<T>& stack, int count, const Queue& queue) : matrices_(evenly_spaced(stack)) {
        if (stack.axes.rank <= 1 && find_layout(matrices_)) return;
        const int distinct = stack.axes.are_shared() ? 1 : count;
        matrices_ = *copy_.emplace(Extents{matrices_.rows, matrices_.cols, distinct}, queue);
        gather(stack, matrices_, distinct, queue);
    }

    const Matrices<T>& operator*() const { return matrices_; }
    const Matrices<T>* operator->() const { return &matrices_; }

private:
    Matrices<T> matrices_;
    std::optional<Temporary<T>> copy_;
};

/// The request's info, or scratch memory for a routine that must write one.
class Info {
public:
    Info(const Request& request, const Queue& queue) : data_(request.info) {
        if (data_ == nullptr) data_ = scratch_.emplace(request.count(), queue).data();
    }

    [[nodiscard]] int* data() const { return data_; }

private:
    int* data_;
    std::optional<Scratch<int>> scratch_;
};

/// Calls multiply(parts) for the signs and the logarithms of det or slogdet, and completes det.
template <class T, class Multiply>
void take_determinants(const Request& request, const Queue& queue, Multiply multiply) {
    using Real = RealOf<T>;
    auto* const signs = static_cast<T*>(request.results[0].data);
    if (request.operation == Operation::slogdet)
        return multiply(Determinants<T>{signs, static_cast<Real*>(request.results[1].data)});
    const Scratch<Real> logarithms(request.count(), queue);
    const Determinants<T> parts{signs, logarithms.data()};
    multiply(parts);
    for_each_stripe({1, 1, request.count()}, Exponentiate<T>{parts}, queue);
}

}  // namespace tephra::python
