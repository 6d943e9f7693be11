// Weighted sums of rows: every convolution and resampling pass is one of these.
#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

// Filters `Width` values of type V, a vector or a scalar, from position `at`.
template <class V, size_t Width, size_t Outputs, class T>
void filter_block(Taps<T> taps, const T* const (&weights)[Outputs], T* const (&out)[Outputs],
                  size_t at) {
    constexpr size_t step = sizeof(V) / sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    V sums[Outputs][Width];
    const auto for_each_product = [&](size_t tap, auto use) {
        const T* source = taps.sources[tap] + at;
        unrolled<Width>([&](size_t w) {
            const V value = in_register(load_as<V>(source + w * step));
            unrolled<Outputs>([&](size_t o) { use(sums[o][w], value * weights[o][tap]); });
        });
    };
    for_each_product(0, [](V& sum, V product) { sum = product; });
    for (size_t tap = 1; tap < taps.count; ++tap) {
        for_each_product(tap, [](V& sum, V product) { sum += product; });
    }
    unrolled<Outputs>([&](size_t o) {
        T* const start = out[o] + at;
        unrolled<Width>([&](size_t w) { store(start + w * step, sums[o][w]); });
    });
}

template <size_t Outputs, class T>
[[gnu::flatten]] void filter_row(Taps<T> taps, const T* const (&weights)[Outputs],
                                 T* const (&out)[Outputs], size_t n) {
    if (n < lanes<T>) {
        for (size_t at = 0; at < n; ++at) filter_block<T, 1>(taps, weights, out, at);
        return;
    }
    size_t at = 0;
    for (; at + 4 * lanes<T> <= n; at += 4 * lanes<T>) {
        filter_block<Vec<T>, 4>(taps, weights, out, at);
    }
    // The last block overlaps the one before it, so nothing is read past the end.
    if (n >= 4 * lanes<T> && n - at > 2 * lanes<T>) {
        return filter_block<Vec<T>, 4>(taps, weights, out, n - 4 * lanes<T>);
    }
    for (; at < n; at += lanes<T>) {
        filter_block<Vec<T>, 1>(taps, weights, out, min(at, n - lanes<T>));
    }
}

template <class T>
void filter(Taps<T> taps, const T* weights, size_t n, T* out) {
    filter_row<1, T>(taps, {weights}, {out}, n);
}

template <class T>
void filter_pair(Taps<T> taps, const T* low, const T* high, size_t n, T* low_out, T* high_out) {
    filter_row<2, T>(taps, {low, high}, {low_out, high_out}, n);
}

template <size_t Count, class From, class To>
[[gnu::flatten]] void add_widened(const From* const* sources, const To* weights, size_t n,
                                  To* __restrict out) {
    const From* rows[Count];
    To factors[Count];
    unrolled<Count>([&](size_t tap) {
        rows[tap] = sources[tap];
        factors[tap] = weights[tap];
    });
    // Compilers widen better from a plain loop than from explicit vectors.
    for (size_t i = 0; i < n; ++i) {
        To sum = out[i];
        unrolled<Count>([&](size_t tap) { sum += factors[tap] * static_cast<To>(rows[tap][i]); });
        out[i] = sum;
    }
}

// Bytes that share a weight are summed as they are, twice as many to a vector.
template <size_t Count>
[[gnu::flatten]] void add_alike(const std::uint8_t* const* sources, float weight, size_t n,
                                float* __restrict out) {
    const std::uint8_t* rows[Count];
    unrolled<Count>([&](size_t tap) { rows[tap] = sources[tap]; });
    for (size_t i = 0; i < n; ++i) {
        std::uint16_t sum = 0;
        unrolled<Count>([&](size_t tap) { sum += rows[tap][i]; });
        out[i] += weight * static_cast<float>(sum);
    }
}

// Adds as many of the first taps as suit one pass, and returns how many that was.
template <class From, class To>
size_t add_some(const From* const* sources, const To* weights, size_t count, size_t n, To* out) {
    if constexpr (sizeof(From) == 1) {
        size_t alike = 1;
        while (alike < min<size_t>(count, 8) && weights[alike] == weights[0]) ++alike;
        if (alike == 8) {
            add_alike<8>(sources, weights[0], n, out);
            return 8;
        }
        if (alike >= 4) {
            add_alike<4>(sources, weights[0], n, out);
            return 4;
        }
    }
    if (count >= 3) {
        add_widened<3>(sources, weights, n, out);
        return 3;
    }
    add_widened<1>(sources, weights, n, out);
    return 1;
}

template <class From, class To>
void filter_widening(Taps<From> taps, const To* weights, size_t n, To* out) {
    __builtin_memset(out, 0, n * sizeof(To));
    for (size_t tap = 0; tap < taps.count;) {
        tap += add_some(taps.sources + tap, weights + tap, taps.count - tap, n, out);
    }
}

template <class T>
void add(RealKernels<T>& kernels) {
    kernels.filter = filter<T>;
    kernels.filter_pair = filter_pair<T>;
}

}  // namespace

void add_filters(Table& table) {
    add(table.f32);
    add(table.f64);
    table.filter_bytes = filter_widening<std::uint8_t, float>;
    table.filter_floats = filter_widening<float, double>;
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
