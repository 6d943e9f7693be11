// Pixel-by-pixel steps of the default descriptor. Plain loops here are vectorised by the compiler.
#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

float dot(const float* a, const float* b, size_t n) {
    constexpr size_t parts = sum_lanes / lanes<float>;
    Vec<float> sums[parts];
    unrolled<parts>([&](size_t part) { sums[part] = Vec<float>{}; });
    size_t at = 0;
    for (; at + sum_lanes <= n; at += sum_lanes) {
        unrolled<parts>([&](size_t part) {
            sums[part] += load(a + at + part * lanes<float>) * load(b + at + part * lanes<float>);
        });
    }
    auto sum = total<float>(sums);
    for (; at < n; ++at) sum += a[at] * b[at];
    return sum;
}

void log_above(float* values, size_t n, float floor) {
    size_t at = 0;
    for (; at + lanes<float> <= n; at += lanes<float>) {
        store(values + at, log<float>(load(values + at) + floor));
    }
    for (; at < n; ++at) values[at] = log<float>(splat(values[at] + floor))[0];
}

void hat(const float* __restrict values, size_t n, Hat shape, float* __restrict out) {
    const float rise = 1 / (shape.peak - shape.low);
    const float fall = 1 / (shape.high - shape.peak);
    for (size_t i = 0; i < n; ++i) {
        out[i] = max(0.0F, min((values[i] - shape.low) * rise, (shape.high - values[i]) * fall));
    }
}

void pool(const float* in, size_t stride, size_t height, size_t width, float* __restrict out) {
    for (size_t y = 0; y < height; ++y) {
        const float* top = in + 2 * y * stride;
        const float* bottom = top + stride;
        for (size_t x = 0; x < width; ++x) {
            out[y * width + x] =
                ((top[2 * x] + bottom[2 * x]) + (top[2 * x + 1] + bottom[2 * x + 1])) / 4;
        }
    }
}

// The second derivative along a direction and a mix of the first and third are nearly a Hilbert
// pair (Freeman and Adelson), so their magnitude is blind to phase, and so to small shifts.
void steer(const Jet& jet, size_t n, float c, float s, float noise, float* __restrict out) {
    const Jet d = jet;
    constexpr float first = -0.55F;
    constexpr float third = 0.37F;
    const float even[] = {c * c, 2 * c * s, s * s};
    const float odd[] = {first * c,
                         first * s,
                         third * c * c * c,
                         third * 3 * c * c * s,
                         third * 3 * c * s * s,
                         third * s * s * s};
    for (size_t i = 0; i < n; ++i) {
        const float real = even[0] * d.xx[i] + even[1] * d.xy[i] + even[2] * d.yy[i];
        const float imaginary = odd[0] * d.x[i] + odd[1] * d.y[i] + odd[2] * d.xxx[i] +
                                odd[3] * d.xxy[i] + odd[4] * d.xyy[i] + odd[5] * d.yyy[i];
        const float energy = real * real + imaginary * imaginary;
        out[i] = energy / __builtin_sqrtf(energy + noise);
    }
}

void curvatures(const Jet& jet, size_t n, float floor, float* __restrict blob,
                float* __restrict saddle) {
    const Jet d = jet;
    for (size_t i = 0; i < n; ++i) {
        const float sum = d.xx[i] + d.yy[i];
        const float difference = d.xx[i] - d.yy[i];
        const float twist = difference * difference + 4 * d.xy[i] * d.xy[i];
        const float slope = d.x[i] * d.x[i] + d.y[i] * d.y[i];
        const float inverse = 1 / __builtin_sqrtf(4 * slope + sum * sum + twist + floor);
        blob[i] = sum * inverse;
        saddle[i] = __builtin_sqrtf(twist) * inverse;
    }
}

template <class T>
T middle(T a, T b, T c) {
    return max(min(a, b), min(max(a, b), c));
}

// With each column sorted, the median of nine is the middle of three candidates.
[[gnu::flatten]] void median(const std::uint8_t* above, const std::uint8_t* row,
                             const std::uint8_t* below, size_t step, size_t n,
                             std::uint8_t* __restrict out) {
    for (size_t i = 0; i < n; ++i) {
        std::uint8_t lows = 0;
        std::uint8_t highs = 255;
        std::uint8_t middles[3];
        unrolled<3>([&](size_t column) {
            const size_t at = i + column * step;
            lows = max(lows, min(min(above[at], row[at]), below[at]));
            highs = min(highs, max(max(above[at], row[at]), below[at]));
            middles[column] = middle(above[at], row[at], below[at]);
        });
        out[i] = middle(lows, middle(middles[0], middles[1], middles[2]), highs);
    }
}

[[gnu::flatten]] unsigned small_steps(const std::uint8_t* a, const std::uint8_t* b, size_t n) {
    std::uint16_t sum = 0;
    for (size_t i = 0; i < n; ++i) {
        sum += min(static_cast<std::uint8_t>(max(a[i], b[i]) - min(a[i], b[i])), std::uint8_t{8});
    }
    return sum;
}

}  // namespace

void add_maps(Table& table) {
    table.dot = dot;
    table.log_above = log_above;
    table.hat = hat;
    table.pool = pool;
    table.steer = steer;
    table.curvatures = curvatures;
    table.small_steps = small_steps;
    table.median = median;
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
