#include "core/dispatch.hpp"

#include <atomic>
#include <stdexcept>

namespace imgmotif::kernels {
namespace baseline {
void fill(Table& table);
}
namespace avx2 {
void fill(Table& table);
}
namespace avx512 {
void fill(Table& table);
}
}  // namespace imgmotif::kernels

namespace imgmotif {
namespace {

struct Level {
    Level(const char* name, void (*fill)(kernels::Table&)) : name(name) { fill(table); }
    std::string name;
    kernels::Table table{};
};

std::vector<Level> detect_levels() {
#ifdef IMGMOTIF_X86_LEVELS
    std::vector<Level> found{{"sse2", kernels::baseline::fill}};
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return found;
    found.emplace_back("avx2", kernels::avx2::fill);
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
        found.emplace_back("avx512", kernels::avx512::fill);
    }
    return found;
#elif defined(__ARM_NEON)
    return {{"neon", kernels::baseline::fill}};
#else
    return {{"generic", kernels::baseline::fill}};
#endif
}

const std::vector<Level>& levels() {
    static const std::vector<Level> found = detect_levels();
    return found;
}

std::atomic<const Level*>& active() {
    static std::atomic<const Level*> level{&levels().back()};
    return level;
}

}  // namespace

std::vector<std::string> vector_levels() {
    std::vector<std::string> names;
    for (const Level& level : levels()) names.push_back(level.name);
    return names;
}

std::string vector_level() { return active().load()->name; }

void set_vector_level(const std::string& name) {
    std::string known;
    for (const Level& level : levels()) {
        if (level.name == name) {
            active() = &level;
            return;
        }
        known += (known.empty() ? "" : ", ") + level.name;
    }
    throw std::invalid_argument("level must be one of " + known + " on this processor, not '" +
                                name + "'");
}

const kernels::Table& active_kernels() { return active().load()->table; }

}  // namespace imgmotif
