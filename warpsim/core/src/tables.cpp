#include "tables.hpp"

#include <nanobind/stl/array.h>

#include <algorithm>
#include <stdexcept>

#include "bulk_copy.hpp"

namespace nb = nanobind;

// Reads the attribute of `table` that has the name of the member of `into`.
#define READ(member)                                                       \
    read(table.attr([] {                                                   \
        static PyObject* const name = PyUnicode_InternFromString(#member); \
        return nb::handle(name);                                           \
    }()),                                                                  \
         into.member)

namespace warpsim {
namespace {

template <class Value>
void read(nb::handle from, Value& into) {
    into = nb::cast<Value>(from);
}

void read(nb::handle from, std::vector<uint8_t>& into) {
    const auto bytes = nb::cast<nb::bytes>(from);
    into.assign(bytes.c_str(), bytes.c_str() + bytes.size());
}

void read(nb::handle table, Buffer& into) {
    READ(size_bytes), READ(bounded), READ(knowledge), READ(pattern), READ(type), READ(low),
        READ(high), READ(seed), READ(step);
}

void read(nb::handle table, Banks& into) { READ(count), READ(width_bytes); }

void read(nb::handle table, ConstantBank& into) {
    READ(contents), READ(knowledge);
    if (into.contents.size() != into.knowledge.size())
        throw std::invalid_argument("A bank's sizes differ.");
}

template <class Value>
void read(nb::handle from, std::vector<Value>& into) {
    for (const nb::handle item : from) read(item, into.emplace_back());
}

class KernelReader {
  public:
    explicit KernelReader(Kernel& kernel) : kernel_(kernel) {}

    void read_constant(nb::handle constant) {
        const auto knowledge = nb::cast<Knowledge>(constant[1]);
        kernel_.constants.push_back({{nb::cast<uint32_t>(constant[0])},
                                     taint_of(knowledge == Knowledge::kStandIn ? kAllLanes : 0,
                                              knowledge == Knowledge::kUnknown ? kAllLanes : 0)});
    }

    void read_instruction(nb::handle table, int code_size) {
        Instruction& into = kernel_.code.emplace_back();
        READ(guard_negated), READ(control), READ(target), READ(taken_if_unknown), READ(loop_exit);
        READ(costless), READ(goes_to_l1), READ(pipe), READ(level), READ(interval_cycles),
            READ(latency_cycles);
        READ(stall_cycles), READ(write_scoreboard), READ(read_scoreboard), READ(wait_mask),
            READ(drain_mask), READ(drain_allows), READ(has_fixed_latency);
        READ(bank_reads), READ(bank_reads_with_reuse);
        const nb::object guard = table.attr("guard");
        into.guard = guard.is_none() ? kNoSlot : source(guard);
        into.operands = sources<3>(table.attr("operands"));
        into.first_op = static_cast<int32_t>(kernel_.ops.size());
        for (const nb::handle op : table.attr("ops")) read_op(op);
        into.end_op = static_cast<int32_t>(kernel_.ops.size());
        kernel_.drains_scoreboards |= into.drain_mask != 0;

        const bool masks_lanes =
            into.control == Control::kConverge || into.control == Control::kBreak;
        require(into.target >= 0 && into.target < code_size &&
                (!masks_lanes || into.operands[0] >= 0));
        require(std::max(into.write_scoreboard, into.read_scoreboard) < kScoreboards &&
                (into.wait_mask | into.drain_mask) >> kScoreboards == 0);
    }

    static void require(bool holds) {
        if (!holds) throw std::invalid_argument("The instruction table is inconsistent.");
    }

  private:
    Slot source(nb::handle from) const {
        const auto slot = nb::cast<Slot>(from);
        require(slot < kernel_.register_slots &&
                ~slot < static_cast<Slot>(kernel_.constants.size()));
        return slot;
    }

    // Sources that are left out read the first constant, which is 0.
    template <size_t kCount>
    std::array<Slot, kCount> sources(nb::handle from) const {
        std::array<Slot, kCount> slots;
        slots.fill(~0);
        size_t index = 0;
        for (const nb::handle slot : from) slots.at(index++) = source(slot);
        return slots;
    }

    void read_op(nb::handle from) {
        MicroOp op{nb::cast<Op>(from[0]), {kNoSlot, kNoSlot}, sources<6>(from[2]), {}};
        size_t index = 0;
        for (const nb::handle result : from[1]) {
            if (!result.is_none()) require((op.results.at(index) = source(result)) >= 0);
            ++index;
        }
        index = 0;
        for (const nb::handle mode : from[3])
            op.modes.at(index++) = static_cast<int32_t>(PyLong_AsLong(mode.ptr()));
        if (PyErr_Occurred()) throw nb::python_error();
        require(op.op != Op::kAccess ||
                (std::has_single_bit<uint32_t>(op.modes[2]) && op.modes[2] <= 32));
        require(op.op != Op::kBulkAccess || (op.modes[1] >= 0 && op.modes[1] <= kMaxTensorRank));
        kernel_.ops.push_back(op);
    }

    Kernel& kernel_;
};

}  // namespace

Kernel read_kernel(nb::handle table) {
    Kernel into{};
    const nb::object program = table.attr("program");
    READ(constant_banks), READ(buffers), READ(grid), READ(block), READ(shared_bytes);
    READ(banks), READ(coalescing), READ(max_block_instructions), READ(is_clustered);
    table = program;
    READ(register_slots), READ(holds_shared_values);
    KernelReader reader(into);
    for (const nb::handle constant : table.attr("constants")) reader.read_constant(constant);
    std::ranges::reverse(into.constants);
    const nb::object code = table.attr("code");
    const int code_size = static_cast<int>(nb::len(code));
    for (const nb::handle instruction : code) reader.read_instruction(instruction, code_size);
    KernelReader::require(!into.constants.empty() && code_size > 0 &&
                          into.code.back().control == Control::kExit &&
                          into.code.back().guard == kNoSlot);
    return into;
}

Buffer read_buffer(nb::handle table) {
    Buffer buffer;
    read(table, buffer);
    return buffer;
}

Machine read_machine(nb::handle table) {
    Machine into{};
    READ(sm_count), READ(warps_per_sm), READ(schedulers), READ(dispatch_width),
        READ(issue_interval_cycles), READ(policy);
    READ(taken_branch_cycles), READ(barrier_cycles), READ(block_start_cycles),
        READ(cycles_per_nanosecond);
    READ(lsu_queue_depth), READ(lsu_scheduler_interval_cycles), READ(source_read_cycles),
        READ(shared_wavefront_cycles);
    READ(l1_latency_cycles), READ(l2_latency_cycles), READ(dram_latency_cycles), READ(l2_bytes);
    READ(sm_bytes_per_cycle), READ(l2_bytes_per_cycle), READ(dram_bytes_per_cycle);
    READ(dram_share_bytes_per_cycle), READ(dram_turnaround_cycles);
    for (int pipe = 0; pipe < kPipes; ++pipe) {
        const nb::object shape = table.attr("pipes")[pipe];
        into.pipes[pipe] = {nb::cast<bool>(shape.attr("shared_by_schedulers")),
                            nb::cast<int>(shape.attr("queue_cycles"))};
    }
    return into;
}

}  // namespace warpsim
