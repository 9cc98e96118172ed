"""`warpsim validate`."""

import importlib.util
import json
from pathlib import Path
from typing import Any

import click

from warpsim.cli import validation_report
from warpsim.cli.local import cache_dir, time_limit_option, workers_option
from warpsim.cli.progress import progress_bar
from warpsim.errors import WarpsimError
from warpsim.job_files import include_option, is_sweep, load_job_file
from warpsim.toolchain import toolkits
from warpsim.validation import nsight, program
from warpsim.validation.comparison import Choices, Comparison
from warpsim.validation.numbers import DecimalMark
from warpsim.validation.predicting import Predictor
from warpsim.validation.table import MICROSECONDS
from warpsim.validation.table_files import read_table

_PLOT_FORMATS = (".png", ".svg", ".pdf")


def _device(_context: click.Context, _option: click.Parameter, value: str | None) -> object:
    return load_job_file(Path(value)) if value and value.lower().endswith(".json") else value


def _plot_file(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """Refuses now what would fail only after the simulations."""
    if path is None:
        return None
    if importlib.util.find_spec("matplotlib") is None:
        raise click.BadParameter("It needs Matplotlib: pip install matplotlib.")
    if path.suffix.lower() not in _PLOT_FORMATS:
        raise click.BadParameter(f"Its name must end in {', '.join(_PLOT_FORMATS)}.")
    if not path.parent.is_dir():
        raise click.BadParameter(f"There is no folder {path.parent}.")
    return path


@click.command()
@click.argument("sweep_file", metavar="SWEEP.json|REPORT.json", type=click.Path(path_type=Path))
@click.argument("table_file", metavar="MEASURED", type=click.Path(path_type=Path))
@click.option(
    "--time", metavar="COLUMN", help="The measured times.  [default: time, time_ms or the like]"
)
@click.option(
    "--unit", type=click.Choice(list(MICROSECONDS)), help="Their unit.  [default: the title's]"
)
@click.option("--decimal", type=click.Choice([".", ","]), help="The table's decimal mark.")
@click.option("--status", metavar="COLUMN", help="Tells which rows failed.  [default: status]")
@click.option("--ok", metavar="STATUS", multiple=True, help="The status of a row that ran.")
@click.option(
    "--where",
    metavar="FILTER",
    multiple=True,
    help="Keep only rows such as gpu=a100, or 'tile >= 2 and cv < 0.05'.",
)
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Draw N timed rows.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Seeds --sample.")
@click.option(
    "--device",
    metavar="NAME|FILE.json",
    callback=_device,
    help="The GPU, in place of the sweep's.",
)
@click.option(
    "--clock",
    "clock_mhz",
    type=click.FloatRange(1, 100_000),
    metavar="MHZ",
    help="The clock at which it was measured.",
)
@click.option("--counters", is_flag=True, help="Also compare columns of Nsight Compute metrics.")
@click.option(
    "--worst", type=click.IntRange(min=0), default=10, metavar="N", help="List the N worst rows."
)
@click.option("--json", "as_json", is_flag=True, help="Print the scores and every row as JSON.")
@click.option(
    "--plot",
    "plot_file",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_plot_file,
    help="Draw predicted against measured time, as PNG, SVG or PDF.",
)
@include_option
@workers_option
@time_limit_option
def validate(
    sweep_file: Path,
    table_file: Path,
    decimal: DecimalMark | None,
    worst: int,
    as_json: bool,
    plot_file: Path | None,
    include_folders: tuple[Path, ...],
    workers: int,
    time_limit_s: float,
    **choices: Any,
) -> None:
    """Compare a sweep's or a program's predictions with measurements, with no server.

    MEASURED is a CSV file or a Kernel Tuner cache, gzipped or not. Its rows are joined with the
    sweep on the columns that are named like parameters.

    For a program, give the report of `warpsim run` and the output of `ncu --csv`.
    """
    sweep = load_job_file(sweep_file, include_folders=include_folders)
    if "launches" in sweep and not (is_sweep(sweep) or program.is_report(sweep)):
        raise click.ClickException(
            f"{sweep_file} is a job or a recording. Give a sweep of it, or its result, as "
            "`warpsim run --report` or `warpsim simulate --json` writes it."
        )
    predictor = Predictor(cache_dir(), workers, time_limit_s)
    try:
        if program.is_report(sweep):
            document = _of_program(sweep, table_file, Choices(**choices))
            render = validation_report.render_program
        else:
            toolkits.configured()
            table = read_table(table_file, choices["time"], decimal)
            comparison = Comparison(sweep, table, Choices(**choices))
            with progress_bar("Simulating", len(comparison.configurations)) as bar:
                document = comparison.run(predictor, bar.update)
            render = validation_report.render
    except WarpsimError as error:
        raise click.ClickException(str(error)) from None
    click.echo(json.dumps(document, indent=2) if as_json else render(document, worst))
    if not document["counts"]["scored"]:
        raise click.ClickException("No row has both a measured and a predicted time.")
    if plot_file is not None:
        _draw(document, f"{table_file.name}, {validation_report.headline(document)}", plot_file)


def _of_program(report: dict[str, Any], profile: Path, choices: Choices) -> dict[str, Any]:
    if choices != Choices(counters=choices.counters):
        raise click.UsageError(
            "A report is compared as it is, so only --counters, --worst, --json and --plot apply. "
            "Give --device and --clock to `warpsim run`."
        )
    return program.compare(report, nsight.read_launches(profile), choices.counters)


def _draw(document: dict[str, Any], title: str, path: Path) -> None:
    from warpsim.validation import plot  # Matplotlib is optional

    try:
        plot.draw(document, title, path)
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}.") from None
