#include "bindings/bindings.hpp"
#include "core/resample.hpp"

namespace imgmotif::bindings {

void bind_pixels(py::module_& module) {
    module.def("resize_grey",
               [](const Array<std::uint8_t>& array, std::uint32_t height, std::uint32_t width) {
                   const Pixels pixels = raster_of(array);
                   return to_array(without_gil([&] { return resize_grey(pixels, height, width); }));
               });
}

}  // namespace imgmotif::bindings
