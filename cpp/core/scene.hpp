// A picture as the default descriptor sees it: at one size, and centred on its figure if it has
// one.
#pragma once

#include "core/maps.hpp"

namespace imgmotif {

// Edges in brightness and colour alike, at half a scene's size.
struct Edges {
    Map strength;  // above that of the picture's own grain
    // Twice the direction across the edge, as a unit vector: the same for dark and for light.
    Map cosine;
    Map sine;
    // The centre and the root-mean-square radius of all that strength, in these maps' pixels.
    float x;
    float y;
    float radius;
};

struct Scene {
    Map luma;
    Map half_luma;
    Map red_green;  // at half size, as is yellow_blue
    Map yellow_blue;
    Edges edges;
    // The power of white noise that would disturb luma as much as the picture's own noise does.
    float noise;
    // From 0 to 1: how clearly it is one thing on a plain ground, and a two-tone one at that.
    float figure;
    float drawing;
};

Scene scene_of(Pixels pixels);

}  // namespace imgmotif
