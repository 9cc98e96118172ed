// The cycle model of a whole GPU: the engine that runs every block that it is given.
#pragma once

#include <unordered_map>

#include "engine.hpp"
#include "sm.hpp"

namespace warpsim {

class Gpu : public Engine {
  public:
    // With `isolates_blocks`, no block finds another's lines in L2: the blocks are a sample, and
    // the workload's DramShares stand for their neighbours.
    Gpu(const Machine& machine, std::vector<Workload*> workloads, Watchdog watchdog,
        bool isolates_blocks);

    Gpu(const Gpu&) = delete;

    void start(const Placement& placement, double now_cycles) override;
    double advance(double until_cycles, std::vector<int>& finished) override;

    Sm& sm(int index);

  private:
    struct RunningLaunch {
        std::shared_ptr<Launch> launch;
        int64_t started_blocks = 0;
    };

    void run_turn();

    Machine machine_;
    std::vector<Workload*> workloads_;
    Watchdog watchdog_;
    bool isolates_blocks_;
    L2 l2_;
    std::vector<std::unique_ptr<Sm>> sms_;  // made on first use
    std::vector<Sm*> used_sms_;
    std::unordered_map<int, RunningLaunch> launches_;  // that still have blocks to start
    Finishes finishes_;
    int64_t horizon_cycle_ = 0;    // all SMs have run the cycles before it
    int64_t next_cycle_ = kNever;  // in which some SM may issue
    uint64_t started_blocks_ = 0;
};

// One SM's progress when a block finished.
struct Milestone {
    int64_t cycle, issued;
};

// Runs the blocks on SM 0, `resident` at a time. A block that is listed again runs as part of
// another launch, so that it finds nothing that it left behind.
std::vector<Milestone> run_on_one_sm(Gpu& gpu, const std::vector<int64_t>& blocks, int resident);

}  // namespace warpsim
