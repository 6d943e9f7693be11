#include "core/wavelet.hpp"

#include <pybind11/native_enum.h>

#include "bindings/bindings.hpp"
#include "core/band_statistics.hpp"
#include "core/filter_banks.hpp"

namespace imgmotif::bindings {
namespace {

template <class T>
Array<T> transform_array(const Array<T>& array, size_t scales, int threads) {
    const Plane<const T> signal = plane_of(array);
    const PacketShape shape(array.ndim(), scales);
    std::vector<size_t> sides{tree_count, shape.bands(scales)};
    sides.insert(sides.end(), array.shape(), array.shape() + array.ndim());
    Array<T> bands(sides);
    T* out = bands.mutable_data();
    without_gil([&] { transform(signal, shape, out, interruptible(threads)); });
    return bands;
}

template <class T>
Array<T> merge_array(const Array<T>& children, size_t tree, size_t scale) {
    const py::ssize_t axes = children.ndim() - 1;
    require((axes == 1 || axes == 2) && children.shape(0) == 2 * axes,
            "expected two bands of a series or four of an image");
    Array<T> parent(std::vector<size_t>(children.shape() + 1, children.shape() + 1 + axes));
    const Plane<const T> sides = plane_of(parent);
    const Plane<T> out{parent.mutable_data(), sides.height, sides.width};
    without_gil([&] { merge(children.data(), axes, tree, scale, out); });
    return parent;
}

template <class T>
py::tuple statistics_of(const Array<T>& array, size_t scales, Cost cost, size_t bins, double limit,
                        int threads) {
    const Plane<const T> signal = plane_of(array);
    const BandQuery query{PacketShape(array.ndim(), scales), cost, bins, limit};
    Array<double> values({tree_count, query.bands(), query.values()});
    Array<double> costs({tree_count, query.bands()});
    double* values_out = values.mutable_data();
    double* costs_out = costs.mutable_data();
    without_gil(
        [&] { band_statistics(signal, query, values_out, costs_out, interruptible(threads)); });
    return py::make_tuple(values, costs);
}

Array<double> costs_of(const Array<float>& array, Cost cost, double energy, size_t samples) {
    const Plane<const float> rows = plane_of(array);
    Array<double> costs(static_cast<py::ssize_t>(rows.height));
    double* out = costs.mutable_data();
    without_gil([&] { row_costs(rows, cost, energy, samples, out); });
    return costs;
}

template <class T>
void bind_transforms(py::module_& module) {
    module.def("transform", transform_array<T>);
    module.def("merge", merge_array<T>);
    module.def("band_statistics", statistics_of<T>);
}

}  // namespace

void bind_wavelet(py::module_& module) {
    py::native_enum<Cost>(module, "Cost", "enum.Enum")
        .value("none", Cost::none)
        .value("entropy", Cost::entropy)
        .value("log_energy", Cost::log_energy)
        .value("l1", Cost::l1)
        .value("threshold", Cost::threshold)
        .finalize();
    bind_transforms<float>(module);
    bind_transforms<double>(module);
    module.def("row_costs", costs_of);
}

}  // namespace imgmotif::bindings
