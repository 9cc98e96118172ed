# Generated from src/bindings by `python -m nanobind.stubgen -r -m warpsim.core._native`.
"""The compiled simulation core"""

import enum
from collections.abc import Callable, Sequence
from typing import Annotated, overload

import numpy
from numpy.typing import NDArray

from warpsim.core._native import schedule as schedule

class Engine:
    pass

class Op(enum.IntEnum):
    MOVE = 0

    ADD = 1

    ADD_CARRY = 2

    MULTIPLY_ADD = 3

    MULTIPLY_WIDE = 4

    MULTIPLY_CARRY = 5

    LOGIC = 6

    PREDICATE_LOGIC = 7

    SHIFT_LEFT = 8

    SHIFT_RIGHT = 9

    COMPARE = 10

    SELECT = 11

    PERMUTE = 12

    POP_COUNT = 13

    HIGHEST_BIT = 14

    REVERSE_BITS = 15

    HASH = 16

    FLOAT32 = 17

    FLOAT64 = 18

    FUNCTION = 19

    CONVERT = 20

    ROUND_TO_WHOLE = 21

    UNKNOWN = 22

    SPECIAL = 23

    BALLOT = 24

    SHUFFLE = 25

    MATCH = 26

    REDUCE = 27

    FIRST_LANE = 28

    LIMIT_ACCESS = 29

    ACCESS = 30

    LOAD = 31

    STORE = 32

    ATOMIC = 33

    STAGE = 34

    UNSTAGE = 35

    MOVE_MATRICES = 36

    PRODUCT = 37

    DRIVER_CALL = 38

    TEXEL_ADDRESS = 39

    TEXELS = 40

    ALLOCATE_COLUMNS = 41

    LOAD_COLUMNS = 42

    STORE_COLUMNS = 43

    COLUMN_PRODUCT = 44

    MBARRIER_STATE = 45

    BOX_ORIGIN = 46

    BULK_ACCESS = 47

class Type(enum.IntEnum):
    U8 = 0

    S8 = 1

    U16 = 2

    S16 = 3

    U32 = 4

    S32 = 5

    U64 = 6

    S64 = 7

    E4M3 = 8

    E5M2 = 9

    F16 = 10

    BF16 = 11

    F32 = 12

    F64 = 13

class Rounding(enum.IntEnum):
    NEAREST = 0

    ZERO = 1

    UP = 2

    DOWN = 3

class Ordering(enum.IntEnum):
    LESS = 0

    EQUAL = 1

    GREATER = 2

    UNORDERED = 3

class FloatOp(enum.IntEnum):
    ADD = 0

    MULTIPLY = 1

    MULTIPLY_ADD = 2

    MIN = 3

    MAX = 4

    SATURATE = 5

    HARD_DIVISION = 6

class Function(enum.IntEnum):
    RCP = 0

    RSQ = 1

    SQRT = 2

    EX2 = 3

    LG2 = 4

    SIN = 5

    COS = 6

    TANH = 7

    RCP64H = 8

    RSQ64H = 9

class Special(enum.IntEnum):
    THREAD_X = 0

    THREAD_Y = 1

    THREAD_Z = 2

    BLOCK_X = 3

    BLOCK_Y = 4

    BLOCK_Z = 5

    LANE = 6

    WARP = 7

    SM = 8

    CLOCK = 9

    LIVE_LANES = 10

    BARRIER_VOTES = 11

    BARRIER_THREADS = 12

class Shuffle(enum.IntEnum):
    IDX = 0

    UP = 1

    DOWN = 2

    BFLY = 3

class Combine(enum.IntEnum):
    ADD = 0

    MIN = 1

    MAX = 2

    AND = 3

    OR = 4

    XOR = 5

    INC = 6

    DEC = 7

    EXCH = 8

    CAS = 9

    ARRIVE = 10

class Space(enum.IntEnum):
    GLOBAL = 0

    SHARED = 1

    LOCAL = 2

    CONSTANT = 3

    GENERIC = 4

class Access(enum.IntEnum):
    LOAD = 0

    STORE = 1

    ATOMIC = 2

    COUNT = 3

class Level(enum.IntEnum):
    CACHED = 0

    PAST_L1 = 1

    L1 = 2

    L2 = 3

    DRAM = 4

class Control(enum.IntEnum):
    NONE = 0

    BRANCH = 1

    JUMP = 2

    EXIT = 3

    TRAP = 4

    CONVERGE = 5

    BREAK = 6

    WARP_SYNC = 7

    GATHER = 8

    YIELD = 9

    BARRIER = 10

    ARRIVE = 11

    CLUSTER_ARRIVE = 12

    CLUSTER_WAIT = 13

    FENCE = 14

    SLEEP = 15

    COMMIT = 16

    COMMIT_STORES = 17

    PRODUCT = 18

    LAST_PRODUCT = 19

    COLUMN_PRODUCT = 20

    INIT_MBARRIER = 21

    SIGNAL = 22

    SIGNAL_AND_LEAVE = 23

    SIGNAL_AFTER_LOADS = 24

    SIGNAL_AFTER_PRODUCTS = 25

    AWAIT = 26

    BULK_COPY = 27

class Pipe(enum.IntEnum):
    FP32 = 0

    IMAD = 1

    INT = 2

    FP16 = 3

    FP64 = 4

    SFU = 5

    TENSOR = 6

    UNIFORM = 7

    BRANCH = 8

    CONSTANT = 9

    LSU = 10

    NONE = 11

class LoopExit(enum.IntEnum):
    NONE = 0

    TAKEN = 1

    NOT_TAKEN = 2

class Knowledge(enum.IntEnum):
    KNOWN = 0

    SYNTHETIC = 1

    UNKNOWN = 2

class Count(enum.IntEnum):
    EXECUTED = 0

    ACTIVE_LANES = 1

    DIVERGENT = 2

    GLOBAL_REQUESTS = 3

    GLOBAL_SECTORS = 4

    GLOBAL_BYTES = 5

    SHARED_REQUESTS = 6

    SHARED_WAVEFRONTS = 7

    IDEAL_SHARED_WAVEFRONTS = 8

    CONSTANT_ADDRESSES = 9

    SHARED_STRIDE_BYTES = 10

class Event(enum.IntEnum):
    SYNTHETIC_BRANCH = 0

    UNKNOWN_BRANCH = 1

    LOOP_CUT_SHORT = 2

    SYNTHETIC_ADDRESS = 3

    UNKNOWN_ADDRESS = 4

    CONTENDED_READ = 5

    UNKNOWN_ASYNCHRONOUS = 6

    DRIVER_CALL = 7

    TRAP = 8

    BARRIER_DEADLOCK = 9

    MISALIGNED = 10

    OUT_OF_BOUNDS = 11

    OUT_OF_BOUNDS_IF_ASSUMED = 12

    UNMAPPED_ADDRESS = 13

    UNKNOWN_DRIVER_CALL = 14

    UNKNOWN_TEXTURE = 15

    BAD_FREE = 16

    BARRIER_DIVERGENCE = 17

    WARP_DEADLOCK = 18

    SHARED_RACE = 19

    UNINITIALIZED_SHARED = 20
    LOOP_EXTRAPOLATED = 21

class Policy(enum.IntEnum):
    ROUND_ROBIN = 0

    GREEDY_OLDEST = 1

    GREEDY_YOUNGEST = 2

    GREEDY_OLDEST_BLOCK = 3

class Coalescing(enum.IntEnum):
    SECTORS = 0

    LINES = 1

    HALF_WARP_SEGMENTS = 2

    HALF_WARP_IN_ORDER = 3

class Stall(enum.IntEnum):
    SELECTED = 0

    NOT_SELECTED = 1

    WAIT = 2

    SHORT_SCOREBOARD = 3

    LONG_SCOREBOARD = 4

    BARRIER = 5

    MATH_PIPE_THROTTLE = 6

    MIO_THROTTLE = 7

    LG_THROTTLE = 8

    BRANCH_RESOLVING = 9

    MEMBAR = 10

    SLEEPING = 11

    DRAIN = 12

    NO_INSTRUCTION = 13

class Use(enum.IntEnum):
    ELAPSED_CYCLES = 0

    PIPE_CYCLES = 1

    IN_FLIGHT_CYCLES = 2

    SECTORS_FROM_L2 = 3

    SECTORS_TO_L2 = 4

    WRITE_SLOTS = 5

    DRAM_READ_BYTES = 6

    DRAM_WRITE_BYTES = 7

    DRAM_ACTIVATION_BYTES = 8

    ATOMIC_CYCLES = 9

class Demand(enum.IntEnum):
    LATENCY = 0

    ISSUE = 1

    L2 = 2

    DRAM = 3

    FIRST_PIPE = 4

class Dependence(enum.IntEnum):
    NONE = 0

    LINEAR = 1

    ALTERNATING = 2

    PERIODIC = 3

    IRREGULAR = 4

    RANDOM = 5

    GUESSED = 6

class Touch(enum.IntEnum):
    ALL = 0

    FIRST = 1

    REFETCHED = 2

    WRITTEN = 3

    FIRST_WRITTEN = 4

    UNREAD = 5

    FIRST_UNREAD = 6

    IN_FLIGHT = 7

    APART = 8

    FIRST_LINES = 9

class ColumnShape(enum.IntEnum):
    THREAD_PER_LANE = 0

    HALF_WARP = 1

    TWO_WORDS = 2

    FOUR_WORDS = 3

    EIGHT_WORDS = 4

class MatrixMove(enum.IntEnum):
    FROM_ROWS = 0

    TO_ROWS = 1

    IN_PLACE = 2

class Element(enum.IntEnum):
    F16 = 0

    BF16 = 1

    TF32 = 2

    F32 = 3

    F64 = 4

    E4M3 = 5

    E5M2 = 6

    S8 = 7

    U8 = 8

    S4 = 9

    U4 = 10

    B1 = 11

    S32 = 12

class ProductFlag(enum.IntEnum):
    SHARED_A = 0

    SHARED_B = 1

    TRANSPOSE_A = 2

    TRANSPOSE_B = 3

    NEGATE = 4

    SATURATE = 5

    XOR = 6

class TexelAccess(enum.IntEnum):
    FETCH = 0

    FILTER = 1

    GATHER = 2

    CLAMP = 3

    ZERO = 4

    TRAP = 5

class Geometry(enum.IntEnum):
    LINE = 0

    PLANE = 1

    VOLUME = 2

    CUBE = 3

class Addressing(enum.IntEnum):
    WRAP = 0

    CLAMP = 1

    MIRROR = 2

    BORDER = 3

class DriverFunction(enum.IntEnum):
    OTHER = 0

    PRINTF = 1

    MALLOC = 2

    FREE = 3

    ASSERT = 4

    SET_CONDITIONAL = 5

REGION_BITS: int = 42

SHARED_REGION: int = 1

LOCAL_REGION: int = 2

FIRST_BUFFER_REGION: int = 3

STACK_TOP_BYTES: int = 524288

FIRST_FUNCTION_ADDRESS: int = 1879048192

FIRST_DRIVER_ADDRESS: int = 2147418112

BETWEEN_BLOCKS: int = 6

HEAP_SPAN: int = 8

PAGE_BYTES: int = 4096

CONSTANT_BANK_BITS: int = 16

PRODUCT_SCOREBOARD: int = 6

BULK_UNIT_BYTES: int = 16

SECTOR_BYTES: int = 32

LINE_BYTES: int = 128

ROW_BYTES: int = 1024

FMAS_PER_INSTRUCTION: int = 128

NEAR_WAVES: float = 0.125

def region_base(region: int) -> int: ...
def from_double(value: float, type: Type) -> int:
    """The bits of the nearest value of the type."""

class LimitExceeded(Exception):
    pass

class Contents:
    def __init__(self, size_bytes: int, bounded: bool, fill: object, undefined: object) -> None: ...
    @property
    def size_bytes(self) -> int: ...
    @property
    def bounded(self) -> bool: ...
    @property
    def is_undefined(self) -> bool: ...
    def forgotten(self) -> Contents: ...
    @property
    def digest(self) -> int: ...
    def with_copy(
        self,
        offset: int,
        source: Contents,
        source_offset: int,
        size_bytes: int,
        rows: int = 1,
        pitch_bytes: int = 0,
        source_pitch_bytes: int = 0,
    ) -> Contents:
        """`size_bytes` are those of a row."""

    def with_bytes(self, offset: int, data: object) -> Contents: ...
    def read_into(self, offset: int, into: object) -> bool:
        """Returns whether all those bytes are known."""

    def read_changes(self, before: Contents, into: object) -> None:
        """Sets just those bytes that differ from `before`."""

    def read(self) -> tuple[bytes, bytes]:
        """The bytes, and a Knowledge for each."""

class GlobalMemory:
    def __init__(self, most_edited_bytes: int = 0) -> None: ...
    def map(
        self,
        address: int,
        contents: Contents,
        is_contended: bool = False,
        segments: Sequence[tuple[int, int]] = [],
    ) -> None: ...
    def undo_stores(self) -> None: ...
    def take_stores(self, other: GlobalMemory, before: GlobalMemory) -> None: ...
    def contents(self, address: int) -> Contents: ...
    @property
    def conditions(self) -> dict[int, int]: ...
    @property
    def output(self) -> bytes: ...
    @property
    def error_output(self) -> bytes: ...

class Program:
    def __init__(self, table: object) -> None: ...

class Kernel:
    def __init__(self, program: Program, table: object) -> None: ...
    def constants(self) -> Annotated[NDArray[numpy.uint32], {"shape": (None,), "writable": False}]:
        """By ~slot, with what they read from the banks."""

class Sighting:
    @property
    def block(self) -> int: ...
    @property
    def thread(self) -> int: ...
    @property
    def address(self) -> int: ...
    @property
    def other_pc(self) -> int: ...
    @property
    def other_thread(self) -> int: ...

class Profile:
    def __init__(self, kernel: Kernel) -> None: ...
    def counts(
        self,
    ) -> Annotated[NDArray[numpy.float64], {"shape": (None, None), "writable": False}]:
        """By instruction and Count."""

    def scales(self) -> Annotated[NDArray[numpy.float64], {"shape": (None,), "writable": False}]:
        """By instruction: how many executions each real one stands for."""

    def events(self) -> list[tuple[int, Event, Sighting]]:
        """Each with its instruction."""

def execute_grid(
    kernel: Kernel,
    memory: GlobalMemory,
    profile: Profile,
    resident: int,
    check: Callable[[], None],
    fatal: int = 0,
    is_dense: bool = True,
    first_cluster: int = 0,
    end_cluster: int = 9223372036854775807,
) -> None: ...

class Checker:
    def __init__(
        self, kernel: Kernel, memory: GlobalMemory, check: Callable[[], None], samples_loops: bool
    ) -> None: ...
    def run(self, block: int) -> int: ...
    def run_poisoned(self, block: int, pcs: Sequence[int], bits: int) -> int: ...
    @property
    def profile(self) -> Profile: ...

def digest_blocks(kernel: Kernel, memory: GlobalMemory, profile: Profile) -> list[int]: ...

class BlockTrace:
    def lines(
        self,
    ) -> tuple[
        Annotated[NDArray[numpy.int64], {"shape": (None, None), "writable": False}],
        Annotated[NDArray[numpy.float64], {"shape": (None, None), "writable": False}],
    ]:
        """
        Each line with masks of its sectors, of those written and of those not read first; its
        scale, the cycles of its updates and of its swaps, and a mask of the swapped words.
        """

class Census:
    def kind_of_block(
        self,
    ) -> Annotated[NDArray[numpy.int32], {"shape": (None,), "writable": False}]: ...
    def lines(self) -> Annotated[NDArray[numpy.uint64], {"shape": (None, None), "writable": False}]:
        """Each with masks of its sectors and of those written."""

    def kinds(
        self,
    ) -> Annotated[NDArray[numpy.float64], {"shape": (None, None), "writable": False}]:
        """
        Blocks, and the sums of their executed instructions and of each Demand.
        """

    def touches(
        self,
    ) -> Annotated[NDArray[numpy.float64], {"shape": (None, None), "writable": False}]:
        """A kind, a region, and the sum of each Touch."""

class LoopSampling:
    def __init__(
        self, iterations: int = 0, instructions: int = 0, keeps_global_accesses: bool = False
    ) -> None: ...

class BlockProfile:
    def demands(
        self,
    ) -> Annotated[NDArray[numpy.float64], {"shape": (None,), "writable": False}]: ...
    @property
    def executed(self) -> int: ...
    @property
    def signature(self) -> int: ...

class Profiler:
    def __init__(
        self, kernel: Kernel, memory: GlobalMemory, machine: object, check: Callable[[], None]
    ) -> None: ...
    def sample_loops(self, how: LoopSampling) -> None: ...
    def run(
        self, block: int, weight: float = 0, tracks_dependence: bool = False
    ) -> BlockProfile: ...
    def trace(self, block: int, weight: float = 0) -> BlockTrace: ...
    def census(
        self, warm_from: int, first: int, end: int, wave: int, weight: float, set_step: int
    ) -> Census: ...
    @property
    def profile(self) -> Profile: ...
    def take_counts(
        self,
    ) -> Annotated[NDArray[numpy.float64], {"shape": (None, None), "writable": False}]:
        """By instruction and Count, since the last call."""

    def was_skipped(
        self,
    ) -> Annotated[NDArray[numpy.uint8], {"shape": (None,), "writable": False}]: ...
    @property
    def branch_dependence(self) -> int: ...
    @property
    def loop_dependence(self) -> int: ...
    @property
    def address_dependence(self) -> int: ...
    def spans(self) -> list[tuple[int, int, int, bool]]:
        """
        A region, its lowest and highest line so far, and whether the grid goes down it.
        """

class Sweep:
    def __init__(self, first_line: int, lines: int, descends: bool, dirty_sectors: int) -> None: ...

class SweepTraffic:
    @property
    def missed_shares(self) -> list[float]: ...
    @property
    def written_back_sectors(self) -> float: ...

class Cache:
    @overload
    def __init__(self, size_bytes: int) -> None: ...
    @overload
    def __init__(self, other: Cache) -> None: ...
    def flush(self) -> None: ...
    def use(
        self,
        rows: Annotated[
            NDArray[numpy.uint64], {"shape": (None, 3), "order": "C", "writable": False}
        ],
    ) -> tuple[list[int], int]:
        """
        Of a line, its sectors and those written. Gives misses by row, and write-backs.
        """

    def sweep(self, sweeps: Sequence[Sweep], set_step: int) -> SweepTraffic: ...
    def transfer(
        self, machine: object, target: int, source: int, size_bytes: int, set_step: int
    ) -> float: ...

class Transfer:
    def __init__(
        self,
        memory: GlobalMemory,
        target: int,
        source: int,
        size_bytes: int,
        host_source: Contents | None,
    ) -> None: ...

class DramShares:
    def __init__(
        self,
        read: float,
        write: float,
        evicted: float,
        in_flight: float,
        apart: float,
        line_sectors: float,
    ) -> None: ...

class KernelRun:
    def __init__(self, kernel: Kernel, memory: GlobalMemory) -> None: ...
    @property
    def dram_shares(self) -> list[tuple[int, DramShares]]: ...
    @dram_shares.setter
    def dram_shares(self, arg: Sequence[tuple[int, DramShares]], /) -> None: ...
    @property
    def loop_sampling(self) -> LoopSampling: ...
    @loop_sampling.setter
    def loop_sampling(self, arg: LoopSampling, /) -> None: ...
    @property
    def profile(self) -> Profile: ...
    @property
    def finished_blocks(self) -> int: ...
    def usage(
        self,
    ) -> Annotated[NDArray[numpy.float64], {"shape": (None, None), "writable": False}]:
        """By instruction and Use."""

    def stall_cycles(
        self,
    ) -> Annotated[NDArray[numpy.float64], {"shape": (None, None), "writable": False}]:
        """By instruction and Stall."""

class Issue:
    @property
    def cycle(self) -> int: ...
    @property
    def scheduler(self) -> int: ...
    @property
    def warp_slot(self) -> int: ...
    @property
    def launch(self) -> int: ...
    @property
    def block(self) -> int: ...
    @property
    def warp(self) -> int: ...
    @property
    def pc(self) -> int: ...
    @property
    def active_lanes(self) -> int: ...
    @property
    def busy_cycles(self) -> float: ...
    @property
    def done_cycle(self) -> int: ...

class CycleEngine(Engine):
    def __init__(
        self,
        machine: object,
        workloads: Sequence[KernelRun | Sequence[tuple[KernelRun, int]] | Transfer | float],
        l2_tags: Cache,
        check: Callable[[], None],
        isolates_blocks: bool = False,
    ) -> None: ...
    def run_on_one_sm(
        self, blocks: Sequence[int], resident: int
    ) -> Annotated[NDArray[numpy.int64], {"shape": (None, None), "writable": False}]:
        """As each block ends: the cycle, and the SM's issues so far."""

    def trace_issues(self, limit: int) -> None:
        """Keeps the first issues of SM 0."""

    def start_on_one_sm(
        self, id: int, workload: int, launch: int, block: int, now_cycles: float
    ) -> None: ...
    def advance(self, until_cycles: float) -> tuple[float, list[int]]:
        """The time reached, and the ids of the finished blocks."""

    @property
    def starts_cold(self) -> bool: ...
    @starts_cold.setter
    def starts_cold(self, arg: bool, /) -> None: ...
    @property
    def issues_kept(self) -> int: ...
    def issues(self) -> list[Issue]: ...
