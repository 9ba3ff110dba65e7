// The kernel of each scope, and the Place that launches it.

#ifdef TEPHRA_TEST_HAS_KERNELS

constexpr int most_threads = 256;

template <class T, int Lanes>
struct InWarp : InRegisters {
    using Entry = T;
    template <int Rows, int Cols>
    using Matrix = warp::Matrix<T, Rows, Cols, Lanes>;
    template <int Order>
    using Lower = warp::Lower<T, Order, Lanes>;
    template <int Order>
    using Pivots = warp::Pivots<Order, Lanes>;
    using Workspace = Matrix<1, 1>::Workspace;

    Workspace* workspace;

    template <class Factor>
    TEPHRA_DEVICE int factor(Factor call) {
        return workspace != nullptr ? call(*workspace) : call();
    }
};

template <class T>
struct InBlock {
    using Entry = T;
    template <int Rows, int Cols>
    using Matrix = block::Matrix<T, Rows, Cols>;
    template <int Order>
    using Lower = block::Lower<T, Order>;
    template <int Order>
    using Pivots = block::Pivots<Order>;

    char* unused;

    template <class Operand>
    TEPHRA_DEVICE Operand make(int rows, [[maybe_unused]] int cols) {
        auto& storage = *reinterpret_cast<Operand::Storage*>(unused);
        unused += sizeof(storage);
        if constexpr (std::is_same_v<typename Operand::Scalar, int>) {
            return Operand(storage, rows);
        } else {
            return Operand(storage, rows, cols);
        }
    }

    template <class Factor>
    TEPHRA_DEVICE int factor(Factor call) {
        return call();
    }
};

template <class T, int N, bool EveryCall>
TEPHRA_KERNEL(most_threads)
thread_kernel(Task task) {
    const Index b = device::block() * device::thread_count() + device::thread();
    if (b < task.count)
        task.info[b] = Member<InThread<T>, N>{task, b, true, {}}.template call<EveryCall>();
}

/// The lane that reports varies, since each must have the info.
template <class T, int N, int Lanes, bool EveryCall>
TEPHRA_KERNEL(most_threads)
warp_kernel(Task task) {
    using Where = InWarp<T, Lanes>;
    const Index own = (device::block() * device::thread_count() + device::thread()) / Lanes;
    const Index b = lesser<Index>(own, task.count - 1);
    auto* const workspace = &device::shared<typename Where::Workspace>() + device::thread() / Lanes;
    const Where where{{}, task.workspace ? workspace : nullptr};
    const int info = Member<Where, N>{task, b, own == b, where}.template call<EveryCall>();
    if (own == b && device::thread() % Lanes == b % Lanes) task.info[b] = info;
}

template <class T, int N>
constexpr int block_bytes = needs<block::Matrix<T, N>, block::Pivots<N>, block::Matrix<T, N, nrhs>,
                                  block::Matrix<T, nrhs, N>>.shared_bytes;

template <class T, int N, bool EveryCall>
TEPHRA_KERNEL(most_threads)
block_kernel([[maybe_unused]] Task task) {
    if constexpr (block_bytes<T, N> <= block::most_shared_bytes) {
        const Index b = device::block();
        const int info = Member<InBlock<T>, N>{task, b, true, {&device::shared<char>()}}
                             .template call<EveryCall>();
        if (device::thread() == device::thread_count() - 1) task.info[b] = info;
    }
}

template <class T, int N, int Lanes, bool EveryCall>
Place in_warp() {
    return {Scope::warp, N, EveryCall, 0, [](const Task& task, const Queue* queue) {
                const int groups = task.threads / Lanes;
                const device::Launch launch{
                    .blocks = ceil_div(task.count, groups),
                    .threads = task.threads,
                    .shared_bytes = groups * sizeof(typename InWarp<T, Lanes>::Workspace)};
                device::launch<warp_kernel<T, N, Lanes, EveryCall>>(*queue, launch, task);
            }};
}

template <class T, int N, bool EveryCall>
Place in_block() {
    return {
        Scope::block, N, EveryCall, block_bytes<T, N>, [](const Task& task, const Queue* queue) {
            const device::Launch launch{
                .blocks = task.count, .threads = task.threads, .shared_bytes = block_bytes<T, N>};
            device::launch<block_kernel<T, N, EveryCall>>(*queue, launch, task);
        }};
}

#endif

template <class T, int N, bool EveryCall>
Place in_thread() {
    return {
        Scope::thread, N, EveryCall, 0, [](const Task& task, [[maybe_unused]] const Queue* queue) {
#ifdef TEPHRA_TEST_HAS_KERNELS
            if (queue != nullptr)
                return device::launch<thread_kernel<T, N, EveryCall>>(
                    *queue, {ceil_div(task.count, task.threads), task.threads}, task);
#endif
            for (int b = 0; b < task.count; ++b)
                task.info[b] = Member<InThread<T>, N>{task, b, true, {}}.template call<EveryCall>();
        }};
}
