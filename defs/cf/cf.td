// The `cf` dialect.
#ifndef OPWRIGHT_CF_CF
#define OPWRIGHT_CF_CF

include "prelude.td"

def CF : Dialect<"cf", "Branches between blocks."> {
  let rustModule = "opwright::dialect::cf";
}

class CF_Edge<string block, string values> {
  string format = "$" # block # " (`(` $" # values # "^ `:` type($" # values # ") `)`)? ";
}

def CF_BranchOp : Op<CF, "br", [Pure, Terminator, BranchOperands<["destOperands"]>]> {
  let summary = "Jumps to a block, whose arguments become the operands.";
  let arguments = (ins Variadic<AnyType>:$destOperands);
  let successors = (successor AnySuccessor:$dest);
  let assemblyFormat = CF_Edge<"dest", "destOperands">.format # "attr-dict";
  let executor = "execute::branch";
}

def CF_CondBranchOp : Op<CF, "cond_br", [Pure, Terminator, BranchOperands<["trueDestOperands", "falseDestOperands"]>]> {
  let summary = "Jumps to one of two blocks.";
  let arguments = (ins I1:$condition, Variadic<AnyType>:$trueDestOperands, Variadic<AnyType>:$falseDestOperands,
                       OptionalAttr<DenseI32ArrayAttr>:$branch_weights);
  let successors = (successor AnySuccessor:$trueDest, AnySuccessor:$falseDest);
  let assemblyFormat = "$condition (`weights` `(` $branch_weights^ `)`)? `,` " # CF_Edge<"trueDest", "trueDestOperands">.format
                       # "`,` " # CF_Edge<"falseDest", "falseDestOperands">.format # "attr-dict";
  let executor = "execute::conditional";
}

def CF_SwitchOp : Op<CF, "switch", [Pure, Terminator, BranchOperands<["defaultOperands", "caseOperands"]>]> {
  let summary = "Jumps to the block for an integer's value.";
  let arguments = (ins AnyInteger:$flag, Variadic<AnyType>:$defaultOperands,
                       VariadicOfVariadic<AnyType, "case_operand_segments">:$caseOperands,
                       OptionalAttr<ElementsAttr>:$case_values, DenseI32ArrayAttr:$case_operand_segments);
  let successors = (successor AnySuccessor:$defaultDestination, VariadicSuccessor:$caseDestinations);
  let assemblyFormat = [{$flag `:` type($flag) `,` custom<Cases>(ref(type($flag)), $defaultDestination, $defaultOperands,
    $case_values, $caseDestinations, $caseOperands, $case_operand_segments) attr-dict}];
  let verifier = "verify_switch";
  let executor = "execute::switch";
}

def CF_AssertOp : Op<CF, "assert"> {
  let summary = "Stops the program unless a condition holds.";
  let arguments = (ins I1:$arg, StrAttr:$msg);
  let assemblyFormat = "$arg `,` $msg attr-dict";
  let executor = "execute::assert";
}

def : Pat<(CF_CondBranchOp -1, $values, $_, $block, $_), (CF_BranchOp $values, $block)>;
def : Pat<(CF_CondBranchOp 0, $_, $values, $_, $block), (CF_BranchOp $values, $block)>;
def : Pat<(CF_CondBranchOp $_, $values, $values, $block, $block), (CF_BranchOp $values, $block)>;
def : Pattern<(CF_AssertOp -1), []>;

#endif
