// Folds and canonicalizations.
#ifndef OPWRIGHT_SPIRV_CANONICALIZE
#define OPWRIGHT_SPIRV_CANONICALIZE

include "spirv/arithmetic.td"
include "spirv/cast.td"
include "spirv/composite.td"
include "spirv/control_flow.td"
include "spirv/extended.td"
include "spirv/logical.td"
include "spirv/memory.td"

class SPIRV_Named<string name> { Op op = !cast<Op>("SPIRV_" # name # "Op"); }

// The ops that MLIR folds on constants.
foreach name = ["IAdd", "ISub", "IMul", "SDiv", "UDiv", "SMod", "SRem", "UMod", "SNegate", "Not", "BitwiseAnd",
                "BitwiseOr", "BitwiseXor", "ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic", "IEqual",
                "INotEqual", "SLessThan", "SLessThanEqual", "SGreaterThan", "SGreaterThanEqual", "ULessThan",
                "ULessThanEqual", "UGreaterThan", "UGreaterThanEqual", "LogicalEqual", "LogicalNotEqual", "LogicalNot",
                "Select", "CompositeExtract"] in
  def : FoldByMeaning<SPIRV_Named<name>.op>;

class SPIRV_Identity<Op op, int neutral> : Fold<(op $x, neutral), (replaceWithValue $x)>;
class SPIRV_Absorbs<Op op, int operand, int value>
    : Fold<(op $_, operand), (constant value)>;
class SPIRV_OfEquals<Op op, int value> : Fold<(op $x, $x), (constant value)>;

foreach op = [SPIRV_IAddOp, SPIRV_BitwiseOrOp, SPIRV_BitwiseXorOp, SPIRV_ShiftLeftLogicalOp, SPIRV_ShiftRightLogicalOp,
              SPIRV_ShiftRightArithmeticOp, SPIRV_LogicalOrOp, SPIRV_LogicalNotEqualOp] in
  def : SPIRV_Identity<op, 0>;
foreach op = [SPIRV_IMulOp, SPIRV_SDivOp, SPIRV_UDivOp, SPIRV_LogicalAndOp] in
  def : SPIRV_Identity<op, 1>;
def : SPIRV_Identity<SPIRV_BitwiseAndOp, -1>;

let benefit = 1 in {
  foreach op = [SPIRV_IMulOp, SPIRV_BitwiseAndOp, SPIRV_LogicalAndOp] in
    def : SPIRV_Absorbs<op, 0, 0>;
  foreach op = [SPIRV_SModOp, SPIRV_SRemOp, SPIRV_UModOp] in
    def : SPIRV_Absorbs<op, 1, 0>;
  def : SPIRV_Absorbs<SPIRV_BitwiseOrOp, -1, -1>;
  def : SPIRV_Absorbs<SPIRV_LogicalOrOp, 1, 1>;
}

let benefit = 2 in {
  foreach name = ["ISub", "BitwiseXor", "INotEqual", "LogicalNotEqual", "SLessThan", "SGreaterThan", "ULessThan",
                  "UGreaterThan"] in
    def : SPIRV_OfEquals<SPIRV_Named<name>.op, 0>;
  foreach name = ["IEqual", "LogicalEqual", "SLessThanEqual", "SGreaterThanEqual", "ULessThanEqual",
                  "UGreaterThanEqual"] in
    def : SPIRV_OfEquals<SPIRV_Named<name>.op, 1>;
  foreach op = [SPIRV_BitwiseAndOp, SPIRV_BitwiseOrOp] in
    def : Fold<(op $x, $x), (replaceWithValue $x)>;
  def : Fold<(SPIRV_SelectOp $_, $x, $x), (replaceWithValue $x)>;
}

foreach op = [SPIRV_SNegateOp, SPIRV_NotOp, SPIRV_LogicalNotOp] in
  def : Fold<(op (op $x)), (replaceWithValue $x)>;

def : Fold<(SPIRV_SelectOp 1, $x, $_), (replaceWithValue $x)>;
def : Fold<(SPIRV_SelectOp 0, $_, $x), (replaceWithValue $x)>;

foreach pair = [[SPIRV_IEqualOp, SPIRV_INotEqualOp], [SPIRV_LogicalEqualOp, SPIRV_LogicalNotEqualOp]] in
  foreach side = [0, 1] in {
    defvar test = pair[side];
    defvar opposite = pair[!sub(1, side)];
    def : Pat<(SPIRV_LogicalNotOp (test $a, $b)), (opposite $a, $b)>;
  }

def : Fold<(SPIRV_BitwiseAndOp (SPIRV_UConvertOp:$wide $narrow), (constant $mask)), (replaceWithValue $wide),
           [(Where<"canonicalize::covers"> $mask, $narrow)], 3>;

let matches = (SPIRV_UModOp (SPIRV_UModOp $x, (constant $a)), (constant $b)) in
def : NativePattern<SPIRV_UModOp, "canonicalize::nested_remainder">;
let matches = (SPIRV_BitcastOp (SPIRV_BitcastOp $x)) in
def : NativePattern<SPIRV_BitcastOp, "canonicalize::bitcast_chain">;
let matches = (SPIRV_CompositeExtractOp (SPIRV_CompositeInsertOp $a, (SPIRV_CompositeConstructOp $parts))) in
def : NativePattern<SPIRV_CompositeExtractOp, "canonicalize::extract_inserted">;
def : NativePattern<SPIRV_AccessChainOp, "canonicalize::join_chains">;
def : NativePattern<SPIRV_SelectionOp, "canonicalize::select_stored_value">;
foreach op = [SPIRV_IAddCarryOp, SPIRV_SMulExtendedOp, SPIRV_UMulExtendedOp] in
  def : NativePattern<op, "canonicalize::extended">;

def SpirvToGl : PatternSet<"Spells common idioms as GLSL.std.450 instructions."> {
  let rustModule = "opwright::dialect::spirv";
}

// As in MLIR, these take the bounds to be in order, no float to be a NaN, and the two zeros to be alike.
let set = SpirvToGl, lenient = true in {
  foreach row = [["FOrd", "GLFClamp"], ["S", "GLSClamp"], ["U", "GLUClamp"]] in
    foreach test = ["LessThan", "LessThanEqual"] in {
      defvar less = SPIRV_Named<row[0] # test>.op;
      defvar clamp = SPIRV_Named<row[1]>.op;
      def : Pat<(SPIRV_SelectOp (less (SPIRV_SelectOp:$raised (less $least, $x), $x, $least), $most), $raised, $most),
                (clamp $x, $least, $most)>;
      def : Pat<(SPIRV_SelectOp (less $most, $x), $most, (SPIRV_SelectOp (less $x, $least), $least, $x)),
                (clamp $x, $least, $most), [], 2>;
    }
}

#endif
