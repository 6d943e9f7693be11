// Sums over wavelet coefficients: powers for the moments, costs for the best-node search.
#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

using Floats = Vec<float>;
constexpr size_t parts = sum_lanes / lanes<float>;

// Calls add(part, vector) over the values, padded with zeros to a multiple of sum_lanes.
template <class Add>
void for_each_vector(const float* values, size_t n, Add add) {
    const auto add_group = [&](const float* group) {
        unrolled<parts>([&](size_t part) { add(part, load(group + part * lanes<float>)); });
    };
    size_t at = 0;
    for (; at + sum_lanes <= n; at += sum_lanes) add_group(values + at);
    if (at < n) {
        float rest[sum_lanes] = {};
        __builtin_memcpy(rest, values + at, (n - at) * sizeof(float));
        add_group(rest);
    }
}

void add_wide(const Floats (&narrow)[parts], double* wide) {
    using Doubles = VectorOf<double, 2 * vector_bytes>::type;
    unrolled<parts>([&](size_t part) {
        double* const sums = wide + part * lanes<float>;
        store(sums, load_as<Doubles>(sums) + __builtin_convertvector(narrow[part], Doubles));
    });
}

[[gnu::flatten]] void add_powers(const float* values, size_t n, PowerSums& sums) {
    Floats squares[parts] = {};
    Floats cubes[parts] = {};
    Floats fourths[parts] = {};
    for_each_vector(values, n, [&](size_t part, Floats x) {
        const Floats square = x * x;
        squares[part] += square;
        cubes[part] += square * x;
        fourths[part] += square * square;
    });
    add_wide(squares, sums.squares);
    add_wide(cubes, sums.cubes);
    add_wide(fourths, sums.fourths);
}

double cost(Cost kind, const float* values, size_t n, float inverse_energy, float floor) {
    // Every cost is 0 at 0, so the padding adds nothing.
    const auto sum = [&](auto of_share) {
        Floats sums[parts] = {};
        for_each_vector(values, n, [&](size_t part, Floats x) {
            sums[part] += of_share(x * x * inverse_energy);
        });
        return total<float>(sums);
    };
    switch (kind) {
        case Cost::entropy:
            return sum([](Floats p) { return -p * log<float>(p + Layout<float>::smallest); });
        case Cost::log_energy:
            return sum([floor](Floats p) { return log<float>(1 + p / floor); });
        case Cost::l1:
            return sum([](Floats p) { return sqrt<float>(p); });
        case Cost::threshold:
            return sum([floor](Floats p) { return p > floor ? splat(1.0F) : Floats{}; });
        case Cost::none:
            break;
    }
    return 0;
}

template <class T>
Summary<T> summarise(const T* values, size_t n) {
    using Narrow = typename VectorOf<T, lanes<double> * sizeof(T)>::type;
    constexpr size_t count = sum_lanes / lanes<double>;
    Vec<double> sums[count] = {};
    Narrow lows[count];
    Narrow highs[count];
    unrolled<count>([&](size_t part) { lows[part] = highs[part] = values[0] - Narrow{}; });
    size_t at = 0;
    for (; at + sum_lanes <= n; at += sum_lanes) {
        unrolled<count>([&](size_t part) {
            const auto x = load_as<Narrow>(values + at + part * lanes<double>);
            sums[part] += __builtin_convertvector(x, Vec<double>);
            lows[part] = min(lows[part], x);
            highs[part] = max(highs[part], x);
        });
    }
    Summary<T> summary{values[0], values[0], total<double>(sums)};
    for (size_t lane = 0; lane < sum_lanes; ++lane) {
        summary.low = min<T>(summary.low, lows[lane / lanes<double>][lane % lanes<double>]);
        summary.high = max<T>(summary.high, highs[lane / lanes<double>][lane % lanes<double>]);
    }
    for (; at < n; ++at) {
        summary = {min(summary.low, values[at]), max(summary.high, values[at]),
                   summary.sum + values[at]};
    }
    return summary;
}

template <class T>
void rescale(const T* __restrict values, size_t n, double offset, double factor,
             float* __restrict out) {
    for (size_t i = 0; i < n; ++i) out[i] = static_cast<float>((values[i] - offset) * factor);
}

template <class T>
void add(RealKernels<T>& kernels) {
    kernels.summarise = summarise<T>;
    kernels.rescale = rescale<T>;
}

}  // namespace

void add_statistics(Table& table) {
    add(table.f32);
    add(table.f64);
    table.add_powers = add_powers;
    table.cost = cost;
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
