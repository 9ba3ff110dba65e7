// Compiles the part that `vector_code` names for each instruction set, in a namespace of its own,
// and chooses among them. That part defines plan(task, variant). plan.hpp comes first.

#ifdef TEPHRA_HAVE_WIDE_VECTORS
#pragma GCC push_options
#pragma GCC target("avx2,fma,avx512f,avx512dq,avx512vl")
//% set instructions, vector_bytes, registers = "avx512", 64, 32
//% include "cpu/instruction_set.hpp"
#pragma GCC pop_options

#pragma GCC push_options
#pragma GCC target("avx2,fma")
//% set instructions, vector_bytes, registers = "avx2", 32, 16
//% include "cpu/instruction_set.hpp"
#pragma GCC pop_options
#endif

#ifdef TEPHRA_HAVE_VECTORS
//% set instructions, vector_bytes, registers = "baseline", 16, 16
//% include "cpu/instruction_set.hpp"
#endif

namespace tephra::z::host_batches {
namespace {

/// It has no work in a build without vector code.
template <class Task>
Plan<Task> plan_for([[maybe_unused]] cpu::InstructionSet set, [[maybe_unused]] const Task& task,
                    [[maybe_unused]] Variant variant) {
#ifdef TEPHRA_HAVE_WIDE_VECTORS
    if (set == cpu::InstructionSet::avx512) return avx512::plan(task, variant);
    if (set == cpu::InstructionSet::avx2) return avx2::plan(task, variant);
#endif
#ifdef TEPHRA_HAVE_VECTORS
    return baseline::plan(task, variant);
#else
    return {};
#endif
}

/// What the tables are asked about.
struct Sizes {
    int order;
    int longest;  ///< of any operand's sides
    int count;
};

/// Returns false, and does nothing, if the tables leave the batch to the caller's own steps.
template <class Task>
bool dispatch(const Task& task, const tuning::Parameter& parameter, Sizes sizes,
              const Queue& queue) {
    const auto variant = static_cast<Variant>(parameter.choice(queue.device, sizes.order));
    Plan<Task> plan{};
    if (variant != Variant::steps && sizes.count > max_batch.number(queue.device, sizes.longest)) {
        const auto allowed =
            static_cast<cpu::InstructionSet>(instructions.choice(queue.device, sizes.order));
        const auto widest = std::max(allowed, cpu::widest_instruction_set());
        instructions.took(widest);
        plan = plan_for(widest, task, variant);
    }
    if (plan.work == nullptr) {
        parameter.took(Variant::steps);
        return false;
    }
    cpu::for_each_share(sizes.count, plan.group, plan.bytes, queue,
                        [&](Share share) { plan.work(task, share); });
    return true;
}

}  // namespace
}  // namespace tephra::z::host_batches
