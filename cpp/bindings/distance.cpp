#include <pybind11/native_enum.h>

#include <algorithm>

#include "bindings/bindings.hpp"
#include "core/search.hpp"

namespace imgmotif::bindings {
namespace {

// Binds `search` as name(rows, columns or None, measure, threads, arguments...).
template <class T, class Result, class... Arguments>
void bind_search(py::module_& module, const char* name,
                 Result (*search)(const Comparison<T>&, const Execution&, Arguments...)) {
    module.def(name, [search](const Packed<T>& rows, const std::optional<Packed<T>>& columns,
                              const Measure& measure, int threads, Arguments... arguments) {
        const Sequences<T> first = sequences_of(rows);
        const auto second = columns ? std::optional(sequences_of(*columns)) : std::nullopt;
        const auto comparison = without_gil([&] { return Comparison<T>(first, second, measure); });
        return search(comparison, interruptible(threads), arguments...);
    });
}

template <class T>
Array<double> all_pairs_of(const Comparison<T>& comparison, const Execution& execution) {
    Array<double> distances({comparison.rows(), comparison.columns()});
    double* out = distances.mutable_data();
    without_gil([&] { all_pairs(comparison, out, execution); });
    return distances;
}

template <class T>
py::tuple nearest_of(const Comparison<T>& comparison, const Execution& execution, size_t k) {
    require(k <= comparison.columns(), "k is out of range");
    Array<std::int64_t> indices({comparison.rows(), k});
    Array<double> distances({comparison.rows(), k});
    std::int64_t* indices_out = indices.mutable_data();
    double* distances_out = distances.mutable_data();
    without_gil([&] { nearest(comparison, k, indices_out, distances_out, execution); });
    return py::make_tuple(indices, distances);
}

template <class T>
py::tuple within_of(const Comparison<T>& comparison, const Execution& execution, double radius) {
    const std::vector<Match> matches =
        without_gil([&] { return within(comparison, radius, execution); });
    const auto field = [&](auto member) {
        Array<std::decay_t<decltype(Match{}.*member)>> values(
            static_cast<py::ssize_t>(matches.size()));
        std::transform(matches.begin(), matches.end(), values.mutable_data(), std::mem_fn(member));
        return values;
    };
    return py::make_tuple(field(&Match::row), field(&Match::column), field(&Match::distance));
}

template <class T>
Array<std::int64_t> count_within_of(const Comparison<T>& comparison, const Execution& execution,
                                    double radius, const Array<std::int64_t>& weights) {
    require(static_cast<size_t>(weights.size()) == comparison.columns(),
            "each column needs one weight");
    Array<std::int64_t> counts(static_cast<py::ssize_t>(comparison.rows()));
    std::int64_t* out = counts.mutable_data();
    without_gil([&] { count_within(comparison, radius, weights.data(), out, execution); });
    return counts;
}

template <class T>
void bind_searches(py::module_& module) {
    bind_search(module, "all_pairs", all_pairs_of<T>);
    bind_search(module, "nearest", nearest_of<T>);
    bind_search(module, "within", within_of<T>);
    bind_search(module, "count_within", count_within_of<T>);
}

}  // namespace

void bind_distance(py::module_& module) {
    py::native_enum<MeasureKind>(module, "MeasureKind", "enum.Enum")
        .value("euclidean", MeasureKind::euclidean)
        .value("manhattan", MeasureKind::manhattan)
        .value("canberra", MeasureKind::canberra)
        .value("likelihood_ratio", MeasureKind::likelihood_ratio)
        .value("dtw", MeasureKind::dtw)
        .value("lcss", MeasureKind::lcss)
        .value("edit", MeasureKind::edit)
        .value("quadrant", MeasureKind::quadrant)
        .finalize();
    py::class_<Measure>(module, "Measure")
        .def(py::init<MeasureKind, double, std::int64_t, std::vector<double>>());
    bind_searches<float>(module);
    bind_searches<double>(module);
}

}  // namespace imgmotif::bindings
