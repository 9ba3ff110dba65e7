// Copies between the caller's matrices and packs. They touch only the entries that they are given.

constexpr int reals_per_scalar = sizeof(Scalar) / sizeof(Real);

/// Transposition works in pieces of 16 bytes, within which every instruction set shuffles cheaply.
constexpr int piece_size = 16 / sizeof(Real);
constexpr int scalars_per_piece = piece_size / reals_per_scalar;
using Piece [[gnu::vector_size(16)]] = Real;
using Square = std::array<Vector, piece_size>;

/// Where each lane's entries start.
using Starts = std::array<Scalar*, width>;

template <int half>
constexpr int zipping(int lane) {
    const int within = lane % piece_size;
    return within % 2 * width + (lane - within) + half * piece_size / 2 + within / 2;
}

/// Transposes each of the squares of pieces that lie side by side in these vectors.
[[gnu::always_inline]] inline void transpose_pieces(Square& rows) {
    for (int round = 1; round < piece_size; round *= 2) {
        const Square old = rows;
        for (Index i = 0; i < piece_size / 2; ++i) {
            rows[2 * i] = shuffled<width, zipping<0>>(old[i], old[i + piece_size / 2]);
            rows[2 * i + 1] = shuffled<width, zipping<1>>(old[i], old[i + piece_size / 2]);
        }
    }
}

/// A vector of `size` reals, whose pieces are at this offset from every piece_size-th start.
template <int size>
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
[[gnu::always_inline]] inline void split_pieces(Vector pieces, Scalar* const* starts,
                                                Index offset) {
    const Piece piece = shuffled<piece_size, counting_from<first>>(pieces, pieces);
    std::memcpy(starts[first] + offset, &piece, sizeof piece);
    if constexpr (first + piece_size < width)
        split_pieces<first + piece_size>(pieces, starts, offset);
}

/// Gives each lane of `count` packs its consecutive entries from `offset` on.
[[gnu::always_inline]] inline void gather(const Starts& starts, Index offset, Index count,
                                          Pack* packs) {
    if (count < scalars_per_piece) {
        for (Index i = 0; i < count; ++i) {
            for (int lane = 0; lane < width; ++lane) packs[i].set(lane, starts[lane][offset + i]);
        }
        return;
    }
    for (Index next = 0; next < count; next += scalars_per_piece) {
        const Index i = std::min(next, count - scalars_per_piece);  // the last piece may overlap
        Square square;
        for (int k = 0; k < piece_size; ++k) square[k] = join_pieces<width>(&starts[k], offset + i);
        transpose_pieces(square);
        auto* const vectors = reinterpret_cast<Vector*>(packs + i);
        for (int k = 0; k < piece_size; ++k) vectors[k] = square[k];
    }
}

/// The reverse.
[[gnu::always_inline]] inline void scatter(const Pack* packs, Index count, const Starts& starts,
                                           Index offset) {
    if (count < scalars_per_piece) {
        for (Index i = 0; i < count; ++i) {
            for (int lane = 0; lane < width; ++lane) starts[lane][offset + i] = packs[i][lane];
        }
        return;
    }
    for (Index next = 0; next < count; next += scalars_per_piece) {
        const Index i = std::min(next, count - scalars_per_piece);
        Square square;
        const auto* const vectors = reinterpret_cast<const Vector*>(packs + i);
        for (int k = 0; k < piece_size; ++k) square[k] = vectors[k];
        transpose_pieces(square);
        for (int k = 0; k < piece_size; ++k) split_pieces(square[k], &starts[k], offset + i);
    }
}

//% if complex
template <int first>
constexpr int alternating(int lane) {
    return lane % 2 * width + first + lane / 2;
}

/// A pack of `width` consecutive entries.
Pack load_whole(const Scalar* entries) {
    Vector low;
    Vector high;
    std::memcpy(&low, entries, sizeof low);
    std::memcpy(&high, entries + width / 2, sizeof high);
    return {shuffled<width, counting_from<0, 2>>(low, high),
            shuffled<width, counting_from<1, 2>>(low, high)};
}

void store_whole(Pack pack, Scalar* entries) {
    const Vector low = shuffled<width, alternating<0>>(pack.re, pack.im);
    const Vector high = shuffled<width, alternating<width / 2>>(pack.re, pack.im);
    std::memcpy(entries, &low, sizeof low);
    std::memcpy(entries + width / 2, &high, sizeof high);
}
//% else
/// A pack of `width` consecutive entries.
Pack load_whole(const Scalar* entries) {
    Vector whole;
    std::memcpy(&whole, entries, sizeof whole);
    return {whole};
}

void store_whole(Pack pack, Scalar* entries) {
    const Vector whole = pack.re;
    std::memcpy(entries, &whole, sizeof whole);
}
//% endif
