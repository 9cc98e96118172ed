// The instruction table that the core executes. warpsim/core/tables.py mirrors the structs and
// says what their fields mean; the enumerations are declared here alone.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "isa/lanes.hpp"

namespace warpsim {

// Declares an enumeration, and the list of its names that the Python module exports.
#define WARPSIM_ENUM(Name, ...)                \
    enum class Name : uint8_t { __VA_ARGS__ }; \
    constexpr const char* names_of(Name) { return #__VA_ARGS__; }

// Sources are a to f and modes m0 to m2. A 64-bit value takes two sources or results, low first.
WARPSIM_ENUM(
    Op, kMove,
    kAdd,             // a + b + c
    kAddCarry,        // a + b + c + d + e + m0 -> sum, carry (0 to 2)
    kMultiplyAdd,     // a * b + c
    kMultiplyWide,    // a * b + c:d + e -> 64 bits; m0 is signed
    kMultiplyCarry,   // the carry out of kMultiplyWide
    kLogic,           // truth table m0 of a, b, c, bit by bit
    kPredicateLogic,  // the same on predicates; known if the known inputs decide it
    kShiftLeft,       // a:b << c -> 64 bits; c is clamped to m0
    kShiftRight,      // a:b >> c -> 64 bits; c is clamped to m0; m1 is signed
    kCompare,         // a:b with c:d as Type m0; true for the orderings in mask m1
    kSelect,          // a ? b : c
    kPermute,         // bytes of a:b, picked by the nibbles of c
    kPopCount,
    kHighestBit,  // its index, or -1
    kReverseBits,
    kHash,          // random bits from a, b, c
    kFloat32,       // FloatOp m0 of a, c, e; Rounding m1; m2 flushes denormals
    kFloat64,       // FloatOp m0 of a:b, c:d, e:f; Rounding m1
    kFunction,      // Function m0 of a
    kConvert,       // a:b from Type m0 to Type m1, with Rounding m2
    kRoundToWhole,  // a:b of Type m0, with Rounding m2
    kUnknown,       // a value of which nothing is known
    kSpecial,       // Special m0 -> 64 bits
    kBallot,        // the lanes in which a is true
    kShuffle,       // a from the lane that b, c and Shuffle m0 pick -> value, in range
    kMatch,         // the lanes with the same a:b
    kReduce,        // Combine m0 of a over the lanes, as Type m1
    kFirstLane,     // a from the first lane
    kLimitAccess,   // the next access has only the lanes in which a is not false
    kAccess,        // addresses a:b + c:d in Space m0, for Access m1 of m2 bytes, or of a texel
    kLoad,          // word m0 of the access; a narrow one is signed if m1
    kStore,         // word m0 of the access <- a
    kAtomic,        // Combine m0 of a:b (c:d) as Type m1, from word m2 of the access -> old value
    // An operation with more sources or results than fit here takes them from a stage and
    // leaves them there. Each gives a token to the next, which carries their taint.
    kStage,         // m1 sources go to places from m0 on; f is the token before
    kUnstage,       // results m0 and m0 + 1, for the token a
    kMoveMatrices,  // MatrixMove m0 of m2 matrices; m1 transposes them
    kProduct,       // a Product, packed into the modes
    kDriverCall,    // of the function at address b; registers 4 and up are staged
    // The stage has a handle, a layer, three coordinates and a level of detail. m0 is a
    // TexelAccess, and m1 a Geometry.
    kTexelAddress,  // -> 64 bits, 0 if it reads none; m2 is a surface's bytes
    kTexels,        // four channels; a gather takes channel m2
    // Tensor memory. The first takes a units of columns -> the first, success; with m0, it keeps
    // only the units in mask a.
    kAllocateColumns,
    // m1 words at address b in ColumnShape m0, in the threads where c is true; m2 packs halves.
    kLoadColumns, kStoreColumns,
    // The stage has a ColumnProduct from `a` on, and whether it runs. The modes are its first
    // three.
    kColumnProduct,
    kMbarrierState,  // of the one at shared address a -> 64 bits
    kBoxOrigin,      // a to e are the coordinates of the next kBulkAccess; with m0, of 4 rows
    // What a kBulkCopy does to global memory: Access m0 of c bytes at a:b or, if m1 is a
    // rank, of a box of the tensor map at a:b. With kBetweenBlocks in its place, a is a
    // shared address. An atomic one has a Combine in m2, and a Type from bit 8.
    kBulkAccess)

// In these, each lane's result depends on that lane's sources alone.
constexpr bool is_arithmetic(Op op) { return op <= Op::kRoundToWhole; }

WARPSIM_ENUM(Type, kU8, kS8, kU16, kS16, kU32, kS32, kU64, kS64, kE4M3, kE5M2, kF16, kBF16, kF32,
             kF64)
WARPSIM_ENUM(Rounding, kNearest, kZero, kUp, kDown)
WARPSIM_ENUM(Ordering, kLess, kEqual, kGreater, kUnordered)
WARPSIM_ENUM(FloatOp, kAdd, kMultiply, kMultiplyAdd, kMin, kMax, kSaturate, kHardDivision)
WARPSIM_ENUM(Function, kRcp, kRsq, kSqrt, kEx2, kLg2, kSin, kCos, kTanh, kRcp64H, kRsq64H)
WARPSIM_ENUM(Special, kThreadX, kThreadY, kThreadZ, kBlockX, kBlockY, kBlockZ, kLane, kWarp, kSm,
             kClock, kLiveLanes, kBarrierVotes, kBarrierThreads)
WARPSIM_ENUM(Shuffle, kIdx, kUp, kDown, kBfly)
WARPSIM_ENUM(Combine, kAdd, kMin, kMax, kAnd, kOr, kXor, kInc, kDec, kExch, kCas,
             kArrive)  // at an mbarrier, before 9.0
WARPSIM_ENUM(MatrixMove, kFromRows, kToRows, kInPlace)
// In PTX: 32x32b, a half of 16x32bx2, 16x64b, 16x128b and 16x256b.
WARPSIM_ENUM(ColumnShape, kThreadPerLane, kHalfWarp, kTwoWords, kFourWords, kEightWords)
WARPSIM_ENUM(Element, kF16, kBF16, kTF32, kF32, kF64, kE4M3, kE5M2, kS8, kU8, kS4, kU4, kB1, kS32)
// Bits of a product's mode 2. kShared ones come with a descriptor in place of their fragments.
WARPSIM_ENUM(ProductFlag, kSharedA, kSharedB, kTransposeA, kTransposeB, kNegate, kSaturate, kXor)
// The last three are of surfaces, by what an access outside one does.
WARPSIM_ENUM(TexelAccess, kFetch, kFilter, kGather, kClamp, kZero, kTrap)
WARPSIM_ENUM(Geometry, kLine, kPlane, kVolume, kCube)
WARPSIM_ENUM(Addressing, kWrap, kClamp, kMirror, kBorder)
WARPSIM_ENUM(DriverFunction, kOther, kPrintf, kMalloc, kFree, kAssert, kSetConditional)
WARPSIM_ENUM(Space, kGlobal, kShared, kLocal, kConstant, kGeneric)
// kCount is an atomic increment whose lanes merge when they name the same word.
WARPSIM_ENUM(Access, kLoad, kStore, kAtomic, kCount)
// What serves a global access. kCached asks the caches, and kPastL1 all but L1.
WARPSIM_ENUM(Level, kCached, kPastL1, kL1, kL2, kDram)

// Operands are a and b.
WARPSIM_ENUM(Control, kNone,
             kBranch,  // to the target
             kJump,    // to byte address a; past the code, it is a call of a driver function
             kExit, kTrap,
             kConverge,  // wait here for the lanes in mask a
             kBreak,     // leave mask a
             // Wait until the lanes in mask a have reached any kWarpSync. If b, lanes with
             // different masks go on apart.
             kWarpSync,
             kGather,  // the same, but all go on from one of the instructions that they reached
             kYield,
             kBarrier,  // wait at barrier a for b threads (0: all), voting with the third operand
             kArrive,   // count towards barrier a without waiting
             // A barrier of the whole cluster. Where a block runs alone, it is one of the block.
             kClusterArrive, kClusterWait,
             kFence,         // wait until this warp's memory accesses are visible
             kSleep,         // for a nanoseconds
             kCommit,        // finishes when this warp's global loads have
             kCommitStores,  // holds its read scoreboard until the warp's stores have left the SM
             kProduct,       // queues for its pipe, and the warp goes on
             kLastProduct,   // the same, and holds kProductScoreboard until it is done
             // Queues for all four tensor cores, with instruction descriptor a. If b, shared memory
             // has both operands.
             kColumnProduct,
             // From here on, a is the shared address of an mbarrier.
             kInitMbarrier,         // for b arrivals
             kSignal,               // with b arrivals, and c more bytes to expect
             kSignalAndLeave,       // and expect b fewer arrivals from now on
             kSignalAfterLoads,     // once this warp's global loads have finished
             kSignalAfterProducts,  // one arrival, in the blocks of mask b if any
             kAwait,  // the phase with the parity in b's top bit; clears register c if that fails
             kBulkCopy)  // at shared address c; it signals the blocks in mask b, if any

// Whether the cycle model has more to do for it than to book its pipe.
constexpr bool is_asynchronous(Control control) { return control >= Control::kCommit; }
constexpr bool uses_mbarriers(Control control) { return control >= Control::kInitMbarrier; }

WARPSIM_ENUM(Pipe, kFp32, kImad, kInt, kFp16, kFp64, kSfu, kTensor, kUniform, kBranch, kConstant,
             kLsu, kNone)
constexpr int kPipes = static_cast<int>(Pipe::kNone) + 1;

WARPSIM_ENUM(LoopExit, kNone, kTaken, kNotTaken)

// Six that the compiler deals out, and one that counts groups of warp-group products.
constexpr int kProductScoreboard = 6;
constexpr int kScoreboards = 7, kRegisterBanks = 2;
constexpr int kBytesPerInstruction = 16;

// Slots from 0 up are a warp's registers, and negative ones the kernel's constants.
using Slot = int32_t;
constexpr Slot kNoSlot = INT32_MAX;

struct MicroOp {
    Op op;
    std::array<Slot, 2> results;
    std::array<Slot, 6> sources;
    std::array<int32_t, 3> modes;

    template <class Enum>
    Enum mode(int index) const {
        return static_cast<Enum>(modes[index]);
    }
};

struct Instruction {
    int32_t first_op, end_op;
    Slot guard;
    bool guard_negated;

    Control control;
    int32_t target;
    std::array<Slot, 3> operands;
    bool taken_if_unknown;
    LoopExit loop_exit;
    bool ends_counted_loop;

    bool costless, goes_to_l1, has_fixed_latency, may_be_widened, synchronizes, swaps, is_ideal;
    uint8_t atomic_pass_cycles;
    Pipe pipe;
    Level level;
    float interval_cycles;
    int32_t latency_cycles, stall_cycles;
    int8_t write_scoreboard, read_scoreboard;
    uint8_t wait_mask, drain_mask, drain_allows;
    std::array<uint8_t, kRegisterBanks> bank_reads, bank_reads_with_reuse;
};

// Each allocation lies alone in the middle of a region of the address space, so that an index that
// overflows still tells which one it belongs to. The first regions are reserved.
constexpr int kRegionBits = 42;
constexpr uint64_t kSharedRegion = 1, kLocalRegion = 2, kFirstBufferRegion = 3;
constexpr uint64_t region_of(uint64_t address) { return address >> kRegionBits; }
constexpr uint64_t region_base(uint64_t region) { return (2 * region + 1) << (kRegionBits - 1); }

// Bits of a shared address above these pick a block of the cluster.
constexpr uint32_t kSharedOffsetMask = (1 << 24) - 1;
constexpr uint32_t kMaxArrivals = (1 << 20) - 1;
constexpr int kBulkUnitBytes = 16;
// The stack pointer's first value: the most local memory that CUDA gives a thread.
constexpr uint32_t kStackTopBytes = 512 * 1024;
constexpr int kBetweenBlocks = 6;
constexpr int kStagePlaces = 144;  // the sums of the widest product, and its operands
// Code addresses from the first on index a program's `function_entries`, and those from the second
// on are DriverFunctions. Both count in instructions.
constexpr uint32_t kFirstFunctionAddress = 0x7000'0000, kFirstDriverAddress = 0x7fff'0000;
constexpr uint32_t address_of(DriverFunction function) {
    return kFirstDriverAddress + static_cast<int>(function) * kBytesPerInstruction;
}
// A constant address is its bank, shifted by this, plus its offset.
constexpr int kConstantBankBits = 16;

WARPSIM_ENUM(Knowledge, kKnown, kSynthetic, kUnknown)

struct ConstantBank {
    std::vector<uint8_t> contents;
    std::vector<uint8_t> knowledge;  // of each byte
    size_t known_bytes = 0;          // from its start
};

// How a GPU splits a warp's access over the banks of shared memory and L1.
struct Banks {
    int count, width_bytes;
};

// How a GPU turns a warp's global access into transactions.
WARPSIM_ENUM(Coalescing, kSectors, kLines, kHalfWarpSegments, kHalfWarpInOrder)

// A constant whose value the launch decides.
struct BankRead {
    Slot slot;
    uint32_t address;
    int size_bytes;
    bool is_signed;
};

// A texture or a surface. Its levels follow each other, and in each its layers, slices and rows.
struct Texture {
    uint32_t handle;
    uint64_t address;
    std::array<int32_t, 3> size;  // in texels
    int32_t layers, levels;       // a cube has six layers
    int64_t pitch_bytes;          // of a row; 0 if rows have no gaps
    Type type;
    int channels;
    std::array<Addressing, 3> addressing;
    bool interpolates, interpolates_levels, normalizes_coordinates, normalizes_values;
    std::array<float, 4> border;
    float level_bias, least_level, most_level;
};

// Lowered code, which all launches of a kernel share.
struct Program {
    std::vector<Instruction> code;
    std::vector<MicroOp> ops;
    int register_slots;
    std::vector<Value> constants;  // last first, so that a slot counts back from the end
    std::vector<BankRead> bank_reads;
    std::vector<int32_t> function_entries;
    bool holds_shared_values, computes_stores;
    bool drains_scoreboards;  // some instruction has a drain_mask
};

// A program with its launch geometry and arguments.
struct Kernel {
    std::shared_ptr<const Program> program;
    std::span<const Instruction> code;  // these two are the program's
    std::span<const MicroOp> ops;
    std::vector<Value> constants;  // the program's, with what it reads from the banks
    std::vector<ConstantBank> constant_banks;
    std::array<int64_t, 3> grid;
    std::array<int, 3> block;
    uint32_t shared_bytes;
    Banks banks;
    Coalescing coalescing;
    int64_t max_block_instructions;
    int64_t l1_bytes;
    std::array<int, 3> cluster;
    bool is_clustered;
    std::vector<Texture> textures;  // by handle
    uint64_t heap_address;          // 0 if there is none
    bool zeroes_memory;  // what was never written, or is out of bounds, is 0 and not unknown

    std::span<const MicroOp> ops_of(const Instruction& instruction) const {
        return ops.subspan(instruction.first_op, instruction.end_op - instruction.first_op);
    }
    int threads_per_block() const { return block[0] * block[1] * block[2]; }
    int warps_per_block() const { return (threads_per_block() + kWarpSize - 1) / kWarpSize; }
    int64_t blocks() const { return grid[0] * grid[1] * grid[2]; }
};

}  // namespace warpsim
