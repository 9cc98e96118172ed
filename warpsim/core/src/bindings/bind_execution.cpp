// The Python face of programs, memory and untimed execution. Every long call releases the GIL.
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings/bindings.hpp"
#include "bindings/tables.hpp"
#include "checks/checker.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace warpsim {
namespace {

// Of any object with Python's buffer protocol.
class Buffer {
  public:
    Buffer(nb::handle object, int flags) {
        if (PyObject_GetBuffer(object.ptr(), &view_, flags)) throw nb::python_error();
    }
    Buffer(const Buffer&) = delete;
    ~Buffer() { PyBuffer_Release(&view_); }

    std::span<uint8_t> bytes() const {
        return {static_cast<uint8_t*>(view_.buf), static_cast<size_t>(view_.len)};
    }

  private:
    Py_buffer view_;
};

nb::bytes as_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

// The bytes, and a Knowledge for each.
std::tuple<nb::bytes, nb::bytes> read_all(const Contents& contents) {
    std::vector<uint32_t> words(contents.size_bytes / 4 + 1), knowledge(words.size());
    for (size_t index = 0; index < words.size(); ++index) {
        const Word word = contents.read(4 * index);
        const uint32_t unknown = word.flags & Word::kUnknown;
        words[index] = word.bits;
        knowledge[index] = (unknown | (word.flags & Word::kSynthetic & ~(unknown >> 1))) >> 1;
    }
    return {nb::bytes(words.data(), contents.size_bytes),
            nb::bytes(knowledge.data(), contents.size_bytes)};
}

void bind_memory(nb::module_& module) {
    nb::class_<Contents>(module, "Contents")
        .def(
            "__init__",
            [](Contents* self, uint64_t size_bytes, bool bounded, nb::handle fill,
               nb::handle undefined) {
                new (self) Contents(size_bytes, bounded, read_fill(fill), read_fill(undefined));
            },
            "size_bytes"_a, "bounded"_a, "fill"_a, "undefined"_a)
        .def_ro("size_bytes", &Contents::size_bytes)
        .def_ro("bounded", &Contents::bounded)
        .def_prop_ro("is_undefined", &Contents::is_undefined)
        .def("forgotten", &Contents::forgotten)
        .def_prop_ro("digest", &Contents::digest)
        .def(
            "with_copy",
            [](const Contents& self, uint64_t offset, const Contents& source,
               uint64_t source_offset, uint64_t size_bytes, uint64_t rows, uint64_t pitch,
               uint64_t source_pitch) {
                return self.with_copy(offset, source, source_offset,
                                      {size_bytes, rows, pitch, source_pitch});
            },
            "offset"_a, "source"_a, "source_offset"_a, "size_bytes"_a, "rows"_a = 1,
            "pitch_bytes"_a = 0, "source_pitch_bytes"_a = 0, "`size_bytes` are those of a row.")
        .def(
            "with_bytes",
            [](const Contents& self, uint64_t offset, nb::handle data) {
                return self.with_bytes(offset, Buffer(data, PyBUF_SIMPLE).bytes());
            },
            "offset"_a, "data"_a)
        .def(
            "read_into",
            [](const Contents& self, uint64_t offset, nb::handle into) {
                return self.read_bytes(offset, Buffer(into, PyBUF_WRITABLE).bytes());
            },
            "offset"_a, "into"_a, "Returns whether all those bytes are known.")
        .def(
            "read_changes",
            [](const Contents& self, const Contents& before, nb::handle into) {
                self.read_changes(before, Buffer(into, PyBUF_WRITABLE).bytes());
            },
            "before"_a, "into"_a, "Sets just those bytes that differ from `before`.")
        .def("read", &read_all, "The bytes, and a Knowledge for each.");
    nb::class_<GlobalMemory>(module, "GlobalMemory")
        .def(nb::init<uint64_t>(), "most_edited_bytes"_a = 0)
        .def("map", &GlobalMemory::map, "address"_a, "contents"_a, "is_contended"_a = false,
             "segments"_a = std::vector<Segment>())
        .def("undo_stores", &GlobalMemory::undo_stores)
        .def("take_stores", &GlobalMemory::take_stores, "other"_a, "before"_a, Unlocked())
        .def("contents", &GlobalMemory::contents, "address"_a)
        .def_ro("conditions", &GlobalMemory::conditions)
        .def_prop_ro("output", [](const GlobalMemory& self) { return as_bytes(self.output); })
        .def_prop_ro("error_output",
                     [](const GlobalMemory& self) { return as_bytes(self.error_output); });
}

void bind_kernel(nb::module_& module) {
    nb::class_<Program>(module, "Program")
        .def(
            "__init__",
            [](Program* self, nb::handle table) { new (self) Program(read_program(table)); },
            "table"_a);
    nb::class_<Kernel>(module, "Kernel")
        .def(
            "__init__",
            [](Kernel* self, std::shared_ptr<const Program> program, nb::handle table) {
                new (self) Kernel(read_kernel(std::move(program), table));
            },
            "program"_a, "table"_a)
        .def(
            "constants",
            [](const Kernel& self) {
                std::vector<uint32_t> values;
                for (auto one = self.constants.rbegin(); one != self.constants.rend(); ++one)
                    values.push_back(one->base);
                return vector(values);
            },
            "By ~slot, with what they read from the banks.");
    nb::class_<Sighting>(module, "Sighting")
        .def_ro("block", &Sighting::block)
        .def_ro("thread", &Sighting::thread)
        .def_ro("address", &Sighting::address)
        .def_ro("other_pc", &Sighting::other_pc)
        .def_ro("other_thread", &Sighting::other_thread);
    nb::class_<Profile>(module, "Profile")
        .def(nb::init<const Kernel&>(), "kernel"_a)
        .def(
            "counts", [](const Profile& self) { return scaled(self.counts, self); },
            "By instruction and Count.")
        .def(
            "scales",
            [](const Profile& self) {
                std::vector<double> scales;
                for (size_t pc = 0; pc < self.counts.size(); ++pc) scales.push_back(self.scale(pc));
                return vector(scales);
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
}

}  // namespace

void bind_execution(nb::module_& module) {
    bind_memory(module);
    bind_kernel(module);
    module.def(
        "execute_grid",
        [](const Kernel& kernel, GlobalMemory& memory, Profile& profile, int64_t resident,
           const Check& check, uint32_t fatal, bool is_dense, int64_t first, int64_t end) {
            Watchdog watchdog = python_watchdog(check);
            nb::gil_scoped_release released;
            Executor executor(kernel, memory, profile, watchdog);
            executor.makes_requests = false;
            DenseExecutor dense(kernel, memory, profile);
            execute_grid(executor, is_dense ? &dense : nullptr, profile, resident, fatal, first,
                         end);
        },
        "kernel"_a, "memory"_a, "profile"_a, "resident"_a, "check"_a, "fatal"_a = 0,
        "is_dense"_a = true, "first_cluster"_a = 0, "end_cluster"_a = INT64_MAX);
    nb::class_<Checker>(module, "Checker")
        .def(
            "__init__",
            [](Checker* self, const Kernel& kernel, GlobalMemory& memory, const Check& check,
               bool samples_loops) {
                new (self) Checker(kernel, memory, python_watchdog(check));
                self->executor.loop_sampling.iterations = samples_loops;
            },
            "kernel"_a, "memory"_a, "check"_a, "samples_loops"_a, nb::keep_alive<1, 2>(),
            nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
        .def("run", &Checker::run, "block"_a, Unlocked())
        .def("run_poisoned", &Checker::run_poisoned, "block"_a, "pcs"_a, "bits"_a, Unlocked())
        .def_ro("profile", &Checker::profile);
    module.def(
        "digest_blocks",
        [](const Kernel& kernel, GlobalMemory& memory, Profile& profile) {
            Watchdog watchdog([] {});
            Executor executor(kernel, memory, profile, watchdog);
            return digest_blocks(executor);
        },
        "kernel"_a, "memory"_a, "profile"_a);
}

}  // namespace warpsim
