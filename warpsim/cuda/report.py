"""The result of a program: a job's, with what only a program has under `program`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from warpsim.analysis.intervals import job_interval, with_intervals
from warpsim.cuda.context import Context, Settings
from warpsim.cuda.program import Ending
from warpsim.gpu.launch_by_launch.values import AUTO_BUDGET
from warpsim.kernels.kinds import LIBRARY_PREFIX, kind_of, short_name
from warpsim.notes import Note
from warpsim.simulation import MODEL_VERSION
from warpsim.spec import KernelTotal, Result, dump_result

_DIGITS = 4
_INSTEAD_OF_CUDNN = re.compile("im2col|vol2col|conv_depthwise|batch_norm|_cell_forward")


def report_of(context: Context, settings: Settings, ending: Ending) -> dict[str, Any]:
    ledger, launches = context.ledger, context.ledger.answers()
    span_us = None if ledger.start_us is None else ledger.end_us - ledger.start_us
    time_us, kernels = (
        span_us and round(span_us + context.device.launch_overhead_us, _DIGITS),
        ledger.kernel_totals(),
    )
    typical = [launches[one.typical] for one in kernels]
    totals_us = [one.total_us for one in kernels]
    result = Result(
        model_version=MODEL_VERSION,
        compiler_version=ledger.compiler_version,
        device=context.device,
        valid=all(one.valid for one in launches),
        time_us=time_us,
        time_interval_us=job_interval(time_us, typical, context.device, totals_us),
        launches=with_intervals(launches, context.device),
        kernels=kernels,
        peak_memory_bytes=context.memory.peak_bytes,
    )
    notes = list(_assumptions(context, settings))
    program = {
        "exit_status": ending.status,
        "stopped_by": ending.cause,
        "cache": settings.options.cache,
        "api_calls": ending.calls,
        "elapsed_us": round(max(context.queue.host_us, ledger.end_us), _DIGITS),
        "gpu_busy_us": round(ledger.busy_us, _DIGITS),
        "transfers": {kind: asdict(total) for kind, total in ledger.transfers.items()},
        "ranges": {
            name: {"calls": total.calls, "total_us": total.total_us}
            for name, total in ledger.ranges.items()
        },
        "kinds": _by_kind(kernels),
        "host_time": settings.host_time,
        "outputs_are_real": not any(note.code == "outputs_not_real" for note in notes),
        "unsupported_calls": list(context.unsupported_calls),
        "warnings": list(context.warnings),
        "assumptions": [{"code": one.code, "message": one.message, "line": None} for one in notes],
    }
    return dump_result(result) | {"program": program}


def _by_kind(kernels: Iterable[KernelTotal]) -> dict[str, dict[str, float]]:
    totals: dict[str, dict[str, float]] = {}
    for one in kernels:
        total = totals.setdefault(kind_of(one.name or ""), {"calls": 0, "total_us": 0})
        total["calls"] += one.calls
        total["total_us"] = round(total["total_us"] + one.total_us, _DIGITS)
    return totals


def _assumptions(context: Context, settings: Settings) -> Iterator[Note]:
    ledger = context.ledger
    if ledger.first_uncomputed:
        number, name = ledger.first_uncomputed
        why = (
            f"past the budget of {AUTO_BUDGET:,} warp instructions"
            if settings.compute == "auto"
            else "as asked"
        )
        yield Note(
            "outputs_not_real",
            f"The program's outputs are not real: {ledger.uncomputed_launches:,} of "
            f"{ledger.launches:,} launches were not computed, {why}, from launch {number:,} "
            f"({short_name(name)}) on. The host got zeros for what they store, or old values in "
            "managed and pinned memory. `--compute all` computes it.",
        )
    if ledger.unmodelled:
        yield Note(
            "outputs_not_real",
            "The program's outputs may not be real: the results of these instructions are not "
            f"computed: {', '.join(sorted(ledger.unmodelled))}.",
        )
    if estimated := sum(one.estimated_calls for one in ledger.kernel_totals()):
        yield Note(
            "launch_estimated",
            f"{estimated:,} of {ledger.launches:,} launches were not simulated. Each has the time "
            "of an earlier one of its kernel, whose arguments or data differ. `--launches all` "
            "simulates each.",
        )
    if "without_cudnn" in context.assumed and ledger.has_run(_INSTEAD_OF_CUDNN):
        yield Note(
            "without_cudnn",
            "cuDNN cannot be served, so PyTorch ran its own kernels for convolutions, batch norms "
            "and recurrent layers. With cuDNN, those are usually faster.",
        )
    if ledger.has_run(re.compile(f"^{LIBRARY_PREFIX}")):
        yield Note(
            "library_kernel",
            f"The kernels named {LIBRARY_PREFIX}* stand for cuBLAS's own, which may have other "
            "tiles and other times.",
        )
    if "conditional_node" in context.assumed:
        yield Note("conditional_node", "A graph's conditional nodes take no time to decide.")
    if "condition_not_computed" in context.assumed:
        yield Note(
            "condition_not_computed",
            "A graph's condition was not computed, and was taken to be 0, so launches may be "
            "missing. `--compute all` computes it.",
        )
    if ledger.has_used_host_memory:
        yield Note(
            "host_memory_as_device",
            "Kernels reach managed memory as fast as the GPU's own: moving pages takes no time. "
            "Pinned memory has the bandwidth of the host's link, but not its latency.",
        )
    for message in sorted(context.recorder.shortfalls) if context.recorder else ():
        yield Note("recording_incomplete", message)
