// Chooses the way in which eigenvalues are found, and takes the way through a tridiagonal matrix.

#include "generated/geqrf_unmqr.hpp"
#include "generated/heev_tridiagonal.hpp"
#include "generated/util_moves.hpp"
#include "runtime/core/stripes.hpp"

namespace tephra::z::heev {
namespace {

/// Each kernel leaves a smaller matrix to the next, which needs less memory and fewer threads.
[[maybe_unused]] void reduce(ReductionArgs task, const Queue& queue) {
    const auto entries_for = [&](int n) { return entries.number(queue.device, n); };
    const auto fits = [&](int n) { return kernels::can_reduce_on_chip(n, entries_for(n), queue); };
    for (;;) {
        const int n = task.source.rows;
        int left = 1;
        if (fits(n)) {
            if (const int wanted = handover.number(queue.device, n); wanted > 0 && wanted < n)
                left = wanted;
            task.steps = n - left;
            kernels::reduce_on_chip(task, entries_for(n), queue);
        } else {
            while (fits(left + 1)) ++left;
            task.steps = n - left;
            kernels::reduce_in_global_memory(task, queue);
        }
        if (left == 1) return;
        const Batch<Scalar> rest = task.target.block(task.steps, task.steps, left, left);
        task = {.source = rest, .target = rest, .taus = task.taus.row_range(task.steps, left - 1)};
    }
}

[[maybe_unused]] void divide_and_conquer(const TridiagonalArgs& task, const Queue& queue) {
    using Kind = MergeStep::Kind;
    const int n = task.T.rows;
    const int count = task.T.count;
    int order = n;
    int levels = 0;
    for (const int largest = leaf.number(queue.device, n); order > largest; ++levels)
        order = (order + 1) / 2;
    if (levels == 0) return kernels::solve_leaves(task, n, nullptr, {}, queue);

    // The levels take turns in two places, of which the last merge reads the larger.
    const Scratch<Real> memory(MergeArrays<Real>::room(n) * count, queue);
    const Scratch<int> places(Index{n} * count, queue);
    const int larger = task.Z.given() ? order << (levels - 1) : 0;
    const int ld = larger + (levels > 1 ? larger / 2 : 0);
    const Scratch<Real> both(Index{ld} * n * count + 1, queue);
    const auto vectors_at = [&](int level) {
        if (level == levels) return Batch<Real>{};
        const Index start = (levels - level) % 2 == 0 ? Index{larger} * n : 0;
        return Batch<Real>{spaced(both.data() + start, Index{ld} * n), order << level, n,
                           order << level, count};
    };

    kernels::solve_leaves(task, order, memory.data(), vectors_at(0), queue);
    for (int level = 0; level < levels; ++level) {
        MergeStep step{task, memory.data(), places.data(), order << level, {}};
        for (const Kind kind :
             {Kind::place_pole, Kind::find_root, Kind::fit_z, Kind::normalise, Kind::sort}) {
            step.kind = kind;
            if (kind != Kind::sort || level == levels - 1)
                for_each_entry({n, 1, count}, false, step, queue);
        }
        if (task.Z.given())
            kernels::multiply_vectors(step, vectors_at(level), vectors_at(level + 1), queue);
    }
}

/// A = Q T Q^H, and Z is Q times the eigenvectors of T. Q leaves the first row alone.
[[maybe_unused]] void through_tridiagonal(const HeevArgs& task, const Queue& queue) {
    const int n = task.A.rows;
    const int count = task.A.count;
    const Index each = Index{n} * (n + 1);
    const Scratch<Scalar> memory(each * count, queue);
    const Scratch<Normalisation<Real>> normalisations(count, queue);
    const Batch<Scalar> reduced{spaced(memory.data(), each), n, n, n, count};
    const Batch<Scalar> taus = reduced.block(0, n, n - 1, 1);

    reduce({task.A, task.uplo, task.conjugated, reduced, taus, 0, normalisations.data()}, queue);
    divide_and_conquer({reduced, normalisations.data(), task.values, task.Z, task.info}, queue);
    if (!task.Z.given() || n == 1) return;
    const Reflections Q{StridedBatch<Scalar>::of({reduced}).from(1, 0), taus, n - 1};
    unmqr::apply({Q, false, task.Z.from(1, 0), n}, queue);
}

}  // namespace

void solve(const HeevArgs& task, const Queue& queue) {
    const auto by_kernels = [&] {
        const int n = task.A.rows;
        const auto chosen = static_cast<Variant>(variant.choice(queue.device, n));
        if (chosen == Variant::jacobi && kernels::by_jacobi(task, queue))
            return variant.took(chosen);
        variant.took(Variant::tridiagonal);
        moves::for_each_part(task.A.count, Index{2} * n * n, queue,
                             [&](Range some) { through_tridiagonal(task.members(some), queue); });
    };
    run_step(by_kernels, [&] { on_host(task, queue); });
}

}  // namespace tephra::z::heev
