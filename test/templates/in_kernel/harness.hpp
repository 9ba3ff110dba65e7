// Runs a batch of problems at each Place.

#include <limits>
#include <numeric>

#include "runtime/device/launch.hpp"
#include "runtime/queue.hpp"
#include "test/in_kernel_kernels.hpp"
#include "test/support/definite.hpp"
#include "test/support/fixture.hpp"
#include "test/support/wide_residuals.hpp"

namespace tephra::z::in_kernel_testing {

using namespace tephra::test;
using Host = Dense<Scalar>;
using Limits = std::numeric_limits<Real>;

const Scalar not_a_number = make_scalar<Scalar>(Limits::quiet_NaN(), Limits::quiet_NaN());

struct Problem {
    std::array<Host, 3> operands;
    std::vector<int> pivots{};
    int info = 0;
};

struct Harness : Fixture {
    Random random{25};

    /// Calls check(place, n) at each place that this back end has, with a block's at several
    /// orders.
    template <class Check>
    void for_each_place(bool with_every_call, Check check) {
        for (const Place& place : places()) {
            if (with_every_call && !place.has_every_call) continue;
            if (place.scope != Scope::thread &&
                (backend_is("cpu") || place.shared_bytes > device::shared_budget(*queue.get(), 1)))
                continue;
            std::vector<int> orders{place.order};
            if (place.scope == Scope::block)
                orders = place.has_every_call ? std::vector{1, 9, 32, 33, 41}
                                              : std::vector{50, place.order};
            for (const int n : orders) {
                BOOST_TEST_CONTEXT("scope " << static_cast<int>(place.scope) << ", order " << n
                                            << " of " << place.order) {
                    check(place, n);
                }
            }
        }
    }

    /// Checks that nothing around the operands changes.
    std::vector<Problem> run(const Place& place, Task task, std::vector<Problem> problems) {
        const int ld = std::max(task.n, task.call == Call::geqrf ? many : nrhs) + 1;
        const std::size_t count = problems.size();
        const auto for_each_entry = [&](std::vector<Scalar>& memory, auto visit) {
            for (std::size_t slot = 0; slot < 3 * count; ++slot) {
                Host& X = problems[slot / 3].operands[slot % 3];
                for (int k = 0; k < X.rows * X.cols; ++k) {
                    const int i = k % X.rows;
                    const int j = k / X.rows;
                    visit(X(i, j),
                          memory[slot * ld * ld + (task.row_major ? i * ld + j : j * ld + i)]);
                }
            }
        };
        const std::vector<Scalar> padding(3 * count * ld * ld, not_a_number);
        std::vector<Scalar> memory = padding;
        for_each_entry(memory, [](Scalar entry, Scalar& stored) { stored = entry; });
        std::vector<int> pivots(count * ld, -7);
        for (std::size_t b = 0; b < count; ++b)
            std::ranges::copy(problems[b].pivots, &pivots[b * ld]);

        const DeviceArray<Scalar> operands(memory, queue);
        const DeviceArray<int> device_pivots(pivots, queue);
        const DeviceArray<int> device_info(std::vector<int>(count, -7), queue);
        task.ld = task.ld == 0 ? ld : task.ld;
        task.count = static_cast<int>(count);
        task.operands = operands.data();
        task.pivots = device_pivots.data();
        task.info = device_info.data();
        {
            const QueueScope scope(*queue.get());
            place.run(task, backend_is("cpu") ? nullptr : queue.get());
        }

        memory = operands.download(queue);
        for_each_entry(memory, [](Scalar& entry, Scalar& stored) {
            entry = std::exchange(stored, not_a_number);
        });
        BOOST_TEST(same_bits(memory, padding));
        for (std::size_t b = 0; b < count; ++b) {
            problems[b].pivots = device_pivots.download(b * ld, ld, queue);
            BOOST_TEST(problems[b].pivots[task.n] == -7);
            problems[b].pivots.resize(task.n);
            problems[b].info = device_info.download(b, 1, queue)[0];
        }
        return problems;
    }

    Problem system_of(Host A) {
        Host B = Host::random(A.rows, nrhs, random);
        return {{std::move(A), std::move(B)}};
    }

    /// Enough to fill a warp and start the next.
    template <class Make>
    static std::vector<Problem> several(const Place& place, Make make) {
        std::vector<Problem> problems(place.scope == Scope::block ? 2 : 9);
        std::ranges::generate(problems, make);
        return problems;
    }

    /// Between two good neighbours, whose results must be those that they have without it.
    Problem run_among_others(const Place& place, Task task, const Host& A) {
        const Problem good = system_of(definite(Host::random(task.n, task.n, random)));
        const Problem own = system_of(A);
        const Problem alone = run(place, task, {good})[0];
        const auto results = run(place, task, {good, own, good});
        for (const int b : {0, 2}) {
            BOOST_TEST(results[b].info == 0);
            for (const int which : {0, 1})
                BOOST_TEST(
                    same_bits(results[b].operands[which].entries, alone.operands[which].entries));
        }
        if (results[1].info != 0)
            BOOST_TEST(same_bits(results[1].operands[1].entries, own.operands[1].entries));
        return results[1];
    }
};

/// Both layouts, each way for a warp's lanes to share, and blocks of few warps and of many.
inline std::array<Task, 2> settings(Call call, int n) {
    return {Task{.call = call, .n = n, .threads = 32},
            Task{.call = call, .n = n, .row_major = true, .workspace = true, .threads = 160}};
}

}  // namespace tephra::z::in_kernel_testing
