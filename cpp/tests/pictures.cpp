#include <algorithm>
#include <cmath>

#include "core/copies/candidates.hpp"
#include "core/copies/evidence.hpp"
#include "core/peano.hpp"
#include "core/resample.hpp"
#include "core/sax.hpp"
#include "core/similarity.hpp"
#include "tests/support.hpp"

namespace imgmotif::tests {
namespace {

constexpr size_t side = 128;
using Picture = std::vector<std::uint8_t>;

Pixels pixels_of(const Picture& picture) { return {picture.data(), side, side, 1}; }

Picture blobs(unsigned seed) {
    const auto cells = random_values<std::uint8_t>(size_t{24} * 24, seed);
    const Grid<float> tones = resize_grey({cells.data(), 24, 24, 1}, side, side);
    return {tones.begin(), tones.end()};
}

Picture turned(Picture picture) {
    std::reverse(picture.begin(), picture.end());
    return picture;
}

}  // namespace

TEST_CASE("the default descriptor holds under a half turn") {
    const auto describe = [](const Picture& picture) {
        return at_every_level([&] { return similarity_blocks(pixels_of(picture), false).values; });
    };
    const auto first = describe(blobs(1));
    const auto apart = [&](const std::vector<float>& other) {
        float sum = 0;
        for (size_t i = 0; i < first.size(); ++i) sum += std::abs(first[i] - other[i]);
        return sum;
    };
    CHECK(20 * apart(describe(turned(blobs(1)))) < apart(describe(blobs(2))));
}

TEST_CASE("a turned copy is proposed with its map, and verified") {
    std::vector<Fingerprint> prints;
    for (const Picture& picture : {blobs(1), blobs(2), turned(blobs(1))}) {
        at_every_level([&] { return fingerprint_of(pixels_of(picture)).codes; });
        prints.push_back(fingerprint_of(pixels_of(picture)));
    }
    const auto candidates = find_candidates({prints.data(), &prints[1], &prints[2]}, {2, {}});
    REQUIRE(candidates.size() == 1);
    CHECK((candidates[0].first == 0 && candidates[0].second == 2));
    const auto against = [&](size_t other) {
        return compare({prints[0].pixels(), prints[other].pixels()}, {0, 0}, candidates[0].map, 64);
    };
    const std::array<double, 6> half_turn{-1, 0, 1, 0, -1, 1};
    for (size_t i = 0; i < 6; ++i) CHECK(std::abs(against(2).map.m[i] - half_turn[i]) < 0.005);
    CHECK(against(2).agreement > 0.99);
    CHECK(against(1).agreement * against(1).matched < 0.3);
}

TEST_CASE("each series of a batch gets its own word") {
    constexpr size_t count = 37;
    constexpr size_t length = 19;
    const auto series = random_values<double>(count * length, 4);
    const WordShape shape{length, {63.5, 127.5, 191.5}, false, false};
    const auto words = at_every_level([&] {
        std::vector<std::uint8_t> out(series.size());
        symbolise<double>({series.data(), count, length}, shape, out.data(), {2, {}});
        return out;
    });
    for (size_t i = 0; i < series.size(); ++i) CHECK(words[i] == static_cast<int>(series[i]) / 64);
}

TEST_CASE("a block's scan is the one with the least sum of steps") {
    // The quadrants rise along Z, N, U, C, gamma and alpha in turn.
    const std::vector<Picture> blocks{{0, 50, 100, 150}, {0, 100, 50, 150}, {0, 150, 50, 100},
                                      {0, 50, 150, 100}, {0, 100, 150, 50}, {0, 150, 100, 50}};
    for (size_t scan = 0; scan < scan_count; ++scan) {
        const Pixels block{blocks[scan].data(), 2, 2, 1};
        CHECK(at_every_level([&] { return quadrant_scans(block, 1, 35); })[0] == scan);
    }
}

}  // namespace imgmotif::tests
