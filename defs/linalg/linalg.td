// The part of the `linalg` dialect that lowers to SPIR-V.
#ifndef OPWRIGHT_LINALG_LINALG
#define OPWRIGHT_LINALG_LINALG

include "prelude.td"

def Linalg : Dialect<"linalg", "Loop nests over memrefs, given by their indexing maps."> {
  let rustModule = "opwright::dialect::linalg";
}

def Linalg_IteratorType : EnumAttr<Linalg, "iterator_type", Numbered<["parallel", "reduction"]>.cases,
                                   "Whether the trips of a loop are independent.">;

def Linalg_YieldOp : Op<Linalg, "yield", [Pure, Terminator, HasParent<"linalg.generic">]> {
  let summary = "Gives the new elements of the outputs.";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Linalg_GenericOp : Op<Linalg, "generic"> {
  let summary = "Runs its region at each point of a loop nest, on the elements that the maps pick.";
  let arguments = (ins Variadic<AnyType>:$inputs, Variadic<AnyType>:$outputs,
                       ArrayOfAttr<AffineMapAttr>:$indexing_maps, ArrayOfAttr<Linalg_IteratorType>:$iterator_types,
                       OptionalAttr<StrAttr>:$doc, OptionalAttr<StrAttr>:$library_call);
  let results = (outs Variadic<AnyTensor>:$result_tensors);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{custom<Header>($inputs, $outputs, attr-dict) $region
                         custom<opwright::dialect::scf::syntax::Arrow>(type($result_tensors))}];
  let verifier = "verify_generic";
}

#endif
