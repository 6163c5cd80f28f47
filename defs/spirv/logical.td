// Comparisons, logic and selection.
#ifndef OPWRIGHT_SPIRV_LOGICAL
#define OPWRIGHT_SPIRV_LOGICAL

include "spirv/types.td"

class SPIRV_CompareOp<string name, string text, TypeConstraint type, list<Trait> traits = []> : SPIRV_CoreOp<name, text,
    !listconcat(traits, [Pure, MixedSignedness, SameTypeOperands, BoolsShapedLike<"operand1", "result">])> {
  let arguments = (ins type:$operand1, type:$operand2);
  let results = (outs SPIRV_Bools:$result);
  let assemblyFormat = "$operand1 `,` $operand2 `:` type($operand1) attr-dict";
}

class SPIRV_TestOp<string name, string text, TypeConstraint type = SPIRV_Floats>
    : SPIRV_CoreOp<name, text, [Pure, BoolsShapedLike<"operand", "result">]> {
  let arguments = (ins type:$operand);
  let results = (outs SPIRV_Bools:$result);
  let assemblyFormat = SPIRV_UnaryFormat;
}

class SPIRV_Compared<string name, TypeConstraint of, string words> {
  string prefix = name;
  TypeConstraint type = of;
  string text = words;
}

defvar SPIRV_FloatOrders = [SPIRV_Compared<"FOrd", SPIRV_Floats, "of floats, false if either is NaN.">,
                            SPIRV_Compared<"FUnord", SPIRV_Floats, "of floats, true if either is NaN.">];

// The meaning of a comparison with this prefix and this relation, such as `lt`.
class SPIRV_Relation<string prefix, string relation> {
  defvar family = !cond(!eq(!substr(prefix, 0, 1), "F"): "f", !eq(prefix, "S"): "s", !eq(prefix, "U"): "u", true: "i");
  defvar holds = (!cast<MeaningOperator>(family # "_" # relation) $operand1, $operand2);
  dag value = !if(!eq(prefix, "FUnord"), (i_or (f_unordered $operand1, $operand2), holds), holds);
}

foreach kind = !listconcat(SPIRV_FloatOrders, [SPIRV_Compared<"I", SPIRV_Integers, "of the bits of integers, element by element.">,
                                               SPIRV_Compared<"Logical", SPIRV_Bools, "of booleans, element by element.">]) in
  foreach test = [["Equal", "`==` ", "eq"], ["NotEqual", "`!=` ", "ne"]] in
    def SPIRV_#kind.prefix#test[0]#Op
        : SPIRV_CompareOp<kind.prefix # test[0], test[1] # kind.text, kind.type, [Commutative]> {
      let meaning = SPIRV_Relation<kind.prefix, test[2]>.value;
    }

foreach kind = !listconcat(SPIRV_FloatOrders, [SPIRV_Compared<"S", SPIRV_Integers, "of integers, read as signed whatever their type says.">,
                                               SPIRV_Compared<"U", SPIRV_Integers, "of integers, read as unsigned whatever their type says.">]) in
  foreach test = [["LessThan", "`<` ", "lt"], ["LessThanEqual", "`<=` ", "le"], ["GreaterThan", "`>` ", "gt"],
                  ["GreaterThanEqual", "`>=` ", "ge"]] in
    def SPIRV_#kind.prefix#test[0]#Op : SPIRV_CompareOp<kind.prefix # test[0], test[1] # kind.text, kind.type> {
      let meaning = SPIRV_Relation<kind.prefix, test[2]>.value;
    }

def SPIRV_OrderedOp : SPIRV_CompareOp<"Ordered",
    "Whether neither float is NaN, element by element.", SPIRV_Floats, [Commutative]> {
  let meaning = (i_not (f_unordered $operand1, $operand2));
}
def SPIRV_UnorderedOp : SPIRV_CompareOp<"Unordered",
    "Whether either float is NaN, element by element.", SPIRV_Floats, [Commutative]> {
  let meaning = (f_unordered $operand1, $operand2);
}
def SPIRV_LogicalAndOp : SPIRV_CompareOp<"LogicalAnd",
    "Whether both hold. Poison in either operand gives poison.", SPIRV_Bools, [Commutative]> {
  let meaning = (i_and $operand1, $operand2);
}
def SPIRV_LogicalOrOp : SPIRV_CompareOp<"LogicalOr",
    "Whether either holds. Poison in either operand gives poison.", SPIRV_Bools, [Commutative]> {
  let meaning = (i_or $operand1, $operand2);
}
def SPIRV_LogicalNotOp : SPIRV_TestOp<"LogicalNot",
    "True for false and false for true, element by element.", SPIRV_Bools> { let meaning = (i_not $operand); }
def SPIRV_IsFiniteOp : SPIRV_TestOp<"IsFinite", "Whether a float is neither infinite nor NaN."> {
  let meaning = (f_is_finite $operand);
}
def SPIRV_IsInfOp : SPIRV_TestOp<"IsInf",
    "Whether a float is infinite, with either sign. A NaN is not."> { let meaning = (f_is_infinite $operand); }
def SPIRV_IsNanOp : SPIRV_TestOp<"IsNan",
    "Whether a float is a NaN, of any sign and payload."> { let meaning = (f_is_nan $operand); }

class SPIRV_VoteOp<string name, string text> : SPIRV_CoreOp<name, text, [Pure]> {
  let arguments = (ins SPIRV_VectorOf<I1>:$vector);
  let results = (outs I1:$result);
  let assemblyFormat = "$vector attr-dict `:` type($vector)";
}

def SPIRV_AnyOp : SPIRV_VoteOp<"Any", "Whether any element of a vector of booleans is true."> {
  let meaning = (v_reduce (i_or $so_far, $next), $vector);
}
def SPIRV_AllOp : SPIRV_VoteOp<"All", "Whether every element of a vector of booleans is true."> {
  let meaning = (v_reduce (i_and $so_far, $next), $vector);
}

def SPIRV_SelectOp : SPIRV_CoreOp<"Select", "One of two values, or of each two elements.",
    [Pure, AllTypesMatch<["true_value", "false_value", "result"]>]> {
  let arguments = (ins SPIRV_Bools:$condition, SPIRV_Type:$true_value, SPIRV_Type:$false_value);
  let results = (outs SPIRV_Type:$result);
  let assemblyFormat = "operands attr-dict `:` type($condition) `,` type($result)";
  let verifier = "composite::verify_select";
  let meaning = (ite $condition, $true_value, $false_value);
}

def SPIRV_KHRAssumeTrueOp : SPIRV_VendorOp<"KHR",
    "AssumeTrue", "Promises that a condition holds. If it does not, the behaviour is undefined."> {
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict";
}

#endif
