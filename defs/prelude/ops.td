// The definition of ops.
#ifndef OPWRIGHT_PRELUDE_OPS
#define OPWRIGHT_PRELUDE_OPS

include "prelude/attributes.td"
include "prelude/formulas.td"

class Trait;

def region;
def successor;

// `blocks` is the exact number of blocks, or -1 for any. Only the last region or successor may be variable.
class Region<int count = -1> { int blocks = count; }
def AnyRegion : Region;
class SizedRegion<int count> : Region<count>;
class OptionalRegion<Region each> : Region<each.blocks>;
class VariadicRegion<Region each> : Region<each.blocks>;

class Successor;
def AnySuccessor : Successor;
def OptionalSuccessor : Successor;
def VariadicSuccessor : Successor;

// `def Toy_AddOp : Op<Toy, "add">` is `toy.add` in text and `AddOp` in Rust: the def's name after its first `_`.
class Op<Dialect owner, string mnemonic, list<Trait> opTraits = []> : Documented {
  Dialect dialect = owner;
  string opName = mnemonic;
  list<Trait> traits = opTraits;
  // Operands and attributes, in the order that builders and patterns take them.
  dag arguments = (ins);
  dag results = (outs);
  dag regions = (region);
  dag successors = (successor);

  // The custom form; without one the op has only the generic form. Its elements:
  //   `literal`   `` (no space)   ` ` (a space)   `\n`
  //   $name       an operand, attribute, region or successor
  //   operands   type($name)   type(operands)   type(results)   functional-type(inputs, outputs)
  //   attr-dict   attr-dict-with-keyword   prop-dict (the declared attributes, as `<{...}>`, apart from the others)
  //   keyword($enum)   quoted($enum)   angled($enum)   qualified($attribute)
  //   ( ... $anchor^ ... )?   ( ... ) : ( ... )?   oilist(`a` $a | `b` $b)
  //   custom<module::Name>(fields...)
  // A custom directive calls `module::parse_name(refs..., &mut Parser) -> Parsed<(fields...)>` and
  // `module::print_name(fields..., &mut Printer)`. A field is `$name`, `type($name)` or `attr-dict`; `ref(field)`
  // hands the parser what was read earlier. An operand whose type is neither written nor derived keeps its own.
  string assemblyFormat = ?;

  // What it computes, in the words of `meanings.td`. Such an op is folded and interpreted, and its rules are checked.
  dag meaning = ?;
  // Where this holds, that element of the result is poison: harmless until it decides something.
  dag poisonIf = ?;
  // If this holds for any element, running the op is undefined behaviour.
  dag undefinedIf = ?;
  // Whether constant operands are folded by the meaning, and then only if this holds for every element.
  bit foldsConstants = true;
  dag foldsIf = ?;

  // fn(op, &Body, &mut interpret::Machine) -> interpret::Step: how the interpreter runs an op with regions, successors
  // or memory. A terminator with neither this nor a successor hands its operands to the op around it.
  string executor = "";

  // fn(op, &Scope) -> Verdict: runs after the declared constraints and the traits.
  string verifier = "";
  // fn(op, &Body) -> Option<Folded>. Most folds are better written as `Fold` records.
  string folder = "";
  // Inside this op's regions, that dialect's ops may drop their prefix.
  string defaultDialect = "";
  // Whether to generate the handle, accessors and builder, or the descriptor alone.
  bit hasHandle = true;
}

// The meaning of an op that has no record, since the dialect's `opFallback` makes it. It is no op itself: it joins the
// static `FALLBACK_MEANINGS` of the dialect's module, which has each by its mnemonic.
class FallbackMeaning<Dialect owner, string mnemonic, list<Trait> opTraits = []> : Op<owner, mnemonic, opTraits>;

#endif
