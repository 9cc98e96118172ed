"""What the toolchain knows of one kernel: all that the rest of the simulator needs of a cubin."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SassInstruction:
    """One 16-byte instruction. Its address is 16 times its index in the kernel's code."""

    # As nvdisasm prints it, with no semicolon and with code addresses in hex: "@!P0 BRA 0x1a0".
    # A call to a function that the cubin does not hold names it: "CALL.ABS.NOINC `(vprintf)".
    text: str
    # Bits 105 to 125 of the encoding, shifted down: stall count, yield, barriers and reuse flags.
    control: int
    # Line of the user's source. Code inlined from a header has the line that called it.
    line: int | None
    # Bits 32 to 63 of the encoding, which hold an immediate. The text of a NaN does not give them.
    immediate_bits: int


@dataclass(frozen=True, slots=True)
class Parameter:
    offset: int  # in constant bank 0
    size_bytes: int
    type_name: str | None  # as C++ spells it, where the mangled name or the source tells
    is_pointer: bool | None  # None where nothing tells
    name: str | None = None  # where the source tells


@dataclass(frozen=True, slots=True)
class ConstantSymbol:
    """A `__constant__` variable."""

    name: str
    bank: int
    offset: int
    size_bytes: int


@dataclass(frozen=True, slots=True)
class GlobalVariable:
    """A `__device__` variable, a string literal or a table of the math library."""

    name: str
    size_bytes: int
    initializer: bytes | None  # None: zeros
    # (offset, symbol, addend) of each address in the initializer, as in a Relocation.
    pointers: tuple[tuple[int, str, int], ...] = ()


@dataclass(frozen=True, slots=True)
class Relocation:
    """Eight bytes of a constant bank that the loader fills with an address."""

    bank: int
    offset: int
    symbol: str  # a GlobalVariable's name, or an external function such as vprintf
    addend: int


@dataclass(frozen=True, slots=True)
class CompiledKernel:
    name: str  # demangled, without the parameter list
    sm: int  # of the code: 86 for sm_86
    compiler_version: str | None
    registers: int
    shared_bytes: int  # static, as ptxas reports it: without the 1 KiB that the driver reserves
    local_bytes: int  # stack per thread
    spill_store_bytes: int | None
    spill_load_bytes: int | None
    barriers: int
    max_threads_per_block: int | None  # __launch_bounds__ or .maxntid
    required_block: tuple[int, int, int] | None  # .reqntid
    required_cluster: tuple[int, int, int] | None  # __cluster_dims__
    parameters: tuple[Parameter, ...]
    # The kernel's code, then that of any other section that it can call. Empty if not asked for.
    instructions: tuple[SassInstruction, ...]
    constant_banks: dict[int, bytes]  # initial contents, but for bank 0, which the launch fills
    constant_symbols: tuple[ConstantSymbol, ...]
    global_variables: tuple[GlobalVariable, ...]
    relocations: tuple[Relocation, ...]
    notes: tuple[tuple[str, str], ...]  # (code, message) of each thing assumed or ignored
    symbol: str = ""  # mangled
    # Of code that came as a binary: files and lines, after the instruction from which each holds.
    places: tuple[tuple[int, str, int], ...] = ()
    # In separately compiled code: the instruction of each function whose address is taken.
    function_entries: tuple[int, ...] = ()
    externals: tuple[str, ...] = ()  # functions that it leaves to the driver, such as vprintf
    max_cluster_blocks: int | None = None  # the third of __launch_bounds__, or .maxclusterrank
    needs_cluster: bool = False  # __cluster_dims__, also with no size, or .explicitcluster
    grid_counts_clusters: bool = False  # __block_size__ or .blocksareclusters

    def place_of(self, instruction: int) -> tuple[int, str] | None:
        """Its line and its file, which may be another than that of the instruction's own line."""
        places = reversed(self.places)
        found = next(((line, name) for first, name, line in places if first <= instruction), None)
        return found if found and found[0] else None
