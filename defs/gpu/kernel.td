// Kernels, and the ops that run inside them.
#ifndef OPWRIGHT_GPU_KERNEL
#define OPWRIGHT_GPU_KERNEL

include "gpu/types.td"

def GPU_ModuleOp : GPU_Op<"module", "The code of one device program.",
    [Symbol, SymbolTable, NoTerminator, NoRegionArguments, GraphRegion]> {
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<ArrayAttr>:$targets, OptionalAttr<AnyAttr>:$offloadingHandler);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "$sym_name (`<` $offloadingHandler^ `>`)? custom<kernel::Targets>($targets) attr-dict-with-keyword $bodyRegion";
}

defvar GPU_Sizes = OptionalAttr<ConfinedAttr<DenseI32ArrayAttr, [ArrayCount<3>]>>;

def GPU_FuncOp : GPU_Op<"func", "A device function; with `kernel`, one that the host can launch.",
    [FunctionLike, ExtraArguments, HasParent<"gpu.module">]> {
  let description = "Its workgroup and private attributions are further arguments of its entry block.";
  let arguments = (ins TypeAttrOf<FunctionType>:$function_type, OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs, OptionalAttr<DictArrayAttr>:$workgroup_attrib_attrs,
                       OptionalAttr<DictArrayAttr>:$private_attrib_attrs, GPU_Sizes:$known_block_size,
                       GPU_Sizes:$known_grid_size, GPU_Sizes:$known_cluster_size);
  let regions = (region AnyRegion:$body);
  let assemblyFormat = [{custom<kernel::Header>($function_type, $arg_attrs, $res_attrs, $workgroup_attrib_attrs,
                                                $private_attrib_attrs, attr-dict) $body}];
  let verifier = "kernel::verify_function";
}

class GPU_TerminatorOp<string mnemonic, string text, list<Trait> traits> : GPU_Op<mnemonic, text, !listconcat([Pure, Terminator], traits)> {
  let arguments = (ins Variadic<AnyType>:$operands);
  let assemblyFormat = "attr-dict ($operands^ `:` type($operands))?";
}
def GPU_ReturnOp : GPU_TerminatorOp<"return", "Leaves a `gpu.func`. A kernel returns no values.",
  [HasParent<"gpu.func">, Verify<"opwright::dialect::func::verify_return", (args $operands)>]>;
def GPU_YieldOp : GPU_TerminatorOp<"yield", "Ends the region of a reduction.", []>;

// `bound` names the attribute of the kernel that fixes the size; `isSize` tells a size from an id.
class GPU_LaunchOp<string mnemonic, string text, string bound, bit isSize>
    : GPU_Op<mnemonic, text, [Pure, RangeFrom<"kernel::launch_range", (args $dimension, $upper_bound, bound, isSize)>]> {
  let arguments = (ins GPU_Dimension:$dimension, OptionalAttr<IndexAttr>:$upper_bound);
  let results = (outs Index:$result);
  let assemblyFormat = "$dimension (`upper_bound` $upper_bound^)? attr-dict";
}
def GPU_ThreadIdOp : GPU_LaunchOp<"thread_id", "The invocation's place in its workgroup.", "known_block_size", false>;
def GPU_BlockDimOp : GPU_LaunchOp<"block_dim",
    "The number of invocations of a workgroup along one axis; at least 1.", "known_block_size", true>;
def GPU_BlockIdOp : GPU_LaunchOp<"block_id", "The workgroup's place in the grid.", "known_grid_size", false>;
def GPU_GridDimOp : GPU_LaunchOp<"grid_dim",
    "The number of workgroups of the launch along one axis; at least 1.", "known_grid_size", true>;
def GPU_GlobalIdOp : GPU_LaunchOp<"global_id", "The invocation's place in the grid.", "", false>;

class GPU_SubgroupValueOp<string mnemonic, string text, int bound, bit isSize, string type = " `:` type($result)">
    : GPU_Op<mnemonic, text, [Pure, RangeFrom<"kernel::bounded_range", (args $upper_bound, bound, isSize)>]> {
  let arguments = (ins OptionalAttr<IndexAttr>:$upper_bound);
  let results = (outs Index:$result);
  let assemblyFormat = "(`upper_bound` $upper_bound^)? attr-dict" # type;
}
def GPU_LaneIdOp : GPU_SubgroupValueOp<"lane_id", "The invocation's place in its subgroup.", 128, false, "">;
def GPU_SubgroupSizeOp : GPU_SubgroupValueOp<"subgroup_size",
    "The number of lanes of a subgroup, whether or not all are active.", 128, true>;
def GPU_SubgroupIdOp : GPU_SubgroupValueOp<"subgroup_id", "The subgroup's place in its workgroup.", 0xFFFFFFFF, false>;
def GPU_NumSubgroupsOp : GPU_SubgroupValueOp<"num_subgroups", "The number of subgroups in a workgroup.", 0xFFFFFFFF, true>;

def GPU_BarrierOp : GPU_Op<"barrier", "Waits for the workgroup, whose earlier accesses to memory then become visible."> {
  let assemblyFormat = "attr-dict";
}

defvar GPU_Number = AnyTypeOf<[AnyInteger, AnyFloat]>;
defvar GPU_Numbers = AnyTypeOf<[GPU_Number, ConfinedType<VectorOf<[GPU_Number]>, [HasRank<[1]>], "a vector of such">]>;

def GPU_AllReduceOp : GPU_Op<"all_reduce", "Combines a value over the workgroup, by a named op or by a region.",
    [SameOperandsAndResultType, IsolatedFromAbove]> {
  let arguments = (ins GPU_Number:$value, OptionalAttr<GPU_AllReduceOperation>:$op, UnitAttr:$uniform);
  let results = (outs GPU_Number:$result);
  let regions = (region AnyRegion:$body);
  let assemblyFormat = "($op^)? $value (`uniform` $uniform^)? $body attr-dict `:` functional-type(operands, results)";
  let verifier = "kernel::verify_all_reduce";
}

def GPU_SubgroupReduceOp : GPU_Op<"subgroup_reduce", "Combines a value over the subgroup, or over clusters of its lanes.",
    [SameOperandsAndResultType]> {
  let arguments = (ins GPU_Numbers:$value, GPU_AllReduceOperation:$op, UnitAttr:$uniform,
                       OptionalAttr<ConfinedAttr<I32Attr, [IntPowerOf2]>>:$cluster_size,
                       DefaultValuedAttr<ConfinedAttr<I32Attr, [IntPowerOf2]>, "1">:$cluster_stride);
  let results = (outs GPU_Numbers:$result);
  let assemblyFormat = [{$op $value (`uniform` $uniform^)?
    (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?
    attr-dict `:` functional-type(operands, results)}];
  let verifier = "kernel::verify_subgroup_reduce";
}

class GPU_ExchangeOp<string mnemonic, string text, dag operands, string format>
    : GPU_Op<mnemonic, text, [AllTypesMatch<["value", "result"]>]> {
  let arguments = !con((ins GPU_Numbers:$value), operands);
  let results = (outs GPU_Numbers:$result, I1:$valid);
  let assemblyFormat = format # "$value `,` $offset `,` $width attr-dict `:` type($value)";
}
def GPU_ShuffleOp : GPU_ExchangeOp<"shuffle", "The value of another of the first `width` lanes, and whether there is one.",
  (ins I32:$offset, I32:$width, GPU_ShuffleMode:$mode), "$mode ">;
def GPU_RotateOp : GPU_ExchangeOp<"rotate", "The value of the lane `offset` further on, in a ring of `width` lanes.",
    (ins ConfinedAttr<I32Attr, [IntMinValue<0>]>:$offset, ConfinedAttr<I32Attr, [IntPowerOf2]>:$width), ""> {
  let verifier = "kernel::verify_rotate";
}

def GPU_SubgroupBroadcastOp : GPU_Op<"subgroup_broadcast",
    "The value of the first active lane, or of the stated one, which must be active and the same for all.", [AllTypesMatch<["src", "result"]>]> {
  let arguments = (ins AnyType:$src, Optional<I32>:$lane, GPU_BroadcastType:$broadcast_type);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)";
}

def GPU_PrintfOp : GPU_Op<"printf", "Prints, as C's `printf` does. The output of invocations comes in any order."> {
  let arguments = (ins StrAttr:$format, Variadic<AnyTypeOf<[AnyInteger, Index, AnyFloat]>>:$args);
  let assemblyFormat = "$format attr-dict (`,` $args^ `:` type($args))?";
}

def : Fold<(GPU_SubgroupReduceOp $value, $_, $_, 1), (replaceWithValue $value)>;

#endif
