#include "runtime/cpu/team.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif
#include <pthread.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <mutex>
#include <string_view>

namespace tephra::cpu {
namespace {

/// GCC's OpenMP keeps a pool for each leader. In a forked child the leader's has no threads, and a
/// team would wait for them for ever. The program's own regions may have made that pool, so this
/// cannot wait for our first call.
constinit thread_local bool has_lost_its_pool = false;
[[maybe_unused]] const int notices_fork =
    pthread_atfork(nullptr, nullptr, [] { has_lost_its_pool = true; });

/// The team that this thread last asked for, and the one that it got.
constinit thread_local int asked = 1;
constinit thread_local int granted = 1;

int wanted_threads() {
#ifdef _OPENMP
    if (omp_get_active_level() < omp_get_max_active_levels()) return omp_get_max_threads();
#endif
    return 1;
}

/// What OpenMP gives each of its threads; 0 for the system's default.
std::size_t stack_bytes() {
    const char* setting = std::getenv("OMP_STACKSIZE");
    if (setting == nullptr) setting = std::getenv("GOMP_STACKSIZE");
    if (setting == nullptr) return 0;
    char* unit = nullptr;
    const std::size_t number = std::strtoull(setting, &unit, 10);
    while (*unit == ' ') ++unit;
    const std::size_t power = std::string_view("bkmg").find(static_cast<char>(std::tolower(*unit)));
    return number << 10 * (power != std::string_view::npos ? power : 1);
}

/// Threads that wait until all have been started.
class Trial {
public:
    /// How many of them can run at once.
    static int count(int threads) {
        Trial trial;
        pthread_attr_init(&trial.attributes_);
        if (const std::size_t bytes = stack_bytes(); bytes > 0)
            pthread_attr_setstacksize(&trial.attributes_, bytes);
        trial.gate_.lock();
        const int started = trial.start(threads);
        pthread_attr_destroy(&trial.attributes_);
        return started;
    }

private:
    /// The threads' names are kept on the stack, since there may be no other memory.
    int start(int threads) {
        const auto wait = [](void* gate) -> void* {
            const std::scoped_lock lock(*static_cast<std::mutex*>(gate));
            return nullptr;
        };
        pthread_t thread{};
        if (threads == 0 || pthread_create(&thread, &attributes_, wait, &gate_) != 0) {
            gate_.unlock();
            return 0;
        }
        const int others = start(threads - 1);
        pthread_join(thread, nullptr);
        return others + 1;
    }

    pthread_attr_t attributes_{};
    std::mutex gate_;
};

}  // namespace

int usable_threads() noexcept {
    constexpr int most = 1024;
    const int wanted = has_lost_its_pool ? 1 : std::min(wanted_threads(), most);
    if (wanted == 1) return 1;
    // OpenMP ends the process if it cannot start a thread. So a team grows only by half of what a
    // trial could start, which leaves room for its work too.
    if (wanted <= granted) {
        granted = wanted;
    } else if (wanted != asked) {
        granted += Trial::count(2 * (wanted - granted)) / 2;
    }
    asked = wanted;
    return granted;
}

Team::Team(int items) noexcept : size_(items > 1 ? usable_threads() : 1) {
    if (size_ > 1) std::fegetenv(&arithmetic_);
}

Team::Seat::Seat(const Team& team) noexcept : follows_(std::this_thread::get_id() != team.leader_) {
    if (!follows_) return;
    std::fegetenv(&own_);
    std::fesetenv(&team.arithmetic_);
}

Team::Seat::~Seat() {
    if (follows_) std::fesetenv(&own_);
}

}  // namespace tephra::cpu
