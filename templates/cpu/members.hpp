// One matrix in each lane: a matrix of packs holds `width` members, and scalar code factors them
// all at once.

namespace lanes {

/// The members in a pack. Lanes past the end of the share repeat its last member, so that every
/// member meets the same instructions.
struct Members {
    Index first;
    Index end;

    Index operator[](int lane) const { return std::min(first + lane, end - 1); }
    [[nodiscard]] int count() const {
        return static_cast<int>(std::min<Index>(width, end - first));
    }
    [[nodiscard]] Members next() const { return {first + width, end}; }

    [[nodiscard]] Starts starts(const Batch<Scalar>& A) const {
        Starts all;
        for (int lane = 0; lane < width; ++lane) all[lane] = A[(*this)[lane]].data;
        return all;
    }

    [[nodiscard]] Prefetcher prefetcher(const Batch<Scalar>& A, magma_uplo_t part,
                                        int steps) const {
        return {A, part, first, first + count(), steps};
    }
};

/// Odd, so that a row's entries fall in different sets of the cache.
int pitch(int rows) {
    return rows | 1;
}

// With a prefetcher, these take one of its steps for each column.

void load(const Batch<Scalar>& A, magma_uplo_t part, const Starts& starts, Matrix<Pack> a,
          Prefetcher* next = nullptr) {
    for (int j = 0; j < A.cols; ++j) {
        if (next != nullptr) next->step();
        const auto [first, count] = Rows::of(part, A.rows, j);
        gather(starts, first + Index{j} * A.ld, count, &a(first, j));
    }
}

void store(Matrix<Pack> a, const Batch<Scalar>& A, magma_uplo_t part, const Starts& starts,
           Prefetcher* next = nullptr) {
    for (int j = 0; j < A.cols; ++j) {
        if (next != nullptr) next->step();
        const auto [first, count] = Rows::of(part, A.rows, j);
        scatter(&a(first, j), count, starts, first + Index{j} * A.ld);
    }
}

}  // namespace lanes
