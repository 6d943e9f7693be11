#include "core/copies/residue.hpp"

#include <algorithm>
#include <cmath>

#include "core/resample.hpp"

namespace imgmotif {
namespace {

// Tone and, if there is colour, red and blue less green, on a grid of about this many cells.
std::vector<Map> planes_of(Pixels pixels, double cells) {
    const auto height = static_cast<double>(pixels.height);
    const auto width = static_cast<double>(pixels.width);
    const double zoom = std::sqrt(std::min(1.0, cells / (height * width)));
    const auto length = [zoom](double side) {
        return std::max<size_t>(8, static_cast<size_t>(std::lround(side * zoom)));
    };
    std::vector<Map> rgb = resize(pixels, length(height), length(width), {0, 0, width, height});
    if (rgb.size() == 1) return rgb;
    std::vector<Map> planes;
    planes.push_back(weighted_sum(rgb, {0.299F, 0.587F, 0.114F}));
    for (const size_t channel : {0, 2})
        planes.push_back(each(std::minus<>(), rgb[channel], rgb[1]));
    return planes;
}

// Where each cell of the grid lies, under a map between pictures with sides of 1.
std::array<Map, 2> places_of(const Map& grid, const Affine& map) {
    const Affine step = map * Affine::scaling(1 / static_cast<double>(grid.width()),
                                              1 / static_cast<double>(grid.height()));
    std::array places{Map(grid.height(), grid.width()), Map(grid.height(), grid.width())};
    for (size_t y = 0; y < grid.height(); ++y) {
        for (size_t x = 0; x < grid.width(); ++x) {
            const Point p = step({static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5});
            places[0].row(y)[x] = static_cast<float>(p.x);
            places[1].row(y)[x] = static_cast<float>(p.y);
        }
    }
    return places;
}

// Errors of compression and resampling change sign from pixel to pixel, so smoothing cancels them
// and leaves a mark. A steep slope excuses a difference, since the map is not exact.
float largest_difference(const Map& original, const Map& copy, const Taps& smoothing) {
    const Map expected = blurred(original, smoothing);
    const auto [dx, dy] = gradient(expected);
    const Map excess =
        each([](float a, float b, float x,
                float y) { return std::abs(a - b) - 0.4F * (std::abs(x) + std::abs(y)); },
             expected, blurred(copy, smoothing), dx, dy);
    float largest = 0;
    for (size_t y = 1; y + 1 < excess.height(); ++y) {
        largest = std::max(largest, *std::max_element(excess.row(y) + 1, excess.row(y + 1) - 1));
    }
    return largest;
}

}  // namespace

std::array<float, 2> residue(Pixels original, Pixels copy, const Affine& map, double side) {
    const double zoom = std::abs(map.determinant());
    require(side >= 8 && side <= 4096, "the grid's side is out of range");
    require(zoom > 1e-3 && zoom < 1e3 && std::abs(map.m[2]) + std::abs(map.m[5]) < 1e3 &&
                map.distortion() < 40,
            "the map is out of range");
    const std::vector<Map> own = planes_of(copy, side * side);
    const std::vector<Map> theirs = planes_of(original, static_cast<double>(own[0].size()) * zoom);
    const std::array<Map, 2> places = places_of(own[0], map.inverse());
    // JPEG keeps colour at half the resolution.
    static const std::array smoothing{gaussian(1.2F, 3), gaussian(2.4F, 6)};
    std::array<float, 2> largest{};
    // Colour that the copy has lost is nothing of its own.
    const bool is_grey = std::all_of(own.begin() + 1, own.end(), [](const Map& plane) {
        return std::all_of(plane.begin(), plane.end(), [](float v) { return std::abs(v) < 4; });
    });
    for (size_t plane = 0; plane < (is_grey ? 1 : own.size()); ++plane) {
        const Map expected = plane < theirs.size() ? sampled(theirs[plane], places)
                                                   : each([](float) { return 0.0F; }, own[0]);
        const size_t kind = std::min<size_t>(plane, 1);
        largest[kind] =
            std::max(largest[kind], largest_difference(expected, own[plane], smoothing[kind]));
    }
    return largest;
}

}  // namespace imgmotif
