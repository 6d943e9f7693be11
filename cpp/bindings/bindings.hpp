// What the bindings share: views of NumPy arrays, and calls that release the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <memory>

#include "core/arrays.hpp"
#include "core/parallel.hpp"

namespace imgmotif::bindings {

namespace py = pybind11;

// NumPy copies an argument that is strided, misaligned or of a narrower type.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::detail::npy_api::NPY_ARRAY_ALIGNED_>;

template <class T>
size_t extent(const Array<T>& array, py::ssize_t axis) {
    return static_cast<size_t>(array.shape(axis));
}

// A series becomes a plane of one row.
template <class T>
Plane<const T> plane_of(const Array<T>& array) {
    require(array.ndim() == 1 || array.ndim() == 2, "expected an array with one axis or two");
    return {array.data(), array.ndim() == 2 ? extent(array, 0) : 1,
            extent(array, array.ndim() - 1)};
}

template <class T>
Raster<T> raster_of(const Array<T>& array) {
    const bool colour = array.ndim() == 3 && array.shape(2) == 3;
    require((colour || array.ndim() == 2) && array.size() > 0, "expected grey or RGB pixels");
    return {array.data(), extent(array, 0), extent(array, 1), colour ? size_t{3} : size_t{1}};
}

// Values end to end, and the offsets at which sequences start.
template <class T>
using Packed = std::pair<Array<T>, Array<std::int64_t>>;

template <class T>
Sequences<T> sequences_of(const Packed<T>& packed) {
    const std::int64_t* starts = packed.second.data();
    const auto count = static_cast<size_t>(packed.second.size());
    require(count >= 2 && starts[0] == 0 && starts[count - 1] == packed.first.size() &&
                std::is_sorted(starts, starts + count),
            "the offsets do not fit the values");
    return {packed.first.data(), starts, count - 1};
}

// Hands a grid to NumPy without copying it.
template <class T>
Array<T> to_array(Grid<T> grid) {
    auto owned = std::make_unique<Grid<T>>(std::move(grid));
    const py::capsule owner(owned.get(), [](void* held) { delete static_cast<Grid<T>*>(held); });
    const Grid<T>* kept = owned.release();
    return Array<T>({kept->height(), kept->width()}, kept->begin(), owner);
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
    return Array<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

template <class Work>
auto without_gil(Work work) {
    const py::gil_scoped_release released;
    return work();
}

// Lets Ctrl-C stop a loop that runs without the GIL.
inline Execution interruptible(int threads) {
    require(threads >= 1 && threads <= 1024, "threads must be from 1 to 1024");
    return {threads, [] {
                const py::gil_scoped_acquire held;
                if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            }};
}

void bind_copies(py::module_& module);
void bind_distance(py::module_& module);
void bind_graphs(py::module_& module);
void bind_pixels(py::module_& module);
void bind_runtime(py::module_& module);
void bind_symbols(py::module_& module);
void bind_wavelet(py::module_& module);

}  // namespace imgmotif::bindings
