// The six Peano scans of four quadrants, and the measure that compares them.
#include "kernels/fold.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

// The scan with the least sum of steps; the earlier of Z, N, U, C, gamma and alpha wins a tie.
template <class Sum, class T>
std::uint8_t best_scan(T top_left, T top_right, T bottom_left, T bottom_right) {
    const auto step = [](T a, T b) { return static_cast<Sum>(max(a, b) - min(a, b)); };
    const Sum top = step(top_left, top_right);
    const Sum bottom = step(bottom_left, bottom_right);
    const Sum left = step(top_left, bottom_left);
    const Sum right = step(top_right, bottom_right);
    const Sum falling = step(top_left, bottom_right);
    const Sum rising = step(top_right, bottom_left);
    Sum least = top + rising + bottom;
    Sum best = 0;
    const auto consider = [&](Sum scan, Sum sum) {
        best = sum < least ? scan : best;
        least = min(least, sum);
    };
    consider(1, left + rising + right);
    consider(2, left + bottom + right);
    consider(3, top + right + bottom);
    consider(4, falling + right + rising);
    consider(5, falling + bottom + rising);
    return static_cast<std::uint8_t>(best);
}

template <class Sum, class T>
[[gnu::flatten]] void scan_rows(const T* top, const T* bottom, size_t right, size_t n,
                                std::uint8_t* __restrict out) {
    for (size_t i = 0; i < n; ++i) {
        out[i] = best_scan<Sum>(top[i], top[i + right], bottom[i], bottom[i + right]);
    }
}

// A descriptor is one code for each weight, and then any histogram peaks.
template <class T>
Vec<T> matched_share(const T* peaks, const T* panel_peaks, size_t count) {
    const auto mark = [](Vec<T> peak, T instead) {
        return peak == no_peak ? splat(instead) : peak;
    };
    const Vec<T> one = splat(T{1});
    Vec<T> matched{};
    Vec<T> ours{};
    Vec<T> theirs{};
    for (size_t j = 0; j < count; ++j) {
        const Vec<T> other = mark(load(panel_peaks + j * panel_width), -no_peak);
        theirs += other >= 0 ? one : Vec<T>{};
        ours += peaks[j] == no_peak ? T{0} : T{1};
        Vec<T> nearest = splat(T{no_peak});
        for (size_t i = 0; i < count && peaks[i] != no_peak; ++i) {
            nearest = min(nearest, abs<T>(other - peaks[i]));
        }
        matched += nearest <= peak_tolerance ? one : Vec<T>{};
    }
    return min(matched / max(max(ours, theirs), one), one);
}

template <class T>
void quadrant(const Tile<T>& tile) {
    const T* weights = tile.weights;
    const size_t blocks = tile.weight_count;
    T total = 0;
    for (size_t i = 0; i < blocks; ++i) total += weights[i];
    fold<has_masks ? 8 : 4>(tile, blocks, [weights](Vec<T> sum, Vec<T> a, Vec<T> b, size_t i) {
        if constexpr (has_masks) return a == b ? sum + weights[i] : sum;
        return sum + (a == b ? splat(weights[i]) : Vec<T>{});
    });
    for (size_t row = 0; row < tile.row_count; ++row) {
        for (size_t column = 0; column < tile.column_count; column += lanes<T>) {
            T* out = tile.out + row * panel_width + column;
            Vec<T> score = load(out) / total;
            if (tile.length > blocks) {
                score *=
                    matched_share(tile.rows + tile.row_starts[row] + blocks,
                                  tile.panel + blocks * panel_width + column, tile.length - blocks);
            }
            store(out, 1 - score);
        }
    }
}

}  // namespace

void add_scans(Table& table) {
    table.scan_bytes = scan_rows<std::int16_t, std::uint8_t>;
    table.scan_doubles = scan_rows<double, double>;
    table.f32.quadrant = quadrant<float>;
    table.f64.quadrant = quadrant<double>;
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
