// What the core may ask of a vector level. Every level gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace imgmotif::kernels {

using std::size_t;

// Sequences compared at once, one in each vector lane.
constexpr size_t panel_width = 32;

// Sums are split over this many lanes at every level, so that they round alike.
constexpr size_t sum_lanes = 16;

// Some sequences (the rows) against one panel of others (the columns).
template <class T>
struct Tile {
    const T* rows;
    const std::int64_t* row_starts;  // row_count + 1 offsets into rows
    size_t row_count;

    const T* panel;  // [length][panel_width], padded with zeros
    const size_t* column_lengths;
    size_t column_count;
    size_t length;  // of the longest column

    T epsilon;
    std::int64_t window;  // negative for none
    size_t alphabet;      // nonzero if every row value is a whole number below it
    const T* weights;
    size_t weight_count;

    void* scratch;  // room for one line of a DTW table, or (alphabet + 3) lines of bits
    T* out;         // [row_count][panel_width]
    void (*checkpoint)();
};

// out[i] = sum over t of weights[t] * sources[t][i]
template <class T>
struct Taps {
    const T* const* sources;
    size_t count;
};

template <class T>
struct Summary {
    T low;
    T high;
    double sum;
};

struct PowerSums {
    double squares[sum_lanes];
    double cubes[sum_lanes];
    double fourths[sum_lanes];
};

// Additive costs for the best-node search, as functions of a coefficient's share of the energy.
enum class Cost : std::uint8_t { none, entropy, log_energy, l1, threshold };

// The samples under one segment of a series; the last may be only partly under it.
struct Segment {
    size_t first;
    size_t last;
    double last_share;
};

struct SymbolPlan {
    size_t length;
    const Segment* segments;
    size_t segment_count;
    double segment_length;
    const double* breakpoints;
    size_t breakpoint_count;
    bool normalise;
    bool extended;
};

// Histogram peaks this many grey levels apart still match.
constexpr int peak_tolerance = 12;
constexpr int no_peak = 255;

// out[i] is the Peano scan of top[i], top[i + right], bottom[i] and bottom[i + right].
template <class T>
using ScanRows = void (*)(const T* top, const T* bottom, size_t right, size_t n, std::uint8_t* out);

// A map's derivatives, up to the third order.
struct Jet {
    const float *x, *xx, *xxx, *y, *xy, *xxy, *yy, *xyy, *yyy;
};

// 0 at and beyond `low` and `high`, 1 at `peak`, and straight between them.
struct Hat {
    float low;
    float peak;
    float high;
};

template <class T>
struct RealKernels {
    void (*filter)(Taps<T> taps, const T* weights, size_t n, T* out);
    void (*filter_pair)(Taps<T> taps, const T* low, const T* high, size_t n, T* low_out,
                        T* high_out);
    void (*transpose)(const T* in, size_t stride, size_t height, size_t width, T* out,
                      size_t out_stride);
    Summary<T> (*summarise)(const T* values, size_t n);
    // out = (values - offset) * factor, worked out in double precision
    void (*rescale)(const T* values, size_t n, double offset, double factor, float* out);
    // From a panel of series to a panel of symbols. False if a value is not finite.
    bool (*symbolise)(const SymbolPlan& plan, const T* panel, size_t count, double* out);

    T (*squared_distance)(const T* a, const T* b, size_t n);
    // Never above squared_distance. Its bits vary by level, so it may only rule pairs out.
    void (*squared_distance_floor)(const Tile<T>&, const T* row_norms, const T* column_norms);
    void (*manhattan)(const Tile<T>&);
    void (*canberra)(const Tile<T>&);
    void (*likelihood_ratio)(const Tile<T>&);
    void (*quadrant)(const Tile<T>&);
    void (*squared_dtw)(const Tile<T>&);
    void (*lcss)(const Tile<T>&);
    void (*edit)(const Tile<T>&);
    // For each row, a bit for each column that is within the row's limit or the column's.
    void (*screen)(const T* tile, size_t rows, const T* row_limits, const T* column_limits,
                   std::uint32_t* masks);
};

struct Table {
    RealKernels<float> f32;
    RealKernels<double> f64;

    void (*add_powers)(const float* values, size_t n, PowerSums& sums);
    // `floor` is the share below which a coefficient counts as nothing.
    double (*cost)(Cost kind, const float* values, size_t n, float inverse_energy, float floor);
    void (*filter_bytes)(Taps<std::uint8_t> taps, const float* weights, size_t n, float* out);
    void (*filter_floats)(Taps<float> taps, const double* weights, size_t n, double* out);
    ScanRows<std::uint8_t> scan_bytes;
    ScanRows<double> scan_doubles;
    void (*luma)(const float* rgb, size_t n, float* out);

    // The places, two rows or more from the top and bottom, that are above or below all eight
    // neighbours and further than `least` from 0. Returns how many there are.
    size_t (*extremes)(const float* map, size_t width, size_t size, float least,
                       std::uint32_t* out);
    // Bilinear, with the rim repeated outward. The map is 2 x 2 at least, and n is 16 at least.
    void (*sample)(const float* map, size_t height, size_t width, const float* xs, const float* ys,
                   size_t n, float* out);
    // Lists (i << 8 | distance) where codes i and i + gap differ in at most `limit` bits.
    size_t (*close_codes)(const std::uint64_t* codes, size_t gap, size_t n, unsigned limit,
                          std::uint32_t* out);
    // (distance << 8 | i) for the nearest of up to 256 codes.
    std::uint32_t (*nearest_code)(std::uint64_t code, const std::uint64_t* codes, size_t n);

    float (*dot)(const float* a, const float* b, size_t n);
    void (*log_above)(float* values, size_t n, float floor);
    void (*hat)(const float* values, size_t n, Hat shape, float* out);
    // The height and width are those of `out`.
    void (*pool)(const float* in, size_t stride, size_t height, size_t width, float* out);
    // The complex response's magnitude along a direction, shrunk where it is near `noise`.
    void (*steer)(const Jet& jet, size_t n, float cosine, float sine, float noise, float* out);
    // How far each place is a blob (signed) or a saddle, and not a slope, whatever its contrast.
    void (*curvatures)(const Jet& jet, size_t n, float floor, float* blob, float* saddle);
    // The sum of up to 8,000 differences, each counting for 8 at most.
    unsigned (*small_steps)(const std::uint8_t* a, const std::uint8_t* b, size_t n);
    // out[i] is the median of the three rows at i, i + step and i + 2 * step.
    void (*median)(const std::uint8_t* above, const std::uint8_t* row, const std::uint8_t* below,
                   size_t step, size_t n, std::uint8_t* out);
};

}  // namespace imgmotif::kernels
