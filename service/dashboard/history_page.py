"""/jobs: the history, and kernels' times across a label."""

from collections import Counter

from flask import Blueprint, render_template, request, url_for
from marshmallow import ValidationError

from service.api.context import services
from service.api.problems import ProblemError
from service.api.schemas import ListQuery
from service.dashboard import words
from service.dashboard.figures import SERIES, Chart, axis, colour, figure, marker, named_axis, plain
from service.dashboard.trend import JOBS_READ, Trend, series_name, trend_of
from service.store.documents import Json
from service.store.history import History
from service.store.tables import UNFINISHED, Status

blueprint = Blueprint("history", __name__)


@blueprint.get("/jobs")
def jobs() -> str:
    query = list_query()
    page = services().jobs.page(query["limit"], query["status"], query["label"], query["before"])
    history = History(services().engine, query["label"])
    is_charted = query["status"] in (None, Status.SUCCEEDED) and "compare" not in request.args
    recent = history.page(JOBS_READ).items if is_charted else []
    keys = [key for key, _ in Counter(k for row in recent for k in row["labels"]).most_common(50)]
    across = request.args.get("across", "commit" if "commit" in keys else "")
    kernel = request.args.get("kernel", "")
    trend = trend_of([row for row in recent if kernel in ("", row["kernel"])], across)
    return render_template(
        "history.html",
        query=query,
        statuses=list(Status),
        page=page,
        rows={row["seq"]: row for row in history.rows_of(page.items)},
        is_live=any(job["status"] in UNFINISHED for job in page.items),
        label_keys=keys,
        across=across,
        kernels=sorted({row["kernel"] for row in recent if row["kernel"]}),
        kernel=kernel,
        chart=_chart(trend, across) if len(trend.steps) > 1 else None,
    )


def list_query() -> Json:
    """The filters of a list's page. A form sends the empty ones too."""
    given: Json = {name: text for name in ("status", "cursor") if (text := request.args.get(name))}
    given["label"] = [text for text in request.args.getlist("label") if text.strip()]
    try:
        query: Json = {"status": None, **ListQuery().load(given)}
    except ValidationError as error:
        name, messages = next(iter(error.messages_dict.items()))
        message = messages[0] if isinstance(messages, list) else "Must be key:value."
        raise ProblemError(422, f"{name}: {message}") from None
    return query | {"before": int(query["cursor"]) if "cursor" in query else None}


def _chart(trend: Trend, across: str) -> Chart:
    shown = list(trend.series.items())[:SERIES]
    longest_us = max(row["time_us"] for _, by_step in shown for row in by_step.values())
    unit, unit_us = words.time_unit(longest_us)
    traces = [
        {
            "name": plain(series_name(kernel and words.clipped(kernel, 24), device)),
            "x": list(by_step),
            "y": [row["time_us"] / unit_us for row in by_step.values()],
            "text": [
                f"{plain(trend.steps[step])}: {words.duration(row['time_us'])}"
                for step, row in by_step.items()
            ],
            "customdata": [url_for("pages.job.show", job_id=r["job_id"]) for r in by_step.values()],
            "mode": "lines+markers",
            "marker": marker(series, 8),
            "line": {"color": colour(series), "width": 2},
            "hoverinfo": "text",
            "cliponaxis": False,
        }
        for series, ((kernel, device), by_step) in enumerate(shown)
    ]
    x = named_axis(plain(across) or "Submitted (UTC)", trend.steps, 10, fixedrange=True)
    y = axis(f"Time ({unit})", rangemode="tozero", fixedrange=True)
    note = "Click a point to open its job."
    if len(trend.series) > SERIES:
        note += f" The {SERIES} newest of {len(trend.series)} kernels and GPUs are shown."
    return Chart(figure(traces, x, y, legend=True), "Predicted time, the oldest first.", note)
