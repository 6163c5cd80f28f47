// Images, and the other ops of the graphics stages.
#ifndef OPWRIGHT_SPIRV_IMAGE
#define OPWRIGHT_SPIRV_IMAGE

include "spirv/types.td"

// What the image of the first operand must be like.
class SPIRV_DimIsNot<list<string> dims>
    : Verify<"image::dim_is_not", (args $op, !foreach(dim, dims, Case<SPIRV_Dim, dim>))>;
class SPIRV_SamplerUseIsNot<list<string> uses>
    : Verify<"image::sampler_use_is_not", (args $op, !foreach(u, uses, Case<SPIRV_ImageSamplerUseInfo, u>))>;
def SPIRV_SingleSampled : Verify<"image::single_sampled">;
class SPIRV_TexelIs<dag texel> : Verify<"image::texel_is", !con((args $op), texel)>;

// `lod` says how the level of detail is chosen: "Implicit", "Explicit", "Fetch" or "None". AnyType stands for no result.
class SPIRV_ImageAccessOp<string name, string text, dag operands, string lod, list<Trait> traits,
                          TypeConstraint type = AnyType>
    : SPIRV_CoreOp<name, text, !listconcat(traits, [SPIRV_Narrow, Verify<"image::operands",
        (args $op, $image_operands, $operand_arguments, RustPath<"image::Lod::" # lod>)>])> {
  defvar names = !foreach(i, !range(!size(operands)), "$" # !getdagname(operands, i));
  let arguments = !con(operands, (ins OptionalAttr<SPIRV_ImageOperands>:$image_operands, Variadic<SPIRV_Type>:$operand_arguments));
  let results = !if(!ne(type, AnyType), (outs type:$result), (outs));
  let assemblyFormat = !interleave(names, " `,` ")
    # " (` ` `[` quoted($image_operands)^ `]`)? (`,` $operand_arguments^)? attr-dict `:` "
    # !interleave(!foreach(n, names, "type(" # n # ")"), " `,` ") # " (`,` type($operand_arguments)^)?"
    # !if(!ne(type, AnyType), " `->` type($result)", "");
}

defvar SPIRV_Texel = SPIRV_Vec<4, SPIRV_Numerical>;
defvar SPIRV_Sampling = [SPIRV_DimIsNot<["Buffer"]>, SPIRV_SingleSampled, SPIRV_TexelIs<(args $result)>];

def SPIRV_ImageSampleImplicitLodOp : SPIRV_ImageAccessOp<"ImageSampleImplicitLod",
    "Samples an image, at the level of detail that the neighbouring fragments imply.",
  (ins SPIRV_SampledImageType:$sampled_image, SPIRV_Floats:$coordinate), "Implicit", SPIRV_Sampling, SPIRV_Texel>;
def SPIRV_ImageSampleExplicitLodOp : SPIRV_ImageAccessOp<"ImageSampleExplicitLod",
    "Samples an image, at a stated level of detail or with stated gradients.",
  (ins SPIRV_SampledImageType:$sampled_image, SPIRV_Numbers:$coordinate), "Explicit", SPIRV_Sampling, SPIRV_Texel>;
def SPIRV_ImageSampleProjDrefImplicitLodOp : SPIRV_ImageAccessOp<"ImageSampleProjDrefImplicitLod",
  "Samples at a projected coordinate, and compares the depth.",
  (ins SPIRV_SampledImageType:$sampled_image, SPIRV_Numbers:$coordinate, F32:$dref), "Implicit", SPIRV_Sampling,
  SPIRV_Numerical>;
def SPIRV_ImageDrefGatherOp : SPIRV_ImageAccessOp<"ImageDrefGather", "Compares the depths of four texels.",
  (ins SPIRV_SampledImageType:$sampled_image, SPIRV_Floats:$coordinate, F32:$dref), "None",
  !listconcat(SPIRV_Sampling, [Pure, SPIRV_DimIsNot<["Dim1D", "Dim3D", "SubpassData"]>]), SPIRV_Texel>;
def SPIRV_ImageFetchOp : SPIRV_ImageAccessOp<"ImageFetch", "Reads one texel of a sampled image.",
  (ins SPIRV_ImageType:$image, SPIRV_Integers:$coordinate), "Fetch",
  [SPIRV_DimIsNot<["Cube"]>, SPIRV_SamplerUseIsNot<["SamplerUnknown", "NoSampler"]>, SPIRV_TexelIs<(args $result)>],
  SPIRV_Texel>;
def SPIRV_ImageReadOp : SPIRV_ImageAccessOp<"ImageRead", "Reads one texel of a storage image.",
  (ins SPIRV_ImageType:$image, SPIRV_Numbers:$coordinate), "None",
  [SPIRV_SamplerUseIsNot<["NeedSampler"]>, SPIRV_TexelIs<(args $result)>], SPIRV_Numbers>;
def SPIRV_ImageWriteOp : SPIRV_ImageAccessOp<"ImageWrite", "Writes one texel of a storage image.",
  (ins SPIRV_ImageType:$image, SPIRV_Numbers:$coordinate, SPIRV_Numbers:$texel), "None",
  [SPIRV_SamplerUseIsNot<["NeedSampler"]>, SPIRV_DimIsNot<["SubpassData"]>, SPIRV_TexelIs<(args $texel)>]>;

def SPIRV_ImageOp : SPIRV_CoreOp<"Image", "The image of a sampled image.",
    [Pure, TypesMatchWith<"the result is the operand's image type", "sampled_image", "result", "image::unsampled">]> {
  let arguments = (ins SPIRV_SampledImageType:$sampled_image);
  let results = (outs SPIRV_ImageType:$result);
  let assemblyFormat = "$sampled_image attr-dict `:` type($sampled_image)";
}

def SPIRV_ImageQuerySizeOp : SPIRV_CoreOp<"ImageQuerySize", "The size of an image with one level.", [Pure, SPIRV_Narrow]> {
  let arguments = (ins SPIRV_ImageType:$image);
  let results = (outs SPIRV_Integers:$result);
  let assemblyFormat = SPIRV_ArrowFormat;
  let verifier = "image::verify_query_size";
}

let assemblyFormat = "attr-dict" in {
  def SPIRV_EmitVertexOp : SPIRV_CoreOp<"EmitVertex", "Emits the outputs as a vertex.">;
  def SPIRV_EndPrimitiveOp : SPIRV_CoreOp<"EndPrimitive",
      "Ends the current primitive of a geometry shader, and starts another.">;
}

let assemblyFormat = "operands attr-dict `:` type(operands)" in {
  def SPIRV_EXTEmitMeshTasksOp : SPIRV_VendorOp<"EXT", "EmitMeshTasks", "Launches mesh workgroups, and ends the task.",
      [Terminator, SPIRV_Needs<4>]> {
    let arguments = (ins SPIRV_Unsigned32:$group_count_x, SPIRV_Unsigned32:$group_count_y,
                         SPIRV_Unsigned32:$group_count_z, Optional<SPIRV_PointerType>:$payload);
    let verifier = "memory::verify_mesh_payload";
  }

  def SPIRV_EXTSetMeshOutputsOp : SPIRV_VendorOp<"EXT", "SetMeshOutputs", "Sets the size of a mesh.", [SPIRV_Needs<4>]> {
    let arguments = (ins SPIRV_Unsigned32:$vertex_count, SPIRV_Unsigned32:$primitive_count);
  }
}

#endif
