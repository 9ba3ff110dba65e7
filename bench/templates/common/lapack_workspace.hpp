// For the peers on a CPU that take a workspace.

namespace tephra::z::timed {
namespace {

/// LAPACK's getri and geqrf run blocked if their workspace has this many columns.
constexpr int lapack_block = 64;

/// The calling thread's, so that the peer's time has no allocation in it.
Scalar* lapack_workspace(int entries) {
    thread_local std::vector<Scalar> workspace;
    workspace.resize(entries);
    return workspace.data();
}

}  // namespace
}  // namespace tephra::z::timed
