// Lets a QR panel on the host stand for its Householder vectors alone, and then be a panel again.

#include "runtime/core/argument_list.hpp"
#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra::z {
namespace {

/// Calls visit(entry, its place in work, whether it is on the diagonal) over the triangle.
template <class Visit>
void visit_triangle(const char* routine, magma_uplo_t uplo, int ib, Matrix<Scalar> a, Scalar* work,
                    Visit visit) {
    guarded({routine}, [&] {
        ArgumentList check;
        check.next();  // uplo
        check.size("ib", ib);
        check.matrix("A", a.data, ib > 0, "lda", a.ld, ib);
        check.pointer("work", work, ib > 0);
        for (int j = 0; j < ib; ++j) {
            const int begin = uplo == MagmaUpper ? 0 : j;
            const int end = uplo == MagmaUpper ? j + 1 : ib;
            for (int i = begin; i < end; ++i) visit(a(i, j), *work++, i == j);
        }
    });
}

}  // namespace

/// Saves a triangle of the ib x ib host matrix A, diagonal included, and sets it to the
/// identity's. `work` gets its ib (ib + 1) / 2 entries, column by column. Any uplo but MagmaUpper
/// means the lower triangle.
extern "C" void magma_zpanel_to_q(magma_uplo_t uplo, magma_int_t ib, Scalar* A, magma_int_t lda,
                                  Scalar* work) {
    visit_triangle(__func__, uplo, ib, {A, lda}, work,
                   [](Scalar& entry, Scalar& saved, bool diagonal) {
                       saved = entry;
                       entry = diagonal ? MAGMA_Z_ONE : MAGMA_Z_ZERO;
                   });
}

/// Undoes magma_zpanel_to_q.
extern "C" void magma_zq_to_panel(magma_uplo_t uplo, magma_int_t ib, Scalar* A, magma_int_t lda,
                                  Scalar* work) {
    visit_triangle(__func__, uplo, ib, {A, lda}, work,
                   [](Scalar& entry, const Scalar& saved, bool /*diagonal*/) { entry = saved; });
}

}  // namespace tephra::z
