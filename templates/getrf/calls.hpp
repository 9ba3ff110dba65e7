// What all the forms of getrf, getrs and gesv do for a batch of one size.

namespace tephra::z::getrf {

int call_getrf(const EntryPoint& entry, const Batch<Scalar>& A, Starts<int> pivots, int* info,
               magma_queue_t queue) {
    return guarded_batch({entry.name}, queue, info, A.count, [&](const Queue& q) {
        const GetrfArgs task{A, vectors(pivots, std::min(A.rows, A.cols), A.count), info};
        const bool work = A.rows > 0 && A.cols > 0 && A.count > 0;
        ArgumentList check(entry.addressing);
        check.size("m", A.rows);
        check.size("n", A.cols);
        check.output("dA", "ldda", A, work);
        if (entry.pivoting) check.output("ipiv", nullptr, task.pivots, work);
        check.pointer("info_array", info, work);
        check.batch_count(A.count);

        factor(task, q);
    });
}

int call_getrs(const EntryPoint& entry, const Operand<Scalar>& LU, Starts<int> pivots,
               const Batch<Scalar>& B, int* info, magma_queue_t queue) {
    return guarded_batch({entry.name}, queue, info, B.count, [&](const Queue& q) {
        Pivots given(vectors(pivots, B.rows, B.count));
        const bool work = B.rows > 0 && B.cols > 0 && B.count > 0;
        ArgumentList check(entry.addressing);
        check.transpose("trans", LU.trans);
        check.size("n", B.rows);
        check.size("nrhs", B.cols);
        check.input("dA", "ldda", LU.stored, work);
        const int pivots_position = check.position();
        if (entry.pivoting) check.input("dipiv", nullptr, given, work);
        check.output("dB", "lddb", B, work);
        if (!entry.pivoting) check.next();  // info_array
        check.batch_count(B.count);

        if (entry.pivoting) given.check = PivotCheck::of(pivots_position, q);
        solve(LU, given, B, Skip{}, q);
    });
}

int call_gesv(const EntryPoint& entry, const Batch<Scalar>& A, Starts<int> pivots,
              const Batch<Scalar>& B, int* info, magma_queue_t queue) {
    return guarded_batch({entry.name}, queue, info, A.count, [&](const Queue& q) {
        GetrfArgs task{A, vectors(pivots, A.rows, A.count), info};
        const bool work = A.rows > 0 && A.count > 0;
        ArgumentList check(entry.addressing);
        check.size("n", A.rows);
        check.size("nrhs", B.cols);
        check.output("dA", "ldda", A, work);
        if (entry.pivoting) check.output("dipiv", nullptr, task.pivots, work);
        check.output("dB", "lddb", B, work && B.cols > 0);
        check.pointer(entry.pivoting ? "dinfo_array" : "info_array", info, work);
        check.batch_count(A.count);

        if (B.cols == 1) task.b = B.starts();
        const bool solved = factor(task, q) == Progress::complete && task.solves();
        if (!solved) solve({A}, task.pivots, B, Skip{info}, q);
    });
}

}  // namespace tephra::z::getrf
