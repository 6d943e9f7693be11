#include "core/copies/candidates.hpp"

#include <algorithm>
#include <bitset>
#include <complex>
#include <numeric>
#include <random>
#include <tuple>

#include "core/dispatch.hpp"
#include "core/small_matrices.hpp"

namespace imgmotif {
namespace {

using Pictures = std::vector<const Fingerprint*>;
using Complex = std::complex<double>;

constexpr size_t slots = Fingerprint::most_keypoints;
constexpr size_t key_bits = 22;
constexpr size_t window = 8;
constexpr size_t most_candidates = 6;

// A keypoint's number is picture * slots + its place there.
struct Entry {
    std::uint32_t key;
    std::uint32_t keypoint;
};

// The most similar keypoints in other pictures that have been seen so far.
struct Nearest {
    void offer(std::uint32_t keypoint, std::uint8_t distance) {
        if (distance >= distances.back() ||
            std::count(keypoints.begin(), keypoints.end(), keypoint) > 0)
            return;
        size_t at = distances.size() - 1;
        for (; at > 0 && distances[at - 1] > distance; --at) {
            keypoints[at] = keypoints[at - 1];
            distances[at] = distances[at - 1];
        }
        keypoints[at] = keypoint;
        distances[at] = distance;
    }

    static constexpr std::uint32_t none = UINT32_MAX;
    std::array<std::uint32_t, 3> keypoints{none, none, none};
    std::array<std::uint8_t, 3> distances{255, 255, 255};
};

// Picks some of a code's steadier bits, in an order of its own, a byte at a time.
class KeyMaker {
public:
    explicit KeyMaker(size_t seed) {
        std::mt19937 random(seed);
        std::vector<std::pair<size_t, size_t>> order(48);
        for (size_t bit = 0; bit < order.size(); ++bit) order[bit] = {bit + random() % 96, bit};
        std::sort(order.begin(), order.end());
        for (size_t place = 0; place < key_bits; ++place) {
            const size_t bit = order[place].second;
            for (size_t byte = 0; byte < 256; ++byte) {
                parts_[bit / 8][byte] |= (byte >> (7 - bit % 8) & 1) << (key_bits - 1 - place);
            }
        }
    }

    std::uint32_t operator()(std::uint64_t code) const {
        std::uint32_t key = 0;
        for (size_t byte = 0; byte < parts_.size(); ++byte)
            key |= parts_[byte][code >> (56 - 8 * byte) & 255];
        return key;
    }

private:
    std::array<std::array<std::uint32_t, 256>, 6> parts_{};
};

void sort_by_key(Buffer<Entry>& entries, Buffer<Entry>& spare) {
    constexpr size_t digit = key_bits / 2;
    for (const size_t shift : {size_t{0}, digit}) {
        std::vector<size_t> starts((1 << digit) + 1);
        const auto bucket = [shift](Entry entry) {
            return entry.key >> shift & ((size_t{1} << digit) - 1);
        };
        for (const Entry entry : entries) ++starts[bucket(entry) + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const Entry entry : entries) spare[starts[bucket(entry)]++] = entry;
        entries.swap(spare);
    }
}

// Similar codes lie close together in some of several sorted orders. A fixed window keeps the
// work linear, however large the collection or a crowd of copies in it.
std::vector<Nearest> match_codes(const Pictures& pictures, const Execution& execution) {
    std::vector<Nearest> nearest(pictures.size() * slots);
    Buffer<Entry> entries;
    Buffer<Entry> spare;
    const auto limit = static_cast<std::uint8_t>(11);
    for (size_t order = 0; order < 10; ++order) {
        const KeyMaker key_of(order);
        entries.clear();
        for (size_t picture = 0; picture < pictures.size(); ++picture) {
            for (size_t slot = 0; slot < pictures[picture]->count; ++slot) {
                entries.push_back(Entry{key_of(pictures[picture]->codes[slot]),
                                        static_cast<std::uint32_t>(picture * slots + slot)});
            }
        }
        spare.resize(entries.size());
        sort_by_key(entries, spare);
        constexpr size_t batch = 8192;
        parallel_for(entries.size() / batch + 1, execution, [&](size_t task, size_t) {
            // Each task updates its own entries alone, and so looks both ways.
            const size_t first = task * batch - std::min(task * batch, window);
            const size_t last = std::min((task + 1) * batch + window, entries.size());
            Buffer<std::uint64_t> codes(last - first);
            for (size_t at = first; at < last; ++at) {
                codes[at - first] =
                    pictures[entries[at].keypoint / slots]->codes[entries[at].keypoint % slots];
            }
            Buffer<std::uint32_t> close(codes.size());
            for (size_t gap = 1; gap <= window && gap < codes.size(); ++gap) {
                const size_t count = active_kernels().close_codes(
                    codes.data(), gap, codes.size() - gap, limit, close.data());
                for (size_t i = 0; i < count; ++i) {
                    const size_t at = first + (close[i] >> 8);
                    const std::uint32_t a = entries[at].keypoint;
                    const std::uint32_t b = entries[at + gap].keypoint;
                    if (a / slots == b / slots) continue;
                    if (at / batch == task) nearest[a].offer(b, close[i] & 255);
                    if ((at + gap) / batch == task) nearest[b].offer(a, close[i] & 255);
                }
            }
        });
    }
    return nearest;
}

// A pair of keypoints, and the turn and scaling between their frames. Each picture has an area
// of 1.
struct Match {
    Match(const Fingerprint& first, size_t a, const Fingerprint& second, size_t b) {
        const Keypoint& p = first.keypoints[a];
        const Keypoint& q = second.keypoints[b];
        from = place(first, p);
        to = place(second, q);
        mirrored = p.mirrored != q.mirrored;
        negative = p.dark != q.dark;
        scale = q.scale - p.scale;
        angle = static_cast<std::uint8_t>(mirrored ? q.angle + p.angle : q.angle - p.angle);
    }

    static Point sides(const Fingerprint& picture) {
        const double width = std::sqrt(static_cast<double>(picture.width) / picture.height);
        return {width, 1 / width};
    }
    static Complex place(const Fingerprint& picture, const Keypoint& keypoint) {
        const Point size = sides(picture);
        return {size.x * keypoint.x / 65535, size.y * keypoint.y / 65535};
    }
    [[nodiscard]] Complex factor() const {
        return std::polar(std::exp2(scale / 32.0), angle * 6.283185307 / 256);
    }
    [[nodiscard]] Complex source() const { return mirrored ? std::conj(from) : from; }
    [[nodiscard]] bool is_posed_like(const Match& other) const {
        return mirrored == other.mirrored && negative == other.negative &&
               std::abs(scale - other.scale) <= 16 &&
               std::abs(static_cast<std::int8_t>(angle - other.angle)) <= 22;
    }

    Complex from;
    Complex to;
    int scale;
    std::uint8_t angle;
    bool mirrored;
    bool negative;
};

// The largest set of matches that agree with one of them about the map.
std::vector<Match> consensus(const std::vector<Match>& matches) {
    std::vector<Match> best;
    std::vector<Match> agreeing;
    for (size_t tried = 0;
         tried < std::min<size_t>(matches.size(), 12) && 2 * best.size() <= matches.size();
         ++tried) {
        const Match& seed = matches[tried * matches.size() / std::min<size_t>(matches.size(), 12)];
        const Complex factor = seed.factor();
        agreeing.clear();
        for (const Match& match : matches) {
            if (!match.is_posed_like(seed)) continue;
            const Complex expected = factor * (match.source() - seed.source());
            if (std::norm(match.to - seed.to - expected) <= 0.09F * std::norm(expected) + 0.0004)
                agreeing.push_back(match);
        }
        if (agreeing.size() > best.size()) best.swap(agreeing);
    }
    return best;
}

// Least squares, drawn towards the keypoints' own turn and scale where their places say little.
Affine fit(const std::vector<Match>& matches) {
    Complex factor;
    for (const Match& match : matches)
        factor += match.factor() / static_cast<double>(matches.size());
    const double flip = matches.front().mirrored ? -1 : 1;
    const Affine prior{
        {factor.real(), -flip * factor.imag(), 0, factor.imag(), flip * factor.real(), 0}};
    Affine map = prior;
    for (int round = 0; round < 3; ++round) {
        for (size_t axis = 0; axis < 2; ++axis) {
            constexpr double stiffness = 0.003;
            std::vector<double> normal{stiffness, 0, 0, 0, stiffness, 0, 0, 0, 1e-9};
            std::vector<double> right{stiffness * prior.m[3 * axis],
                                      stiffness * prior.m[3 * axis + 1], 0};
            for (const Match& match : matches) {
                const std::array terms{match.from.real(), match.from.imag(), 1.0};
                const Point at = map({terms[0], terms[1]});
                const double weight =
                    round == 0 ? 1 : 1 / (1 + std::norm(match.to - Complex(at.x, at.y)) / 0.0002);
                for (size_t i = 0; i < 3; ++i) {
                    for (size_t j = 0; j < 3; ++j)
                        normal[3 * i + j] += weight * terms[i] * terms[j];
                    right[i] += weight * terms[i] * (axis == 0 ? match.to.real() : match.to.imag());
                }
            }
            solve(normal, right);
            std::copy(right.begin(), right.end(), &map.m[3 * axis]);
        }
    }
    return map;
}

// With the two pictures side by side, every keypoint can be tried against every other.
std::vector<Match> all_matches(const Fingerprint& first, const Fingerprint& second) {
    std::vector<Match> matches;
    for (size_t a = 0; a < first.count; ++a) {
        const std::uint32_t best =
            active_kernels().nearest_code(first.codes[a], second.codes.data(), second.count);
        if ((best >> 8) <= 14) matches.emplace_back(first, a, second, best & 255);
    }
    return matches;
}

// The other pictures whose matches with this one agree best, and how many of them do.
std::vector<Candidate> shortlist(const Pictures& pictures, const std::vector<Nearest>& nearest,
                                 size_t picture) {
    std::vector<std::uint64_t> found;
    for (size_t slot = 0; slot < slots; ++slot) {
        for (const std::uint32_t other : nearest[picture * slots + slot].keypoints) {
            if (other != Nearest::none) found.push_back(std::uint64_t{other} * slots + slot);
        }
    }
    std::sort(found.begin(), found.end());
    std::vector<Candidate> candidates;
    std::vector<Match> matches;
    for (size_t begin = 0, end = 0; begin < found.size(); begin = end) {
        const size_t other = found[begin] / slots / slots;
        while (end < found.size() && found[end] / slots / slots == other) ++end;
        const size_t needed = pictures[picture]->count < 12 ? 1 : 2;
        if (end - begin < needed) continue;
        matches.clear();
        for (size_t at = begin; at < end; ++at) {
            matches.emplace_back(*pictures[picture], found[at] % slots, *pictures[other],
                                 found[at] / slots % slots);
        }
        const size_t votes = consensus(matches).size();
        if (votes < needed) continue;
        candidates.push_back({static_cast<std::int64_t>(std::min(picture, other)),
                              static_cast<std::int64_t>(std::max(picture, other)),
                              static_cast<double>(votes),
                              {}});
    }
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const auto& a, const auto& b) { return a.votes > b.votes; });
    candidates.resize(std::min(candidates.size(), most_candidates));
    return candidates;
}

}  // namespace

std::vector<Candidate> find_candidates(const Pictures& pictures, const Execution& execution) {
    require(pictures.size() * slots < Nearest::none, "there are too many pictures");
    std::vector<Candidate> candidates;
    {
        const std::vector<Nearest> nearest = match_codes(pictures, execution);
        std::vector<std::vector<Candidate>> lists(pictures.size());
        parallel_for(pictures.size(), execution, [&](size_t picture, size_t) {
            lists[picture] = shortlist(pictures, nearest, picture);
        });
        for (const auto& list : lists)
            candidates.insert(candidates.end(), list.begin(), list.end());
    }
    const auto pair = [](const Candidate& c) { return std::tie(c.first, c.second); };
    std::sort(candidates.begin(), candidates.end(),
              [&](const auto& a, const auto& b) { return pair(a) < pair(b); });
    candidates.erase(std::unique(candidates.begin(), candidates.end(),
                                 [&](const auto& a, const auto& b) { return pair(a) == pair(b); }),
                     candidates.end());

    parallel_for(candidates.size(), execution, [&](size_t at, size_t) {
        Candidate& candidate = candidates[at];
        const Fingerprint& first = *pictures[candidate.first];
        const Fingerprint& second = *pictures[candidate.second];
        const std::vector<Match> agreeing = consensus(all_matches(first, second));
        const size_t needed = std::min<size_t>(4, 1 + std::min(first.count, second.count) / 6);
        candidate.votes = agreeing.size() < needed ? 0 : static_cast<double>(agreeing.size());
        if (candidate.votes == 0) return;
        const Point from = Match::sides(first);
        const Point to = Match::sides(second);
        candidate.map =
            Affine::scaling(1 / to.x, 1 / to.y) * fit(agreeing) * Affine::scaling(from.x, from.y);
    });
    candidates.erase(std::remove_if(candidates.begin(), candidates.end(),
                                    [](const auto& c) { return c.votes == 0; }),
                     candidates.end());
    return candidates;
}

}  // namespace imgmotif
