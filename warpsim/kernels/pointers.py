"""Which pointers each global access of a program may go through, on any path.

An allocation is told by the high word of an address. That comes from a constant, such as a
parameter, by way of moves, sums and selections, or it is loaded from memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from warpsim.core._native import BETWEEN_BLOCKS, Access, Control, Level, Op, Space
from warpsim.core.tables import ONE, ZERO, Instruction, MicroOp, Program, Slot
from warpsim.kernels.flow import Flow

# A set of origins has a bit for each constant, at ~slot. That of the constant 0 means "loaded".
LOADED = 1 << ~ZERO
# For each result of a micro-op, the sources that a pointer's high word can come through.
_CARRIERS: dict[Op, tuple[tuple[int, ...], ...]] = {
    Op.MOVE: ((0,),),
    Op.ADD: ((0, 1, 2),),
    Op.ADD_CARRY: ((0, 1, 2, 3, 4),),
    Op.MULTIPLY_ADD: ((2,),),
    Op.MULTIPLY_WIDE: ((2,), (3,)),
    Op.LOGIC: ((0, 1, 2),),
    Op.SELECT: ((1, 2),),
    Op.SHUFFLE: ((0,),),
    Op.FIRST_LANE: ((0,),),
}
_LOADS = (Op.LOAD, Op.ATOMIC, Op.TEXELS)
# These give an address that no constant of the launch tells.
_FROM_MEMORY = (*_LOADS, Op.TEXEL_ADDRESS, Op.UNSTAGE)
_Origins = dict[Slot, int]
# By slot, if it was last written under a guard that still stands: that guard, and what it wrote.
_Guarded = dict[Slot, tuple[tuple[Slot, bool], int]]


@dataclass(frozen=True, slots=True)
class GlobalAccess:
    origins: int
    reads: bool
    writes: bool
    is_computed: bool  # the program moves its values, and does not only time it
    is_strong: bool  # atomic or volatile: it is meant to see what other blocks store


def needs_loaded_values(flow: Flow) -> bool:
    """Whether the program reads any value from global memory. Far cheaper than finding which."""
    return any(
        row.control == Control.BULK_COPY
        or (row.goes_to_l1 and any(op.op in _LOADS for op in row.ops))
        or (row.control == Control.JUMP and any(op.op == Op.DRIVER_CALL for op in row.ops))
        for row in flow.code
    )


def global_accesses(flow: Flow, program: Program) -> list[tuple[int | None, GlobalAccess]]:
    """Each with the position of its instruction."""
    before: dict[int, _Origins] = {0: {}}
    pending = {0}
    found: dict[int, list[tuple[int | None, GlobalAccess]]] = {}
    while pending:
        pending.remove(start := min(pending))
        origins = dict(before[start])
        rows = flow.code[start : flow.ends[start]]
        guarded: _Guarded = {}
        found[start] = [
            (at, access)
            for at, row in enumerate(rows, start)
            if row.ops
            for access in _follow(row, origins, guarded, program)
        ]
        for successor in flow.successors(start):
            if successor in flow.ends and _merge(before, successor, origins):
                pending.add(successor)
    of_calls = [(None, access) for access in _of_calls(program)]
    return [*(pair for pairs in found.values() for pair in pairs), *of_calls]


def _of_calls(program: Program) -> Iterator[GlobalAccess]:
    """malloc and free keep their books in the heap."""
    if any(row.uses_heap for row in program.code):
        is_computed = bool(program.find(Op.DRIVER_CALL))
        yield GlobalAccess(LOADED, True, True, is_computed=is_computed, is_strong=False)


def _merge(before: dict[int, _Origins], start: int, origins: _Origins) -> bool:
    """Returns whether the basic block has to be followed again."""
    is_new = start not in before
    known = before.setdefault(start, {})
    grown = {s: bits | known.get(s, 0) for s, bits in origins.items() if bits & ~known.get(s, 0)}
    known.update(grown)
    return is_new or bool(grown)


def _origins_of(origins: _Origins, *slots: Slot) -> int:
    bits = 0
    for slot in slots:
        bits |= origins.get(slot, 0) if slot >= 0 else 1 << ~slot if slot < ONE else 0
    return bits


def _carriers(op: MicroOp) -> tuple[tuple[int, ...], ...]:
    if op.op == Op.MULTIPLY_ADD and op.sources[1] == ONE:
        return ((0, 2),)
    return _CARRIERS.get(op.op, ())


def _follow(
    row: Instruction, origins: _Origins, guarded: _Guarded, program: Program
) -> Iterator[GlobalAccess]:
    """What a register held before a guarded write is gone for what runs under the same guard."""
    guard = None if row.guard is None or row.control else (row.guard, row.guard_negated)

    def of(*slots: Slot) -> int:
        own = {one: guarded[one][1] for one in slots if one in guarded and guarded[one][0] == guard}
        return _origins_of(origins, *(set(slots) - set(own))) | _origins_of(own, *own)

    for at, op in enumerate(row.ops):
        sources = (*op.sources, *(ZERO,) * 5)
        if op.op == Op.ACCESS and op.modes[0] in (Space.GLOBAL, Space.GENERIC):
            access = op.modes[1]
            is_computed = any(one.op in (*_LOADS, Op.STORE) for one in row.ops[at:])
            yield GlobalAccess(
                of(sources[1], sources[3]),
                reads=access != Access.STORE,
                writes=access != Access.LOAD,
                is_computed=is_computed,
                is_strong=access == Access.ATOMIC or row.level == Level.PAST_L1,
            )
        elif op.op == Op.BULK_ACCESS and op.modes[1] != BETWEEN_BLOCKS:
            yield from _bulk_accesses(op, of(sources[1]), program)
        carried = [of(*(sources[n] for n in one)) for one in _carriers(op)]
        for number, slot in enumerate(op.results):
            if slot is not None:
                bits = LOADED if op.op in _FROM_MEMORY else sum(carried[number:][:1])
                may_stay = row.guard is not None and slot not in program.temporaries
                origins[slot] = bits | origins.get(slot, 0) if may_stay else bits
                guarded.pop(slot, None)
                for stale in [one for one, (under, _) in guarded.items() if under[0] == slot]:
                    del guarded[stale]
                if may_stay and guard and guard[0] != slot:
                    guarded[slot] = guard, bits


def _bulk_accesses(op: MicroOp, origins: int, program: Program) -> Iterator[GlobalAccess]:
    """A tensor map is read for its values, and holds the pointer."""
    if op.modes[1]:
        yield GlobalAccess(origins, reads=True, writes=False, is_computed=True, is_strong=False)
        origins = LOADED
    reads, writes = op.modes[0] != Access.STORE, op.modes[0] != Access.LOAD
    is_computed = program.computes_stores if writes else program.holds_shared_values
    yield GlobalAccess(origins, reads, writes, is_computed, is_strong=reads and writes)
