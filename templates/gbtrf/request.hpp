// All the routines take some of the same arguments, in the same order. So one function checks them
// and does the work.

#include "runtime/batched.hpp"

namespace tephra::z::gbtrf {
namespace {

enum class Job { factor, solve, both };

struct Workspace {
    void* memory;
    int* bytes;
};

/// In the order of the arguments. Those that a routine lacks are passed by.
struct Request {
    Job job;
    bool strided = false;
    std::optional<int> use_pivoting = std::nullopt;
    magma_trans_t trans = MagmaNoTrans;
    int m;
    int n;
    int kl;
    int ku;
    int nrhs = 0;
    Starts<Scalar> A;
    int lda;
    Starts<int> pivots;
    Starts<Scalar> B{};
    int ldb = 0;
    int* info;
    std::optional<Workspace> work = std::nullopt;
    int count;

    [[nodiscard]] bool pivoting() const { return use_pivoting != 0; }
    [[nodiscard]] bool is_query() const {
        return work && work->bytes != nullptr && *work->bytes < 0;
    }

    [[nodiscard]] bool is_empty() const {
        return m <= 0 || n <= 0 || count <= 0 || (job == Job::solve && nrhs <= 0);
    }

    /// For sizes that have been checked.
    [[nodiscard]] Band band() const { return {m, n, kl, ku, lda}; }

    /// It never falls as a size grows, so that a workspace serves for any smaller problem.
    [[nodiscard]] int bytes_needed() const {
        return is_empty() || nrhs == 0 ? 0 : work_bytes(n, count);
    }
};

/// Counts the positions as it goes.
class Checker : ArgumentList {
public:
    explicit Checker(const Request& request) : request_(request) {}

    void check() {
        check_sizes();
        check_arrays();
        check_workspace();
        size("batchCount", request_.count);
    }

private:
    void check_sizes() {
        const Request& r = request_;
        if (r.use_pivoting) between("use_pivoting", *r.use_pivoting, 0, 1);
        if (r.job == Job::solve) transpose("trans", r.trans);
        if (r.job == Job::factor) size("m", r.m);
        size("n", r.n);
        size("kl", r.kl);
        size("ku", r.ku);
        if (r.job != Job::factor) size("nrhs", r.nrhs);
    }

    void check_arrays() {
        const Request& r = request_;
        const bool used = !r.is_empty() && !r.is_query();
        check_starts(r.strided ? "dAB" : "dAB_array", r.A, used);
        at_least("lddab", r.lda, 2 * Index{r.kl} + r.ku + 1);
        check_stride("strideAB", r.A, Index{r.lda} * r.n);
        check_starts(r.strided ? "dipiv" : "dipiv_array", r.pivots, used && r.pivoting());
        check_stride("stride_piv", r.pivots, lesser(r.m, r.n));
        if (r.job != Job::factor) {
            check_starts(r.strided ? "dB" : "dB_array", r.B, used && r.nrhs > 0);
            leading_dimension("lddb", r.ldb, r.n);
            check_stride("strideB", r.B, Index{r.ldb} * r.nrhs);
        }
        pointer("info_array", r.info, used && r.job != Job::solve);
    }

    void check_workspace() {
        if (!request_.work) return;
        const auto [memory, bytes] = *request_.work;
        const int needed = request_.is_query() ? INT_MIN : request_.bytes_needed();
        pointer("device_work", memory, needed > 0 && bytes != nullptr && *bytes > 0);
        pointer("lwork", bytes);
        require::at_least(last(), "*lwork", *bytes, needed);
    }

    template <class T>
    void check_starts(const char* name, const Starts<T>& starts, bool used) {
        pointer(name, starts.given() ? &starts : nullptr, used);
    }

    template <class T>
    void check_stride(const char* name, const Starts<T>& starts, Index least) {
        if (!request_.strided) return;
        const int position = next();
        if (starts.given())
            require::at_least(position, name, static_cast<int>(starts.stride()), least);
    }

    const Request& request_;
};

void carry_out(const Request& r, const Queue& queue) {
    if (r.is_empty()) return set_info(r.job == Job::solve ? nullptr : r.info, r.count, 0, queue);
    const GbtrfArgs factoring{r.band(), r.A, r.pivots, r.info, r.count, r.pivoting()};
    if (r.nrhs == 0) return factor(factoring, queue);
    GbtrsArgs solving{r.trans, r.band(), r.A, r.pivots, r.B, r.ldb, r.nrhs, r.count};
    if (r.job == Job::solve) {
        solving.check = PivotCheck::of(r.strided ? 9 : 8, queue);
        return solve(solving, queue);
    }
    solving.skip = {r.info};
    factor_and_solve(factoring, solving, r.work ? r.work->memory : nullptr, queue);
}

int answer(const char* routine, const Request& request, magma_queue_t queue) {
    if (request.is_query()) {
        return guarded({routine}, [&] {
            Checker(request).check();
            *request.work->bytes = request.bytes_needed();
        });
    }
    return guarded_batch({routine}, queue, request.info, request.count, [&](const Queue& q) {
        Checker(request).check();
        carry_out(request, q);
    });
}

}  // namespace
}  // namespace tephra::z::gbtrf
