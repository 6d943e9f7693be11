// Portable vectors for the kernels, whose files are compiled once for each level.
//
// Kernels use no standard-library templates or inline functions: the linker could pick a copy
// with wide instructions for the whole program, which would crash older processors.
#pragma once

#include "kernels/table.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {

constexpr size_t vector_bytes = IMGMOTIF_VECTOR_BYTES;
// AVX-512 can apply a condition within an instruction; other levels are slow to select.
constexpr bool has_masks = vector_bytes == 64;

template <class T, size_t Bytes = vector_bytes>
struct VectorOf {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias
    typedef T type __attribute__((vector_size(Bytes)));
};
template <class T>
using Vec = typename VectorOf<T>::type;

template <class T>
constexpr size_t lanes = vector_bytes / sizeof(T);

template <class T>
struct Layout;
template <>
struct Layout<float> {
    using Word = std::uint32_t;
    static constexpr int mantissa_bits = 23;
    static constexpr int log_terms = 5;
    static constexpr float smallest = __FLT_MIN__;
    static constexpr float precision = __FLT_EPSILON__;
};
template <>
struct Layout<double> {
    using Word = std::uint64_t;
    static constexpr int mantissa_bits = 52;
    static constexpr int log_terms = 11;
    static constexpr double smallest = __DBL_MIN__;
    static constexpr double precision = __DBL_EPSILON__;
};
template <class T>
using Word = typename Layout<T>::Word;

template <class To, class From>
static inline To bits_as(From from) {
    return __builtin_bit_cast(To, from);
}

template <class V, class T>
static inline V load_as(const T* from) {
    V value;
    __builtin_memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
static inline Vec<T> load(const T* from) {
    return load_as<Vec<T>>(from);
}

template <class T, class V>
static inline void store(T* to, V value) {
    __builtin_memcpy(to, &value, sizeof value);
}

// Calls body(0), body(1), ... in line. Compilers then keep small arrays of vectors in registers.
template <size_t Count, class Body>
[[gnu::always_inline]] static inline void unrolled(Body body) {
    if constexpr (Count > 0) {
        unrolled<Count - 1>(body);
        body(Count - 1);
    }
}

// Stops GCC from loading a value again for each use, which is slow across cache lines.
template <class V>
static inline V in_register(V value) {
#ifdef __x86_64__
    asm("" : "+v"(value));
#endif
    return value;
}

template <class T>
static inline Vec<T> splat(T value) {
    return value - Vec<T>{};
}

template <class V>
static inline V min(V a, V b) {
    return a < b ? a : b;
}

template <class V>
static inline V max(V a, V b) {
    return a > b ? a : b;
}

template <class T>
static inline Vec<T> abs(Vec<T> value) {
    return bits_as<Vec<T>>(bits_as<Vec<Word<T>>>(value) & (~Word<T>{} >> 1));
}

template <class T>
static inline Vec<T> sqrt(Vec<T> value) {
    for (size_t lane = 0; lane < lanes<T>; ++lane) {
        value[lane] = static_cast<T>(__builtin_sqrt(value[lane]));
    }
    return value;
}

// Natural logarithm of positive, normal numbers, good to a few units in the last place.
template <class T>
static inline Vec<T> log(Vec<T> x) {
    using Words = Vec<Word<T>>;
    constexpr int shift = Layout<T>::mantissa_bits;
    const auto one = bits_as<Word<T>>(T{1});
    const auto root_half = bits_as<Word<T>>(static_cast<T>(0.70710678118654752));
    // x = m * 2^e with m near 1, where the series of atanh converges quickly.
    const Words biased = (bits_as<Words>(x) + (one - root_half)) >> shift;
    const auto m = bits_as<Vec<T>>(bits_as<Words>(x) - (biased << shift) + one);
    const auto whole = static_cast<T>(Word<T>{1} << shift);
    const Vec<T> e =
        bits_as<Vec<T>>(biased | bits_as<Word<T>>(whole)) - (whole + static_cast<T>(one >> shift));
    const Vec<T> s = (m - 1) / (m + 1);
    const Vec<T> square = s * s;
    Vec<T> series{};
    for (int term = Layout<T>::log_terms - 1; term >= 0; --term) {
        series = series * square + T{2} / static_cast<T>(2 * term + 1);
    }
    return s * series + e * static_cast<T>(0.69314718055994531);
}

// Adds up sum_lanes values in an order that is the same at every level.
template <class T>
static inline T total(const Vec<T> (&parts)[sum_lanes / lanes<T>]) {
    using Four = typename VectorOf<T, 4 * sizeof(T)>::type;
    Four quarters[4];
    __builtin_memcpy(quarters, parts, sizeof quarters);
    const Four sums = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// Each file of kernels enters its own into the table.
void add_alignments(Table& table);
void add_distance_floors(Table& table);
void add_distances(Table& table);
void add_filters(Table& table);
void add_maps(Table& table);
void add_matching(Table& table);
void add_pixels(Table& table);
void add_scans(Table& table);
void add_statistics(Table& table);
void add_symbols(Table& table);

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
