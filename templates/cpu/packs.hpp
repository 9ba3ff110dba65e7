// A pack is a scalar in each lane of a vector. No lane's arithmetic depends on another's values.

constexpr int width = vector_bytes / sizeof(Real);
using Vector [[gnu::vector_size(vector_bytes)]] = Real;

/// Integers with as many lanes. A comparison gives -1 where it holds, and 0 elsewhere.
using Integers = decltype(Vector{} < Vector{});

Vector broadcast(Real x) {
    return x - Vector{};
}

/// The `size` lanes source(0), source(1) and so on, of a followed by b.
template <int size, auto source, class V, int... lane>
auto shuffled(V a, V b, std::integer_sequence<int, lane...> /*lanes*/ = {}) {
    if constexpr (sizeof...(lane) == 0) {
        return shuffled<size, source>(a, b, std::make_integer_sequence<int, size>{});
    } else {
        return __builtin_shufflevector(a, b, source(lane)...);
    }
}

template <int first, int step = 1>
constexpr int counting_from(int lane) {
    return first + lane * step;
}

/// The sum of the lanes, by halving.
template <int size = width, class V>
auto total(V x) {
    if constexpr (size == 2) {
        return x[0] + x[1];
    } else {
        return total<size / 2>(shuffled<size / 2, counting_from<0>>(x, x) +
                               shuffled<size / 2, counting_from<size / 2>>(x, x));
    }
}

bool any(Integers holds) {
    return total(holds) != 0;
}

Vector absolute(Vector x) {
    const auto sign = reinterpret_cast<Integers>(-Vector{});
    return reinterpret_cast<Vector>(reinterpret_cast<Integers>(x) & ~sign);
}

Vector square_root(Vector x) {
    //% if instructions == "baseline"
    for (int lane = 0; lane < width; ++lane) x[lane] = std::sqrt(x[lane]);
    //% else
    // The compiler would take std::sqrt a lane at a time, in case it has to set errno.
    //% set suffix = "ps" if single else "pd"
    asm("vsqrt$suffix$ %0, %0" : "+v"(x));
    //% endif
    return x;
}

// c + a * b and c - a * b, with one rounding wherever the hardware can. Left to itself, a compiler
// may fuse the sums of some rows and not of others, and then equal rows no longer cancel.
//% for name, sign, operation in [("plus", "+", "fmadd"), ("minus", "-", "fnmadd")]
//% if complex or name == "minus"
Vector $name$_product(Vector c, Vector a, Vector b) {
    //% if instructions == "baseline"
    // clang-format off
#ifdef __FP_FAST_FMA
    for (int lane = 0; lane < width; ++lane) c[lane] = std::fma($sign$a[lane], b[lane], c[lane]);
    return c;
#else
    return c $sign$ a * b;
#endif
    // clang-format on
    //% else
    //% set bits, suffix = 8 * vector_bytes, "ps" if single else "pd"
    return _mm$bits$_$operation$_$suffix$(a, b, c);
    //% endif
}
//% endif
//% endfor

/// As is_moderate, given abs1.
Integers are_moderate(Vector magnitude) {
    return (magnitude >= 1 / moderate_limit<Real>)&(magnitude < moderate_limit<Real>);
}

//% if complex
struct Pack {
    Vector re;
    Vector im;

    static Pack of(Scalar x) { return {broadcast(x.x), broadcast(x.y)}; }
    static Pack of(Vector x) { return {x, Vector{}}; }

    Scalar operator[](Index lane) const { return {re[lane], im[lane]}; }

    void set(int lane, Scalar x) {
        re[lane] = x.x;
        im[lane] = x.y;
    }
};

Pack select(Integers holds, Pack a, Pack b) {
    return {holds ? a.re : b.re, holds ? a.im : b.im};
}

Vector magnitude(Pack a) {
    return absolute(a.re) + absolute(a.im);
}

Integers operator==(Pack a, Pack b) {
    return (a.re == b.re) & (a.im == b.im);
}

Pack conjugate(Pack a) {
    return {a.re, -a.im};
}

Pack operator*(Pack a, Vector b) {
    return {a.re * b, a.im * b};
}

Pack operator/(Pack a, Vector b) {
    return {a.re / b, a.im / b};
}

Pack operator*(Pack a, Pack b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// c - a * b.
Pack minus_product(Pack c, Pack a, Pack b) {
    return {plus_product(minus_product(c.re, a.re, b.re), a.im, b.im),
            minus_product(minus_product(c.im, a.re, b.im), a.im, b.re)};
}

/// For moderate numbers.
Pack reciprocal(Pack a) {
    return conjugate(a) / (a.re * a.re + a.im * a.im);
}
//% else
struct Pack {
    Vector re;

    static Pack of(Scalar x) { return {broadcast(x)}; }
    static Pack of(Vector x) { return {x}; }

    Scalar operator[](Index lane) const { return re[lane]; }
    void set(int lane, Scalar x) { re[lane] = x; }
};

Pack select(Integers holds, Pack a, Pack b) {
    return {holds ? a.re : b.re};
}

Vector magnitude(Pack a) {
    return absolute(a.re);
}

Integers operator==(Pack a, Pack b) {
    return a.re == b.re;
}

Pack conjugate(Pack a) {
    return a;
}

Pack operator*(Pack a, Vector b) {
    return {a.re * b};
}

Pack operator/(Pack a, Vector b) {
    return {a.re / b};
}

Pack operator*(Pack a, Pack b) {
    return a * b.re;
}

/// c - a * b.
Pack minus_product(Pack c, Pack a, Pack b) {
    return {minus_product(c.re, a.re, b.re)};
}

Pack reciprocal(Pack a) {
    return {1 / a.re};
}
//% endif

void conjugate_all(Pack* packs, Index count) {
    for (Index i = 0; i < count; ++i) packs[i] = conjugate(packs[i]);
}

[[maybe_unused]] void exchange(Pack& a, Pack& b) {
    const Pack held = a;
    a = b;
    b = held;
}
