// The `ub` dialect.
#ifndef OPWRIGHT_UB_UB
#define OPWRIGHT_UB_UB

include "prelude.td"

def UB : Dialect<"ub", "Undefined values."> {
  let rustModule = "opwright::dialect::ub";
  let constantMaterializer = "materialize";
  let foldsConstants = false;
}

def UB_PoisonAttr : AttrDef<UB, "poison", "The value of `ub.poison`.">;

def UB_PoisonOp : Op<UB, "poison", [Pure]> {
  let summary = "A value that must not decide anything.";
  let arguments = (ins OptionalAttr<UB_PoisonAttr>:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict (`<` qualified($value)^ `>`)? `:` type($result)";
  let meaning = (poisoned $result);
}

def UB_UnreachableOp : Op<UB, "unreachable", [Terminator]> {
  let summary = "Ends a block that is never run.";
  let assemblyFormat = "attr-dict";
  let executor = "execute_unreachable";
}

#endif
