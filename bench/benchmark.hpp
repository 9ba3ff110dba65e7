// What a routine gives the benchmark. Each file in templates/ registers its own rows.
#pragma once

#include <array>
#include <climits>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bench/magma_peer.hpp"
#include "runtime/tuning.hpp"
#include "test/support/band.hpp"
#include "test/support/resources.hpp"

namespace tephra::bench {

/// The orders of a variable-size batch: 1 + floor(rows * u), where u is uniform in [0, 1) or is the
/// sixth power of such a number.
enum class Mix { equal, uniform, skewed };
inline constexpr std::array<std::string_view, 3> mix_names{"equal", "uniform", "skewed"};

struct Size {
    int rows;
    int cols = rows;
    int batch = 0;  ///< 0 for as many as fill the device with work
    int nrhs = 1;
    int ld = rows;
    Mix mix = Mix::equal;
    magma_uplo_t uplo = MagmaLower;
    int depth = 0;  ///< an update's k; 0 for the routine's usual one
    bool transposed = false;
    test::Bandwidths band{4, 4};
    bool strided = false;  ///< Tephra gets strides, and its peers still get pointers
    bool row_major = false;
};

struct Context {
    test::OwnedQueue queue;
    std::unique_ptr<MagmaPeer> magma;  ///< null unless the user names a library
};

/// One row's data on the device, and the ways to compute its answer.
class Problem {
public:
    virtual ~Problem() = default;

    /// Puts the input back, and spoils the output.
    virtual void restore() = 0;

    /// Whether a sample of the output is right.
    virtual bool correct() = 0;

    /// What else the row should say, with no comma. It is asked after Tephra has been timed.
    virtual std::string remark() { return ""; }

    std::function<void()> tephra;
    std::function<void()> vendor;  ///< cuBLAS or cuSOLVER on a GPU, LAPACK on a CPU; may be empty
    std::function<void()> magma;   ///< may be empty

    /// A second routine of the vendor's for the same job. The faster counts. May be empty.
    std::function<void()> other_vendor;

    /// Calls the vendor's routine for one matrix on each of so many members. May be empty.
    std::function<void(int members)> vendor_loop;

    /// The least that any method must move and compute.
    double bytes = 0;
    double flops = 0;

protected:
    /// Sets `tephra` and `magma` to by(find, queue): the call of a library with MAGMA's API, whose
    /// functions find(name, ours) gives.
    template <class By>
    void set_calls(const Context& context, By by) {
        tephra = by([](const char*, auto* ours) { return ours; }, context.queue.get());
        if (const MagmaPeer* peer = context.magma.get())
            magma = by([&](const char* name, auto* ours) { return peer->twin(name, ours); },
                       peer->queue());
    }
};

enum class Members { alike, varied, one };

struct Benchmark {
    std::string routine;
    char precision;
    std::vector<Size> sizes;
    std::function<std::unique_ptr<Problem>(Size, const Context&)> make;
    double (*gemm_flops_per_second)(magma_queue_t);

    /// Those that --variants forces. The tuner takes all that are declared for `routine`, and of
    /// these, the ones that are declared for a routine with no benchmark of its own.
    std::vector<tuning::Parameter*> parameters;
    bool solves = false;  ///< it has right-hand sides, and its matrices are square
    Members members = Members::alike;
    bool hermitian = false;                   ///< it takes one triangle of a square matrix
    int (*usual_depth)(int order) = nullptr;  ///< for an update
    int largest_order = INT_MAX;
    bool banded = false;      ///< it takes a square matrix in band storage
    bool square = false;      ///< it takes no rectangles, though none of the above says so
    bool transposes = false;  ///< it takes op(A), and is no update
    int (*usual_nrhs)(int order) = nullptr;  ///< for a solve whose sizes do not give theirs
    int full_entries = 1 << 27;              ///< of a batch that fills a GPU
    int smallest_batch = 256;                ///< of those that do
    int largest_batch = 1'000'000;
    bool has_strided_form = false;
    bool takes_layouts = false;
    bool needs_gpu = false;
    bool takes_rectangles = false;  ///< though it solves
};

inline std::vector<Benchmark>& registry() {
    static std::vector<Benchmark> benchmarks;
    return benchmarks;
}

struct Registration {
    explicit Registration(Benchmark benchmark) { registry().push_back(std::move(benchmark)); }
};

}  // namespace tephra::bench
