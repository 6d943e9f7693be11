#include "core/maps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/dispatch.hpp"
#include "core/filter_banks.hpp"

namespace imgmotif {
namespace {

size_t mirrored(std::ptrdiff_t at, size_t size) {
    const auto side = static_cast<std::ptrdiff_t>(size);
    while (at < 0 || at >= side) at = at < 0 ? -at - 1 : 2 * side - at - 1;
    return static_cast<size_t>(at);
}

// The two trees' filters are each other's reverse, so their mean treats left and right alike.
Taps low_pass() {
    const auto a = filter_bank<float>(0, 2);
    const auto b = filter_bank<float>(1, 2);
    Taps taps(a.taps);
    for (size_t t = 0; t < a.taps; ++t) taps[t] = (a.low[t] + b.low[t]) / std::sqrt(8.0F);
    return taps;
}

Map halve_rows_and_turn(const Map& map) {
    static const Taps taps = low_pass();
    Map half(map.height() / 2, map.width());
    std::vector<const float*> rows(taps.size());
    for (size_t y = 0; y < half.height(); ++y) {
        for (size_t t = 0; t < taps.size(); ++t) {
            const auto at = static_cast<std::ptrdiff_t>(2 * y + t + 1 - taps.size() / 2);
            rows[t] = map.row(mirrored(at, map.height()));
        }
        sum_rows(rows, taps, map.width(), half.row(y));
    }
    Map turned(half.width(), half.height());
    active_kernels().f32.transpose(half.begin(), half.width(), half.height(), half.width(),
                                   turned.begin(), turned.width());
    return turned;
}

}  // namespace

float sum_of_products(const Map& a, const Map& b) {
    return active_kernels().dot(a.begin(), b.begin(), a.size());
}

float mean_of_products(const Map& a, const Map& b) {
    return sum_of_products(a, b) / static_cast<float>(a.size());
}

float mean(const Map& map) {
    const double sum = active_kernels().f32.summarise(map.begin(), map.size()).sum;
    return static_cast<float>(sum / static_cast<double>(map.size()));
}

float quantile(const Map& map, float share) {
    constexpr int bins = 256;
    const float width = active_kernels().f32.summarise(map.begin(), map.size()).high / bins + 1e-9F;
    std::array<int, bins + 1> counts{};
    for (const float value : map) ++counts[std::clamp(static_cast<int>(value / width), 0, bins)];
    float left = share * static_cast<float>(map.size());
    int bin = 0;
    for (; bin < bins && static_cast<float>(counts[bin]) < left; ++bin) {
        left -= static_cast<float>(counts[bin]);
    }
    return width * (static_cast<float>(bin) + left / static_cast<float>(std::max(counts[bin], 1)));
}

Map log_above(Map map, float floor) {
    active_kernels().log_above(map.begin(), map.size(), floor);
    return map;
}

Map weighted_sum(const std::vector<Map>& maps, const Taps& weights) {
    std::vector<const float*> rows(maps.size());
    std::transform(maps.begin(), maps.end(), rows.begin(),
                   [](const Map& map) { return map.begin(); });
    Map out(maps.front().height(), maps.front().width());
    sum_rows(rows, weights, out.size(), out.begin());
    return out;
}

std::vector<Map> shares(const Map& map, std::initializer_list<float> knots) {
    constexpr float far = 1e9F;  // The outer knots take everything beyond them.
    std::vector<Map> out;
    for (const float* knot = knots.begin(); knot < knots.end(); ++knot) {
        const kernels::Hat hat{knot == knots.begin() ? -far : knot[-1], *knot,
                               knot + 1 == knots.end() ? far : knot[1]};
        active_kernels().hat(map.begin(), map.size(), hat,
                             out.emplace_back(map.height(), map.width()).begin());
    }
    return out;
}

Map sampled(const Map& map, const std::array<Map, 2>& places) {
    const auto scaled = [](const Map& shares, size_t side) {
        return each([factor = static_cast<float>(side)](float share) { return share * factor; },
                    shares);
    };
    Map out(places[0].height(), places[0].width());
    active_kernels().sample(map.begin(), map.height(), map.width(),
                            scaled(places[0], map.width()).begin(),
                            scaled(places[1], map.height()).begin(), out.size(), out.begin());
    return out;
}

Map pooled(const Map& map) {
    Map out(map.height() / 2, map.width() / 2);
    active_kernels().pool(map.begin(), map.width(), out.height(), out.width(), out.begin());
    return out;
}

Map halved(const Map& map) { return halve_rows_and_turn(halve_rows_and_turn(map)); }

SeparableFilter::SeparableFilter(const Map& map, size_t reach)
    : height_(map.height()),
      width_(map.width()),
      stride_((width_ + 2 * reach + 15) / 16 * 16),
      padded_((height_ + 2 * reach) * stride_),
      columns_(height_ * stride_) {
    const auto back = static_cast<std::ptrdiff_t>(reach);
    for (size_t y = 0; y < height_ + 2 * reach; ++y) {
        const float* row = map.row(mirrored(static_cast<std::ptrdiff_t>(y) - back, height_));
        float* out = &padded_[y * stride_];
        std::fill(std::copy_n(row, width_, out + reach), out + stride_, 0.0F);
        for (std::ptrdiff_t x = 0; x < back; ++x) {
            out[x] = row[mirrored(x - back, width_)];
            out[reach + width_ + x] =
                row[mirrored(static_cast<std::ptrdiff_t>(width_) + x, width_)];
        }
    }
}

SeparableFilter& SeparableFilter::down(const Taps& taps) {
    std::vector<const float*> sources(taps.size());
    for (size_t t = 0; t < taps.size(); ++t) sources[t] = &padded_[t * stride_];
    sum_rows(sources, taps, columns_.size(), columns_.data());
    return *this;
}

Map SeparableFilter::across(const Taps& taps) {
    // One pass over all rows as if they were one; what falls between rows is then dropped.
    std::vector<const float*> sources(taps.size());
    for (size_t t = 0; t < taps.size(); ++t) sources[t] = &columns_[t];
    Buffer<float> wide(columns_.size());
    sum_rows(sources, taps, (height_ - 1) * stride_ + width_, wide.data());
    Map out(height_, width_);
    for (size_t y = 0; y < height_; ++y) std::copy_n(&wide[y * stride_], width_, out.row(y));
    return out;
}

Map blurred(const Map& map, const Taps& taps) {
    const size_t width = map.width();
    const size_t reach = taps.size() / 2;
    if (width < 64 || reach > 16) return SeparableFilter(map, reach).down(taps).across(taps);
    // Long rows are quicker one at a time, which needs no padded copy. Two rows take turns, so
    // that one is not read back before its stores are done.
    std::vector<const float*> rows(map.height() + 2 * reach);
    for (size_t y = 0; y < rows.size(); ++y) {
        rows[y] = map.row(mirrored(static_cast<std::ptrdiff_t>(y - reach), map.height()));
    }
    Map lines(2, (width + 47) / 16 * 16);
    std::array<std::vector<const float*>, 2> shifted;
    for (size_t t = 0; t < 2 * taps.size(); ++t)
        shifted[t % 2].push_back(lines.row(t % 2) + 16 - reach + t / 2);
    const auto filter = active_kernels().f32.filter;
    Map out(map.height(), width);
    for (size_t y = 0; y <= map.height(); ++y) {
        float* line = lines.row(y % 2) + 16;
        if (y < map.height()) {
            filter({&rows[y], taps.size()}, taps.data(), width, line);
            for (size_t x = 0; x < reach; ++x) {
                *(line - 1 - x) = line[x];
                line[width + x] = line[width - 1 - x];
            }
        }
        if (y > 0)
            filter({shifted[(y - 1) % 2].data(), taps.size()}, taps.data(), width, out.row(y - 1));
    }
    return out;
}

std::array<Map, 2> gradient(const Map& map) {
    const size_t width = map.width();
    require(std::min(map.height(), width) >= 3, "a gradient needs three rows and columns");
    std::array<Map, 2> slopes{Map(map.height(), width), Map(map.height(), width)};
    for (size_t axis = 0; axis < 2; ++axis) {
        const size_t step = axis == 0 ? 1 : width;
        Map& slope = slopes[axis];
        sum_rows<float, float>({map.row(1) - step, map.row(1) + step}, {-0.5F, 0.5F},
                               map.size() - 2 * width, slope.row(1));
        std::fill_n(slope.begin(), width, 0.0F);
        std::fill_n(slope.end() - width, width, 0.0F);
        for (size_t y = 0; y < map.height(); ++y) slope.row(y)[0] = slope.row(y)[width - 1] = 0;
    }
    return slopes;
}

Taps gaussian(float sigma, size_t reach, size_t order) {
    const size_t count = 2 * reach + 1;
    std::vector<double> x(count);
    std::vector<double> bell(count);
    for (size_t t = 0; t < count; ++t) {
        x[t] = (static_cast<double>(t) - static_cast<double>(reach)) / sigma;
        bell[t] = std::exp(-x[t] * x[t] / 2);
    }
    const double total = std::accumulate(bell.begin(), bell.end(), 0.0);
    double variance =
        0;  // Not quite 1 once sampled; using it makes the second derivative sum to 0.
    for (size_t t = 0; t < count; ++t) variance += x[t] * x[t] * bell[t] / total;
    Taps taps(count);
    for (size_t t = 0; t < count; ++t) {
        const std::array hermite{1.0, x[t], x[t] * x[t] - variance, x[t] * (x[t] * x[t] - 3)};
        taps[t] = static_cast<float>(hermite.at(order) * bell[t] / total);
    }
    return taps;
}

}  // namespace imgmotif
