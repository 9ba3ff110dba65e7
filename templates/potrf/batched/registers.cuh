// Right-looking Cholesky up to order 32. A group of lanes takes each matrix, and each lane keeps a
// few rows of it in registers, as far as the diagonal. A finished column goes to shared memory,
// from which all the lanes read it. The matrix comes and goes by way of that memory too, so that
// both triangles move in whole lines.

#include <cfloat>

#include "runtime/vbatched/class_kernel.hpp"
#include "templates/device/cholesky/fill.hpp"
#include "templates/device/cholesky/inner_block.hpp"
#include "templates/device/cholesky/packed.hpp"

namespace tephra::z::potrf_batched::kernels {
namespace {

/// 1 / sqrt(pivot) with no branch, or 0 if the pivot is infinite or not positive.
TEPHRA_DEVICE Real column_scale(Real pivot) {
    constexpr Real least = std::is_same_v<Real, float> ? FLT_MIN : DBL_MIN;
    constexpr Real most = std::is_same_v<Real, float> ? FLT_MAX : DBL_MAX;
    const Real lift = pivot < least ? 0x1p32F : 1;
    const Real scale = device::inverse_root(pivot * (lift * lift)) * lift;
    return pivot > 0 && pivot <= most ? scale : 0;
}

/// With two rows to a lane, a warp has twice the matrices, and the upper rows are half as long.
/// Only a batch of OneSize has its matrices near enough to the memory's limit for teams to pay.
template <int Order, bool OneSize, bool Whole = false>
class SmallCholesky {
public:
    static constexpr int rows = Order == 4 || Order * sizeof(Scalar) > 256 ? 1 : 2;
    static constexpr int lanes = Order / rows;
    static constexpr int threads = 128;
    static constexpr int blocks = device::blocks_that_fit(
        threads, (rows + 1) * Order / 2 * static_cast<int>(sizeof(Scalar)) / 4 + 40);

    using Group = device::Group<lanes>;
    using Triangle = device::PackedTriangle<Scalar, Order, lanes, OneSize>;

    static device::Launch launch_for(int count) {
        return {.blocks = device::GroupPerMember<lanes, threads>::blocks(count),
                .threads = threads,
                .shared_bytes = sizeof(Scalar) * Triangle::entries() * (threads / lanes)};
    }

    /// All the groups of a warp have the same n. One that is not wanted stores nothing.
    TEPHRA_DEVICE void factor(const PotrfArgs& task, Index b, int n, bool wanted) {
        const Oriented<Scalar> A = task[b];
        L_.start_load(task.input(b, A), n);
        device::cp_async_wait_all();
        device::sync_warp();
        load_rows();
        device::sync_warp();

        const int corner = Order - n;
        int failed = 0;
        TEPHRA_UNROLL
        for (int k = 0; k < Order; ++k) {
            if (k < corner) continue;
            const Real pivot = finish_column(k);
            if (failed == 0 && !(pivot > 0)) failed = k + 1 - corner;
            device::sync_warp();
            subtract_column(k);
        }
        take_roots(corner);
        device::sync_warp();

        L_.template store<Whole>(A, n, wanted);
        if constexpr (Whole) {
            device::sync_warp();
            if (wanted && failed != 0) [[unlikely]]
                device::fill_square(A.stored, n, nan_of<Scalar>(), {lanes, Group::lane()});
            if (task.info == nullptr) return;
        }
        if (wanted && Group::lane() == 0) task.info[b] = failed;
    }

private:
    static TEPHRA_DEVICE int row(int r) { return r * lanes + Group::lane(); }

    TEPHRA_DEVICE void load_rows() {
        TEPHRA_UNROLL
        for (int j = 0; j < Order; ++j) {
            TEPHRA_UNROLL
            for (int r = j / lanes; r < rows; ++r) entries_[r][j] = L_(row(r), j);
        }
    }

    /// The pivot itself stays on the diagonal for now.
    TEPHRA_DEVICE Real finish_column(int k) {
        const Real pivot =
            device::shuffle(real(entries_[k / lanes][k]), Group::first_lane() + k % lanes);
        const Real scale = column_scale(pivot);
        TEPHRA_UNROLL
        for (int r = k / lanes; r < rows; ++r) {
            const Scalar entry = entries_[r][k];
            entries_[r][k] = entry * scale;
            if (row(r) >= k) L_(row(r), k) = row(r) == k ? entry : entries_[r][k];
        }
        return pivot;
    }

    TEPHRA_DEVICE void subtract_column(int k) {
        constexpr int length = Triangle::length;
        TEPHRA_UNROLL
        for (int first = (k + 1) / length * length; first < Order; first += length) {
            const auto column = L_.run(first, k);
            TEPHRA_UNROLL
            for (int item = 0; item < length * rows; ++item) {
                const int j = first + item / rows;
                const int r = item % rows;
                if (j <= k || r < j / lanes) continue;
                entries_[r][j] =
                    subtract_product(entries_[r][j], entries_[r][k], conj(column[j - first]));
            }
        }
    }

    TEPHRA_DEVICE void take_roots(int corner) const {
        TEPHRA_NO_UNROLL
        for (int i = Group::lane(); i < Order; i += lanes) {
            if (i >= corner) L_(i, i) = device::root_of<Scalar>(real(L_(i, i)));
        }
    }

    Triangle L_;
    Scalar entries_[rows][Order];
};

template <class Small>
TEPHRA_KERNEL(Small::threads, Small::blocks)
registers_kernel(PotrfArgs task) {
    const device::GroupPerMember<Small::lanes, Small::threads> work(task.count);
    if (work.idle) return;
    Small().factor(task, work.member, task.n.common, !work.shadow);
}

template <class Small>
TEPHRA_KERNEL(Small::threads, Small::blocks)
registers_class_kernel(PotrfArgs task, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    if (members.start() == members.end()) return;
    device::take_by_groups<Small::lanes, Small::threads>(members, [&](int b, int n, bool wanted) {
        Small().factor(task, b, n, wanted);
        device::sync_warp();
    });
}

}  // namespace

void in_registers(const PotrfArgs& task, int most_blocks, const Queue& queue) {
    dispatch(task.n.common, device::GroupSizes{}, [&]<class Order>(Order) {
        using Small = SmallCholesky<Order::value, true>;
        device::Launch launch = Small::launch_for(task.count);
        if (task.whole)
            return device::launch<registers_kernel<SmallCholesky<Order::value, true, true>>>(
                queue, launch, task);
        if (most_blocks > 0)
            launch.shared_bytes = greater<std::size_t>(launch.shared_bytes,
                                                       device::shared_budget(queue, most_blocks));
        device::launch<registers_kernel<Small>>(queue, launch, task);
    });
}

void class_in_registers(const PotrfArgs& task, const SizeClass& members, const Queue& queue) {
    dispatch(members.top, device::GroupSizes{}, [&]<class Order>(Order) {
        using Small = SmallCholesky<Order::value, false>;
        device::Launch launch = Small::launch_for(task.count);
        launch.blocks += ClassLimits::bins_per_class;
        device::launch_for_class<registers_class_kernel<Small>>(queue, launch, members, task);
    });
}

}  // namespace tephra::z::potrf_batched::kernels
