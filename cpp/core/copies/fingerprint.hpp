// All that is kept of a picture in order to find and verify its copies.
#pragma once

#include <array>

#include "core/maps.hpp"

namespace imgmotif {

// A blob, with a frame of its own in which its code is the same in any copy.
struct Keypoint {
    std::uint16_t x;  // in 1/65536 of the picture's width
    std::uint16_t y;
    std::uint8_t scale;  // in 1/32 octaves
    std::uint8_t angle;  // in 1/256 turns
    std::uint8_t mirrored;
    std::uint8_t dark;
};

// Stored in indexes as it is, so a change of layout needs a new version of the method.
struct Fingerprint {
    static constexpr size_t most_keypoints = 128;
    static constexpr size_t thumbnail_area = 88 * 88;
    static constexpr size_t chroma_side = 8;

    std::array<std::uint64_t, most_keypoints> codes;
    std::array<Keypoint, most_keypoints> keypoints;
    std::uint16_t height;  // of the thumbnail
    std::uint16_t width;
    std::uint16_t count;       // of keypoints
    std::uint16_t noise;       // of the thumbnail, in 1/16 grey levels
    std::uint16_t blockiness;  // in thousandths
    std::uint16_t crispness;   // likewise
    std::uint32_t spare;
    std::array<std::int8_t, 2 * chroma_side * chroma_side> chroma;
    std::array<std::uint8_t, thumbnail_area> thumbnail;

    [[nodiscard]] bool is_valid() const {
        return height > 0 && width > 0 && size_t{height} * width <= thumbnail_area &&
               count <= most_keypoints;
    }
    [[nodiscard]] float noise_level() const { return static_cast<float>(noise) / 16; }
    [[nodiscard]] Pixels pixels() const { return {thumbnail.data(), height, width, 1}; }
};

Fingerprint fingerprint_of(Pixels pixels);

// Fills in the keypoints and their codes.
void find_keypoints(const Map& luma, Fingerprint& fingerprint);

}  // namespace imgmotif
