"""A kernel between compiling and disassembling, and its form as JSON, for pipes and the cache."""

import base64
import dataclasses
import json
from collections.abc import Iterable
from typing import Any

from warpsim.toolchain.compiled import (
    CompiledKernel,
    ConstantSymbol,
    GlobalVariable,
    Parameter,
    Relocation,
)

Note = tuple[str, str]


@dataclasses.dataclass(frozen=True, slots=True)
class MachineCode:
    kernel: CompiledKernel  # with no instructions yet
    code: bytes
    lines: tuple[int | None, ...]  # one for each instruction
    operands: dict[int, str]  # by instruction: what the loader puts in its last immediate's place

    def with_notes(self, notes: Iterable[Note]) -> "MachineCode":
        kernel = dataclasses.replace(self.kernel, notes=(*notes, *self.kernel.notes))
        return dataclasses.replace(self, kernel=kernel)

    def encode(self) -> bytes:
        return json.dumps(self, default=_to_json).encode()

    @staticmethod
    def decode(data: bytes) -> "MachineCode":
        fields = json.loads(data)
        return MachineCode(
            _kernel_from_json(fields["kernel"]),
            base64.b64decode(fields["code"]),
            tuple(fields["lines"]),
            {int(index): text for index, text in fields["operands"].items()},
        )


def _to_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _kernel_from_json(fields: dict[str, Any]) -> CompiledKernel:
    banks = fields["constant_banks"].items()
    typed: dict[str, Any] = {
        "required_block": fields["required_block"] and tuple(fields["required_block"]),
        "required_cluster": fields["required_cluster"] and tuple(fields["required_cluster"]),
        "parameters": tuple(Parameter(**item) for item in fields["parameters"]),
        "instructions": (),
        "constant_banks": {int(bank): base64.b64decode(data) for bank, data in banks},
        "constant_symbols": tuple(ConstantSymbol(**item) for item in fields["constant_symbols"]),
        "global_variables": tuple(map(_variable_from_json, fields["global_variables"])),
        "relocations": tuple(Relocation(**item) for item in fields["relocations"]),
        "notes": tuple(map(tuple, fields["notes"])),
        "places": tuple(map(tuple, fields["places"])),
        "function_entries": tuple(fields["function_entries"]),
        "externals": tuple(fields["externals"]),
    }
    return CompiledKernel(**fields | typed)


def _variable_from_json(fields: dict[str, Any]) -> GlobalVariable:
    initializer = fields["initializer"] and base64.b64decode(fields["initializer"])
    pointers = tuple(map(tuple, fields["pointers"]))
    return GlobalVariable(fields["name"], fields["size_bytes"], initializer, pointers)


@dataclasses.dataclass(frozen=True, slots=True)
class SeveralKernels:
    machines: list[MachineCode | None]

    def encode(self) -> bytes:
        """A line for each, which is empty for None."""
        return b"\n".join(one.encode() if one else b"" for one in self.machines)


@dataclasses.dataclass(frozen=True, slots=True)
class Loadable:
    """What a driver needs to run a kernel."""

    symbol: str
    cubin: bytes

    def encode(self) -> bytes:
        return self.symbol.encode() + b"\n" + self.cubin

    @classmethod
    def decode(cls, data: bytes) -> "Loadable":
        symbol, _, cubin = data.partition(b"\n")
        return cls(symbol.decode(), cubin)
