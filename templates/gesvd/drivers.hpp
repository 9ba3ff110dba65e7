// Chooses the way in which a batch is decomposed.

namespace tephra::z::gesvd {
namespace {

void decompose(const GesvdArgs& task, const Queue& queue) {
    on_host(task, queue);
}

}  // namespace
}  // namespace tephra::z::gesvd
