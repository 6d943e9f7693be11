#include <numeric>

#include "core/band_statistics.hpp"
#include "core/resample.hpp"
#include "tests/support.hpp"

namespace imgmotif::tests {

TEST_CASE("a split merges back, at sizes on both sides of every vector width") {
    for (const size_t height : {1, 2, 13}) {
        for (const size_t width : {1, 3, 7, 8, 17, 64, 67}) {
            const auto signal = random_values<double>(height * width, 1);
            const auto rebuilt = at_every_level([&] {
                std::vector<double> bands(8 * signal.size());
                std::vector<double> merged(signal.size());
                transform<double>({signal.data(), height, width}, {2, 1}, bands.data(), {2, {}});
                merge<double>(&bands[4 * signal.size()], 2, 1, 1, {merged.data(), height, width});
                return merged;
            });
            for (size_t i = 0; i < signal.size(); ++i) {
                CHECK(rebuilt[i] == doctest::Approx(signal[i]).epsilon(1e-9));
            }
        }
    }
}

TEST_CASE("the bands of each scale hold the signal's energy") {
    const auto signal = random_values<float>(size_t{37} * 45, 2);
    const double energy = std::inner_product(signal.begin(), signal.end(), signal.begin(), 0.0);
    for (const Cost cost : {Cost::entropy, Cost::log_energy, Cost::l1, Cost::threshold}) {
        const BandQuery query{{2, 3}, cost};
        const auto values = at_every_level([&] {
            std::vector<double> out(2 * query.bands() * (moment_count + 1));
            band_statistics<float>({signal.data(), 37, 45}, query, out.data(),
                                   &out[2 * query.bands() * moment_count], {});
            return out;
        });
        for (size_t scale = 1; scale <= 3; ++scale) {
            double mean = 0;
            for (size_t at = query.bands_before(scale); at < query.bands_before(scale + 1); ++at) {
                mean +=
                    values[at * moment_count + 4] / static_cast<double>(query.shape.bands(scale));
            }
            CHECK(mean * 37 * 45 == doctest::Approx(energy));
        }
    }
}

TEST_CASE("resizing keeps a colour, and gives the same bits at every level") {
    for (const size_t side : {1, 3, 19, 70}) {
        std::vector<std::uint8_t> rgb = random_values<std::uint8_t>(size_t{23} * 31 * 3, 3);
        for (size_t i = 1; i < rgb.size(); i += 3) rgb[i] = 200;
        const auto green = at_every_level([&] {
            const auto planes =
                resize(Pixels{rgb.data(), 23, 31, 3}, side, side + 2, {-3, 2, 40, 15});
            return std::vector<float>(planes[1].begin(), planes[1].end());
        });
        REQUIRE(green.size() == side * (side + 2));
        for (const float value : green) CHECK(value == doctest::Approx(200));
    }
}

}  // namespace imgmotif::tests
