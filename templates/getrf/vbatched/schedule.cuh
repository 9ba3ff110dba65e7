// The order in which the blocks of one kernel share out a right-looking LU of many matrices.
//
// Each round has a job for the next panel of every member, and then several that apply each panel
// to the columns on its right. Blocks take the jobs in that order, by ticket. A job waits until its
// member's count of finished jobs shows that the stage before is over. It waits only for lower
// tickets, which running blocks hold, so the blocks need not all be resident.

#include "runtime/device/device.hpp"
#include "runtime/vbatched/size_classes.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::Word;

struct Geometry {
    int stride;   ///< the width of a panel
    int tallest;  ///< that a block can factor by slabs; taller members have narrower panels
    int finish;   ///< once no more rows or columns than this remain, one panel takes them all
    int width;    ///< the columns to which one job applies a panel
    std::size_t budget;
};

/// How a matrix falls into panels. In each round, a bin's largest dimensions give as many jobs as
/// any of its members has.
struct Panelling {
    int m;
    int n;
    int steps;
    const Geometry& geometry;
    int stride = m <= geometry.tallest ? geometry.stride : lesser(geometry.stride, widest_leaf);

    [[nodiscard]] TEPHRA_DEVICE bool takes_the_rest(Index first) const {
        return greater(m, n) - first <= geometry.finish;
    }

    [[nodiscard]] TEPHRA_DEVICE bool has_panel(Index first) const {
        return first < steps && (first == 0 || !takes_the_rest(first - stride));
    }

    [[nodiscard]] TEPHRA_DEVICE int panel_width(int first) const {
        return takes_the_rest(first) ? n - first : lesser(stride, n - first);
    }

    /// The jobs that apply it.
    [[nodiscard]] TEPHRA_DEVICE unsigned parts(int first) const {
        const unsigned on_right = n - first - panel_width(first);
        return (on_right + geometry.width - 1) / geometry.width;
    }

    [[nodiscard]] TEPHRA_DEVICE Word jobs_before(int first) const {
        Word jobs = 0;
        for (int earlier = 0; earlier < first; earlier += stride) jobs += 1 + Word{parts(earlier)};
        return jobs;
    }
};

struct Job {
    static constexpr int none = -1;

    int index;  ///< of the member; none when all the jobs are taken
    Member member;
    int first;  ///< the panel's first column
    int cols;
    int stride;
    bool is_last;  ///< the panel
    int target;    ///< the first column to apply it to; none if the job is to factor it
};

/// In shared memory, for the block's first thread.
class Schedule {
public:
    /// Takes the next job, and waits until it can start.
    TEPHRA_DEVICE Job take(const VbatchedGetrfArgs& task, const SizeClass& members,
                           const Geometry& geometry, const Word* progress) {
        for (;;) {
            const auto [b, round, part] =
                find(device::atomic_add(*members.tickets, 1), members, geometry);
            if (b == Job::none) return {b, {}, 0, 0, 0, false, 0};
            const Member member = task[b];
            const Panelling own{member.m, member.n, lesser(member.m, member.n), geometry};
            const bool applying = part != Job::none;
            if (!own.has_panel(round * own.stride)) continue;
            const auto first = static_cast<int>(round * own.stride);
            if (applying && part >= Index{own.parts(first)}) continue;

            const Word needed = own.jobs_before(first) + (applying ? 1 : 0);
            while (device::load_relaxed(progress[b]) < needed) device::pause();
            device::fence();
            const int cols = own.panel_width(first);
            return {b,
                    member,
                    first,
                    cols,
                    own.stride,
                    !own.has_panel(Index{first} + own.stride),
                    applying ? first + cols + part * geometry.width : Job::none};
        }
    }

    /// After a barrier.
    static TEPHRA_DEVICE void finish(const Job& job, Word* progress) {
        device::fence();
        device::atomic_add(progress[job.index], 1);
    }

private:
    static constexpr int bins = ClassLimits::bins_per_class;
    static constexpr int stages = 2 * bins;

    /// A job that its member may turn out not to have.
    struct Offer {
        int index;
        Index round;
        int part;
    };

    /// Tickets only rise, so the search goes on from where it last stopped.
    TEPHRA_DEVICE Offer find(Word ticket, const SizeClass& members, const Geometry& geometry) {
        for (int idle = 0; idle < stages; ++stage_) {
            const Bin bin = members.bins[bins - 1 - stage_ % bins];
            const Panelling largest{bin.most_rows, bin.most_cols, bin.most_steps, geometry};
            const Index round = stage_ / stages;
            if (!largest.has_panel(round * largest.stride)) {
                ++idle;
                continue;
            }
            idle = 0;
            const auto first = static_cast<int>(round * largest.stride);
            const bool applying = stage_ % stages >= bins;
            const Word each = applying ? largest.parts(first) : 1;
            if (const Word item = ticket - passed_; item < each * bin.count) {
                return {members.order[bin.start + item / each], round,
                        applying ? static_cast<int>(item % each) : Job::none};
            }
            passed_ += each * bin.count;
        }
        return {Job::none, 0, 0};
    }

    /// In each round: each bin's panels, largest first, and then each bin's other jobs.
    Index stage_ = 0;
    Word passed_ = 0;  ///< the tickets of all earlier stages
};

}  // namespace
}  // namespace tephra::z::getrf::kernels
