// How a record names Rust. Defs hold no code, only paths. A path is resolved in the module that includes the
// generated code, so a constraint or trait that other modules reuse needs an absolute, public one.
#ifndef OPWRIGHT_PRELUDE_HOOKS
#define OPWRIGHT_PRELUDE_HOOKS

// Heads the arguments of a hook. Each becomes a Rust expression: a bit, an int, a string, a list (a slice), a
// RustPath, a Call, a Case, an Op (its descriptor), a PatternSet, or a predicate (a closure). Where the hook belongs
// to an op, `$name` is that accessor's value and `$op` is the op itself.
def args;
// In a dag, `true` and `false` are the ints 1 and 0. These are bits, which become Rust's `bool`.
defvar Yes = !cast<bit>(1);
defvar No = !cast<bit>(0);

// A constant or a function, as a value.
class RustPath<string name> {
  string path = name;
}

// A call of a named function.
class Call<string name, dag extra = (args)> {
  string function = name;
  dag arguments = extra;
}

// Something that is generated into a Rust module. Other modules reach it through `rustModule`; records that leave
// it empty are generated together, wherever the macro or the include stands.
class Generated {
  string rustModule = "";
}

class Documented<string text = ""> {
  string summary = text;
  string description = "";
}

// A namespace of ops, types and attributes. It becomes the static `DIALECT`.
class Dialect<string dialectName = "", string text = ""> : Generated, Documented<text> {
  string name = dialectName;
  // fn(Attr, Type, &mut Builder) -> Option<Value>: builds the constant that a fold asks for.
  string constantMaterializer = "";
  // fn(Op, Name, Attr, &Scope) -> Verdict: checks this dialect's attributes on any op.
  string attributeVerifier = "";
  // fn(&str) -> Option<&'static OpDef>: the op for a mnemonic that no record has.
  string opFallback = "";
  // A static `opwright::meaning::Composites`: how meanings take this dialect's composite types apart.
  string composites = "";
  // If false, of its own ops only those with a `FoldByMeaning` rule are folded by their meanings.
  bit foldsConstants = true;
  // Whether a type, or an attribute, that no record defines is accepted and kept as its text.
  bit keepsUnknownTypes = false;
  bit keepsUnknownAttrs = false;
}

// A yes-or-no question about a type or an attribute.
class Pred;
def Always : Pred;
class And<list<Pred> all> : Pred { list<Pred> children = all; }
class Or<list<Pred> any> : Pred { list<Pred> children = any; }
class Neg<Pred negated> : Pred { Pred child = negated; }
// fn(subject, extra...) -> bool
class Test<string name, dag extra = (args)> : Pred, Call<name, extra>;

// A predicate with the words that complete "must be ...".
class Constraint<Pred test, string text> : Pred, Documented<text> {
  Pred predicate = test;
}

#endif
