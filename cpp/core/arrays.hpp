// Views of memory that callers own, and buffers that the core owns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/memory.hpp"

namespace imgmotif {

using std::size_t;

inline void require(bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
}

// A contiguous matrix, row after row.
template <class T>
struct Plane {
    T* data;
    size_t height;
    size_t width;

    [[nodiscard]] size_t size() const { return height * width; }
    [[nodiscard]] T* row(size_t y) const { return data + y * width; }
    [[nodiscard]] T* begin() const { return data; }
    [[nodiscard]] T* end() const { return data + size(); }
    operator Plane<const T>() const { return {data, height, width}; }
};

// An image with one channel, or three interleaved.
template <class T>
struct Raster {
    const T* data;
    size_t height;
    size_t width;
    size_t channels;

    [[nodiscard]] const T* row(size_t y) const { return data + y * width * channels; }
};

using Pixels = Raster<std::uint8_t>;

// Sequences laid end to end; `starts` has count + 1 offsets.
template <class T>
struct Sequences {
    const T* values;
    const std::int64_t* starts;
    size_t count;

    const T* operator[](size_t i) const { return values + starts[i]; }
    [[nodiscard]] size_t length(size_t i) const {
        return static_cast<size_t>(starts[i + 1] - starts[i]);
    }
};

// Leaves values unset.
template <class T>
struct BufferAllocator {
    using value_type = T;

    BufferAllocator() = default;
    template <class U>
    BufferAllocator(const BufferAllocator<U>& /*other*/) {}

    T* allocate(size_t n) { return static_cast<T*>(take_memory(n * sizeof(T))); }
    void deallocate(T* memory, size_t n) { return_memory(memory, n * sizeof(T)); }
    template <class U>
    void construct(U* /*place*/) {}
    template <class U, class Value>
    void construct(U* place, Value&& value) {
        ::new (place) U(std::forward<Value>(value));
    }
    bool operator==(const BufferAllocator& /*other*/) const { return true; }
    bool operator!=(const BufferAllocator& /*other*/) const { return false; }
};

template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

// A plane that owns its values, which start unset.
template <class T>
class Grid {
public:
    Grid() = default;
    Grid(size_t height, size_t width) : values_(height * width), height_(height), width_(width) {}

    [[nodiscard]] size_t height() const { return height_; }
    [[nodiscard]] size_t width() const { return width_; }
    [[nodiscard]] size_t size() const { return values_.size(); }
    T* row(size_t y) { return values_.data() + y * width_; }
    [[nodiscard]] const T* row(size_t y) const { return values_.data() + y * width_; }
    T* begin() { return values_.data(); }
    T* end() { return begin() + size(); }
    [[nodiscard]] const T* begin() const { return values_.data(); }
    [[nodiscard]] const T* end() const { return begin() + size(); }
    operator Plane<T>() { return {values_.data(), height_, width_}; }
    operator Plane<const T>() const { return {values_.data(), height_, width_}; }

private:
    Buffer<T> values_;
    size_t height_ = 0;
    size_t width_ = 0;
};

}  // namespace imgmotif
