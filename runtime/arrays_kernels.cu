#include "runtime/arrays.hpp"
#include "runtime/device/device.hpp"

namespace tephra::kernels {
namespace {

constexpr int threads = 256;

struct Constant {
    int value;
    TEPHRA_DEVICE int operator()(Index /*b*/) const { return value; }
};

template <class T, class Entry>
TEPHRA_KERNEL(threads)
tabulate_kernel(T* array, int count, Entry entry) {
    const Index b = device::block() * threads + device::thread();
    if (b < count) array[b] = entry(b);
}

template <class T, class Entry>
void tabulate(T* array, int count, Entry entry, const Queue& queue) {
    device::launch<tabulate_kernel<T, Entry>>(queue, {ceil_div(count, threads), threads}, array,
                                              count, entry);
}

}  // namespace

void set_pointers(char** pointers, int count, const PointerPattern& pattern, const Queue& queue) {
    tabulate(pointers, count, pattern, queue);
}

void set_info(int* info, int count, int value, const Queue& queue) {
    tabulate(info, count, Constant{value}, queue);
}

}  // namespace tephra::kernels
