"""Says what the core had to guess in running a launch."""

from collections.abc import Iterator

from warpsim.core._native import Count, Event, LoopExit, Op
from warpsim.notes import Note
from warpsim.spec import DeclaredKernel, Job
from warpsim.timing.run import Measured

_MOST_LINES_PER_NOTE = 10
_GIVE_CONTENTS = (
    "Give the buffer's contents (`fill`, `values`, `random`, `sequence` or `base64`) to settle it."
)
_EVENT_NOTES = {
    Event.STAND_IN_BRANCH: (
        "stand_in_data",
        "A branch depends on floating-point data that the job does not give, so it follows random "
        f"values from 0 to 1. {_GIVE_CONTENTS}",
    ),
    Event.STAND_IN_ADDRESS: (
        "stand_in_data",
        "An address depends on floating-point data that the job does not give, so it follows "
        f"random values from 0 to 1. {_GIVE_CONTENTS}",
    ),
    Event.UNKNOWN_BRANCH: (
        "unknown_branch",
        "A branch depends on a value that is not known. Guarded code is taken to run, unless it is "
        f"a call or a trap, and a loop to end at its first test. {_GIVE_CONTENTS}",
    ),
    Event.UNKNOWN_ADDRESS: (
        "unknown_address",
        "An address depends on a value that is not known, so it is drawn at random within its "
        f"buffer. {_GIVE_CONTENTS}",
    ),
    Event.LOOP_CUT_SHORT: (
        "loop_cut_short",
        "A loop's exit depends on data that the job does not give. A warp leaves such loops after "
        f"4,096 tests. {_GIVE_CONTENTS}",
    ),
    Event.UNCOMPUTED_LOAD: (
        "unknown_stored_value",
        "This load reads what another block stored, which is taken to be unknown.",
    ),
    Event.UNKNOWN_ASYNCHRONOUS: (
        "unknown_asynchronous",
        "A bulk copy or an mbarrier has an operand that is not known. The copy moves nothing, and "
        "the block no longer waits on mbarriers. Give each CUtensorMap as a `tensor_map` argument.",
    ),
    Event.DRIVER_CALL: (
        "driver_call",
        "A call into the driver, such as printf or malloc, is taken to cost nothing and to return "
        "an unknown value.",
    ),
}
_CLUSTER_NOTE = Note(
    "cluster_peers",
    "Each block stands in for the others of its cluster. A cluster barrier waits for the block "
    "alone. What it multicasts or signals to others, it gets itself, and distributed shared memory "
    "is its own, at the same cost.",
)


def run_assumptions(job: Job, measured: Measured) -> Iterator[Note]:
    yield from measured.prepared.workload.image.assumptions
    yield from _event_notes(measured)
    yield from _opcode_notes(measured)
    if measured.prepared.workload.image.is_clustered:
        yield _CLUSTER_NOTE
    if measured.is_sampled:
        yield _sampling_note(job, measured)
        yield from _rare_path_notes(measured)
        yield from _skipping_notes(measured)
    if job.options.cache == "cold" and job.repeat > 1:
        yield Note(
            "cold_cache_repeated", "With `repeat`, the first round too finds the caches warm."
        )


def _at_lines(measured: Measured, positions: list[int], code: str, message: str) -> Iterator[Note]:
    rows = measured.prepared.workload.program.code
    lines = sorted({rows[position].line for position in positions}, key=lambda line: line or 0)
    for line in lines[:_MOST_LINES_PER_NOTE]:
        yield Note(code, message, line)


def _event_notes(measured: Measured) -> Iterator[Note]:
    notes = dict(_EVENT_NOTES)
    if measured.is_sampled:
        notes[Event.GLOBAL_ATOMIC] = (
            "sampled_atomic",
            "A branch or an address depends on what an atomic operation returns, and only the "
            'sampled blocks have updated it. A work queue needs `sampling: "none"`.',
        )
    if measured.prepared.workload.may_lack_signals:
        notes[Event.BARRIER_DEADLOCK] = (
            "wait_abandoned",
            "A barrier did not open. It may wait for another block of the cluster, or for an "
            "opcode that is not modelled. The block went on, and no longer waited on mbarriers.",
        )
    for event, (code, message) in notes.items():
        positions = [position for position, seen in measured.events if seen == event]
        yield from _at_lines(measured, positions, code, message)


def _opcode_notes(measured: Measured) -> Iterator[Note]:
    workload = measured.prepared.workload
    found: dict[tuple[str, str], list[int]] = {}
    uncomputed = {position for position, _ in workload.program.find(Op.UNKNOWN)}
    for position in measured.counts[:, Count.EXECUTED].nonzero()[0].tolist():
        row = workload.program.code[position]
        opcode = row.name.partition(".")[0]
        if position in workload.unknown_opcodes:
            cost = "It is timed as one integer instruction, and its result is unknown."
            note = ("unknown_opcode", f"{opcode} is not modelled. {cost}")
        elif position in uncomputed and opcode != "CALL":
            use = "A branch or an address may need it."
            note = ("unknown_result", f"The result of {row.name} is not computed. {use}")
        elif opcode in ("ATOM", "ATOMG", "RED", "REDG") and measured.is_sampled:
            cost = "How many blocks contend for one line is estimated from a sample of one wave."
            note = ("atomic_contention", f"Atomics on a line of L2 wait for each other. {cost}")
        else:
            continue
        found.setdefault(note, []).append(position)
    for (code, message), positions in found.items():
        yield from _at_lines(measured, positions, code, message)


def _rare_path_notes(measured: Measured) -> Iterator[Note]:
    """A declared program has no dead code, so what never ran is a path that the sample missed."""
    launch = measured.prepared.workload.launch
    is_partial = len(measured.prepared.survey.samples) < launch.block_count
    is_declared = isinstance(launch.kernel, DeclaredKernel)
    if is_declared and is_partial and not measured.counts[:, Count.EXECUTED].all():
        yield Note(
            "path_not_sampled",
            "A path of a branch is so rare that no sampled thread took it, and the result leaves "
            'its cost out. `sampling: "none"` simulates every block.',
        )


def _skipping_notes(measured: Measured) -> Iterator[Note]:
    workload, skipped = measured.prepared.workload, measured.prepared.survey.skipped
    code = workload.program.code
    ends = [n for n in skipped.nonzero()[0].tolist() if code[n].loop_exit != LoopExit.NONE]
    message = (
        "This loop settles, so some of its trips were taken to cost what those before them did. "
        '`sampling: "none"` runs every trip.'
    )
    if not workload.thinning:
        yield from (Note("loop_trips_skipped", message, code[end].line) for end in ends[:1])


def _sampling_note(job: Job, measured: Measured) -> Note:
    executed = len(measured.prepared.survey.samples)
    blocks = measured.prepared.workload.launch.block_count
    way_out = '`sampling: "none"` simulates every block.'
    if job.options.sampling == "none":
        way_out = "A job in which a kernel has a `block_time_us` is always sampled."
    message = (
        f"{executed:,} of {blocks:,} blocks were counted, and typical ones timed on one SM. What "
        f"blocks share in L2 is estimated from their neighbours. {way_out}"
    )
    return Note("sampled", message)
