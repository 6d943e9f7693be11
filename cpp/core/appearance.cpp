// Colour and texture, from complex responses at four scales and six directions.
#include <array>
#include <cmath>
#include <complex>

#include "core/dispatch.hpp"
#include "core/resample.hpp"
#include "core/similarity.hpp"
#include "core/small_matrices.hpp"

namespace imgmotif {
namespace {

constexpr size_t scales = 4;
constexpr size_t directions = 6;
constexpr size_t harmonics = 3;
constexpr size_t grid_scale = 2;  // the scale whose pixels are the cells of the common grid
constexpr size_t reach = 3;
constexpr double pi = 3.141592653589793;

// Between the axes and the diagonals, so that mirroring only swaps directions.
double angle_of(size_t direction) {
    return (static_cast<double>(direction) + 0.5) * pi / directions;
}

struct Scale {
    std::array<float, directions> means;  // of each direction's magnitude
    Map energy;                           // the logarithm of their mean, cell by cell
    // How the logarithm varies with direction in each cell, as Fourier coefficients.
    std::array<Map, harmonics> cosines;
    std::array<Map, harmonics> sines;
    Map blobs;
    std::vector<float> relief;  // a histogram of slopes, ridges, blobs and saddles
};

void append_histogram(const std::vector<Map>& first, const std::vector<Map>& second,
                      std::vector<float>& out) {
    // With roots, Euclidean distance is Hellinger's. The floor keeps noise in empty bins quiet.
    for (const Map& a : first) {
        for (const Map& b : second) out.push_back(std::sqrt(mean_of_products(a, b) + 1e-3F));
    }
}

std::vector<Map> crossed(const std::vector<Map>& first, const std::vector<Map>& second) {
    std::vector<Map> products;
    for (const Map& a : first) {
        for (const Map& b : second) products.push_back(each(std::multiplies<>(), a, b));
    }
    return products;
}

Map on_grid(Map map, size_t scale) {
    for (; scale < grid_scale; ++scale) map = pooled(map);
    return scale == grid_scale ? map : resize(map, 2 * map.height(), 2 * map.width());
}

Scale analyse(const Map& low_pass, size_t scale, float noise) {
    std::array<Taps, 4> taps;
    for (size_t order = 0; order < 4; ++order)
        taps[order] = gaussian(scale == 0 ? 0.8F : 0.9F, reach, order);
    SeparableFilter filter(low_pass, reach);
    std::vector<Map> derivatives;
    for (size_t down = 0; down < 4; ++down) {
        filter.down(taps[down]);
        for (size_t across = down == 0 ? 1 : 0; across + down < 4; ++across) {
            derivatives.push_back(filter.across(taps[across]));
        }
    }
    const auto d = [&](size_t index) { return derivatives[index].begin(); };
    const kernels::Jet jet{d(0), d(1), d(2), d(3), d(4), d(5), d(6), d(7), d(8)};
    const size_t n = low_pass.size();

    Scale result;
    std::vector<Map> magnitudes;
    std::vector<Map> logs;
    for (size_t direction = 0; direction < directions; ++direction) {
        Map magnitude(low_pass.height(), low_pass.width());
        const double angle = angle_of(direction);
        active_kernels().steer(jet, n, static_cast<float>(std::cos(angle)),
                               static_cast<float>(std::sin(angle)), 1e-6F + 0.25F * noise,
                               magnitude.begin());
        magnitudes.push_back(on_grid(std::move(magnitude), scale));
        result.means[direction] = mean(magnitudes.back());
        logs.push_back(log_above(magnitudes.back(), 2));
    }
    result.energy = log_above(weighted_sum(magnitudes, Taps(directions, 1.0F / directions)), 2);
    for (size_t m = 0; m < harmonics; ++m) {
        Taps cosines;
        Taps sines;
        for (size_t direction = 0; direction < directions; ++direction) {
            const double angle = 2 * static_cast<double>(m + 1) * angle_of(direction);
            cosines.push_back(static_cast<float>(std::cos(angle) / directions));
            sines.push_back(static_cast<float>(std::sin(angle) / directions));
        }
        result.cosines[m] = weighted_sum(logs, cosines);
        result.sines[m] = weighted_sum(logs, sines);
    }
    if (scale + 1 < scales) {
        Map blob(low_pass.height(), low_pass.width());
        Map saddle(low_pass.height(), low_pass.width());
        active_kernels().curvatures(jet, n, 4 + 1 * noise, blob.begin(), saddle.begin());
        append_histogram(shares(blob, {-0.8F, -0.3F, 0.3F, 0.8F}),
                         shares(saddle, {0.1F, 0.45F, 0.8F}), result.relief);
        result.blobs = on_grid(each([](float b) { return 3 * b; }, blob), scale);
    }
    return result;
}

void add_directions(const std::vector<Scale>& levels, bool upright, Blocks& blocks) {
    std::vector<float> raw;
    blocks.open("anisotropy");
    for (const Scale& level : levels) {
        for (size_t m = 1; m <= harmonics; ++m) {
            std::complex<double> sum;
            for (size_t direction = 0; direction < directions; ++direction) {
                sum +=
                    std::log(level.means[direction] + 0.3) *
                    std::polar(1.0 / directions, 2 * static_cast<double>(m) * angle_of(direction));
            }
            blocks.values.push_back(static_cast<float>(std::sqrt(std::abs(sum) + 1e-3)));
            if (m < harmonics)
                raw.insert(raw.end(),
                           {static_cast<float>(sum.real()), static_cast<float>(sum.imag())});
        }
    }
    // Whether scales agree on direction. Turning shifts every phase alike, and so cancels.
    for (const bool local : {false, true}) {
        blocks.open(local ? "local_alignment" : "alignment");
        for (size_t m = 0; m < (local ? 2 : harmonics); ++m) {
            Grid<double> products(scales, scales);
            for (size_t a = 0; a < scales; ++a) {
                for (size_t b = a; b < scales; ++b) {
                    const auto product = [local](const Map& first, const Map& second) {
                        return mean_of_products(first, second) -
                               (local ? mean(first) * mean(second) : 0);
                    };
                    products.row(a)[b] = products.row(b)[a] =
                        product(levels[a].cosines[m], levels[b].cosines[m]) +
                        product(levels[a].sines[m], levels[b].sines[m]);
                }
            }
            append_triangle(matrix_log(products, 3e-4), blocks.values);
        }
    }
    if (!upright) return;
    blocks.open("upright_texture");
    blocks.values.insert(blocks.values.end(), raw.begin(), raw.end());
}

void add_covariance(std::vector<Map> maps, Blocks& blocks) {
    for (Map& map : maps)
        map = each([centre = mean(map)](float value) { return value - centre; }, map);
    Grid<double> covariance(maps.size(), maps.size());
    for (size_t a = 0; a < maps.size(); ++a) {
        for (size_t b = a; b < maps.size(); ++b) {
            covariance.row(a)[b] = covariance.row(b)[a] = mean_of_products(maps[a], maps[b]);
        }
    }
    blocks.open("covariance");
    append_triangle(matrix_log(covariance, 1e-2), blocks.values);
}

Map colour_change(const Map& channel) {
    SeparableFilter filter(channel, 1);
    const Map dx = filter.down({0.15F, 0.7F, 0.15F}).across({-0.5F, 0, 0.5F});
    const Map dy = filter.down({-0.5F, 0, 0.5F}).across({0.15F, 0.7F, 0.15F});
    return log_above(each([](float x, float y) { return std::sqrt(x * x + y * y); }, dx, dy), 2);
}

}  // namespace

void add_appearance(const Scene& scene, bool upright, Blocks& blocks) {
    std::vector<Scale> levels;
    const Map luma = halved(scene.half_luma);
    const Map coarsest = halved(luma);
    float noise = scene.noise;
    for (const Map* low_pass : {&scene.luma, &scene.half_luma, &luma, &coarsest}) {
        levels.push_back(analyse(*low_pass, levels.size(), noise));
        noise /= 4;
    }
    const Map red_green = pooled(scene.red_green);
    const Map yellow_blue = pooled(scene.yellow_blue);
    std::vector<float>& out = blocks.values;

    blocks.open("energy");
    for (const Scale& level : levels) {
        float sum = 0;
        for (const float value : level.means) sum += value;
        out.push_back(std::log(sum / directions + 0.3F));
    }
    blocks.open("slope");
    for (size_t scale = 0; scale + 1 < scales; ++scale) {
        out.push_back(out[out.size() - scales + 1] - out[out.size() - scales]);
    }
    add_directions(levels, upright, blocks);
    for (size_t scale = 0; scale + 1 < scales; ++scale) {
        if (scale < 2) blocks.open(scale == 0 ? "fine_relief" : "relief");
        out.insert(out.end(), levels[scale].relief.begin(), levels[scale].relief.end());
    }
    blocks.open("tone_texture");
    append_histogram(crossed(shares(levels[0].energy, {0.3F, 1.3F, 2.5F}),
                             shares(levels[2].energy, {0.7F, 1.8F, 3})),
                     shares(luma, {30, 120, 220}), out);
    blocks.open("colour");
    append_histogram(crossed(shares(scene.half_luma, {30, 110, 200}),
                             shares(scene.red_green, {-30, 0, 15, 45, 120})),
                     shares(scene.yellow_blue, {-60, -20, 0, 20, 50, 110}), out);

    blocks.open("colour_edges");
    const std::vector<Map> changes{colour_change(red_green), colour_change(yellow_blue)};
    for (const Map& change : changes) {
        const float centre = mean(change);
        out.push_back(centre);
        out.push_back(
            std::sqrt(std::max(mean_of_products(change, change) - centre * centre, 0.0F) + 1e-3F));
    }

    const auto squash = [](float chroma) {
        return 0.28F * chroma / std::sqrt(std::abs(chroma) + 15);
    };
    std::vector<Map> cells{each([](float tone) { return tone / 60; }, luma),
                           each(squash, red_green), each(squash, yellow_blue),
                           weighted_sum(changes, {1, 1})};
    for (const Scale& level : levels) cells.push_back(level.energy);
    for (size_t scale = 0; scale + 1 < scales; ++scale) {
        cells.push_back(each([](float c, float s) { return 3 * std::sqrt(c * c + s * s); },
                             levels[scale].cosines[0], levels[scale].sines[0]));
    }
    for (size_t scale = 0; scale < 2; ++scale) cells.push_back(levels[scale + 1].blobs);
    add_covariance(std::move(cells), blocks);
}

}  // namespace imgmotif
