// Rewrite rules. One form serves the greedy driver and the conversion driver: under a type converter, the values
// that a rule binds and the types that it builds are the converted ones, while constraints see the source.
#ifndef OPWRIGHT_PRELUDE_PATTERNS
#define OPWRIGHT_PRELUDE_PATTERNS

include "prelude/traits.td"

// `def ToyToSpirv : PatternSet` is the static `TOY_TO_SPIRV`. Rules join it with `let set = ToyToSpirv in`.
class PatternSet<string text = ""> : Generated, Documented<text> {
  // Whether a target may lack the ops that a rule builds, so that a rule of lower benefit gets its turn.
  bit targetDependent = false;
}

class Rule {
  // A rule with no set is a canonicalization, and belongs to `dialect`: by default, that of its root op. A rule may
  // also join a built-in set or dialect; the `EXTENSION` of the records with no `rustModule` then brings it there.
  PatternSet set = ?;
  Dialect dialect = ?;
  // Rules of one root are tried by falling benefit: this, plus the number of ops, constants and constraints matched.
  int benefit = 0;
  // Whether a type converter, if there is one, applies to what the rule binds and builds.
  bit converts = true;
  // The rule may give poison, or the other zero, where its source gives a value. `check-rules` asks no more of it, and
  // says so. Give the reason beside it.
  bit lenient = false;
}

// The source is `(Op:$name arguments...)`: the op's operands and attributes as declared, then its successors.
// Attributes at the end may be left out. An argument is one of
//   $x                       binds it; a name used twice asks for equality; `$_` and `?` ignore it
//   Constraint:$x            a type constraint on an operand, or an attribute constraint on an attribute
//   (Op:$name ...)           the op that defines the operand
//   (constant $attr)         a constant operand, binding its attribute; also (constant AttrConstraint:$attr)
//   0                        an integer constant or splat, or an integer attribute
//   "case"                   an enum's case, or a string attribute
//   (either a, b)            two operands in either order; a Commutative op needs no `either`
//   (variadic a, b, ...)     exactly these values in a variadic or optional operand
// An op's name stands for its only result. `(result $op, 1)` and `(result $op, "name")` pick one of several.
//
// Each of `where` is `(Constraint $x)`, `(Where<"f"> arguments...)`, `(sameType $x, $y)`, or `(narrower $x, $y)`, which
// compares the bits of elements. In these two, `$x` is the type in the source and `(typeOf $x)` the converted one.
//
// The results are built in order, and the last ones replace the root's results. A result or argument is one of
//   (Op:$name arguments..., (returnType types...))
//       Without `returnType`, the types are derived by the op's relations; failing that, they are the root's.
//       A type is a constraint that only one type fits, a value (for its type), (withElement type, type),
//       (vectorOf 4, type), or a helper.
//   $x, (replaceWithValue $x), `?` for an absent optional, (variadic ...), "case", a number for an attribute
//   (constant attribute)     built by the root dialect's materializer, with the attribute's type;
//                            also (constant attribute, type), and (constant 0) or (constant "0.5") in the root's type
//   (constant (Op $a, 2))    what the op's meaning gives for these attributes and numbers; such ops may nest. The
//                            numbers and the result have the type of the first attribute, unless a type follows
//   (typedAs 0, type)        a number, or such an op, as an attribute. A float stands in quotes, and
//                            (widthOf type) is the number of bits of an element
//   (Fragment:$name arguments...), for a PatternFragment or a PatternChoice
//   (Helper<"f">:$name arguments...)
//   (typeOf $x)              for helpers: a value's type, converted
//   (source $x)              for helpers: a value as the source has it, not converted
//   (converted $x)           the reverse
// An empty list erases the root.
class Pattern<dag from, list<dag> to, list<dag> where = [], int extra = 0> : Rule {
  dag source = from;
  list<dag> results = to;
  list<dag> constraints = where;
  let benefit = extra;
}

class Pat<dag from, dag to, list<dag> where = [], int extra = 0> : Pattern<from, [to], where, extra>;

// A rule within the source's own dialects and types, even under a type converter. What it builds is then converted.
class Expand<dag from, dag to, list<dag> where = [], int extra = 0> : Pat<from, to, where, extra> {
  let converts = false;
}

// A canonicalization that gives an existing value or a constant. Conversions and `Rewriter::fold` apply these too.
class Fold<dag from, dag to, list<dag> where = [], int extra = 0> : Pat<from, to, where, extra>;

// A rule that a record cannot say: fn(op, extra..., &mut Rewriter) -> Outcome.
class NativePattern<Op op, string name, dag extra = (args)> : Rule, Call<name, extra> {
  Op root = op;
  // A source like a `Pattern`'s, for `check-rules` to build cases from. Without one, it tries the root alone.
  dag matches = ?;
}
class NativeFold<Op op, string name, dag extra = (args)> : NativePattern<op, name, extra>;

def constant;
def either;
def variadic;
def result;
def returnType;
def replaceWithValue;
def typeOf;
def source;
def converted;
def typedAs;
def withElement;
def vectorOf;
def widthOf;
def sameType;
def narrower;

// Anything with arguments that stands in a result and is no op.
class ResultOperator;

// A part of a result that rules share, which is written out where it is used:
// `def Twice : PatternFragment<["x"], (Arith_AddIOp $x, $x)>`.
class PatternFragment<list<string> names, dag value> : ResultOperator {
  list<string> parameters = names;
  dag body = value;
}

// Like a `Pat`, but the source is `(args values...)`, and the result is one value.
class ChoiceCase<dag from, dag to, list<dag> where = []> {
  dag source = from;
  dag value = to;
  list<dag> constraints = where;
}

// A part of a result that depends on its values: that of the first case that matches. If none does, the rule does not
// apply. A choice names no Rust, and has no root to take a type or a materializer from. With a `rustModule` it is also
// a function there, in snake case: fn([Value; N], &mut Rewriter) -> Outcome<Value>.
class PatternChoice<list<ChoiceCase> all> : ResultOperator, Generated {
  list<ChoiceCase> cases = all;
}

// fn(arguments..., extra..., &mut Rewriter) -> T, Option<T> or Outcome<T>. Where it gives nothing, the rule does
// not apply, and what it has built is removed. A bound attribute is passed as its accessor's value, a constant as
// an `Attr`, and an op as its handle.
class Helper<string name, dag extra = (args)> : ResultOperator, Call<name, extra>;
// fn(arguments..., extra..., &Rewriter) -> bool, on the source's values.
class Where<string name, dag extra = (args)> : Call<name, extra>;

class BuiltinHelper<string name, dag extra = (args)> : Helper<"opwright::rewrite::constant::" # name, extra>;
// (IntOf<0> type), (FloatOf<"0.5"> type): `typedAs` as helpers.
class IntOf<int value> : BuiltinHelper<"int_of", (args value)>;
class FloatOf<string value> : BuiltinHelper<"float_of", (args value)>;
// (Lanewise<"f"> type, [attributes]): applies `f` to each element. See `opwright::rewrite::constant`.
class Lanewise1<string name> : BuiltinHelper<"lanewise1", (args RustPath<name>)>;
class Lanewise2<string name> : BuiltinHelper<"lanewise2", (args RustPath<name>)>;
// `sameType` as a Where.
def SameType : Where<"opwright::rewrite::constant::same_type">;

// The fold that `foldsConstants` asks for, as a rule of its own: for an op whose other folds come first.
class FoldByMeaning<Op op> : NativeFold<op, "opwright::rewrite::constant::by_meaning">;

// Folds an op whose operands are constants, element by element: fn(Lane...) -> Option<Number>.
class FoldUnary<Op op, string name>
    : Fold<(op:$root (constant $a)), (constant (Lanewise1<name> (typeOf $root), $a)), [], 10>;
class FoldBinary<Op op, string name>
    : Fold<(op:$root (constant $a), (constant $b)), (constant (Lanewise2<name> (typeOf $root), $a, $b)), [], 10>;

#endif
