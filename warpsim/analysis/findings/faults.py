"""Findings for what would crash or hang the kernel on a GPU, or leave its results to chance."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from warpsim.analysis.findings.addresses import AddressBook, access_of
from warpsim.analysis.findings.influence import Influence, influence_of
from warpsim.core._native import Control, Event, Sighting
from warpsim.devices import Device
from warpsim.gpu.measurements import Sightings
from warpsim.gpu.sampling.regions import Position, position_of
from warpsim.notes import Note
from warpsim.toolchain.nvrtc import FILE_NAME

Site = tuple[int, Event]

_CODES = {
    Event.OUT_OF_BOUNDS: "out_of_bounds",
    Event.OUT_OF_BOUNDS_IF_ASSUMED: "out_of_bounds",
    Event.MISALIGNED: "misaligned_access",
    Event.TRAP: "trap",
    Event.BAD_FREE: "bad_free",
    Event.BARRIER_DEADLOCK: "barrier_deadlock",
    Event.BARRIER_DIVERGENCE: "barrier_divergence",
    Event.WARP_DEADLOCK: "warp_deadlock",
    Event.SHARED_RACE: "shared_race",
    Event.UNINITIALIZED_SHARED: "uninitialized_shared",
}
# A guess leads to these so readily that they are not worth a word unless they are proven.
_ONLY_IF_PROVEN = (
    Event.BARRIER_DIVERGENCE,
    Event.WARP_DEADLOCK,
    Event.SHARED_RACE,
    Event.UNINITIALIZED_SHARED,
)
_GUESSES = (Event.SYNTHETIC_BRANCH, Event.UNKNOWN_BRANCH)
_UNPROVEN = "possible_fault"
_MOST_FAULTS = 8
_MEETINGS = (
    Control.BARRIER,
    Control.ARRIVE,
    Control.SIGNAL,
    Control.SIGNAL_AFTER_LOADS,
    Control.AWAIT,
    Control.BULK_COPY,
)


def has_faults(sightings: Sightings) -> bool:
    """Proven or not. Far cheaper than their findings."""
    return any(event in _CODES for _, event in sightings.events)


def fault_findings(device: Device, executions: Iterable[Sightings]) -> list[Note]:
    """One for each source line, kind of access and buffer: proven ones first, by their block."""
    faults = [
        (not judge.is_proven(site), seen.block, site, one)
        for one in executions
        if has_faults(one) and (judge := _Judge(one))
        for site, seen in one.events.items()
        if site[1] in _CODES
        if not (site[1] == Event.BARRIER_DEADLOCK and one.launch.may_lack_signals)
    ]
    found: dict[object, Note] = {}
    for is_unproven, _, site, one in sorted(faults, key=lambda fault: fault[:3]):
        if is_unproven and site[1] in _ONLY_IF_PROVEN:
            continue
        if (key := _identity(one, site)) not in found and len(found) < _MOST_FAULTS:
            found[key] = _Fault(device, one, site).note(not is_unproven)
    return list(found.values())


def _identity(sightings: Sightings, site: Site) -> object:
    """Unrolled copies of one access count once, and so do both orders of a race."""
    code, seen = sightings.code.program.code, sightings.events[site]
    row = code[site[0]]
    if site[1] == Event.SHARED_RACE:
        return site[1], frozenset((row.line, code[seen.other_pc].line))
    region = AddressBook.region_of(seen.address)
    is_overrun = _CODES[site[1]] == "out_of_bounds"
    place = sightings.launch.places.get(region, ~region) if is_overrun else None
    return _CODES[site[1]], row.line, access_of(row)[0], place


class _Judge:
    """A fault is proven unless a branch on data that the job does not give may have led to it."""

    def __init__(self, sightings: Sightings) -> None:
        self._code, self._events = sightings.code, sightings.events

    def is_proven(self, site: Site) -> bool:
        position, event = site
        code = self._code.program.code
        # Any access or barrier that a guess has skipped may be the one that is missing.
        if event in (Event.BARRIER_DEADLOCK, Event.SHARED_RACE) and any(
            code[n].control in _MEETINGS for n in self._of_all.instructions
        ):
            return False
        if event == Event.UNINITIALIZED_SHARED and any(
            access_of(code[n])[0] in ("writes", "copies") and n < position
            for n in self._of_all.instructions
        ):
            return False
        # Such a warp had met no unknown value. Those that its own fault then gave are no excuse.
        if event == Event.OUT_OF_BOUNDS and not self._of_all.reaches_memory:
            return position not in self._of_synthetic_data.instructions
        involved = {position, self._events[site].other_pc}
        return event == Event.BARRIER_DEADLOCK or involved.isdisjoint(self._of_all.instructions)

    @cached_property
    def _of_synthetic_data(self) -> Influence:
        return self._influence(Event.SYNTHETIC_BRANCH)

    @cached_property
    def _of_all(self) -> Influence:
        return self._influence(*_GUESSES)

    def _influence(self, *kinds: Event) -> Influence:
        guessed = [position for position, event in self._events if event in kinds]
        if not guessed:
            return Influence()
        assert self._code.flow
        return influence_of(self._code.flow, guessed)


class _Fault:
    def __init__(self, device: Device, sightings: Sightings, site: Site) -> None:
        self._launch, self._code = sightings.launch, sightings.code.program.code
        self._book = AddressBook(device, sightings.launch)
        (self._position, self._event), self._seen = site, sightings.events[site]

    def note(self, is_proven: bool) -> Note:
        block = _spelt(self._seen.block, self._launch.entry.grid)
        who = f"In block {block}, the first seen to do so, "
        if self._event != Event.BARRIER_DEADLOCK:
            who += f"{self._thread(self._seen.thread)} "
        deed, *advice = self._sentences(self._seen)
        place = self._place(self._position)
        if is_proven:
            return Note(_CODES[self._event], " ".join([who + deed, *advice]), *place)
        caveat = (
            "It gets there by a branch on data that the job does not give, so real data may never "
            "do that. Give the buffers' contents to settle it."
        )
        return Note(_UNPROVEN, f"{who}{deed} {caveat}", *place)

    def _thread(self, index: int) -> str:
        return f"thread {_spelt(index, self._launch.entry.block)}"

    def _place(self, position: int) -> tuple[int | None, str | None]:
        """Its line and its file."""
        assert self._launch.compiled
        line, name = self._launch.compiled.place_of(position) or (self._code[position].line, None)
        return line, name if name != FILE_NAME else None

    def _at(self, position: int) -> str:
        line, file = self._place(position)
        if line is None:
            return f"at instruction {position}"
        return f"at {file}:{line}" if file else f"at line {line}"

    def _sentences(self, seen: Sighting) -> Iterator[str]:
        verb, size_bytes = access_of(self._code[self._position])
        here, other = self._at(self._position), self._thread(seen.other_thread)
        byte = f"byte {self._book.shared_offset(seen.address):,} of shared memory"
        match self._event:
            case Event.TRAP:
                yield "fails an assert or reaches a trap."
                yield "That aborts the kernel."
            case Event.BAD_FREE:
                yield "frees an address that `malloc` did not give, or that is free already."
            case Event.BARRIER_DEADLOCK:
                yield "all warps that are left wait at barriers that cannot open."
                yield "The kernel hangs."
                yield "Check that each barrier gets the threads or bytes that it expects."
            case Event.BARRIER_DIVERGENCE:
                there = (
                    ""
                    if seen.other_pc == self._position
                    else f", and goes on {self._at(seen.other_pc)}"
                )
                yield f"waits at the barrier {here}, while {other} of its warp skips it{there}."
                yield "A GPU may hang or let threads through early. Move it out of the condition."
            case Event.WARP_DEADLOCK:
                yield f"waits {here} for {other}, which waits {self._at(seen.other_pc)} instead."
                yield "The warp hangs. The mask of a `_sync` call must name just its callers."
            case Event.SHARED_RACE:
                earlier = access_of(self._code[seen.other_pc])[0]
                yield (
                    f"{verb} {byte} {here}, "
                    f"and {other} of another warp {earlier} it {self._at(seen.other_pc)}."
                )
                yield "Either may come first. Put __syncthreads() between them."
            case Event.UNINITIALIZED_SHARED:
                yield (
                    f"{verb} {byte} {here} "
                    "before anything has written it, and what the block stores depends on that."
                )
                yield "It holds what earlier blocks left there. Set it first."
            case Event.MISALIGNED:
                past = seen.address % size_bytes
                where = f"an address {past} past a multiple of {size_bytes}"
                yield f"{verb} {size_bytes} bytes at {where}."
                yield "A GPU aborts with cudaErrorMisalignedAddress."
                yield "Check the offset of any cast pointer."
            case _:
                yield from self._book.describe(seen.address, verb, size_bytes)


def _spelt(index: int, sides: Position) -> str:
    x, y, z = position_of(index, sides)
    return f"({x}, {y}, {z})" if sides[2] > 1 else f"({x}, {y})" if sides[1] > 1 else str(x)
