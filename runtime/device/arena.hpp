// Shared memory whose size is known only at run time.
#pragma once

#include "runtime/device/shared_tile.hpp"

namespace tephra::device {

/// More rows or columns than this fit in no shared memory, and sizing them might overflow.
constexpr int beyond_shared_memory = 1 << 16;

/// Lays out a block's shared memory. A kernel's storage class takes its parts from one in its
/// constructor, so the code that sizes the memory on the host is the code that slices it.
class SharedArena {
public:
    /// For sizing: what it hands out must not be used.
    SharedArena() = default;

    /// `base` is a multiple of 16.
    TEPHRA_DEVICE explicit SharedArena(char* base) : base_(base) {}

    static TEPHRA_DEVICE SharedArena of_block() { return SharedArena(&shared<char>()); }

    template <class T>
    TEPHRA_HOST_DEVICE T* array(std::size_t count) {
        const std::size_t start = bytes_;
        bytes_ += (count * sizeof(T) + 15) / 16 * 16;
#ifndef __CUDA_ARCH__
        if (base_ == nullptr) return nullptr;
#endif
        return reinterpret_cast<T*>(base_ + static_cast<int>(start));
    }

    /// Exactly these rows, for code that does not work by inner blocks.
    template <class T>
    TEPHRA_HOST_DEVICE SharedTile<T> rows(int count, int pitch) {
        return {array<T>(static_cast<std::size_t>(count) * pitch), pitch};
    }

    template <class T>
    TEPHRA_HOST_DEVICE SharedTile<T> slab(int height, int cols) {
        return rows<T>(round_up(height, ib), SharedTile<T>::pitch_for(cols));
    }

    /// The bytes that Storage(arena, sizes...) takes.
    template <class Storage, class... Sizes>
    static TEPHRA_HOST_DEVICE std::size_t bytes_for(Sizes... sizes) {
        SharedArena arena;
        static_cast<void>(Storage(arena, sizes...));
        return arena.bytes_;
    }

private:
    char* base_ = nullptr;
    std::size_t bytes_ = 0;
};

/// The width of the fewest slabs, as even as can be, that cover `cols` columns and that each
/// satisfy fits(width). It is a multiple of an inner block, and 0 if not even one inner block fits.
template <class Fits>
TEPHRA_HOST_DEVICE int even_width(int cols, Fits fits) {
    int width = 0;
    while (width < cols && fits(width + ib)) width += ib;
    if (width == 0) return 0;
    return round_up(static_cast<int>(ceil_div(cols, ceil_div(cols, width))), ib);
}

}  // namespace tephra::device
