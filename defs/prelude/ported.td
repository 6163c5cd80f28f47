// What a file of MLIR's ODS is translated to, beside the ordinary classes. See docs/porting.md.
#ifndef OPWRIGHT_PRELUDE_PORTED
#define OPWRIGHT_PRELUDE_PORTED

include "prelude.td"

class PortedCodec<string name, string rustType, string text> : Attr<"opwright::ir::codec::ported::" # name, rustType, text>;
// An integer of this width. The sign is "i", "s" or "u".
class PortedInteger<int width, string sign> : PortedCodec<"Integer<" # width # ", '" # sign # "'>", "i128", "an integer">;
class PortedFloats<int width> : PortedCodec<"Floats<" # width # ">", "opwright::ir::Attr", "an array<f" # width # ">">;
class PortedIntegers<int width> : SliceAttr<"DenseArray<" # width # ">", "i64", "an array<i" # width # ">">;
// `unit` or `false`. The group around it stands for it in a format.
def PortedFlag : DefaultValuedAttr<PortedCodec<"Flag", "bool", "unit or false">, "false">;
// `<...>`, kept as its text.
def PortedText : PortedCodec<"Verbatim", "&'static str", "a text in angle brackets"> { let inputType = "&str"; }
// Spelled `a, b`, without brackets.
class PortedList<Attr attr> : ArrayOfAttr<attr>;
// Optional, if the text is no value of the attribute.
class PortedDefault<Attr attr, string text> : DefaultValuedAttr<attr, text>;

// A record that is not refused for what cannot be made of it. An op is then read and printed in generic form, a type or
// an attribute is kept as its text, and a rule is left out.
class Ported {
  // If not empty: why its custom form is not known.
  string obstacle = "";
  Attr verbatim = OptionalAttr<PortedText>;
}

// On a constraint: only types of this kind fit, so a format may leave out their name.
class OfTypeDef<TypeDef kind> { TypeDef typeDef = kind; }

// Conditions and types that C++ has stated, in the words of `opwright::ir::formula`.
class PortedTest<string formula> : Test<"opwright::ir::formula::holds", (args formula)>;
class PortedCheck<string text, string formula> : Verify<"opwright::ir::formula::check", (args $op, text, formula)>;
class PortedType<string text, list<string> from, string to, string formula>
    : TypeDerivedFrom<text, from, to, "opwright::ir::formula::" # !if(!empty(from), "constant_type", "type_from")> {
  dag arguments = (args formula);
}

// The sizes of the groups are stated although only one is variable; or they are not stated, since all are equal.
def PortedStatedOperands : Flag<"STATED_OPERAND_SIZES">;
def PortedStatedResults : Flag<"STATED_RESULT_SIZES">;
def PortedEqualOperands : Flag<"EQUAL_OPERAND_SIZES">;
def PortedEqualResults : Flag<"EQUAL_RESULT_SIZES">;

#endif
