// The core alone, for profiling. Ratios to peers come from bench/kernels.py.
#include <benchmark/benchmark.h>

#include <cmath>

#include "core/band_statistics.hpp"
#include "core/search.hpp"

namespace imgmotif {
namespace {

std::vector<float> wavy(size_t count) {
    std::vector<float> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = 2 + std::sin(static_cast<float>(i * i % 10007));
    return values;
}

void wavelet_features(benchmark::State& state) {
    const auto image = wavy(size_t{256} * 384);
    const BandQuery query{{2, 2}};
    std::vector<double> values(2 * query.bands() * moment_count);
    std::vector<double> costs(2 * query.bands());
    while (state.KeepRunning()) {
        band_statistics<float>({image.data(), 256, 384}, query, values.data(), costs.data(), {});
    }
}

void ten_nearest(benchmark::State& state, MeasureKind kind) {
    constexpr size_t count = 256;
    const auto values = wavy(count * 160);
    std::vector<std::int64_t> starts(count + 1);
    for (size_t i = 0; i <= count; ++i) starts[i] = static_cast<std::int64_t>(i * 160);
    const Comparison<float> comparison({values.data(), starts.data(), count}, std::nullopt,
                                       {kind, 0.1, -1, {}});
    std::vector<std::int64_t> indices(count * 10);
    std::vector<double> distances(count * 10);
    while (state.KeepRunning()) nearest(comparison, 10, indices.data(), distances.data(), {});
    state.SetItemsProcessed(state.iterations() * std::int64_t{count * (count - 1) / 2});
}

BENCHMARK(wavelet_features);
BENCHMARK_CAPTURE(ten_nearest, euclidean, MeasureKind::euclidean);
BENCHMARK_CAPTURE(ten_nearest, canberra, MeasureKind::canberra);
BENCHMARK_CAPTURE(ten_nearest, dtw, MeasureKind::dtw);
BENCHMARK_CAPTURE(ten_nearest, lcss, MeasureKind::lcss);
BENCHMARK_CAPTURE(ten_nearest, edit, MeasureKind::edit);

}  // namespace
}  // namespace imgmotif
