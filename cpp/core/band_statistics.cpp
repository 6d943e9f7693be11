#include "core/band_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/dispatch.hpp"
#include "core/filter_banks.hpp"

namespace imgmotif {
namespace {

// Single-precision sums lose accuracy on longer stretches.
constexpr size_t stretch = 4096;
// Below these, a band's spread (beside the signal's range) or its skewness is rounding noise.
constexpr double flat_spread = 4e-6;
constexpr double symmetric_skewness = 1e-4;
// Keeps fourth powers clear of both overflow and subnormal numbers.
constexpr double working_range = 65536;

// A signal as (mean + unit * values). Every band of `values` has a mean of exactly zero.
struct Centred {
    Grid<float> values;
    double mean;
    double unit;
};

template <class T>
Centred centre(Plane<const T> signal) {
    const kernels::Summary<T> summary = real_kernels<T>().summarise(signal.data, signal.size());
    const double low = summary.low;
    const double high = summary.high;
    const double mean = std::clamp(summary.sum / static_cast<double>(signal.size()), low, high);
    const double unit = (high > low ? high - low : std::max(std::abs(high), 1.0)) / working_range;
    Centred centred{{signal.height, signal.width}, mean, unit};
    real_kernels<T>().rescale(signal.data, signal.size(), mean, 1 / unit, centred.values.begin());
    return centred;
}

double total(const double (&lanes)[kernels::sum_lanes]) {
    return std::accumulate(std::begin(lanes), std::end(lanes), 0.0);
}

void add_powers(const float* values, size_t n, kernels::PowerSums& sums) {
    for (size_t at = 0; at < n; at += stretch) {
        active_kernels().add_powers(values + at, std::min(stretch, n - at), sums);
    }
}

void write_moments(const kernels::PowerSums& sums, double samples, double mean, double unit,
                   double* out) {
    const double second = total(sums.squares) / samples;
    const bool flat = std::sqrt(second) < flat_spread * working_range;
    const double skewness = flat ? 0 : total(sums.cubes) / samples / (second * std::sqrt(second));
    out[0] = mean;
    out[1] = flat ? 0 : second * unit * unit;
    out[2] = std::abs(skewness) < symmetric_skewness ? 0 : skewness;
    out[3] = flat ? 0 : total(sums.fourths) / samples / (second * second);
    out[4] = out[1] + mean * mean;
}

void add_to_histogram(const float* row, size_t n, size_t bins, float bins_per_unit,
                      double* counts) {
    const auto last = static_cast<float>(bins - 1);
    const float middle = static_cast<float>(bins) / 2;
    for (size_t x = 0; x < n; ++x) {
        const float bin = std::min(last, std::max(0.0F, row[x] * bins_per_unit + middle));
        ++counts[static_cast<int>(bin)];
    }
}

double cost_of(const float* values, size_t n, Cost cost, double energy, size_t samples) {
    if (energy <= 0) return 0;
    // A coefficient below 1% of the signal's root mean square counts as nothing.
    const auto floor = static_cast<float>(1e-4 / static_cast<double>(samples));
    double sum = 0;
    for (size_t at = 0; at < n; at += stretch) {
        sum += active_kernels().cost(cost, values + at, std::min(stretch, n - at),
                                     static_cast<float>(1 / energy), floor);
    }
    return sum;
}

// Gathers one tree's statistics from the rows of its bands.
class Gatherer {
public:
    Gatherer(const Centred& signal, const BandQuery& query, double* values, double* costs)
        : signal_(signal),
          query_(query),
          values_(values),
          costs_(costs),
          sums_(query.bands()),
          uncentred_(signal.values.width()) {
        for (size_t scale = 0; scale <= query.shape.scales; ++scale) {
            first_slots_.push_back(query.bands_before(scale));
        }
        std::fill_n(values, query.bands() * query.values(), 0.0);
        std::fill_n(costs, query.bands(), 0.0);
        if (query.cost == Cost::none) return;
        kernels::PowerSums sums{};
        add_powers(signal.values.begin(), signal.values.size(), sums);
        energy_ = total(sums.squares) + samples() * std::pow(signal.mean / signal.unit, 2);
    }

    void add_row(size_t scale, size_t band, const float* row) {
        const size_t slot = first_slots_[scale] + band;
        const size_t width = signal_.values.width();
        if (query_.bins > 0) {
            const double per_unit = static_cast<double>(query_.bins) / 2 / query_.limit;
            add_to_histogram(row, width, query_.bins, static_cast<float>(per_unit * signal_.unit),
                             values_ + slot * query_.bins);
        } else {
            add_powers(row, width, sums_[slot]);
        }
        if (query_.cost == Cost::none) return;
        if (band == 0) {
            const auto offset = static_cast<float>(band_mean(scale, band) / signal_.unit);
            for (size_t x = 0; x < width; ++x) uncentred_[x] = row[x] + offset;
            row = uncentred_.data();
        }
        const auto phases = static_cast<double>(query_.shape.bands(scale));
        costs_[slot] += cost_of(row, width, query_.cost, energy_, signal_.values.size()) / phases;
    }

    void finish() {
        for (size_t scale = query_.first_scale(); scale <= query_.shape.scales; ++scale) {
            for (size_t band = 0; band < query_.shape.bands(scale); ++band) {
                const size_t slot = first_slots_[scale] + band;
                double* out = values_ + slot * query_.values();
                for (size_t bin = 0; bin < query_.bins; ++bin) out[bin] /= samples();
                if (query_.bins > 0) continue;
                write_moments(sums_[slot], samples(), band_mean(scale, band), signal_.unit, out);
            }
        }
    }

private:
    [[nodiscard]] double samples() const { return static_cast<double>(signal_.values.size()); }

    // Each low-pass filter has a gain of root 2, and each high-pass filter of 0.
    [[nodiscard]] double band_mean(size_t scale, size_t band) const {
        if (band != 0) return 0;
        return signal_.mean * std::sqrt(static_cast<double>(query_.shape.bands(scale)));
    }

    const Centred& signal_;
    const BandQuery& query_;
    double* values_;
    double* costs_;
    std::vector<kernels::PowerSums> sums_;
    std::vector<float> uncentred_;
    std::vector<size_t> first_slots_;
    double energy_ = 0;
};

}  // namespace

BandQuery::BandQuery(PacketShape shape, Cost cost, size_t bins, double limit)
    : shape(shape), cost(cost), bins(bins), limit(limit) {
    require(bins <= 65536, "there are too many bins");
    require(bins == 0 || limit > 0, "the histogram's limit must be positive");
}

size_t BandQuery::bands_before(size_t scale) const {
    size_t count = 0;
    for (size_t earlier = first_scale(); earlier < scale; ++earlier) count += shape.bands(earlier);
    return count;
}

template <class T>
void band_statistics(Plane<const T> signal, const BandQuery& query, double* values, double* costs,
                     const Execution& execution) {
    require(signal.size() > 0, "the signal is empty");
    const Centred centred = centre(signal);
    const Wanted wanted = query.cost == Cost::none ? Wanted::last_scale : Wanted::every_scale;
    parallel_for(tree_count, execution, [&](size_t tree, size_t) {
        const size_t first = tree * query.bands();
        Gatherer gatherer(centred, query, values + first * query.values(), costs + first);
        walk_tree<float>(centred.values, query.shape, tree, wanted,
                         [&](size_t scale, size_t band, const float* row) {
                             gatherer.add_row(scale, band, row);
                         });
        gatherer.finish();
    });
}

void row_costs(Plane<const float> rows, Cost cost, double energy, size_t samples, double* out) {
    require(samples > 0, "the signal is empty");
    for (size_t y = 0; y < rows.height; ++y) {
        out[y] = cost_of(rows.row(y), rows.width, cost, energy, samples);
    }
}

template void band_statistics(Plane<const float>, const BandQuery&, double*, double*,
                              const Execution&);
template void band_statistics(Plane<const double>, const BandQuery&, double*, double*,
                              const Execution&);

}  // namespace imgmotif
