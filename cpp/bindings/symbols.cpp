#include "bindings/bindings.hpp"
#include "core/peano.hpp"
#include "core/sax.hpp"

namespace imgmotif::bindings {
namespace {

template <class T>
Array<std::uint8_t> words_of(const Array<T>& array, std::uint32_t segments,
                             std::vector<double> breakpoints, bool normalise, bool extended,
                             int threads) {
    const Plane<const T> series = plane_of(array);
    const WordShape shape{segments, std::move(breakpoints), normalise, extended};
    Array<std::uint8_t> words({series.height, shape.symbols()});
    std::uint8_t* out = words.mutable_data();
    without_gil([&] { symbolise(series, shape, out, interruptible(threads)); });
    return words;
}

template <class T>
void bind_scans(py::module_& module) {
    module.def("quadrant_scans", [](const Array<T>& array, size_t strata, double uniformity) {
        const Raster<T> image = raster_of(array);
        return to_array(without_gil([&] { return quadrant_scans(image, strata, uniformity); }));
    });
    module.def("scan_pairs", [](const Array<T>& array, size_t distance) {
        const Raster<T> image = raster_of(array);
        return to_array(without_gil([&] { return scan_pairs(image, distance); }));
    });
}

}  // namespace

void bind_symbols(py::module_& module) {
    module.def("symbolise", words_of<float>);
    module.def("symbolise", words_of<double>);
    bind_scans<std::uint8_t>(module);
    bind_scans<double>(module);
    module.def("histogram_peaks", [](const Array<std::uint8_t>& array, std::uint8_t count) {
        const Pixels pixels = raster_of(array);
        return to_array(without_gil([&] { return histogram_peaks(pixels, count); }));
    });
}

}  // namespace imgmotif::bindings
