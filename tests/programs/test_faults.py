"""The checks of Compute Sanitizer."""

from functools import partial

import pytest

from tests.programs.running import place

at = partial(place, "faults.cu")


@pytest.fixture
def run(shell):
    return lambda case, *options: shell.run(*options, shell.build("faults"), case)


@pytest.mark.parametrize(
    ("case", "code", "lines", "words"),
    [
        ("overrun", "out_of_bounds", ["fill", "allocated"], "byte 400 of parameter 1"),
        ("null_pointer", "out_of_bounds", ["fill"], "by way of a null pointer"),
        ("use_after_free", "out_of_bounds", ["fill", "freed"], "after it was freed"),
        ("use_after_a_graph", "out_of_bounds", ["fill", "freed by a node"], "after it was freed"),
        ("use_before_a_graph", "out_of_bounds", ["fill", "allocated by a node"], "at each launch"),
        ("failed_assert", "trap", ["asserts"], "Assertion `values[threadIdx.x] == 1` failed"),
        ("race", "shared_race", ["race writes", "race reads"], "__syncthreads()"),
        ("uninitialized", "uninitialized_shared", ["unwritten"], "byte 132 of shared memory"),
        ("divergent_barrier", "barrier_divergence", ["some lanes"], "skips it"),
        ("deadlock", "warp_deadlock", ["third"], "for thread 1, which waits at"),
    ],
)
def test_a_fault_is_named_once_with_its_lines(run, case, code, lines, words):
    found = run(case, "--error-exitcode=7")
    assert found.cases == {case: "ok"}
    assert [one[0] for one in found.faults] == [code]
    assert found.status == 7
    for text in (*map(at, lines), words):
        assert text in found.summary


def test_a_fault_in_a_function_of_a_header_names_that_file(run):
    (fault,) = run("overrun_in_a_header").faults
    assert fault == ("out_of_bounds", "fill_by_helper", place("helpers.h", "helper"))


def test_a_fault_in_a_functor_names_its_line_and_not_the_librarys(shell):
    (shell.folder / "functor.cu").write_text("""#include <thrust/device_vector.h>
        struct Fetch {
            const int* table;
            __device__ int operator()(int n) const { return table[n + 4]; }
        };
        int main() {
            thrust::device_vector<int> table(4), out(4);
            thrust::transform(out.begin(), out.end(), out.begin(), Fetch{table.data().get()});
        }
    """)
    assert " at functor.cu:4 " in shell.run("functor.cu").summary


def test_a_node_that_sets_freed_memory_is_named(run):
    found = run("memset_after_free")
    assert found.cases == {"memset_after_free": "ok"}
    assert f"freed at {at('freed under a graph')}" in found.summary


def test_without_an_exit_code_for_faults_the_status_is_the_programs(run):
    assert run("race").status == 0


def test_all_blocks_are_checked_only_when_asked(run):
    assert not run("race_in_one_block").faults
    assert "In block 123" in run("race_in_one_block", "--check=all").summary
    assert not run("race", "--check=none").faults
