#include "bindings/bindings.hpp"
#include "core/diffusion.hpp"
#include "core/dispatch.hpp"
#include "core/grouping.hpp"
#include "core/search.hpp"

namespace imgmotif::bindings {
namespace {

using Lists = std::pair<Array<std::int64_t>, Array<double>>;

NeighbourLists lists_of(const Lists& lists) {
    return {plane_of(lists.first), plane_of(lists.second)};
}

Array<std::int64_t> groups_of(const Lists& arrays, const Array<double>& unlikeness,
                              const py::object& fields) {
    const auto field = [&](const char* name) { return fields.attr(name).cast<double>(); };
    const GroupingRules rules{field("least_affinity"),   field("reach_bonus"),
                              field("most_unlikeness"),  field("majority_unlikeness"),
                              field("whole_unlikeness"), field("most_leak"),
                              field("least_gap"),        field("gap_growth")};
    const NeighbourLists lists = lists_of(arrays);
    const auto shares = plane_of(unlikeness);
    return to_array(
        without_gil([&] { return find_groups(lists, shares, rules, interruptible(1)); }));
}

Array<double> listed_distances_of(const Array<float>& rows, const Array<float>& columns,
                                  const Array<std::int64_t>& indices, int threads) {
    const auto first = plane_of(rows);
    const auto second = plane_of(columns);
    const auto listed = plane_of(indices);
    Array<double> distances({listed.height, listed.width});
    double* out = distances.mutable_data();
    without_gil([&] { listed_distances(first, second, listed, out, interruptible(threads)); });
    return distances;
}

// The matrix product weights @ rows.
Array<float> weighted_rows(const Array<std::uint8_t>& array, const Array<float>& weights) {
    const auto bytes = plane_of(array);
    const auto factors = plane_of(weights);
    require(factors.width == bytes.height, "each row needs a weight");
    std::vector<const std::uint8_t*> rows(bytes.height);
    for (size_t y = 0; y < rows.size(); ++y) rows[y] = bytes.row(y);
    Grid<float> sums(factors.height, bytes.width);
    without_gil([&] {
        for (size_t y = 0; y < factors.height; ++y) {
            sum_rows(rows, {factors.row(y), factors.row(y + 1)}, bytes.width, sums.row(y));
        }
    });
    return to_array(std::move(sums));
}

Array<double> diffusion_of(const Lists& arrays, const Array<std::int64_t>& candidates,
                           const Array<double>& seeds, int threads) {
    const NeighbourLists graph = lists_of(arrays);
    const auto points = plane_of(candidates);
    const auto starts = plane_of(seeds);
    Array<double> scores({points.height, points.width});
    double* out = scores.mutable_data();
    without_gil([&] { diffuse(graph, points, starts, out, interruptible(threads)); });
    return scores;
}

}  // namespace

void bind_graphs(py::module_& module) {
    module.def("find_groups", groups_of);
    module.def("listed_distances", listed_distances_of);
    module.def("weighted_rows", weighted_rows);
    module.def("diffuse", diffusion_of);
}

}  // namespace imgmotif::bindings
