// A host matrix, in slabs of rows. Each slab is dealt out and factored by_rows, and the finished
// rows before it pass through once more, a block at a time.

#include <vector>

namespace tephra::z::potrf {
namespace {

/// How the triangle is cut, so that no device takes more than `room` entries.
class OutOfCorePanels {
public:
    OutOfCorePanels(int n, Cyclic wanted, Index room) : layout(wanted) {
        const Index rows_that_fit = room / pitch_for(n);
        while (layout.block > alignment &&
               rows_that_fit < Index{blocks_in_a_good_slab} * layout.block)
            layout.block /= 2;
        if (rows_that_fit < Index{slots_each + 1} * layout.block) refuse(n, room);

        // A slab costs a pass over all before it. So the last is full, and the first takes what is
        // left.
        for (int end = n; end > 0; end = ranges.front().begin) {
            const Index blocks =
                (room / pitch_for(end) / layout.block - slots_each) * layout.devices;
            const Index first = std::max<Index>(ceil_div(end, layout.block) - blocks, 0);
            ranges.insert(ranges.begin(), {static_cast<int>(first * layout.block), end});
            entries = std::max(entries, slot_entries(ranges.front()) +
                                            Index{height_of(ranges.front())} * pitch_for(end));
        }
    }

    /// The most rows of a slab that one device has, in whole blocks.
    [[nodiscard]] int height_of(Range slab) const {
        return static_cast<int>(ceil_div(slab.size(), Index{layout.block} * layout.devices)) *
               layout.block;
    }

    [[nodiscard]] Index slot_entries(Range slab) const {
        return Index{slots_each} * layout.block * pitch_for(slab.end);
    }

    Cyclic layout;
    std::vector<Range> ranges;
    Index entries = 0;  ///< what a device needs for the largest

private:
    [[noreturn]] static void refuse(int n, Index room) {
        const auto bytes = [](Index count) { return std::to_string(count * sizeof(Scalar)); };
        throw Error(MAGMA_ERR_DEVICE_ALLOC,
                    "order " + std::to_string(n) + " needs " +
                        bytes(Index{slots_each + 1} * alignment * pitch_for(n)) +
                        " bytes on each device, but after a reserve " +
                        (memory_limit() ? "TEPHRA_DEVICE_MEMORY_LIMIT and free memory leave "
                                        : "free memory leaves ") +
                        bytes(room));
    }
};

/// Making one takes all the memory that the factorisation needs, and does not touch A.
class Streamer {
public:
    Streamer(View A, int n, int first_device, Cyclic wanted)
        : A_(A),
          copies_(A.stored.data, ring_bytes(first_device, n)),
          squares_(Memory::pinned, TriangleTransfer<Scalar>::buffer_entries(n, copies_)),
          team_({first_device, first_device + wanted.devices}, n),
          slabs_(n, wanted, least_room(team_)),
          transfer_(A, slabs_.layout.block, squares_.data(), copies_) {
        team_.each([&](Worker& worker) { worker.slots = worker.allocate(slabs_.entries); });
    }

    int factor() {
        team_.synchronize();  // earlier work of the default streams may be what fills A
        for (const Range slab : slabs_.ranges) {
            const ByRows plan{slabs_.layout, slab, slab.end, pitch_for(slab.end), &transfer_};
            transfer_.pack(slab);
            team_.each([&](Worker& worker) {
                worker.A = packed(worker.slots + slabs_.slot_entries(slab), slabs_.height_of(slab),
                                  plan.pitch, A_.transposed);
                plan.upload_diagonal(worker);
            });
            const int info = factor_in_rounds(team_, plan, slab.end);
            transfer_.unpack(slab);
            if (info != 0) return info;
        }
        return 0;
    }

private:
    /// In entries.
    static Index least_room(Team& team) {
        std::size_t bytes = SIZE_MAX;
        team.each([&](const Worker&) { bytes = std::min(bytes, memory_to_spare(team.size())); });
        return static_cast<Index>(bytes / sizeof(Scalar));
    }

    View A_;
    StagedCopies copies_;
    Buffer<Scalar> squares_;
    Team team_;
    OutOfCorePanels slabs_;
    TriangleTransfer<Scalar> transfer_;
};

}  // namespace

int factor_in_slabs(View A, int n, Range devices, WithoutRoom without_room) {
    Cyclic wanted{streamed_block.number(devices.begin, n), devices.size()};
    wanted.devices = wanted.devices_with(n);
    std::optional<Streamer> streamer;
    try {
        streamer.emplace(A, n, devices.begin, wanted);
    } catch (const Error& error) {
        const bool no_room =
            error.code() == MAGMA_ERR_DEVICE_ALLOC || error.code() == MAGMA_ERR_HOST_ALLOC;
        if (!no_room || without_room == WithoutRoom::fail) throw;
        return factor_on_host(A, n);
    }
    return streamer->factor();
}

}  // namespace tephra::z::potrf
