"""Branches, calls, convergence, barriers and waits."""

from warpsim.core._native import FIRST_DRIVER_ADDRESS, Control, DriverFunction, Op, Special
from warpsim.core.tables import ONE, ZERO, Slot
from warpsim.kernels.emitter import EQUAL, GREATER, truth_table
from warpsim.kernels.sass.decoder import BYTES_PER_INSTRUCTION, Decoder, handles
from warpsim.kernels.sass.syntax import Kind, Operand
from warpsim.kernels.sass.warp import active_lanes, special

SET_CONDITIONAL = "cudaGraphSetConditional"
# With the words of their arguments.
_DRIVER_FUNCTIONS = {
    "vprintf": (DriverFunction.PRINTF, 4),
    "malloc": (DriverFunction.MALLOC, 2),
    "free": (DriverFunction.FREE, 2),
    "__assertfail": (DriverFunction.ASSERT, 8),
    SET_CONDITIONAL: (DriverFunction.SET_CONDITIONAL, 3),
}
HEAP_FUNCTIONS = ("malloc", "free")
_ARGUMENTS = range(4, 12)  # registers; the first two get the result
# The hardware keeps how a barrier reduced its votes. Here, a register of no file does.
_BARRIER_OUTCOME_NEEDS_ALL: Slot = 440
_AFTER_COLLECTIVE: Slot = 441  # likewise, the address at which each lane goes on
_ABSENT_LANES = truth_table(lambda named, live, active: named & live & ~active)

_PLAIN = {
    "EXIT": Control.EXIT,
    "BPT": Control.TRAP,
    "YIELD": Control.YIELD,
    "MEMBAR": Control.FENCE,
    "LDGDEPBAR": Control.COMMIT,
    "UCGABAR_ARV": Control.CLUSTER_ARRIVE,
}


def _transfer(d: Decoder, control: Control, *operands: Slot) -> None:
    """Sets the control, under the guard and the predicates among the operands."""
    condition = ONE
    for operand in d.operands:
        if operand.kind == Kind.PREDICATE:
            condition = d.both(d.condition(operand), condition)
    if condition != ONE:
        guard = d.condition(d.sass.guard) if d.sass.guard else ONE
        d.row.guard, d.row.guard_negated = d.both(condition, guard), False
    d.row.control, d.row.operands = control, operands


def _values(d: Decoder) -> list[Operand]:
    return [operand for operand in d.operands if operand.kind != Kind.PREDICATE]


def _next_address(d: Decoder) -> int:
    return (d.index + 1) * BYTES_PER_INSTRUCTION


@handles(" ".join(_PLAIN), None)
def _plain(d: Decoder) -> None:
    _transfer(d, _PLAIN[d.sass.opcode])


@handles("NOP ERRBAR CGAERRBAR CCTL FENCE ACQBULK PREEXIT PMTRIG UBLKPF UTMAPF", None)
def _no_effect(d: Decoder) -> None:
    pass


@handles("BRA JMP", None)
def _branch(d: Decoder) -> None:
    *masks, target = _values(d)
    d.row.target = int(target.text, 16) // BYTES_PER_INSTRUCTION
    _transfer(d, Control.BRANCH)
    if d.has("DIV") or d.has("CONV") or d.has("ANY"):
        d.row.guard, d.row.guard_negated = _is_taken_by_all(d, masks), False


def _is_taken_by_all(d: Decoder, masks: list[Operand]) -> Slot:
    """These branches never split a warp. A lane whose guard is false counts as absent."""
    guard = ONE if d.row.guard is None else d.row.guard
    present = d.value(Op.BALLOT, d.is_not(guard) if d.row.guard_negated else guard)
    if d.has("ANY"):
        return d.nonzero(present)
    named = d.integer(masks[0]) if masks else d.constant(-1)
    absent = d.logic(_ABSENT_LANES, named, special(d, Special.LIVE_LANES), present)
    return d.both(d.compare(absent, GREATER if d.has("DIV") else EQUAL, ZERO), d.nonzero(present))


@handles("BRX BRXU JMX JMXU RET", None)
def _jump(d: Decoder) -> None:
    register, *offsets = _values(d)
    base = sum(int(offset.text, 16) for offset in offsets)
    if d.sass.opcode.startswith("BRX"):
        base += _next_address(d)
    _transfer(d, Control.JUMP, d.add(d.raw(register), d.constant(base)))


@handles("CALL", None)
def _call(d: Decoder) -> None:
    target, *offsets = _values(d)
    if target.kind == Kind.NUMBER:
        _branch(d)
        return
    if target.kind == Kind.NAME:
        symbol = target.text.strip("`()")
        address = d.constant(driver_address(symbol))
        _call_driver(d, address, _DRIVER_FUNCTIONS.get(symbol, (None, 2))[1])
        d.row.uses_heap = symbol in HEAP_FUNCTIONS
    else:
        address = d.add(d.raw(target), d.constant(sum(int(one.text, 16) for one in offsets)))
        if d.has("ABS") and d.externals:
            _call_driver(d, address, len(_ARGUMENTS))
            d.row.uses_heap = not d.externals.isdisjoint(HEAP_FUNCTIONS)
    _transfer(d, Control.JUMP, address)


def _call_driver(d: Decoder, address: Slot, words: int) -> None:
    """In the lanes in which the address is the driver's."""
    is_driver = d.compare(address, GREATER | EQUAL, d.constant(FIRST_DRIVER_ADDRESS))
    if d.sass.guard:
        is_driver = d.both(is_driver, d.condition(d.sass.guard))
    called = d.select(is_driver, address, ZERO)
    results = d.unstage(d.value(Op.DRIVER_CALL, d.stage(*_ARGUMENTS[:words]), called), 2)
    for register, result in zip(_ARGUMENTS, results, strict=False):
        d.assign(register, d.select(is_driver, result, register))


def driver_address(symbol: str) -> int:
    function = _DRIVER_FUNCTIONS.get(symbol, (DriverFunction.OTHER,))[0]
    return FIRST_DRIVER_ADDRESS + function * BYTES_PER_INSTRUCTION


@handles("LEPC")
def _load_program_counter(d: Decoder) -> None:
    result, *target = d.operands
    here = d.index * BYTES_PER_INSTRUCTION
    d.write(result, d.raw(target[0]) if target else d.constant(here), ZERO)


# A convergence barrier is kept as a register in which each lane has the mask of its companions.
@handles("BSSY", None)
def _set_convergence(d: Decoder) -> None:
    d.write(_values(d)[0], active_lanes(d))


@handles("BMOV", "32 CLEAR PQUAD")
def _move_convergence(d: Decoder) -> None:
    result, source = d.operands
    d.write(result, d.raw(source))


@handles("BSYNC", None)
def _converge(d: Decoder) -> None:
    _transfer(d, Control.CONVERGE, _values(d)[0].slot)


@handles("BREAK", None)
def _break(d: Decoder) -> None:
    _transfer(d, Control.BREAK, _values(d)[0].slot)
    d.row.taken_if_unknown = True  # lanes that leave needlessly only converge later


@handles("WARPSYNC", None)
def _synchronize_warp(d: Decoder) -> None:
    mask = d.constant(-1) if d.has("ALL") else d.integer(_values(d)[0])
    if d.has("COLLECTIVE"):
        d.assign(_AFTER_COLLECTIVE, d.raw(_values(d)[-1]))
        _transfer(d, Control.GATHER, mask, ONE)
    else:
        _transfer(d, Control.WARP_SYNC, mask, d.constant(d.has("EXCLUSIVE")))


@handles("ENDCOLLECTIVE")
def _end_collective(d: Decoder) -> None:
    """Lanes that were gathered from several copies of one shuffle or vote each go back."""
    _transfer(d, Control.JUMP, _AFTER_COLLECTIVE)


@handles("BAR", None)
def _barrier(d: Decoder) -> None:
    number, *counts = _values(d)
    threads = d.raw(counts[0]) if counts else ZERO
    if counts == [number] and number.kind == Kind.REGISTER:  # one register holds both
        threads = d.shift_right(threads, d.constant(16))
    vote = d.condition(d.operands[-1]) if d.has("RED") else ZERO
    if d.has("RED"):
        d.assign(_BARRIER_OUTCOME_NEEDS_ALL, d.constant(d.has("AND")))
    d.row.control = Control.ARRIVE if d.has("ARV") else Control.BARRIER
    d.row.operands = (d.raw(number), threads, vote)


@handles("UCGABAR_WAIT")
def _cluster_barrier(d: Decoder) -> None:
    d.row.control, d.row.operands = Control.CLUSTER_WAIT, (ZERO, ZERO, ZERO)


@handles("B2R", "RESULT")
def _barrier_outcome(d: Decoder) -> None:
    count, *outcomes = d.operands
    votes = special(d, Special.BARRIER_VOTES)
    d.write(count, votes)
    for outcome in outcomes:
        every = d.compare(votes, EQUAL, special(d, Special.BARRIER_THREADS))
        d.write(outcome, d.select(_BARRIER_OUTCOME_NEEDS_ALL, every, d.nonzero(votes)))


@handles("DEPBAR", "LE")
def _drain(d: Decoder) -> None:
    """Waits until a counter is down to a limit, and those in the braces to zero."""
    for position, operand in enumerate(d.operands):
        if operand.text.startswith("SB"):
            d.row.drain_mask = 1 << int(operand.text[2:]) & 0x3F
        elif position == 1 and d.row.drain_mask:
            d.row.drain_allows = int(operand.text, 16) & 0x3F
        else:
            d.row.wait_mask |= 1 << int(operand.text.strip("{}")) & 0x3F


@handles("NANOSLEEP", None)
def _sleep(d: Decoder) -> None:
    if d.has("SYNCS"):  # until an mbarrier's phase is over, which the test before it has waited for
        return
    durations = _values(d)
    _transfer(d, Control.SLEEP, d.raw(durations[0]) if durations else ZERO)
