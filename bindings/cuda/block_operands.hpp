// The operands of tephra::block. Each is a view of a Storage in shared memory, and may be given a
// smaller size at run time than its template arguments say.
#pragma once

#include "bindings/cuda/routines.hpp"
#include "runtime/device/transfer.hpp"
#include "templates/device/cholesky/staircase.hpp"
#include "templates/device/lu/panel.hpp"

namespace tephra::in_kernel {

struct BlockScope;

/// The most shared memory that a block can have on the GPU that this is compiled for.
#if !defined(__CUDA_ARCH__) || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200)
constexpr int most_shared_bytes = 227 * 1024;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 870
constexpr int most_shared_bytes = 163 * 1024;
#elif __CUDA_ARCH__ > 800
constexpr int most_shared_bytes = 99 * 1024;
#else
constexpr int most_shared_bytes = 64 * 1024;
#endif

/// The compiler's account of a failure shows both numbers.
template <int WantedBytes, int MostBytes = most_shared_bytes>
TEPHRA_DEVICE void require_shared_memory() {
    static_assert(WantedBytes <= MostBytes,
                  "These operands exceed the GPU's shared memory. The largest order of an LU in "
                  "s, d, c, z is 120, 88, 88, 56 on sm_75; 152, 104, 104, 72 on sm_86, sm_89 and "
                  "sm_120; 200, 136, 136, 96 on sm_80; and 232, 168, 168, 112 on sm_90 and sm_100");
}

/// Measured in d on an H100, from order 48 to 128.
TEPHRA_HOST_DEVICE constexpr int threads_for_order(int order) {
    if (order <= 56) return 32;
    if (order <= 72) return 64;
    return order <= 104 ? 128 : 256;
}

template <class T, int Rows, int Cols, Kind ItsKind, int Bytes>
class BlockShape : public Shape<BlockScope, T, Rows, Cols, ItsKind> {
public:
    /// A suggestion: any whole number of warps will do.
    static constexpr int threads = threads_for_order(Rows);
    static constexpr int shared_bytes = round_up(Bytes, 16);

    struct alignas(16) Storage {
        char bytes[shared_bytes];
    };

    TEPHRA_DEVICE BlockShape(Storage& storage, int rows, int cols)
        : bytes_(storage.bytes), rows_(rows), cols_(cols) {
        require_shared_memory<shared_bytes>();
    }

    [[nodiscard]] TEPHRA_DEVICE int rows() const { return rows_; }
    [[nodiscard]] TEPHRA_DEVICE int cols() const { return cols_; }
    [[nodiscard]] TEPHRA_DEVICE char* bytes() const { return bytes_; }

private:
    char* bytes_;
    int rows_;
    int cols_;
};

/// A square is a slab, with room after it for what LU keeps. Other matrices are stored by rows too,
/// with an odd pitch for the banks. After either, gels keeps its taus.
template <class T, int Rows, int Cols>
struct RowsInShared {
    using Own = OwnScalar<T>;
    static constexpr bool square = Rows == Cols;
    static constexpr int pitch = square ? device::SharedTile<Own>::pitch_for(Cols) : Cols | 1;
    static constexpr int height = square ? round_up(Rows, device::ib) : Rows;
    static constexpr int entry_bytes = sizeof(T) * height * pitch;
    static constexpr int lu_bytes = round_up(sizeof(device::PivotBoard<Own>), 16) +
                                    sizeof(device::Moves) * (height / device::ib);
    static constexpr int tau_bytes = sizeof(T) * lesser(Rows, Cols);
    static constexpr int bytes = entry_bytes + greater(square ? lu_bytes : 0, tau_bytes);
};

template <class T, int Rows, int Cols, Kind ItsKind>
using BlockMatrixShape =
    BlockShape<T, Rows, Cols, ItsKind,
               ItsKind == Kind::lower ? device::Staircase<OwnScalar<T>>::bytes(Rows)
                                      : RowsInShared<T, Rows, Cols>::bytes>;

template <class T, int Rows, int Cols, Kind ItsKind>
class BlockMatrix : public BlockMatrixShape<T, Rows, Cols, ItsKind> {
    using Base = BlockMatrixShape<T, Rows, Cols, ItsKind>;
    using Own = OwnScalar<T>;

public:
    using typename Base::Storage;

    /// A square has `rows` columns too.
    TEPHRA_DEVICE explicit BlockMatrix(Storage& storage, int rows = Rows)
        : Base(storage, rows, Rows == Cols && Cols > 1 ? rows : Cols) {}
    TEPHRA_DEVICE BlockMatrix(Storage& storage, int rows, int cols) : Base(storage, rows, cols) {}

    TEPHRA_DEVICE T& operator()(int i, int j = 0) const {
        return reinterpret_cast<T&>(tile()(i, j));
    }
    [[nodiscard]] TEPHRA_DEVICE T get(int i, int j = 0) const { return from_own<T>(tile()(i, j)); }

    /// The block calls visit(i, j, entry) for each entry, between two barriers.
    template <class Visit>
    TEPHRA_DEVICE void for_each(Visit visit) const {
        device::sync_block();
        if (fits(*this) && this->cols() > 0) {
            device::for_each_entry(this->cols(), this->rows(), [&](int j, int i) {
                if (ItsKind != Kind::lower || j <= i) visit(i, j, (*this)(i, j));
            });
        }
        device::sync_block();
    }

    /// As the building blocks see it.
    [[nodiscard]] TEPHRA_DEVICE auto tile() const {
        if constexpr (ItsKind == Kind::lower) {
            device::SharedArena arena(this->bytes());
            return device::Staircase<Own>(arena, Rows);
        } else {
            return device::SharedTile<Own>{reinterpret_cast<Own*>(this->bytes()),
                                           RowsInShared<T, Rows, Cols>::pitch};
        }
    }
};

template <int Order>
struct BlockPivots : BlockShape<int, Order, 1, Kind::pivots, Order * sizeof(int)> {
    using Base = BlockShape<int, Order, 1, Kind::pivots, Order * sizeof(int)>;
    using typename Base::Storage;

    TEPHRA_DEVICE explicit BlockPivots(Storage& storage, int order = Order)
        : Base(storage, order, 1) {}

    /// LAPACK's, from 1.
    [[nodiscard]] TEPHRA_DEVICE int* entries() const {
        return reinterpret_cast<int*>(this->bytes());
    }
};

}  // namespace tephra::in_kernel

namespace tephra::block {

using in_kernel::most_shared_bytes;

template <class T, int Rows, int Cols = Rows>
using Matrix = in_kernel::BlockMatrix<T, Rows, Cols, in_kernel::Kind::general>;

template <class T, int Rows>
using Vector = Matrix<T, Rows, 1>;

/// The lower triangle of a Hermitian matrix, or of its Cholesky factor.
template <class T, int Order>
using Lower = in_kernel::BlockMatrix<T, Order, Order, in_kernel::Kind::lower>;

template <int Order>
using Pivots = in_kernel::BlockPivots<Order>;

using namespace in_kernel::routines;

}  // namespace tephra::block
