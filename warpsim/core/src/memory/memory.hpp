// Global memory as running kernels see it: the contents of each allocation, under what they store.
#pragma once

#include <map>
#include <string>

#include "memory/contents.hpp"

namespace warpsim {

// Offsets from the first up to the second.
using Segment = std::pair<uint64_t, uint64_t>;

class GlobalMemory {
  public:
    static constexpr uint64_t kPatchBytes = 256;
    using Patch = std::array<Word, kPatchBytes / 4>;

    struct Allocation {
        std::shared_ptr<const Contents> contents;
        // Blocks that do not run here may change it, so an atomic or volatile read tells nothing.
        bool is_contended = false;
        uint64_t address = 0;             // of offset 0; a multiple of kPageBytes
        std::vector<Segment> segments{};  // in order. If there are any, only they are in bounds
        std::unordered_map<uint64_t, Patch> stored{};
        Contents* edited = nullptr;  // `contents`, while nothing else has them
        bool is_forgotten = false;
    };

    // Stores go to small patches, which are cheap to undo. With `most_edited_bytes` they go to
    // copies of pages, up to so many, which is faster and cannot be undone.
    explicit GlobalMemory(uint64_t most_edited_bytes = 0)
        : most_edited_pages_(most_edited_bytes / kPageBytes) {}
    GlobalMemory(const GlobalMemory&) = delete;

    void map(uint64_t address, std::shared_ptr<const Contents> contents, bool is_contended,
             std::vector<Segment> segments);

    // The one whose region holds the address, if any.
    Allocation* allocation_at(uint64_t address) {
        const uint64_t region = region_of(address);
        Recent& recent = recent_[region % recent_.size()];
        if (recent.region != region) recent = {region, find(region)};
        return recent.allocation;
    }

    bool in_bounds(uint64_t address, int64_t bytes) {
        const Allocation* allocation = allocation_at(address);
        if (!allocation) return false;
        const uint64_t offset = address - allocation->address,
                       size_bytes = allocation->contents->size_bytes;
        if (!allocation->segments.empty()) return in_segment(*allocation, offset, bytes);
        return !allocation->contents->bounded ||
               (offset < size_bytes && offset + bytes <= size_bytes);
    }

    // Whether an address that is out of bounds is within so many bytes of its allocation.
    bool is_near(uint64_t address, uint64_t bytes);

    // These take the address of a word that is in bounds.
    Word read(uint64_t address);
    void write(uint64_t address, Word from, uint32_t mask);

    // The words of its page, if all are known and may be used in place of `read` or of `write`.
    const uint32_t* readable_page(uint64_t address) {
        const Translation& one = translation_of(address);
        return one.page == address / kPageBytes ? one.readable : translate(address).readable;
    }
    uint32_t* writable_page(uint64_t address) {
        const Translation& one = translation_of(address);
        if (one.page == address / kPageBytes && one.edited)
            return one.readable ? one.edited->words.data() : nullptr;
        return most_edited_pages_ ? try_to_edit(address) : nullptr;
    }

    // Something was stored in this address's allocation, but where or what is not known.
    void forget(uint64_t address);

    // Back to the contents that were mapped.
    void undo_stores();

    // Stores here every byte that `other` has changed. Both edit pages, and began as `before` is.
    void take_stores(GlobalMemory& other, GlobalMemory& before);

    // Of the bits in all patches.
    uint64_t stores_digest() const;

    // Of the allocation at that address, with all that was stored.
    std::shared_ptr<const Contents> contents(uint64_t address);
    void replace(uint64_t address, Contents contents);

    // What printf has written, and what failed asserts have.
    std::string output, error_output;
    std::map<uint64_t, uint32_t> conditions;  // of a graph, that have been set, by their handles

  private:
    static constexpr size_t kMaxPatches = size_t{1} << 22;

    struct Recent {
        uint64_t region = ~uint64_t{0};
        Allocation* allocation = nullptr;
    };

    struct Translation {
        uint64_t page = ~uint64_t{0};
        const uint32_t* readable = nullptr;
        Page* edited = nullptr;
    };

    static bool in_segment(const Allocation& allocation, uint64_t offset, int64_t bytes);

    Translation& translation_of(uint64_t address) {
        return translations_[(address / kPageBytes * 0x9e3779b97f4a7c15) >> kTranslationShift];
    }
    const Translation& translate(uint64_t address);
    const uint32_t* constant_page(uint32_t bits);
    void drop_translations();
    Contents& own_contents(Allocation& allocation);
    void count_edited(uint64_t address);
    Page& edit(uint64_t address);
    uint32_t* try_to_edit(uint64_t address) noexcept;
    Allocation* find(uint64_t region);
    Patch* patch_at(Allocation& allocation, uint64_t address);
    void set_contents(Allocation& allocation, std::shared_ptr<const Contents> contents);

    static constexpr int kTranslationShift = 54;

    std::unordered_map<uint64_t, Allocation> allocations_;  // by region
    std::unordered_map<uint64_t, std::shared_ptr<const Contents>> before_forgetting_;
    std::array<Recent, 64> recent_;
    std::array<Translation, size_t{1} << (64 - kTranslationShift)> translations_;
    bool has_translations_ = false;
    std::array<Page::Words, 4> constant_pages_;  // stand for pages that hold one word throughout
    size_t constant_page_count_ = 0;
    size_t patches_ = 0, most_edited_pages_;
    std::vector<uint64_t> edited_pages_;  // an address in each
    uint64_t last_patch_number_ = 0;
    Patch* last_patch_ = nullptr;
};

}  // namespace warpsim
