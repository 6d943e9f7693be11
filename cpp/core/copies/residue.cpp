#include "core/copies/residue.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/resample.hpp"

namespace imgmotif {
namespace {

// Tone and, if there is colour, red and blue less green, on a grid of about this many cells.
// Colour is halved, as in a JPEG.
std::vector<Map> planes_of(Pixels pixels, double cells) {
    const auto height = static_cast<double>(pixels.height);
    const auto width = static_cast<double>(pixels.width);
    const double zoom = std::sqrt(std::min(1.0, cells / (height * width)));
    const auto length = [zoom](double side) {
        return std::max<size_t>(16, static_cast<size_t>(std::lround(side * zoom)));
    };
    std::vector<Map> planes;
    planes.push_back(resize_grey(pixels, length(height), length(width)));
    if (pixels.channels == 1) return planes;
    const std::vector<Map> rgb =
        resize(pixels, length(height) / 2, length(width) / 2, {0, 0, width, height});
    for (const size_t channel : {0, 2})
        planes.push_back(each(std::minus<>(), rgb[channel], rgb[1]));
    return planes;
}

// Where each cell of the grid lies, under a map between pictures with sides of 1.
std::array<Map, 2> places_of(const Map& grid, const Affine& map) {
    const Affine step = map * Affine::scaling(1 / static_cast<double>(grid.width()),
                                              1 / static_cast<double>(grid.height()));
    Map columns(1, grid.width());
    std::iota(columns.begin(), columns.end(), 0.5F);
    std::array places{Map(grid.height(), grid.width()), Map(grid.height(), grid.width())};
    for (size_t axis = 0; axis < 2; ++axis) {
        const double* terms = &step.m[3 * axis];
        for (size_t y = 0; y < grid.height(); ++y) {
            const auto start =
                static_cast<float>(terms[1] * (static_cast<double>(y) + 0.5) + terms[2]);
            std::transform(columns.begin(), columns.end(), places[axis].row(y),
                           [start, slope = static_cast<float>(terms[0])](float x) {
                               return start + slope * x;
                           });
        }
    }
    return places;
}

// Errors of compression and resampling change sign from pixel to pixel, so smoothing cancels them
// and leaves a mark. A steep slope excuses a difference, since the map is not exact.
float largest_difference(const Map& original, const Map& copy) {
    static const Taps smoothing = gaussian(1.2F, 3);
    const Map expected = blurred(original, smoothing);
    const Map found = blurred(copy, smoothing);
    const auto down = static_cast<std::ptrdiff_t>(copy.width());
    std::vector<float> largest(copy.width());
    for (size_t y = 1; y + 1 < copy.height(); ++y) {
        const float* a = expected.row(y);
        const float* b = found.row(y);
        for (std::ptrdiff_t x = 1; x + 1 < down; ++x) {
            const float slope = std::abs(a[x + 1] - a[x - 1]) + std::abs(a[x + down] - a[x - down]);
            largest[x] = std::max(largest[x], std::abs(a[x] - b[x]) - 0.2F * slope);
        }
    }
    return *std::max_element(largest.begin(), largest.end());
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
    std::array<float, 2> largest{};
    // Colour that the copy has lost is nothing of its own.
    const bool is_grey = std::all_of(own.begin() + 1, own.end(), [](const Map& plane) {
        return std::all_of(plane.begin(), plane.end(), [](float v) { return std::abs(v) < 4; });
    });
    for (size_t plane = 0; plane < (is_grey ? 1 : own.size()); ++plane) {
        const Map expected = plane < theirs.size()
                                 ? sampled(theirs[plane], places_of(own[plane], map.inverse()))
                                 : each([](float) { return 0.0F; }, own[plane]);
        const size_t kind = std::min<size_t>(plane, 1);
        largest[kind] = std::max(largest[kind], largest_difference(expected, own[plane]));
    }
    return largest;
}

}  // namespace imgmotif
