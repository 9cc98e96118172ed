#include "sampling/loops.hpp"

#include <algorithm>
#include <utility>

#include "exec/block.hpp"
#include "sampling/iteration.hpp"

namespace warpsim {
namespace {

// A register that counts buffers in turn returns to its value after a period. Loops that show no
// steady state with the first are tried again with the second.
constexpr int kShortPeriodIterations = 2, kLongPeriodIterations = 12;

// A loop with no steady state is skipped by its count alone only where a block could hardly finish
// it. These are shares of the limit on a block's instructions: what it has cost, and what is left.
constexpr double kLeastExecutedShare = 1.0 / 64, kLeastSkippedShare = 1.0 / 4;

double share_of_limit(const Kernel& kernel, double instructions_of_a_warp) {
    return instructions_of_a_warp * kernel.warps_per_block() /
           static_cast<double>(kernel.max_block_instructions);
}

// Whether skipping it would lose a value that is needed later, or put warps out of step.
bool has_effect(const Kernel& kernel, const Instruction& instruction) {
    const bool names_threads = instruction.operands[1] != ~0;
    if (instruction.control == Control::kArrive || uses_mbarriers(instruction.control) ||
        (instruction.control == Control::kBarrier && names_threads))
        return true;
    return std::ranges::any_of(kernel.ops_of(instruction), [](const MicroOp& op) {
        return op.op == Op::kAtomic || op.op == Op::kAllocateColumns ||
               op.op == Op::kStoreColumns || op.op == Op::kColumnProduct ||
               op.op == Op::kDriverCall ||
               (op.op == Op::kSpecial && op.mode<Special>(0) == Special::kClock);
    });
}

bool must_run(const Kernel& kernel, const Instruction& instruction, LoopSampling sampling) {
    return has_effect(kernel, instruction) ||
           (sampling.keeps_global_accesses && instruction.goes_to_l1);
}

}  // namespace

// Two periods and an iteration of one loop. The first iteration after each period is observed.
struct LoopSampler::Study {
    enum Step { kFirstPeriod, kFirstIteration, kSecondPeriod, kSecondIteration };

    bool repeats(const Kernel& kernel, const Warp& warp, LoopSampling sampling) const {
        // Branches on data that was not given make iterations differ, but with no trend.
        const bool is_level =
            instructions[2] - instructions[1] == instructions[1] - instructions[0];
        if (warp.tainted_loop_tests != tainted_loop_tests || warp.known_stores != known_stores ||
            !(is_level || warp.tainted_branches != tainted_branches))
            return false;
        return !executes([&](int pc) { return must_run(kernel, kernel.code[pc], sampling); });
    }

    // An exit that was not seen may depend on data, and warps that skip alone miss their barriers.
    bool ends_by_count(const Kernel& kernel, int header, int last, LoopSampling sampling) const {
        const auto forbids = [&](int pc) {
            const Instruction& one = kernel.code[pc];
            return must_run(kernel, one, sampling) || one.control == Control::kBarrier;
        };
        for (int pc = header; pc <= last; ++pc)
            if (forbids(pc) || (kernel.code[pc].loop_exit != LoopExit::kNone &&
                                !iterations[1].has_passed(kernel.code[pc])))
                return false;
        return !executes(forbids);
    }

    // What the loop writes only at times is irregular too, however still it has been so far.
    std::vector<bool> irregular_slots(const Kernel& kernel, int header, int last,
                                      int period_iterations) const {
        std::vector<bool> found = iterations[1].irregular_slots(snapshots);
        for (int pc = header; pc <= last; ++pc) {
            const Instruction& one = kernel.code[pc];
            double executions = 0;
            for (const auto& [segment, times] : segments)
                if (segment.first <= pc && pc < segment.second) executions += times;
            if (executions >= 2 * period_iterations &&
                (one.guard == kNoSlot || one.control != Control::kNone))
                continue;
            for (const MicroOp& op : kernel.ops_of(one))
                for (const Slot slot : op.results)
                    if (slot != kNoSlot) found[slot] = true;
        }
        return found;
    }

    bool executes(auto is_sought) const {
        for (const auto& [segment, times] : segments)
            for (int pc = segment.first; pc < segment.second; ++pc)
                if (is_sought(pc)) return true;
        return false;
    }

    Iteration* observed() {
        return step == kFirstIteration    ? &iterations[0]
               : step == kSecondIteration ? &iterations[1]
                                          : nullptr;
    }

    Step step;
    std::array<Snapshot, 3> snapshots;
    std::array<double, 3> instructions;  // of the warp, at each snapshot
    std::array<Iteration, 2> iterations;
    Segments segments;  // of the two periods
    int tainted_loop_tests;
    int64_t tainted_branches, known_stores;
};

LoopSampler::LoopSampler() = default;
LoopSampler::LoopSampler(LoopSampler&&) noexcept = default;
LoopSampler::~LoopSampler() = default;

void LoopSampler::reset() {
    observes = false;
    skipped_instructions_ = executed_instructions_ = skips = segment_begin_ = 0;
    loops_.clear();
    spent_.clear();
}

void LoopSampler::observe(const Kernel& kernel, const Instruction& instruction, const Warp& warp) {
    for (const Loop& loop : loops_)
        if (Iteration* iteration = loop.study ? loop.study->observed() : nullptr)
            iteration->observe(kernel, instruction, warp);
}

// A loop is known by the target of its branches back.
void LoopSampler::follow(const Kernel& kernel, int pc, Warp& warp, LoopSampling sampling,
                         Profile& profile) {
    const Instruction& instruction = kernel.code[pc];
    if (warp.pc != pc + 1) {
        executed_instructions_ += pc + 1 - segment_begin_;
        record({std::exchange(segment_begin_, warp.pc), pc + 1}, 1);
    }
    if (instruction.control != Control::kBranch || instruction.target > pc) return;
    const int header = instruction.target;
    const bool goes_back = warp.pc == header;
    while (goes_back && !loops_.empty() && loops_.back().header > header) leave_loop();
    if (loops_.empty() || loops_.back().header != header) {
        if (!goes_back) return;
        loops_.push_back({header, 1, sampling.iterations + 1, executed_instructions_,
                          kShortPeriodIterations, nullptr});
        if (instruction.ends_counted_loop) begin_study(loops_.back());
    } else if (!goes_back) {
        leave_loop();
    } else if (instruction.ends_counted_loop) {
        end_counted_iteration(pc, instruction.operands[0], warp, sampling, profile);
    } else {
        end_iteration(kernel, pc, warp, sampling, profile);
    }
}

void LoopSampler::record(std::pair<int, int> segment, double times) {
    for (const Loop& loop : loops_)
        if (loop.study && loop.study->step != Study::kSecondIteration)
            loop.study->segments[segment] += times;
}

bool LoopSampler::is_warm(const Loop& loop, int64_t more_instructions, LoopSampling sampling) {
    auto spent = std::ranges::find(spent_, loop.header, &std::pair<int, int64_t>::first);
    if (spent == spent_.end()) spent = spent_.insert(spent, {loop.header, 0});
    return (spent->second += more_instructions) >= sampling.instructions;
}

// Its iterations are alike by construction, so those since the first stand for all that are left.
void LoopSampler::end_counted_iteration(int pc, Slot counter, Warp& warp, LoopSampling sampling,
                                        Profile& profile) {
    Loop& loop = loops_.back();
    const double studied = static_cast<double>(loop.iterations++);
    // By the loop's length and not by the warp's path, so that all warps leave it together.
    if (!is_warm(loop, pc + 1 - loop.header, sampling)) return;
    const Study& study = *loop.study;
    leave_loop();
    extrapolate(study.segments, warp.registers.lanes(counter)[first_lane(warp.active)] / studied,
                profile);
    warp.pc = segment_begin_ = pc + 1;
}

void LoopSampler::end_iteration(const Kernel& kernel, int pc, Warp& warp, LoopSampling sampling,
                                Profile& profile) {
    Loop& loop = loops_.back();
    if (++loop.iterations < loop.next_step_iterations) return;
    if (!loop.study) {
        const int64_t counted = std::exchange(loop.counted_instructions, executed_instructions_);
        if (!is_warm(loop, executed_instructions_ - counted, sampling)) return;
        Study& study = begin_study(loop);
        study.snapshots[0].take(warp);
        study.instructions[0] = executed_instructions_ + skipped_instructions_;
        study.tainted_loop_tests = warp.tainted_loop_tests;
        study.tainted_branches = warp.tainted_branches;
        study.known_stores = warp.known_stores;
        loop.next_step_iterations = loop.iterations + loop.period_iterations;
        return;
    }
    Study& study = *loop.study;
    if (study.step == Study::kSecondIteration) return conclude(kernel, pc, warp, sampling, profile);
    study.step = static_cast<Study::Step>(study.step + 1);
    if (Iteration* iteration = study.observed()) {
        const int index = study.step == Study::kFirstIteration ? 1 : 2;
        study.snapshots[index].take(warp);
        study.instructions[index] = executed_instructions_ + skipped_instructions_;
        iteration->begin(study.snapshots[index - 1], study.snapshots[index], loop.irregular);
    }
    loop.next_step_iterations += study.observed() ? 1 : loop.period_iterations - 1;
    update_observes();
}

void LoopSampler::conclude(const Kernel& kernel, int pc, Warp& warp, LoopSampling sampling,
                           Profile& profile) {
    Loop& loop = loops_.back();
    const Study& study = *loop.study;
    const bool is_by_count = !std::exchange(loop.irregular, {}).empty();
    const bool may_skip = is_by_count ? study.ends_by_count(kernel, loop.header, pc, sampling)
                                      : study.repeats(kernel, warp, sampling);
    int64_t periods =
        may_skip ? study.iterations[1].steady_periods(study.iterations[0], study.snapshots) : 0;
    const double skipped =
        static_cast<double>(periods) * (study.instructions[2] - study.instructions[0]) / 2;
    if (is_by_count && share_of_limit(kernel, skipped) < kLeastSkippedShare) periods = 0;
    end_study(loop);
    loop.next_step_iterations = loop.iterations + 1;
    if (periods) {
        advance_registers(study, periods, warp);
        extrapolate(study.segments, static_cast<double>(periods) / 2, profile);
        if (!is_by_count) return;
        warp.assumed_a_branch = true;
        return profile.note(pc, Event::kLoopExtrapolated,
                            {warp.block->index, warp.index * kWarpSize, 0});
    }
    const int period_iterations = std::exchange(loop.period_iterations, kLongPeriodIterations);
    if (!is_by_count &&
        share_of_limit(kernel, static_cast<double>(executed_instructions_)) >= kLeastExecutedShare)
        loop.irregular = study.irregular_slots(kernel, loop.header, pc, period_iterations);
    else  // each failure doubles the wait, so that a loop with no steady state costs little
        loop.next_step_iterations = 2 * loop.iterations;
}

LoopSampler::Study& LoopSampler::begin_study(Loop& loop) {
    if (studies_.size() < loops_.size()) studies_.resize(loops_.size());
    std::unique_ptr<Study>& place = studies_[loops_.size() - 1];
    if (!place) place = std::make_unique<Study>();
    place->step = Study::kFirstPeriod;
    place->segments.clear();
    return *(loop.study = place.get());
}

void LoopSampler::end_study(Loop& loop) {
    if (std::exchange(loop.study, nullptr)) update_observes();
}

void LoopSampler::advance_registers(const Study& study, int64_t periods, Warp& warp) const {
    const Snapshot &before = study.snapshots[1], &after = study.snapshots[2];
    for (Slot slot = 0; slot < warp.registers.size(); ++slot) {
        if (!study.iterations[1].carries(slot)) continue;
        Lanes growth{};
        for_each_lane(warp.active & ~synthetic_lanes(warp.registers[slot].taint), [&](int lane) {
            const uint32_t step = after.registers[slot][lane] - before.registers[slot][lane];
            growth[lane] = step * static_cast<uint32_t>(periods);
        });
        warp.registers.add(slot, growth);
    }
}

void LoopSampler::extrapolate(const Segments& segments, double factor, Profile& profile) {
    ++skips;
    for (const auto& [segment, executions] : segments) {
        const double times = executions * factor;
        for (int pc = segment.first; pc < segment.second; ++pc) profile.skipped[pc] += times;
        skipped_instructions_ += times * (segment.second - segment.first);
        record(segment, times);
    }
}

void LoopSampler::update_observes() {
    observes =
        std::ranges::any_of(loops_, [](Loop& one) { return one.study && one.study->observed(); });
}

void LoopSampler::leave_loop() {
    end_study(loops_.back());
    loops_.pop_back();
}

}  // namespace warpsim
