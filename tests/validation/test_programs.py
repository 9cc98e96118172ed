"""`warpsim validate` on a program's report and Nsight Compute's CSV."""

import csv
import json

import pytest
from click.testing import CliRunner

import warpsim
from warpsim.cli.validate import validate

SOURCE = """namespace app { template <int N> __global__ void scale(float* x) {
  for (int k = 0; k < N; ++k) x[(k * gridDim.x + blockIdx.x) * 256 + threadIdx.x] *= 2; } }"""
NAMES = [f"void app::scale<(int){n}>(float *)" for n in (1, 8)]
FRONT = ["ID", "Process ID", "Kernel Name", "Block Size", "Grid Size"]


@pytest.fixture(scope="module")
def report():
    launches = [
        {"kernel": {"source": SOURCE, "name": f"app::scale<{n}>"}, "grid": 4096, "block": 256}
        | {"args": [{"type": "float32", "count": 1 << 23}]}
        for n in (1, 8, 8)
    ]
    device = {"base": "rtx-a4000", "clock_mhz": 1500}
    return warpsim.simulate({"device": device, "launches": launches})


@pytest.fixture
def run(report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "report.json").write_text(json.dumps(report))

    def run(rows, *options):
        with (tmp_path / "ncu.csv").open("w", newline="") as file:
            file.write("==PROF== Connected to process 7 (/app)\nThe program's own output, 1, 2\n")
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
        arguments = ["report.json", "ncu.csv", *options]
        return CliRunner().invoke(validate, arguments, catch_exceptions=False)

    return run


def front(number, grid=4096):
    return [number, 7, NAMES[min(number, 1)], "(256, 1, 1)", f"({grid}, 1, 1)"]


def spans_us(report):
    return [one["end_us"] - one["start_us"] for one in report["launches"]]


def details(times_us, *more):
    rows = [[*FRONT, "Section Name", "Metric Name", "Metric Unit", "Metric Value"]]
    for number, time_us in enumerate(times_us):
        figures = [("Duration", "ns", f"{time_us * 1000:,.0f}"), *more]
        rows += [[*front(number), "Speed Of Light", *figure] for figure in figures]
    return rows


def test_kernels_are_scored_by_their_totals(report, run):
    first, second, third = spans_us(report)
    found = json.loads(run(details([first * 4, second, third]), "--json").stdout)
    assert [row["error"] for row in found["rows"]] == pytest.approx([-0.75, 0], abs=1e-3)
    assert [row["parameters"]["calls"] for row in found["rows"]] == [1, 2]
    assert found["intervals"]["hold"] == 0.5


def test_a_profile_of_some_launches_is_compared_on_the_first(report, run):
    found = json.loads(run(details(spans_us(report)[:2]), "--json").stdout)
    assert found["error"] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("mark", "metric"), [(".", "dram__bytes_read.sum"), (",", "dram__bytes_op_read.sum")]
)
def test_the_raw_page_is_read_in_its_units(report, run, mark, metric):
    rows = [[*FRONT, "gpu__time_duration.sum", metric], [""] * 5 + ["ms", "Mbyte"]]
    for number, (launch, time_us) in enumerate(
        zip(report["launches"], spans_us(report), strict=True)
    ):
        figures = time_us / 1000, launch["counters"]["dram_read_bytes"] / 1e6
        rows.append([*front(number), *(f"{one:.6f}".replace(".", mark) for one in figures)])
    found = json.loads(run(rows, "--json", "--counters").stdout)
    assert found["error"] == pytest.approx(0, abs=1e-3)
    assert found["counters"][metric]["error"] == pytest.approx(0, abs=1e-3)


def test_another_clock_and_unmatched_kernels_are_named(report, run):
    text = run(details(spans_us(report)[:1], ("SM Frequency", "cycle/usecond", "735.02"))).stdout
    assert "`--clock 735`" in text
    assert "Only here     app::scale<8>" in text


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (details([1]), ["--clock=900"], "Give --device and --clock to `warpsim run`"),
        ([details([])[0], [*front(0), "", "Waves", "", "3"]], [], "has no durations"),
        ([details([])[0], [*front(0), "", "Duration", "", "3"]], [], "has no unit"),
        ([details([])[0], [*front(0, 64), "", "Duration", "us", "3"]], [], "name, grid and block"),
    ],
)
def test_what_cannot_be_compared_is_refused(run, rows, options, message):
    outcome = run(rows, *options)
    assert outcome.exit_code
    assert message in outcome.stderr


def test_a_recording_is_refused_with_what_to_give_instead(tmp_path):
    (recording := tmp_path / "app.json").write_text(json.dumps({"device": "l4", "launches": []}))
    outcome = CliRunner().invoke(validate, [str(recording), str(tmp_path / "measured.csv")])
    assert outcome.exit_code
    assert "`warpsim run --report`" in outcome.stderr
