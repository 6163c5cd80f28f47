// What ops have in common: flags, relations between types, shared checks, static data and interfaces.
#ifndef OPWRIGHT_PRELUDE_TRAITS
#define OPWRIGHT_PRELUDE_TRAITS

include "prelude/ops.td"

class TraitList<list<Trait> all> : Trait { list<Trait> traits = all; }

// One of `opwright::ir::Traits`, which documents each.
class Flag<string name> : Trait { string flag = name; }
def Pure : Flag<"PURE">;
def ReadsMemory : Flag<"READS_MEMORY">;
def Allocates : Flag<"ALLOCATES">;
def RecursiveMemoryEffects : Flag<"RECURSIVE_EFFECTS">;
def Commutative : Flag<"COMMUTATIVE">;
def ConstantLike : Flag<"CONSTANT">;
def Terminator : Flag<"TERMINATOR">;
def NoTerminator : Flag<"NO_TERMINATOR">;
def SingleBlock : Flag<"SINGLE_BLOCK">;
def NoRegionArguments : Flag<"NO_REGION_ARGUMENTS">;
def FixedBlocks : Flag<"FIXED_BLOCKS">;
def FixedOps : Flag<"FIXED_OPS">;
def StructuredControlFlow : Flag<"STRUCTURED">;
def GraphRegion : Flag<"GRAPH_REGION">;
def IsolatedFromAbove : Flag<"ISOLATED">;
def Symbol : Flag<"SYMBOL">;
def SymbolTable : TraitList<[Flag<"SYMBOL_TABLE">, IsolatedFromAbove]>;
// Needs the attributes `sym_name` and `function_type`.
def FunctionLike : TraitList<[Flag<"FUNCTION">, Symbol, IsolatedFromAbove]>;
def ExtraArguments : Flag<"EXTRA_ARGUMENTS">;
def MixedSignedness : Flag<"MIXED_SIGNEDNESS">;

// Relations are checked by the verifier, and fill in the types that formats, builders and patterns leave out.
// They name operands, results, and attributes that have a type.
class AllTypesMatch<list<string> names> : Trait { list<string> values = names; }
def SameOperandsAndResultType : Trait;
def SameTypeOperands : Trait;
// The type of `to` is fn(Type...) -> Option<Type> of the types of `from`. `text` completes "failed to verify that".
class TypeDerivedFrom<string text, list<string> from, string to, string name> : Trait {
  string summary = text;
  list<string> sources = from;
  string target = to;
  string function = name;
}
class TypesMatchWith<string text, string from, string to, string name> : TypeDerivedFrom<text, [from], to, name>;
class ElementTypeOf<string from, string to>
    : TypesMatchWith<"'" # to # "' is the element type of '" # from # "'", from, to, "opwright::ir::predicate::element">;
class BoolsShapedLike<string from, string to>
    : TypesMatchWith<"'" # to # "' is i1 in the shape of '" # from # "'", from, to, "opwright::ir::predicate::bools_like">;

// A check that ops share: fn(arguments..., &Scope) -> Verdict.
class Verify<string name, dag extra = (args $op)> : Trait, Call<name, extra>;
class BuiltinVerify<string name, dag extra = (args $op)> : Verify<"opwright::ir::check::" # name, extra>;
// The named operand or result, where present, satisfies a further constraint.
class ValueIs<string name, TypeConstraint type>
    : BuiltinVerify<"value_is", !con(!dag(args, ?, [name]), (args name, type, type.summary))>;
class ParentOneOf<list<string> names> : BuiltinVerify<"parent_is", (args $op, names)>;
class HasParent<string name> : ParentOneOf<[name]>;
def SameOperandsAndResultShape : BuiltinVerify<"same_shape">;
def SameOperandsAndResultElementType : BuiltinVerify<"same_element_type">;

// A static value that `OpDef::data::<Type>()` finds: `Type { name: value, ... }` from `(args value:$name, ...)`.
// Of several with one type, the last stands.
class StaticData<string name, dag values> : Trait {
  string type = name;
  dag fields = values;
}

// Each region is one block that ends in `terminator`, which the custom form omits when it has no operands.
class SingleBlockImplicitTerminator<Op terminator>
    : TraitList<[SingleBlock, StaticData<"opwright::ir::ImplicitTerminator", (args terminator:$op)>]>;

// Lets `--inline` replace the op, which calls its `callee`. See `opwright::transform::inline::Call`.
class InlinableCall<list<Op> returns, list<Op> branch = [], string allows = "opwright::transform::inline::always">
    : StaticData<"opwright::transform::inline::Call", (args returns:$returns, branch:$branch, RustPath<allows>:$allows)>;

// For each successor, the operand that holds its block arguments ("" for none); a VariadicOfVariadic one for a
// variadic successor.
class BranchOperands<list<string> names> : Trait { list<string> operands = names; }

// A parameter or the result of a method, by its Rust type.
class RustType<string name> { string type = name; }

// `fn name(self, body: &Body, parameters...) -> result`
class InterfaceMethod<string text, string result, string methodName, dag params = (ins)> : Documented<text> {
  string name = methodName;
  string returnType = result;
  dag parameters = params;
}

// `def Cost : OpInterface` is the Rust trait `Cost`, and `CostOp`, which any op that has it can be cast to.
// An op that lists the interface as a trait implements it by hand; one that lists `Implements` names functions.
class OpInterface<string text = "", list<InterfaceMethod> all = []> : Trait, Generated, Documented<text> {
  list<InterfaceMethod> methods = all;
}

// One call for each method, in order: fn(arguments..., body, parameters...).
class Implements<OpInterface which, list<Call> calls> : Trait {
  OpInterface interface = which;
  list<Call> bodies = calls;
}

#endif
