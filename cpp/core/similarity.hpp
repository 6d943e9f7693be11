// The default descriptor, as named blocks. Their weights are fitted, and are applied in Python.
#pragma once

#include <string>

#include "core/scene.hpp"

namespace imgmotif {

struct Blocks {
    // Starts a block; what is then pushed to `values` belongs to it.
    void open(const char* name) { starts.emplace_back(name, values.size()); }

    std::vector<float> values;
    std::vector<std::pair<const char*, size_t>> starts;
};

// What the picture is made of: colour and texture, wherever they are.
void add_appearance(const Scene& scene, bool upright, Blocks& blocks);
// How its edges are laid out around their centre.
void add_form(const Scene& scene, bool upright, Blocks& blocks);

// Unless `upright`, turning or mirroring the picture changes none of the values.
inline Blocks similarity_blocks(Pixels pixels, bool upright) {
    const Scene scene = scene_of(pixels);
    Blocks blocks;
    blocks.open("kind");
    blocks.values = {scene.figure, scene.drawing};
    add_appearance(scene, upright, blocks);
    add_form(scene, upright, blocks);
    return blocks;
}

}  // namespace imgmotif
