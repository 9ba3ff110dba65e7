// What reflections.hpp needs for a lane that has been copied out. It is compiled once for all
// instruction sets.

#include "templates/device/qr/columns.hpp"
#include "templates/device/qr/one_thread_team.hpp"

#ifdef TEPHRA_HAVE_VECTORS
namespace tephra::z::host_batches {
namespace {
namespace alone {

/// Turns the column into beta and v, and returns tau.
[[gnu::noinline]] Scalar reflector(Matrix<Scalar> column, int rows) {
    return make_reflector<Scalar>(OneThreadTeam{}, column, rows);
}

}  // namespace alone
}  // namespace
}  // namespace tephra::z::host_batches
#endif
