// For the peers on a CPU that take a workspace.

namespace tephra::z::timed {
namespace {

/// LAPACK's getri and geqrf run blocked if their workspace has this many columns.
constexpr int lapack_block = 64;

/// The calling thread's, one for each type, so that the peer's time has no allocation in it.
template <class T = Scalar>
T* lapack_workspace(std::size_t entries) {
    thread_local std::vector<T> workspace;
    workspace.resize(entries);
    return workspace.data();
}

}  // namespace
}  // namespace tephra::z::timed
