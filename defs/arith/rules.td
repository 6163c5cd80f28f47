// The folds and canonicalizations of `arith`.
#ifndef OPWRIGHT_ARITH_RULES
#define OPWRIGHT_ARITH_RULES

include "arith/ops.td"

// `x op unit` is `x`; `x op zero` is `zero`; `x op x` is `x`, or zero.
class Arith_RightUnit<Op op, AttrConstraint unit> : Fold<(op $x, (constant unit)), (replaceWithValue $x)>;
class Arith_Absorbs<Op op, AttrConstraint zero> : Fold<(op $_, (constant:$k zero)), (replaceWithValue $k)>;
class Arith_Idempotent<Op op> : Fold<(op $x, $x), (replaceWithValue $x), [], 1>;
class Arith_Cancels<Op op> : Fold<(op $x, $x), (constant 0)>;

foreach op = [Arith_AddIOp, Arith_SubIOp, Arith_OrIOp, Arith_XOrIOp, Arith_ShLIOp, Arith_ShRUIOp, Arith_ShRSIOp,
              Arith_MaxUIOp] in
  def : Arith_RightUnit<op, IntValue<0>>;
foreach op = [Arith_MulIOp, Arith_DivUIOp, Arith_DivSIOp, Arith_CeilDivUIOp, Arith_CeilDivSIOp, Arith_FloorDivSIOp] in
  def : Arith_RightUnit<op, IntValue<1>>;
foreach op = [Arith_AndIOp, Arith_MinUIOp] in
  def : Arith_RightUnit<op, IntValue<-1>>;
def : Arith_RightUnit<Arith_MaxSIOp, IntLeastSigned>;
def : Arith_RightUnit<Arith_MinSIOp, IntGreatestSigned>;
def : Arith_RightUnit<Arith_AddFOp, FloatValue<"-0.0">>;
def : Arith_RightUnit<Arith_SubFOp, FloatValue<"0.0">>;
def : Arith_RightUnit<Arith_MulFOp, FloatValue<"1.0">>;
def : Arith_RightUnit<Arith_DivFOp, FloatValue<"1.0">>;
def : Arith_RightUnit<Arith_MaximumFOp, FloatValue<"-inf">>;
def : Arith_RightUnit<Arith_MinimumFOp, FloatValue<"inf">>;
foreach op = [Arith_MaxNumFOp, Arith_MinNumFOp] in
  def : Arith_RightUnit<op, FloatAnyNaN>;

foreach op = [Arith_MulIOp, Arith_AndIOp, Arith_MinUIOp] in
  def : Arith_Absorbs<op, IntValue<0>>;
foreach op = [Arith_OrIOp, Arith_MaxUIOp] in
  def : Arith_Absorbs<op, IntValue<-1>>;
def : Arith_Absorbs<Arith_MaxSIOp, IntGreatestSigned>;
def : Arith_Absorbs<Arith_MinSIOp, IntLeastSigned>;

foreach op = [Arith_AndIOp, Arith_OrIOp, Arith_MaxSIOp, Arith_MaxUIOp, Arith_MinSIOp, Arith_MinUIOp, Arith_MaximumFOp,
              Arith_MinimumFOp, Arith_MaxNumFOp, Arith_MinNumFOp] in
  def : Arith_Idempotent<op>;
def : Arith_Cancels<Arith_SubIOp>;
def : Arith_Cancels<Arith_XOrIOp>;
foreach op = [Arith_RemUIOp, Arith_RemSIOp] in
  def : Fold<(op $_, 1), (constant 0)>;
def : Fold<(Arith_RemSIOp (constant IntLeastSigned), -1), (constant 0)>;

def : Fold<(Arith_AddIOp (Arith_SubIOp $a, $b), $b), (replaceWithValue $a)>;
def : Fold<(Arith_SubIOp (Arith_AddIOp $a, $b), $b), (replaceWithValue $a)>;
def : Fold<(Arith_XOrIOp (Arith_XOrIOp $a, $b), $b), (replaceWithValue $a)>;
def : Fold<(Arith_AndIOp (Arith_AndIOp:$both $a, $_), $a), (replaceWithValue $both)>;
def : Fold<(Arith_AndIOp (Arith_XOrIOp $a, -1), $a), (constant 0)>;
def : Fold<(Arith_OrIOp (Arith_XOrIOp $a, -1), $a), (constant -1)>;
def : Fold<(Arith_NegFOp (Arith_NegFOp $a)), (replaceWithValue $a)>;

foreach widen = [Arith_ExtUIOp, Arith_ExtSIOp] in
  def : Fold<(Arith_TruncIOp:$r (widen $a)), (replaceWithValue $a), [(sameType $r, $a)]>;
def : Fold<(Arith_TruncFOp:$r (Arith_ExtFOp $a)), (replaceWithValue $a), [(sameType $r, $a)]>;
def : Fold<(Arith_BitcastOp:$r $a), (replaceWithValue $a), [(sameType $r, $a)]>;
def : Fold<(Arith_BitcastOp:$r (Arith_BitcastOp $a)), (replaceWithValue $a), [(sameType $r, $a)]>;

def : Fold<(Arith_SelectOp $_, $a, $a), (replaceWithValue $a), [], 2>;
def : Fold<(Arith_SelectOp -1, $a, $_), (replaceWithValue $a)>;
def : Fold<(Arith_SelectOp 0, $_, $b), (replaceWithValue $b)>;
def : Fold<(Arith_SelectOp:$r $c, -1, 0), (replaceWithValue $c), [(sameType $r, $c)]>;
def : Fold<(Arith_SelectOp (Arith_CmpIOp "eq", (either $a, $b)), $a, $b), (replaceWithValue $b)>;
def : Fold<(Arith_SelectOp (Arith_CmpIOp "ne", (either $a, $b)), $a, $b), (replaceWithValue $a)>;

foreach predicate = Arith_IntPredicates in
  def : Fold<(Arith_CmpIOp predicate, $a, $a),
             (constant !if(!empty(!filter(p, ["eq", "sle", "sge", "ule", "uge"], !eq(p, predicate))), 0, 1))>;
foreach widen = [Arith_ExtUIOp, Arith_ExtSIOp] in
  def : Fold<(Arith_CmpIOp "ne", (widen BoolLike:$a), 0), (replaceWithValue $a)>;

def : Fold<(Arith_AddUIExtendedOp:$r $a, 0), (variadic $a, (constant 0, (result $r, "overflow")))>;
foreach op = [Arith_MulSIExtendedOp, Arith_MulUIExtendedOp] in
  def : Fold<(op $_, (constant:$zero IntValue<0>)), (variadic $zero, $zero)>;

// Two constants of one chain become one.
class Arith_Gather<dag from, dag to> : Pat<from, to>;
foreach op = [Arith_AddIOp, Arith_MulIOp] in {
  def : Arith_Gather<(op (op $x, (constant $a)), (constant $b)),
                     (op $x, (constant (op $a, $b)))>;
}
def : Arith_Gather<(Arith_AddIOp (Arith_SubIOp $x, (constant $a)), (constant $b)),
                   (Arith_AddIOp $x, (constant (Arith_SubIOp $b, $a)))>;
def : Arith_Gather<(Arith_AddIOp (Arith_SubIOp (constant $a), $x), (constant $b)),
                   (Arith_SubIOp (constant (Arith_AddIOp $a, $b)), $x)>;
def : Arith_Gather<(Arith_SubIOp (Arith_AddIOp $x, (constant $a)), (constant $b)),
                   (Arith_AddIOp $x, (constant (Arith_SubIOp $a, $b)))>;
def : Arith_Gather<(Arith_SubIOp (constant $b), (Arith_AddIOp $x, (constant $a))),
                   (Arith_SubIOp (constant (Arith_SubIOp $b, $a)), $x)>;
def : Arith_Gather<(Arith_SubIOp (Arith_SubIOp $x, (constant $a)), (constant $b)),
                   (Arith_SubIOp $x, (constant (Arith_AddIOp $a, $b)))>;
def : Arith_Gather<(Arith_SubIOp (Arith_SubIOp (constant $a), $x), (constant $b)),
                   (Arith_SubIOp (constant (Arith_SubIOp $a, $b)), $x)>;
def : Arith_Gather<(Arith_SubIOp (constant $b), (Arith_SubIOp $x, (constant $a))),
                   (Arith_SubIOp (constant (Arith_AddIOp $a, $b)), $x)>;
def : Arith_Gather<(Arith_SubIOp (constant $b), (Arith_SubIOp (constant $a), $x)),
                   (Arith_AddIOp $x, (constant (Arith_SubIOp $b, $a)))>;

def : Pat<(Arith_AddIOp $a, (Arith_MulIOp $b, -1)), (Arith_SubIOp $a, $b)>;
def : Pat<(Arith_SubIOp (Arith_SubIOp $a, $b), $a), (Arith_SubIOp (constant 0), $b)>;
def : Pat<(Arith_MulFOp (Arith_NegFOp $a), (Arith_NegFOp $b), $flags), (Arith_MulFOp $a, $b, $flags)>;
def : Pat<(Arith_DivFOp (Arith_NegFOp $a), (Arith_NegFOp $b), $flags), (Arith_DivFOp $a, $b, $flags)>;
def : Pat<(Arith_SelectOp (Arith_XOrIOp $c, -1), $a, $b), (Arith_SelectOp $c, $b, $a)>;
def : Pat<(Arith_SelectOp $c, (Arith_SelectOp $c, $a, $_), $b), (Arith_SelectOp $c, $a, $b)>;
def : Pat<(Arith_SelectOp $c, $a, (Arith_SelectOp $c, $_, $b)), (Arith_SelectOp $c, $a, $b)>;
foreach op = [Arith_ExtUIOp, Arith_ExtSIOp, Arith_TruncIOp, Arith_BitcastOp] in
  def : Pat<(op (op $a)), (op $a)>;
def : Pat<(Arith_ExtSIOp (Arith_ExtUIOp $a)), (Arith_ExtUIOp $a)>;
def : Pat<(Arith_IndexCastOp (Arith_ExtSIOp $a)), (Arith_IndexCastOp $a)>;
def : Pat<(Arith_IndexCastUIOp (Arith_ExtUIOp $a)), (Arith_IndexCastUIOp $a)>;

// A predicate, the one for swapped operands, and its negation.
foreach row = [["eq", "eq", "ne"], ["ne", "ne", "eq"], ["slt", "sgt", "sge"], ["sle", "sge", "sgt"],
               ["sgt", "slt", "sle"], ["sge", "sle", "slt"], ["ult", "ugt", "uge"], ["ule", "uge", "ugt"],
               ["ugt", "ult", "ule"], ["uge", "ule", "ult"]] in {
  def : Pat<(Arith_CmpIOp row[0], (constant:$k $_), $x), (Arith_CmpIOp row[1], $x, $k), [(Where<"is_variable"> $x)]>;
  def : Pat<(Arith_XOrIOp (Arith_CmpIOp row[0], $a, $b), -1), (Arith_CmpIOp row[2], $a, $b)>;
}

#endif
