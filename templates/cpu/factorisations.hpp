// LU, Cholesky and their solves, for one instruction set.

//% include "cpu/quotients.hpp"
//% include "cpu/runs.hpp"
//% include "cpu/lanes.hpp"
//% include "cpu/lanes_solve.hpp"
//% include "cpu/lanes_lu.hpp"
//% include "cpu/lanes_cholesky.hpp"
//% include "cpu/lanes_fused.hpp"
//% include "cpu/column_solve.hpp"
//% include "cpu/strips.hpp"
//% include "cpu/strips_solve.hpp"
//% include "cpu/strips_lu.hpp"
//% include "cpu/strips_cholesky.hpp"

template <class Task>
Plan<Task> plan(const Task& task, Variant variant) {
    constexpr Index pack_bytes = sizeof(Pack);
    if (variant == Variant::lanes) return {lanes::work, width, lanes::room(task) * pack_bytes};
    if constexpr (requires { strips::room(task); })
        return {strips::work, 1, strips::room(task) * pack_bytes};
    return {};
}
