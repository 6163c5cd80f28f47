// Floats, constants and selects of `arith`.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_ARITH
#define OPWRIGHT_CONVERSION_TO_SPIRV_ARITH

include "conversion/to_spirv/integer.td"

class FloatCompare<string predicate, Op to> : Pat<(Arith_CmpFOp predicate, Floats:$a, $b), (to $a, $b)>;

// `order` is "Max" or "Min". Equal operands differ at most in the sign of a zero, which `merge` settles.
multiclass FloatExtreme<Op propagating, Op ignoring, string order, Op merge> {
  defvar beats = !if(!eq(order, "Max"), SPIRV_FOrdGreaterThanOp, SPIRV_FOrdLessThanOp);
  foreach library = ["GL", "CL"] in {
    defvar op = !cast<Op>("SPIRV_" # library # "F" # order # "Op");
    defvar first = !if(!eq(library, "GL"), 4, 0);
    def : Pat<(propagating Floats:$a, $b, AttrConstraint<And<[FastMath<"nnan">, FastMath<"nsz">]>, "nnan and nsz">),
              (op $a, $b), [], first>;
    def : Pattern<(propagating Floats:$a, $b), [
      (merge:$bits (SPIRV_BitcastOp $a, (returnType (Helper<"values::bits_of">:$int $a))),
                   (SPIRV_BitcastOp $b, (returnType $int))),
      (SPIRV_SelectOp:$ordered (SPIRV_FOrdEqualOp $a, $b), (SPIRV_BitcastOp $bits), (op $a, $b)),
      (SPIRV_SelectOp (SPIRV_IsNanOp $b), $b, (SPIRV_SelectOp (SPIRV_IsNanOp $a), $a, $ordered))], [], first>;
    // For a float with no integer of its width: one over a zero has that zero's sign.
    def : Pattern<(propagating Floats:$a, $b), [
      (SPIRV_FDivOp:$inverse (Float<"1"> $a), $a),
      (beats:$wins $inverse, (Float<"0"> $a)),
      (SPIRV_SelectOp:$ordered (SPIRV_FOrdEqualOp $a, $b), (SPIRV_SelectOp $wins, $a, $b), (op $a, $b)),
      (SPIRV_SelectOp (SPIRV_IsNanOp $b), $b, (SPIRV_SelectOp (SPIRV_IsNanOp $a), $a, $ordered))], [], !sub(first, 1)>;
  }
  defvar gl = !cast<Op>("SPIRV_GLF" # order # "Op");
  def : Pat<(ignoring Floats:$a, $b, FastMath<"nnan">), (gl $a, $b), [], 1>;
  def : Pattern<(ignoring Floats:$a, $b), [
    (gl:$ordered $a, $b), (SPIRV_IsNanOp:$left $a), (SPIRV_IsNanOp:$right $b),
    (SPIRV_SelectOp $right, $a, (SPIRV_SelectOp $left, $b, $ordered))], [], 1>;
  def : BinaryConversion<ignoring, !cast<Op>("SPIRV_CLF" # order # "Op")>;
}

let set = ArithToSpirv in {
  def : NativePattern<Arith_ConstantOp, "constant::lower">;
  def : Pat<(Arith_SelectOp Bools:$c, $a, $b), (Helper<"values::select"> $c, $a, $b)>;

  def : BinaryConversion<Arith_AddFOp, SPIRV_FAddOp>;
  def : BinaryConversion<Arith_SubFOp, SPIRV_FSubOp>;
  def : BinaryConversion<Arith_MulFOp, SPIRV_FMulOp>;
  def : BinaryConversion<Arith_DivFOp, SPIRV_FDivOp>;
  // As in MLIR, whatever a divisor of zero gives. `compile` has an exact rule, in ieee.td.
  let lenient = true in def : BinaryConversion<Arith_RemFOp, SPIRV_FRemOp>;
  def : UnaryConversion<Arith_NegFOp, SPIRV_FNegateOp>;
  defm : FloatExtreme<Arith_MaximumFOp, Arith_MaxNumFOp, "Max", SPIRV_BitwiseAndOp>;
  defm : FloatExtreme<Arith_MinimumFOp, Arith_MinNumFOp, "Min", SPIRV_BitwiseOrOp>;

  foreach kind = [["o", "FOrd"], ["u", "FUnord"]] in
    foreach test = [["eq", "Equal"], ["ne", "NotEqual"], ["lt", "LessThan"], ["le", "LessThanEqual"],
                    ["gt", "GreaterThan"], ["ge", "GreaterThanEqual"]] in
      def : FloatCompare<kind[0] # test[0], !cast<Op>("SPIRV_" # kind[1] # test[1] # "Op")>;
  def : Pat<(Arith_CmpFOp:$r "false", $_, $_), (Int<0> (typeOf $r))>;
  def : Pat<(Arith_CmpFOp:$r "true", $_, $_), (Int<1> (typeOf $r))>;
  let benefit = 2 in {
    def : FloatCompare<"ord", SPIRV_OrderedOp>;
    def : FloatCompare<"uno", SPIRV_UnorderedOp>;
  }
  def : Pat<(Arith_CmpFOp:$r "ord", Floats, $_, FastMath<"nnan">), (Int<1> (typeOf $r))>;
  def : Pat<(Arith_CmpFOp:$r "uno", Floats, $_, FastMath<"nnan">), (Int<0> (typeOf $r))>;
  def : Pat<(Arith_CmpFOp "uno", Floats:$a, $b), (SPIRV_LogicalOrOp (SPIRV_IsNanOp $a), (SPIRV_IsNanOp $b))>;
  def : Pat<(Arith_CmpFOp "ord", Floats:$a, $b),
            (SPIRV_LogicalNotOp (SPIRV_LogicalOrOp (SPIRV_IsNanOp $a), (SPIRV_IsNanOp $b)))>;

  def : Pat<(Arith_SIToFPOp Ints:$a), (SPIRV_ConvertSToFOp (Signed (source $a)))>;
  def : Pat<(Arith_UIToFPOp Ints:$a), (SPIRV_ConvertUToFOp (Unsigned (source $a)))>;
  def : Pat<(Arith_SIToFPOp:$r Bools:$a), (SPIRV_SelectOp $a, (Float<"-1"> (typeOf $r)), (Float<"0"> (typeOf $r)))>;
  def : Pat<(Arith_UIToFPOp:$r Bools:$a), (SPIRV_SelectOp $a, (Float<"1"> (typeOf $r)), (Float<"0"> (typeOf $r)))>;
  foreach row = [[Arith_FPToSIOp, SPIRV_ConvertFToSOp], [Arith_FPToUIOp, SPIRV_ConvertFToUOp]] in {
    def : Pat<(row[0]:$r Floats:$a), (row[1] $a), [(Ints $r)]>;
    def : Expand<(row[0]:$r Floats:$a), (Arith_TruncIOp (row[0] $a, (returnType (Shaped<I32> $a)))), [(Bools $r)]>;
  }
  def : Pat<(Arith_ExtFOp:$r Floats:$a), (Helper<"values::convert_float"> $a, (source $r), ?)>;
  def : Pat<(Arith_TruncFOp:$r Floats:$a, $mode), (Helper<"values::convert_float"> $a, (source $r), $mode)>;
  def : Pat<(Arith_BitcastOp:$r $a), (Helper<"values::bitcast"> (source $a), (source $r))>;
}

#endif
