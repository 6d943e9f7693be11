#include <cstring>

#include "bindings/bindings.hpp"
#include "core/copies/candidates.hpp"
#include "core/copies/evidence.hpp"
#include "core/copies/residue.hpp"
#include "core/noise.hpp"

namespace imgmotif::bindings {
namespace {

std::vector<const Fingerprint*> fingerprints_of(const Array<std::uint8_t>& array,
                                                const Array<std::int64_t>& chosen) {
    const Plane<const std::uint8_t> rows = plane_of(array);
    require(rows.width == sizeof(Fingerprint) &&
                reinterpret_cast<std::uintptr_t>(rows.data) % alignof(Fingerprint) == 0,
            "these are not fingerprints");
    std::vector<const Fingerprint*> fingerprints;
    for (const std::int64_t row : plane_of(chosen)) {
        require(static_cast<size_t>(row) < rows.height, "an index is out of range");
        fingerprints.push_back(reinterpret_cast<const Fingerprint*>(rows.row(row)));
        require(fingerprints.back()->is_valid(), "a fingerprint is damaged");
    }
    return fingerprints;
}

Array<std::uint8_t> fingerprint_array(const Array<std::uint8_t>& array) {
    const Pixels pixels = raster_of(array);
    const Fingerprint fingerprint = without_gil([&] { return fingerprint_of(pixels); });
    return Array<std::uint8_t>(sizeof fingerprint,
                               reinterpret_cast<const std::uint8_t*>(&fingerprint));
}

py::tuple candidates_of(const Array<std::uint8_t>& array, const Array<std::int64_t>& chosen,
                        int threads) {
    const auto pictures = fingerprints_of(array, chosen);
    const auto candidates =
        without_gil([&] { return find_candidates(pictures, interruptible(threads)); });
    Grid<std::int64_t> pairs(candidates.size(), 3);
    Grid<double> maps(candidates.size(), 6);
    for (size_t at = 0; at < candidates.size(); ++at) {
        const Candidate& candidate = candidates[at];
        const std::array row{candidate.first, candidate.second,
                             static_cast<std::int64_t>(candidate.votes)};
        std::copy(row.begin(), row.end(), pairs.row(at));
        std::copy(candidate.map.m.begin(), candidate.map.m.end(), maps.row(at));
    }
    return py::make_tuple(to_array(std::move(pairs)), to_array(std::move(maps)));
}

constexpr size_t evidence_fields = sizeof(Evidence) / sizeof(double);

// One row of evidence for each of `maps`, from pair(row).
template <class Pair>
Array<double> evidence_of(const Array<double>& maps, int threads, Pair pair) {
    const auto rows = plane_of(maps);
    require(rows.width == 6, "a map has six numbers");
    Grid<double> out(rows.height, evidence_fields);
    without_gil([&] {
        parallel_for(rows.height, interruptible(threads), [&](size_t row, size_t) {
            Affine map{};
            std::copy_n(rows.row(row), 6, map.m.begin());
            const Evidence evidence = pair(row, map);
            std::memcpy(out.row(row), &evidence, sizeof evidence);
        });
    });
    return to_array(std::move(out));
}

Array<double> compare_fingerprints(const Array<std::uint8_t>& array,
                                   const Array<std::int64_t>& pairs, const Array<double>& maps,
                                   double side, int threads) {
    const auto pictures = fingerprints_of(array, pairs);
    require(pictures.size() == 2 * plane_of(maps).height, "each pair needs one map");
    return evidence_of(maps, threads, [&](size_t row, const Affine& map) {
        const Fingerprint& first = *pictures[2 * row];
        const Fingerprint& second = *pictures[2 * row + 1];
        return compare({first.pixels(), second.pixels()},
                       {first.noise_level(), second.noise_level()}, map, side);
    });
}

Array<double> compare_pixels(const Array<std::uint8_t>& first, const Array<std::uint8_t>& second,
                             const Array<double>& maps, double side) {
    const std::array pictures{raster_of(first), raster_of(second)};
    require(first.ndim() == 2 && second.ndim() == 2, "expected grey pixels");
    return evidence_of(maps, 1, [&](size_t, const Affine& map) {
        const auto noise = [side](Pixels pixels) {
            return noise_level(pixels) * static_cast<float>(std::min(
                                             1.0, side / std::sqrt(pixels.height * pixels.width)));
        };
        return compare(pictures, {noise(pictures[0]), noise(pictures[1])}, map, side);
    });
}

std::array<float, 2> residue_of(const Array<std::uint8_t>& first, const Array<std::uint8_t>& second,
                                const std::array<double, 6>& map, double side) {
    const Pixels original = raster_of(first);
    const Pixels copy = raster_of(second);
    return without_gil([&] { return residue(original, copy, Affine{map}, side); });
}

}  // namespace

void bind_copies(py::module_& module) {
    module.def("fingerprint", fingerprint_array);
    module.def("compare_fingerprints", compare_fingerprints);
    module.def("compare_pixels", compare_pixels);
    module.def("residue", residue_of);
    module.def("find_candidates", candidates_of);
}

}  // namespace imgmotif::bindings
