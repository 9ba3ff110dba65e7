// Packs whose lanes are consecutive entries of one matrix.

Integers lane_numbers() {
    Integers numbers{};
    for (int lane = 0; lane < width; ++lane) numbers[lane] = lane;
    return numbers;
}

//% if complex
Scalar sum_of_lanes(Pack a) {
    return {total(a.re), total(a.im)};
}

template <int first>
constexpr int alternating(int lane) {
    return lane % 2 * width + first + lane / 2;
}

/// A pack of `width` consecutive entries.
Pack load_whole(const Scalar* entries) {
    const Vector low = load_vector(entries);
    const Vector high = load_vector(entries + scalars_per_vector);
    return {shuffled<width, counting_from<0, 2>>(low, high),
            shuffled<width, counting_from<1, 2>>(low, high)};
}

void store_whole(Pack pack, Scalar* entries) {
    store_vector(shuffled<width, alternating<0>>(pack.re, pack.im), entries);
    store_vector(shuffled<width, alternating<width / 2>>(pack.re, pack.im),
                 entries + scalars_per_vector);
}
//% else
Scalar sum_of_lanes(Pack a) {
    return total(a.re);
}

/// A pack of `width` consecutive entries.
Pack load_whole(const Scalar* entries) {
    return {load_vector(entries)};
}

void store_whole(Pack pack, Scalar* entries) {
    store_vector(pack.re, entries);
}
//% endif
