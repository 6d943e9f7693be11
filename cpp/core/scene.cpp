#include "core/scene.hpp"

#include <algorithm>
#include <cmath>

#include "core/dispatch.hpp"
#include "core/noise.hpp"
#include "core/resample.hpp"

namespace imgmotif {
namespace {

constexpr double working_side = 128;
constexpr double widest_aspect = 4;

float ramp(float value, float low, float high) {
    return std::clamp((value - low) / (high - low), 0.0F, 1.0F);
}

// A multiple of 8, so that three halvings are exact.
size_t working_length(double along, double across) {
    const double aspect = std::clamp(along / across, 1 / widest_aspect, widest_aspect);
    return 8 * static_cast<size_t>(std::lround(working_side * std::sqrt(aspect) / 8));
}

// Also returns the plain gradient's size, before the grain is taken off.
Map find_edges(Scene& scene) {
    static const Taps smooth = gaussian(0.8F, 2);
    static const Taps slope = gaussian(0.8F, 2, 1);
    const size_t height = scene.half_luma.height();
    const size_t width = scene.half_luma.width();
    std::vector<Map> xx;
    std::vector<Map> yy;
    std::vector<Map> xy;
    for (const Map* channel : {&scene.half_luma, &scene.red_green, &scene.yellow_blue}) {
        SeparableFilter filter(*channel, 2);
        const Map dx = filter.down(smooth).across(slope);
        const Map dy = filter.down(slope).across(smooth);
        xx.push_back(each(std::multiplies<>(), dx, dx));
        yy.push_back(each(std::multiplies<>(), dy, dy));
        xy.push_back(each(std::multiplies<>(), dx, dy));
    }
    const Taps channels{1, 0.4F, 0.4F};
    const Map a = weighted_sum(xx, channels);
    const Map b = weighted_sum(yy, channels);
    Map size = each([](float p, float q) { return std::sqrt(p + q); }, a, b);
    Edges& edges = scene.edges;
    edges.cosine = each([](float p, float q) { return (p - q) / (p + q + 1e-3F); }, a, b);
    edges.sine = each([](float p, float q, float r) { return 2 * r / (p + q + 1e-3F); }, a, b,
                      weighted_sum(xy, channels));
    const float grain = std::max(2 * quantile(size, 0.4F), 0.1F * quantile(size, 0.995F));
    edges.strength = each([grain](float s) { return std::max(s - grain, 0.0F) + 1e-6F; }, size);

    double total = 0;
    double sum_x = 0;
    double sum_y = 0;
    double squares = 0;
    Taps xs(width);
    Taps squared_xs(width);
    const Taps ones(width, 1);
    for (size_t x = 0; x < width; ++x) {
        xs[x] = static_cast<float>(x) + 0.5F;
        squared_xs[x] = xs[x] * xs[x];
    }
    for (size_t row = 0; row < height; ++row) {
        const auto along = [&](const Taps& weights) {
            return active_kernels().dot(edges.strength.row(row), weights.data(), width);
        };
        const double y = static_cast<double>(row) + 0.5;
        const double mass = along(ones);
        total += mass;
        sum_x += along(xs);
        sum_y += mass * y;
        squares += along(squared_xs) + mass * y * y;
    }
    edges.x = static_cast<float>(sum_x / total);
    edges.y = static_cast<float>(sum_y / total);
    const double spread = (squares - (sum_x * sum_x + sum_y * sum_y) / total) / total;
    edges.radius = static_cast<float>(std::sqrt(std::max(spread, 1.0)));
    return size;
}

void look_through(Pixels pixels, const Window& window, float noise, Scene& scene) {
    const size_t height = working_length(window.height, window.width);
    const size_t width = working_length(window.width, window.height);
    std::vector<Map> planes = resize(pixels, height, width, window);
    if (planes.size() == 1) {
        scene.luma = std::move(planes.front());
        scene.red_green = scene.yellow_blue = each([](float) { return 0.0F; }, pooled(scene.luma));
    } else {
        scene.luma = weighted_sum(planes, {0.299F, 0.587F, 0.114F});
        scene.red_green = pooled(weighted_sum(planes, {1, -1, 0}));
        scene.yellow_blue = pooled(weighted_sum(planes, {0.5F, 0.5F, -1}));
    }
    const double area = window.height * window.width / static_cast<double>(height * width);
    scene.noise = noise * noise / static_cast<float>(std::max(area, 0.5));
}

// The values once around a map, `inset` pixels in from its edge.
std::vector<float> rim_of(const Map& map, size_t inset) {
    const size_t right = map.width() - 1 - inset;
    const size_t bottom = map.height() - 1 - inset;
    std::vector<float> rim;
    rim.reserve(2 * (right + bottom));
    for (size_t x = inset; x < right; ++x) rim.push_back(map.row(inset)[x]);
    for (size_t y = inset; y < bottom; ++y) rim.push_back(map.row(y)[right]);
    for (size_t x = right; x > inset; --x) rim.push_back(map.row(bottom)[x]);
    for (size_t y = bottom; y > inset; --y) rim.push_back(map.row(y)[inset]);
    return rim;
}

float share_below(const std::vector<float>& values, float limit) {
    const auto count =
        std::count_if(values.begin(), values.end(), [=](float v) { return v < limit; });
    return static_cast<float>(count) / static_cast<float>(values.size());
}

float median(std::vector<float> values) {
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

// How many times a loop of values climbs from below `low` to above `high`.
float climbs(const std::vector<float>& loop, float low, float high) {
    float count = 0;
    bool up = false;
    for (const float counted : {0.0F, 1.0F}) {  // The first lap only finds the starting state.
        for (const float value : loop) {
            if (!up && value > high) count += counted;
            up = value > (up ? low : high);
        }
    }
    return count;
}

// The share of the ink that is neither of full strength nor at an edge.
float shading(const Map& away, float ink, const Map& gradient, float strong) {
    const Map inked = each([ink](float d) { return d > 0.15F * ink ? 1.0F : 0.0F; }, away);
    const Map shaded =
        each([=](float d,
                 float size) { return (d < 0.8F * ink) & (size < 0.4F * strong) ? 1.0F : 0.0F; },
             away, gradient);
    return mean_of_products(inked, shaded) / (mean(inked) + 1e-3F);
}

// Sets `figure` and `drawing`, and returns the tone of the ground.
float judge(const Map& gradient, Scene& scene) {
    std::vector<float> rim = rim_of(scene.luma, 0);
    const float ground = median(rim);
    const auto from_ground = [ground](float tone) { return std::abs(tone - ground); };
    std::transform(rim.begin(), rim.end(), rim.begin(), from_ground);
    const Map away = each(from_ground, scene.half_luma);
    const float ink = quantile(away, 0.995F);
    const float strong = quantile(gradient, 0.995F);
    const float grain = std::sqrt(scene.noise);

    // A texture can be two-tone or calm too, but it runs out of the frame again and again.
    const float contained = ramp(share_below(rim, 0.3F * ink + grain), 0.6F, 0.7F) *
                            ramp(climbs(rim, 0.2F * ink + grain, 0.4F * ink + 2 * grain), 6, 4);
    const std::vector<float> edge = rim_of(gradient, 1);
    const float calm = share_below(edge, 0.12F * strong + grain / 4);
    const float two_tone = ramp(shading(away, ink, gradient, strong), 0.25F, 0.12F);
    scene.drawing = contained * two_tone * ramp(calm, 0.25F, 0.4F);
    scene.figure =
        std::max(scene.drawing,
                 ramp(calm, 0.76F, 0.84F) * ramp(climbs(edge, .15F * strong, .3F * strong), 7, 5));
    return ground;
}

// A square about the figure, so that its place, size and direction in the frame stop mattering.
Window window_on_figure(const Scene& scene, const Window& frame) {
    const double across = frame.width / static_cast<double>(scene.half_luma.width());
    const double down = frame.height / static_cast<double>(scene.half_luma.height());
    const double side = 2 * 1.65F * scene.edges.radius * std::sqrt(across * down);
    const auto towards = [&](double from, double to) { return from + scene.figure * (to - from); };
    return {towards(0, scene.edges.x * across - side / 2),
            towards(0, scene.edges.y * down - side / 2), towards(frame.width, side),
            towards(frame.height, side)};
}

// Outside the frame the rim is repeated, which would smear a drawing that touches it.
void clear_outside(const Window& frame, const Window& window, float ground, Scene& scene) {
    Map& luma = scene.luma;
    const auto outside = [](size_t at, size_t count, double start, double span, double limit) {
        const double place =
            start + (static_cast<double>(at) + 0.5) * span / static_cast<double>(count);
        return place < 0 || place > limit;
    };
    Taps columns(luma.width());
    for (size_t x = 0; x < luma.width(); ++x) {
        columns[x] =
            outside(x, luma.width(), window.left, window.width, frame.width) ? scene.drawing : 0;
    }
    for (size_t y = 0; y < luma.height(); ++y) {
        const float least =
            outside(y, luma.height(), window.top, window.height, frame.height) ? scene.drawing : 0;
        float* row = luma.row(y);
        for (size_t x = 0; x < luma.width(); ++x)
            row[x] += std::max(least, columns[x]) * (ground - row[x]);
    }
}

}  // namespace

Scene scene_of(Pixels pixels) {
    const Buffer<std::uint8_t> cleaned = without_impulses(pixels);
    if (!cleaned.empty()) pixels.data = cleaned.data();
    const float noise = noise_level(pixels);
    const Window frame{0, 0, static_cast<double>(pixels.width), static_cast<double>(pixels.height)};
    Scene scene{};
    look_through(pixels, frame, noise, scene);
    scene.half_luma = halved(scene.luma);
    const float ground = judge(find_edges(scene), scene);
    if (scene.figure > 0) {
        const Window window = window_on_figure(scene, frame);
        look_through(pixels, window, noise, scene);
        clear_outside(frame, window, ground, scene);
        scene.half_luma = halved(scene.luma);
        find_edges(scene);
    }
    return scene;
}

}  // namespace imgmotif
