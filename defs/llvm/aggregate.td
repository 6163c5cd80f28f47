// Constants, and the parts of vectors, arrays and structs.
#ifndef OPWRIGHT_LLVM_AGGREGATE
#define OPWRIGHT_LLVM_AGGREGATE

include "llvm/base.td"

def LLVM_ConstantOp : LLVM_Op<"mlir.constant", "A number, a vector or an array of numbers.", [Pure, ConstantLike]> {
  let arguments = (ins TypedAttr:$value);
  let results = (outs LLVM_Any:$res);
  let assemblyFormat = "`(` $value `)` attr-dict `:` type($res)";
  let verifier = "aggregate::verify_constant";
}

class LLVM_NullaryOp<string mnemonic, string text> : LLVM_Op<mnemonic, text, [Pure]> {
  let results = (outs LLVM_Any:$res);
  let assemblyFormat = "attr-dict `:` type($res)";
}

def LLVM_UndefOp : LLVM_NullaryOp<"mlir.undef",
    "Any bits, which may differ at each use."> { let meaning = (frozen (poisoned $res)); }
def LLVM_PoisonOp : LLVM_NullaryOp<"mlir.poison", "A value that must not matter."> { let meaning = (poisoned $res); }
def LLVM_ZeroOp : LLVM_NullaryOp<"mlir.zero",
    "All bits zero, in any type; for a pointer that is null."> { let meaning = (v_same 0); }

def LLVM_ExtractElementOp : LLVM_Op<"extractelement",
    "One element of a vector; poison for a position beyond its length.", [Pure, ElementTypeOf<"vector", "res">]> {
  let arguments = (ins LLVM_Vector:$vector, AnySignlessInteger:$position);
  let results = (outs LLVM_Any:$res);
  let assemblyFormat = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)";
  let meaning = (v_part $vector, $position);
}

def LLVM_InsertElementOp : LLVM_Op<"insertelement", "A vector with one element replaced.",
    [Pure, ElementTypeOf<"vector", "value">, AllTypesMatch<["vector", "res"]>]> {
  let arguments = (ins LLVM_Vector:$vector, LLVM_Any:$value, AnySignlessInteger:$position);
  let results = (outs LLVM_Vector:$res);
  let assemblyFormat = "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)";
  let meaning = (v_with_part $vector, $value, $position);
}

def LLVM_ShuffleVectorOp : LLVM_Op<"shufflevector", "Elements of two vectors, in any order; -1 is poison.",
    [Pure, SameTypeOperands]> {
  let arguments = (ins LLVM_Vector:$v1, LLVM_Vector:$v2, DenseI32ArrayAttr:$mask);
  let results = (outs LLVM_Vector:$res);
  let assemblyFormat = [{
    $v1 `,` $v2 ` ` $mask attr-dict `:` type($v1) custom<aggregate::Shuffled>(ref(type($v1)), ref($mask), type($res))
  }];
  let verifier = "aggregate::verify_shuffle";
  let meaning = (v_pick (v_join $v1, $v2), $mask);
}

def LLVM_ExtractValueOp : LLVM_Op<"extractvalue", "A part of an array or a struct.",
    [Pure, Verify<"aggregate::part_is", (args $container, $position, $res)>]> {
  let arguments = (ins LLVM_Aggregate:$container, DenseI64ArrayAttr:$position);
  let results = (outs LLVM_Any:$res);
  let assemblyFormat = [{
    $container `` $position attr-dict `:` type($container)
    custom<aggregate::Part>(ref(type($container)), ref($position), type($res))
  }];
  let meaning = (v_part $container, $position);
}

def LLVM_InsertValueOp : LLVM_Op<"insertvalue", "An array or a struct with one part replaced.",
    [Pure, AllTypesMatch<["container", "res"]>, Verify<"aggregate::part_is", (args $container, $position, $value)>]> {
  let arguments = (ins LLVM_Aggregate:$container, LLVM_Any:$value, DenseI64ArrayAttr:$position);
  let results = (outs LLVM_Aggregate:$res);
  let assemblyFormat = [{
    $value `,` $container `` $position attr-dict `:` type($container)
    custom<aggregate::Part>(ref(type($container)), ref($position), type($value))
  }];
  let meaning = (v_with_part $container, $value, $position);
}

#endif
