// Runs a job of teams.cuh on the host, with one of OpenMP's threads to each member.

#include "runtime/cpu/shares.hpp"
#include "templates/device/qr/one_thread_team.hpp"

namespace tephra::z::geqrf {
namespace {

template <class Job>
void run_on_host(const Job& job, const Queue& queue) {
    cpu::for_each_share(job.count, 1, job.entries(1) * Index{sizeof(Scalar)}, queue,
                        [&](cpu::Share own) {
                            for (Index b = own.begin; b < own.end; ++b)
                                job(OneThreadTeam{}, static_cast<Scalar*>(own.memory), b, false);
                        });
}

}  // namespace
}  // namespace tephra::z::geqrf
