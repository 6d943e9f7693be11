// Moments, histograms and costs of wavelet bands, pooled over their phases.
#pragma once

#include "core/wavelet.hpp"
#include "kernels/table.hpp"

namespace imgmotif {

using kernels::Cost;

// Mean, variance, skewness, kurtosis and energy.
constexpr size_t moment_count = 5;

struct BandQuery {
    explicit BandQuery(PacketShape shape, Cost cost = Cost::none, size_t bins = 0,
                       double limit = 0);

    PacketShape shape;
    // With a cost, every scale is reported; without one, only the last.
    Cost cost;
    // With bins, a histogram over +-limit about the band's mean takes the place of the moments.
    size_t bins;
    double limit;

    [[nodiscard]] size_t first_scale() const { return cost == Cost::none ? shape.scales : 1; }
    // The number of reported bands, in one tree, that come before `scale`.
    [[nodiscard]] size_t bands_before(size_t scale) const;
    [[nodiscard]] size_t bands() const { return bands_before(shape.scales + 1); }
    [[nodiscard]] size_t values() const { return bins > 0 ? bins : moment_count; }
};

// Writes values as [tree][band][value] and costs, averaged over phases, as [tree][band].
template <class T>
void band_statistics(Plane<const T> signal, const BandQuery& query, double* values, double* costs,
                     const Execution& execution);

// The cost of each row, for coefficients of a signal with this energy and number of samples.
void row_costs(Plane<const float> rows, Cost cost, double energy, size_t samples, double* out);

}  // namespace imgmotif
