// Type constraints, and the definition of new types.
#ifndef OPWRIGHT_PRELUDE_TYPES
#define OPWRIGHT_PRELUDE_TYPES

include "prelude/hooks.td"

class TypeConstraint<Pred test, string text> : Constraint<test, text> {
  // Where only one type fits, the constant that holds it. Formats and builders then need not be told.
  RustPath only = ?;
  // The builtin kinds of type that can fit, or none if unknown. Patterns are type-checked with these.
  list<string> kinds = [];
}

class BuiltinTest<string name, dag extra = (args)> : Test<"opwright::ir::predicate::" # name, extra>;
class KindOfType<Pred test, string text, list<string> possible> : TypeConstraint<test, text> { let kinds = possible; }

class ExactType<string constant, string text, string kind>
    : KindOfType<BuiltinTest<"is", (args RustPath<"opwright::ir::Type::" # constant>)>, text, [kind]> {
  let only = RustPath<"opwright::ir::Type::" # constant>;
}

def AnyType : TypeConstraint<Always, "any type">;
def Index : ExactType<"INDEX", "index", "index">;
def I1 : ExactType<"I1", "i1", "bool">;
foreach width = [8, 16, 32, 64] in
  def I#width : ExactType<"I" # width, "i" # width, "integer">;
foreach width = [16, 32, 64] in
  def F#width : ExactType<"F" # width, "f" # width, "float">;
def BF16 : ExactType<"BF16", "bf16", "float">;

class TypeMethod<string name> : Test<"opwright::ir::Type::" # name>;
def AnyInteger : KindOfType<TypeMethod<"is_integer">, "an integer", ["integer", "bool"]>;
def AnySignlessInteger : KindOfType<TypeMethod<"is_signless">, "a signless integer", ["integer", "bool"]>;
def AnySignedInteger : KindOfType<TypeMethod<"is_signed">, "a signed integer", ["integer", "bool"]>;
def AnyUnsignedInteger : KindOfType<TypeMethod<"is_unsigned">, "an unsigned integer", ["integer", "bool"]>;
def AnyFloat : KindOfType<TypeMethod<"is_float">, "a float", ["float"]>;
def AnyVector : KindOfType<TypeMethod<"is_vector">, "a vector", ["vector"]>;
def AnyTensor : KindOfType<TypeMethod<"is_tensor">, "a tensor", ["tensor"]>;
def AnyRankedOrUnrankedMemRef : KindOfType<TypeMethod<"is_memref">, "a memref", ["memref"]>;
def AnyMemRef : KindOfType<And<[AnyRankedOrUnrankedMemRef, BuiltinTest<"is_ranked">]>, "a ranked memref", ["memref"]>;
def FunctionType : KindOfType<TypeMethod<"is_function">, "a function type", ["function"]>;

class AnyTypeOf<list<TypeConstraint> types, string text = "">
    : TypeConstraint<Or<types>, !if(!empty(text), !interleave(!foreach(t, types, t.summary), " or "), text)> {
  let kinds = !if(!empty(!filter(t, types, !empty(t.kinds))), !listflatten(!foreach(t, types, t.kinds)), []<string>);
}

class ConfinedType<TypeConstraint type, list<Pred> tests, string text>
    : KindOfType<And<[type, And<tests>]>, text, type.kinds>;

// Of a scalar, or of the elements of a shaped type.
class HasWidth<list<int> widths> : BuiltinTest<"has_width", (args widths)>;
class HasRank<list<int> ranks> : BuiltinTest<"has_rank", (args ranks)>;
class HasLength<list<int> lengths> : BuiltinTest<"has_length", (args lengths)>;
class ElementIs<Pred test> : BuiltinTest<"element_is", (args test)>;

class AnyIntOfWidths<list<int> widths>
    : ConfinedType<AnyInteger, [HasWidth<widths>], "an integer of " # !interleave(widths, "/") # " bits">;
class FloatOfWidths<list<int> widths>
    : ConfinedType<AnyFloat, [HasWidth<widths>], "a float of " # !interleave(widths, "/") # " bits">;

class ShapedOf<TypeConstraint shaped, list<TypeConstraint> types>
    : ConfinedType<shaped, [ElementIs<Or<types>>], shaped.summary # " whose element is " # AnyTypeOf<types>.summary> {
  defvar inner = AnyTypeOf<types>.kinds;
  let kinds = !if(!empty(inner), shaped.kinds, !foreach(kind, inner, !head(shaped.kinds) # ":" # kind));
}
class VectorOf<list<TypeConstraint> types> : ShapedOf<AnyVector, types>;
class TensorOf<list<TypeConstraint> types> : ShapedOf<AnyTensor, types>;
class MemRefOf<list<TypeConstraint> types> : ShapedOf<AnyMemRef, types>;
class VectorOfLengthAndType<list<int> lengths, list<TypeConstraint> types>
    : ConfinedType<VectorOf<types>, [HasRank<[1]>, HasLength<lengths>],
                   "a vector of " # !interleave(lengths, "/") # " elements, each " # AnyTypeOf<types>.summary>;

// The scalar itself, or a vector or tensor of it.
class Like<TypeConstraint scalar>
    : TypeConstraint<BuiltinTest<"is_like", (args scalar)>, scalar.summary # ", or a vector or tensor of such"> {
  let kinds = !listconcat(scalar.kinds, !foreach(kind, scalar.kinds, "vector:" # kind),
                          !foreach(kind, scalar.kinds, "tensor:" # kind));
}

def AnySignlessIntegerOrIndex : AnyTypeOf<[AnySignlessInteger, Index]>;
def BoolLike : Like<I1>;
def SignlessIntegerLike : Like<AnySignlessInteger>;
def SignlessIntegerOrIndexLike : Like<AnySignlessIntegerOrIndex>;
def FloatLike : Like<AnyFloat>;

// How many values stand behind one name. An op with several such operands records their sizes by itself.
class Repeated<TypeConstraint type> : KindOfType<type, type.summary, type.kinds> { TypeConstraint base = type; }
class Optional<TypeConstraint type> : Repeated<type>;
class Variadic<TypeConstraint type> : Repeated<type>;
// A list of lists, whose sizes are in the named DenseI32ArrayAttr.
class VariadicOfVariadic<TypeConstraint type, string sizes> : Variadic<type> { string sizesAttribute = sizes; }

def ins;
def outs;

// What types and attributes with parameters share. A parameter is declared like an op's attribute.
class Parametric<Dialect owner, string keyword> {
  Dialect dialect = owner;
  string mnemonic = keyword;
  dag parameters = (ins);
  // What follows the mnemonic: literals, `$name`, optional groups, `custom<...>`, and `struct(params)` for
  // `name = value` pairs. Without one, the parameters stand in order between angle brackets.
  string assemblyFormat = ?;
  // fn(Self) -> Result<(), String>
  string verifier = "";
}

// `def Toy_PairType : TypeDef<Toy, "pair">` is `!toy.pair<...>` in text and `PairType` in Rust.
// One whose parameters start with `DenseI64ArrayAttr:$shape` and a type is shaped, like a vector or a tensor.
class TypeDef<Dialect owner, string keyword, string text = "">
    : TypeConstraint<Always, "a !" # owner.name # "." # keyword>, Parametric<owner, keyword> {
  let description = text;
  let kinds = [owner.name # "." # keyword];
}

#endif
