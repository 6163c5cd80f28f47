// Branches, calls, and the regions of structured control flow.
#ifndef OPWRIGHT_SPIRV_CONTROL_FLOW
#define OPWRIGHT_SPIRV_CONTROL_FLOW

include "spirv/types.td"

class SPIRV_TerminatorOp<string name, string text, list<Trait> traits = []>
    : SPIRV_CoreOp<name, text, !listconcat([Terminator, SPIRV_InFunction], traits)> {
  let assemblyFormat = "attr-dict";
}

def SPIRV_BranchOp : SPIRV_TerminatorOp<"Branch",
    "Jumps to a block, whose arguments become the operands.", [Pure, BranchOperands<["targetOperands"]>]> {
  let arguments = (ins Variadic<SPIRV_Type>:$targetOperands);
  let successors = (successor AnySuccessor:$target);
  let assemblyFormat = "$target (`(` $targetOperands^ `:` type($targetOperands) `)`)? attr-dict";
}

def SPIRV_BranchConditionalOp : SPIRV_TerminatorOp<"BranchConditional",
    "Jumps to the first block if the condition is true, and else to the second.",
    [Pure, BranchOperands<["trueTargetOperands", "falseTargetOperands"]>]> {
  let arguments = (ins I1:$condition, Variadic<SPIRV_Type>:$trueTargetOperands,
                       Variadic<SPIRV_Type>:$falseTargetOperands, OptionalAttr<I32ArrayAttr>:$branch_weights);
  let successors = (successor AnySuccessor:$trueTarget, AnySuccessor:$falseTarget);
  let assemblyFormat = [{$condition custom<control_flow::Weights>($branch_weights)
    `,` $trueTarget (`(` $trueTargetOperands^ `:` type($trueTargetOperands) `)`)?
    `,` $falseTarget (`(` $falseTargetOperands^ `:` type($falseTargetOperands) `)`)? attr-dict}];
  let verifier = "control_flow::verify_conditional";
}

def SPIRV_SwitchOp : SPIRV_TerminatorOp<"Switch", "Jumps by the value of an integer.",
    [Pure, BranchOperands<["defaultOperands", "targetOperands"]>]> {
  let arguments = (ins SPIRV_Integer:$selector, Variadic<AnyType>:$defaultOperands,
                       VariadicOfVariadic<AnyType, "case_operand_segments">:$targetOperands,
                       OptionalAttr<ElementsAttr>:$literals, DenseI32ArrayAttr:$case_operand_segments);
  let successors = (successor AnySuccessor:$defaultTarget, VariadicSuccessor:$targets);
  let assemblyFormat = [{$selector `:` type($selector) `,` custom<control_flow::Cases>(ref(type($selector)),
    $defaultTarget, $defaultOperands, $literals, $targets, $targetOperands, $case_operand_segments) attr-dict}];
  let verifier = "control_flow::verify_switch";
}

def SPIRV_ReturnOp : SPIRV_TerminatorOp<"Return",
    "Leaves a function that has no result.", [Pure, Verify<"control_flow::returns">]>;

def SPIRV_ReturnValueOp : SPIRV_TerminatorOp<"ReturnValue",
    "Leaves a function, with the operand as its result.", [Pure, Verify<"control_flow::returns">]> {
  let arguments = (ins SPIRV_Type:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def SPIRV_KillOp : SPIRV_TerminatorOp<"Kill", "Ends the invocation of a fragment shader, and discards its outputs.">;
def SPIRV_UnreachableOp : SPIRV_TerminatorOp<"Unreachable",
    "Ends a block that never runs. To reach it is undefined behaviour."> {
  let verifier = "control_flow::verify_unreachable";
}

def SPIRV_FunctionCallOp : SPIRV_CoreOp<"FunctionCall", "Calls a function of this module. A shader may not recurse.",
    [SPIRV_InFunction, InlinableCall<[SPIRV_ReturnOp, SPIRV_ReturnValueOp], [SPIRV_BranchOp], "control_flow::may_inline">]> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<SPIRV_Type>:$arguments,
                       OptionalAttr<DictArrayAttr>:$arg_attrs, OptionalAttr<DictArrayAttr>:$res_attrs);
  let results = (outs Optional<SPIRV_Type>:$return_value);
  let assemblyFormat = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)";
  let verifier = "control_flow::verify_call";
}

class SPIRV_ConstructOp<string name, string text, dag control>
    : SPIRV_Op<"mlir." # name, text, [SPIRV_InFunction, FixedBlocks]> {
  let arguments = control;
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region AnyRegion:$body);
  let assemblyFormat = "custom<control_flow::Control>($" # name # "_control) (`->` type($results)^)? "
                     # "attr-dict-with-keyword $body";
  let verifier = "control_flow::verify_" # name;
}

def SPIRV_SelectionOp : SPIRV_ConstructOp<"selection", "A selection: a header first, and a merge block last.",
  (ins SPIRV_SelectionControl:$selection_control)>;
def SPIRV_LoopOp : SPIRV_ConstructOp<"loop",
  "A loop: an entry and a header first, and a continue block and a merge block last.",
  (ins SPIRV_LoopControl:$loop_control)>;

def SPIRV_MergeOp : SPIRV_Op<"mlir.merge", "Leaves a selection or a loop, with its results.",
    [Pure, Terminator, ParentOneOf<["spirv.mlir.selection", "spirv.mlir.loop"]>]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif
