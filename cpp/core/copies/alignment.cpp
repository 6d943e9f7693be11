#include "core/copies/alignment.hpp"

#include <algorithm>

#include "core/small_matrices.hpp"

namespace imgmotif {
namespace {

constexpr double coarsest_cells = 40 * 40;

double area(Pixels pixels) { return static_cast<double>(pixels.height * pixels.width); }

size_t length(double value, size_t least) {
    return std::max(least, static_cast<size_t>(std::lround(value)));
}

// 1 where a place is further than the margins inside the picture.
Map inside_of(const std::array<Map, 2>& places, float across, float down) {
    return each(
        [=](float x, float y) {
            return (std::abs(x - 0.5F) < 0.5F - across) & (std::abs(y - 0.5F) < 0.5F - down) ? 1.0F
                                                                                             : 0.0F;
        },
        places[0], places[1]);
}

Map detail_of(const Map& map) {
    static const Taps bell = gaussian(1.8F, 3);
    return each(std::minus<>(), map, blurred(map, bell));
}

}  // namespace

Alignment::Level::Level(Map first_map, Map second_map)
    : first(std::move(first_map)), second(std::move(second_map)), detail(detail_of(first)) {
    Map u(first.height(), first.width());
    Map v(first.height(), first.width());
    const auto place = [](size_t at, size_t side) {
        return static_cast<float>(2 * at + 1) / static_cast<float>(side) - 1;
    };
    for (size_t x = 0; x < u.width(); ++x) u.row(0)[x] = place(x, u.width());
    for (size_t y = 0; y < u.height(); ++y) {
        if (y > 0) std::copy_n(u.row(0), u.width(), u.row(y));
        std::fill_n(v.row(y), v.width(), place(y, v.height()));
    }
    basis.push_back(each([](float) { return 1.0F; }, u));
    basis.push_back(std::move(u));
    basis.push_back(std::move(v));
    for (const auto& [a, b] : {std::pair(1, 2), std::pair(1, 1), std::pair(2, 2)}) {
        // Centred, so that the linear terms stay the map's average.
        basis.push_back(
            each([third = a == b ? 1.0F / 3 : 0](float p, float q) { return p * q - third; },
                 basis[a], basis[b]));
    }
}

std::optional<Alignment> Alignment::start(Pixels first, Pixels second, const Affine& map,
                                          double side) {
    if (!(std::abs(map.determinant()) > 1e-3 && std::abs(map.determinant()) < 1e3 &&
          map.distortion() < 40))
        return {};
    Point low{1, 1};
    Point high{0, 0};
    const Affine back = map.inverse();
    for (const Point corner : {back({0, 0}), back({1, 0}), back({0, 1}), back({1, 1})}) {
        low = {std::max(0.0, std::min(low.x, corner.x)), std::max(0.0, std::min(low.y, corner.y))};
        high = {std::min(1.0, std::max(high.x, corner.x)),
                std::min(1.0, std::max(high.y, corner.y))};
    }
    const Window window{low.x, low.y, high.x - low.x, high.y - low.y};
    if (!(std::min(window.width, window.height) > 0.15)) return {};
    const double pixels = window.width * window.height *
                          std::min(area(first), area(second) * std::abs(map.determinant()));
    if (pixels < 20 * 20) return {};
    return Alignment(first, second, window, map, std::min(pixels, side * side));
}

Alignment::Alignment(Pixels first, Pixels second, const Window& window, const Affine& map,
                     double cells)
    : window_(window) {
    const Affine from_grid = map * Affine{{window.width / 2, 0, window.left + window.width / 2, 0,
                                           window.height / 2, window.top + window.height / 2}};
    for (size_t axis = 0; axis < 2; ++axis) {
        polynomial_[axis] = {from_grid.m[3 * axis + 2], from_grid.m[3 * axis],
                             from_grid.m[3 * axis + 1]};
    }
    // Sides are even at every level, so that each level covers exactly the same window.
    size_t multiple = 2;
    // A fine grid starts from a map that is already good, and needs no more than three levels.
    while (multiple < 4 && cells > coarsest_cells * static_cast<double>(multiple * multiple))
        multiple *= 2;
    const auto even = [multiple](double side) {
        return multiple * length(side / static_cast<double>(multiple), 6);
    };
    const auto [height, width] =
        std::pair(static_cast<double>(first.height), static_cast<double>(first.width));
    const Window crop{window.left * width, window.top * height, window.width * width,
                      window.height * height};
    const double zoom = std::sqrt(cells / (crop.width * crop.height));
    Map a =
        std::move(resize(first, even(crop.height * zoom), even(crop.width * zoom), crop).front());
    const double other =
        std::min(2.0, std::sqrt(cells / (window.width * window.height *
                                         std::abs(map.determinant()) * area(second))));
    Map b = resize_grey(second, even(static_cast<double>(second.height) * other),
                        even(static_cast<double>(second.width) * other));
    levels_.emplace_back(std::move(a), std::move(b));
    for (; multiple > 1; multiple /= 2)
        levels_.emplace_back(pooled(levels_.back().first), pooled(levels_.back().second));
    std::reverse(levels_.begin(), levels_.end());
}

std::array<Map, 2> Alignment::places(const Level& level) const {
    const auto along = [&](const auto& factors) {
        return weighted_sum(level.basis, Taps(factors.begin(), factors.end()));
    };
    return {along(polynomial_[0]), along(polynomial_[1])};
}

Affine Alignment::map() const {
    const auto& [x, y] = polynomial_;
    const Affine to_grid{{2 / window_.width, 0, -1 - 2 * window_.left / window_.width, 0,
                          2 / window_.height, -1 - 2 * window_.top / window_.height}};
    return Affine{{x[1], x[2], x[0], y[1], y[2], y[0]}} * to_grid;
}

// One step of Lucas and Kanade's method, with places that disagree given little weight.
Alignment::Step Alignment::improve(const Level& level, size_t count) {
    const std::array<Map, 2> at = places(level);
    const Map inside = inside_of(at, 1.5F / static_cast<float>(level.second.width()),
                                 1.5F / static_cast<float>(level.second.height()));
    const Map& a = level.detail;
    const Map raw = detail_of(sampled(level.second, at));
    // Squashing stops the strong edges of a sticker or a border from deciding the gain.
    const auto squashed = [](float value, float weight) {
        return weight * value / (6 + std::abs(value));
    };
    const Map soft_a = each(squashed, a, inside);
    const Map soft_b = each(squashed, raw, inside);
    const float likeness =
        sum_of_products(soft_a, soft_b) /
        std::sqrt(sum_of_products(soft_a, soft_a) * sum_of_products(soft_b, soft_b) + 1e-3F);
    if (sign_ == 0) sign_ = likeness < 0 ? -1 : 1;
    const Map shared = each(
        [sign = sign_](float p, float q) { return std::max(sign * p * q, 0.0F); }, soft_a, soft_b);
    const auto typical = [&](const Map& map) {
        return (sum_of_products(shared, each([](float v) { return std::sqrt(std::abs(v)); }, map)) +
                1e-3F) /
               (mean(shared) * static_cast<float>(shared.size()) + 1e-3F);
    };
    const float size = typical(a) * typical(a);
    const float gain = sign_ * size / (typical(raw) * typical(raw));

    const Map error = each([gain](float p, float q) { return p - gain * q; }, a, raw);
    const Map weight = each(
        [scale = 1 / (0.6F * size)](float e, float in) { return in / (1 + e * e * scale * scale); },
        error, inside);
    const auto [dx, dy] =
        gradient(each([gain](float p, float q) { return (p + gain * q) / 2; }, a, raw));
    std::vector<Map> columns;
    for (const Map* slope : {&dx, &dy}) {
        const Map weighted = each(std::multiplies<>(), *slope, weight);
        for (size_t term = 0; term < count; ++term)
            columns.push_back(each(std::multiplies<>(), weighted, level.basis[term]));
    }
    const Map target = each(std::multiplies<>(), error, weight);
    const size_t n = columns.size();
    std::vector<double> normal(n * n);
    std::vector<double> shift(n);
    for (size_t i = 0; i < n; ++i) {
        shift[i] = sum_of_products(columns[i], target);
        for (size_t j = i; j < n; ++j)
            normal[i * n + j] = normal[j * n + i] = sum_of_products(columns[i], columns[j]);
    }
    const double stiffness = 1e-3 * (normal[0] + normal[count * n + count]) + 1e-3;
    for (size_t i = 0; i < n; ++i) normal[i * n + i] += stiffness;
    solve(normal, shift);

    Step step{sign_ * likeness, 0};
    for (auto& axis : polynomial_) {
        const double across = 2 * axis[1] / static_cast<double>(a.width());
        const double down = 2 * axis[2] / static_cast<double>(a.height());
        for (size_t term = 0; term < count; ++term)
            axis[term] += across * shift[term] + down * shift[count + term];
    }
    for (const double cells : shift) step.movement = std::max(step.movement, std::abs(cells));
    return step;
}

bool Alignment::refine(bool bend) {
    for (const Level& level : levels_) {
        const bool coarsest = &level == &levels_.front();
        // At the usual size, the coarse level alone places the picture to a fraction of a cell.
        const int most = coarsest ? (bend ? 8 : 5) : (levels_.size() > 2 ? 3 : 1);
        for (int round = 0; round < most; ++round) {
            const Step step = improve(level, bend ? terms : flat_terms);
            if (!(step.movement < 20) || (round > 0 && step.likeness < 0.25F)) return false;
            if (step.movement < 0.12F) break;
        }
    }
    return true;
}

Overlay Alignment::overlay() const {
    const Level& level = levels_.back();
    const std::array<Map, 2> at = places(level);
    const float across = 1 / static_cast<float>(level.second.width());
    const float down = 1 / static_cast<float>(level.second.height());
    // The very edge of a picture is blurred with whatever lies beside it in the other.
    Map inside = inside_of(at, 1.3F * across, 1.3F * down);
    std::fill_n(inside.begin(), inside.width(), 0.0F);
    std::fill_n(inside.end() - inside.width(), inside.width(), 0.0F);
    for (size_t y = 0; y < inside.height(); ++y)
        inside.row(y)[0] = inside.row(y)[inside.width() - 1] = 0;
    return {level.first,
            each([sign = sign_](float tone) { return 127.5F + sign * (tone - 127.5F); },
                 sampled(level.second, at)),
            std::move(inside)};
}

}  // namespace imgmotif
