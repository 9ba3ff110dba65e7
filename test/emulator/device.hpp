// The emulator's side of runtime/device/device.hpp, which documents these names.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <source_location>
#include <tuple>
#include <utility>

#include "test/emulator/backend.hpp"
#include "test/emulator/grid.hpp"

#define TEPHRA_KERNEL(...) void
#define TEPHRA_GRID_CONSTANT
#define TEPHRA_DEVICE inline
#define TEPHRA_DEVICE_COLD inline

namespace tephra::device {

template <class... Parameters, class... Arguments>
void launch_function(const Queue& queue, const Launch& shape, void (*kernel)(Parameters...),
                     const Arguments&... arguments) {
    static_assert((std::is_trivially_copyable_v<Parameters> && ...));
    static_assert((sizeof(Parameters) + ... + 0) <= 4096, "too many bytes of kernel arguments");
    emulator::Grid grid{shape.blocks, shape.blocks_y, shape.threads, shape.shared_bytes};
    if (shape.start == Start::cooperative || shape.start == Start::clustered)
        grid.resident = shape.blocks * shape.blocks_y;
    if (shape.start == Start::ticketed || shape.start == Start::dependent)
        grid.resident = emulator::multiprocessors;
    emulator::check_limits(grid);
    std::vector<const void*> words;
    (emulator::collect_words<Parameters>(arguments, words), ...);
    const auto work = [grid, kernel, copies = std::tuple<Parameters...>(arguments...)] {
        emulator::run(grid, [&] { std::apply(kernel, copies); });
    };
    emulator::enqueue(queue, work, words);
}

template <auto Kernel, class... Arguments>
void launch(const Queue& queue, const Launch& shape, const Arguments&... arguments) {
    launch_function(queue, shape, Kernel, arguments...);
}

template <auto Kernel>
int resident_blocks(const Queue& /*queue*/, const Launch& /*shape*/) {
    return emulator::multiprocessors;
}

inline int thread() {
    const int number = emulator::place().thread;
    if (number < 0) __builtin_unreachable();  // for the static analyser
    return number;
}
inline int thread_count() {
    return emulator::place().threads;
}
inline Index block() {
    return emulator::place().block;
}
inline Index block_count() {
    return emulator::place().blocks;
}
inline Index block_y() {
    return emulator::place().block_y;
}
inline Index block_count_y() {
    return emulator::place().blocks_y;
}

template <class Storage>
Storage& shared() {
    return *static_cast<Storage*>(emulator::shared_memory(sizeof(Storage)));
}

using Site = std::source_location;

inline void sync_block(Site site = Site::current()) {
    emulator::meet_block(site);
}
inline int warp(Site site = Site::current()) {
    emulator::meet_warp(0, site);
    return thread() / warp_size;
}
inline bool any_in_block(bool vote, Site site = Site::current()) {
    return emulator::meet_block(site, vote);
}
inline void sync_warp(Site site = Site::current()) {
    emulator::meet_warp(0, site);
}

inline unsigned ballot(bool vote, Site site = Site::current()) {
    const emulator::Offers& offers = emulator::meet_warp(vote, site);
    unsigned votes = 0;
    for (int lane = 0; lane < warp_size; ++lane) votes |= offers.get<bool>(lane) ? 1U << lane : 0;
    return votes;
}

inline bool any_lane(bool vote, Site site = Site::current()) {
    return ballot(vote, site) != 0;
}
inline int first_set_bit(unsigned bits) {
    return bits == 0 ? 0 : std::countr_zero(bits) + 1;
}
inline int set_bits(unsigned bits) {
    return __builtin_popcount(bits);
}
inline int highest_bit(unsigned bits) {
    return 31 - std::countl_zero(bits);
}

template <class T>
T shuffle(T value, int source, Site site = Site::current()) {
    return emulator::meet_warp(value, site).template get<T>(source & (warp_size - 1));
}

template <int Lanes, class T>
T shuffle_within(T value, int source, Site site = Site::current()) {
    return device::shuffle(value, (thread() & -Lanes) | (source & (Lanes - 1)), site);
}

template <class T>
T shuffle_xor(T value, int mask, Site site = Site::current()) {
    return device::shuffle(value, thread() ^ mask, site);
}

inline int warp_max(int value, Site site = Site::current()) {
    const emulator::Offers& offers = emulator::meet_warp(value, site);
    for (int lane = 0; lane < warp_size; ++lane) value = std::max(value, offers.get<int>(lane));
    return value;
}

inline bool is_global(const void* /*address*/) {
    return true;
}

template <class T>
void cp_async(T& target, const T& source) {
    emulator::cp_async(&target, &source, sizeof(T));
}
template <class T>
void cp_async_streaming(T& target, const T& source) {
    cp_async(target, source);
}
template <class T>
void cp_async_if(T& target, const T* source, bool wanted) {
    if (wanted) cp_async(target, *source);
}
template <class T>
void cp_async_or_zero(T& target, const T* source, bool wanted) {
    cp_async(target, wanted ? *source : T{});
}
using emulator::cp_async_commit;
using emulator::cp_async_wait_all;

template <int Latest>
void cp_async_wait() {
    emulator::cp_async_wait(Latest);
}

/// Reads the entry, so that AddressSanitizer sees a stray address.
template <class T>
void prefetch(const T& entry) {
    static_cast<void>(*reinterpret_cast<const volatile char*>(&entry));
}

inline int opaque(int value) {
    return value;
}

template <class T>
void store_streaming(T* target, T value) {
    *target = value;
}

constexpr bool has_mma = true;

inline void mma(double& c0, double& c1, double& c2, double& c3, const double (&a)[4],
                const double (&b)[2], Site site = Site::current()) {
    using Operands = std::array<double, 6>;
    const emulator::Offers& offers =
        emulator::meet_warp(Operands{a[0], a[1], a[2], a[3], b[0], b[1]}, site);
    const int g = thread() % warp_size / 4;
    const int t = thread() % 4;
    for (std::size_t half = 0; half < 2; ++half) {
        for (int k = 0; k < 4; ++k) {
            const auto rows = offers.get<Operands>(4 * g + k);
            const double even = offers.get<Operands>(8 * t + k)[4 + half];
            const double odd = offers.get<Operands>(8 * t + 4 + k)[4 + half];
            c0 = std::fma(rows[2 * half], even, c0);
            c1 = std::fma(rows[2 * half], odd, c1);
            c2 = std::fma(rows[2 * half + 1], even, c2);
            c3 = std::fma(rows[2 * half + 1], odd, c3);
        }
    }
}

template <std::integral T>
T atomic_add(T& total, std::type_identity_t<T> amount) {
    return std::exchange(total, total + amount);
}

inline void atomic_max(int& most, int value) {
    most = std::max(most, value);
}

inline void store_relaxed(Word& word, Word value) {
    word = value;
}
inline Word load_relaxed(const Word& word) {
    return word;
}
inline void store_release(Word& word, Word value) {
    word = value;
}
inline Word load_acquire(const Word& word) {
    return word;
}
inline void pause(Site site = Site::current()) {
    emulator::pause(site);
}
inline void fence() {}

constexpr bool has_clusters = true;

/// What a barrier's word holds.
struct ByteCount {
    int missing;
    short rounds;  ///< finished, modulo 2
    short expected;

    template <class Change>
    static void update(void* word, Change change) {
        ByteCount count{};
        std::memcpy(&count, word, sizeof count);
        change(count);
        if (count.expected != 0 && count.missing == 0)
            count = {0, static_cast<short>(1 - count.rounds), 0};
        std::memcpy(word, &count, sizeof count);
    }
};

template <int Count>
void start_barriers(Word (&barriers)[Count], Site site = Site::current()) {
    if (thread() < Count) barriers[thread()] = 0;
    sync_block(site);
    for (int other = 0; other < block_count(); ++other) {
        for (Word& barrier : barriers) {
            // Until then, it holds poison.
            while (*static_cast<Word*>(emulator::counterpart(other, &barrier)) == ~Word{0})
                pause(site);
        }
    }
}

template <class T>
void send_to_block(int block, T& place, T value, Word& barrier) {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16);
    *static_cast<T*>(emulator::counterpart(block, &place)) = value;
    ByteCount::update(emulator::counterpart(block, &barrier),
                      [](ByteCount& count) { count.missing -= static_cast<int>(sizeof(T)); });
}

inline void expect_bytes(Word& barrier, int bytes) {
    ByteCount::update(&barrier, [&](ByteCount& count) {
        count.missing += bytes;
        count.expected = 1;
    });
}

inline void await_bytes(Word& barrier, unsigned round, Site site = Site::current()) {
    while (std::bit_cast<ByteCount>(barrier).rounds == static_cast<int>(round % 2)) pause(site);
}

struct DependentLaunch {};

}  // namespace tephra::device
