// Runs blocks one after another with no timing, to see what they do.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "executor.hpp"

namespace warpsim {

struct LineUse {
    uint8_t sectors, written_sectors;
    int first_pc;
};

struct AtomicUse {
    int64_t passes;
    int last_pc;
};

struct BlockTrace {
    int64_t instructions = 0;  // executed
    double work = 0;           // those, and the skipped ones
    std::unordered_map<uint64_t, LineUse> lines;
    std::unordered_map<uint64_t, AtomicUse> atomics;  // by line
};

class Probe {
  public:
    Probe(const Kernel& kernel, Profile& profile, Watchdog& watchdog)
        : executor(kernel, profile, watchdog) {}

    // Later blocks see what earlier ones stored. Footprints are kept only if asked for.
    BlockTrace run(int64_t block_index, bool traces);

    // Runs the block, and hashes every instruction with its lanes and addresses.
    uint64_t digest(int64_t block_index);

    // A cheap hint of what a block does: it runs only the first and the last warp, and stops at
    // about `limit` instructions, as they may wait for the others.
    BlockTrace peek(int64_t block_index, int64_t limit);

    Executor executor;

  private:
    BlockTrace run_warps(std::deque<int> runnable, bool traces, int64_t limit);
    WarpState run_slice(Warp& warp, int64_t& clock_cycles, BlockTrace* trace);

    Block block_;
    std::optional<uint64_t> digest_;
};

}  // namespace warpsim
