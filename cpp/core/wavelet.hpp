// The complex quad-tree wavelet packet, undecimated and periodic.
//
// A band holds all its even and odd phases, interleaved. A series (1 axis) is a plane of one
// row and its bands split in two; an image's (2 axes) split in four. Band b has the children
// b * children + c, where c is 2 if high-pass down the columns, plus 1 if high-pass along the rows.
#pragma once

#include <functional>

#include "core/arrays.hpp"
#include "core/parallel.hpp"

namespace imgmotif {

struct PacketShape {
    PacketShape(size_t axes, size_t scales);

    [[nodiscard]] size_t children() const { return size_t{1} << axes; }
    [[nodiscard]] size_t bands(size_t scale) const { return size_t{1} << (axes * scale); }

    size_t axes;
    size_t scales;
};

template <class T>
using RowVisitor = std::function<void(size_t scale, size_t band, const T* row)>;

enum class Wanted : std::uint8_t { every_scale, last_scale };

// Shows `visit` each row of each wanted band of one tree. Only one branch is held at a time.
template <class T>
void walk_tree(Plane<const T> signal, PacketShape shape, size_t tree, Wanted wanted,
               const RowVisitor<T>& visit);

// Writes the bands of the last scale, as [tree][band][row][column].
template <class T>
void transform(Plane<const T> signal, PacketShape shape, T* out, const Execution& execution);

// Rebuilds a band from its children at `scale`, given as [child][row][column].
template <class T>
void merge(const T* children, size_t axes, size_t tree, size_t scale, Plane<T> parent);

}  // namespace imgmotif
