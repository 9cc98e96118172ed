// The enumerations and constants that Python shares with the core.
#include <cctype>
#include <string>

#include "bindings/bindings.hpp"
#include "exec/driver.hpp"
#include "exec/products.hpp"
#include "isa/numbers.hpp"
#include "sampling/census.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace warpsim {
namespace {

// Exports kPastL1 as PAST_L1.
template <class Enum>
void bind_enum(nb::module_& module, const char* name) {
    nb::enum_<Enum> bound(module, name, nb::is_arithmetic());
    std::string member;
    int value = 0;
    char before = ' ';
    for (const char letter : std::string(names_of(Enum{})) + ",") {
        if (letter == ',') {
            bound.value(member.substr(member.find('_') + 1).c_str(), static_cast<Enum>(value++));
            member.clear();
        } else {
            if (std::isupper(letter) && std::islower(before)) member += '_';
            member += static_cast<char>(std::toupper(letter));
        }
        before = letter;
    }
}

}  // namespace

void bind_constants(nb::module_& module) {
#define BIND_ENUM(Name) bind_enum<Name>(module, #Name)
    BIND_ENUM(Op), BIND_ENUM(Type), BIND_ENUM(Rounding), BIND_ENUM(Ordering), BIND_ENUM(FloatOp),
        BIND_ENUM(Function);
    BIND_ENUM(Special), BIND_ENUM(Shuffle), BIND_ENUM(Combine), BIND_ENUM(Space), BIND_ENUM(Access),
        BIND_ENUM(Level);
    BIND_ENUM(Control), BIND_ENUM(Pipe), BIND_ENUM(LoopExit), BIND_ENUM(Knowledge),
        BIND_ENUM(Count), BIND_ENUM(Event);
    BIND_ENUM(Policy), BIND_ENUM(Coalescing), BIND_ENUM(Stall), BIND_ENUM(Use);
    BIND_ENUM(Demand), BIND_ENUM(Dependence), BIND_ENUM(Touch);
    BIND_ENUM(MatrixMove), BIND_ENUM(ColumnShape), BIND_ENUM(Element), BIND_ENUM(ProductFlag),
        BIND_ENUM(TexelAccess), BIND_ENUM(Geometry), BIND_ENUM(Addressing),
        BIND_ENUM(DriverFunction);
    module.attr("REGION_BITS") = kRegionBits;
    module.attr("SHARED_REGION") = kSharedRegion;
    module.attr("LOCAL_REGION") = kLocalRegion;
    module.attr("FIRST_BUFFER_REGION") = kFirstBufferRegion;
    module.attr("STACK_TOP_BYTES") = kStackTopBytes;
    module.attr("FIRST_FUNCTION_ADDRESS") = kFirstFunctionAddress;
    module.attr("FIRST_DRIVER_ADDRESS") = kFirstDriverAddress;
    module.attr("BETWEEN_BLOCKS") = kBetweenBlocks;
    module.attr("HEAP_SPAN") = Heap::kHeapSpan;
    module.attr("PAGE_BYTES") = kPageBytes;
    module.attr("CONSTANT_BANK_BITS") = kConstantBankBits;
    module.attr("PRODUCT_SCOREBOARD") = kProductScoreboard;
    module.attr("BULK_UNIT_BYTES") = kBulkUnitBytes;
    module.attr("SECTOR_BYTES") = kSectorBytes;
    module.attr("LINE_BYTES") = kLineBytes;
    module.attr("ROW_BYTES") = kRowBytes;
    module.attr("FMAS_PER_INSTRUCTION") = kFmasPerInstruction;
    module.def("region_base", &region_base, "region"_a);
    module.def("from_double", &from_double, "value"_a, "type"_a,
               "The bits of the nearest value of the type.");
    nb::exception<LimitExceeded>(module, "LimitExceeded");
}

}  // namespace warpsim
