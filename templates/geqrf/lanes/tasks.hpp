// QR's tasks, for one instruction set.

//% include "geqrf/lanes/space.hpp"
//% include "geqrf/lanes/reflections.hpp"
//% include "geqrf/lanes/factor.hpp"
//% include "geqrf/lanes/apply.hpp"
//% include "geqrf/lanes/pivoted.hpp"
//% include "geqrf/lanes/least_squares.hpp"

template <class Task>
Plan<Task> plan(const Task& task, Variant /*lanes*/) {
    return {lanes::work, width, lanes::room(task) * Index{sizeof(Pack)}};
}
