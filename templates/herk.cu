// Rank-k updates of Hermitian matrices, singly, in batches and on several devices.
//
// Every case is one problem: the lower triangle of C takes X X^H, or its conjugate. See Update.
// herk/drivers.hpp chooses among the ways, whose kernels are gemm's and the other parts in herk/.

//% output interface "kernels"
#include "runtime/core/faults.hpp"
#include "runtime/core/oriented.hpp"
#include "runtime/core/per_member.hpp"
#include "runtime/core/range.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/scalar.hpp"
#include "runtime/vbatched/size_classes.hpp"

namespace tephra::z::herk {

/// The most rows that the skinny kernel takes.
constexpr int largest_skinny = 32;

/// The most rows or columns that a group of lanes takes. Deeper members would leave room for few.
constexpr int largest_in_groups = 64;

/// C = alpha X X^H + beta C, on and below the diagonal. X is n x k.
///
/// An upper triangle is a transposed C, and A^H A has a transposed X. Each of those conjugates the
/// product.
struct Update {
    Oriented<Scalar> C;
    Oriented<Scalar> X;
    int n;
    int k;  ///< 0 if alpha is, since A is then not read
    Real alpha;
    Real beta;

    /// The new entry of C, given that of X X^H. The `old` one is read only if beta is not 0.
    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar merged(Scalar product, const Scalar& old,
                                                   bool on_diagonal) const {
        Scalar entry{};
        if (beta != 0) entry = old * beta;
        if (k > 0) entry += (C.transposed != X.transposed ? conj(product) : product) * alpha;
        return on_diagonal ? make_scalar<Scalar>(real(entry)) : entry;
    }

    TEPHRA_HOST_DEVICE void finish(Scalar product, int i, int j) const {
        C(i, j) = merged(product, C(i, j), i == j);
    }

    /// One entry, by one thread.
    TEPHRA_HOST_DEVICE void operator()(int i, int j) const {
        const Strided<Scalar> x = X.strided();
        Scalar sum{};
        for (int l = 0; l < k; ++l) sum = subtract_product(sum, x(i, l), conj(x(j, l)));
        finish(-sum, i, j);
    }
};

/// The arguments of a call. One for a single matrix is a batch of one, with no arrays.
struct Updates {
    magma_uplo_t uplo;
    magma_trans_t trans;
    PerMember<int> n;
    PerMember<int> k;
    Real alpha;
    Starts<Scalar> A;
    PerMember<int> lda;
    Real beta;
    Starts<Scalar> C;
    PerMember<int> ldc;
    int count = 1;

    TEPHRA_HOST_DEVICE Update operator[](Index b) const {
        const int depth = alpha != 0 ? k[b] : 0;
        return {{{C[b], ldc[b]}, uplo == MagmaUpper},
                {{depth > 0 ? A[b] : nullptr, lda[b]}, trans != MagmaNoTrans},
                n[b],
                depth,
                alpha,
                beta};
    }

    /// BLAS then returns at once, and leaves even the imaginary parts of the diagonal.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool changes_nothing(Index b) const {
        return n[b] == 0 || (beta == 1 && (alpha == 0 || k[b] == 0));
    }

    /// The position of the first array whose entry for member b is bad, or 0.
    [[nodiscard]] TEPHRA_HOST_DEVICE int bad_array(Index b) const {
        if (n[b] <= 0) return n[b] < 0 ? 3 : 0;
        if (k[b] < 0) return 4;
        if (alpha != 0 && k[b] > 0 && A[b] == nullptr) return 6;
        if (lda[b] < greater(trans == MagmaNoTrans ? n[b] : k[b], 1)) return 7;
        if (C[b] == nullptr) return 9;
        return ldc[b] < n[b] ? 10 : 0;
    }

    /// Whether member b is to be updated. A bad entry is reported, if there is a way to.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool admit(Index b, const FaultReporter& report = {}) const {
        const int bad = bad_array(b);
        if (bad != 0 && report.given()) report(bad, b);
        return bad == 0 && !changes_nothing(b);
    }
};

/// Those of members that have one size, within the 128 bytes that a kernel reads at no cost in
/// registers.
struct UniformUpdates {
    Update common;  ///< all but its pointers
    Starts<Scalar> A;
    Starts<Scalar> C;
    int count;

    static UniformUpdates of(const Updates& all) {
        Updates bare = all;
        bare.A = bare.C = {};
        return {bare[0], all.A, all.C, all.count};
    }

    TEPHRA_HOST_DEVICE Update operator[](Index b) const {
        Update own = common;
        own.C.stored.data = in_global_memory(C[b]);
        if (own.k > 0) own.X.stored.data = in_global_memory(A[b]);
        return own;
    }
};

static_assert(sizeof(UniformUpdates) <= 128);

/// A part of C that is wholly below the diagonal.
struct Rectangle {
    Range rows;
    Range cols;
};

/// Where blocks that share one update's columns leave their products: an n x n matrix for each
/// share. If there is only one share, there are none, and it goes straight to C.
struct SplitKWorkspace {
    int count = 1;
    Scalar* products = nullptr;

    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar& at(Index share, int i, int j, int n) const {
        return products[(share * n + j) * n + i];
    }
};

namespace kernels {

/// Shares the columns among as many blocks as fill the device.
void update_skinny(const Update& update, int blocks_each, const Queue& queue);

/// Finishes an update whose products are in several shares.
void add_shares(const Update& update, const SplitKWorkspace& shares, const Queue& queue);

void update_by_entries(const UniformUpdates& updates, const Queue& queue);

/// With so many lanes to each member. Returns whether their shared memory holds its operands.
bool update_by_groups(const UniformUpdates& updates, int lanes, const Queue& queue);

// For members of many sizes.

void sort(const Updates& updates, const FaultReporter& report, const ClassLimits& limits,
          const SortSpace& space, const Queue& queue);
void update_class(const Updates& updates, const SizeClass& members, int order, const Queue& queue);

/// Calls multiply(shares), which launches the blocks, and then finishes the update.
template <class Multiply>
void with_split_k(const Update& update, Index count, const Queue& queue, Multiply multiply) {
    if (count <= 1) return multiply(SplitKWorkspace{});
    const Scratch<Scalar> products(count * update.n * update.n, queue);
    const SplitKWorkspace shares{static_cast<int>(count), products.data()};
    multiply(shares);
    add_shares(update, shares, queue);
}

}  // namespace kernels
}  // namespace tephra::z::herk

//% output interface
#include "generated/herk_kernels.hpp"
#include "runtime/queue.hpp"

//% include "herk/parameters.hpp"

//% output kernels "ways"
#include "generated/herk_kernels.hpp"

//% include "herk/split_k.cuh"
//% include "herk/skinny.cuh"
//% include "herk/entries.cuh"
//% include "herk/groups.cuh"
//% include "herk/vbatched.cuh"

//% output host
#include "generated/herk.hpp"

//% include "herk/squares.hpp"
//% include "herk/drivers.hpp"
//% include "herk/calls.hpp"
//% include "herk/cyclic.hpp"
