// Cholesky with look-ahead on several devices. It has a round for each block of columns.
//
// While the devices work with one block, the owner of the next gets that ready on a queue that goes
// ahead of its other work, and the others fetch it into the slot that they are not using. A
// device's queues join between rounds. Devices wait for each other only to pass a block on, and the
// host waits for none of them until the end.

namespace tephra::z::potrf {
namespace {

/// Blocks of columns, any of which may be empty.
struct Round {
    Range last;
    Range now;
    Range next;
};

/// `plan` is ByRows or ByColumns. Returns LAPACK's info, when all devices have finished.
template <class Plan>
int factor_in_rounds(Team& team, const Plan& plan, int columns) {
    for (Round round{}; round.last.end < columns;) {
        round = {round.now, round.next, plan.layout.first_block({round.next.end, columns})};
        const Worker& leader = team[plan.layout.owner(round.next.begin)];
        team.each([&](const Worker& worker) { worker.queues.join(); });
        team.each([&](const Worker& worker) { plan.open(worker, leader, round); });
        team.each([&](const Worker& worker) {
            if (&worker == &leader && !round.next.empty()) plan.lead(worker, round);
            if (!round.now.empty()) plan.work(worker, round);
        });
        // Last, because a copy of pageable memory makes the host wait.
        team.each([&](const Worker& worker) { plan.carry(worker, leader, round); });
    }
    return team.finish();
}

/// Where a worker keeps a block from elsewhere, if each takes this many entries.
Scalar* slot_for(const Worker& worker, Range block, Cyclic layout, Index entries) {
    return worker.slots + block.begin / layout.block % slots_each * entries;
}

}  // namespace
}  // namespace tephra::z::potrf
