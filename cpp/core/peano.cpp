#include "core/peano.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <type_traits>

#include "core/dispatch.hpp"

namespace imgmotif {
namespace {

// Sums the rows under each of `cells` equal parts of the height, and turns the result.
// Each run of `together` rows counts as one. Weights are in 1/cells of a row, so sums of whole
// numbers stay exact and ties stay ties.
template <class Sum, class T>
Grid<Sum> sum_and_turn(Plane<const T> plane, size_t together, size_t cells) {
    const size_t side = plane.height / together;
    Grid<Sum> sums(cells, plane.width);
    std::vector<const T*> rows;
    std::vector<Sum> weights;
    for (size_t cell = 0; cell < cells; ++cell) {
        const size_t begin = cell * side;
        const size_t end = begin + side;
        rows.clear();
        weights.clear();
        for (size_t at = begin / cells; at * cells < end; ++at) {
            const size_t overlap = std::min(end, (at + 1) * cells) - std::max(begin, at * cells);
            for (size_t row = at * together; row < (at + 1) * together; ++row) {
                rows.push_back(plane.row(row));
                weights.push_back(static_cast<Sum>(overlap));
            }
        }
        sum_rows(rows, weights, plane.width, sums.row(cell));
    }
    Grid<Sum> turned(plane.width, cells);
    real_kernels<Sum>().transpose(sums.begin(), plane.width, cells, plane.width, turned.begin(),
                                  cells);
    return turned;
}

// Each cell's area-weighted sum over all channels; the weights add up to height * width.
template <class T>
Grid<double> cell_sums(Raster<T> image, size_t cells) {
    using Sum = std::conditional_t<std::is_same_v<T, double>, double, float>;
    const Grid<Sum> columns =
        sum_and_turn<Sum, T>({image.data, image.height, image.width * image.channels}, 1, cells);
    return sum_and_turn<double, Sum>(columns, image.channels, cells);
}

void scan_rows(const std::uint8_t* top, const std::uint8_t* bottom, size_t right, size_t n,
               std::uint8_t* out) {
    active_kernels().scan_bytes(top, bottom, right, n, out);
}

void scan_rows(const double* top, const double* bottom, size_t right, size_t n, std::uint8_t* out) {
    active_kernels().scan_doubles(top, bottom, right, n, out);
}

}  // namespace

template <class T>
std::vector<std::uint8_t> quadrant_scans(Raster<T> image, size_t strata, double uniformity) {
    require(strata >= 1 && strata <= 10, "strata is out of range");
    require(std::is_same_v<T, double> || image.height <= 65536, "too tall for exact sums of bytes");
    Grid<double> sums = cell_sums(image, size_t{1} << strata);
    double limit = uniformity * static_cast<double>(image.height * image.width * image.channels);
    std::vector<std::uint8_t> codes((sums.size() - 1) / 3);
    std::vector<std::uint8_t> scans(sums.width());
    for (size_t side = sums.width() / 2; side > 0; side /= 2, limit *= 4) {
        Grid<double> parents(side, side);
        std::uint8_t* out = &codes[(side * side - 1) / 3];
        for (size_t y = 0; y < side; ++y) {
            const double* top = sums.row(2 * y);
            const double* bottom = sums.row(2 * y + 1);
            scan_rows(top, bottom, 1, 2 * side - 1, scans.data());
            for (size_t x = 0; x < 2 * side; x += 2) {
                const auto [low, high] =
                    std::minmax({top[x], top[x + 1], bottom[x], bottom[x + 1]});
                *out++ = scans[x] + (high - low < limit ? scan_count : 0);
                parents.row(y)[x / 2] = top[x] + top[x + 1] + bottom[x] + bottom[x + 1];
            }
        }
        sums = std::move(parents);
    }
    return codes;
}

std::vector<std::uint8_t> histogram_peaks(Pixels pixels, size_t count) {
    // Neighbours are often equal, so they count in separate tables and need not wait in turn.
    std::array<std::array<std::uint32_t, 3 * 255 + 1>, 4> totals{};
    const std::uint8_t* pixel = pixels.data;
    for (size_t i = 0; i < pixels.height * pixels.width; ++i, pixel += pixels.channels) {
        ++totals[i % 4][pixels.channels == 1 ? 3 * pixel[0] : pixel[0] + pixel[1] + pixel[2]];
    }
    std::array<size_t, 258> padded{};
    size_t* const heights = &padded[1];
    for (const auto& table : totals) {
        for (size_t total = 0; total < table.size(); ++total)
            heights[(total + 1) / 3] += table[total];
    }

    std::array<int, 256> levels{};
    std::iota(levels.begin(), levels.end(), 0);
    std::stable_sort(levels.begin(), levels.end(),
                     [&](int a, int b) { return heights[a] > heights[b]; });
    std::vector<std::uint8_t> peaks;
    for (const int level : levels) {
        if (peaks.size() == count || heights[level] == 0) break;
        if (heights[level] < std::max(heights[level - 1], heights[level + 1])) continue;
        // Kept this far apart, no peak can match two of another image's.
        const int place = std::min(level, kernels::no_peak - 1);
        const auto close = [&](int peak) {
            return std::abs(peak - place) <= 2 * kernels::peak_tolerance;
        };
        if (std::none_of(peaks.begin(), peaks.end(), close)) peaks.push_back(place);
    }
    peaks.resize(count, kernels::no_peak);
    return peaks;
}

template <class T>
std::vector<std::int64_t> scan_pairs(Raster<T> image, size_t distance) {
    constexpr size_t pairs = scan_count * scan_count;
    const size_t channels = image.channels;
    const size_t cells = image.width / 2;
    std::vector<std::int64_t> counts(channels * pairs);
    if (cells <= distance) return counts;
    // Scanning at every column wastes half the lanes, but is quicker than gathering cells.
    Buffer<std::uint8_t> scans((2 * cells - 1) * channels);
    Buffer<std::uint8_t> codes(scans.size() - 2 * distance * channels);
    for (size_t y = 0; y + 1 < image.height; y += 2) {
        scan_rows(image.row(y), image.row(y + 1), channels, scans.size(), scans.data());
        std::transform(scans.data(), scans.data() + codes.size(), &scans[2 * distance * channels],
                       codes.data(),
                       [](auto left, auto right) { return left * scan_count + right; });
        std::int64_t* const table = counts.data();
        const std::uint8_t* const row = codes.data();
        for (size_t at = 0, end = codes.size(); at < end; at += 2 * channels) {
            ++table[row[at]];
            if (channels == 1) continue;
            ++table[pairs + row[at + 1]];
            ++table[2 * pairs + row[at + 2]];
        }
    }
    return counts;
}

template std::vector<std::uint8_t> quadrant_scans(Pixels, size_t, double);
template std::vector<std::uint8_t> quadrant_scans(Raster<double>, size_t, double);
template std::vector<std::int64_t> scan_pairs(Pixels, size_t);
template std::vector<std::int64_t> scan_pairs(Raster<double>, size_t);

}  // namespace imgmotif
