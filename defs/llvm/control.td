// Branches, calls and returns.
#ifndef OPWRIGHT_LLVM_CONTROL
#define OPWRIGHT_LLVM_CONTROL

include "llvm/base.td"

def LLVM_BrOp : LLVM_Op<"br",
    "Jumps to a block, whose arguments become the operands.", [Terminator, Pure, BranchOperands<["dest_operands"]>]> {
  let arguments = (ins Variadic<LLVM_Any>:$dest_operands);
  let successors = (successor AnySuccessor:$dest);
  let assemblyFormat = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict";
}

def LLVM_CondBrOp : LLVM_Op<"cond_br", "Goes to one of two blocks.",
    [Terminator, Pure, BranchOperands<["true_operands", "false_operands"]>]> {
  let arguments = (ins I1:$condition, Variadic<LLVM_Any>:$true_operands, Variadic<LLVM_Any>:$false_operands,
                       OptionalAttr<DenseI32ArrayAttr>:$branch_weights);
  let successors = (successor AnySuccessor:$true_dest, AnySuccessor:$false_dest);
  let assemblyFormat = [{
    $condition (`weights` `(` $branch_weights^ `)`)? `,`
    $true_dest (`(` $true_operands^ `:` type($true_operands) `)`)? `,`
    $false_dest (`(` $false_operands^ `:` type($false_operands) `)`)? attr-dict
  }];
}

def LLVM_SwitchOp : LLVM_Op<"switch", "Goes to the block of an integer's case.",
    [Terminator, Pure, BranchOperands<["default_operands", "case_operands"]>]> {
  let arguments = (ins AnySignlessInteger:$value, Variadic<LLVM_Any>:$default_operands,
                       VariadicOfVariadic<LLVM_Any, "case_operand_segments">:$case_operands,
                       OptionalAttr<ElementsAttr>:$case_values, DenseI32ArrayAttr:$case_operand_segments);
  let successors = (successor AnySuccessor:$default_dest, VariadicSuccessor:$case_dests);
  let assemblyFormat = [{
    $value `:` type($value) `,` $default_dest (`(` $default_operands^ `:` type($default_operands) `)`)?
    custom<control::Cases>(ref(type($value)), $case_values, $case_dests, $case_operands, $case_operand_segments) attr-dict
  }];
  let verifier = "control::verify_switch";
}

def LLVM_UnreachableOp : LLVM_Op<"unreachable", "A place that is never reached.", [Terminator]> {
  let assemblyFormat = "attr-dict";
}

def LLVM_ReturnOp : LLVM_Op<"return", "Leaves a function, or gives a global its value.", [Terminator, Pure]> {
  let arguments = (ins Optional<LLVM_Any>:$arg);
  let assemblyFormat = "attr-dict ($arg^ `:` type($arg))?";
  let verifier = "control::verify_return";
}

// Those that a function and a call of it share. Each is the LLVM attribute of that name, without the `_`.
defvar LLVM_CallFlags = (ins UnitAttr:$convergent, UnitAttr:$no_unwind, UnitAttr:$will_return, UnitAttr:$no_inline,
                             UnitAttr:$always_inline);

def LLVM_CallOp : LLVM_Op<"call", "Calls a function that this module defines or declares."> {
  let description = "It has no operand bundles, but MLIR's generic form needs their empty lists.";
  let arguments = !con((ins FlatSymbolRefAttr:$callee, Variadic<LLVM_Any>:$callee_operands,
                            Variadic<LLVM_Any>:$op_bundle_operands, DenseI32ArrayAttr:$op_bundle_sizes,
                            DefaultValuedAttr<LLVM_CConv, "ccc">:$CConv), LLVM_CallFlags);
  let results = (outs Optional<LLVM_Any>:$res);
  let assemblyFormat = [{
    custom<symbols::Convention>($CConv) $callee `(` $callee_operands `)`
    custom<control::Bundles>($op_bundle_operands, $op_bundle_sizes) attr-dict `:` functional-type($callee_operands, results)
  }];
  let verifier = "control::verify_call";
}

#endif
