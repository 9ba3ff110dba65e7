// What the tests of Cholesky in full and in half precision share.

#include "test/contract.hpp"
#include "test/support/definite.hpp"

namespace tephra::z::testing {
namespace {

using Square = Dense<Scalar>;

struct Choices {
    magma_uplo_t uplo = MagmaLower;
    magma_mode_t mode = MagmaNative;
    int nb = 24;
    int recnb = 16;
};

/// The routine gets one definite matrix, and these arguments.
Routine with_choices(Choices choices, Routine routine) {
    routine.tame = [uplo = choices.uplo](Square& A) { A = triangle(uplo, definite(A)); };
    routine.form = Form::single;
    routine.configure = [choices](Arguments& a) {
        a.uplo = choices.uplo;
        a.mode = choices.mode;
        a.blocking = choices.nb;
        a.inner_blocking = choices.recnb;
    };
    return routine;
}

Member factor_by(const Routine& routine, const Square& A, magma_queue_t queue) {
    return run(routine, {A.rows, A.rows}, {problem_of(A)}, queue)[0];
}

}  // namespace
}  // namespace tephra::z::testing
