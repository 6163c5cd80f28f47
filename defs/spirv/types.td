// The types, and the constraints that ops put on them.
#ifndef OPWRIGHT_SPIRV_TYPES
#define OPWRIGHT_SPIRV_TYPES

include "spirv/enums.td"

class SPIRV_TypeDef<string keyword, string text> : TypeDef<SPIRV, keyword, text>;
class SPIRV_TypeClass<string test, string text> : TypeConstraint<SPIRV_Test<test>, text>;
def SPIRV_Type : SPIRV_TypeClass<"is_spirv_type", "a SPIR-V type">;
def SPIRV_Composite : SPIRV_TypeClass<"is_composite", "a SPIR-V composite">;
defvar SPIRV_Element = TypeAttrOf<SPIRV_Type>;
// Zero stands for none.
defvar SPIRV_Stride = DefaultValuedAttr<U32Attr, "0">;

def SPIRV_PointerType : SPIRV_TypeDef<"ptr", "A pointer. Only one that is indexed like an array has a stride."> {
  let parameters = (ins SPIRV_Element:$pointee, SPIRV_StorageClass:$storage_class, OptionalAttr<U32Attr>:$stride);
  let assemblyFormat = "`<` $pointee `,` keyword($storage_class) (`,` `stride` `` `=` `` $stride^)? `>`";
}

def SPIRV_ArrayType : SPIRV_TypeDef<"array", "An array of a fixed length. A stride of zero stands for none."> {
  let parameters = (ins SPIRV_Element:$element, U32Attr:$length, SPIRV_Stride:$stride);
  let assemblyFormat = "`<` custom<types::Length>($length) $element custom<types::Stride>($stride) `>`";
  let verifier = "types::verify_array";
}

def SPIRV_SpecArrayType : SPIRV_TypeDef<"spec_array", "An array whose length is a specialization constant."> {
  let parameters = (ins SPIRV_Element:$element, FlatSymbolRefAttr:$length, SPIRV_Stride:$stride);
  let assemblyFormat = "`<` $length `x` $element custom<types::Stride>($stride) `>`";
}

def SPIRV_RuntimeArrayType : SPIRV_TypeDef<"rtarray", "An array that fills the rest of its buffer."> {
  let parameters = (ins SPIRV_Element:$element, SPIRV_Stride:$stride);
  let assemblyFormat = "`<` $element custom<types::Stride>($stride) `>`";
}

def SPIRV_StructType : SPIRV_TypeDef<"struct", [{
    A struct. Make one with `StructType::new` or `StructParts`, and read it with `members`, `offsets` and `parts`.
    Inside a named struct, one with its name and no body refers back to it.}]> {
  let parameters = (ins OptionalAttr<StrAttr>:$name, OptionalAttr<TypeListAttr>:$stored_members,
                        OptionalAttr<DenseI64ArrayAttr>:$offsets, OptionalAttr<ArrayAttr>:$stored_decorations);
  let assemblyFormat = "`<` custom<structs::Body>($name, $stored_members, $offsets, $stored_decorations) `>`";
}

def SPIRV_MatrixType : SPIRV_TypeDef<"matrix", "A matrix, as columns of floats."> {
  let parameters = (ins TypeAttr:$column_type, U32Attr:$columns);
  let assemblyFormat = "`<` custom<types::Length>($columns) $column_type `>`";
  let verifier = "types::verify_matrix";
}

def SPIRV_CooperativeMatrixType : SPIRV_TypeDef<"coopmatrix", "A matrix that a set of invocations holds together."> {
  let parameters = (ins DenseI64ArrayAttr:$shape, SPIRV_Element:$element, SPIRV_Scope:$scope,
                        SPIRV_CooperativeMatrixUseKHR:$usage);
  let assemblyFormat = "`<` custom<types::Shape>($shape) `` $element `,` keyword($scope) `,` keyword($usage) `>`";
  let verifier = "types::verify_cooperative_matrix";
}

def SPIRV_TensorArmType : SPIRV_TypeDef<"arm.tensor", "A tensor of SPV_ARM_tensors. An unranked one has no sizes."> {
  let parameters = (ins DenseI64ArrayAttr:$shape, SPIRV_Element:$element);
  let assemblyFormat = "`<` custom<types::Shape>($shape) `` $element `>`";
  let verifier = "types::verify_tensor";
}

def SPIRV_ImageType : SPIRV_TypeDef<"image", "An image."> {
  let parameters = (ins TypeAttr:$element, SPIRV_Dim:$dim, SPIRV_ImageDepthInfo:$depth,
                        SPIRV_ImageArrayedInfo:$arrayed, SPIRV_ImageSamplingInfo:$sampling,
                        SPIRV_ImageSamplerUseInfo:$sampler_use, SPIRV_ImageFormat:$format);
  let assemblyFormat = [{`<` $element `,` keyword($dim) `,` keyword($depth) `,` keyword($arrayed) `,`
                         keyword($sampling) `,` keyword($sampler_use) `,` keyword($format) `>`}];
}

def SPIRV_SampledImageType : SPIRV_TypeDef<"sampled_image", "An image together with a sampler."> {
  let parameters = (ins TypeAttrOf<SPIRV_ImageType>:$image);
  let verifier = "types::verify_sampled_image";
}

def SPIRV_SamplerType : SPIRV_TypeDef<"sampler", "The settings with which an image is sampled.">;

def SPIRV_OpaqueType : SPIRV_TypeDef<"opaque", "Any other type, as the instruction that declares it."> {
  let parameters = (ins U32Attr:$opcode, OptionalAttr<ArrayAttr>:$literals, OptionalAttr<DictionaryAttr>:$decorations);
  let assemblyFormat = "`<` custom<derived::Opcode>($opcode) (`,` $literals^)? (`decorated` $decorations^)? `>`";
}

def SPIRV_Integer : AnyIntOfWidths<[8, 16, 32, 64]>;
def SPIRV_Int16 : AnyIntOfWidths<[16]>;
def SPIRV_Int32 : AnyIntOfWidths<[32]>;
class SPIRV_NotSigned<TypeConstraint type>
    : ConfinedType<type, [Neg<AnySignedInteger>], type.summary # " that is signless or unsigned">;
def SPIRV_Unsigned : SPIRV_NotSigned<SPIRV_Integer>;
def SPIRV_Unsigned32 : SPIRV_NotSigned<SPIRV_Int32>;
def SPIRV_Float : AnyTypeOf<[F32, F16, F64]>;
def SPIRV_Float16or32 : AnyTypeOf<[F32, F16]>;
def SPIRV_AnyFloat : AnyTypeOf<[F32, F16, F64, BF16]>;
def SPIRV_Numerical : AnyTypeOf<[SPIRV_Integer, SPIRV_AnyFloat], "an integer or a float">;
def SPIRV_Scalar : AnyTypeOf<[SPIRV_Numerical, I1], "an integer, a float or i1">;

class SPIRV_VectorOf<TypeConstraint scalar> : VectorOfLengthAndType<[2, 3, 4, 8, 16], [scalar]>;
class SPIRV_Vec<int length, TypeConstraint scalar> : VectorOfLengthAndType<[length], [scalar]>;
class SPIRV_ScalarOrVectorOf<TypeConstraint scalar>
    : AnyTypeOf<[scalar, SPIRV_VectorOf<scalar>], scalar.summary # ", or a vector of 2, 3, 4, 8 or 16 such">;
class SPIRV_OrCooperative<TypeConstraint scalar>
    : AnyTypeOf<[SPIRV_ScalarOrVectorOf<scalar>, ShapedOf<SPIRV_CooperativeMatrixType, [scalar]>],
                scalar.summary # ", or a vector or cooperative matrix of such">;

def SPIRV_Vector : SPIRV_VectorOf<SPIRV_Scalar>;
def SPIRV_ScalarOrVector : SPIRV_ScalarOrVectorOf<SPIRV_Scalar>;
def SPIRV_Bools : SPIRV_ScalarOrVectorOf<I1>;
def SPIRV_Integers : SPIRV_ScalarOrVectorOf<SPIRV_Integer>;
def SPIRV_Floats : SPIRV_ScalarOrVectorOf<SPIRV_Float>;
def SPIRV_Numbers : SPIRV_ScalarOrVectorOf<SPIRV_Numerical>;
def SPIRV_IntegerValues : SPIRV_OrCooperative<SPIRV_Integer>;
def SPIRV_FloatValues : SPIRV_OrCooperative<SPIRV_Float>;

class SPIRV_PointeeOf<string pointer, string value>
    : TypesMatchWith<"'" # value # "' has the type that '" # pointer # "' points to", pointer, value,
                     SPIRV_Path<"pointee">.path>;

#endif
