// Division by packs, as LU and the solves need it.

//% if complex
/// Out of line, since it is long: it scales its operands at the ends of the range.
[[gnu::noinline]] Scalar safe_quotient(Scalar a, Scalar b) {
    return a / b;
}

/// For any numbers. Lanes in which a product could overflow or underflow go the slow, safe way.
[[gnu::noinline]] Pack operator/(Pack a, Pack b) {
    Pack quotient = a * conjugate(b) / (b.re * b.re + b.im * b.im);
    const Integers unsafe =
        ~(are_moderate(magnitude(b)) & (are_moderate(magnitude(a)) | (magnitude(a) == 0)));
    if (!any(unsafe)) return quotient;
    for (int lane = 0; lane < width; ++lane) {
        if (unsafe[lane] != 0) quotient.set(lane, safe_quotient(a[lane], b[lane]));
    }
    return quotient;
}
//% else
Scalar safe_quotient(Scalar a, Scalar b) {
    return a / b;
}

Pack operator/(Pack a, Pack b) {
    return a / b.re;
}
//% endif

/// A solve divides, since a product with the reciprocal would round twice.
Pack divided(Pack x, Pack entry, Diagonal diagonal) {
    if (diagonal == Diagonal::ones) return x;
    return diagonal == Diagonal::real ? x / entry.re : x / entry;
}

/// As multiplier_from, for moderate pivots.
Pack multiplier_of(Pack entry, Pack pivot, Pack inverse) {
    return select(entry == pivot, Pack::of(broadcast(1)), entry * inverse);
}

/// The slow way, for a pivot at an end of the range.
[[gnu::noinline]] void divide_lane(Pack* packs, int count, int lane, Scalar pivot) {
    for (int i = 0; i < count; ++i)
        packs[i].set(lane, multiplier_by_division(packs[i][lane], pivot));
}
