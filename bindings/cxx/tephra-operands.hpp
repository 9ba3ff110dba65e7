// Checks a strided routine's operands against each other, and turns them into C's arguments.
#pragma once

#include <array>
#include <climits>

#include "tephra-batch.hpp"

TEPHRA_BEGIN_NAMESPACE

namespace detail {

template <class T>
struct Identity {
    using Type = T;
};

/// These take their type from the routine's output.
template <class T>
using Same = typename Identity<T>::Type;
template <class T>
using Input = Same<Batch<const T>>;
template <class T>
using RealOf = decltype(std::real(T{}));

/// The matrices as they lie in memory, by columns.
template <class T>
Batch<T> stored(const Batch<T>& batch) {
    return batch.by_rows() ? batch.transposed() : batch;
}

/// An operand whose entries are not const is an output.
class Operands {
public:
    Operands(const char* routine, int count, magma_queue_t queue)
        : routine_(routine), count_(count), queue_(queue) {}

    void require(bool holds, const char* cause) const { detail::require(holds, routine_, cause); }

    template <class T>
    [[nodiscard]] int order(const Batch<T>& A) const {
        require(A.rows == A.cols, "A is not square");
        return A.rows;
    }

    /// Of the systems A X = B.
    template <class T, class U>
    [[nodiscard]] int order(const Batch<T>& A, const Batch<U>& B) const {
        require(B.rows == order(A), "B has not as many rows as A");
        return A.rows;
    }

    template <class T, class U>
    [[nodiscard]] int band_order(const Batch<T>& AB, const Batch<U>& B) const {
        require(B.rows == AB.cols, "B has not as many rows as AB has columns");
        return AB.cols;
    }

    /// The columns of a B that has room for the right-hand sides and for the solutions.
    template <class T, class U>
    [[nodiscard]] int sides_in_place(const Batch<T>& A, const Batch<U>& B) const {
        require(B.rows == std::max(A.rows, A.cols), "B has not max(rows, cols) of A as its rows");
        return B.cols;
    }

    template <class T>
    [[nodiscard]] int band_ld(const Batch<T>& AB, int kl, int ku) const {
        require(AB.rows > 2LL * kl + ku, "AB has fewer than 2 kl + ku + 1 rows");
        return AB.ld;
    }

    /// For a C routine that takes matrices by columns.
    template <class T>
    [[nodiscard]] T* first(const Batch<T>& batch) {
        admit(batch);
        return batch.data;
    }

    /// For one that takes a layout.
    template <class T>
    [[nodiscard]] T* laid_out(const Batch<T>& batch) {
        return first(stored(batch));
    }

    /// The same for an input whose result goes to `output`, which may be in its place.
    template <class T>
    [[nodiscard]] const T* source_of(const Batch<T>& output, const Batch<const T>& input) {
        require(output.rows == input.rows && output.cols == input.cols,
                "the result has not the shape of its input");
        require(input.count == count_, "the batches differ in their counts");
        return input.data == output.data ? input.data : laid_out(input);
    }

    /// What to do to stored(A) to get op(A), or its transpose if the whole call is `transposed`.
    template <class T>
    [[nodiscard]] magma_trans_t operation(magma_trans_t trans, const Batch<T>& A,
                                          bool transposed) const {
        if (A.by_rows() == transposed) return trans;
        require(trans != MagmaConjTrans || std::is_floating_point_v<T>,
                "a conjugate transpose has not the layout of the result");
        if (trans == MagmaNoTrans) return MagmaTrans;
        return trans == MagmaTrans || trans == MagmaConjTrans ? MagmaNoTrans : trans;
    }

    /// For the band routines, whose strided forms take neither 64-bit strides nor a stride of 0.
    template <class T>
    [[nodiscard]] Pointers<T> pointers(const Batch<T>& batch) {
        admit(batch);
        return {batch, queue_};
    }

    template <class T>
    [[nodiscard]] Batch<T> pivots(const Array<T>& array, int each) const {
        return array.columns(each, count_, routine_, "pivots is too short");
    }

    template <class T>
    [[nodiscard]] Batch<T> taus(const Array<T>& array, int each) const {
        return array.columns(each, count_, routine_, "taus is too short");
    }

    /// Eigenvalues or singular values.
    template <class T>
    [[nodiscard]] Batch<T> values(const Array<T>& array, int each) const {
        return array.columns(each, count_, routine_, "values is too short");
    }

    template <class T>
    [[nodiscard]] Batch<const T> taus_of(const Batch<const T>& factors,
                                         const Array<const T>& array) const {
        return vectors_of(factors, array, std::min(factors.rows, factors.cols),
                          "taus is too short");
    }

    template <class T>
    [[nodiscard]] Batch<const int> pivots_of(const Batch<T>& factors,
                                             const Array<const int>& array) const {
        return vectors_of(factors, array, factors.cols, "pivots is too short");
    }

    /// An output with one entry for each member.
    template <class T>
    [[nodiscard]] T* one_each(const Array<T>& array, const char* if_short) {
        return first(array.columns(1, count_, routine_, if_short));
    }

    [[nodiscard]] int* info(const Array<int>& array) {
        return one_each(array, "info is too short");
    }

    /// For gemm and gemv.
    template <class T>
    [[nodiscard]] int int_stride(const Batch<T>& batch) {
        admit(stored(batch));
        if (count_ <= 1) return 0;
        require(batch.stride >= INT_MIN && batch.stride <= INT_MAX, "a stride does not fit an int");
        return static_cast<int>(batch.stride);
    }

private:
    /// One matrix for the whole batch has one vector.
    template <class T, class Entry>
    [[nodiscard]] Batch<Entry> vectors_of(const Batch<T>& factors, const Array<Entry>& array,
                                          int each, const char* if_short) const {
        if (factors.stride != 0) return array.columns(each, count_, routine_, if_short);
        return {array.columns(each, std::min(count_, 1), routine_, if_short).data,
                each,
                1,
                count_,
                each,
                0};
    }

    /// Where an operand's entries are, in bytes.
    struct Place {
        std::ptrdiff_t first;
        tephra_extent_t layout;
        bool is_output;

        /// Whether its first entry or its last is also one of the other's.
        [[nodiscard]] bool ends_in(const Place& other) const {
            const std::ptrdiff_t last = first + (layout.count - 1) * layout.stride +
                                        (layout.cols - 1) * layout.ld + layout.rows - 1;
            return tephra_extent_holds(other.layout, first - other.first) != 0 ||
                   tephra_extent_holds(other.layout, last - other.first) != 0;
        }
    };

    /// Members and operands may interleave, so only the overlaps that are certain are refused.
    template <class T>
    void admit(const Batch<T>& batch) {
        require(batch.count == count_, "the batches differ in their counts");
        require(batch.order == MagmaColMajor, "this routine takes only MagmaColMajor");
        if (batch.data == nullptr || batch.rows <= 0 || batch.cols <= 0 || count_ <= 0) return;

        // A GPU would end the whole context, for a std::complex that the host finds in order.
        require(reinterpret_cast<std::size_t>(batch.data) % alignof(typename InC<T>::Type) == 0,
                "a complex operand is not aligned to the size of its entries");

        constexpr std::ptrdiff_t size = sizeof(T);
        const Place place{
            reinterpret_cast<std::ptrdiff_t>(batch.data),
            {batch.rows * size, batch.cols, batch.ld * size, batch.stride * size, count_},
            !std::is_const_v<T>};
        require(!place.is_output || tephra_members_overlap(place.layout) == 0,
                "an output's members overlap");
        for (std::size_t k = 0; k < admitted_; ++k) {
            const Place& other = places_.at(k);
            require(!(place.is_output || other.is_output) ||
                        !(place.ends_in(other) || other.ends_in(place)),
                    "an output would overwrite another operand");
        }
        places_.at(admitted_++) = place;
    }

    std::array<Place, 5> places_{};
    std::size_t admitted_ = 0;
    const char* routine_;
    int count_;
    magma_queue_t queue_;
};

/// The triangle of a matrix's transpose. Anything else stays, for the C routine to judge.
inline magma_uplo_t mirrored_if(bool transposed, magma_uplo_t part) {
    if (!transposed || (part != MagmaLower && part != MagmaUpper)) return part;
    return part == MagmaLower ? MagmaUpper : MagmaLower;
}

template <class T>
int rows_of(magma_trans_t trans, const Batch<T>& A) {
    return trans == MagmaNoTrans ? A.rows : A.cols;
}

template <class T>
int cols_of(magma_trans_t trans, const Batch<T>& A) {
    return trans == MagmaNoTrans ? A.cols : A.rows;
}

}  // namespace detail

TEPHRA_END_NAMESPACE
