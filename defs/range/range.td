// The inference of integer ranges.
#ifndef OPWRIGHT_RANGE_RANGE
#define OPWRIGHT_RANGE_RANGE

include "prelude.td"

def InferIntRange : OpInterface<"An op that can bound its integer result, given bounds on its operands.", [
    InterfaceMethod<"The range of the result, or of each of its elements; `None` for any value.",
                    "Option<opwright::dialect::range::IntRange>", "infer_range",
                    (ins RustType<"&opwright::dialect::range::RangeQuery<'_>">:$query)>]> {
  let rustModule = "opwright::dialect::range";
}

// fn(extra..., &Body, &RangeQuery) -> Option<IntRange>
class RangeFrom<string name, dag extra = (args)> : Implements<InferIntRange, [Call<name, extra>]>;
// One of the functions in `opwright::dialect::range::transfer`.
class RangeIs<string name, dag extra = (args)> : RangeFrom<"opwright::dialect::range::transfer::" # name, extra>;

#endif
