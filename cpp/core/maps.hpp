// Arithmetic on maps: planes of floats, with one value for each place in a picture.
#pragma once

#include <array>
#include <initializer_list>

#include "core/arrays.hpp"

namespace imgmotif {

using Map = Grid<float>;
using Taps = std::vector<float>;

// out[i] = combine(first[i], rest[i]...)
template <class Combine, class... Maps>
Map each(Combine combine, const Map& first, const Maps&... rest) {
    Map out(first.height(), first.width());
    float* __restrict values = out.begin();
    const auto run = [&, n = out.size()](const auto*... in) {
        for (size_t i = 0; i < n; ++i) values[i] = combine(in[i]...);
    };
    run(first.begin(), rest.begin()...);
    return out;
}

float sum_of_products(const Map& a, const Map& b);
float mean_of_products(const Map& a, const Map& b);
float mean(const Map& map);
// To within 1/256 of the map's highest value, for maps with no negative values.
float quantile(const Map& map, float share);

// log(map + floor)
Map log_above(Map map, float floor);
Map weighted_sum(const std::vector<Map>& maps, const Taps& weights);

// For each knot, how near each value is to it. The shares of one value add up to 1.
std::vector<Map> shares(const Map& map, std::initializer_list<float> knots);

// The values at places across and down a map, each from 0 to 1, by bilinear interpolation.
Map sampled(const Map& map, const std::array<Map, 2>& places);
// Half the size, by the mean of each 2 x 2 block.
Map pooled(const Map& map);
// Half the size, by the low-pass branch of the wavelet packet.
Map halved(const Map& map);

// Filters a map, mirrored at its edges, with kernels of 2 * reach + 1 taps.
class SeparableFilter {
public:
    SeparableFilter(const Map& map, size_t reach);
    // The first pass, which any number of second passes can share.
    SeparableFilter& down(const Taps& taps);
    Map across(const Taps& taps);

private:
    size_t height_;
    size_t width_;
    size_t stride_;
    Buffer<float> padded_;
    Buffer<float> columns_;
};

Map blurred(const Map& map, const Taps& taps);
// Central differences along the rows and down the columns, and 0 at the rim.
std::array<Map, 2> gradient(const Map& map);

// A Gaussian's derivative of the given order, scaled so that orders are comparable.
Taps gaussian(float sigma, size_t reach, size_t order = 0);

}  // namespace imgmotif
