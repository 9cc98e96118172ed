// The values in memory. Only what a branch or an address needs is ever stored.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <unordered_map>
#include <vector>

#include "program.hpp"

namespace warpsim {

// Thrown when a kernel needs more of the simulator than it may have.
struct LimitExceeded : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Four aligned bytes, with a byte of flags for each.
struct Word {
    static constexpr uint32_t kWritten = 0x01010101, kStandIn = 0x02020202, kUnknown = 0x04040404,
                              kUncomputed = 0x08080808;
    uint32_t bits = 0;
    uint32_t flags = 0;

    static uint32_t flags_for(Knowledge knowledge) {
        return knowledge == Knowledge::kKnown     ? 0
               : knowledge == Knowledge::kStandIn ? kStandIn
                                                  : kUnknown;
    }

    // Replaces the bytes under `mask`.
    void write(Word from, uint32_t mask) {
        bits = (bits & ~mask) | (from.bits & mask);
        flags = (flags & ~mask) | ((from.flags | kWritten) & mask);
    }

    // This word, with the bytes that were never written taken from `beneath`.
    Word over(Word beneath) const {
        beneath.write(*this, (flags & kWritten) * 0xff);
        return beneath;
    }
};

constexpr Word kUnknownWord{0, Word::kUnknown};

// The buffers as one launch sees them: their given contents, under what it has stored.
class GlobalMemory {
  public:
    explicit GlobalMemory(const std::vector<Buffer>& buffers) : buffers_(buffers) {}

    // The buffer whose region holds the address, if any.
    const Buffer* buffer_at(uint64_t address) const {
        const uint64_t region = region_of(address);
        return region >= kFirstBufferRegion && region < buffers_.size() ? &buffers_[region]
                                                                        : nullptr;
    }

    bool in_bounds(uint64_t address, int64_t bytes) const {
        const Buffer* buffer = buffer_at(address);
        if (!buffer) return false;
        const uint64_t offset = address - region_base(region_of(address));
        return !buffer->bounded ||
               (offset < buffer->size_bytes && offset + bytes <= buffer->size_bytes);
    }

    void forget_stores() {
        pages_.clear();
        last_page_ = nullptr;
    }

    // Both take the address of a word that is in bounds.
    Word read(uint64_t address);
    Word& stored(uint64_t address);

  private:
    static constexpr uint64_t kPageBytes = 256;
    static constexpr size_t kMaxPages = size_t{1} << 22;
    using Page = std::array<Word, kPageBytes / 4>;

    Page* page_at(uint64_t address);

    const std::vector<Buffer>& buffers_;
    std::unordered_map<uint64_t, Page> pages_;
    uint64_t last_page_number_ = 0;
    Page* last_page_ = nullptr;
};

// The word at an aligned offset of the buffer's given contents.
uint32_t given_bits(const Buffer& buffer, uint64_t offset);

Word read_constant(const std::vector<ConstantBank>& banks, uint64_t address);

}  // namespace warpsim
