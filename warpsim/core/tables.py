"""What the core reads. The fields are named as in src/isa/program.hpp and src/sm/machine.hpp."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from warpsim.core._native import (
    Access,
    Addressing,
    Coalescing,
    Control,
    Knowledge,
    Level,
    LoopExit,
    Op,
    Pipe,
    Policy,
    Space,
    Type,
)

# Where a value is: a warp's register from 0 up, or the kernel's constant number ~slot.
Slot = int
ZERO: Slot = ~0
ONE: Slot = ~1

# Looking a member up in an enumeration is slow, and `access_to` runs for every instruction.
_ACCESS, _GENERIC, _ACCESSES = Op.ACCESS, Space.GENERIC, tuple(Access)


class MicroOp(NamedTuple):
    """One generic operation on 32 lanes. Sources left out are 0; a result of None is dropped."""

    op: Op
    results: tuple[Slot | None, ...] = ()
    sources: tuple[Slot, ...] = ()
    modes: tuple[int, ...] = ()


@dataclass(slots=True, kw_only=True)
class Instruction:
    """One row of the instruction table: what it computes, where it goes, and what it costs."""

    ops: Sequence[MicroOp] = ()
    # The predicate of the micro-ops or, if there is a `control`, of that alone.
    guard: Slot | None = None
    guard_negated: bool = False

    control: Control = Control.NONE
    target: int = 0
    operands: tuple[Slot, ...] = ()
    taken_if_unknown: bool = False
    loop_exit: LoopExit = LoopExit.NONE  # the direction that leaves the innermost loop
    # Of a branch back: all iterations are alike, and operand 0 counts those that are left.
    ends_counted_loop: bool = False

    costless: bool = False  # bookkeeping, which takes no issue slot and waits for nothing
    goes_to_l1: bool = False  # a global, local or generic access
    has_fixed_latency: bool = False  # a wait on its `write_scoreboard` counts as Stall.WAIT
    may_be_widened: bool = False  # its word may reach past the narrower element that it is for
    synchronizes: bool = False  # an atomic operation that other threads may wait on
    swaps: bool = False  # a compare-and-swap, which L2 makes a lane at a time
    # For a what-if: its access is coalesced, free of conflicts or made by one warp of the block;
    # its branch ends the lanes that would diverge.
    is_ideal: bool = False
    atomic_pass_cycles: int = 1  # of any other atomic operation in L2
    pipe: Pipe = Pipe.NONE
    level: Level = Level.CACHED
    interval_cycles: float = 0  # for which it holds its pipe, at least
    latency_cycles: int = 1  # to its result, where the caches do not decide
    stall_cycles: int = 1  # to the warp's next issue; 0 allows dual issue
    write_scoreboard: int = -1  # the counter held until the result arrives
    read_scoreboard: int = -1  # the counter held until the sources are read
    wait_mask: int = 0  # counters that must be zero first
    drain_mask: int = 0  # counters that must be down to `drain_allows` first
    drain_allows: int = 0
    bank_reads: tuple[int, int] = (0, 0)  # of the even registers and of the odd ones
    bank_reads_with_reuse: tuple[int, int] = (0, 0)  # if no other warp has issued in between

    # For reports. The core does not read these.
    name: str = ""
    line: int | None = None
    product_fmas: int = 0  # the multiply-adds of a tensor-core product
    uses_heap: bool = False  # it may call malloc or free

    def access_to(self, space: Space) -> Access | None:
        """What it may do in that space."""
        for op in self.ops:
            if op.op is _ACCESS and op.modes[0] in (space, _GENERIC):
                return _ACCESSES[op.modes[1]]
        return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Fill:
    """Its bytes repeat `pattern`. With none, elements of `type` are drawn from [low, high)."""

    knowledge: Knowledge = Knowledge.UNKNOWN
    pattern: bytes = b"\0\0\0\0"
    type: Type = Type.U8
    low: float = 0
    high: float = 0
    seed: int = 0
    step: float = 0  # unless 0, the elements count from `low` in these steps


@dataclass(frozen=True, slots=True)
class ConstantBank:
    contents: bytes
    knowledge: bytes  # a Knowledge for each byte


class BankRead(NamedTuple):
    """A constant of a program that each launch takes from its banks."""

    slot: Slot
    address: int  # the bank, shifted by CONSTANT_BANK_BITS, plus the offset
    size_bytes: int
    is_signed: bool


@dataclass(frozen=True, slots=True)
class Banks:
    count: int
    width_bytes: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Texture:
    """Or a surface. Its levels follow each other, and in each its layers, slices and rows."""

    handle: int
    address: int
    size: tuple[int, int, int]  # in texels
    type: Type
    channels: int = 1
    layers: int = 1  # a cube has six
    levels: int = 1
    pitch_bytes: int = 0  # 0 if rows have no gaps
    addressing: tuple[Addressing, ...] = (Addressing.CLAMP,) * 3
    interpolates: bool = False
    interpolates_levels: bool = False
    normalizes_coordinates: bool = False
    normalizes_values: bool = False
    border: tuple[float, ...] = (0,) * 4
    level_bias: float = 0
    least_level: float = 0
    most_level: float = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Program:
    """Code that is ready to run. It ends in an unguarded exit, and its constants start 0, 1."""

    code: Sequence[Instruction]
    register_slots: int
    temporaries: Set[Slot] = frozenset()  # those that live for one instruction
    constants: Sequence[tuple[int, Knowledge]]
    bank_reads: Sequence[BankRead] = ()
    function_entries: Sequence[int] = ()  # by a function's address, from FIRST_FUNCTION_ADDRESS
    holds_shared_values: bool = False
    computes_stores: bool = False  # all of those to global memory

    def find(self, kind: Op) -> list[tuple[int, MicroOp]]:
        """The micro-ops of one kind, each with the position of its instruction."""
        return [(n, op) for n, row in enumerate(self.code) for op in row.ops if op.op is kind]


@dataclass(frozen=True, slots=True, kw_only=True)
class Kernel:
    """What a launch adds to its program."""

    constant_banks: Sequence[ConstantBank] = ()
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    shared_bytes: int  # that a block may address
    banks: Banks
    coalescing: Coalescing = Coalescing.SECTORS
    max_block_instructions: int
    l1_bytes: int = 0
    cluster: tuple[int, int, int] = (1, 1, 1)
    textures: Sequence[Texture] = ()  # by handle
    heap_address: int = 0
    zeroes_memory: bool = False  # what was never written is 0, and not unknown


@dataclass(frozen=True, slots=True, kw_only=True)
class PipeShape:
    interval_cycles: float  # between two warp instructions
    latency_cycles: int
    shared_by_schedulers: bool = False
    queue_cycles: int = 0  # of work that may wait in front of it before issue stalls


@dataclass(frozen=True, slots=True, kw_only=True)
class Machine:
    sm_count: int
    warps_per_sm: int
    schedulers: int
    dispatch_width: int
    issue_interval_cycles: int
    policy: Policy
    pipes: tuple[PipeShape, ...]  # by Pipe
    taken_branch_cycles: int
    barrier_cycles: int
    block_start_cycles: int  # from a block's placement to its first issue
    cycles_per_nanosecond: float
    mma_share: float  # of the tensor pipe's rate, as the device's fields of these names
    fp32_sum_share: float
    fp64_tensor_share: float  # 0: FP64 products run on the FP64 lanes

    lsu_queue_depth: int  # memory instructions that one scheduler can have waiting
    lsu_scheduler_interval_cycles: int  # at which that queue drains
    source_read_cycles: int  # from leaving a queue until the source registers are free
    banks: Banks
    coalescing: Coalescing
    shared_wavefront_cycles: float
    l1_wavefront_cycles: float  # of a pass that a bank conflict adds
    l1_latency_cycles: int
    l2_latency_cycles: int
    dram_latency_cycles: int
    l2_bytes: int  # of distinct lines
    sm_bytes_per_cycle: float  # from L2 to one SM
    sm_write_bytes_per_cycle: float  # the other way
    l2_bytes_per_cycle: float
    dram_bytes_per_cycle: float
    dram_share_bytes_per_cycle: float  # of the simulated SMs, where they stand for more
    l2_write_share: float
    dram_queue_cycles: int
    dram_turnaround_cycles: int
    dram_activation_bytes: int
    instruction_cache_bytes: int  # 0 if it sets no limit
    tlb_miss_cycles: int
    tlb_reach_bytes: int

    @property
    def issue_slots_per_cycle(self) -> float:
        return self.schedulers * self.dispatch_width / self.issue_interval_cycles
