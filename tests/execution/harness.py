"""Compiles many kernels at once, and executes them with no timing."""

import random
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np

from warpsim.answers import _answer_compiled
from warpsim.core._native import Event, Probe, region_base
from warpsim.core.tables import Machine
from warpsim.kernels.slicing import Values
from warpsim.spec import load_job
from warpsim.timing.machine import machine_of
from warpsim.timing.workload import Workload, compiled_workload
from warpsim.toolchain import Limits, cubin, nvrtc, sass, targets, wheels

PROGRAMS = Path(__file__).with_name("programs")
PLAIN = ("control", "warps", "memory", "unknown")  # the programs that need no header
DEVICES = {
    75: "tesla-t4",
    80: "a100-pcie-40gb",
    86: "geforce-rtx-3090",
    89: "geforce-rtx-4090",
    90: "h100-sxm5",
    100: "b200",
    120: "geforce-rtx-5090",
}
VOLTA = {70: "tesla-v100-pcie-16gb"}  # needs the CUDA 12 toolkit
# What most kernels read: 0 to 255, shuffled, so that each is also an index.
NUMBERS = random.Random(0).sample(range(256), 256)
_CODE_ADDRESS = re.compile(
    r"(.*\b(?:BRA|BSSY|CALL\.REL|RET\.REL|WARPSYNC\.COLLECTIVE|LEPC)\b.* )(0x[0-9a-f]+)"
)


def cubin_of(text, sm, *options):
    flags = [f"-arch=sm_{targets.target_suffix(sm)}", "-w", "--device-int128", *options]
    flags += [f"-I{wheels.root()}/include", f"-I{wheels.root()}/include/cccl"]
    result = nvrtc.compile_program(text, {}, flags, [])
    assert result.cubin, result.log
    return result.cubin


def compile_all(text, sm, *options):
    return kernels_in(cubin_of(text, sm, *options), sm)


def kernels_in(data, sm):
    """Every kernel by name. Starting nvdisasm is slow, so it reads them all as one."""
    module = cubin.Module(data)
    machines = [module.read(kernel) for kernel in module.kernels]
    texts = sass.disassemble(b"".join(one.code for one in machines), sm, Limits(), None)
    kernels, start = {}, 0
    for machine in machines:
        own = [_moved(text, -start) for text in texts[start // 16 :][: len(machine.code) // 16]]
        instructions = sass.instructions(machine, own)
        kernels[machine.kernel.name] = replace(machine.kernel, instructions=instructions)
        start += len(machine.code)
    return kernels


def _moved(text, by_bytes):
    match = _CODE_ADDRESS.fullmatch(text)
    return match[1] + hex(int(match[2], 16) + by_bytes) if match else text


@cache
def program(sm, *names):
    """The kernels of some files in programs/, compiled as one."""
    return compile_all("".join((PROGRAMS / f"{name}.cu").read_text() for name in names), sm)


@dataclass
class Run:
    machine: Machine
    workload: Workload
    probe: Probe
    digests: list[int]

    @property
    def events(self):
        return {event for _, event, _ in self.probe.profile.events()}

    @property
    def micro_ops(self):
        return sum(len(row.ops) for row in self.workload.program.code)

    def counts(self, what, opcode):
        """Of each instruction with that opcode."""
        rows = zip(self.workload.program.code, self.probe.profile.counts()[:, what], strict=True)
        return [count for row, count in rows if row.name.partition(".")[0] == opcode]

    def words(self, name="args.0"):
        """A buffer's words, and whether each is known."""
        regions = self.workload.image.regions
        region = next(number for number in regions if regions[number].name == name)
        count = -(-regions[region].buffer.size_bytes // 4)
        words, known = zip(*self.probe.read_words(region_base(region), count), strict=True)
        return np.array(words, np.uint32), np.array(known)

    def stored(self, dtype="int32", name="args.0"):
        """A buffer's elements, which must all be known."""
        words, known = self.words(name)
        assert known.all(), f"unknown words: {np.flatnonzero(~known)}"
        return words.view(dtype)


def execute(kernel, args, *, block=32, grid=1, values=Values.ALL, **fields):
    launch = {"kernel": {"source": "-"}, "grid": grid, "block": block, "args": args, **fields}
    job = load_job({"device": (DEVICES | VOLTA)[kernel.sm], "launches": [launch]})
    (launch,), machine = job.launches, machine_of(job)
    occupancy = _answer_compiled(job, 0, launch, kernel).occupancy
    with mock.patch("warpsim.timing.workload.MAX_BLOCK_INSTRUCTIONS", 1_000_000):  # to fail fast
        workload = compiled_workload(job, launch, occupancy, kernel, machine, values)
    probe = Probe(workload.kernel, lambda: None)
    digests = [probe.digest(index) for index in range(launch.block_count)]
    return Run(machine, workload, probe, digests)


def needed_only(kernel, args, **fields):
    """Computes as few values as a simulation does."""
    run = execute(kernel, args, values=Values.NEEDED, **fields)
    if Event.UNCOMPUTED_LOAD in run.events:
        return execute(kernel, args, values=Values.NEEDED_AND_STORED, **fields)
    return run


def checked(kernel, args, expected_events=(), **fields):
    """Runs a correct kernel, which must take the same paths with only the needed values."""
    run = execute(kernel, args, **fields)
    assert run.events <= {Event.GLOBAL_ATOMIC, *expected_events}, run.events
    assert not [kernel.instructions[at].text for at in run.workload.unknown_opcodes]
    needed = needed_only(kernel, args, **fields)
    assert needed.digests == run.digests
    assert needed.events <= run.events, needed.events
    return run


def zeros(count, type_name="int32"):
    return {"type": type_name, "count": count, "fill": 0}


def given(values, type_name="int32"):
    return {"type": type_name, "values": np.asarray(values).ravel().tolist()}


def scalar(value, type_name="int32"):
    return {"type": type_name, "value": value}


def rows_of(kernel, count, *more_args, block=32, **fields):
    """Runs a kernel(out, NUMBERS, ...) that stores `count` values for each thread."""
    args = [zeros(count * block), given(NUMBERS), *more_args]
    return checked(kernel, args, block=block, **fields).stored().reshape(count, block).tolist()
