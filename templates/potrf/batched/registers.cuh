// Right-looking Cholesky up to order 32. A group of lanes takes each matrix, and each lane keeps a
// few rows of it in registers, as far as the diagonal. A finished column goes to shared memory,
// from which all the lanes read it. The matrix comes and goes by way of that memory too, so that
// both triangles move in whole lines, unless the lanes can read whole lines themselves.

#include "runtime/vbatched/class_kernel.hpp"
#include "templates/device/cholesky/fill.hpp"
#include "templates/device/cholesky/group.hpp"
#include "templates/device/cholesky/packed.hpp"
#include "templates/device/cholesky/rows.hpp"

namespace tephra::z::potrf_batched::kernels {
namespace {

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
        const Oriented<Scalar> source = task.input(b, A);
        const int corner = Order - n;
        if (reads_whole_lines && !source.transposed) {
            load_directly(source.stored, corner);
        } else {
            load_through_shared(source, n);
        }

        const int failed = device::cholesky_of_rows(entries_, corner, Columns{{}, L_});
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
    static constexpr bool reads_whole_lines = OneSize && lanes * sizeof(Scalar) >= 128;

    struct Columns : device::ColumnsOfGroup<lanes> {
        static constexpr int length = Triangle::length;
        const Triangle& L;

        TEPHRA_DEVICE void put(int i, int k, Scalar entry, Scalar scaled) const {
            if (i >= k) L(i, k) = i == k ? entry : scaled;
        }
        [[nodiscard]] TEPHRA_DEVICE auto run(int i, int k) const { return L.run(i, k); }
    };

    static TEPHRA_DEVICE int row(int r) { return r * lanes + Group::lane(); }

    TEPHRA_DEVICE void load_directly(Matrix<Scalar> A, int corner) {
        const Scalar* column = A.data + A.distance(Group::lane() - corner, -corner);
        TEPHRA_UNROLL
        for (int j = 0; j < Order; ++j, column += A.ld) {
            TEPHRA_UNROLL
            for (int r = j / lanes; r < rows; ++r) {
                const bool there = j >= corner && (r > j / lanes || row(r) >= j);
                entries_[r][j] = there ? column[Index{r} * lanes] : Scalar{};
            }
        }
    }

    TEPHRA_DEVICE void load_through_shared(Oriented<Scalar> A, int n) {
        L_.start_load(A, n);
        device::cp_async_wait_all();
        device::sync_warp();
        TEPHRA_UNROLL
        for (int j = 0; j < Order; ++j) {
            TEPHRA_UNROLL
            for (int r = j / lanes; r < rows; ++r) entries_[r][j] = L_(row(r), j);
        }
        device::sync_warp();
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
