// Variables, pointers, loads and stores.
#ifndef OPWRIGHT_SPIRV_MEMORY
#define OPWRIGHT_SPIRV_MEMORY

include "spirv/types.td"

// What follows a memory operand that has one of these flags: Aligned, and MakePointerAvailable or MakePointerVisible.
class SPIRV_Announced<Attr attr, int flags> : OptionalAttr<attr> { let spirvFlags = flags; }
defvar SPIRV_Alignment = SPIRV_Announced<ConfinedAttr<U32Attr, [IntPowerOf2]>, 0x2>;
defvar SPIRV_AccessScope = SPIRV_Announced<SPIRV_Scope, 0x18>;
defvar SPIRV_MemoryOperands = (ins OptionalAttr<SPIRV_MemoryAccess>:$memory_access, SPIRV_Alignment:$alignment,
                                   SPIRV_AccessScope:$memory_scope);
class SPIRV_Aligned<dag accessAndAlignment = (args $memory_access, $alignment)>
    : Verify<"memory::aligned", accessAndAlignment>;

def SPIRV_VariableOp : SPIRV_CoreOp<"Variable", "Memory that lasts for one call of a function."> {
  let arguments = (ins SPIRV_StorageClass:$storage_class, Optional<AnyType>:$initializer);
  let results = (outs SPIRV_PointerType:$pointer);
  let assemblyFormat = [{(`init` `(` $initializer^ `)`)? custom<memory::Decorations>(attr-dict) `:`
                         custom<memory::VariableType>(type($pointer), $storage_class)}];
  let verifier = "memory::verify_variable";
}

def SPIRV_LoadOp : SPIRV_CoreOp<"Load",
    "Reads through a pointer. Memory that was never written gives an undefined value.", [SPIRV_PointeeOf<"ptr", "value">, SPIRV_Aligned<>]> {
  let arguments = !con((ins SPIRV_PointerType:$ptr), SPIRV_MemoryOperands);
  let results = (outs SPIRV_Type:$value);
  let assemblyFormat = "custom<memory::Load>($ptr, $memory_access, $alignment, attr-dict, type($ptr))";
}

def SPIRV_StoreOp : SPIRV_CoreOp<"Store", "Writes a value of the type that a pointer points to.",
    [SPIRV_PointeeOf<"ptr", "value">, SPIRV_Aligned<>]> {
  let arguments = !con((ins SPIRV_PointerType:$ptr, SPIRV_Type:$value), SPIRV_MemoryOperands);
  let assemblyFormat = "custom<memory::Store>($ptr, $value, $memory_access, $alignment, type($ptr)) attr-dict";
}

def SPIRV_CopyMemoryOp : SPIRV_CoreOp<"CopyMemory", "Copies from one pointer to another.",
    [SPIRV_Aligned<>, SPIRV_Aligned<(args $source_memory_access, $source_alignment)>]> {
  let arguments = (ins SPIRV_PointerType:$target, SPIRV_PointerType:$source,
                       OptionalAttr<SPIRV_MemoryAccess>:$memory_access, SPIRV_Alignment:$alignment,
                       OptionalAttr<SPIRV_MemoryAccess>:$source_memory_access, SPIRV_Alignment:$source_alignment);
  let assemblyFormat = [{custom<memory::Copy>($target, $source, $memory_access, $alignment, $source_memory_access,
                                              $source_alignment) attr-dict}];
  let verifier = "memory::verify_copy";
}

class SPIRV_ChainOp<string name, string text> : SPIRV_CoreOp<name, text,
    [Pure, Verify<"memory::chain", (args $base_ptr, $indices, $component_ptr)>]> {
  let arguments = (ins SPIRV_PointerType:$base_ptr, Variadic<SPIRV_Integer>:$indices);
  let results = (outs SPIRV_PointerType:$component_ptr);
  let assemblyFormat = [{$base_ptr `[` $indices `]` attr-dict `:` type($base_ptr) `,` type($indices)
                         `->` type($component_ptr)}];
}

class SPIRV_PtrChainOp<string name, string text> : SPIRV_CoreOp<name, text,
    [Pure, Verify<"memory::chain", (args $base_ptr, $indices, $result)>]> {
  let arguments = (ins SPIRV_PointerType:$base_ptr, SPIRV_Integer:$element, Variadic<SPIRV_Integer>:$indices);
  let results = (outs SPIRV_PointerType:$result);
  let assemblyFormat = [{$base_ptr `[` $element ($indices^)? `]` attr-dict `:` type($base_ptr) `,` type($element)
                         (`,` type($indices)^)? `->` type($result)}];
}

def SPIRV_AccessChainOp : SPIRV_ChainOp<"AccessChain", "A pointer to a part of a composite.">;
def SPIRV_InBoundsAccessChainOp : SPIRV_ChainOp<"InBoundsAccessChain", "An access chain that stays in its object.">;
def SPIRV_PtrAccessChainOp : SPIRV_PtrChainOp<"PtrAccessChain", "An access chain that first steps the pointer.">;
def SPIRV_InBoundsPtrAccessChainOp
    : SPIRV_PtrChainOp<"InBoundsPtrAccessChain", "A pointer access chain that stays in its object.">;

def SPIRV_ArrayLengthOp : SPIRV_CoreOp<"ArrayLength", "The length of the runtime array that ends a struct.", [Pure]> {
  let arguments = (ins SPIRV_PointerType:$structure, U32Attr:$array_member);
  let results = (outs SPIRV_Unsigned:$result);
  let assemblyFormat = "$structure `[` $array_member `]` attr-dict `:` type($structure) `->` type($result)";
  let verifier = "memory::verify_array_length";
}

class SPIRV_CooperativeAccessOp<string name, string text, dag values, string format, string forbidden>
    : SPIRV_VendorOp<"KHR", name, text, [SPIRV_Narrow, SPIRV_Needs<6>, SPIRV_Aligned<(args $memory_operand, $alignment)>,
        Verify<"memory::cooperative", (args $pointer, $memory_operand, Case<SPIRV_MemoryAccess, forbidden>)>]> {
  let arguments = !con(values, (ins SPIRV_CooperativeMatrixLayoutKHR:$matrix_layout, SPIRV_Integer:$stride,
                                    OptionalAttr<SPIRV_MemoryAccess>:$memory_operand, SPIRV_Alignment:$alignment,
                                    SPIRV_AccessScope:$memory_scope));
  let assemblyFormat = "operands `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)? attr-dict `:` "
                     # "type(operands)" # format;
}

def SPIRV_KHRCooperativeMatrixLoadOp : SPIRV_CooperativeAccessOp<"CooperativeMatrixLoad",
    "A subgroup reads a cooperative matrix together, with the same operands in each invocation.",
    (ins SPIRV_PointerType:$pointer), " `->` type($result)", "MakePointerAvailable"> {
  let results = (outs SPIRV_CooperativeMatrixType:$result);
}

def SPIRV_KHRCooperativeMatrixStoreOp : SPIRV_CooperativeAccessOp<"CooperativeMatrixStore",
  "A subgroup writes a cooperative matrix together, with the same pointer and stride in each invocation.", (ins SPIRV_PointerType:$pointer, SPIRV_CooperativeMatrixType:$object), "",
  "MakePointerVisible">;

def SPIRV_KHRCooperativeMatrixLengthOp : SPIRV_VendorOp<"KHR", "CooperativeMatrixLength",
    "How many elements of a cooperative matrix one invocation holds.", [Pure, SPIRV_Narrow, SPIRV_Needs<6>]> {
  let arguments = (ins TypeAttrOf<SPIRV_CooperativeMatrixType>:$cooperative_matrix_type);
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict `:` $cooperative_matrix_type";
}

def SPIRV_KHRCooperativeMatrixMulAddOp : SPIRV_VendorOp<"KHR", "CooperativeMatrixMulAdd", "`a * b + c`, of matrices.",
    [Pure, SPIRV_Narrow, SPIRV_Needs<6>, AllTypesMatch<["c", "result"]>]> {
  let arguments = (ins SPIRV_CooperativeMatrixType:$a, SPIRV_CooperativeMatrixType:$b, SPIRV_CooperativeMatrixType:$c,
                       OptionalAttr<SPIRV_CooperativeMatrixOperandsKHR>:$matrix_operands);
  let results = (outs SPIRV_CooperativeMatrixType:$result);
  let assemblyFormat = "$a `,` $b `,` $c (`,` $matrix_operands^)? attr-dict `:` type($a) `,` type($b) `->` type($c)";
  let verifier = "arithmetic::verify_cooperative_product";
}

def SPIRV_INTELSubgroupBlockReadOp : SPIRV_VendorOp<"INTEL", "SubgroupBlockRead", "Reads a block for a subgroup.",
    [SPIRV_Narrow, Verify<"memory::block_of", (args $ptr, $value)>]> {
  let arguments = (ins SPIRV_PointerType:$ptr);
  let results = (outs SPIRV_Type:$value);
  let assemblyFormat = "$ptr attr-dict `:` type($ptr) `->` type($value)";
}

def SPIRV_INTELSubgroupBlockWriteOp : SPIRV_VendorOp<"INTEL", "SubgroupBlockWrite", "Writes a block for a subgroup.",
    [SPIRV_Narrow, Verify<"memory::block_of", (args $ptr, $value)>]> {
  let arguments = (ins SPIRV_PointerType:$ptr, SPIRV_Type:$value);
  let assemblyFormat = "custom<memory::BlockWrite>($ptr, $value) attr-dict";
}

#endif
