// Brings pixels to a working size.
#pragma once

#include "core/arrays.hpp"

namespace imgmotif {

// A part of an image, in pixels. Where it reaches outside, the rim is repeated.
struct Window {
    double left;
    double top;
    double width;
    double height;
};

// Resizes with a triangle filter, widened when reducing so that fine detail does not alias.
// The result has one plane for each channel, on the pixels' own scale of 0 to 255.
std::vector<Grid<float>> resize(Pixels pixels, size_t height, size_t width, const Window& window);
Grid<float> resize(Plane<const float> plane, size_t height, size_t width);

// Luma by the weights of ITU-R BT.601, at the given size.
Grid<float> resize_grey(Pixels pixels, size_t height, size_t width);

}  // namespace imgmotif
