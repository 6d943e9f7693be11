#include "bindings/bindings.hpp"
#include "core/noise.hpp"
#include "core/resample.hpp"
#include "core/similarity.hpp"

namespace imgmotif::bindings {

void bind_pixels(py::module_& module) {
    module.def("resize_grey",
               [](const Array<std::uint8_t>& array, std::uint32_t height, std::uint32_t width) {
                   const Pixels pixels = raster_of(array);
                   return to_array(without_gil([&] { return resize_grey(pixels, height, width); }));
               });
    module.def("similarity_blocks", [](const Array<std::uint8_t>& array, bool upright) {
        const Pixels pixels = raster_of(array);
        return to_array(without_gil([&] { return similarity_blocks(pixels, upright).values; }));
    });
    module.def("noise_level",
               [](const Array<std::uint8_t>& array) { return noise_level(raster_of(array)); });
    module.def("similarity_layout", [](bool upright) {
        const std::uint8_t pixel = 0;
        const Blocks blocks = similarity_blocks({&pixel, 1, 1, 1}, upright);
        return py::make_tuple(blocks.starts, blocks.values.size());
    });
}

}  // namespace imgmotif::bindings
