// Lays one picture exactly over another, starting from a rough map between them.
#pragma once

#include <optional>

#include "core/copies/warp.hpp"
#include "core/maps.hpp"
#include "core/resample.hpp"

namespace imgmotif {

// The same part of two pictures, pixel for pixel.
struct Overlay {
    Map first;
    Map second;  // inverted, if it is a negative
    Map inside;  // 1 where the second picture reaches, and otherwise 0
};

class Alignment {
public:
    // `map` takes the first picture to the second, each with sides of 1. The grid has up to
    // `side` x `side` cells, and no more than either picture has pixels there.
    static std::optional<Alignment> start(Pixels first, Pixels second, const Affine& map,
                                          double side);

    // Improves the map. With `bend`, it may curve, as under perspective. False if nothing fits.
    bool refine(bool bend);

    [[nodiscard]] Overlay overlay() const;
    [[nodiscard]] Affine map() const;
    [[nodiscard]] bool negative() const { return sign_ < 0; }

private:
    // A place on the grid runs from -1 to 1 each way. The map is a polynomial in that.
    static constexpr size_t flat_terms = 3;
    static constexpr size_t terms = 6;

    struct Level {
        Level(Map first, Map second);
        Map first;
        Map second;
        Map detail;  // the first, without its slow changes
        std::vector<Map> basis;
    };

    struct Step {
        double likeness;
        double movement;  // in cells
    };

    Alignment(Pixels first, Pixels second, const Window& window, const Affine& map, double cells);
    [[nodiscard]] std::array<Map, 2> places(const Level& level) const;
    Step improve(const Level& level, size_t count);

    Window window_;              // of the first picture, whose sides are 1
    std::vector<Level> levels_;  // coarse first
    std::array<std::array<double, terms>, 2> polynomial_{};
    float sign_ = 0;
};

}  // namespace imgmotif
