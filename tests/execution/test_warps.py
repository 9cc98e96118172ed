from functools import reduce
from operator import and_, or_, xor

import numpy as np

from tests.execution.harness import DEVICES, NUMBERS, PLAIN, checked, program, rows_of, zeros

LANES = range(32)
X = NUMBERS[:32]


def mask(lanes):
    return int(np.uint32(sum(1 << lane for lane in lanes)).view(np.int32))


def group_of(t):
    return range(t & 24, (t & 24) + 8)


def test_shuffles(kernels):
    expected = []
    for width in (32, 8, 2):
        expected += [
            [X[t - t % width + NUMBERS[t + 32] % width] for t in LANES],
            [X[t - 3 if t % width >= 3 else t] for t in LANES],
            [X[t + 1 if t % width + 1 < width else t] for t in LANES],
            [X[t ^ 1] for t in LANES],
        ]
    expected += [[X[t ^ 16] for t in LANES], [NUMBERS[X[5]]] * 32]
    assert rows_of(kernels["shuffles"], 14) == expected


def test_a_lane_that_is_absent_has_loaded_nothing_of_another_warp(kernels):
    expected = [X[t ^ 16] for t in LANES] + [0] * 16
    assert rows_of(kernels["absent_lanes"], 1, block=48) == [expected]


def test_votes_matches_and_lane_masks(kernels):
    assert rows_of(kernels["votes"], 13) == [
        [mask(t for t in LANES if X[t] % 2)] * 32,
        *([outcome] * 32 for outcome in (1, 2, 2)),
        *([mask(u for u in LANES if (X[u] - X[t]) % n == 0) for t in LANES] for n in (4, 3)),
        *([outcome] * 32 for outcome in (-1 + 2, 0)),
        [mask(range(t)) for t in LANES],
        [mask(range(t + 1)) for t in LANES],
        [mask([t]) for t in LANES],
        [mask(range(t, 32)) for t in LANES],
        [mask(range(t + 1, 32)) for t in LANES],
    ]


def test_groups_with_their_own_masks(kernels):
    def sent(t):
        return NUMBERS[t + 32] if X[t] % 2 else t

    voters = [t for t in LANES if (X[t] < 99 if t % 3 else t < 9)]
    assert rows_of(kernels["partial_masks"], 7) == [
        [mask(u for u in group_of(t) if X[u] % 2) for t in LANES],
        [X[t ^ 4] for t in LANES],
        [int(9 in group_of(t)) for t in LANES],
        [X[t ^ 1] + 1 if t % 2 else 2 * NUMBERS[X[t ^ 1]] for t in LANES],
        [sum(X[t ^ bits] for bits in range(1 << t // 8)) for t in LANES],
        [sent(t ^ 1) + NUMBERS[t + 1] if X[t] % 2 else 3 * sent(t ^ 1) for t in LANES],
        [NUMBERS[len(voters)] if t % 3 else mask(voters) for t in LANES],
    ]


def test_reductions():
    x = [number - 100 for number in X]
    whole = [sum(x), min(x), max(x), *(end(x, key=lambda n: n % 2**32) for end in (min, max))]
    whole += [reduce(and_, x) | 0x55, reduce(or_, x) & 0x55, reduce(xor, x)]
    expected = [[one] * 32 for one in whole] + [[sum(x[u] for u in group_of(t)) for t in LANES]]
    for sm in DEVICES.keys() - {75}:
        assert rows_of(program(sm, *PLAIN)["reductions"], 9) == expected


def test_positions_in_three_dimensions(kernels):
    shape = {"grid": [2, 3, 2], "block": [5, 3, 4], "dynamic_shared_bytes": 48}
    stored = checked(kernels["positions"], [zeros(12 * 60 * 4)], **shape).stored().reshape(-1, 4)
    assert stored.tolist() == [[t, b, t % 32, 2 + 48] for b in range(12) for t in range(60)]
