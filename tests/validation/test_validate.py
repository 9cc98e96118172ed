"""`warpsim validate`. Most kernels here take a declared time, so that each score is known."""

import json

import pytest
from click.testing import CliRunner

from warpsim.cli.simulate import simulate
from warpsim.cli.validate import validate
from warpsim.validation import scores

DEVICE = {"base": "rtx-a4000", "launch_overhead_us": 0}
KERNEL = {"registers": 16, "block_time_us": "100 * work"}
JOB = {"device": DEVICE, "launches": [{"kernel": KERNEL, "grid": 1, "block": "threads"}]}
SWEEP = {
    "job": JOB,
    "parameters": {"work": [1, 2, 3, 4], "threads": [32, 64, 2048]},
    "restrictions": ["work * threads != 256"],
}
TABLE = """work,threads,time_us,status
1,32,125,ok
2,32,100,ok
3,32,300,ok
4,32,,ok
4,64,400,ok
5,32,500,ok
1,2048,,failed
2,2048,50,ok
1,64,,failed
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)

    def run(sweep, table, *options):
        (tmp_path / "sweep.json").write_text(json.dumps(sweep))
        (tmp_path / "table").write_text(table)
        arguments = ["sweep.json", "table", "--workers=1", *options]
        return CliRunner().invoke(validate, arguments, catch_exceptions=False)

    return run


@pytest.fixture
def document(run):
    def document(*arguments):
        outcome = run(*arguments, "--json")
        assert outcome.exit_code == 0, outcome.stderr
        return json.loads(outcome.stdout)

    return document


def test_every_row_is_scored_or_accounted_for(document):
    found = document(SWEEP, TABLE)
    counts = {"table": 9, "no_time": 1, "not_in_sweep": 2, "compared": 6, "scored": 3}
    assert {name: count for name, count in found["counts"].items() if count} == counts
    assert found["error"] == pytest.approx((0.2 + 1 + 0) / 3, abs=0.01)
    assert found["rank"] == pytest.approx(0.5)
    failures = {"agreement": 4 / 6, "both": 1, "only_measured": 1, "only_predicted": 1}
    assert found["failures"] == failures


def test_the_report_and_the_plot(run, tmp_path):
    pytest.importorskip("matplotlib")
    outcome = run(SWEEP, TABLE, "--worst=1", "--plot=plot.svg")
    assert "6 of 9 compared; 1 with no time; 2 not in the sweep" in outcome.stdout
    assert "work=2 threads=32" in outcome.stdout
    assert "work=1 threads=32" not in outcome.stdout
    assert "fail here\n  line 9: work=2 threads=2048\n    invalid_launch" in outcome.stdout
    assert "run here\n  line 10 (failed): work=1 threads=64" in outcome.stdout
    assert "6/6" in outcome.stderr
    assert "3 rows: error 40." in (tmp_path / "plot.svg").read_text()


def test_processes_give_the_same_answer_as_one(document):
    assert document(SWEEP, TABLE, "--workers=2") == document(SWEEP, TABLE)


def test_a_sample_is_seeded_and_counts_timed_rows(document):
    table = "work,threads,time_us\n" + "".join(
        f"{n},32,{n}\n{n},2048,failed\n" for n in range(1, 40)
    )
    first, again, other = (
        document({"job": JOB}, table, "--sample=5", f"--seed={seed}") for seed in (1, 1, 2)
    )
    assert first == again
    assert first["rows"] != other["rows"]
    assert first["counts"]["scored"] == other["counts"]["scored"] == 5
    assert first["failures"]["both"] + other["failures"]["both"] > 0


def test_the_device_and_its_clock_can_be_replaced(run, document, tmp_path):
    sweep = SWEEP | {"devices": ["l4", "a40"]}
    assert "Choose it with --device" in run(sweep, TABLE).stderr
    (tmp_path / "gpu.json").write_text('{"base": "a10"}')
    for device in ("a10", "gpu.json"):
        (setting,) = document(sweep, TABLE, "--device", device, "--clock=999")["simulated_on"]
        assert (setting["device"], setting["clock_mhz"]) == ("a10", 999)


def test_variants_are_joined_and_take_columns_too(document):
    slow = JOB | {"repeat": 3}
    variants = [{"parameters": {"kind": k}, "job": j} for k, j in (("fast", JOB), ("slow", slow))]
    table = "kind,work,threads,time_us\nSlow,1,32,300\nfast,2,32,200\nother,1,32,1\n"
    found = document({"variants": variants}, table)
    assert [row["parameters"]["kind"] for row in found["rows"]] == ["slow", "fast"]
    assert found["error"] < 0.05


def test_a_sweeps_own_csv_comes_back_in(document, tmp_path):
    parameters = {"work": [1], "threads": [32, 2048], "flag": ["-O3", "16,16"], "status": [1, 2]}
    sweep = {"job": JOB, "parameters": parameters}
    (tmp_path / "own.json").write_text(json.dumps(sweep))
    CliRunner().invoke(
        simulate, ["own.json", "--csv=own.csv", "--workers=1"], catch_exceptions=False
    )
    table = (tmp_path / "own.csv").read_text()
    assert "'-O3" in table
    found = document(sweep, table)
    assert (found["counts"]["scored"], found["error"], found["failures"]["both"]) == (4, 0, 4)
    assert found["counts"]["repeats"] == 0


def test_a_kernel_tuner_failure_with_no_time_counts_against_the_agreement(document):
    entries = [{"threads": 32, "time": 0.1}, {"threads": 64, "__error__": "RuntimeFailedConfig"}]
    cache = {str(one["threads"]): one | {"work": 1} for one in entries}
    table = json.dumps({"tune_params_keys": ["work", "threads"], "cache": cache})
    assert document(SWEEP, table)["failures"]["agreement"] == 0.5


def test_repeats_point_at_the_column_that_parts_them(run):
    table = "gpu,work,threads,time_us\nold,1,32,200\nnew,1,32,100\n"
    assert "They differ in gpu." in run(SWEEP, table).stdout
    assert "Repeats" not in run(SWEEP, table, "--where=gpu=new").stdout


def test_columns_name_a_kernel_and_define_its_macros_and_counters_are_compared(document):
    source = """__global__ void copy(float* x, int grid_x) {
      static_assert(LOADS < 3);
      for (int i = 0; i < LOADS; i++) x[threadIdx.x] += ((volatile float*)x)[32 + i];
    }"""
    launch = {"kernel": {"source": source, "name": "${kernel}"}, "grid": "grid_x", "block": 32}
    sweep = {"job": {"device": "rtx-a4000", "launches": [launch]}, "define": ["LOADS"]}
    metric = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"
    table = f"kernel,grid_x,LOADS,time_us,{metric}\n"
    table += "copy,10,1,5,10\ncopy,10,3,failed,\npaste,10,1,5,10\n"
    found = document(sweep, table, "--counters")
    assert found["rows"][0]["counters"] == {metric: {"measured": 10, "predicted": 20}}
    assert found["counters"][metric]["median_error"] == 1
    assert [row["cause"]["code"] for row in found["rows"][1:]] == ["compile_error", "invalid_spec"]
    assert (found["failures"]["agreement"], found["counts"]["unanswered"]) == (1, 1)


@pytest.mark.parametrize(
    ("sweep", "table", "options", "message"),
    [
        (SWEEP, "works,threads,time_us\n1,32,1", [], "no column for the parameter 'work'"),
        ({"job": JOB}, "works,threads,time_us\n1,32,1", [], "nearest known name is 'works'"),
        (SWEEP, "work,threads,time_us\n9,32,1", [], "line 2, has work = 9, threads = 32"),
        (SWEEP, TABLE, ["--device=rtx-a400"], "Unknown device"),
        (SWEEP, TABLE, ["--device=sm_86"], "No row has both"),
        (SWEEP, TABLE, ["--counters"], "no column has one of these titles"),
        (JOB, TABLE, [], "is a job or a recording. Give a sweep of it"),
    ],
)
def test_a_refusal_names_the_cause(run, sweep, table, options, message):
    outcome = run(sweep, table, *options)
    assert outcome.exit_code == 1
    assert message in outcome.stderr


def test_tied_ranks_share_their_mean():
    assert scores.rank([1, 1, 2, 3], [1, 2, 3, 4]) == pytest.approx(0.9**0.5)
    assert scores.rank([1, 1], [1, 2]) is None


def test_top_10_loss_sees_only_ten_rows_and_gets_no_luck_from_ties():
    measured = [*range(15, 25), 10]
    assert scores.top_10_loss(range(11), measured) == 0.5
    assert scores.top_10_loss([1] * 11, measured[::-1]) == 0.5
    assert scores.top_10_loss([*range(10), 0], measured) == 0
