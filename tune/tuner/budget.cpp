#include "tune/tuner/budget.hpp"

#include <atomic>
#include <csignal>

#include "magma_v2.h"

namespace tephra::tuner {
namespace {

constinit std::atomic<int> caught = 0;

}  // namespace

Budget::Budget(double seconds) : start_(magma_wtime()), seconds_(seconds) {
    struct sigaction action{};
    action.sa_handler = [](int signal) { caught = signal; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction before{};
        sigaction(signal, &action, &before);
        if (before.sa_handler == SIG_IGN) sigaction(signal, &before, nullptr);  // as under nohup
    }
}

void Budget::check() const {
    if (caught != 0 || seconds_spent() > seconds_) throw Stop(caught);
}

double Budget::seconds_spent() const {
    return magma_wtime() - start_;
}

}  // namespace tephra::tuner
