// Chooses the way in which eigenvalues are found.

namespace tephra::z::heev {

void solve(const HeevArgs& task, const Queue& queue) {
    on_host(task, queue);
}

}  // namespace tephra::z::heev
