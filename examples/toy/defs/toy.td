// Fixed-point numbers: a type, ops, their canonicalizations, and a lowering to SPIR-V.
include "arith/ops.td"
include "spirv/spirv.td"

def Toy : Dialect<"toy", "Fixed-point arithmetic.">;

def Toy_FixedType : TypeDef<Toy, "fixed", "A signed number of 32 bits, of which `fraction` follow the point."> {
  let parameters = (ins ConfinedAttr<I32Attr, [IntMinValue<0>, IntMaxValue<15>]>:$fraction);
}

class Toy_Op<string mnemonic, string text, list<Trait> traits = []> : Op<Toy, mnemonic, !listconcat([Pure], traits)> {
  let summary = text;
}

class Toy_CastOp<string mnemonic, string text, TypeConstraint from, TypeConstraint to> : Toy_Op<mnemonic, text> {
  let arguments = (ins from:$input);
  let results = (outs to:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `to` type($result)";
}

class Toy_BinaryOp<string mnemonic, string text> : Toy_Op<mnemonic, text, [Commutative, SameOperandsAndResultType]> {
  let arguments = (ins Toy_FixedType:$lhs, Toy_FixedType:$rhs);
  let results = (outs Toy_FixedType:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def Toy_FromBitsOp : Toy_CastOp<"from_bits", "The number with these bits.", I32, Toy_FixedType>;
def Toy_ToBitsOp : Toy_CastOp<"to_bits", "The bits of a number.", Toy_FixedType, I32>;
def Toy_AddOp : Toy_BinaryOp<"add", "Wrapping sum.">;
def Toy_MulOp : Toy_BinaryOp<"mul", "Product, rounded down. The product of the bits must fit 32 bits.">;

def : Fold<(Toy_ToBitsOp (Toy_FromBitsOp $bits)), (replaceWithValue $bits)>;
def : Fold<(Toy_AddOp $x, (Toy_FromBitsOp 0)), (replaceWithValue $x)>;
def : Pat<(Toy_AddOp (Toy_FromBitsOp $a), (Toy_FromBitsOp $b)), (Toy_FromBitsOp (Arith_AddIOp $a, $b))>;

def ToyToSpirv : PatternSet<"Lowers `toy` to SPIR-V, where a number is its bits.">;

let set = ToyToSpirv in {
  foreach cast = [Toy_FromBitsOp, Toy_ToBitsOp] in
    def : Pat<(cast $x), (replaceWithValue $x)>;
  def : Pat<(Toy_AddOp $a, $b), (SPIRV_IAddOp $a, $b)>;
  def : Pat<(Toy_MulOp $a, $b), (SPIRV_ShiftRightArithmeticOp (SPIRV_IMulOp $a, $b), (Helper<"fraction"> (source $a)))>;
}

def ConvertToy : Pass<"convert-toy-to-spirv", "Lower `toy` to SPIR-V.", "convert_toy">;
