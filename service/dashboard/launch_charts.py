"""A launch's occupancy curves and its roofline."""

import math

import warpsim
from service.dashboard import words
from service.dashboard.figures import (
    ACCENT,
    INK,
    SURFACE,
    Chart,
    Json,
    axis,
    colour,
    figure,
    marker,
)
from warpsim.errors import SpecError

_CURVES = {
    "block_size": ("Threads per block", 1),
    "registers": ("Registers per thread", 1),
    "shared_memory": ("Shared KiB per block", 1024),
}
_NOT_OF_OCCUPANCY = ("kernel", "args", "constants", "after")


def curve_charts(device: Json, entry: Json, launch: Json) -> list[Chart]:
    """`entry` is the launch as its spec has it, and `launch` as its result has it."""
    if not launch["resources"]:
        return []
    try:
        curves = launch["curves"] or _curves(device, entry, launch["resources"])
    except SpecError:  # an earlier release's result, which this one cannot take as a spec
        return []
    block = entry["block"]
    own = {
        "block_size": math.prod(block) if isinstance(block, list) else block,
        "registers": launch["resources"]["registers"],
        "shared_memory": launch["resources"]["shared_bytes"] + entry.get("dynamic_shared_bytes", 0),
    }
    if "report" in entry["kernel"] and not entry.get("dynamic_shared_bytes"):
        del own["shared_memory"]  # the report may have added dynamic shared memory
    return [_curve(curves[name], own.get(name), *_CURVES[name]) for name in _CURVES if curves]


def _curves(device: Json, entry: Json, resources: Json) -> Json | None:
    """For a job that did not ask for them. They need only figures that its result has."""
    kernel = {name: resources[name] for name in ("registers", "shared_bytes", "barriers")}
    if isinstance(entry["kernel"].get("report"), str):
        kernel = entry["kernel"]
    launch = {name: value for name, value in entry.items() if name not in _NOT_OF_OCCUPANCY}
    spec = {
        "device": {"base": f"sm_{device['compute_capability'].replace('.', '')}", **device},
        "launches": [{**launch, "kernel": kernel}],
        "options": {"curves": True},
    }
    curves: Json | None = warpsim.occupancy(spec)["launches"][0]["curves"]
    return curves


def _curve(points: list[Json], own_value: int | None, title: str, unit: int) -> Chart:
    def trace(chosen: list[Json], **style: object) -> Json:
        return {
            "x": [point["value"] / unit for point in chosen],
            "y": [point["theoretical"] for point in chosen],
            "text": [words.count(point["blocks_per_sm"], "block") for point in chosen],
            "hovertemplate": "%{x}: %{y:.1%}, %{text} per SM<extra></extra>",
            **style,
        }

    own = [point for point in points if point["value"] == own_value]
    dot = {"color": INK, "size": 10, "line": {"color": SURFACE, "width": 2}}
    traces = [
        trace(points, mode="lines", line={"color": ACCENT, "width": 2, "shape": "vh"}),
        trace(own, mode="markers", marker=dot, cliponaxis=False),
    ]
    # With margins of its own choosing, Plotly draws a chart twice.
    fixed = {"fixedrange": True, "automargin": False, "layer": "below traces"}
    x = axis(title, showgrid=False, rangemode="tozero", **fixed)
    y = axis("", range=[0, 1.05], dtick=0.25, tickformat=".0%", **fixed)
    drawn = figure(traces, x, y, margin={"l": 44, "r": 16, "t": 8, "b": 48})
    best = max(points, key=lambda point: (point["theoretical"], point["value"]))
    peak = f"{words.percent(best['theoretical'])}, last reached at {best['value'] / unit:g}"
    return Chart(drawn, f"Occupancy against {title}. The most is {peak}.", size="small")


def roofline(device: Json, launch: Json) -> Chart | None:
    """In warp instructions and not FLOPs, so that it holds for integer and tensor code too."""
    if not (launch["counters"] and launch["cycles"] and device["sm_count"]):
        return None
    clock_ghz = device["clock_mhz"] / 1000
    slots = device["schedulers_per_sm"] * device["dispatch_width"] / device["issue_interval_cycles"]
    peak_gips = slots * device["sm_count"] * clock_ghz
    gips = launch["counters"]["warp_instructions"] / launch["cycles"] * clock_ghz
    levels_gb_s = {"dram": device["dram_gb_s"], "l2": device["l2_bytes_per_cycle"] * clock_ghz}
    used = {level: launch["utilization"].get(level) for level in levels_gb_s}
    per_byte = {
        level: gips / (share * levels_gb_s[level]) for level, share in used.items() if share
    }
    if not (per_byte and gips):
        return None
    ridges = {level: peak_gips / levels_gb_s[level] for level in per_byte}
    left = min(*per_byte.values(), *ridges.values()) / 8
    right = max(*per_byte.values(), *ridges.values()) * 8
    # The second is open and larger, as the two often coincide.
    dots = marker(0, 10), marker(1, 16) | {"symbol": "square-open", "line": {"width": 2}}
    traces: list[Json] = []
    for level in per_byte:
        series = list(levels_gb_s).index(level)
        name, gb_s = words.name_of(level), levels_gb_s[level]
        line = {"color": colour(series), "width": 2, "dash": "dash" if series else "solid"}
        roof = {"x": [left, ridges[level], right], "y": [left * gb_s, peak_gips, peak_gips]}
        point = {"x": [per_byte[level]], "y": [gips], "marker": dots[series]}
        label = {"text": name, "textposition": "bottom right" if series else "top right"}
        hover = "%{y:,.1f} billion a second, %{x:.3g} per byte<extra></extra>"
        traces += [
            roof | {"mode": "lines", "line": line, "name": f"{name}, {gb_s:,.0f} GB/s"},
            point | label | {"mode": "markers+text", "showlegend": False, "hovertemplate": hover},
        ]
    scale = {"type": "log", "dtick": 1, "fixedrange": True}
    lowest = min(gips, left * min(levels_gb_s.values()))
    decades = [math.floor(math.log10(lowest)) - 0.1, math.ceil(math.log10(peak_gips)) + 0.1]
    x = axis("Warp instructions per byte", **scale)
    y = axis("Billion instructions a second", range=decades, **scale)
    note = (
        f"The launch issues {gips:,.1f} billion warp instructions a second, of {peak_gips:,.0f} "
        "at most. A point near the slope of its own line is limited by that memory."
    )
    return Chart(figure(traces, x, y, legend=True), "Instruction roofline.", note)
