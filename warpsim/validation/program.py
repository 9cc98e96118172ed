"""From a program's report and its profile to the document that docs/validate.md describes."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from warpsim.sweeps.template import Json
from warpsim.toolchain import names
from warpsim.validation import scores
from warpsim.validation.counters import metrics_of
from warpsim.validation.nsight import CLOCK, DURATION, ProfiledLaunch
from warpsim.validation.table import TableError

_CLOCK_TOLERANCE = 0.03


def is_report(document: Json) -> bool:
    return {"model_version", "kernels", "launches"} <= document.keys()


def compare(report: Json, profiled: Sequence[ProfiledLaunch], has_counters: bool) -> Json:
    measured: dict[str, list[ProfiledLaunch]] = defaultdict(list)
    for launch in profiled:
        measured[launch.kernel].append(launch)
    kernels = sorted(
        report["kernels"], key=lambda one: report["launches"][one["first"]]["start_us"]
    )
    rows, only_measured = [], []
    for name, launches in measured.items():
        if kernel := _match(launches[0], kernels, report):
            kernels.remove(kernel)
            rows.append(_row(report, kernel, launches, has_counters))
        else:
            only_measured.append(name)
    if not rows:
        raise TableError(
            "No kernel of the profile was launched in the report with the same name, grid and "
            f"block. The first is `{profiled[0].kernel[:200]}`, in {profiled[0].place}."
        )
    device = report["device"]
    firsts = (report["launches"][one["first"]] for one in report["kernels"])
    codes = Counter(code for one in firsts for code in {n["code"] for n in one["assumptions"]})
    return {
        "simulated_on": [
            {"device": device["id"] or device["name"], "clock_mhz": device["clock_mhz"]}
            | {name: report[name] for name in ("model_version", "compiler_version")}
        ],
        "counts": {"scored": len(rows)},
        **scores.of_rows(rows),
        "warnings": list(_warnings(report, profiled)),
        "only_measured": only_measured,
        "only_predicted": [one["name"] for one in kernels],
        "assumptions": dict(codes.most_common()),
        "rows": rows,
    }


def _base_name(name: str) -> str:
    """Demanglers spell template arguments and parameters each in their own way."""
    text = re.sub(r"<unnamed>::", "", names.as_written(name))
    return re.split(r"[<(]", text)[0].strip().rpartition(" ")[2].rpartition("::")[2]


def _match(launch: ProfiledLaunch, kernels: Sequence[Json], report: Json) -> Json | None:
    """Instances of one template are paired in the order of their first launches."""

    def fits(kernel: Json) -> bool:
        first = report["launches"][kernel["first"]]
        shapes = (launch.grid, first["grid"]), (launch.block, first["block"])
        return _base_name(kernel["symbol"]) == _base_name(launch.kernel) and all(
            theirs == ours for theirs, ours in shapes if theirs
        )

    fitting = sorted(filter(fits, kernels), key=lambda one: one["symbol"] != launch.kernel)
    return fitting[0] if fitting else None


def _row(
    report: Json, kernel: Json, launches: Sequence[ProfiledLaunch], has_counters: bool
) -> Json:
    first = report["launches"][kernel["first"]]
    span_us = first["end_us"] - first["start_us"]
    is_whole = len(launches) == kernel["calls"]
    compared = launches if is_whole else launches[:1]
    measured_us = sum(one.metrics[DURATION] for one in compared) * 1e6
    predicted_us = kernel["total_us"] if is_whole else span_us
    metrics = metrics_of({"valid": first["valid"], "launches": [first]}) if has_counters else {}
    return {
        "place": launches[0].place,
        "parameters": {"kernel": kernel["name"], "calls": len(compared)},
        "measured_us": measured_us,
        "predicted_us": predicted_us,
        "interval_us": [predicted_us * end / first["time_us"] for end in first["time_interval_us"]],
        "error": predicted_us / measured_us - 1,
        "bottleneck": first["bottleneck"],
        "counters": {
            metric: {"measured": value, "predicted": metrics[metric]}
            for metric, value in launches[0].metrics.items()
            if metric in metrics
        },
    }


def _warnings(report: Json, profiled: Sequence[ProfiledLaunch]) -> Iterator[str]:
    if report.get("program", {}).get("cache", "cold") != "cold":
        yield (
            "By default Nsight Compute empties the caches before each launch. For that, make the "
            "report with `--cache cold`."
        )
    if clocks_mhz := [one.metrics[CLOCK] / 1e6 for one in profiled if CLOCK in one.metrics]:
        clock_mhz = statistics.median(clocks_mhz)
        if abs(clock_mhz / report["device"]["clock_mhz"] - 1) > _CLOCK_TOLERANCE:
            yield f"The GPU ran at another clock. Make the report with `--clock {clock_mhz:.0f}`."
