// The steps from a `spirv.module` to LLVM functions that run whole workgroups, and the ops that exist between them.
#ifndef OPWRIGHT_GRID
#define OPWRIGHT_GRID

include "llvm/base.td"

def Grid : Dialect<"grid", "A compute shader on its way to the CPU, where each invocation is a SIMD lane."> {
  let rustModule = "opwright::conversion::grid::ops";
}

class Grid_Op<string mnemonic, string text, list<Trait> traits = []> : Op<Grid, mnemonic, traits> {
  let summary = text;
}

class Grid_LaneOp<string mnemonic, string text, list<Trait> traits = []>
    : Grid_Op<mnemonic, text, !listconcat([HasParent<"grid.kernel">], traits)>;

def Grid_ProgramOp : Grid_Op<"program", "What a `spirv.module` held. Its functions may mix `spirv` and `llvm` ops.",
    [SymbolTable, NoTerminator, NoRegionArguments, SingleBlock]> {
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "attr-dict-with-keyword $body";
}

// What the `opwright_kernel` of the ABI says.
defvar Grid_Sizes = (ins ConfinedAttr<DenseI64ArrayAttr, [ArrayCount<3>]>:$workgroup_size, U32Attr:$subgroup_size,
                         U32Attr:$push_constant_size);
defvar Grid_SizesFormat = "`workgroup` $workgroup_size `subgroup` $subgroup_size `push` $push_constant_size ";

def Grid_EntryOp : Grid_Op<"entry", "Asks for a kernel with the name `symbol` that runs the function `fn`.",
    [HasParent<"grid.program">]> {
  let description = "`bindings` has the set and then the number of each binding, in the order of the ABI.";
  let arguments = !con((ins SymbolNameAttr:$symbol, FlatSymbolRefAttr:$fn, DenseI64ArrayAttr:$bindings), Grid_Sizes);
  let assemblyFormat = !strconcat("$symbol `=` $fn ", Grid_SizesFormat, "`bindings` $bindings attr-dict");
  let verifier = "verify::entry";
}

def Grid_Source : EnumAttr<Grid, "source", Numbered<["lane", "batch", "group_id", "group_count", "buffers",
    "buffer_count", "data", "size", "push_constants", "pushed", "memory"]>.cases, "Where an input comes from.">;

def Grid_InputAttr : AttrDef<Grid, "input",
    "What a kernel's argument is. The number is an axis, a binding's position, a byte offset or a memory's position."> {
  let parameters = (ins Grid_Source:$source, DefaultValuedAttr<U32Attr, "0">:$number);
  let assemblyFormat = "`<` $source ($number^)? `>`";
}

def Grid_Sharing : EnumAttr<Grid, "sharing", Numbered<["shared", "cleared", "private"]>.cases,
    "Whose a memory is: a workgroup's, a workgroup's that starts as zeros, or a batch's.">;

def Grid_MemoryAttr : AttrDef<Grid, "memory", "Bytes that a kernel provides itself."> {
  let parameters = (ins Grid_Sharing:$sharing, ConfinedAttr<I64Attr, [IntMinValue<0>]>:$bytes);
}

def Grid_KernelOp : Grid_Op<"kernel", "One invocation, with every call inlined and every value a scalar.",
    [Symbol, IsolatedFromAbove]> {
  let description = [{
    A branch goes forward, bar one back edge from the last block of each loop, and only the last block returns.
    `inputs` says what each argument of the entry block is. Each of `memories` is a `#grid.memory`, or the bytes of a
    constant table. Buffers may be declared to be `aliased`.
  }];
  let arguments = !con((ins SymbolNameAttr:$sym_name, U32Attr:$binding_count, ArrayOfAttr<Grid_InputAttr>:$inputs,
                            ArrayAttr:$memories, UnitAttr:$aliased), Grid_Sizes);
  let regions = (region AnyRegion:$body);
  let assemblyFormat = !strconcat("$sym_name ", Grid_SizesFormat,
      "`bindings` $binding_count `inputs` $inputs `memories` $memories attr-dict-with-keyword $body");
  let verifier = "verify::kernel";
}

def Grid_GetOp : Grid_LaneOp<"get", "Reads a scalar variable, which starts as zero.", [ReadsMemory]> {
  let arguments = (ins U32Attr:$variable);
  let results = (outs AnyType:$res);
  let assemblyFormat = "$variable attr-dict `:` type($res)";
}

def Grid_SetOp : Grid_LaneOp<"set", "Writes a scalar variable."> {
  let arguments = (ins U32Attr:$variable, AnyType:$value);
  let assemblyFormat = "$variable `,` $value attr-dict `:` type($value)";
}

def Grid_Action : EnumAttr<Grid, "action", Numbered<["load", "store", "atomic_load", "update", "compare_exchange"]>.cases,
    "What an access does.">;

def Grid_AccessOp : Grid_LaneOp<"access", "Reads or writes consecutive scalars of one type, if they lie in a region."> {
  let description = [{
    The region is `size` bytes at `base`; a size of -1 is not checked. The scalars are at `offset` plus each signed
    index times its stride. A stray access gives zeros, writes nothing, and marks the out-of-bounds word `flag`.
    No other thread sees an `exclusive` region. With `parts`, the scalars are words that cover several accesses: each
    pair is the first byte of one and the byte after its last, and each strays by itself.
  }];
  let arguments = (ins LLVM_PointerType:$base, I64:$size, I32:$flag, Variadic<AnySignlessInteger>:$indices,
                       Variadic<AnyType>:$values, DenseI64ArrayAttr:$strides, I64Attr:$offset, Grid_Action:$action,
                       DefaultValuedAttr<LLVM_AtomicBinOp, "xchg">:$update, UnitAttr:$exclusive,
                       OptionalAttr<DenseI64ArrayAttr>:$parts);
  let results = (outs Variadic<AnyType>:$loaded);
  let assemblyFormat = [{
    keyword($action) $base `[` $indices `]` `strides` $strides `offset` $offset `size` $size `flag` $flag
    (`with` $values^)? attr-dict `:` functional-type(operands, results)
  }];
  let verifier = "verify::access";
}

def Grid_BarrierOp : Grid_LaneOp<"barrier", "Waits for the workgroup. Only an `llvm.br` follows it in its block."> {
  let assemblyFormat = "attr-dict";
}

def Grid_SyncOp : Grid_LaneOp<"sync", "A barrier among lanes, which are together anyway. No access moves past it."> {
  let assemblyFormat = "attr-dict";
}

def Grid_LanesOp : Grid_LaneOp<"lanes", "A constant for each lane. The list repeats.", [Pure]> {
  let arguments = (ins DenseI64ArrayAttr:$values);
  let results = (outs I32:$res);
  let assemblyFormat = "$values attr-dict";
  let verifier = "verify::lanes";
}

def Grid_FirstOp : Grid_LaneOp<"first", "What lane 0 has, active or not.", [Pure]> {
  let arguments = (ins I32:$value);
  let results = (outs I32:$res);
  let assemblyFormat = "$value attr-dict";
}

def Grid_GuessOp : Grid_LaneOp<"guess", "Gives `value`, and promises that every lane of `twin` equals it if `holds`.",
    [Pure]> {
  let arguments = (ins I32:$value, I32:$twin, I1:$holds);
  let results = (outs I32:$res);
  let assemblyFormat = "$value `is` $twin `if` $holds attr-dict";
}

def Grid_ActiveOp : Grid_LaneOp<"active", "Whether the lane runs this block. Arithmetic runs in the other lanes too.",
    [ReadsMemory]> {
  let results = (outs I1:$res);
  let assemblyFormat = "attr-dict";
}

def Grid_BallotOp : Grid_LaneOp<"ballot", "One bit for each active lane of the batch whose condition holds.",
    [ReadsMemory]> {
  let arguments = (ins I1:$condition);
  let results = (outs AnySignlessInteger:$res);
  let assemblyFormat = "$condition attr-dict `:` type($res)";
}

def Grid_ShuffleOp : Grid_LaneOp<"shuffle", "What another lane of the batch has. The lane number wraps.",
    [ReadsMemory, AllTypesMatch<["value", "res"]>]> {
  let arguments = (ins AnyType:$value, I32:$lane);
  let results = (outs AnyType:$res);
  let assemblyFormat = "$value `,` $lane attr-dict `:` type($res)";
}

let rustModule = "opwright::conversion::grid", anchor = "builtin.module" in {
  def GridDeclare : Pass<"grid-declare",
      "Make a grid.program of each specialized spirv.module, with the ABI of its compute entry points.", "declare::run"> {
    let options = [
      Option<"subgroup-size", "u32", "16", "A power of two from 1 to 64.">,
      Option<"prefix", "String", "opwright_kernel_", "What each exported symbol starts with.">,
    ];
  }
  def GridLowerValues : Pass<"grid-lower-values",
      "Lower the ops of a grid.program that compute values from values to the llvm dialect.", "values::run">;
  def GridFlatten : Pass<"grid-flatten",
      "Write each entry of a grid.program as a grid.kernel: inlined, in scalars, with explicit addresses.", "flatten::run">;
  let anchor = "grid.kernel" in {
    def GridPromote : Pass<"grid-promote", "Make SSA values of the variables of a grid.kernel.", "promote::run">;
    def GridSimplify : Pass<"grid-simplify",
        "Fold, share and unroll in a grid.kernel, and make variables of the arrays that only constants index.", "simplify::run">;
    def GridBet : Pass<"grid-bet",
        "Give each small loop of a grid.kernel a copy for the trips in which its lanes stay together.", "speculate::bet">;
    def GridBundle : Pass<"grid-bundle",
        "Make one access of those in a grid.kernel that lie a few bytes apart in each lane.", "bundle::run">;
    def GridGuess : Pass<"grid-guess",
        "Give the indices of a grid.kernel that are likely to be affine a scalar twin.", "speculate::guess">;
  }
  def GridWiden : Pass<"grid-widen",
      "Write each grid.kernel as LLVM functions that run whole workgroups, with the kernel ABI.", "export::run">;
}

#endif
