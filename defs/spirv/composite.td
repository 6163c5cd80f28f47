// Making composites and taking them apart.
#ifndef OPWRIGHT_SPIRV_COMPOSITE
#define OPWRIGHT_SPIRV_COMPOSITE

include "spirv/types.td"

def SPIRV_CompositeConstructOp : SPIRV_CoreOp<"CompositeConstruct", "A composite of the given parts.", [Pure]> {
  let arguments = (ins Variadic<SPIRV_Type>:$constituents);
  let results = (outs SPIRV_Composite:$result);
  let assemblyFormat = "$constituents attr-dict `:` `(` type($constituents) `)` `->` type($result)";
  let verifier = "composite::verify_construct";
  let meaning = (v_same $constituents);
}

def SPIRV_CompositeExtractOp : SPIRV_CoreOp<"CompositeExtract",
    "The part of a composite at constant indices, the outermost first. Each must be in bounds.",
    [Pure, Verify<"composite::part_is", (args $composite, $indices, $component)>]> {
  let arguments = (ins SPIRV_Composite:$composite, I32ArrayAttr:$indices);
  let results = (outs SPIRV_Type:$component);
  let assemblyFormat = "$composite `` custom<composite::Part>($indices, attr-dict, type($composite), type($component))";
  let meaning = (v_part $composite, $indices);
}

def SPIRV_CompositeInsertOp : SPIRV_CoreOp<"CompositeInsert", "A composite with one part replaced.",
    [Pure, AllTypesMatch<["composite", "result"]>, Verify<"composite::part_is", (args $composite, $indices, $object)>]> {
  let arguments = (ins SPIRV_Type:$object, SPIRV_Composite:$composite, I32ArrayAttr:$indices);
  let results = (outs SPIRV_Composite:$result);
  let assemblyFormat = "$object `,` $composite `` $indices attr-dict `:` type($object) `into` type($composite)";
  let meaning = (v_with_part $composite, $object, $indices);
}

def SPIRV_VectorExtractDynamicOp : SPIRV_CoreOp<"VectorExtractDynamic", "The element at a computed index.",
    [Pure, ElementTypeOf<"vector", "result">]> {
  let arguments = (ins SPIRV_Vector:$vector, SPIRV_Integer:$index);
  let results = (outs SPIRV_Scalar:$result);
  let assemblyFormat = "$vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)";
  let meaning = (v_part $vector, $index);
}

def SPIRV_VectorInsertDynamicOp : SPIRV_CoreOp<"VectorInsertDynamic", "Replaces the element at a computed index.",
    [Pure, ElementTypeOf<"vector", "component">, AllTypesMatch<["vector", "result"]>]> {
  let arguments = (ins SPIRV_Vector:$vector, SPIRV_Scalar:$component, SPIRV_Integer:$index);
  let results = (outs SPIRV_Vector:$result);
  let assemblyFormat = "$component `,` $vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)";
  let meaning = (v_with_part $vector, $component, $index);
}

def SPIRV_VectorShuffleOp : SPIRV_CoreOp<"VectorShuffle", "Picks elements of two vectors; -1 picks an undefined one.",
    [Pure, SameOperandsAndResultElementType]> {
  let arguments = (ins SPIRV_Vector:$vector1, SPIRV_Vector:$vector2, I32ArrayAttr:$components);
  let results = (outs SPIRV_Vector:$result);
  let assemblyFormat = [{attr-dict $components $vector1 `,` $vector2 `:` type($vector1) `,` type($vector2)
                         `->` type($result)}];
  let verifier = "composite::verify_shuffle";
  let meaning = (v_pick (v_join $vector1, $vector2), $components);
}

def SPIRV_CopyObjectOp : SPIRV_CoreOp<"CopyObject", "The operand, under a new id.", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins SPIRV_Type:$operand);
  let results = (outs SPIRV_Type:$result);
  let assemblyFormat = SPIRV_UnaryFormat;
  let meaning = (v_same $operand);
}

def SPIRV_CopyLogicalOp : SPIRV_CoreOp<"CopyLogical", "The same parts, as a type with another layout.", [Pure]> {
  let arguments = (ins SPIRV_Composite:$operand);
  let results = (outs SPIRV_Composite:$result);
  let assemblyFormat = "$operand attr-dict `:` type($operand) `to` type($result)";
  let verifier = "composite::verify_copy_logical";
  let meaning = (v_same $operand);
}

#endif
