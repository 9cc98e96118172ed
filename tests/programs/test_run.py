"""The command itself: input and output, the summary, and what is computed."""

import json
import os
import pty
import subprocess

import pytest

from tests.programs.running import EXAMPLE
from warpsim.toolchain import wheels


@pytest.fixture(scope="module")
def heat(shell):
    return shell.run(EXAMPLE)


def test_the_example_runs_from_its_source_and_gets_a_summary(heat):
    assert heat.status == 0
    assert "warpsim" not in heat.output
    kernels = heat.report["kernels"]
    assert [one["total_us"] for one in kernels] == sorted(one["total_us"] for one in kernels)[::-1]
    for kernel in kernels:
        assert heat.report["launches"][kernel["first"]]["name"] == kernel["name"]
        assert f"  {kernel['name']} " in heat.errors
    assert "Peak memory" in heat.errors
    assert "To the GPU" in heat.errors
    assert not heat.faults


def test_a_slower_clock_or_an_empty_cache_takes_longer(shell, heat):
    for option in "--clock=500", "--cache=cold":
        slower = shell.run(option, EXAMPLE).report["kernels"][0]["total_us"]
        assert slower > 1.1 * heat.report["kernels"][0]["total_us"]


def test_outputs_that_are_not_computed_are_said_not_to_be_real(shell):
    program = shell.build("products")
    run = shell.run("--compute=none", program, "halves_into_floats")
    assert not run.report["program"]["outputs_are_real"]
    assert "outputs are not real" in run.summary


def test_input_output_and_status_are_the_programs_own(shell):
    run = shell.run("--", "sh", "-c", "cat; exit 3", input="typed")
    assert (run.status, run.output) == (3, "typed")
    assert "did no work" in run.summary


def test_a_changed_header_is_built_again(shell):
    (shell.folder / "answer.cu").write_text('#include "answer.h"\nint main() { return kAnswer; }')
    for answer in 4, 42:
        (shell.folder / "answer.h").write_text(f"constexpr int kAnswer = {answer};")
        assert shell.run("answer.cu").status == answer


def test_only_a_terminal_shows_progress(shell, heat):
    ours, theirs = pty.openpty()
    command = [shell.command, "run", shell.build("faults"), "endless"]
    with subprocess.Popen(command, stderr=theirs, **shell.options) as run:
        os.close(theirs)
        shown = b""
        while b"launch 2, spin" not in shown:
            shown += os.read(ours, 4096)
        run.terminate()
    os.close(ours)
    assert "\r" not in heat.errors


def test_a_program_that_has_become_slower_fails_against_its_baseline(shell, heat):
    (shell.folder / "base.json").write_text(json.dumps(heat.report))
    gate = "--baseline=base.json", "--per-kernel", "--markdown=comment.md"
    assert shell.run(*gate, EXAMPLE).status == 0
    assert shell.run(*gate, "--cache=cold", EXAMPLE).status == 3
    assert "relax" in (shell.folder / "comment.md").read_text()


def test_an_option_after_the_source_is_said_to_go_to_the_program(shell, heat):
    assert "--device goes to the program" in shell.run(EXAMPLE, "--device=l4").errors
    assert "goes to the program" not in heat.errors


def test_products_that_would_pass_the_budget_are_not_begun(shell):
    """Counted as plain instructions they would fit, and be given up only after a minute."""
    (shell.folder / "products.cu").write_text("""
        #include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void multiply(const half* in, float* out, int count) {
            fragment<matrix_a, 16, 16, 16, half, row_major> a;
            fragment<matrix_b, 16, 16, 16, half, col_major> b;
            fragment<accumulator, 16, 16, 16, float> sums;
            load_matrix_sync(a, in, 16), load_matrix_sync(b, in, 16), fill_fragment(sums, 0);
            for (int n = 0; n < count; ++n) mma_sync(sums, a, b, sums);
            store_matrix_sync(out, sums, 16, mem_row_major);
        }
        int main() {
            void* both;
            cudaMalloc(&both, 2048);
            multiply<<<2000, 32>>>((half*)both, (float*)both + 256, 10000);
            return cudaDeviceSynchronize();
        }
    """)
    assert "launches were not computed, past the budget" in shell.run("products.cu").summary


@pytest.mark.skipif(not wheels.cutlass_folders(), reason="needs the extra `cutlass`")
def test_the_headers_of_cutlass_are_found(shell):
    (shell.folder / "sizes.cu").write_text("""
        #include <cutlass/half.h>
        #include <cutlass/util/exceptions.h>
        int main() { return sizeof(cutlass::half_t); }
    """)
    assert shell.run("sizes.cu").status == 2
