#include "probe.hpp"

#include <numeric>
#include <utility>

namespace warpsim {
namespace {

// Warps take turns, so that one that spins on another makes progress.
constexpr int kSliceInstructions = 1024;
// 512 MiB of lines. A footprint this large is past any L2, and its exact size decides nothing.
constexpr size_t kMaxFootprintLines = size_t{1} << 22;

void record(const Executor& executor, int pc, BlockTrace& trace) {
    const Request& request = executor.request;
    const bool is_bulk = executor.kernel.code[pc].control == Control::kBulkCopy;
    const Access access = is_bulk ? executor.bulk.access : request.access;
    const auto lines = is_bulk ? std::span<const LineRequest>(executor.bulk.lines)
                               : std::span(request.lines.data(), request.line_count);
    for (size_t index = 0; index < lines.size(); ++index) {
        const auto [line, sectors] = lines[index];
        if (trace.lines.size() >= kMaxFootprintLines) return;
        LineUse& use = trace.lines.try_emplace(line, LineUse{0, 0, pc}).first->second;
        use.sectors |= sectors;
        if (access != Access::kLoad) use.written_sectors |= sectors;
        if (access != Access::kAtomic || is_bulk) continue;
        AtomicUse& atomics = trace.atomics[line];
        atomics = {atomics.passes + request.atomic_passes[index], pc};
    }
}

}  // namespace

BlockTrace Probe::run(int64_t block_index, bool traces) {
    block_.reset(executor.kernel, executor.spreads, block_index, 0);
    std::deque<int> warps(block_.warps.size());
    std::iota(warps.begin(), warps.end(), 0);
    return run_warps(std::move(warps), traces, INT64_MAX);
}

uint64_t Probe::digest(int64_t block_index) {
    digest_ = 0;
    run(block_index, false);
    return *std::exchange(digest_, std::nullopt);
}

BlockTrace Probe::peek(int64_t block_index, int64_t limit) {
    block_.reset(executor.kernel, executor.spreads, block_index, 0);
    const int last = static_cast<int>(block_.warps.size()) - 1;
    for (int warp = 1; warp < last; ++warp) block_.retire();
    return run_warps(last ? std::deque{0, last} : std::deque{0}, false, limit);
}

BlockTrace Probe::run_warps(std::deque<int> runnable, bool traces, int64_t limit) {
    BlockTrace trace;
    std::vector<int64_t> clocks_cycles(block_.warps.size());
    while (!runnable.empty() && block_.instructions < limit) {
        const int index = runnable.front();
        runnable.pop_front();
        const WarpState state =
            run_slice(block_.warps[index], clocks_cycles[index], traces ? &trace : nullptr);
        if (state == WarpState::kRunning) runnable.push_back(index);
        runnable.insert(runnable.end(), block_.released.begin(), block_.released.end());
        block_.released.clear();
    }
    trace.instructions = block_.instructions;
    trace.work = block_.instructions + block_.skipped_instructions;
    return trace;
}

// The warp's clock runs as if it had the SM to itself and never waited for a result.
WarpState Probe::run_slice(Warp& warp, int64_t& clock_cycles, BlockTrace* trace) {
    WarpState state = WarpState::kRunning;
    for (int step = 0; step < kSliceInstructions && state == WarpState::kRunning; ++step) {
        clock_cycles += executor.kernel.code[warp.pc].stall_cycles;
        const int pc = warp.pc;
        const Mask active = warp.active;
        state = executor.step(warp, clock_cycles);
        if (trace) record(executor, pc, *trace);
        if (digest_) digest_ = scramble(*digest_ + join(pc, active)) + executor.address_digest();
    }
    return state;
}

}  // namespace warpsim
