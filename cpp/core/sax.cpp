#include "core/sax.hpp"

#include <algorithm>

#include "core/dispatch.hpp"

namespace imgmotif {
namespace {

using kernels::panel_width;

// Positions are counted in 1/segments of a sample, where every boundary is a whole number.
std::vector<kernels::Segment> divide(size_t length, size_t segments) {
    std::vector<kernels::Segment> parts;
    for (size_t s = 0; s < segments; ++s) {
        const size_t end = (s + 1) * length;
        const size_t last = (end - 1) / segments;
        const double share =
            static_cast<double>(end - last * segments) / static_cast<double>(segments);
        parts.push_back({s * length / segments, last, share});
    }
    return parts;
}

}  // namespace

template <class T>
void symbolise(Plane<const T> series, const WordShape& shape, std::uint8_t* out,
               const Execution& execution) {
    const size_t length = series.width;
    require(shape.segments >= 1 && shape.segments <= length, "segments is out of range");
    require(shape.breakpoints.size() < 256, "the alphabet is too large");
    const auto segments = divide(length, shape.segments);
    const kernels::SymbolPlan plan{
        length,
        segments.data(),
        segments.size(),
        static_cast<double>(length) / static_cast<double>(shape.segments),
        shape.breakpoints.data(),
        shape.breakpoints.size(),
        shape.normalise,
        shape.extended};
    const size_t symbols = shape.symbols();
    const size_t batch = panel_width * (1 + 2048 / length);
    parallel_for((series.height + batch - 1) / batch, execution, [&](size_t task, size_t) {
        Buffer<T> panel(length * panel_width);
        Buffer<double> words(symbols * panel_width);
        const size_t end = std::min((task + 1) * batch, series.height);
        for (size_t first = task * batch; first < end; first += panel_width) {
            const size_t count = std::min(panel_width, end - first);
            if (count < panel_width) std::fill(panel.begin(), panel.end(), T{0});
            real_kernels<T>().transpose(series.row(first), length, count, length, panel.data(),
                                        panel_width);
            require(real_kernels<T>().symbolise(plan, panel.data(), count, words.data()),
                    "series holds NaN or infinity");
            const double* const from = words.data();
            std::uint8_t* to = out + first * symbols;
            for (size_t lane = 0, width = symbols; lane < count; ++lane) {
                for (size_t at = 0; at < width; ++at) {
                    *to++ = static_cast<std::uint8_t>(from[at * panel_width + lane]);
                }
            }
        }
    });
}

template void symbolise(Plane<const float>, const WordShape&, std::uint8_t*, const Execution&);
template void symbolise(Plane<const double>, const WordShape&, std::uint8_t*, const Execution&);

}  // namespace imgmotif
