// Singular values on the host.

namespace tephra::z::gesvd {
namespace {

void on_host(const GesvdArgs& /*task*/, const Queue& /*queue*/) {
    throw Error(MAGMA_ERR_NOT_IMPLEMENTED, "gesvd");
}

}  // namespace
}  // namespace tephra::z::gesvd
