// Symbolic aggregate approximation, with one series in each lane.
#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

using Doubles = Vec<double>;

// A value that is on a breakpoint in theory must take the lower symbol in practice too.
constexpr double normalised_tolerance = 1e-10;
constexpr size_t strip = 2;

// Holds a few vectors of series, and maps their values to what is compared with breakpoints.
template <class T>
struct Series {
    Doubles at(size_t i, size_t v) const {
        using Narrow = typename VectorOf<T, lanes<double> * sizeof(T)>::type;
        const auto value = load_as<Narrow>(values + i * panel_width + v * lanes<double>);
        return __builtin_convertvector(value, Doubles);
    }

    // Measuring from the first value keeps a constant series exactly constant.
    Doubles scaled(size_t i, size_t v) const { return (at(i, v) - origin[v]) * unit[v]; }

    template <class Body>
    void for_each(size_t begin, size_t end, Body body) const {
        for (size_t i = begin; i < end; ++i) unrolled<strip>([&](size_t v) { body(i, v); });
    }

    void normalise(size_t length) {
        const auto count = static_cast<double>(length);
        Doubles reach[strip];
        Doubles sum[strip];
        Doubles squares[strip];
        // With one value at 0, the squares do not cancel.
        const auto add_up = [&] {
            unrolled<strip>([&](size_t v) { reach[v] = sum[v] = squares[v] = Doubles{}; });
            for_each(0, length, [&](size_t i, size_t v) {
                const Doubles x = scaled(i, v);
                reach[v] = max(reach[v], abs<double>(x));
                sum[v] += x;
                squares[v] += x * x;
            });
        };
        unrolled<strip>([&](size_t v) { origin[v] = at(0, v); });
        add_up();
        // Only a series whose squares would overflow or vanish has to be scaled and summed again.
        bool rescaled = false;
        unrolled<strip>([&](size_t v) {
            const auto extreme = (reach[v] > 1e100) | ((reach[v] < 1e-100) & (reach[v] > 0));
            unit[v] = extreme ? 1 / max(reach[v], splat(Layout<double>::smallest)) : unit[v];
            for (size_t lane = 0; lane < lanes<double>; ++lane) rescaled |= extreme[lane] != 0;
        });
        if (rescaled) add_up();
        unrolled<strip>([&](size_t v) {
            mean[v] = sum[v] / count;
            const Doubles variance = squares[v] / count - mean[v] * mean[v];
            gain[v] = variance > 0 ? 1 / sqrt<double>(variance) : Doubles{};
        });
    }

    const T* values;
    Doubles origin[strip];
    Doubles unit[strip];
    Doubles mean[strip];
    Doubles gain[strip];
};

// Returns 0 in each lane whose series is finite.
template <class T>
Doubles symbolise_strip(const SymbolPlan& plan, const T* values, double* out) {
    Series<T> series;
    series.values = values;
    unrolled<strip>([&](size_t v) {
        series.origin[v] = series.mean[v] = Doubles{};
        series.unit[v] = series.gain[v] = splat(1.0);
    });
    if (plan.normalise) series.normalise(plan.length);
    const double tolerance = plan.normalise ? normalised_tolerance : 0;

    Doubles fault{};
    const auto emit = [&](const Doubles(&statistic)[strip]) {
        unrolled<strip>([&](size_t v) {
            const Doubles z = (statistic[v] - series.mean[v]) * series.gain[v] - tolerance;
            Doubles symbol{};
            for (size_t b = 0; b < plan.breakpoint_count; ++b) {
                symbol = z > plan.breakpoints[b] ? splat(static_cast<double>(b + 1)) : symbol;
            }
            store(out + v * lanes<double>, symbol);
            fault += z * 0;
        });
        out += panel_width;
    };
    for (size_t s = 0; s < plan.segment_count; ++s) {
        const Segment& segment = plan.segments[s];
        Doubles first[strip];
        Doubles sum[strip];
        Doubles high[strip];
        Doubles low[strip];
        unrolled<strip>([&](size_t v) {
            high[v] = low[v] = first[v] = series.scaled(segment.first, v);
            sum[v] = (first[v] - series.scaled(segment.last, v)) * (1 - segment.last_share);
        });
        series.for_each(segment.first + 1, segment.last + 1, [&](size_t i, size_t v) {
            const Doubles x = series.scaled(i, v);
            sum[v] += x - first[v];
            high[v] = max(high[v], x);
            low[v] = min(low[v], x);
        });
        unrolled<strip>([&](size_t v) { sum[v] = first[v] + sum[v] / plan.segment_length; });
        if (plan.extended) emit(high);
        emit(sum);
        if (plan.extended) emit(low);
    }
    return fault;
}

template <class T>
[[gnu::flatten]] bool symbolise(const SymbolPlan& plan, const T* panel, size_t count, double* out) {
    Doubles fault{};
    for (size_t lane = 0; lane < count; lane += strip * lanes<double>) {
        fault += symbolise_strip(plan, panel + lane, out + lane);
    }
    bool finite = true;
    for (size_t lane = 0; lane < lanes<double>; ++lane) finite &= fault[lane] == 0;
    return finite;
}

}  // namespace

void add_symbols(Table& table) {
    table.f32.symbolise = symbolise<float>;
    table.f64.symbolise = symbolise<double>;
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
