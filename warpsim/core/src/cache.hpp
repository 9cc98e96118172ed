// The tags of a sectored, set-associative cache that replaces the least recently used line.
#pragma once

#include <algorithm>
#include <vector>

#include "prefetch.hpp"
#include "request.hpp"

namespace warpsim {

// Sectors that are on their way together count as arriving with the last of them.
struct CacheLine {
    int64_t arrival_cycle : 52 = 0;
    uint64_t valid : 4 = 0, dirty : 4 = 0, arriving : 4 = 0;  // by sector

    int64_t arrival_of(uint32_t sectors) const { return sectors & arriving ? arrival_cycle : 0; }

    void fill(uint32_t sectors, int64_t now, int64_t arrival) {
        valid |= sectors;
        arriving = sectors | (arrival_cycle > now ? arriving : 0);
        arrival_cycle = std::max<int64_t>(arrival_cycle, arrival);
    }
};

class Cache {
  public:
    // Empties the cache if its size changes.
    void resize(int64_t bytes) {
        const size_t sets = std::max<int64_t>(1, bytes / kLineBytes / kWays);
        if (sets == places_.size()) return;
        places_.assign(sets, 0);
        sets_.clear();
    }

    // The line with this tag. On a miss it takes a victim's place, empty. The reference holds
    // until the next call.
    CacheLine& touch(uint64_t tag) {
        uint32_t& place = places_[set_of(tag)];
        if (!place) {
            sets_.emplace_back();
            place = static_cast<uint32_t>(sets_.size());
        }
        Set& set = sets_[place - 1];
        // Two lines of a set are taken for one if 31 bits of their hashes agree.
        const uint32_t print = static_cast<uint32_t>(scramble(tag)) | 1;
        int found = 0;
        for (int way = 0; way < kWays; ++way) found |= -(set.prints[way] == print) & kLaneBit[way];
        int way = std::countr_zero(static_cast<uint32_t>(found));
        ++uses_;
        if (!found) {
            way = static_cast<int>(set.order >> 4 * (kWays - 1));
            set.prints[way] = print;
            set.lines[way] = {};
            ++misses_;
            last_miss_ = uses_;
        }
        set.promote(way);
        return set.lines[way];
    }

    // Brings what `touch` will read into the host's cache.
    void prefetch_index() const { prefetch_all(places_); }
    void prefetch(uint64_t tag) const {
        if (const uint32_t place = places_[set_of(tag)])
            prefetch_bytes(&sets_[place - 1], sizeof(Set));
    }

    // A warp has skipped trips of a loop, and has now stood for `scale` times what it executed. If
    // lines are still streaming in, so many more would have pushed out all that the cache holds.
    void note_skip(double scale) {
        overflows_ |= 2 * last_miss_ > uses_ && misses_ * scale > places_.size() * kWays;
    }

    // Added to tags, it keeps a warp from finding what its skipped trips would have pushed out.
    uint64_t salt_after(int skips) const { return overflows_ ? scramble(skips) : 0; }

  private:
    static constexpr int kWays = 16;

    struct Set {
        std::array<uint32_t, kWays> prints{};
        uint64_t order = 0xfedc'ba98'7654'3210;  // a way in each nibble, the last used lowest
        std::array<CacheLine, kWays> lines;

        void promote(int way) {
            constexpr uint64_t kOnes = 0x1111'1111'1111'1111;
            const uint64_t others = order ^ kOnes * way;
            const uint64_t zero_nibbles = (others - kOnes) & ~others & kOnes << 3;
            const uint64_t through_it = zero_nibbles ^ (zero_nibbles - 1);
            order = (order & ~through_it) | (order << 4 & through_it) | way;
        }
    };

    // Multiplying by the golden ratio spreads runs of lines evenly over the sets.
    size_t set_of(uint64_t tag) const {
        return (tag * 0x9e3779b97f4a7c15 >> 32) * places_.size() >> 32;
    }

    std::vector<uint32_t> places_;  // by set: 1 + its place in `sets_`, or 0 before its first use
    std::vector<Set> sets_;
    uint64_t uses_ = 0, misses_ = 0, last_miss_ = 0;
    bool overflows_ = false;
};

}  // namespace warpsim
