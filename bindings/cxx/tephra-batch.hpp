// Views of device memory: a batch whose members lie a stride apart, and an array that goes with it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include "tephra-resources.hpp"

TEPHRA_BEGIN_NAMESPACE

/// `count` matrices. Entry (i, j) of member b is data[b * stride + j * ld + i], or with
/// MagmaRowMajor data[b * stride + i * ld + j]. It owns nothing. An operand that is only read may
/// have a const T, and a stride of 0.
template <class T>
struct Batch {
    using Entry = std::remove_const_t<T>;
    using Storage = std::conditional_t<std::is_const_v<T>, const Buffer<Entry>, Buffer<Entry>>;

    T* data;
    int rows;
    int cols;
    int count;
    int ld;
    std::ptrdiff_t stride;
    magma_order_t order;

    Batch(T* first, int m, int n, int members, int leading, std::ptrdiff_t apart,
          magma_order_t major = MagmaColMajor)
        : data(first), rows(m), cols(n), count(members), ld(leading), stride(apart), order(major) {}

    /// End to end, with no padding.
    Batch(T* first, int m, int n, int members, magma_order_t major = MagmaColMajor)
        : Batch(first, m, n, members, std::max(major == MagmaRowMajor ? n : m, 1),
                std::ptrdiff_t{m} * n, major) {}

    /// The same, and throws if the buffer is too short.
    Batch(Storage& buffer, int m, int n, int members, magma_order_t major = MagmaColMajor)
        : Batch(buffer.data(), m, n, members, major) {
        detail::require(fits_in(buffer.size()), "Batch",
                        "the buffer has fewer than rows * cols * count elements");
    }

    /// It would be freed before the view is used.
    Batch(const Buffer<Entry>&& temporary, int, int, int, magma_order_t = MagmaColMajor) = delete;

    template <class Mutable, detail::If<const Mutable, T> = 0>
    Batch(const Batch<Mutable>& other)
        : Batch(other.data, other.rows, other.cols, other.count, other.ld, other.stride,
                other.order) {}

    [[nodiscard]] bool by_rows() const { return order == MagmaRowMajor; }
    [[nodiscard]] tephra_layout_t layout() const { return {order, ld, stride}; }

    /// The transposes, in the same memory.
    [[nodiscard]] Batch transposed() const {
        return {data, cols, rows, count, ld, stride, by_rows() ? MagmaColMajor : MagmaRowMajor};
    }

    /// The m x n block at (i, j) of each member, counting from 0.
    [[nodiscard]] Batch block(int i, int j, int m, int n) const {
        detail::require(std::min({i, j, m, n}) >= 0 && m <= rows - i && n <= cols - j, "block",
                        "it is not within the matrix");
        const bool is_empty = m == 0 || n == 0 || count <= 0;
        const std::ptrdiff_t offset =
            by_rows() ? j + std::ptrdiff_t{i} * ld : i + std::ptrdiff_t{j} * ld;
        return {is_empty ? data : data + offset, m, n, count, ld, stride, order};
    }

    /// This batch of one matrix, as an input that serves so many members.
    [[nodiscard]] Batch<const T> broadcast(int members) const {
        detail::require(count == 1, "broadcast", "the batch is not of one matrix");
        return {data, rows, cols, members, ld, 0, order};
    }

    /// Whether `count` strides are no more than this.
    [[nodiscard]] bool fits_in(std::size_t size) const {
        return count <= 0 || stride <= 0 ||
               static_cast<std::size_t>(stride) <= size / static_cast<std::size_t>(count);
    }
};

template <class T>
Batch(Buffer<T>&, int, int, int, magma_order_t = MagmaColMajor) -> Batch<T>;
template <class T>
Batch(const Buffer<T>&, int, int, int, magma_order_t = MagmaColMajor) -> Batch<const T>;

/// Pivots, taus, eigenvalues, `info` and the like for a batch, end to end. A Buffer is checked for
/// its length, and a pointer is trusted.
template <class T>
class Array {
public:
    Array(T* data) : data_(data) {}
    Array(typename Batch<T>::Storage& buffer) : data_(buffer.data()), size_(buffer.size()) {}
    Array(const Buffer<std::remove_const_t<T>>&& temporary) = delete;

    /// As `count` columns.
    [[nodiscard]] Batch<T> columns(int length, int count, const char* routine,
                                   const char* if_short) const {
        const Batch<T> batch(data_, length, 1, count);
        detail::require(batch.fits_in(size_), routine, if_short);
        return batch;
    }

private:
    T* data_;
    std::size_t size_ = std::numeric_limits<std::size_t>::max();
};

namespace detail {

/// A batch's array of pointers, for the work that is enqueued while this object lives.
template <class T>
class Pointers {
    using Entry = std::remove_const_t<T>;

public:
    Pointers(const Batch<T>& batch, magma_queue_t queue) : queue_(queue) {
        const auto bytes = batch.stride * static_cast<std::ptrdiff_t>(sizeof(T));
        const int count = std::max(batch.count, 0);  // the routine reports a negative one
        checked([&] { return tephra_make_pointers(&array_, batch.data, bytes, count, queue); });
    }
    ~Pointers() { tephra_free_scratch(static_cast<void*>(array_), queue_); }
    Pointers(const Pointers&) = delete;
    Pointers& operator=(const Pointers&) = delete;

    /// MAGMA's API has no const on most operands that it only reads.
    operator Entry**() const { return reinterpret_cast<Entry**>(array_); }

private:
    void** array_ = nullptr;
    magma_queue_t queue_;
};

}  // namespace detail

TEPHRA_END_NAMESPACE
