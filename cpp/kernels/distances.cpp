// Measures that compare sequences of one length, position by position.
#include "kernels/fold.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

template <class T>
T squared_distance(const T* a, const T* b, size_t n) {
    constexpr size_t parts = sum_lanes / lanes<T>;
    Vec<T> sums[parts] = {};
    size_t at = 0;
    for (; at + sum_lanes <= n; at += sum_lanes) {
        for (size_t part = 0; part < parts; ++part) {
            const Vec<T> gap = load(a + at + part * lanes<T>) - load(b + at + part * lanes<T>);
            sums[part] += gap * gap;
        }
    }
    T sum = total<T>(sums);
    for (; at < n; ++at) sum += (a[at] - b[at]) * (a[at] - b[at]);
    return sum;
}

template <class T>
void manhattan(const Tile<T>& tile) {
    fold<4>(tile, tile.length,
            [](Vec<T> sum, Vec<T> a, Vec<T> b, size_t) { return sum + abs<T>(a - b); });
}

template <class T>
void canberra(const Tile<T>& tile) {
    // Lifting zeros to the smallest normal number makes 0/0 count as 0.
    const auto size = [](Vec<T> x) { return max(abs<T>(x), splat(Layout<T>::smallest)); };
    fold<4>(tile, tile.length, [size](Vec<T> sum, Vec<T> a, Vec<T> b, size_t) {
        return sum + abs<T>(a - b) / (size(a) + size(b));
    });
}

// On periodograms. Each term is 4 (2 log(a + b) - log a - log b - 2 log 2), rearranged.
template <class T>
void likelihood_ratio(const Tile<T>& tile) {
    fold<2>(tile, tile.length, [](Vec<T> sum, Vec<T> a, Vec<T> b, size_t) {
        const Vec<T> half_gap = (a - b) / 2;
        return sum + 4 * log<T>(1 + (half_gap / a) * (half_gap / b));
    });
}

template <class T>
void screen(const T* tile, size_t rows, const T* row_limits, const T* column_limits,
            std::uint32_t* masks) {
    using Words = Vec<Word<T>>;
    Words first_bits;
    for (size_t lane = 0; lane < lanes<T>; ++lane) first_bits[lane] = Word<T>{1} << lane;
    for (size_t row = 0; row < rows; ++row) {
        Words bits{};
        for (size_t column = 0; column < panel_width; column += lanes<T>) {
            const Vec<T> limits = max(load(column_limits + column), splat(row_limits[row]));
            // Written so that a NaN, from a floor that overflowed, is let through.
            bits |=
                load(tile + row * panel_width + column) > limits ? Words{} : first_bits << column;
        }
        Word<T> words[lanes<T>];
        store(words, bits);
        Word<T> mask = 0;
#pragma GCC unroll 1
        for (const Word<T> word : words) mask |= word;
        masks[row] = static_cast<std::uint32_t>(mask);
    }
}

template <class T>
void add(RealKernels<T>& kernels) {
    kernels.squared_distance = squared_distance<T>;
    kernels.manhattan = manhattan<T>;
    kernels.canberra = canberra<T>;
    kernels.likelihood_ratio = likelihood_ratio<T>;
    kernels.screen = screen<T>;
}

}  // namespace

void add_distances(Table& table) {
    add(table.f32);
    add(table.f64);
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
