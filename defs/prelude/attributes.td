// Attribute constraints, and the definition of enums and new attributes.
#ifndef OPWRIGHT_PRELUDE_ATTRIBUTES
#define OPWRIGHT_PRELUDE_ATTRIBUTES

include "prelude/types.td"

class AttrConstraint<Pred test, string text> : Constraint<test, text>;

// An attribute of an op, or a parameter of a type. Its codec (see `opwright::ir::codec`) says how it is stored and
// how a format spells it; accessors return `valueType` and builders take `inputType`.
class Attr<string codecName, string rustType, string text, Pred test = Always> : AttrConstraint<test, text> {
  string codec = codecName;
  string valueType = rustType;
  string inputType = rustType;
  // Its words in a SPIR-V instruction. One literal: "Int32", "Int64", "Bool", "Float32" or "Enum". "Integers": all that
  // are left. "Text": a literal string. "Id": that of a type or a symbol. "EnumById": the id of a constant. Or "Absent".
  string spirvWords = ?;
  // If set, it has words only where the memory operand before it has one of these flags.
  int spirvFlags = ?;
}

class BuiltinAttr<string codecName, string rustType, string text, Pred test = Always>
    : Attr<"opwright::ir::codec::" # codecName, rustType, text, test>;
class RawAttr<string text, Pred test> : BuiltinAttr<"Any", "opwright::ir::Attr", text, test>;
class SliceAttr<string codecName, string element, string text>
    : BuiltinAttr<codecName, "&'static [" # element # "]", text> {
  let inputType = "&[" # element # "]";
}

def AnyAttr : RawAttr<"any attribute", Always>;
def TypedAttr : RawAttr<"an attribute with a type", BuiltinTest<"is_typed">>;
def ElementsAttr : RawAttr<"a dense constant", BuiltinTest<"is_dense">>;
def AnyIntegerAttr : RawAttr<"an integer", BuiltinTest<"is_integer_attr">> { let spirvWords = "Int32"; }
def DictionaryAttr : RawAttr<"a dictionary", BuiltinTest<"is_dictionary">>;
def AffineMapAttr : RawAttr<"an affine map", BuiltinTest<"is_affine_map">>;
def UnitAttr : BuiltinAttr<"Unit", "bool", "a unit attribute"> { let spirvWords = "Absent"; }
def BoolAttr : BuiltinAttr<"Bool", "bool", "true or false"> { let spirvWords = "Bool"; }
def I32Attr : BuiltinAttr<"I32", "i32", "an i32"> { let spirvWords = "Int32"; }
// Stored as an i32, like I32Attr, but read and printed as unsigned.
def U32Attr : BuiltinAttr<"U32", "u32", "an i32"> { let spirvWords = "Int32"; }
def I64Attr : BuiltinAttr<"I64", "i64", "an i64"> { let spirvWords = "Int64"; }
def IndexAttr : BuiltinAttr<"Index", "i64", "an index">;
def F32Attr : BuiltinAttr<"F32", "f32", "an f32"> { let spirvWords = "Float32"; }
def F64Attr : BuiltinAttr<"F64", "f64", "an f64">;
def StrAttr : BuiltinAttr<"Str", "&'static str", "a string"> {
  let inputType = "&str";
  let spirvWords = "Text";
}
def SymbolNameAttr : BuiltinAttr<"SymbolName", "opwright::ir::Name", "a symbol's name">;
def FlatSymbolRefAttr : BuiltinAttr<"FlatSymbolRef", "opwright::ir::Name", "a reference to a symbol"> { let spirvWords = "Id"; }
def SymbolRefAttr : SliceAttr<"SymbolRef", "opwright::ir::Name", "a reference to a symbol"> { let spirvWords = "Id"; }
def ArrayAttr : SliceAttr<"Array", "opwright::ir::Attr", "an array"> { let spirvWords = "Integers"; }
def DenseI32ArrayAttr : SliceAttr<"DenseArray<32>", "i64", "an array<i32>">;
def DenseI64ArrayAttr : SliceAttr<"DenseArray<64>", "i64", "an array<i64>">;
// For parameters: spelled `a, b, c`, without brackets.
def TypeListAttr : SliceAttr<"TypeList", "opwright::ir::Type", "a list of types">;

class TypeAttrOf<TypeConstraint type>
    : BuiltinAttr<"OfType", "opwright::ir::Type", type.summary, BuiltinTest<"holds_type", (args type)>> {
  let spirvWords = "Id";
}
def TypeAttr : TypeAttrOf<AnyType>;

// An attribute that changes one thing about another.
class WrappedAttr<Attr attr, Pred test = Always, string text = attr.summary> : Attr<"", "", text, test> {
  Attr base = attr;
}
class OptionalAttr<Attr attr> : WrappedAttr<attr>;
// The default is a number, `true`, `false`, a string's text, an enum case, or `[1, 2]` for a list of numbers.
class DefaultValuedAttr<Attr attr, string text> : WrappedAttr<attr> { string defaultValue = text; }
class ConfinedAttr<Attr attr, list<AttrConstraint> limits>
    : WrappedAttr<attr, And<limits>, attr.summary # " " # !interleave(!foreach(l, limits, l.summary), " and ")>;
// `[a, b]`, read as a Vec. A format spells each element as it would spell it alone.
class ArrayOfAttr<Attr attr> : Attr<"", "", "an array, each element " # attr.summary> { Attr element = attr; }

// `[1 : i32, 2 : i32]` and `[1, 2]`.
class IntArrayAttr<int width> : BuiltinAttr<"IntArray<" # width # ">", "Vec<i64>", "an array of i" # width> {
  let inputType = "&[i64]";
}
def I32ArrayAttr : IntArrayAttr<32> { let spirvWords = "Integers"; }
def I64ArrayAttr : IntArrayAttr<64>;
def DictArrayAttr : ConfinedAttr<ArrayAttr, [AttrConstraint<BuiltinTest<"each", (args DictionaryAttr)>, "of dictionaries">]>;

class IntMinValue<int least> : AttrConstraint<BuiltinTest<"at_least", (args least)>, "of at least " # least>;
class IntMaxValue<int most> : AttrConstraint<BuiltinTest<"at_most", (args most)>, "of at most " # most>;
def IntPowerOf2 : AttrConstraint<BuiltinTest<"is_power_of_two">, "that is a power of two">;
class ArrayCount<int count> : AttrConstraint<BuiltinTest<"has_count", (args count)>, "with " # count # " elements">;

// For patterns: a scalar or a splat with this value. 0.0 and -0.0 differ.
class IntValue<int value> : AttrConstraint<BuiltinTest<"is_int", (args value)>, "the integer " # value>;
class FloatValue<string value> : AttrConstraint<BuiltinTest<"is_float", (args value)>, "the float " # value>;
def IntLeastSigned : AttrConstraint<BuiltinTest<"is_least_signed">, "the least signed integer of its width">;
def IntGreatestSigned : AttrConstraint<BuiltinTest<"is_greatest_signed">, "the greatest signed integer of its width">;
def FloatAnyNaN : AttrConstraint<BuiltinTest<"is_nan">, "a NaN">;

// The Rust name is the spelling in CamelCase, unless one is given.
class EnumCase<string text, int number, string rustName = ""> {
  string spelling = text;
  int value = number;
  string symbol = rustName;
}

// Cases numbered from zero.
class Numbered<list<string> spellings> {
  list<EnumCase> cases = !foreach(i, !range(spellings), EnumCase<spellings[i], i>);
}

// `def Toy_Color : EnumAttr<Toy, "color", ...>` is `#toy.color<red>` in text and `Color::Red` in Rust.
class EnumAttr<Dialect owner, string keyword, list<EnumCase> all, string text = "">
    : Attr<"", "", !if(!empty(keyword), "a case of the enum", "a #" # owner.name # "." # keyword)> {
  let description = text;
  Dialect dialect = owner;
  string mnemonic = keyword;
  list<EnumCase> cases = all;
  let spirvWords = "Enum";
  // "angled": `#toy.color<red>`, and `<red>` in a format. "bare": `#toy<color red>`, and `red` in a format.
  // "i8", "i16", "i32" or "i64": an integer attribute, and `red` in a format.
  string storage = "angled";
  // What stands between the flags of a bit enum; empty for a plain one.
  string separator = "";
  // The SPIR-V operand kind whose enumerants are further cases. Such an enum also takes bare numbers.
  string spirvKind = "";
}

class BitEnumAttr<Dialect owner, string keyword, list<EnumCase> all, string text = "">
    : EnumAttr<owner, keyword, all, text> {
  let separator = "|";
}

// One case of an enum, as a hook's argument or in a pattern.
class Case<EnumAttr of, string text> {
  EnumAttr enum = of;
  string spelling = text;
}

class HasEnumFlags<EnumAttr of, string flags> : AttrConstraint<BuiltinTest<"has_flags", (args Case<of, flags>)>, flags>;

// `def Toy_RangeAttr : AttrDef<Toy, "range">` is `#toy.range<...>` in text and `RangeAttr` in Rust.
class AttrDef<Dialect owner, string keyword, string text = "">
    : Attr<"", "", "a #" # owner.name # "." # keyword>, Parametric<owner, keyword> {
  let description = text;
}

#endif
