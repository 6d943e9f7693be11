#include "core/noise.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/dispatch.hpp"

namespace imgmotif {
namespace {

constexpr size_t patches_across = 8;
constexpr size_t patch_side = 6;

// Calls look(patch, pixel, right, down) on small patches spread evenly, in the green channel.
template <class Look>
void for_each_sample(Pixels pixels, Look look) {
    if (std::min(pixels.height, pixels.width) < patch_side + 2) return;
    const auto right = static_cast<std::ptrdiff_t>(pixels.channels);
    const auto down = static_cast<std::ptrdiff_t>(pixels.width) * right;
    // Rounded towards the middle from both ends, so that a mirrored image gives the same patches.
    const auto start = [](size_t patch, size_t side) {
        const size_t room = side - patch_side - 2;
        const size_t from_end = std::min(patch, patches_across - 1 - patch);
        const size_t offset = from_end * room / (patches_across - 1);
        return 1 + (from_end == patch ? offset : room - offset);
    };
    for (size_t patch = 0; patch < patches_across * patches_across; ++patch) {
        const size_t top = start(patch / patches_across, pixels.height);
        const size_t left = start(patch % patches_across, pixels.width);
        for (size_t y = top; y < top + patch_side; ++y) {
            const std::uint8_t* row = pixels.row(y) + pixels.channels / 2;
            for (size_t x = left; x < left + patch_side; ++x) {
                look(patch, row + x * pixels.channels, right, down);
            }
        }
    }
}

bool is_extreme(std::uint8_t value) { return value == 0 || value == 255; }

}  // namespace

Buffer<std::uint8_t> median_filtered(Pixels pixels) {
    Buffer<std::uint8_t> out(pixels.height * pixels.width * pixels.channels);
    const size_t step = pixels.channels;
    const size_t n = pixels.width * step;
    if (pixels.width < 3) std::copy_n(pixels.data, out.size(), out.data());
    for (size_t y = 0; y < pixels.height && pixels.width >= 3; ++y) {
        const size_t inner = pixels.height < 3 ? y : std::clamp<size_t>(y, 1, pixels.height - 2);
        const size_t reach = pixels.height < 3 ? 0 : 1;
        std::uint8_t* row = &out[y * n];
        active_kernels().median(pixels.row(inner - reach), pixels.row(inner),
                                pixels.row(inner + reach), step, n - 2 * step, row + step);
        std::copy_n(row + step, step, row);
        std::copy_n(row + n - 2 * step, step, row + n - step);
    }
    return out;
}

Buffer<std::uint8_t> without_impulses(Pixels pixels) {
    size_t lone = 0;
    for_each_sample(pixels, [&](size_t, const std::uint8_t* at, auto right, auto down) {
        const auto apart = [at](std::ptrdiff_t step) { return std::abs(at[step] - *at) > 48; };
        lone += is_extreme(*at) && apart(right) && apart(-right) && apart(down) && apart(-down);
    });
    if (lone * 60 < patches_across * patches_across * patch_side * patch_side) return {};
    Buffer<std::uint8_t> clean(pixels.data, pixels.row(pixels.height));
    // Twice, because specks that lie together shield each other.
    for (int pass = 0; pass < 2; ++pass) {
        const auto medians =
            median_filtered({clean.data(), pixels.height, pixels.width, pixels.channels});
        std::transform(clean.begin(), clean.end(), medians.begin(), clean.begin(),
                       [](auto value, auto median) { return is_extreme(value) ? median : value; });
    }
    return clean;
}

// Immerkaer's operator: it cancels planes and straight edges along the axes, and has a gain of 6.
float noise_level(Pixels pixels) {
    std::vector<int> sums(patches_across * patches_across);
    for_each_sample(pixels, [&](size_t patch, const std::uint8_t* at, auto right, auto down) {
        const auto bend = [right](const std::uint8_t* p) {
            return p[-right] - 2 * p[0] + p[right];
        };
        sums[patch] += std::abs(bend(at - down) - 2 * bend(at) + bend(at + down));
    });
    const auto quiet = sums.begin() + static_cast<std::ptrdiff_t>(sums.size() / 5);
    std::nth_element(sums.begin(), quiet, sums.end());
    constexpr float sigma_per_mean_size = 1.5F;  // 1.25 for a normal, and the rest for the quantile
    return sigma_per_mean_size * static_cast<float>(*quiet) / (6 * patch_side * patch_side);
}

float blockiness(Pixels pixels) {
    // The grid is 8 pixels apart, or 4 or 2 if the file was decoded at a reduced size.
    std::array<double, 8> steps{};
    const size_t rows = (pixels.height - 1) / 8 * 8;
    const size_t length = pixels.width * pixels.channels;
    const size_t count = std::min<size_t>(length, 384);
    for (size_t y = 0; y < rows; ++y) {
        const std::uint8_t* row = pixels.row(y) + (length - count) / 2;
        steps[y % 8] += active_kernels().small_steps(row, row + length, count);
    }
    std::sort(steps.begin(), steps.end());
    return static_cast<float>(std::min((steps[7] - steps[3]) / (steps[3] + 1), 50.0));
}

}  // namespace imgmotif
