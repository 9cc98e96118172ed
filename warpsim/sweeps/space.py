"""The configurations of a sweep, each known by a number: its point in the space."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from warpsim.sweeps.expressions import Parameters, Value


class Product:
    """Every combination of the values. The last parameter changes fastest."""

    def __init__(self, values: Mapping[str, Sequence[Value]]) -> None:
        self.values = values
        self.names = list(values)
        self.size = math.prod(map(len, values.values()))
        self._axes, stride = [], self.size
        for name, choices in values.items():
            stride //= len(choices)
            self._axes.append((name, choices, stride, len(choices)))

    def at(self, point: int) -> Parameters:
        return {name: of[point // stride % count] for name, of, stride, count in self._axes}


class Listed:
    def __init__(self, configurations: Sequence[Parameters]) -> None:
        self._configurations = configurations
        self.names = list(dict.fromkeys(name for each in configurations for name in each))
        self.size = len(configurations)

    @cached_property
    def values(self) -> Mapping[str, Sequence[Value]]:
        """The values that each parameter takes, in the order in which they first appear."""
        return {
            name: list(dict.fromkeys(each[name] for each in self._configurations if name in each))
            for name in self.names
        }

    def column(self, name: str) -> list[Value | None]:
        """One parameter's value at each point, or None where it has none."""
        return [each.get(name) for each in self._configurations]

    def at(self, point: int) -> Parameters:
        given = self._configurations[point]
        return {name: given[name] for name in self.names if name in given}


Space = Product | Listed
