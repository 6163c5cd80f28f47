// For a file that includes MLIR's ODS: supplies what is C++ there. Each function is found in the module that includes the
// generated code. See docs/porting.md.
#ifndef OPWRIGHT_SUPPLY
#define OPWRIGHT_SUPPLY

// fn(op, &Scope) -> Verdict for the op with this full name; fn(Self) -> Result<(), String> for "!a.type" or "#an.attribute".
class SupplyVerifier<string name, string path> {
  string subject = name;
  string supplied = path;
}

// A format in the words of prelude/ops.td, in place of the custom parser and printer of such an op, type or attribute.
class SupplyFormat<string name, string format> {
  string subject = name;
  string supplied = format;
}

// `custom<name>(...)` becomes `custom<path>(...)`.
class SupplyDirective<string name, string path> {
  string subject = name;
  string supplied = path;
}

// fn(Type) -> bool or fn(Attr) -> bool, in place of the predicate of the constraint whose def has this name.
class SupplyPredicate<string name, string path> {
  string subject = name;
  string supplied = path;
}

#endif
