// Integer arithmetic, of `arith` and of `index` alike.
#ifndef OPWRIGHT_CONVERSION_TO_SPIRV_INTEGER
#define OPWRIGHT_CONVERSION_TO_SPIRV_INTEGER

include "conversion/to_spirv/base.td"
include "index/index.td"

def ArithToSpirv : ToSpirvSet<"arith">;
def IndexToSpirv : ToSpirvSet<"index">;

// The op of `arith` itself, or its twin in `index`.
class InDialect<bit isIndex, Op arith> {
  Op op = !if(isIndex, !cast<Op>(!head(!filter(each, Index_BinaryOps, !eq(each.twin, arith)))), arith);
}

multiclass IntExtreme<Op from, string name, ResultOperator read> {
  def : IntConversion<from, !cast<Op>("SPIRV_GL" # name # "Op"), read, read, 1>;
  def : IntConversion<from, !cast<Op>("SPIRV_CL" # name # "Op"), read>;
}

multiclass IntegerArithmetic<bit isIndex> {
  def : IntConversion<InDialect<isIndex, Arith_AddIOp>.op, SPIRV_IAddOp>;
  def : IntConversion<InDialect<isIndex, Arith_SubIOp>.op, SPIRV_ISubOp>;
  def : IntConversion<InDialect<isIndex, Arith_MulIOp>.op, SPIRV_IMulOp>;
  def : IntConversion<InDialect<isIndex, Arith_AndIOp>.op, SPIRV_BitwiseAndOp>;
  def : IntConversion<InDialect<isIndex, Arith_OrIOp>.op, SPIRV_BitwiseOrOp>;
  def : IntConversion<InDialect<isIndex, Arith_XOrIOp>.op, SPIRV_BitwiseXorOp>;
  def : IntConversion<InDialect<isIndex, Arith_DivSIOp>.op, SPIRV_SDivOp, Signed>;
  def : IntConversion<InDialect<isIndex, Arith_DivUIOp>.op, SPIRV_UDivOp, Unsigned>;
  def : IntConversion<InDialect<isIndex, Arith_RemUIOp>.op, SPIRV_UModOp, Unsigned>;
  def : IntConversion<InDialect<isIndex, Arith_ShLIOp>.op, SPIRV_ShiftLeftLogicalOp, Wrapping, Unsigned>;
  def : IntConversion<InDialect<isIndex, Arith_ShRUIOp>.op, SPIRV_ShiftRightLogicalOp, Unsigned>;
  def : IntConversion<InDialect<isIndex, Arith_ShRSIOp>.op, SPIRV_ShiftRightArithmeticOp, Signed, Unsigned>;
  defm : IntExtreme<InDialect<isIndex, Arith_MaxSIOp>.op, "SMax", Signed>;
  defm : IntExtreme<InDialect<isIndex, Arith_MinSIOp>.op, "SMin", Signed>;
  defm : IntExtreme<InDialect<isIndex, Arith_MaxUIOp>.op, "UMax", Unsigned>;
  defm : IntExtreme<InDialect<isIndex, Arith_MinUIOp>.op, "UMin", Unsigned>;

  // Vulkan leaves SRem undefined for negative operands.
  defvar remainder = InDialect<isIndex, Arith_RemSIOp>.op;
  def : Pat<(remainder Ints:$a, $b), (SPIRV_SRemOp (Signed (source $a)), (Signed (source $b))), [(TargetLacks<"Shader">)]>;
  def : Pattern<(remainder Ints:$a, $b), [
    (SPIRV_UModOp:$magnitude (SPIRV_GLSAbsOp (Signed:$n (source $a))), (SPIRV_GLSAbsOp (Signed (source $b)))),
    (SPIRV_SelectOp (SPIRV_SLessThanOp $n, (Int<0> $n)), (SPIRV_SNegateOp $magnitude), $magnitude)]>;

  // None of these forms overflows where the quotient itself does not.
  def : Pattern<(InDialect<isIndex, Arith_CeilDivUIOp>.op Ints:$a, $b), [
    (Unsigned:$n (source $a)), (Int<0>:$zero $n), (Int<1>:$one $n),
    (SPIRV_IAddOp:$up (SPIRV_UDivOp (SPIRV_ISubOp $n, $one), (Unsigned (source $b))), $one),
    (SPIRV_SelectOp (SPIRV_IEqualOp $n, $zero), $zero, $up)]>;
  def : Pattern<(InDialect<isIndex, Arith_FloorDivSIOp>.op Ints:$a, $b), [
    (Signed:$n (source $a)), (Signed:$m (source $b)), (Int<0>:$zero $n), (Int<1>:$one $n), (Int<-1>:$minus $n),
    (SPIRV_SelectOp:$step (SPIRV_SLessThanOp:$negative $m, $zero), $one, $minus),
    (SPIRV_LogicalAndOp:$down (SPIRV_LogicalNotEqualOp (SPIRV_SLessThanOp $n, $zero), $negative), (SPIRV_INotEqualOp $n, $zero)),
    (SPIRV_SDivOp:$quotient (SPIRV_SelectOp $down, (SPIRV_ISubOp $step, $n), $n), $m),
    (SPIRV_SelectOp $down, (SPIRV_ISubOp $minus, $quotient), $quotient)]>;
  def : Pattern<(InDialect<isIndex, Arith_CeilDivSIOp>.op Ints:$a, $b), [
    (Signed:$n (source $a)), (Signed:$m (source $b)), (Int<0>:$zero $n), (Int<1>:$one $n),
    (SPIRV_SelectOp:$step (SPIRV_SGreaterThanOp:$positive $m, $zero), (Int<-1> $n), $one),
    (SPIRV_LogicalAndOp:$up (SPIRV_LogicalEqualOp (SPIRV_SGreaterThanOp $n, $zero), $positive), (SPIRV_INotEqualOp $n, $zero)),
    (SPIRV_SDivOp:$quotient (SPIRV_SelectOp $up, (SPIRV_IAddOp $n, $step), $n), $m),
    (SPIRV_SelectOp $up, (SPIRV_IAddOp $quotient, $one), $quotient)]>;
}

class IntCompare<Op from, string predicate, Op to, ResultOperator read>
    : Pat<(from predicate, Ints:$a, $b), (to (read (source $a)), (read (source $b)))>;

multiclass IntegerComparisons<Op from> {
  def : IntCompare<from, "eq", SPIRV_IEqualOp, Unsigned>;
  def : IntCompare<from, "ne", SPIRV_INotEqualOp, Unsigned>;
  foreach row = [["lt", "LessThan"], ["le", "LessThanEqual"], ["gt", "GreaterThan"], ["ge", "GreaterThanEqual"]] in {
    def : IntCompare<from, "s" # row[0], !cast<Op>("SPIRV_S" # row[1] # "Op"), Signed>;
    def : IntCompare<from, "u" # row[0], !cast<Op>("SPIRV_U" # row[1] # "Op"), Unsigned>;
  }
}

// (Resize<signed> value, type): the value itself if it has the type, and else its SConvert or UConvert.
class Resize<bit signed> : Helper<"values::resize", (args signed)>;

multiclass IntCast<Op from, ResultOperator read, bit signed> {
  def : Pat<(from:$r Ints:$a), (Resize<signed> (read (source $a)), (typeOf $r)), [(Ints $r)]>;
  def : Pat<(from:$r Bools:$a), (SPIRV_SelectOp $a, (Int<!if(signed, -1, 1)> (typeOf $r)), (Int<0> (typeOf $r))), [(Ints $r)]>;
}

class CastToBool<Op from> : Pattern<(from:$r Ints:$a), [
    (SPIRV_IEqualOp:$odd (SPIRV_BitwiseAndOp $a, (Int<1>:$one $a)), $one),
    (SPIRV_SelectOp $odd, (Int<1> $odd), (Int<0> $odd))], [(Bools $r)]>;

let set = ArithToSpirv in {
  defm : IntegerArithmetic<false>;
  defm : IntegerComparisons<Arith_CmpIOp>;
  defm : IntCast<Arith_ExtSIOp, Signed, true>;
  defm : IntCast<Arith_ExtUIOp, Unsigned, false>;
  defm : IntCast<Arith_IndexCastOp, Signed, true>;
  defm : IntCast<Arith_IndexCastUIOp, Unsigned, false>;
  foreach op = [Arith_TruncIOp, Arith_IndexCastOp, Arith_IndexCastUIOp] in
    def : CastToBool<op>;
  def : Pat<(Arith_TruncIOp:$r Ints:$a), (Helper<"values::truncate"> $a, (source $r)), [(Ints $r)]>;

  foreach row = [[Arith_AddIOp, SPIRV_IAddOp], [Arith_SubIOp, SPIRV_ISubOp], [Arith_MulIOp, SPIRV_IMulOp],
                 [Arith_ShLIOp, SPIRV_ShiftLeftLogicalOp]] in
    def : Pat<(row[0] Ints:$a, $b, $flags), (Helper<"values::promise_no_wrap"> (row[1] $a, $b), $flags),
              [(Where<"values::can_promise_no_wrap"> $flags, $a)]>;

  // As an i1, true is both 1 and -1.
  foreach op = [Arith_AddIOp, Arith_SubIOp, Arith_XOrIOp] in
    def : BinaryConversion<op, SPIRV_LogicalNotEqualOp, Bools>;
  foreach op = [Arith_MulIOp, Arith_AndIOp, Arith_MinUIOp, Arith_MaxSIOp] in
    def : BinaryConversion<op, SPIRV_LogicalAndOp, Bools>;
  foreach op = [Arith_OrIOp, Arith_MaxUIOp, Arith_MinSIOp] in
    def : BinaryConversion<op, SPIRV_LogicalOrOp, Bools>;
  // The only divisor is true, and the only shift is by nothing.
  foreach op = [Arith_DivUIOp, Arith_DivSIOp, Arith_CeilDivUIOp, Arith_CeilDivSIOp, Arith_FloorDivSIOp, Arith_ShLIOp,
                Arith_ShRUIOp, Arith_ShRSIOp] in
    def : Pat<(op Bools:$a, $_), (replaceWithValue $a)>;
  foreach op = [Arith_RemUIOp, Arith_RemSIOp] in
    def : Pat<(op Bools:$a, $_), (Int<0> $a)>;
  def : Pat<(Arith_CmpIOp "eq", Bools:$a, $b), (SPIRV_LogicalEqualOp $a, $b)>;
  def : Pat<(Arith_CmpIOp "ne", Bools:$a, $b), (SPIRV_LogicalNotEqualOp $a, $b)>;
  foreach order = ["lt", "le", "gt", "ge"] in
    foreach kind = ["s", "u"] in {
      defvar widen = !if(!eq(kind, "s"), Arith_ExtSIOp, Arith_ExtUIOp);
      def : Expand<(Arith_CmpIOp !strconcat(kind, order), Bools:$a, $b),
                   (Arith_CmpIOp !strconcat(kind, order), (widen $a, (returnType (Shaped<I32>:$wide $a))),
                                                          (widen $b, (returnType $wide)))>;
    }

  def : Pattern<(Arith_AddUIExtendedOp Ints:$a, $b), [
    (SPIRV_IAddCarryOp:$pair $a, $b, (returnType (Helper<"values::pair_of"> $a))),
    (SPIRV_CompositeExtractOp:$sum $pair, [0], (returnType $a)),
    (SPIRV_IEqualOp:$carried (SPIRV_CompositeExtractOp $pair, [1], (returnType $a)), (Int<1> $a)),
    (variadic $sum, $carried)], [(IsNative $a)]>;
  def : Pattern<(Arith_AddUIExtendedOp $a, $b), [(Arith_AddIOp:$sum $a, $b), (Arith_CmpIOp "ult", $sum, $a)]> {
    let converts = false;
  }
  foreach row = [[Arith_MulSIExtendedOp, SPIRV_SMulExtendedOp, Arith_ExtSIOp],
                 [Arith_MulUIExtendedOp, SPIRV_UMulExtendedOp, Arith_ExtUIOp]] in {
    def : Pattern<(row[0] Ints:$a, $b), [
      (row[1]:$pair $a, $b, (returnType (Helper<"values::pair_of"> $a))),
      (SPIRV_CompositeExtractOp $pair, [0], (returnType $a)),
      (SPIRV_CompositeExtractOp $pair, [1], (returnType $a))], [(IsNative $a)]>;
    // What is left has at most 16 bits, so the whole product fits 32.
    def : Pattern<(row[0] $a, $b), [
        (Arith_MulIOp:$all (row[2] $a, (returnType (Shaped<I32>:$wide $a))), (row[2] $b, (returnType $wide))),
        (Arith_TruncIOp $all, "none", (returnType $a)),
        (Arith_TruncIOp (Arith_ShRUIOp $all, (Helper<"values::source_width"> $wide, $a)), "none", (returnType $a))],
        [(HasWidth<[1, 2, 4, 8, 16]> $a)], -1> {
      let converts = false;
    }
  }
}

let set = IndexToSpirv in {
  defm : IntegerArithmetic<true>;
  defm : IntegerComparisons<Index_CmpOp>;
  defm : IntCast<Index_CastSOp, Signed, true>;
  defm : IntCast<Index_CastUOp, Unsigned, false>;
  foreach op = [Index_CastSOp, Index_CastUOp] in
    def : CastToBool<op>;
  foreach op = [Index_ConstantOp, Index_BoolConstantOp] in
    def : NativePattern<op, "constant::lower">;
  def : Pat<(Index_SizeOfOp:$r), (Helper<"values::width"> (typeOf $r))>;
}

#endif
