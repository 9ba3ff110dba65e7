// On the host, the members that have one shape go to the fixed-size drivers together.

#include <map>
#include <vector>

namespace tephra::z::host {
namespace {

using Members = std::vector<int>;

/// The members that are admitted, by the array of sizes that shape_of(b) gives.
template <class Admit, class ShapeOf>
auto group_by_shape(int count, Admit admit, ShapeOf shape_of) {
    std::map<decltype(shape_of(0)), Members> groups;
    for (int b = 0; b < count; ++b) {
        if (admit(b)) groups[shape_of(b)].push_back(b);
    }
    return groups;
}

/// Empty if there is no array.
template <class T>
std::vector<T> gather(const T* array, const Members& members) {
    std::vector<T> entries;
    if (array == nullptr) return entries;
    entries.reserve(members.size());
    for (const int b : members) entries.push_back(array[b]);
    return entries;
}

template <class T>
const T* data_or_null(const std::vector<T>& entries) {
    return entries.empty() ? nullptr : entries.data();
}

void factor_by_shapes(const getrf::VbatchedGetrfArgs& task, const Queue& queue) {
    const auto shape_of = [&](int b) { return std::array{task.m[b], task.n[b], task.ld[b]}; };
    const auto admit = [&](int b) { return task.admit(b); };
    for (const auto& [shape, members] : group_by_shape(task.count, admit, shape_of)) {
        const auto [m, n, ld] = shape;
        const int count = static_cast<int>(members.size());
        const auto A = gather(task.A, members);
        const auto pivots = gather(task.pivots, members);
        const auto each = gather(task.tolerances.each, members);
        const getrf::Tolerances tolerances{data_or_null(each), task.tolerances.common};
        std::vector<int> info(count);
        getrf::factor({.A = {A.data(), m, n, ld, count},
                       .pivots = vectors(data_or_null(pivots), std::min(m, n), count),
                       .info = info.data(),
                       .tolerances = &tolerances},
                      queue);
        for (int i = 0; i < count; ++i) task.info[members[i]] = info[i];
    }
}

void solve_by_shapes(const getrf::VbatchedGetrsArgs& task, const Queue& queue) {
    const auto shape_of = [&](int b) {
        return std::array{task.n[b], task.nrhs[b], task.lda[b], task.ldb[b]};
    };
    const auto admit = [&](int b) {
        if (!task.admit(b)) return false;
        const Pivots pivots(vectors(task.pivots, task.n[b], task.count), task.check);
        if (!pivots.rejects<Scalar>(b, {task.B[b], task.ldb[b]}, task.n[b], task.nrhs[b]))
            return true;
        task.info[b] = -task.check.position;
        return false;
    };
    for (const auto& [shape, members] : group_by_shape(task.count, admit, shape_of)) {
        const auto [n, nrhs, lda, ldb] = shape;
        const int count = static_cast<int>(members.size());
        const auto A = gather(task.A, members);
        const auto pivots = gather(task.pivots, members);
        const auto B = gather(task.B, members);
        getrf::solve({{A.data(), n, n, lda, count}, task.trans}, vectors(pivots.data(), n, count),
                     {B.data(), n, nrhs, ldb, count}, Skip{}, queue);
    }
}

}  // namespace
}  // namespace tephra::z::host
