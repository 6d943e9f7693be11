// Maps between pictures. Places are in pixels, with (0, 0) at a picture's top left corner.
#pragma once

#include <array>
#include <cmath>

namespace imgmotif {

struct Point {
    double x;
    double y;
};

// x' = m[0] x + m[1] y + m[2], and y' = m[3] x + m[4] y + m[5]
struct Affine {
    static Affine scaling(double x, double y) { return {{x, 0, 0, 0, y, 0}}; }

    Point operator()(Point p) const {
        return {m[0] * p.x + m[1] * p.y + m[2], m[3] * p.x + m[4] * p.y + m[5]};
    }
    // `first`, and then this.
    Affine operator*(const Affine& first) const {
        const auto& f = first.m;
        const Point shift = (*this)({f[2], f[5]});
        return {{m[0] * f[0] + m[1] * f[3], m[0] * f[1] + m[1] * f[4], shift.x,
                 m[3] * f[0] + m[4] * f[3], m[3] * f[1] + m[4] * f[4], shift.y}};
    }
    [[nodiscard]] double determinant() const { return m[0] * m[4] - m[1] * m[3]; }
    [[nodiscard]] Affine inverse() const {
        const double d = determinant();
        return {{m[4] / d, -m[1] / d, (m[1] * m[5] - m[4] * m[2]) / d, -m[3] / d, m[0] / d,
                 (m[3] * m[2] - m[0] * m[5]) / d}};
    }
    // The longest stretch over the shortest; not a number if the map is not one either.
    [[nodiscard]] double distortion() const {
        const double kept = std::hypot(m[0] + m[4], m[3] - m[1]);
        const double flipped = std::hypot(m[0] - m[4], m[3] + m[1]);
        return (kept + flipped) / std::abs(kept - flipped);
    }

    std::array<double, 6> m;
};

}  // namespace imgmotif
