// The definition of passes.
#ifndef OPWRIGHT_PRELUDE_PASSES
#define OPWRIGHT_PRELUDE_PASSES

include "prelude/patterns.td"

// `rustType` is any type with `FromStr`; the default is written as on the command line.
class Option<string flag, string rustType, string default, string text> : Documented<text> {
  string name = flag;
  string type = rustType;
  string defaultValue = default;
}

// `def FoldTwice : Pass<"fold-twice", ...>` is the static `FOLD_TWICE`; a module's passes are its `PASSES`.
// The function is fn(arguments..., &mut Anchor) -> Result<(), Diagnostic>. A pass with options also gets the struct
// `FoldTwiceOptions`, by reference, before the anchor.
class Pass<string flag, string text, string run, dag extra = (args)> : Generated, Documented<text>, Call<run, extra> {
  string name = flag;
  // The op that it runs on, or "" for any that is isolated from above.
  string anchor = "";
  list<Option> options = [];
}

// The pass that applies the rules of a set until nothing changes.
class GreedyRewritePass<string flag, string text, PatternSet set> : Pass<flag, text, "opwright::rewrite::apply_set", (args set)>;

#endif
