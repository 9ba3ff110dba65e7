// One call of tephra.linalg, as both the extension module and XLA's handlers make it. The Python
// code has checked the shapes and the types, and has had the results allocated.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "runtime/core/handles.hpp"
#include "runtime/views.hpp"

namespace tephra::python {

/// Its strides count entries.
struct Array {
    void* data;
    std::span<const Index> shape;
    std::span<const Index> strides;
};

enum class Operation {
    solve,
    inv,
    det,
    slogdet,
    cholesky,
    lu_factor,
    lu_solve,
    cho_solve,
    solve_triangular,
    solve_banded,
    qr,  ///< its results are Q and R, or R alone
    lstsq,
    eigh,  ///< the values and the vectors, or the values alone
    svd,   ///< U, the values and V^H, or the values alone
    pinv,
    matrix_rank
};

inline constexpr std::array operation_names{"solve",        "inv",       "det",
                                            "slogdet",      "cholesky",  "lu_factor",
                                            "lu_solve",     "cho_solve", "solve_triangular",
                                            "solve_banded", "qr",        "lstsq",
                                            "eigh",         "svd",       "pinv",
                                            "matrix_rank"};

/// The fields of Options in _operations.py. `fields` counts the integers, which the cutoffs follow.
struct Options {
    static constexpr int fields = 9;
    using Cutoffs = std::array<double, 2>;

    Options(std::span<const int, fields> values, Cutoffs cutoffs)
        : uplo(values[0] != 0 ? MagmaUpper : MagmaLower),
          trans(static_cast<magma_trans_t>(MagmaNoTrans + values[1])),
          diag(values[2] != 0 ? MagmaUnit : MagmaNonUnit),
          below(values[3]),
          above(values[4]),
          as_lapack(values[5] != 0),
          split(values[6] != 0),
          hermitian(values[7] != 0),
          full(values[8] != 0),
          rcond(cutoffs[0]),
          atol(cutoffs[1]) {}

    magma_uplo_t uplo;
    magma_trans_t trans;
    magma_diag_t diag;
    int below;
    int above;
    bool as_lapack;
    bool split;
    bool hermitian;
    bool full;
    double rcond;
    double atol;
};

/// The inputs' leading axes broadcast to those of the results.
struct Request {
    Operation operation;
    Options options;
    char precision;
    std::span<const Array> inputs;
    std::span<const Array> results;
    int* info = nullptr;  ///< null if nobody will read it

    /// If it is not 0, each operand is a list of so many matrices, which follow each other in the
    /// spans. Determinants are still one array.
    int listed = 0;

    [[nodiscard]] std::span<const Index> batch_shape() const {
        const Array& matrices = inputs.size() == 1 ? inputs[0] : results[0];
        return matrices.shape.first(matrices.shape.size() - 2);
    }

    /// Throws if there are too many members for an int.
    [[nodiscard]] int count() const;
};

/// A GPU's number and one of its streams, or TEPHRA_CPU_DEVICE.
struct Place {
    int device;
    Stream stream = nullptr;
};

/// A negative `info` tells of a bad pivot.
struct Failure {
    int member;
    int info;
};

/// Only enqueues, unless it is to `check`: then it waits, and returns the first member that failed.
/// Throws an Error.
std::optional<Failure> run(const Request& request, Place place, bool check);

}  // namespace tephra::python

// What templates/linalg.cpp defines, in the precisions that are built.

namespace tephra::s::linalg {
void enqueue(const python::Request& request, Queue& queue);
}
namespace tephra::d::linalg {
void enqueue(const python::Request& request, Queue& queue);
}
namespace tephra::c::linalg {
void enqueue(const python::Request& request, Queue& queue);
}
namespace tephra::z::linalg {
void enqueue(const python::Request& request, Queue& queue);
}
