#include "gpu.hpp"

#include <cmath>

namespace warpsim {
namespace {

// Each SM runs this many cycles before the next has its turn, which keeps it in the host's cache.
// It is less than a trip to L2, the shortest way in which one SM can affect another.
constexpr int kTurnCycles = 128;

}  // namespace

Gpu::Gpu(const Machine& machine, std::vector<Workload*> workloads, Watchdog watchdog,
         bool isolates_blocks)
    : machine_(machine),
      workloads_(std::move(workloads)),
      watchdog_(std::move(watchdog)),
      isolates_blocks_(isolates_blocks),
      l2_(machine_),
      sms_(machine.sm_count) {}

Sm& Gpu::sm(int index) {
    std::unique_ptr<Sm>& place = sms_.at(index);
    if (!place)
        used_sms_.push_back((place = std::make_unique<Sm>(machine_, l2_, finishes_, index)).get());
    return *place;
}

void Gpu::start(const Placement& placement, double now_cycles) {
    Workload& workload = *workloads_.at(placement.workload);
    RunningLaunch& running = launches_[placement.launch];
    if (!running.launch)
        running.launch = std::make_shared<Launch>(workload, placement.launch, watchdog_);
    const int64_t cycle =
        std::max<int64_t>(horizon_cycle_, std::llround(now_cycles) + machine_.block_start_cycles);
    ++started_blocks_;
    Sm& host = sm(placement.sm);
    host.start_block(placement.id, running.launch, placement.block, cycle,
                     isolates_blocks_ ? scramble(started_blocks_) : 0);
    next_cycle_ = std::min(next_cycle_, host.next_cycle());
    if (++running.started_blocks == workload.kernel.blocks()) launches_.erase(placement.launch);
}

// The SMs may run up to a turn past the time returned. A block that starts then is not late,
// because starting takes longer than a turn.
double Gpu::advance(double until_cycles, std::vector<int>& finished) {
    while (true) {
        const int64_t finish_cycle = finishes_.empty() ? kNever : finishes_.top().cycle;
        if (finish_cycle <= next_cycle_ && finish_cycle != kNever &&
            static_cast<double>(finish_cycle) <= until_cycles) {
            for (; !finishes_.empty() && finishes_.top().cycle == finish_cycle; finishes_.pop())
                finished.push_back(finishes_.top().id);
            return static_cast<double>(finish_cycle);
        }
        if (next_cycle_ == kNever || static_cast<double>(next_cycle_) >= until_cycles)
            return until_cycles;
        run_turn();
    }
}

void Gpu::run_turn() {
    l2_.begin_turn(next_cycle_);
    horizon_cycle_ = next_cycle_ + std::clamp(machine_.block_start_cycles, 1, kTurnCycles);
    next_cycle_ = kNever;
    for (Sm* sm : used_sms_) {
        if (sm->next_cycle() < horizon_cycle_) sm->run_until(horizon_cycle_);
        next_cycle_ = std::min(next_cycle_, sm->next_cycle());
    }
}

std::vector<Milestone> run_on_one_sm(Gpu& gpu, const std::vector<int64_t>& blocks, int resident) {
    std::vector<Milestone> milestones;
    std::unordered_map<int64_t, int> times_run;
    std::vector<int> finished;
    double now = 0;
    for (size_t started = 0; milestones.size() < blocks.size();) {
        for (; started < std::min(blocks.size(), milestones.size() + resident); ++started)
            gpu.start(
                {static_cast<int>(started), 0, times_run[blocks[started]]++, 0, blocks[started]},
                now);
        finished.clear();
        now = gpu.advance(INFINITY, finished);
        if (finished.empty()) throw std::logic_error("Resident blocks did not finish.");
        milestones.insert(milestones.end(), finished.size(),
                          {static_cast<int64_t>(now), gpu.sm(0).issued});
    }
    return milestones;
}

}  // namespace warpsim
