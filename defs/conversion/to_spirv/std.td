// `--std-to-spirv`: the ops of `arith` that have a twin in SPIR-V, rewritten greedily and with no type converted.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_STD
#define OPWRIGHT_CONVERSION_TO_SPIRV_STD

include "conversion/to_spirv/control_flow.td"

def StdToSpirv : PatternSet<"Replaces ops of `arith` on SPIR-V's own types by their twins."> {
  let rustModule = ToSpirvModule;
}

def SpirvInts : SPIRV_ScalarOrVectorOf<ConfinedType<SPIRV_Integer, [AnySignlessInteger], "a signless integer">>;
class StdCast<Op from, Op to, TypeConstraint input, TypeConstraint output> : Pat<(from:$r input:$a), (to $a), [(output $r)]>;

let set = StdToSpirv in {
  def : Pat<(Arith_ConstantOp:$r $value), (SPIRV_ConstantOp $value), [(SPIRV_ScalarOrVector $r)]>;
  def : Pat<(Arith_SelectOp $c, SPIRV_ScalarOrVector:$a, $b), (Helper<"values::select"> $c, $a, $b)>;
  foreach row = [["AddI", "IAdd"], ["SubI", "ISub"], ["MulI", "IMul"], ["DivSI", "SDiv"], ["DivUI", "UDiv"],
                 ["RemUI", "UMod"], ["AndI", "BitwiseAnd"], ["OrI", "BitwiseOr"], ["XOrI", "BitwiseXor"],
                 ["ShLI", "ShiftLeftLogical"], ["ShRUI", "ShiftRightLogical"], ["ShRSI", "ShiftRightArithmetic"],
                 ["MaxSI", "GLSMax"], ["MaxUI", "GLUMax"], ["MinSI", "GLSMin"], ["MinUI", "GLUMin"]] in
    def : BinaryConversion<!cast<Op>("Arith_" # row[0] # "Op"), !cast<Op>("SPIRV_" # row[1] # "Op"), SpirvInts>;
  def : Pat<(Arith_RemSIOp SpirvInts:$a, $b), (SPIRV_SRemOp $a, $b), [(Where<"values::has_signed_remainder">)], 1>;
  def : Pat<(Arith_RemSIOp SpirvInts:$a, $b), (SPIRV_ISubOp $a, (SPIRV_IMulOp (SPIRV_SDivOp $a, $b), $b))>;
  foreach name = ["Add", "Sub", "Mul", "Div"] in
    def : BinaryConversion<!cast<Op>("Arith_" # name # "FOp"), !cast<Op>("SPIRV_F" # name # "Op"), SPIRV_Floats>;
  // SPIR-V does not say what a divisor of zero gives.
  let lenient = true in def : BinaryConversion<Arith_RemFOp, SPIRV_FRemOp, SPIRV_Floats>;
  def : UnaryConversion<Arith_NegFOp, SPIRV_FNegateOp, SPIRV_Floats>;
  def : BinaryConversion<Arith_AndIOp, SPIRV_LogicalAndOp, SPIRV_Bools>;
  def : BinaryConversion<Arith_OrIOp, SPIRV_LogicalOrOp, SPIRV_Bools>;
  def : BinaryConversion<Arith_XOrIOp, SPIRV_LogicalNotEqualOp, SPIRV_Bools>;

  defvar Orders = [["lt", "LessThan"], ["le", "LessThanEqual"], ["gt", "GreaterThan"], ["ge", "GreaterThanEqual"]];
  defvar Equalities = [["eq", "Equal"], ["ne", "NotEqual"]];
  foreach test = Equalities in {
    def : Pat<(Arith_CmpIOp test[0], SpirvInts:$a, $b), (!cast<Op>("SPIRV_I" # test[1] # "Op") $a, $b)>;
    def : Pat<(Arith_CmpIOp test[0], SPIRV_Bools:$a, $b), (!cast<Op>("SPIRV_Logical" # test[1] # "Op") $a, $b)>;
  }
  foreach kind = ["S", "U"] in
    foreach test = Orders in
      def : Pat<(Arith_CmpIOp !strconcat(!tolower(kind), test[0]), SpirvInts:$a, $b), (!cast<Op>("SPIRV_" # kind # test[1] # "Op") $a, $b)>;
  foreach kind = [["o", "FOrd"], ["u", "FUnord"]] in
    foreach test = !listconcat(Equalities, Orders) in
      def : Pat<(Arith_CmpFOp !strconcat(kind[0], test[0]), SPIRV_Floats:$a, $b), (!cast<Op>("SPIRV_" # kind[1] # test[1] # "Op") $a, $b)>;

  def : StdCast<Arith_ExtSIOp, SPIRV_SConvertOp, SpirvInts, SpirvInts>;
  def : StdCast<Arith_ExtUIOp, SPIRV_UConvertOp, SpirvInts, SpirvInts>;
  def : StdCast<Arith_TruncIOp, SPIRV_SConvertOp, SpirvInts, SpirvInts>;
  def : StdCast<Arith_SIToFPOp, SPIRV_ConvertSToFOp, SpirvInts, SPIRV_Floats>;
  def : StdCast<Arith_UIToFPOp, SPIRV_ConvertUToFOp, SpirvInts, SPIRV_Floats>;
  def : StdCast<Arith_FPToSIOp, SPIRV_ConvertFToSOp, SPIRV_Floats, SpirvInts>;
  def : StdCast<Arith_FPToUIOp, SPIRV_ConvertFToUOp, SPIRV_Floats, SpirvInts>;
  def : StdCast<Arith_ExtFOp, SPIRV_FConvertOp, SPIRV_Floats, SPIRV_Floats>;
  def : StdCast<Arith_BitcastOp, SPIRV_BitcastOp, SPIRV_Numbers, SPIRV_Numbers>;
  def : Pat<(Arith_TruncFOp:$r SPIRV_Floats:$a, $mode), (Helper<"values::convert_float"> $a, (source $r), $mode), [(SPIRV_Floats $r)]>;
  foreach op = [Arith_ExtUIOp, Arith_ExtSIOp] in
    def : Pat<(op:$r SPIRV_Bools:$a),
              (SPIRV_SelectOp $a, (Int<!if(!eq(op, Arith_ExtSIOp), -1, 1)> (typeOf $r)), (Int<0> (typeOf $r))), [(SpirvInts $r)]>;
}

#endif
