"""What decides a program's next work is computed, though other launches are not."""

import pytest


def codes(run):
    return {one["code"] for one in run.report["program"]["assumptions"]}


@pytest.mark.parametrize("compute", ["auto", "none"])
@pytest.mark.parametrize("case", ["a_counter_ends_a_loop", "a_flag_in_managed_memory"])
def test_a_small_value_is_computed(shell, case, compute):
    run = shell.run(f"--compute={compute}", shell.build("steering"), case)
    assert run.cases == {case: "ok"}
    assert "condition_not_computed" not in codes(run)


def test_a_condition_that_is_out_of_reach_is_said_to_be_a_guess(shell):
    run = shell.run(shell.build("steering"), "a_result_ends_a_loop")
    assert "condition_not_computed" in codes(run)
    assert "launches may be missing" in run.summary


def test_a_wrong_handle_is_named(shell):
    run = shell.run(shell.build("steering"), "a_handle_of_no_graph")
    assert run.cases == {"a_handle_of_no_graph": "ok"}
    assert "count_down gives cudaGraphSetConditional a handle that no graph has" in run.summary
