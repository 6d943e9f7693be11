#include "core/memory.hpp"

#include <array>
#include <new>
#include <utility>

namespace imgmotif {
namespace {

constexpr std::align_val_t cache_line{64};
constexpr std::size_t largest_kept = std::size_t{1} << 21;
#ifdef __SANITIZE_ADDRESS__
constexpr bool keeping = false;  // Reuse would hide overruns from the sanitizer.
#else
constexpr bool keeping = true;
#endif

// Free blocks of each power-of-two size, each holding the address of the next.
struct Shelves {
    ~Shelves() {
        room = 0;
        for (void*& block : blocks) {
            while (block != nullptr) {
                ::operator delete(std::exchange(block, *static_cast<void**>(block)), cache_line);
            }
        }
    }

    std::array<void*, 22> blocks{};
    std::size_t room = std::size_t{12} << 20;
};

thread_local Shelves shelves;

std::size_t shelf_for(std::size_t bytes) {
    return bytes <= 64 ? 6 : 64 - __builtin_clzll(bytes - 1);
}

}  // namespace

void* take_memory(std::size_t bytes) {
    if (!keeping || bytes > largest_kept) return ::operator new(bytes, cache_line);
    const std::size_t shelf = shelf_for(bytes);
    Shelves& own = shelves;
    void*& block = own.blocks[shelf];
    if (block == nullptr) return ::operator new(std::size_t{1} << shelf, cache_line);
    own.room += std::size_t{1} << shelf;
    return std::exchange(block, *static_cast<void**>(block));
}

void return_memory(void* memory, std::size_t bytes) noexcept {
    const std::size_t shelf = shelf_for(bytes);
    Shelves& own = shelves;
    if (!keeping || bytes > largest_kept || own.room < std::size_t{1} << shelf) {
        return ::operator delete(memory, cache_line);
    }
    own.room -= std::size_t{1} << shelf;
    *static_cast<void**>(memory) = std::exchange(own.blocks[shelf], memory);
}

}  // namespace imgmotif
