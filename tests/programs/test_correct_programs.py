"""Programs that check their own results against the host, and that must get no fault."""

import json
import re

import pytest

from tests.programs.running import DEVICES, SOURCES


def passes(shell, name, sm=90, *flags, options=()):
    program = shell.build(name, sm, *flags)
    run = shell.run("--device", DEVICES[sm], "--check=all", "--error-exitcode=9", *options, program)
    assert set(run.cases.values()) == {"ok"}
    assert (run.status, run.faults) == (0, [])
    assert run.report["program"]["outputs_are_real"]
    return run


def all_cases(name):
    return set(re.findall(r"^CASE\((\w+)\)", (SOURCES / f"{name}.cu").read_text(), re.M))


def test_memory_and_errors(shell):
    run = passes(shell, "memory")
    assert set(run.cases) == all_cases("memory")
    (call,) = run.report["program"]["unsupported_calls"]
    assert run.errors.count(f"{call} is not simulated") == 1
    assert any(not launch["valid"] for launch in run.report["launches"])
    assert "Refused: " in run.errors


def test_streams_clocks_and_ranges(shell):
    run = passes(shell, "streams", options=["--trace=trace.json"])
    assert set(run.cases) == all_cases("streams")
    events = json.loads((shell.folder / "trace.json").read_text())["traceEvents"]
    ranges = {one["name"] for one in events if one.get("cat") == "nvtx"}
    assert ranges >= set(run.report["program"]["ranges"]) != set()


def test_graphs(shell):
    run = passes(shell, "graphs")
    assert set(run.cases) == all_cases("graphs")
    assert "conditional_node" in {one["code"] for one in run.report["program"]["assumptions"]}


def test_the_driver(shell):
    for kind, sm in ("ptx", 75), ("cubin", 90), ("fatbin", 90):
        shell.nvcc(SOURCES / "scale.cu", f"-{kind}", f"-arch=sm_{sm}", "-o", f"scale.{kind}")
    assert set(passes(shell, "driver").cases) == all_cases("driver")


@pytest.mark.parametrize("sm", [75, 80, 89, 90, 120])
def test_tensor_core_products(shell, sm):
    found = set(passes(shell, "products", sm).cases)
    assert (found == all_cases("products")) == (sm == 90)


@pytest.mark.parametrize("sm", [80, 90, 100])
def test_grids_clusters_and_bulk_copies(shell, sm):
    found = set(passes(shell, "cooperation", sm).cases)
    assert (found == all_cases("cooperation")) == (sm >= 90)


@pytest.mark.parametrize("sm", [75, 90, 120])
def test_textures_and_surfaces(shell, sm):
    assert set(passes(shell, "textures", sm).cases) == all_cases("textures")


@pytest.mark.parametrize(("sm", "is_separate"), [(80, True), (90, True), (120, False)])
def test_printf_the_heap_and_calls(shell, sm, is_separate):
    flags = ["-rdc=true", SOURCES / "elsewhere.cu"] if is_separate else []
    run = passes(shell, "device_calls", sm, *flags)
    assert ("separately_compiled_code" in run.cases) == is_separate
    assert ("call_elsewhere" in {one["name"] for one in run.report["kernels"]}) == is_separate
    said = "".join(f"hi 0{thread} 1.50 {1 << 40} x%\n" for thread in range(2))
    assert f"before\n{said}after\n" in run.output


def test_cub_thrust_and_cooperative_groups(shell):
    assert set(passes(shell, "libraries").cases) == all_cases("libraries")


@pytest.mark.parametrize("sm", [75, 90])
def test_cublas(shell, sm):
    run = passes(shell, "blas", sm, "-lcublas", "-lcublasLt")
    assert set(run.cases) == all_cases("blas")
    assert run.report["program"]["unsupported_calls"] == ["cublasZtrsm_v2"]
    names = {one["name"] for one in run.report["kernels"]}
    assert "warpsim_sgemm_split_k" in names
    assert any("tf32gemm" in one for one in names) == (sm >= 80)
    for launch in run.report["launches"]:
        assert "library_kernel" in {note["code"] for note in launch["assumptions"]}


def test_a_program_may_run_the_compiler_whose_malloc_reads_the_clock(shell):
    run = shell.run("--", shell.command, "nvcc", "-ptx", SOURCES / "scale.cu", "-o", "inner.ptx")
    assert run.status == 0
    assert ".entry scale" in (shell.folder / "inner.ptx").read_text()
