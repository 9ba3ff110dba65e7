// Brings lists of matrices into the form that the variable-size routines take.
#pragma once

#include <cstring>
#include <numeric>
#include <vector>

#include "bindings/python/native/list_actions.hpp"
#include "bindings/python/native/operands.hpp"

namespace tephra::python {

template <class T>
using List = std::vector<Matrices<T>>;

/// Operand number `operand` among a request's inputs or results.
template <class T>
List<T> list_of(std::span<const Array> arrays, std::size_t operand, std::size_t count) {
    List<T> list;
    for (const Array& array : arrays.subspan(operand * count, count))
        list.push_back(first_matrix<T>(array));
    return list;
}

/// A device array that starts with the host's values.
template <class T>
class Uploaded {
public:
    Uploaded(const std::vector<T>& values, const Queue& queue) : memory_(values.size(), queue) {
        const Index words = std::ssize(values) * Index{sizeof(T)} / Index{sizeof(int)};
        const auto* const bytes = reinterpret_cast<const char*>(values.data());
        Upload upload{};
        for (Index first = 0; first < words; first += Upload::most) {
            const auto some = static_cast<int>(std::min<Index>(Upload::most, words - first));
            upload.target = reinterpret_cast<int*>(data()) + first;
            std::memcpy(upload.words, bytes + first * sizeof(int), some * sizeof(int));
            for_each_stripe({1, some, 1}, upload, queue);
        }
    }

    [[nodiscard]] T* data() const { return memory_.data(); }

private:
    Scratch<T> memory_;
};

/// Room for matrices of the same shapes as a list's, by columns, with the device arrays that tell
/// of it.
template <class T>
class Workspace {
public:
    Workspace(List<T> shapes, const Queue& queue)
        : queue_(queue),
          list_(std::move(shapes)),
          memory_(
              std::transform_reduce(list_.begin(), list_.end(), Index{1}, std::plus(), entries_of),
              queue),
          matrices_(place(), queue),
          starts_(each(&Matrices<T>::data), queue),
          rows_(each(&Matrices<T>::rows), queue),
          cols_(each(&Matrices<T>::cols), queue),
          leading_(each([](const Matrices<T>& A) { return greater(A.rows, 1); }), queue) {}

    void load(const List<T>& sources, int shift = 0) const {
        const Uploaded from(sources, queue_);
        copy({.sources = from.data(), .targets = matrices(), .columns = 0, .shift = shift});
    }

    void store(const List<T>& targets, const int* info, magma_uplo_t part = MagmaFull,
               int shift = 0) const {
        const Uploaded to(targets, queue_);
        copy({matrices(), to.data(), 0, info, part, shift});
    }

    [[nodiscard]] const Matrices<T>* matrices() const { return matrices_.data(); }
    [[nodiscard]] T** starts() const { return starts_.data(); }
    [[nodiscard]] int* rows() const { return rows_.data(); }
    [[nodiscard]] int* cols() const { return cols_.data(); }
    [[nodiscard]] int* leading() const { return leading_.data(); }

private:
    static Index entries_of(const Matrices<T>& A) { return Index{A.rows} * A.cols; }

    const List<T>& place() {
        T* next = memory_.data();
        for (Matrices<T>& A : list_) {
            A = Matrices<T>::by_columns(next, A.rows, A.cols);
            next += entries_of(A);
        }
        return list_;
    }

    template <class Field>
    [[nodiscard]] auto each(Field field) const {
        std::vector<std::decay_t<std::invoke_result_t<Field, const Matrices<T>&>>> values;
        values.reserve(list_.size());
        for (const Matrices<T>& A : list_) values.push_back(std::invoke(field, A));
        return values;
    }

    /// Every member gets the threads that suit the largest, up to a square of 32.
    void copy(CopyEach<T> action) const {
        constexpr int side = 32;
        const int rows = std::ranges::max(list_, {}, &Matrices<T>::rows).rows;
        action.columns = std::min(side, std::ranges::max(list_, {}, &Matrices<T>::cols).cols);
        for_each_stripe({std::min(side, rows), action.columns, as_int(std::ssize(list_))}, action,
                        queue_);
    }

    const Queue& queue_;
    List<T> list_;
    Scratch<T> memory_;
    Uploaded<Matrices<T>> matrices_;
    Uploaded<T*> starts_;
    Uploaded<int> rows_;
    Uploaded<int> cols_;
    Uploaded<int> leading_;
};

}  // namespace tephra::python
