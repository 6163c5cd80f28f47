// Arrays of integers: a type, ops with their meanings, rules, and a lowering.
include "arith/ops.td"

def Arr : Dialect<"arr", "Arrays of 32-bit integers."> {
  let constantMaterializer = "materialize";
  let composites = "COMPOSITES";
}

def Arr_ArrayType : TypeDef<Arr, "array", "So many integers."> {
  let parameters = (ins ConfinedAttr<I32Attr, [IntMinValue<1>]>:$length);
}

// An op works on whole arrays, or on one element of each.
def Arr_Numbers : AnyTypeOf<[Arr_ArrayType, I32]>;

def Arr_SplatOp : Op<Arr, "splat", [Pure, ConstantLike]> {
  let summary = "The same number in each element.";
  let arguments = (ins I32Attr:$value);
  let results = (outs Arr_Numbers:$result);
  let assemblyFormat = "$value attr-dict `:` type($result)";
}

class Arr_BinaryOp<string mnemonic, string text, dag value, list<Trait> traits = [Commutative]>
    : Op<Arr, mnemonic, !listconcat([Pure, SameOperandsAndResultType], traits)> {
  let summary = text;
  let arguments = (ins Arr_Numbers:$lhs, Arr_Numbers:$rhs);
  let results = (outs Arr_Numbers:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
  let meaning = value;
}

def Arr_AddOp : Arr_BinaryOp<"add", "The sum, which wraps.", (i_add $lhs, $rhs)>;
def Arr_SubOp : Arr_BinaryOp<"sub", "The difference, which wraps.", (i_sub $lhs, $rhs), []>;
def Arr_MulOp : Arr_BinaryOp<"mul", "The product, which wraps.", (i_mul $lhs, $rhs)>;
def Arr_MaxOp : Arr_BinaryOp<"max", "The larger, as signed numbers.", (ite (s_lt $lhs, $rhs), $rhs, $lhs)>;
def Arr_MeanOp : Arr_BinaryOp<"mean", "Half the exact sum, rounded down.",
    (s_resize (s_shr (i_add (s_resize $lhs, I64), (s_resize $rhs, I64)), 1), $result)>;

def : Fold<(Arr_AddOp $x, 0), (replaceWithValue $x)>;
def : Fold<(Arr_MulOp $x, 1), (replaceWithValue $x)>;
def : Fold<(Arr_MeanOp $x, $x), (replaceWithValue $x)>;
def : Pat<(Arr_MulOp $x, 2), (Arr_AddOp $x, $x)>;

def ArrToArith : PatternSet<"Lowers `arr` to what one element needs.">;

let set = ArrToArith in {
  def : Pat<(Arr_SplatOp $value), (Arith_ConstantOp $value)>;
  def : Pat<(Arr_AddOp $a, $b), (Arith_AddIOp $a, $b)>;
  def : Pat<(Arr_SubOp $a, $b), (Arith_SubIOp $a, $b)>;
  def : Pat<(Arr_MulOp $a, $b), (Arith_MulIOp $a, $b)>;
  def : Pat<(Arr_MaxOp $a, $b), (Arith_MaxSIOp $a, $b)>;
  // The bits that both have, and half of those that only one has: no wider type is needed.
  def : Pat<(Arr_MeanOp $a, $b),
            (Arith_AddIOp (Arith_AndIOp $a, $b), (Arith_ShRSIOp (Arith_XOrIOp $a, $b), (constant 1)))>;
}

def ConvertArrToGpu : Pass<"convert-arr-to-gpu", "Make a kernel of each function on arrays.", "lower::run">;
