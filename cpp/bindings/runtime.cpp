#include "bindings/bindings.hpp"
#include "core/dispatch.hpp"

namespace imgmotif::bindings {

void bind_runtime(py::module_& module) {
    module.def("vector_levels", vector_levels);
    module.def("vector_level", vector_level);
    module.def("set_vector_level", set_vector_level);
    module.def("has_openmp", has_openmp);
    module.def("default_threads", default_threads);
}

}  // namespace imgmotif::bindings
