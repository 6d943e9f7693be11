// Blobs in a scale space, each described by the signs of circular harmonics around it.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/copies/fingerprint.hpp"
#include "core/dispatch.hpp"

namespace imgmotif {
namespace {

constexpr size_t octaves = 3;
constexpr size_t steps = 2;  // in each octave
constexpr size_t rings = 4;
constexpr size_t spokes = 16;
constexpr size_t orders = 8;
constexpr float turn = 6.28318531F;
constexpr float first_sigma = 1.1F;

struct Blob {
    float x;  // in its octave's pixels
    float y;
    float step;
    float response;
    size_t octave;
    float merit = 0;
};

// Finds the extremes of the differences between one octave's blurs.
void find_blobs(const std::vector<Map>& blurs, size_t octave, std::vector<Blob>& blobs) {
    const size_t width = blurs[0].width();
    std::vector<Map> bands;
    for (size_t s = 0; s + 1 < blurs.size(); ++s)
        bands.push_back(each(std::minus<>(), blurs[s], blurs[s + 1]));
    Buffer<std::uint32_t> found(blurs[0].size());
    for (size_t s = 1; s <= steps; ++s) {
        const size_t count =
            active_kernels().extremes(bands[s].begin(), width, bands[s].size(), 0.6F, found.data());
        for (size_t i = 0; i < count; ++i) {
            const auto x = found[i] % static_cast<std::uint32_t>(width);
            const auto y = found[i] / static_cast<std::uint32_t>(width);
            if (x < 2 || x + 2 >= width) continue;
            const float* at = bands[s].begin() + found[i];
            const float finer = bands[s - 1].begin()[found[i]] / *at;
            const float coarser = bands[s + 1].begin()[found[i]] / *at;
            if (std::max(finer, coarser) > 1.0F) continue;
            const auto down = static_cast<std::ptrdiff_t>(width);
            const float xx = at[-1] - 2 * *at + at[1];
            const float yy = at[-down] - 2 * *at + at[down];
            const float xy = (at[down + 1] - at[down - 1] - at[1 - down] + at[-1 - down]) / 4;
            const float determinant = xx * yy - xy * xy;
            // Along a line or an edge, a blob has no place of its own.
            if (determinant * 12 <= (xx + yy) * (xx + yy)) continue;
            const float dx = (at[1] - at[-1]) / 2;
            const float dy = (at[down] - at[-down]) / 2;
            const auto within_one = [](float offset) { return std::clamp(offset, -1.0F, 1.0F); };
            blobs.push_back(
                {static_cast<float>(x) + 0.5F + within_one((xy * dy - yy * dx) / determinant),
                 static_cast<float>(y) + 0.5F + within_one((xy * dx - xx * dy) / determinant),
                 static_cast<float>(s) +
                     within_one((coarser - finer) / (2 * std::max(2 - finer - coarser, 0.01F))),
                 *at, octave});
        }
    }
}

// The strongest, but spread over places and scales: a crop or a thumbnail sees only some.
void choose(std::vector<Blob>& blobs, const Map& luma) {
    const auto by = [](auto key) {
        return [key](const Blob& a, const Blob& b) { return key(a) > key(b); };
    };
    std::stable_sort(blobs.begin(), blobs.end(),
                     by([](const Blob& blob) { return std::abs(blob.response); }));
    constexpr size_t cells = 4;
    std::array<float, octaves * cells * cells> taken{};
    for (Blob& blob : blobs) {
        const auto cell = [&](float at, size_t side) {
            return std::min((static_cast<size_t>(at) << blob.octave) * cells / side, cells - 1);
        };
        float& count = taken[(blob.octave * cells + cell(blob.y, luma.height())) * cells +
                             cell(blob.x, luma.width())];
        blob.merit = std::abs(blob.response) / (1 + 1 * count++);
    }
    std::stable_sort(blobs.begin(), blobs.end(), by([](const Blob& blob) { return blob.merit; }));
    blobs.resize(std::min(blobs.size(), Fingerprint::most_keypoints));
}

// The tones on rings around each blob, as [ring * spokes + spoke] maps of one value a blob.
std::vector<Map> sample_rings(const std::vector<Blob>& blobs,
                              const std::vector<std::vector<Map>>& space) {
    static const auto pattern = [] {
        std::array<std::array<float, rings * spokes>, 2> offsets{};
        for (size_t at = 0; at < rings * spokes; ++at) {
            const size_t ring = at / spokes;
            const float radius = 1.4F * (static_cast<float>(ring) + 1);
            const float angle = turn * static_cast<float>(at % spokes) / spokes;
            offsets[0][at] = radius * std::cos(angle);
            offsets[1][at] = radius * std::sin(angle);
        }
        return offsets;
    }();
    Map tones(blobs.size(), rings * spokes);
    std::array<float, rings * spokes> xs{};
    std::array<float, rings * spokes> ys{};
    for (size_t b = 0; b < blobs.size(); ++b) {
        const Blob& blob = blobs[b];
        const float sigma = first_sigma * std::exp2(blob.step / steps);
        for (size_t at = 0; at < xs.size(); ++at) {
            xs[at] = blob.x + sigma * pattern[0][at];
            ys[at] = blob.y + sigma * pattern[1][at];
        }
        const Map& blur =
            space[blob.octave][static_cast<size_t>(std::max(blob.step + -0.5F, 0.0F))];
        active_kernels().sample(blur.begin(), blur.height(), blur.width(), xs.data(), ys.data(),
                                xs.size(), tones.row(b));
    }
    std::vector<Map> maps(rings * spokes, Map(1, blobs.size()));
    for (size_t at = 0; at < maps.size(); ++at) {
        for (size_t b = 0; b < blobs.size(); ++b) maps[at].begin()[b] = tones.row(b)[at];
    }
    return maps;
}

// Cosines across the rings, since neighbouring rings are too alike to give a bit each.
// The result is [(radial * orders + order) * 2 + imaginary], with one value a blob.
std::vector<Map> harmonics_of(const std::vector<Map>& tones) {
    static const std::vector<Taps> bases = [] {
        std::vector<Taps> all;
        for (size_t term = 0; term < rings * orders * 2; ++term) {
            const size_t radial = term / 2 / orders;
            const size_t order = term / 2 % orders;
            Taps& taps = all.emplace_back();
            for (size_t at = 0; at < rings * spokes; ++at) {
                const size_t ring = at / spokes;
                const float phase = turn * static_cast<float>(order * (at % spokes)) / spokes;
                const float across =
                    std::cos(turn * static_cast<float>(radial * (2 * ring + 1)) / (4 * rings));
                taps.push_back(across * (term % 2 == 0 ? std::cos(phase) : std::sin(phase)));
            }
        }
        return all;
    }();
    std::vector<Map> harmonics;
    harmonics.reserve(bases.size());
    for (const Taps& taps : bases) harmonics.push_back(weighted_sum(tones, taps));
    return harmonics;
}

// Turns, mirrors and inverts the harmonics to a standard pose, and keeps their signs.
// The steadiest bits, those of low frequency, are the highest.
std::uint64_t encode(const std::vector<Map>& harmonics, size_t blob, Keypoint& keypoint) {
    const auto term = [&](size_t radial, size_t order, size_t part) {
        const float value = harmonics[(radial * orders + order) * 2 + part].begin()[blob];
        return keypoint.dark != 0 ? -value : value;
    };
    const float size =
        std::sqrt(term(0, 1, 0) * term(0, 1, 0) + term(0, 1, 1) * term(0, 1, 1)) + 1e-9F;
    const float c = term(0, 1, 0) / size;
    const float s = term(0, 1, 1) / size;
    keypoint.angle = static_cast<std::uint8_t>(std::lround(std::atan2(s, c) / turn * 256));
    std::array<std::array<std::array<float, 2>, orders>, rings> posed{};
    float cosine = 1;
    float sine = 0;
    for (size_t order = 0; order < orders; ++order) {
        for (size_t radial = 0; radial < rings; ++radial) {
            posed[radial][order] = {
                term(radial, order, 0) * cosine + term(radial, order, 1) * sine,
                term(radial, order, 1) * cosine - term(radial, order, 0) * sine};
        }
        std::tie(cosine, sine) = std::pair(cosine * c - sine * s, cosine * s + sine * c);
    }
    keypoint.mirrored = posed[0][2][1] < 0 ? 1 : 0;
    std::uint64_t code = 0;
    size_t bits = 0;
    for (size_t level = 2; level < orders + 2 * rings; ++level) {
        for (size_t radial = 0; radial < rings && radial <= level; ++radial) {
            const size_t order = level - radial;
            if (order >= orders || order == 0) continue;
            code = 2 * code + (posed[radial][order][0] > 0 ? 1 : 0);
            ++bits;
            if (radial == 0 && order == 2) continue;  // That sign went into `mirrored`.
            code = 2 * code + ((posed[radial][order][1] > 0) != (keypoint.mirrored != 0) ? 1 : 0);
            ++bits;
        }
    }
    return code << (64 - bits);
}

}  // namespace

void find_keypoints(const Map& luma, Fingerprint& fingerprint) {
    // Each step multiplies the variance by two.
    static const std::array<Taps, steps + 2> widen{
        gaussian(first_sigma, 3), gaussian(first_sigma * 1.414F, 4), gaussian(first_sigma * 2, 5),
        gaussian(first_sigma * 2.828F, 7)};
    static const Taps start = gaussian(0.95F, 3);
    std::vector<std::vector<Map>> space(octaves);
    std::vector<Blob> blobs;
    for (size_t octave = 0; octave < octaves; ++octave) {
        std::vector<Map>& blurs = space[octave];
        blurs.push_back(octave == 0 ? blurred(luma, start) : pooled(space[octave - 1][steps]));
        for (const Taps& taps : widen) blurs.push_back(blurred(blurs.back(), taps));
        find_blobs(blurs, octave, blobs);
    }
    choose(blobs, luma);
    fingerprint.count = static_cast<std::uint16_t>(blobs.size());
    if (blobs.empty()) return;
    const std::vector<Map> harmonics = harmonics_of(sample_rings(blobs, space));
    for (size_t b = 0; b < blobs.size(); ++b) {
        const Blob& blob = blobs[b];
        const auto share = [&](float at, size_t side) {
            const float part = at * static_cast<float>(1 << blob.octave) / static_cast<float>(side);
            return static_cast<std::uint16_t>(std::clamp(part, 0.0F, 1.0F) * 65535);
        };
        Keypoint& keypoint = fingerprint.keypoints[b];
        keypoint.x = share(blob.x, luma.width());
        keypoint.y = share(blob.y, luma.height());
        keypoint.scale =
            static_cast<std::uint8_t>(32 * (static_cast<float>(blob.octave) + blob.step / steps));
        keypoint.dark = blob.response < 0 ? 1 : 0;
        fingerprint.codes[b] = encode(harmonics, b, keypoint);
    }
}

}  // namespace imgmotif
