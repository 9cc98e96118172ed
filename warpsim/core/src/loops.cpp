#include "loops.hpp"

#include <algorithm>
#include <utility>

#include "block.hpp"
#include "trip.hpp"

namespace warpsim {
namespace {

// A register that counts buffers in turn returns to its value after a period. Loops that do not
// settle with the first are tried again with the second.
constexpr int kShortPeriodTrips = 2, kLongPeriodTrips = 12;
constexpr size_t kMaxStretches = 4096;

// Whether skipping it would lose a value that is needed later, or put warps out of step.
bool has_effect(const Kernel& kernel, const Instruction& instruction) {
    const bool names_threads = instruction.operands[1] != ~0;
    if (instruction.control == Control::kArrive || uses_mbarriers(instruction.control) ||
        (instruction.control == Control::kBarrier && names_threads))
        return true;
    return std::any_of(kernel.ops.data() + instruction.first_op,
                       kernel.ops.data() + instruction.end_op, [](const MicroOp& op) {
                           return op.op == Op::kStore || op.op == Op::kAtomic ||
                                  (op.op == Op::kSpecial && op.mode<Special>(0) == Special::kClock);
                       });
}

}  // namespace

// Two periods and a trip of one loop. The first trip after each period is observed.
struct LoopSkipper::Study {
    enum Step { kFirstPeriod, kFirstTrip, kSecondPeriod, kSecondTrip };

    bool repeats(const Kernel& kernel, const Warp& warp) const {
        // Branches on data that was not given make trips differ, but with no trend.
        const bool is_level =
            instructions[2] - instructions[1] == instructions[1] - instructions[0];
        if (warp.doubtful_loop_tests != doubtful_loop_tests || stretches.size() == kMaxStretches ||
            !(is_level || warp.doubtful_branches != doubtful_branches))
            return false;
        return std::ranges::none_of(stretches, [&](const Stretch& stretch) {
            return std::any_of(kernel.code.data() + stretch.begin, kernel.code.data() + stretch.end,
                               [&](const Instruction& one) { return has_effect(kernel, one); });
        });
    }

    Trip* observed() {
        return step == kFirstTrip ? &trips[0] : step == kSecondTrip ? &trips[1] : nullptr;
    }

    Step step;
    std::array<Snapshot, 3> snapshots;
    std::array<double, 3> instructions;  // of the warp, at each snapshot
    std::array<Trip, 2> trips;
    std::vector<Stretch> stretches;  // of the two periods
    int doubtful_loop_tests;
    int64_t doubtful_branches;
};

LoopSkipper::LoopSkipper() = default;
LoopSkipper::LoopSkipper(LoopSkipper&&) noexcept = default;
LoopSkipper::~LoopSkipper() = default;

void LoopSkipper::reset() {
    observes = false;
    skipped_instructions_ = executed_instructions_ = skips = stretch_begin_ = 0;
    loops_.clear();
    spent_.clear();
}

void LoopSkipper::observe(const Kernel& kernel, const Instruction& instruction, const Warp& warp) {
    for (const Loop& loop : loops_)
        if (Trip* trip = loop.study ? loop.study->observed() : nullptr)
            trip->observe(kernel, instruction, warp);
}

// A loop is known by the target of its branches back.
void LoopSkipper::follow(const Kernel& kernel, int pc, Warp& warp, Settling settling,
                         Profile& profile) {
    const Instruction& instruction = kernel.code[pc];
    if (warp.pc != pc + 1) {
        executed_instructions_ += pc + 1 - stretch_begin_;
        record({std::exchange(stretch_begin_, warp.pc), pc + 1, 1});
    }
    if (instruction.control != Control::kBranch || instruction.target > pc) return;
    const int header = instruction.target;
    const bool goes_back = warp.pc == header;
    while (goes_back && !loops_.empty() && loops_.back().header > header) leave_loop();
    if (!loops_.empty() && loops_.back().header == header) {
        goes_back ? end_trip(kernel, warp, settling, profile) : leave_loop();
    } else if (goes_back) {
        loops_.push_back(
            {header, 1, settling.trips + 1, executed_instructions_, kShortPeriodTrips, nullptr});
    }
}

void LoopSkipper::record(Stretch stretch) {
    for (const Loop& loop : loops_) {
        if (!loop.study || loop.study->step == Study::kSecondTrip) continue;
        std::vector<Stretch>& all = loop.study->stretches;
        if (!all.empty() && all.back().begin == stretch.begin && all.back().end == stretch.end) {
            all.back().times += stretch.times;
        } else if (all.size() < kMaxStretches) {
            all.push_back(stretch);
        }
    }
}

void LoopSkipper::end_trip(const Kernel& kernel, Warp& warp, Settling settling, Profile& profile) {
    Loop& loop = loops_.back();
    if (++loop.trips < loop.next_step_trips) return;
    if (!loop.study) return begin_study(loop, warp, settling);
    Study& study = *loop.study;
    if (study.step == Study::kSecondTrip) {
        const int64_t periods = study.repeats(kernel, warp)
                                    ? study.trips[1].steady_periods(study.trips[0], study.snapshots)
                                    : 0;
        end_study(loop);
        if (periods) skip(study, periods, warp, profile);
        // Each failure doubles the wait, so that a loop which never settles costs little.
        loop.next_step_trips = periods ? loop.trips + 1 : 2 * loop.trips;
        if (!periods) loop.period_trips = kLongPeriodTrips;
        return;
    }
    study.step = static_cast<Study::Step>(study.step + 1);
    if (Trip* trip = study.observed()) {
        const int index = study.step == Study::kFirstTrip ? 1 : 2;
        study.snapshots[index].take(warp);
        study.instructions[index] = executed_instructions_ + skipped_instructions_;
        trip->begin(study.snapshots[index - 1], study.snapshots[index]);
    }
    loop.next_step_trips += study.observed() ? 1 : loop.period_trips - 1;
    update_observes();
}

void LoopSkipper::begin_study(Loop& loop, const Warp& warp, Settling settling) {
    auto spent = std::ranges::find(spent_, loop.header, &std::pair<int, int64_t>::first);
    if (spent == spent_.end()) spent = spent_.insert(spent, {loop.header, 0});
    spent->second +=
        executed_instructions_ - std::exchange(loop.counted_instructions, executed_instructions_);
    if (spent->second < settling.instructions) return;

    if (studies_.size() < loops_.size()) studies_.resize(loops_.size());
    std::unique_ptr<Study>& place = studies_[loops_.size() - 1];
    if (!place) place = std::make_unique<Study>();
    Study& study = *(loop.study = place.get());
    study.step = Study::kFirstPeriod;
    study.snapshots[0].take(warp);
    study.instructions[0] = executed_instructions_ + skipped_instructions_;
    study.stretches.clear();
    study.doubtful_loop_tests = warp.doubtful_loop_tests;
    study.doubtful_branches = warp.doubtful_branches;
    loop.next_step_trips = loop.trips + loop.period_trips;
}

void LoopSkipper::end_study(Loop& loop) {
    if (!std::exchange(loop.study, nullptr)) return;
    update_observes();
}

void LoopSkipper::skip(const Study& study, int64_t periods, Warp& warp, Profile& profile) {
    const Snapshot &before = study.snapshots[1], &after = study.snapshots[2];
    for (Slot slot = 0; slot < warp.registers.size(); ++slot) {
        if (!study.trips[1].carries(slot)) continue;
        Lanes growth{};
        for_each_lane(warp.active & ~stand_in_lanes(warp.registers[slot].taint), [&](int lane) {
            const uint32_t step = after.registers[slot][lane] - before.registers[slot][lane];
            growth[lane] = step * static_cast<uint32_t>(periods);
        });
        warp.registers.add(slot, growth);
    }
    ++skips;
    for (Stretch stretch : study.stretches) {
        stretch.times *= static_cast<double>(periods) / 2;
        for (int pc = stretch.begin; pc < stretch.end; ++pc) profile.skipped[pc] += stretch.times;
        const double instructions = stretch.times * (stretch.end - stretch.begin);
        skipped_instructions_ += instructions;
        warp.block->skipped_instructions += instructions;
        record(stretch);
    }
}

void LoopSkipper::update_observes() {
    observes =
        std::ranges::any_of(loops_, [](Loop& one) { return one.study && one.study->observed(); });
}

void LoopSkipper::leave_loop() {
    end_study(loops_.back());
    loops_.pop_back();
}

}  // namespace warpsim
