"""Loaded code: a module's variables, and its kernels, each lowered once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from warpsim.core import _native
from warpsim.core._native import Contents, Op, Space
from warpsim.core.tables import BankRead, Machine, Program
from warpsim.gpu.memory import AddressSpace, Pointer
from warpsim.kernels.contents import repeated_contents
from warpsim.kernels.flow import Flow
from warpsim.kernels.pointers import LOADED, GlobalAccess, global_accesses, needs_loaded_values
from warpsim.kernels.sass import lower_sass
from warpsim.kernels.sass.control import HEAP_FUNCTIONS, driver_address
from warpsim.kernels.signature import POINTER_BYTES, pointer_bytes
from warpsim.kernels.slicing import Values
from warpsim.toolchain.compiled import CompiledKernel, GlobalVariable

HEAP_SYMBOL = "malloc"  # stands for the device heap among a recorded module's variables


@dataclass(frozen=True, eq=False)
class Code:
    """A lowered kernel. A declared one has no `flow`, and moves no values."""

    program: Program
    flow: Flow | None = None
    unknown_opcodes: frozenset[int] = frozenset()  # positions in the program

    @cached_property
    def native(self) -> _native.Program:
        return _native.Program(self.program)

    @cached_property
    def needs_loaded_values(self) -> bool:
        return self.flow is not None and needs_loaded_values(self.flow)

    @cached_property
    def placed_accesses(self) -> list[tuple[int | None, GlobalAccess]]:
        return global_accesses(self.flow, self.program) if self.flow else []

    @cached_property
    def accesses(self) -> set[GlobalAccess]:
        return {access for _, access in self.placed_accesses}

    @cached_property
    def uncomputed(self) -> frozenset[int]:
        """The positions of the instructions whose results are not known."""
        return self.unknown_opcodes | {at for at, _ in self.program.find(Op.UNKNOWN)}

    @cached_property
    def uses_shared_memory(self) -> bool:
        return any(row.access_to(Space.SHARED) is not None for row in self.program.code)

    @cached_property
    def uses_textures(self) -> bool:
        return bool(self.program.find(Op.TEXEL_ADDRESS))

    @cached_property
    def constants_read(self) -> list[int] | None:
        """By ~slot. None if it may read any byte of the constant banks, by an index."""
        code = self.program.code
        for row in code:
            spaces = [op.modes[0] for op in row.ops if op.op == Op.ACCESS]
            if Space.CONSTANT in spaces and any(op.op == Op.LOAD for op in row.ops):
                return None
        return [~read.slot for read in self.bank_reads_of(range(len(code)))]

    def bank_reads_of(self, positions: Iterable[int]) -> list[BankRead]:
        rows = [self.program.code[at] for at in positions]
        slots = {slot for row in rows for op in row.ops for slot in op.sources}
        slots |= {slot for row in rows for slot in row.operands}
        return [read for read in self.program.bank_reads if read.slot in slots]


class Function:
    """A kernel of a module."""

    def __init__(
        self, compiled: CompiledKernel, machine: Machine, variables: dict[str, Pointer]
    ) -> None:
        self.compiled, self.variables = compiled, variables
        self._machine = machine
        self._lowered: dict[tuple[Values, tuple[int, int, int]], Code] = {}

    def code(self, values: Values, cluster: tuple[int, int, int]) -> Code:
        if (values, cluster) not in self._lowered:
            lowered = lower_sass(self.compiled, self._machine, values, cluster)
            self._lowered[values, cluster] = Code(
                lowered.program, lowered.flow, lowered.unknown_opcodes
            )
        return self._lowered[values, cluster]

    def may_load_pointers(self, cluster: tuple[int, int, int]) -> bool:
        code = self.code(Values.NEEDED, cluster)
        reads_addresses = (
            code.needs_loaded_values or code.constants_read is None or code.uses_textures
        )
        return reads_addresses and any(one.origins & LOADED for one in code.accesses)

    @cached_property
    def uses_heap(self) -> bool:
        return any(name in HEAP_FUNCTIONS for name in self.compiled.externals)

    def address_of(self, symbol: str) -> int:
        variable = self.variables.get(symbol)
        return variable.address if variable else driver_address(symbol)

    @cached_property
    def text(self) -> str:
        return "".join(instruction.text for instruction in self.compiled.instructions)


class Module:
    """Its `__device__` variables keep their values from launch to launch, whichever the kernel."""

    def __init__(self, space: AddressSpace, machine: Machine, bound: Mapping[str, Pointer]) -> None:
        """Variables that are `bound` have their memory already. The others get some."""
        self._space, self._machine, self._bound = space, machine, bound
        self._variables: dict[tuple[str, bytes | None, int], Pointer] = {}
        self._functions: dict[str, Function] = {}

    def function(self, compiled: CompiledKernel) -> Function:
        if compiled.symbol not in self._functions:
            self._functions[compiled.symbol] = Function(
                compiled, self._machine, self._place_variables(compiled)
            )
        return self._functions[compiled.symbol]

    def _place_variables(self, compiled: CompiledKernel) -> dict[str, Pointer]:
        """Kernels are compiled apart, so a literal's name may stand for other bytes in each."""
        keys = {v.name: (v.name, v.initializer, v.size_bytes) for v in compiled.global_variables}
        known = {name: self._variables[key] for name, key in keys.items() if key in self._variables}
        known |= {name: self._bound[name] for name in keys if name in self._bound}
        new = [one for one in compiled.global_variables if one.name not in known]
        addresses = {name: pointer.address for name, pointer in known.items()}
        addresses |= {one.name: self._space.reserve() for one in new}
        for variable in new:
            name, contents = variable.name, initial_contents(variable, addresses)
            allocation = self._space.allocate(name, contents, address=addresses[name])
            known[name] = self._variables[keys[name]] = Pointer(allocation)
        return {name: known[name] for name in keys}


def initial_contents(variable: GlobalVariable, addresses: Mapping[str, int]) -> Contents:
    """`addresses` are those of the module's variables."""
    data = bytearray(variable.initializer or b"")
    data += bytes(variable.size_bytes - len(data) if data else 0)
    for offset, target, addend in variable.pointers:
        address = addresses.get(target) or driver_address(target)
        data[offset : offset + POINTER_BYTES] = pointer_bytes(address + addend)
    return repeated_contents(variable.size_bytes, bytes(data))
