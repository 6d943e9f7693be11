#include "bindings/bindings.hpp"

PYBIND11_MODULE(_core, module) {
    using namespace imgmotif::bindings;
    module.doc() = "The compiled core of imgmotif. Private: use the package's own functions.";
    bind_runtime(module);
    bind_pixels(module);
    bind_wavelet(module);
    bind_symbols(module);
    bind_distance(module);
    bind_graphs(module);
    bind_copies(module);
}
