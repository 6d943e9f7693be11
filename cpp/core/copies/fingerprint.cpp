#include "core/copies/fingerprint.hpp"

#include <algorithm>
#include <cmath>

#include "core/noise.hpp"
#include "core/resample.hpp"

namespace imgmotif {
namespace {

constexpr double working_side = 112;

// The height and width that have the picture's proportions, within limits, and at most this area.
std::pair<size_t, size_t> sides_for(Pixels pixels, double area) {
    const double aspect = std::clamp(
        static_cast<double>(pixels.height) / static_cast<double>(pixels.width), 1.0 / 16, 16.0);
    const double shorter = std::round(std::sqrt(area * std::min(aspect, 1 / aspect)));
    const auto across = static_cast<size_t>(shorter);
    const auto along = static_cast<size_t>(area / shorter);
    return aspect < 1 ? std::pair(across, along) : std::pair(along, across);
}

void add_chroma(Pixels pixels, Fingerprint& fingerprint) {
    constexpr size_t cells = Fingerprint::chroma_side;
    constexpr size_t samples = 4;  // along each side of a cell
    const auto place = [](size_t at, size_t side) {
        return (2 * at + 1) * side / (2 * cells * samples);
    };
    std::array<size_t, cells * samples> columns{};
    for (size_t x = 0; x < columns.size(); ++x) columns[x] = 3 * place(x, pixels.width);
    std::array<int, 2 * cells * cells> sums{};
    for (size_t y = 0; y < cells * samples; ++y) {
        const std::uint8_t* row = pixels.row(place(y, pixels.height));
        for (size_t x = 0; x < columns.size(); ++x) {
            const std::uint8_t* rgb = row + columns[x];
            int* cell = &sums[2 * (y / samples * cells + x / samples)];
            cell[0] += rgb[0] - rgb[1];
            cell[1] += rgb[2] - rgb[1];
        }
    }
    std::transform(sums.begin(), sums.end(), fingerprint.chroma.begin(), [](int sum) {
        return static_cast<std::int8_t>(sum / int{2 * samples * samples});
    });
}

// The finest detail's strength over that of the next finest, which blurring lowers.
float crispness(const Map& tones) {
    static const Taps taps{0.25F, 0.5F, 0.25F};
    const Map detail = each(std::minus<>(), tones, blurred(tones, taps));
    const Map coarser = blurred(detail, taps);
    return std::sqrt((mean_of_products(detail, detail) + 0.01F) /
                     (mean_of_products(coarser, coarser) + 0.01F));
}

}  // namespace

Fingerprint fingerprint_of(Pixels pixels) {
    Fingerprint fingerprint{};
    const auto [height, width] = sides_for(pixels, working_side * working_side);
    const Map luma = resize_grey(pixels, height, width);
    find_keypoints(luma, fingerprint);

    const auto [rows, columns] = sides_for(pixels, Fingerprint::thumbnail_area);
    const Map small = resize(luma, rows, columns);
    std::transform(small.begin(), small.end(), fingerprint.thumbnail.begin(), [](float tone) {
        return static_cast<std::uint8_t>(static_cast<int>(2 * tone + 1) / 2);
    });
    fingerprint.height = static_cast<std::uint16_t>(rows);
    fingerprint.width = static_cast<std::uint16_t>(columns);
    fingerprint.noise = static_cast<std::uint16_t>(
        16 * noise_level(pixels) *
        std::min(1.0, std::sqrt(static_cast<double>(rows * columns) /
                                static_cast<double>(pixels.height * pixels.width))));
    fingerprint.blockiness = static_cast<std::uint16_t>(1000 * blockiness(pixels));
    fingerprint.crispness = static_cast<std::uint16_t>(1000 * std::min(crispness(luma), 60.0F));
    if (pixels.channels == 3) add_chroma(pixels, fingerprint);
    return fingerprint;
}

}  // namespace imgmotif
