// The `linalg` dialect.
#ifndef OPWRIGHT_LINALG_LINALG
#define OPWRIGHT_LINALG_LINALG

include "prelude.td"

def Linalg : Dialect<"linalg", "Loop nests over memrefs, given by their indexing maps."> {
  let rustModule = "opwright::dialect::linalg";
}

def Linalg_IteratorType : EnumAttr<Linalg, "iterator_type", Numbered<["parallel", "reduction"]>.cases,
                                   "Whether the trips of a loop are independent.">;

def Linalg_YieldOp : Op<Linalg, "yield", [Pure, Terminator, Verify<"structured::verify_yield">]> {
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
  let verifier = "structured::verify";
  let executor = "execute::nest";
}

def Linalg_IndexOp : Op<Linalg, "index", [Pure]> {
  let summary = "The counter of one loop of the op around it.";
  let arguments = (ins ConfinedAttr<I64Attr, [IntMinValue<0>]>:$dim);
  let results = (outs Index:$result);
  let assemblyFormat = "$dim attr-dict `:` type($result)";
  let verifier = "structured::verify_index";
  let executor = "execute::index";
}

// The operands are the inputs and then the outputs.
class Linalg_DestinationOp<string mnemonic, string text, dag attributes = (ins)> : Op<Linalg, mnemonic> {
  let summary = text;
  let arguments = !con((ins Variadic<AnyTypeOf<[AnyMemRef, AnyTensor]>>:$values), attributes);
  let results = (outs Variadic<AnyTensor>:$result_tensors);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "custom<syntax::Destination>($values, type($result_tensors), $region, attr-dict)";
  let verifier = "structured::verify";
  let executor = "execute::nest";
}
def Linalg_MapOp : Linalg_DestinationOp<"map", "Runs its region on the elements at each position.">;
def Linalg_ReduceOp : Linalg_DestinationOp<"reduce", "Combines the elements along some dimensions into the outputs, by its region.",
                                           (ins DenseI64ArrayAttr:$dimensions)>;
def Linalg_BroadcastOp : Linalg_DestinationOp<"broadcast", "Repeats the input along the dimensions that are added.",
                                              (ins DenseI64ArrayAttr:$dimensions)>;
def Linalg_TransposeOp : Linalg_DestinationOp<"transpose", "Dimension `i` of the output is `permutation[i]` of the input.",
                                              (ins DenseI64ArrayAttr:$permutation)>;

def Linalg_SoftmaxOp : Op<Linalg, "softmax"> {
  let summary = "`exp(x - max(x))` over its sum, along one dimension.";
  let arguments = (ins AnyTypeOf<[AnyMemRef, AnyTensor]>:$input, AnyTypeOf<[AnyMemRef, AnyTensor]>:$output, I64Attr:$dimension);
  let results = (outs Variadic<AnyTensor>:$result);
  let assemblyFormat = [{attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
                         `outs` `(` $output `:` type($output) `)` (`->` type($result)^)?}];
  let verifier = "verify_softmax";
  let executor = "execute::softmax";
}

#endif
