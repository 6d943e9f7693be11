// Finds the patches where two aligned pictures differ, and what kind of difference each is.
#include <algorithm>
#include <numeric>

#include "core/copies/evidence.hpp"
#include "core/small_matrices.hpp"

namespace imgmotif {
namespace {

float sum(const Map& map) { return mean(map) * static_cast<float>(map.size()); }

Map local_mean(const Map& map) { return blurred(map, {0.25F, 0.5F, 0.25F}); }

// Gradients, with the second picture's brought to the first one's contrast.
struct Structure {
    Structure(const Map& first, const Map& second, const Map& overlap, float faintest,
              std::array<float, 2> noise) {
        const auto [ax, ay] = gradient(first);
        const auto [bx, by] = gradient(second);
        const auto dot = [](float p, float q, float r, float s) { return p * r + q * s; };
        energy = {each(dot, ax, ay, ax, ay), each(dot, bx, by, bx, by)};
        // A gradient needs both its neighbours to be in the overlap.
        inside = each([](float in) { return in > 0.99F ? 1.0F : 0.0F; }, local_mean(overlap));
        const auto pool = [&](const Map& map) {
            return local_mean(each(std::multiplies<>(), map, inside));
        };
        const Map aa = pool(energy[0]);
        const Map bb = pool(energy[1]);
        const Map ab = pool(each(dot, ax, ay, bx, by));

        const Map parallel =
            each([](float a, float b,
                    float c) { return (c > 0) & (c * c > 0.7F * a * b + 16) ? 1.0F : 0.0F; },
                 aa, bb, ab);
        const auto level = [&](const Map& map) {
            return sum_of_products(parallel,
                                   each([](float e) { return std::sqrt(std::sqrt(e)); }, map)) +
                   1;
        };
        gain = std::pow(level(bb) / level(aa), 2.0F);
        const float floor =
            faintest * faintest + 0.1F * (noise[0] * noise[0] + noise[1] * noise[1]);
        // Grain that both have is part of the picture; what only one has was added.
        const float added =
            0.25F * std::abs(noise[0] * noise[0] * gain - noise[1] * noise[1] / gain);
        const float g = gain;
        const Map power = each([g](float a, float b) { return g * a + b / g; }, aa, bb);
        discord =
            each([floor](float p, float c) { return (p - 2 * c) / (p + 2 * floor); }, power, ab);
        detail =
            each([floor](float p, float in) { return in * p / (p + 4 * floor); }, power, inside);
        weight = each([floor](float p) { return p / (p + 16 * floor); }, power);
        residue = each(
            [added](float p, float c) { return std::max(p - 2 * c - added, 0.0F) / (p + 1e-3F); },
            power, ab);
    }

    std::array<Map, 2> energy;
    Map inside;
    Map detail;   // from 0 to 1: how much there is here to compare
    Map discord;  // about 1 where the pictures are unrelated, and 0 where they agree or are blank
    Map residue;  // the same, without regard to how faint they are
    Map weight;   // of the residue: faint gradients are mostly rounding
    float gain;
};

// How far the second picture's tone is from what the best curve makes of the first's.
Map tone_error(const Overlay& overlay, const Map& trusted) {
    const Map x = each([](float tone) { return tone / 128 - 1; }, overlay.first);
    const std::vector<Map> terms{each([](float) { return 1.0F; }, x), x,
                                 each(std::multiplies<>(), x, x)};
    std::vector<double> normal(9);
    std::vector<double> curve(3);
    for (size_t i = 0; i < 3; ++i) {
        const Map weighted = each(std::multiplies<>(), terms[i], trusted);
        for (size_t j = 0; j < 3; ++j)
            normal[3 * i + j] = sum_of_products(weighted, terms[j]) +
                                (i == j ? 0.01 + 0.5 * static_cast<double>(i == 2) : 0);
        curve[i] = sum_of_products(weighted, overlay.second);
    }
    solve(normal, curve);
    return each(
        [](float tone, float fit) { return std::abs(tone - std::clamp(fit, 0.0F, 255.0F)); },
        overlay.second, weighted_sum(terms, Taps(curve.begin(), curve.end())));
}

// Connected cells that differ. Fields in pairs are for the first picture and the second.
struct Patch {
    float cells = 0;
    float discordant = 0;            // cells that differ in structure, not only in tone
    float on_rim = 0;                // cells beside the edge of the overlap
    float core = 0;                  // cells well away from any that agree
    std::array<float, 2> flat{};     // cells of the core
    std::array<float, 2> extreme{};  // cells that are nearly black or white
    std::array<float, 2> blank{};    // cells of the core that are flatter than anything in nature
    std::array<float, 2> energy{};
    std::array<float, 2> outline{};  // the energy of gradients outside the core
};

// `marks` is 2 where structure differs and 1 where only tone does. It is left all 0.
template <class Visit>
void for_each_patch(Map& marks, const Overlay& overlay, const Structure& structure,
                    std::array<float, 2> noise, Visit visit) {
    float* mark = marks.begin();
    const float* inside = structure.inside.begin();
    const size_t width = marks.width();
    Map depth;
    std::vector<size_t> cells;
    for (size_t seed = 0; seed < marks.size(); ++seed) {
        if (mark[seed] < 2) continue;
        if (depth.size() == 0) {
            depth = blurred(each([](float m, float in) { return m > 0 || in == 0 ? 1.0F : 0.0F; },
                                 marks, structure.inside),
                            Taps(5, 0.2F));
        }
        Patch patch;
        cells.clear();
        const auto take = [&](size_t cell) {
            if (mark[cell] == 0) return;
            patch.discordant += std::exchange(mark[cell], 0.0F) - 1;
            cells.push_back(cell);
        };
        take(seed);
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is read.
        for (size_t next = 0; next < cells.size(); ++next) {
            const size_t cell = cells[next];
            // The grid's own rim is never inside, so all four neighbours exist.
            const std::array neighbours{cell - 1, cell + 1, cell - width, cell + width};
            for (const size_t neighbour : neighbours) take(neighbour);
            patch.on_rim += std::any_of(neighbours.begin(), neighbours.end(),
                                        [&](size_t at) { return inside[at] == 0; })
                                ? 1
                                : 0;
            const bool core = depth.begin()[cell] > 0.9F;
            patch.core += core ? 1 : 0;
            for (size_t side = 0; side < 2; ++side) {
                const float energy = structure.energy[side].begin()[cell];
                const float calm = 1.0F + 0.6F * noise[side];
                const float tone = (side == 0 ? overlay.first : overlay.second).begin()[cell];
                patch.flat[side] += core && energy < calm * calm ? 1 : 0;
                patch.extreme[side] += std::abs(tone - 127.5F) > 110 - 2 * noise[side] ? 1 : 0;
                patch.blank[side] += core && energy < 0.0625F * calm * calm ? 1 : 0;
                const float matched = energy * (side == 0 ? structure.gain * structure.gain : 1);
                patch.energy[side] += matched;
                patch.outline[side] += core ? 0 : matched;
            }
        }
        patch.cells = static_cast<float>(cells.size());
        visit(patch, cells);
    }
}

// Counts a patch as something laid on one picture if it can be that, and otherwise as conflict.
// What is laid on a picture has an outline of its own, which the sky behind a bird has not.
// Returns whether it is a bar or a corner at the edge.
bool explain(const Patch& patch, Evidence& evidence) {
    const bool at_edge =
        patch.on_rim >= std::min(0.15 * std::sqrt(evidence.cells), 0.25 * patch.cells);
    const auto outlined = [&](size_t side, float factor) {
        return patch.outline[side] > factor * patch.outline[1 - side];
    };
    const auto flatness = [&](size_t side) { return patch.flat[side] / (patch.core + 2); };
    const auto extremity = [&](size_t side) { return patch.extreme[side] / patch.cells; };
    // A small flat spot is as likely to be bare ground, so it needs a clear outline.
    const bool is_broad = patch.core > 0.003 * evidence.cells;
    const auto is_sticker = [&](size_t side) {
        return (flatness(side) > 0.3F && outlined(side, 1.8F)) ||
               (is_broad && flatness(side) > 0.3F && flatness(side) > 3 * flatness(1 - side) &&
                outlined(side, 0.6F));
    };
    const auto is_blank = [&](size_t side) {
        return is_broad && patch.blank[side] > 0.45F * (patch.core + 6) &&
               patch.blank[side] > 5 * patch.blank[1 - side] && outlined(side, 0.15F);
    };
    const auto is_caption = [&](size_t side) {
        return patch.on_rim > 0.4F * std::sqrt(evidence.cells) &&
               patch.cells < 0.35 * evidence.cells && patch.core > 0.3F * patch.cells &&
               patch.energy[side] > 1.0F * patch.energy[1 - side] && extremity(side) > 0.125F;
    };
    // Lettering, thin wedges of fill and burnt-out highlights have no flat core.
    const auto is_stark = [&](size_t side) {
        return extremity(side) > 0.3F && extremity(side) > 2 * extremity(1 - side) &&
               (outlined(side, 1.0F) || extremity(side) > 0.8F);
    };
    const auto is_faint_mark = [&](size_t side) {
        return patch.core < 0.25F * patch.cells && outlined(side, 4.5F) &&
               patch.discordant > 0.7F * patch.cells;
    };
    const auto side_where = [&](auto is_on) -> std::optional<size_t> {
        if (!is_on(0) && !is_on(1)) return {};
        return is_on(0) && is_on(1) ? outlined(1, 1) : is_on(1);
    };
    for (const auto side : {side_where(is_sticker), side_where(is_blank), side_where(is_caption),
                            side_where(is_stark), side_where(is_faint_mark)}) {
        if (!side) continue;
        const bool is_fill =
            is_caption(*side) || (at_edge && (extremity(*side) > 0.3F || patch.core == 0));
        (is_fill ? evidence.filled : evidence.covered)[*side] += patch.cells / evidence.cells;
        return is_fill;
    }
    evidence.conflict += patch.discordant / evidence.cells;
    return false;
}

void weigh_tones(const Map& tones, const Map& inside, Evidence& evidence) {
    std::array<double, 36> counts{};
    for (size_t at = 0; at < tones.size(); at += 3) {
        counts[2 + static_cast<size_t>(std::clamp(tones.begin()[at], 0.0F, 255.0F)) / 8] +=
            inside.begin()[at];
    }
    const double total = std::accumulate(counts.begin(), counts.end(), 1.0);
    const auto take_commonest = [&] {
        size_t best = 0;
        const auto around = [&](size_t bin) {
            return counts[bin] + counts[bin + 1] + counts[bin + 2];
        };
        for (size_t bin = 1; bin + 2 < counts.size(); ++bin)
            best = around(bin) > around(best) ? bin : best;
        const double share = around(best) / total;
        std::fill_n(&counts[best], 3, 0.0);
        return share;
    };
    evidence.paper = take_commonest();
    evidence.graphic = evidence.paper + take_commonest();
}

// What the clear differences have in common, wherever they are.
void weigh_marks(const Overlay& overlay, const Structure& structure, const Map& difference,
                 Evidence& evidence) {
    const Map weight = each([](float d) { return std::clamp(d - 5, 0.0F, 20.0F); }, difference);
    const float first = sum_of_products(weight, local_mean(structure.energy[0]));
    const float second = sum_of_products(weight, local_mean(structure.energy[1]));
    evidence.marked = (second - first) / (second + first + 100);
    const Map signs =
        each([](float a, float b) { return b > a ? 1.0F : -1.0F; }, overlay.first, overlay.second);
    evidence.one_ink = std::abs(sum_of_products(weight, signs)) / (sum(weight) + 1);

    std::array<std::vector<float>, 2> profiles{std::vector<float>(weight.height()),
                                               std::vector<float>(weight.width())};
    for (size_t y = 0; y < weight.height(); ++y) {
        for (size_t x = 0; x < weight.width(); ++x) {
            profiles[0][y] += weight.row(y)[x];
            profiles[1][x] += weight.row(y)[x];
        }
    }
    // Gaps do not count, so two spots in a row are not a line.
    const auto spread = [](const std::vector<float>& profile) {
        const float least = 0.1F * *std::max_element(profile.begin(), profile.end());
        const auto is_used = [least](float value) { return value > least; };
        return static_cast<double>(1 + std::count_if(profile.begin(), profile.end(), is_used));
    };
    evidence.elongation = std::abs(std::log2(spread(profiles[0]) / spread(profiles[1])));
}

double fine_detail(const Map& tones, const Map& weights) {
    const Map smooth = local_mean(tones);
    return sum_of_products(each([](float a, float b) { return std::abs(a - b); }, tones, smooth),
                           weights) +
           1;
}

}  // namespace

void weigh_overlap(const Overlay& overlay, std::array<float, 2> noise, Evidence& evidence) {
    // On a fine grid, compression and grain show as faint gradients that mean nothing.
    const bool is_fine = overlay.first.size() > 100 * 100;
    const float faintest = is_fine ? 6 : 3;
    const Structure structure(overlay.first, overlay.second, overlay.inside, faintest, noise);
    evidence.cells = sum(structure.inside);
    if (evidence.cells < 100) return;
    const float limit = 0.6F;
    const Map trusted =
        each([](float discord, float detail) { return discord < 0.3F ? detail : 0; },
             structure.discord, structure.detail);
    const Map error = tone_error(overlay, trusted);
    const Map slack = each([](float a, float b) { return std::sqrt(std::min(a, b)); },
                           structure.energy[0], structure.energy[1]);
    Map marks = each(
        [limit](float discord, float tone, float slope, float in) {
            return in * (discord > limit ? 2.0F : tone > 24 + slope ? 1.0F : 0.0F);
        },
        structure.discord, error, slack, structure.inside);

    Map agreeing = structure.detail;
    float in_fills = 0;
    for_each_patch(
        marks, overlay, structure, noise,
        [&](const Patch& patch, const std::vector<size_t>& cells) {
            if (is_fine ? patch.discordant < 3 || patch.cells < 8 : patch.discordant < 10) return;
            const bool is_fill = explain(patch, evidence);
            for (const size_t cell : cells) {
                in_fills += is_fill ? agreeing.begin()[cell] : 0;
                agreeing.begin()[cell] = 0;
            }
        });
    // The fringe of a patch is neither picture's.
    agreeing = each([](float own, float near, float all) { return near > 0.85F * all ? own : 0; },
                    agreeing, local_mean(agreeing), local_mean(structure.detail));
    evidence.support = sum(agreeing);
    evidence.matched = evidence.support / (sum(structure.detail) - in_fills + 1);
    const Map strong = each([](float agrees, float weight) { return agrees * weight; }, agreeing,
                            structure.weight);
    evidence.agreement = 1 - sum_of_products(strong, structure.residue) / (sum(strong) + 1e-3F);

    weigh_tones(evidence.covered[0] + evidence.filled[0] > evidence.covered[1] + evidence.filled[1]
                    ? overlay.second
                    : overlay.first,
                structure.inside, evidence);
    evidence.sharpness = std::log(fine_detail(overlay.second, strong) /
                                  fine_detail(overlay.first, strong) / structure.gain);
    if (evidence.agreement < 0.985 && std::abs(evidence.sharpness) > 0.03) {
        // A copy that is only softer agrees once the other is softened too.
        const auto part = static_cast<float>(std::min(1.2F * std::abs(evidence.sharpness), 0.3));
        const Map soft = blurred(evidence.sharpness > 0 ? overlay.second : overlay.first,
                                 {part, 1 - 2 * part, part});
        const Structure matched(evidence.sharpness > 0 ? overlay.first : soft,
                                evidence.sharpness > 0 ? soft : overlay.second, overlay.inside,
                                faintest, noise);
        evidence.agreement =
            std::max<double>(evidence.agreement,
                             1 - sum_of_products(strong, matched.residue) / (sum(strong) + 1e-3F));
    }
    const Map difference = each([](float a, float b, float in) { return in * std::abs(a - b); },
                                overlay.first, overlay.second, overlay.inside);
    evidence.tone_change = sum(difference) / evidence.cells;
    const Map excess =
        each([](float d, float near) { return d - near; }, difference, local_mean(slack));
    evidence.worst_cell = *std::max_element(excess.begin(), excess.end());
    evidence.largest_gap = *std::max_element(difference.begin(), difference.end());
    weigh_marks(overlay, structure, difference, evidence);
    const auto clipped = [&](const Map& own, const Map& other) {
        const auto alone = [](float a, float b) {
            return (std::abs(a - 127.5F) > 121) & (std::abs(b - 127.5F) < 117) ? 1.0F : 0.0F;
        };
        return sum_of_products(each(alone, own, other), overlay.inside) / evidence.cells;
    };
    evidence.clipped = {clipped(overlay.first, overlay.second),
                        clipped(overlay.second, overlay.first)};
}

}  // namespace imgmotif
