#include "core/copies/evidence.hpp"

#include <algorithm>
#include <numeric>

namespace imgmotif {
namespace {

// What one picture holds outside the other's frame; `map` leads to the other.
void weigh_outside(Pixels picture, const Affine& map, size_t side, Evidence& evidence) {
    const auto is_inside = [&](Point corner) {
        const Point p = map(corner);
        return std::max(std::abs(p.x - 0.5), std::abs(p.y - 0.5)) < 0.505;
    };
    if (is_inside({0, 0}) && is_inside({0, 1}) && is_inside({1, 0}) && is_inside({1, 1})) {
        evidence.shared[side] = 1;
        return;
    }
    const size_t step = std::max<size_t>(2, std::max(picture.height, picture.width) / 32);
    const Affine to_other = map * Affine::scaling(1 / static_cast<double>(picture.width),
                                                  1 / static_cast<double>(picture.height));
    std::array<double, 2> cells{};  // outside, inside
    std::array<double, 2> detail{};
    std::array<double, 32> tones{};
    for (size_t y = 0; y + 1 < picture.height; y += step) {
        for (size_t x = 0; x + 1 < picture.width; x += step) {
            const Point p = to_other({static_cast<double>(x + 1), static_cast<double>(y + 1)});
            const size_t inside =
                std::max(std::abs(p.x - 0.5), std::abs(p.y - 0.5)) < 0.505 ? 1 : 0;
            const std::uint8_t* at = picture.row(y) + x;
            ++cells[inside];
            detail[inside] += std::max(
                std::abs(at[0] - at[picture.width + 1]) + std::abs(at[1] - at[picture.width]) - 4,
                0);
            tones[at[0] / 8] += static_cast<double>(1 - inside);
        }
    }
    evidence.shared[side] = cells[1] / std::max(cells[0] + cells[1], 1.0);
    evidence.beyond[side] = detail[0] / (detail[0] + detail[1] + 1);

    // A picture set in a border or a page ends at a sharp edge; one that was cropped goes on.
    const Affine back = to_other.inverse();
    double crossings = 0;
    double sharp = 0;
    for (size_t i = 0; i < 64; ++i) {
        const double along = (static_cast<double>(i % 16) + 0.5) / 16;
        const double edge = i / 16 % 2 == 0 ? 0 : 1;
        const bool upright = i < 32;
        const Point on = back(upright ? Point{edge, along} : Point{along, edge});
        const Point in = back(upright ? Point{0.5, along} : Point{along, 0.5});
        const double reach = std::hypot(in.x - on.x, in.y - on.y) + 1e-9;
        std::array<int, 3> line{};
        bool whole = true;
        for (size_t k = 0; k < line.size() && whole; ++k) {
            const double t = (std::array{-1.5, 1.5, 4.5})[k] / reach;
            const Point p{on.x + t * (in.x - on.x), on.y + t * (in.y - on.y)};
            whole = p.x >= 0 && p.y >= 0 && p.x < static_cast<double>(picture.width) &&
                    p.y < static_cast<double>(picture.height);
            if (whole) line[k] = picture.row(static_cast<size_t>(p.y))[static_cast<size_t>(p.x)];
        }
        if (!whole) continue;
        ++crossings;
        sharp += std::abs(line[0] - line[1]) > 8 + std::abs(line[1] - line[2]) ? 1 : 0;
    }
    std::adjacent_difference(tones.begin(), tones.end(), tones.begin(), std::plus<>());
    const double plain = *std::max_element(tones.begin(), tones.end()) / (cells[0] + 1);
    evidence.framed[side] = std::max(sharp / (crossings + 2), 5 * plain - 4.1);
}

}  // namespace

Evidence compare(std::array<Pixels, 2> pictures, std::array<float, 2> noise, const Affine& map,
                 double side) {
    require(side >= 20 && side <= 4096, "the grid's side is out of range");
    Evidence evidence{};
    auto alignment = Alignment::start(pictures[0], pictures[1], map, side);
    if (!alignment) return evidence;
    for (const bool bend : {false, true}) {
        if (!alignment->refine(bend)) break;
        Evidence trial{};
        weigh_overlap(alignment->overlay(), noise, trial);
        trial.map = alignment->map();
        trial.negative = alignment->negative() ? 1 : 0;
        trial.bent = bend ? 1 : 0;
        const auto faults = [](const Evidence& e) { return 1 - e.agreement + e.conflict; };
        // Bending always helps a little, so it has to help a lot.
        if (!bend || faults(trial) < 0.7 * faults(evidence)) evidence = trial;
        if (evidence.agreement > 0.955F && evidence.conflict < 0.005) break;
    }
    if (evidence.support == 0 || !(evidence.map.distortion() < 40)) return {};
    weigh_outside(pictures[0], evidence.map, 0, evidence);
    weigh_outside(pictures[1], evidence.map.inverse(), 1, evidence);
    return evidence;
}

}  // namespace imgmotif
