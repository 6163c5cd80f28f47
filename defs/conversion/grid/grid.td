// What one invocation does besides scalar `llvm` arithmetic and branches. These ops exist only between the two halves
// of the grid transformation.
#ifndef OPWRIGHT_GRID
#define OPWRIGHT_GRID

include "llvm/base.td"

def Grid : Dialect<"grid", "One invocation of a kernel, on its way to becoming a SIMD lane."> {
  let rustModule = "opwright::conversion::grid::ops";
}

class Grid_Op<string mnemonic, string text, list<Trait> traits = []> : Op<Grid, mnemonic, traits> {
  let summary = text;
}

def Grid_GetOp : Grid_Op<"get", "Reads a scalar variable, which starts as zero.", [ReadsMemory]> {
  let arguments = (ins U32Attr:$variable);
  let results = (outs AnyType:$res);
}

def Grid_SetOp : Grid_Op<"set", "Writes a scalar variable."> {
  let arguments = (ins U32Attr:$variable, AnyType:$value);
}

def Grid_Action : EnumAttr<Grid, "action", Numbered<["load", "store", "atomic_load", "update", "compare_exchange"]>.cases,
    "What an access does.">;

def Grid_AccessOp : Grid_Op<"access", "Reads or writes consecutive scalars of one type, if they lie in a region."> {
  let description = [{
    The region is `size` bytes at `base`; a size of -1 is not checked. The scalars are at `offset` plus each signed
    index times its stride. A stray access gives zeros, writes nothing, and marks the out-of-bounds word `flag`.
    No other thread sees an `exclusive` region.
  }];
  let arguments = (ins AnyType:$base, I64:$size, I32:$flag, Variadic<AnySignlessInteger>:$indices,
                       Variadic<AnyType>:$values, DenseI64ArrayAttr:$strides, I64Attr:$offset, Grid_Action:$action,
                       DefaultValuedAttr<LLVM_AtomicBinOp, "xchg">:$update, UnitAttr:$exclusive);
  let results = (outs Variadic<AnyType>:$loaded);
}

def Grid_BarrierOp : Grid_Op<"barrier", "Waits for the workgroup. Only an `llvm.br` follows it in its block.">;

def Grid_ActiveOp : Grid_Op<"active", "Whether the lane runs this block. Arithmetic runs in the other lanes too.",
    [ReadsMemory]> {
  let results = (outs I1:$res);
}

def Grid_BallotOp : Grid_Op<"ballot", "One bit for each active lane of the batch whose condition holds.", [ReadsMemory]> {
  let arguments = (ins I1:$condition);
  let results = (outs AnySignlessInteger:$res);
}

def Grid_ShuffleOp : Grid_Op<"shuffle", "What another lane of the batch has. The lane number wraps.",
    [ReadsMemory, AllTypesMatch<["value", "res"]>]> {
  let arguments = (ins AnyType:$value, I32:$lane);
  let results = (outs AnyType:$res);
}

#endif
