// The passes that use the ranges of integers.
#ifndef OPWRIGHT_RANGE_PASSES
#define OPWRIGHT_RANGE_PASSES

include "prelude.td"

let rustModule = "opwright::analysis" in {
  def IntRangeOptimizations : Pass<"int-range-optimizations",
    "Replace what has only one possible value by a constant, and drop remainders that change nothing.", "passes::optimize">;
  def ArithUnsignedWhenEquivalent : Pass<"arith-unsigned-when-equivalent",
    "Use the unsigned op where no operand can be negative.", "passes::make_unsigned">;
}

#endif
