#include "core/resample.hpp"

#include <algorithm>
#include <cmath>

#include "core/dispatch.hpp"

namespace imgmotif {
namespace {

// Makes `height` rows from the `span` rows that begin at `start`.
template <class T>
Grid<float> resize_rows(Plane<const T> source, size_t height, double start, double span) {
    require(source.size() > 0 && height > 0, "an image cannot be empty");
    const double step = span / static_cast<double>(height);
    const double reach = std::max(step, 1.0);
    Grid<float> out(height, source.width);
    std::vector<const T*> rows;
    std::vector<float> weights;
    for (size_t y = 0; y < height; ++y) {
        const double centre = std::clamp(start + (static_cast<double>(y) + 0.5) * step - 0.5, 0.0,
                                         static_cast<double>(source.height - 1));
        const auto first = static_cast<size_t>(std::max(0.0, centre - reach + 1));
        rows.clear();
        weights.clear();
        double sum = 0;
        for (size_t at = first; at < source.height; ++at) {
            const double weight = reach - std::abs(static_cast<double>(at) - centre);
            if (weight <= 0 && at > first) break;
            rows.push_back(source.row(at));
            weights.push_back(static_cast<float>(weight));
            sum += weight;
        }
        for (float& weight : weights) weight /= static_cast<float>(sum);
        sum_rows(rows, weights, source.width, out.row(y));
    }
    return out;
}

template <class T>
Grid<float> resize_rows(Plane<const T> source, size_t height) {
    return resize_rows(source, height, 0, static_cast<double>(source.height));
}

// Filters across columns by turning the plane, since the kernels sum whole rows.
std::vector<Grid<float>> resize_columns(const Grid<float>& rows, size_t channels, size_t width,
                                        double start, double span) {
    const size_t height = rows.height();
    const auto transpose = active_kernels().f32.transpose;
    Grid<float> turned(rows.width(), height);
    transpose(rows.begin(), rows.width(), height, rows.width(), turned.begin(), height);
    const Grid<float> resized = resize_rows<float>(
        {turned.begin(), rows.width() / channels, channels * height}, width, start, span);
    std::vector<Grid<float>> planes;
    for (size_t channel = 0; channel < channels; ++channel) {
        transpose(resized.begin() + channel * height, resized.width(), width, height,
                  planes.emplace_back(height, width).begin(), width);
    }
    return planes;
}

Grid<float> resize_columns(Grid<float> rows, size_t width) {
    if (rows.width() == width) return rows;
    return std::move(resize_columns(rows, 1, width, 0, static_cast<double>(rows.width())).front());
}

Plane<const std::uint8_t> interleaved(Pixels pixels) {
    return {pixels.data, pixels.height, pixels.width * pixels.channels};
}

}  // namespace

std::vector<Grid<float>> resize(Pixels pixels, size_t height, size_t width, const Window& window) {
    return resize_columns(resize_rows(interleaved(pixels), height, window.top, window.height),
                          pixels.channels, width, window.left, window.width);
}

Grid<float> resize(Plane<const float> plane, size_t height, size_t width) {
    return resize_columns(resize_rows(plane, height), width);
}

Grid<float> resize_grey(Pixels pixels, size_t height, size_t width) {
    Grid<float> rows = resize_rows(interleaved(pixels), height);
    if (pixels.channels == 1) return resize_columns(std::move(rows), width);
    Grid<float> grey(height, pixels.width);
    active_kernels().luma(rows.begin(), grey.size(), grey.begin());
    return resize_columns(std::move(grey), width);
}

}  // namespace imgmotif
