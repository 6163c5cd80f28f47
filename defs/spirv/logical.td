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

foreach kind = !listconcat(SPIRV_FloatOrders, [SPIRV_Compared<"I", SPIRV_Integers, "of integers.">,
                                               SPIRV_Compared<"Logical", SPIRV_Bools, "of booleans.">]) in
  foreach test = [["Equal", "`==` "], ["NotEqual", "`!=` "]] in
    def SPIRV_#kind.prefix#test[0]#Op
        : SPIRV_CompareOp<kind.prefix # test[0], test[1] # kind.text, kind.type, [Commutative]>;

foreach kind = !listconcat(SPIRV_FloatOrders, [SPIRV_Compared<"S", SPIRV_Integers, "of signed integers.">,
                                               SPIRV_Compared<"U", SPIRV_Integers, "of unsigned integers.">]) in
  foreach test = [["LessThan", "`<` "], ["LessThanEqual", "`<=` "], ["GreaterThan", "`>` "],
                  ["GreaterThanEqual", "`>=` "]] in
    def SPIRV_#kind.prefix#test[0]#Op : SPIRV_CompareOp<kind.prefix # test[0], test[1] # kind.text, kind.type>;

def SPIRV_OrderedOp : SPIRV_CompareOp<"Ordered", "Whether neither is NaN.", SPIRV_Floats, [Commutative]>;
def SPIRV_UnorderedOp : SPIRV_CompareOp<"Unordered", "Whether either is NaN.", SPIRV_Floats, [Commutative]>;
def SPIRV_LogicalAndOp : SPIRV_CompareOp<"LogicalAnd", "Whether both hold.", SPIRV_Bools, [Commutative]>;
def SPIRV_LogicalOrOp : SPIRV_CompareOp<"LogicalOr", "Whether either holds.", SPIRV_Bools, [Commutative]>;
def SPIRV_LogicalNotOp : SPIRV_TestOp<"LogicalNot", "The opposite.", SPIRV_Bools>;
def SPIRV_IsFiniteOp : SPIRV_TestOp<"IsFinite", "Whether a float is neither infinite nor NaN.">;
def SPIRV_IsInfOp : SPIRV_TestOp<"IsInf", "Whether a float is infinite.">;
def SPIRV_IsNanOp : SPIRV_TestOp<"IsNan", "Whether a float is NaN.">;

class SPIRV_VoteOp<string name, string text> : SPIRV_CoreOp<name, text, [Pure]> {
  let arguments = (ins SPIRV_VectorOf<I1>:$vector);
  let results = (outs I1:$result);
  let assemblyFormat = "$vector attr-dict `:` type($vector)";
}

def SPIRV_AnyOp : SPIRV_VoteOp<"Any", "Whether any element is true.">;
def SPIRV_AllOp : SPIRV_VoteOp<"All", "Whether every element is true.">;

def SPIRV_SelectOp : SPIRV_CoreOp<"Select", "One of two values, or of each two elements.",
    [Pure, AllTypesMatch<["true_value", "false_value", "result"]>]> {
  let arguments = (ins SPIRV_Bools:$condition, SPIRV_Type:$true_value, SPIRV_Type:$false_value);
  let results = (outs SPIRV_Type:$result);
  let assemblyFormat = "operands attr-dict `:` type($condition) `,` type($result)";
  let verifier = "composite::verify_select";
}

def SPIRV_KHRAssumeTrueOp : SPIRV_VendorOp<"KHR", "AssumeTrue", "Promises that a condition holds."> {
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict";
}

#endif
