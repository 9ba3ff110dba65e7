// Copies between the caller's matrices and packs. They touch only the entries that they are given.

constexpr int reals_per_scalar = is_complex<Scalar> ? 2 : 1;

/// Vectors are made of pieces of 16 bytes, within which every instruction set shuffles cheaply.
constexpr int piece_size = 16 / sizeof(Real);
constexpr int pieces = width / piece_size;
constexpr int scalars_per_piece = piece_size / reals_per_scalar;
constexpr int scalars_per_vector = width / reals_per_scalar;
using Piece [[gnu::vector_size(16)]] = Real;

/// Where each lane's entries start.
using Starts = std::array<Scalar*, width>;

/// Alternates units from one half of two rows, in each of a vector's runs of `order` units.
template <int order, int unit, int half>
constexpr int zipping(int lane) {
    const int place = lane / unit % order;
    return place % 2 * width + lane + (half * order / 2 + place / 2 - place) * unit;
}

/// Transposes each of the squares that lie side by side in these rows. An entry is `unit` reals.
template <int unit, std::size_t order>
[[gnu::always_inline]] inline void transpose(std::array<Vector, order>& rows) {
    if constexpr (order > 1) {
        for (std::size_t round = 1; round < order; round *= 2) {
            const std::array<Vector, order> old = rows;
            for (std::size_t i = 0; i < order / 2; ++i) {
                rows[2 * i] = shuffled<width, zipping<order, unit, 0>>(old[i], old[i + order / 2]);
                rows[2 * i + 1] =
                    shuffled<width, zipping<order, unit, 1>>(old[i], old[i + order / 2]);
            }
        }
    }
}

/// Transposes `width` vectors, which get(i) gives and put(i, vector) takes.
template <class Get, class Put>
[[gnu::always_inline]] inline void transpose_whole(Get get, Put put) {
    std::array<std::array<Vector, pieces>, piece_size> halfway;
#pragma GCC unroll 4
    for (int k = 0; k < piece_size; ++k) {
        for (int p = 0; p < pieces; ++p) halfway[k][p] = get(p * piece_size + k);
        transpose<piece_size>(halfway[k]);
    }
#pragma GCC unroll 4
    for (int p = 0; p < pieces; ++p) {
        std::array<Vector, piece_size> rows;
        for (int k = 0; k < piece_size; ++k) rows[k] = halfway[k][p];
        transpose<1>(rows);
        for (int k = 0; k < piece_size; ++k) put(p * piece_size + k, rows[k]);
    }
}

/// A vector of `size` reals, whose pieces are at this offset from every piece_size-th start.
template <int size = width>
[[gnu::always_inline]] inline auto join_pieces(Scalar* const* starts, Index offset) {
    if constexpr (size == piece_size) {
        Piece piece;
        std::memcpy(&piece, *starts + offset, sizeof piece);
        return piece;
    } else {
        return shuffled<size, counting_from<0>>(join_pieces<size / 2>(starts, offset),
                                                join_pieces<size / 2>(starts + size / 2, offset));
    }
}

/// The reverse.
template <int first = 0>
[[gnu::always_inline]] inline void split_pieces(Vector whole, Scalar* const* starts, Index offset) {
    const Piece piece = shuffled<piece_size, counting_from<first>>(whole, whole);
    std::memcpy(starts[first] + offset, &piece, sizeof piece);
    if constexpr (first + piece_size < width)
        split_pieces<first + piece_size>(whole, starts, offset);
}

Vector load_vector(const Scalar* entries) {
    Vector whole;
    std::memcpy(&whole, entries, sizeof whole);
    return whole;
}

void store_vector(Vector whole, Scalar* entries) {
    std::memcpy(entries, &whole, sizeof whole);
}

/// Gives each lane of `count` packs its consecutive entries from `offset` on. They move by whole
/// vectors, and then by pieces, of which the last may overlap; or singly, if they fill no piece.
[[gnu::noinline]] void gather(const Starts& starts, Index offset, Index count, Pack* packs) {
    Index i = 0;
    const auto vectors = [&] { return reinterpret_cast<Vector*>(packs + i); };
    for (; i + scalars_per_vector <= count; i += scalars_per_vector) {
        transpose_whole([&](int lane) { return load_vector(starts[lane] + offset + i); },
                        [&](int k, Vector row) { vectors()[k] = row; });
    }
    for (; i < count && count >= scalars_per_piece; i += scalars_per_piece) {
        i = std::min(i, count - scalars_per_piece);
        std::array<Vector, piece_size> rows;
        for (int k = 0; k < piece_size; ++k) rows[k] = join_pieces(&starts[k], offset + i);
        transpose<1>(rows);
        for (int k = 0; k < piece_size; ++k) vectors()[k] = rows[k];
    }
    for (; i < count; ++i) {
        Pack pack{};
        for (int lane = 0; lane < width; ++lane) pack.set(lane, starts[lane][offset + i]);
        packs[i] = pack;
    }
}

/// The reverse.
[[gnu::noinline]] void scatter(const Pack* packs, Index count, const Starts& starts, Index offset) {
    Index i = 0;
    const auto vectors = [&] { return reinterpret_cast<const Vector*>(packs + i); };
    for (; i + scalars_per_vector <= count; i += scalars_per_vector) {
        transpose_whole(
            [&](int k) { return vectors()[k]; },
            [&](int lane, Vector row) { store_vector(row, starts[lane] + offset + i); });
    }
    for (; i < count && count >= scalars_per_piece; i += scalars_per_piece) {
        i = std::min(i, count - scalars_per_piece);
        std::array<Vector, piece_size> rows;
        for (int k = 0; k < piece_size; ++k) rows[k] = vectors()[k];
        transpose<1>(rows);
        for (int k = 0; k < piece_size; ++k) split_pieces(rows[k], &starts[k], offset + i);
    }
    for (; i < count; ++i) {
        for (int lane = 0; lane < width; ++lane) starts[lane][offset + i] = packs[i][lane];
    }
}
