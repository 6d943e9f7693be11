// The layout of a picture's edges, as circular harmonics about their centre.
//
// A harmonic (ring, k, m) sums strength * exp(i 2k a) * exp(i m t) over one ring, where t is an
// edge's bearing from the centre and a its direction measured from that bearing. Turning the
// picture multiplies it by a phase that depends on m alone; mirroring conjugates it.
#include <array>
#include <cmath>
#include <complex>

#include "core/similarity.hpp"
#include "core/small_matrices.hpp"

namespace imgmotif {
namespace {

using Complex = std::complex<float>;

constexpr size_t rings = 4;
constexpr size_t twists = 3;  // values of k
constexpr int highest_order = 6;
constexpr int highest_paired_order = 3;
constexpr int highest_upright_order = 4;

struct ComplexMap {
    Map real;
    Map imaginary;
};

ComplexMap times(const ComplexMap& a, const ComplexMap& b) {
    return {each([](float p, float q, float r, float s) { return p * r - q * s; }, a.real,
                 a.imaginary, b.real, b.imaginary),
            each([](float p, float q, float r, float s) { return p * s + q * r; }, a.real,
                 a.imaginary, b.real, b.imaginary)};
}

// The pixels that are on an edge, as maps of one row.
struct Points {
    Map weight;
    ComplexMap place;  // in radii
    ComplexMap direction;
};

Points points_of(const Edges& edges) {
    const float average = mean(edges.strength);
    std::vector<std::pair<int, int>> chosen(edges.strength.size());
    size_t count = 0;
    for (size_t y = 0; y < edges.strength.height(); ++y) {
        for (size_t x = 0; x < edges.strength.width(); ++x) {
            chosen[count] = {y, x};
            count += edges.strength.row(y)[x] > average / 100 ? 1 : 0;
        }
    }
    const Map blank(1, count);
    Points points{blank, {blank, blank}, {blank, blank}};
    const float total = average * static_cast<float>(edges.strength.size());
    for (size_t i = 0; i < count; ++i) {
        const auto [y, x] = chosen[i];
        points.weight.begin()[i] = edges.strength.row(y)[x] / total;
        points.place.real.begin()[i] = (static_cast<float>(x) + 0.5F - edges.x) / edges.radius;
        points.place.imaginary.begin()[i] = (static_cast<float>(y) + 0.5F - edges.y) / edges.radius;
        points.direction.real.begin()[i] = edges.cosine.row(y)[x];
        points.direction.imaginary.begin()[i] = edges.sine.row(y)[x];
    }
    return points;
}

class Harmonics {
public:
    explicit Harmonics(const Points& points) {
        const Map radius = each([](float x, float y) { return std::sqrt(x * x + y * y + 1e-3F); },
                                points.place.real, points.place.imaginary);
        const ComplexMap bearing{each(std::divides<>(), points.place.real, radius),
                                 each(std::divides<>(), points.place.imaginary, radius)};
        const ComplexMap back{bearing.real, each(std::negate<>(), bearing.imaginary)};
        const ComplexMap relative = times(points.direction, times(back, back));
        const Map zero = each([](float) { return 0.0F; }, radius);
        std::vector<ComplexMap> orders{{each([](float) { return 1.0F; }, radius), zero}};
        for (int m = 1; m <= highest_order; ++m) orders.push_back(times(orders.back(), bearing));

        const std::vector<Map> nearness = shares(radius, {0.3F, 0.75F, 1.15F, 1.6F});
        for (size_t ring = 0; ring < rings; ++ring) {
            ComplexMap term{each(std::multiplies<>(), nearness[ring], points.weight), zero};
            for (size_t k = 0; k < twists; ++k) {
                if (k > 0) term = times(term, relative);
                for (int m = 0; m <= highest_order; ++m) {
                    const auto against = [&](const Map& part) {
                        return Complex(sum_of_products(part, orders[m].real),
                                       sum_of_products(part, orders[m].imaginary));
                    };
                    even_[ring][k][m] = against(term.real);
                    if (k > 0) odd_[ring][k][m] = against(term.imaginary);
                }
            }
        }
    }

    // With cos 2ka for the weight, which mirroring leaves alone, or sin 2ka, which it negates.
    [[nodiscard]] Complex even(size_t ring, size_t k, int m) const { return even_[ring][k][m]; }
    [[nodiscard]] Complex odd(size_t ring, size_t k, int m) const { return odd_[ring][k][m]; }

private:
    using Table = std::array<std::array<std::array<Complex, highest_order + 1>, twists>, rings>;
    Table even_{};
    Table odd_{};
};

// Sizes alone forget where one ring's lobes lie against another's; products of pairs keep that.
void append_pairs(const Harmonics& harmonics, int m, std::vector<float>& out) {
    std::vector<Complex> terms;
    for (size_t ring = 0; ring < rings; ring += 2) {
        terms.push_back(harmonics.even(ring, 0, m) + harmonics.even(ring + 1, 0, m));
        terms.push_back(harmonics.even(ring, 1, m) + harmonics.even(ring + 1, 1, m));
        terms.push_back(Complex(0, 1) *
                        (harmonics.odd(ring, 1, m) + harmonics.odd(ring + 1, 1, m)));
    }
    double size = 1e-4;
    for (const Complex term : terms) size += std::norm(term);
    Grid<double> products(terms.size(), terms.size());
    for (size_t a = 0; a < terms.size(); ++a) {
        for (size_t b = 0; b < terms.size(); ++b) {
            products.row(a)[b] = (terms[a] * std::conj(terms[b])).real() / std::sqrt(size);
        }
    }
    append_triangle(products, out);
}

}  // namespace

void add_form(const Scene& scene, bool upright, Blocks& blocks) {
    const Points points = points_of(scene.edges);
    const Harmonics harmonics(points);
    std::vector<float>& out = blocks.values;

    blocks.open("rings");
    for (size_t ring = 0; ring < rings; ++ring) {
        for (size_t k = 0; k < twists; ++k) out.push_back(harmonics.even(ring, k, 0).real());
    }
    blocks.open("lobes");
    for (size_t ring = 0; ring < rings; ++ring) {
        for (size_t k = 1; k < twists; ++k) {
            for (int m = 1; m <= highest_order; ++m) {
                out.push_back(std::sqrt(std::norm(harmonics.even(ring, k, m)) +
                                        std::norm(harmonics.odd(ring, k, m))));
            }
        }
    }
    blocks.open("lobe_pairs");
    for (int m = 1; m <= highest_paired_order; ++m) append_pairs(harmonics, m, out);
    blocks.open("straightness");
    ComplexMap power = points.direction;
    for (int k = 1; k <= 4; ++k) {
        out.push_back(std::hypot(sum_of_products(points.weight, power.real),
                                 sum_of_products(points.weight, power.imaginary)));
        power = times(power, points.direction);
    }
    if (!upright) return;
    blocks.open("upright_form");
    for (size_t ring = 0; ring < rings; ++ring) {
        for (int m = 0; m <= highest_upright_order; ++m) {
            for (const Complex term : {harmonics.even(ring, 0, m), harmonics.even(ring, 1, m),
                                       harmonics.odd(ring, 1, m)}) {
                out.push_back(term.real());
                if (m > 0) out.push_back(term.imag());
            }
        }
    }
}

}  // namespace imgmotif
