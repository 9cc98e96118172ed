# Generated from src/bind_execution.cpp by `python -m nanobind.stubgen -m warpsim.core._native`.
"""The compiled simulation core"""

import enum
from collections.abc import Callable, Sequence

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

    STORE_UNCOMPUTED = 33

    ATOMIC = 34

    MBARRIER_STATE = 35

    BOX_ORIGIN = 36

    BULK_ACCESS = 37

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

    FENCE = 12

    SLEEP = 13

    COMMIT = 14

    COMMIT_STORES = 15

    PRODUCT = 16

    LAST_PRODUCT = 17

    INIT_MBARRIER = 18

    SIGNAL = 19

    SIGNAL_AND_LEAVE = 20

    SIGNAL_AFTER_LOADS = 21

    AWAIT = 22

    BULK_COPY = 23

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

    STAND_IN = 1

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

class Event(enum.IntEnum):
    STAND_IN_BRANCH = 0

    UNKNOWN_BRANCH = 1

    LOOP_CUT_SHORT = 2

    STAND_IN_ADDRESS = 3

    UNKNOWN_ADDRESS = 4

    UNCOMPUTED_LOAD = 5

    GLOBAL_ATOMIC = 6

    UNKNOWN_ASYNCHRONOUS = 7

    DRIVER_CALL = 8

    TRAP = 9

    BARRIER_DEADLOCK = 10

    MISALIGNED = 11

    OUT_OF_BOUNDS = 12

    OUT_OF_BOUNDS_IF_ASSUMED = 13

class Policy(enum.IntEnum):
    ROUND_ROBIN = 0

    GREEDY_OLDEST = 1

    GREEDY_YOUNGEST = 2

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

class Use(enum.IntEnum):
    ELAPSED_CYCLES = 0

    PIPE_CYCLES = 1

    IN_FLIGHT_CYCLES = 2

    SECTORS_FROM_L2 = 3

    SECTORS_TO_L2 = 4

    DRAM_READ_BYTES = 5

    DRAM_WRITE_BYTES = 6

REGION_BITS: int = 42

SHARED_REGION: int = 1

LOCAL_REGION: int = 2

FIRST_BUFFER_REGION: int = 3

STACK_TOP_BYTES: int = 524288

ASSERT_ADDRESS: int = 2147483616

CONSTANT_BANK_BITS: int = 16

PRODUCT_SCOREBOARD: int = 6

BULK_UNIT_BYTES: int = 16

SECTOR_BYTES: int = 32

def region_base(region: int) -> int: ...
def from_double(value: float, type: Type) -> int:
    """The bits of the nearest value of the type."""

def buffer_bytes(buffer: object) -> bytes:
    """All the contents of a small buffer."""

class LimitExceeded(Exception):
    pass

class Kernel:
    def __init__(self, table: object) -> None: ...

class Sighting:
    @property
    def block(self) -> int: ...
    @property
    def thread(self) -> int: ...
    @property
    def address(self) -> int: ...

class Profile:
    def counts(self) -> NDArray[numpy.float64]:
        """By instruction and Count."""

    def scales(self) -> NDArray[numpy.float64]:
        """By instruction: how many executions each real one stands for."""

    def events(self) -> list[tuple[int, Event, Sighting]]:
        """Each with its instruction."""

class BlockTrace:
    @property
    def instructions(self) -> int: ...
    @property
    def work(self) -> float: ...
    def atomics(self) -> NDArray[numpy.int64]:
        """Each line with its atomic passes, and the instruction of the last."""

    def sectors(self) -> NDArray[numpy.int64]:
        """
        Each with whether it is written, and the first instruction to touch its line.
        """

class Probe:
    def __init__(
        self, kernel: Kernel, check: Callable[[], None], skips_loops: bool = False
    ) -> None: ...
    def peek(self, block: int, limit: int) -> BlockTrace: ...
    @property
    def profile(self) -> Profile: ...
    def restart(self) -> None:
        """Forgets what its blocks stored and showed. That costs less than a new probe."""

    def skip_loops(self, after_trips: int, after_instructions: int) -> None: ...
    def run(self, block: int, traces: bool = False) -> BlockTrace: ...
    def digest(self, block: int) -> int:
        """Runs it, and hashes every instruction, its lanes and addresses."""

    def read_words(self, address: int, count: int) -> list[tuple[int, bool]]:
        """Global memory, each word with whether it is known."""

class Workload:
    def __init__(
        self, kernel: Kernel, l1_bytes: int, dram_shares: Sequence[tuple[float, float, bool]]
    ) -> None: ...
    @property
    def profile(self) -> Profile: ...
    def skip_loops(self, after_trips: int, after_instructions: int) -> None: ...
    def usage(self) -> NDArray[numpy.float64]:
        """By instruction and Use."""

    @property
    def finished_blocks(self) -> int: ...
    def stall_cycles(self) -> NDArray[numpy.float64]:
        """By instruction and Stall."""

class Milestone:
    @property
    def cycle(self) -> int: ...
    @property
    def issued(self) -> int: ...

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

class Gpu(Engine):
    def __init__(
        self,
        machine: object,
        workloads: Sequence[Workload],
        check: Callable[[], None],
        isolates_blocks: bool = False,
    ) -> None: ...
    def run_on_one_sm(self, blocks: Sequence[int], resident: int) -> list[Milestone]: ...
    def trace_issues(self, limit: int) -> None:
        """Keeps the first issues of SM 0."""

    def start_on_one_sm(
        self, id: int, workload: int, launch: int, block: int, now_cycles: float
    ) -> None: ...
    def advance(self, until_cycles: float) -> tuple[float, list[int]]:
        """The time reached, and the ids of the finished blocks."""

    @property
    def issues_kept(self) -> int: ...
    def issues(self) -> list[Issue]: ...
