// Eigenvalues on the host.

namespace tephra::z::heev {
namespace {

void on_host(const HeevArgs& /*task*/, const Queue& /*queue*/) {
    throw Error(MAGMA_ERR_NOT_IMPLEMENTED, "heev");
}

}  // namespace
}  // namespace tephra::z::heev
