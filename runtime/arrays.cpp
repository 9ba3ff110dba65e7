#include "runtime/arrays.hpp"

#include <algorithm>

namespace tephra {

void set_pointers(char** pointers, int count, const PointerPattern& pattern, const Queue& queue) {
    if (count <= 0) return;
    run_step([&] { kernels::set_pointers(pointers, count, pattern, queue); },
             [&] {
                 for (Index b = 0; b < count; ++b) pointers[b] = pattern(b);
             });
}

void set_info(int* info, int count, int value, const Queue& queue) {
    if (info == nullptr || count <= 0) return;
    run_step([&] { kernels::set_info(info, count, value, queue); },
             [&] { std::fill_n(info, count, value); });
}

}  // namespace tephra
