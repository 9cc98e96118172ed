// The Python face of the executor and the cycle model. Every long call releases the GIL.
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cctype>
#include <string>

#include "bindings.hpp"
#include "gpu.hpp"
#include "numbers.hpp"
#include "probe.hpp"
#include "tables.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace warpsim {
namespace {

using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Check = nb::typed<nb::callable, void()>;

// Exports kPastL1 as PAST_L1.
template <class Enum>
void bind_enum(nb::module_& module, const char* name) {
    nb::enum_<Enum> bound(module, name, nb::is_arithmetic());
    std::string member;
    int value = 0;
    char before = ' ';
    for (const char letter : std::string(names_of(Enum{})) + ",") {
        if (letter == ',') {
            bound.value(member.substr(member.find('_') + 1).c_str(), static_cast<Enum>(value++));
            member.clear();
        } else {
            if (std::isupper(letter) && std::islower(before)) member += '_';
            member += static_cast<char>(std::toupper(letter));
        }
        before = letter;
    }
}

template <size_t kColumns, class Value>
auto matrix(const std::vector<Value>& values) {
    return nb::ndarray<nb::numpy, const Value, nb::ndim<2>>(values.data(),
                                                            {values.size() / kColumns, kColumns})
        .cast(nb::rv_policy::copy);
}

// A row for each instruction, with what the skipped trips of loops would have added.
template <class Row>
auto scaled(const std::vector<Row>& rows, const Profile& profile) {
    constexpr size_t kColumns = sizeof(Row) / sizeof(typename Row::value_type);
    std::vector<double> values;
    values.reserve(rows.size() * kColumns);
    for (size_t pc = 0; pc < rows.size(); ++pc) {
        const double scale = profile.scale(pc);
        for (const auto value : rows[pc]) values.push_back(scale * static_cast<double>(value));
    }
    return matrix<kColumns>(values);
}

auto sectors_of(const BlockTrace& trace) {
    std::vector<int64_t> rows;
    for (const auto& [line, use] : trace.lines)
        for_each_lane(use.sectors, [&, line = line, use = use](int sector) {
            rows.insert(rows.end(), {static_cast<int64_t>(line * kSectorsPerLine + sector),
                                     use.written_sectors >> sector & 1, use.first_pc});
        });
    return matrix<3>(rows);
}

auto atomics_of(const BlockTrace& trace) {
    std::vector<int64_t> rows;
    for (const auto& [line, use] : trace.atomics)
        rows.insert(rows.end(), {static_cast<int64_t>(line), use.passes, use.last_pc});
    return matrix<3>(rows);
}

nb::bytes buffer_bytes(nb::handle table) {
    const Buffer buffer = read_buffer(table);
    std::vector<uint32_t> words(buffer.size_bytes / 4 + 1);
    for (size_t word = 0; word < words.size(); ++word) words[word] = given_bits(buffer, 4 * word);
    return nb::bytes(words.data(), buffer.size_bytes);
}

// A probe with all that it refers to.
struct OwnedProbe {
    OwnedProbe(const Kernel& kernel, Check check, bool skips_loops)
        : watchdog(python_watchdog(check)), profile(kernel), probe(kernel, profile, watchdog) {
        probe.executor.settling.trips = skips_loops;
    }

    OwnedProbe(const OwnedProbe&) = delete;

    Watchdog watchdog;
    Profile profile;
    Probe probe;
};

void bind_constants(nb::module_& module) {
#define BIND_ENUM(Name) bind_enum<Name>(module, #Name)
    BIND_ENUM(Op), BIND_ENUM(Type), BIND_ENUM(Rounding), BIND_ENUM(Ordering), BIND_ENUM(FloatOp),
        BIND_ENUM(Function);
    BIND_ENUM(Special), BIND_ENUM(Shuffle), BIND_ENUM(Combine), BIND_ENUM(Space), BIND_ENUM(Access),
        BIND_ENUM(Level);
    BIND_ENUM(Control), BIND_ENUM(Pipe), BIND_ENUM(LoopExit), BIND_ENUM(Knowledge),
        BIND_ENUM(Count), BIND_ENUM(Event);
    BIND_ENUM(Policy), BIND_ENUM(Coalescing), BIND_ENUM(Stall), BIND_ENUM(Use);
    module.attr("REGION_BITS") = kRegionBits;
    module.attr("SHARED_REGION") = kSharedRegion;
    module.attr("LOCAL_REGION") = kLocalRegion;
    module.attr("FIRST_BUFFER_REGION") = kFirstBufferRegion;
    module.attr("STACK_TOP_BYTES") = kStackTopBytes;
    module.attr("ASSERT_ADDRESS") = kAssertAddress;
    module.attr("CONSTANT_BANK_BITS") = kConstantBankBits;
    module.attr("PRODUCT_SCOREBOARD") = kProductScoreboard;
    module.attr("BULK_UNIT_BYTES") = kBulkUnitBytes;
    module.attr("SECTOR_BYTES") = kSectorBytes;
    module.def("region_base", &region_base, "region"_a);
    module.def("from_double", &from_double, "value"_a, "type"_a,
               "The bits of the nearest value of the type.");
    module.def("buffer_bytes", &buffer_bytes, "buffer"_a, "All the contents of a small buffer.");
    nb::exception<LimitExceeded>(module, "LimitExceeded");
}

void bind_probe(nb::module_& module) {
    nb::class_<Kernel>(module, "Kernel")
        .def(
            "__init__",
            [](Kernel* self, nb::handle table) { new (self) Kernel(read_kernel(table)); },
            "table"_a);
    nb::class_<Sighting>(module, "Sighting")
        .def_ro("block", &Sighting::block)
        .def_ro("thread", &Sighting::thread)
        .def_ro("address", &Sighting::address);
    nb::class_<Profile>(module, "Profile")
        .def(
            "counts", [](const Profile& self) { return scaled(self.counts, self); },
            "By instruction and Count.")
        .def(
            "scales",
            [](const Profile& self) {
                std::vector<double> scales;
                for (size_t pc = 0; pc < self.counts.size(); ++pc) scales.push_back(self.scale(pc));
                return matrix<1>(scales);
            },
            "By instruction: how many executions each real one stands for.")
        .def(
            "events",
            [](const Profile& self) {
                std::vector<std::tuple<int, Event, Sighting>> events;
                for (const auto& [key, sighting] : self.events)
                    events.emplace_back(key.first, key.second, sighting);
                return events;
            },
            "Each with its instruction.");
    nb::class_<BlockTrace>(module, "BlockTrace")
        .def_ro("instructions", &BlockTrace::instructions)
        .def_ro("work", &BlockTrace::work)
        .def("atomics", &atomics_of,
             "Each line with its atomic passes, and the instruction of the last.")
        .def("sectors", &sectors_of,
             "Each with whether it is written, and the first instruction to touch its line.");
    nb::class_<OwnedProbe>(module, "Probe")
        .def(nb::init<const Kernel&, Check, bool>(), "kernel"_a, "check"_a, "skips_loops"_a = false,
             nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
        .def(
            "peek",
            [](OwnedProbe& self, int64_t block, int64_t limit) {
                return self.probe.peek(block, limit);
            },
            "block"_a, "limit"_a, Unlocked())
        .def_ro("profile", &OwnedProbe::profile)
        .def(
            "restart", [](OwnedProbe& self) { self.probe.executor.restart(); },
            "Forgets what its blocks stored and showed. That costs less than a new probe.")
        .def(
            "skip_loops",
            [](OwnedProbe& self, int64_t trips, int64_t instructions) {
                self.probe.executor.settling = {trips, instructions};
            },
            "after_trips"_a, "after_instructions"_a)
        .def(
            "run",
            [](OwnedProbe& self, int64_t block, bool traces) {
                return self.probe.run(block, traces);
            },
            "block"_a, "traces"_a = false, Unlocked())
        .def(
            "digest", [](OwnedProbe& self, int64_t block) { return self.probe.digest(block); },
            "block"_a, Unlocked(),
            "Runs it, and hashes every instruction, its lanes and addresses.")
        .def(
            "read_words",
            [](OwnedProbe& self, uint64_t address, int count) {
                std::vector<std::pair<uint32_t, bool>> words;
                GlobalMemory& memory = self.probe.executor.memory;
                for (address &= ~uint64_t{3}; count-- > 0 && memory.in_bounds(address, 1);
                     address += 4) {
                    const Word word = memory.read(address);
                    words.emplace_back(word.bits, !(word.flags & ~Word::kWritten));
                }
                return words;
            },
            "address"_a, "count"_a, "Global memory, each word with whether it is known.");
}

void bind_cycle_model(nb::module_& module) {
    nb::class_<Workload>(module, "Workload")
        .def(
            "__init__",
            [](Workload* self, const Kernel& kernel, int64_t l1_bytes,
               const std::vector<std::tuple<double, double, bool>>& shares) {
                new (self) Workload(kernel, l1_bytes, {});
                for (const auto& [read, write, per_launch] : shares)
                    self->dram_shares.push_back({read, write, per_launch});
            },
            "kernel"_a, "l1_bytes"_a, "dram_shares"_a, nb::keep_alive<1, 2>())
        .def_ro("profile", &Workload::profile)
        .def(
            "skip_loops",
            [](Workload& self, int64_t trips, int64_t instructions) {
                self.settling = {trips, instructions};
            },
            "after_trips"_a, "after_instructions"_a)
        .def(
            "usage", [](const Workload& self) { return scaled(self.usage, self.profile); },
            "By instruction and Use.")
        .def_ro("finished_blocks", &Workload::finished_blocks)
        .def(
            "stall_cycles",
            [](const Workload& self) { return scaled(self.stall_cycles, self.profile); },
            "By instruction and Stall.");
    nb::class_<Milestone>(module, "Milestone")
        .def_ro("cycle", &Milestone::cycle)
        .def_ro("issued", &Milestone::issued);
    nb::class_<Issue>(module, "Issue")
        .def_ro("cycle", &Issue::cycle)
        .def_ro("scheduler", &Issue::scheduler)
        .def_ro("warp_slot", &Issue::warp_slot)
        .def_ro("launch", &Issue::launch)
        .def_ro("block", &Issue::block)
        .def_ro("warp", &Issue::warp)
        .def_ro("pc", &Issue::pc)
        .def_ro("active_lanes", &Issue::active_lanes)
        .def_ro("busy_cycles", &Issue::busy_cycles)
        .def_ro("done_cycle", &Issue::done_cycle);
    nb::class_<Gpu, Engine>(module, "Gpu")
        .def(
            "__init__",
            [](Gpu* self, nb::handle machine, std::vector<Workload*> workloads, Check check,
               bool isolates_blocks) {
                new (self) Gpu(read_machine(machine), std::move(workloads), python_watchdog(check),
                               isolates_blocks);
            },
            "machine"_a, "workloads"_a, "check"_a, "isolates_blocks"_a = false,
            nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
        .def("run_on_one_sm", &run_on_one_sm, "blocks"_a, "resident"_a, Unlocked())
        .def(
            "trace_issues", [](Gpu& self, size_t limit) { self.sm(0).trace_limit = limit; },
            "limit"_a, "Keeps the first issues of SM 0.")
        .def(
            "start_on_one_sm",
            [](Gpu& self, int id, int workload, int launch, int64_t block, double now_cycles) {
                self.start({id, workload, launch, 0, block}, now_cycles);
            },
            "id"_a, "workload"_a, "launch"_a, "block"_a, "now_cycles"_a)
        .def(
            "advance",
            [](Gpu& self, double until_cycles) {
                std::vector<int> finished;
                const double now_cycles = self.advance(until_cycles, finished);
                return std::pair(now_cycles, finished);
            },
            "until_cycles"_a, Unlocked(), "The time reached, and the ids of the finished blocks.")
        .def_prop_ro("issues_kept", [](Gpu& self) { return self.sm(0).trace.size(); })
        .def("issues", [](Gpu& self) { return self.sm(0).trace; });
}

}  // namespace

void bind_execution(nb::module_& module) {
    bind_constants(module);
    bind_probe(module);
    bind_cycle_model(module);
}

}  // namespace warpsim
