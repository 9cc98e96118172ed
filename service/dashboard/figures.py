"""Plotly figures as plain JSON. A colour is `var(--name)`, which the page's theme fills in."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from service.dashboard.words import clipped

Json = dict[str, Any]
Size = Literal["small", "medium", "tall"]

INK, MUTED, ACCENT = "var(--ink)", "var(--muted)", "var(--accent)"
SURFACE, RULE = "var(--surface)", "var(--rule)"
SERIES = 6
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "cross", "triangle-down", "star")


@dataclass(frozen=True)
class Chart:
    figure: Json
    summary: str  # for those who cannot see it
    note: str = ""
    size: Size = "medium"
    views: Mapping[str, Json] = field(default_factory=dict)  # by a button's title, axes' ranges


def plain(text: str, most: int = 60) -> str:
    """Plotly reads tags in every text, so users' text passes through here."""
    return html.escape(clipped(text, most), quote=False)


def colour(series: int) -> str:
    return f"var(--series-{series % SERIES})"


def marker(series: int, size: int) -> Json:
    """A shape goes with each colour, so that neither is needed to tell series apart."""
    return {"color": colour(series), "symbol": _SYMBOLS[series % len(_SYMBOLS)], "size": size}


def axis(title: str, **more: Any) -> Json:
    return {
        "title": {"text": title, "standoff": 8},
        "automargin": True,
        "gridcolor": RULE,
        "linecolor": RULE,
        "zeroline": False,
        "ticklabelstandoff": 4,
        **more,
    }


def named_axis(title: str, names: list[str], most_ticks: int, **more: Any) -> Json:
    """Name n stands at n. Unlike Plotly's categories, two that are clipped alike stay apart."""
    places = range(0, len(names), -(-len(names) // most_ticks) or 1)
    ticks = [plain(names[place], 20) for place in places]
    more |= {"showgrid": False, "ticklabeloverflow": "allow"}  # or a long last name is left out
    return axis(title, tickvals=list(places), ticktext=ticks, **more)


def figure(traces: list[Json], x: Json, y: Json, *, legend: bool = False, **more: Any) -> Json:
    layout: Json = {
        "xaxis": x,
        "yaxis": y,
        "showlegend": legend,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "font": {"color": MUTED, "size": 12, "family": "var(--sans)"},
        "paper_bgcolor": SURFACE,
        "plot_bgcolor": SURFACE,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": SURFACE, "bordercolor": MUTED, "font": {"color": INK}},
        "modebar": {"bgcolor": SURFACE, "color": MUTED, "activecolor": INK},
    }
    if x.get("fixedrange"):
        layout["dragmode"] = False  # a finger on the chart then scrolls the page
    return {"data": traces, "layout": layout | more}
