// The state of a hundred SMs does not fit in the host's cache, so each asks ahead for its own.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace warpsim {

constexpr size_t kHostLineBytes = 64;

inline void prefetch_bytes(const void* start, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += kHostLineBytes) {
        __builtin_prefetch(static_cast<const char*>(start) + offset);
        asm volatile("");  // GCC drops a loop that only prefetches
    }
}

template <class Element>
void prefetch_all(const std::vector<Element>& elements, size_t most_bytes = SIZE_MAX) {
    prefetch_bytes(elements.data(), std::min(elements.size() * sizeof(Element), most_bytes));
}

}  // namespace warpsim
