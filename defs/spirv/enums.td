// The enums. Their cases come from the grammar; those listed here are the spellings in which MLIR differs.
#ifndef OPWRIGHT_SPIRV_ENUMS
#define OPWRIGHT_SPIRV_ENUMS

include "spirv/dialect.td"

class SPIRV_Enum<string kind, string keyword, string text, list<EnumCase> spellings = []>
    : EnumAttr<SPIRV, keyword, spellings, text> {
  let spirvKind = kind;
}
class SPIRV_Mask<string kind, string keyword, string text, list<EnumCase> spellings = []>
    : SPIRV_Enum<kind, keyword, text, !listconcat([EnumCase<"None", 0>], spellings)> {
  let separator = "|";
}
class SPIRV_OwnEnum<string keyword, string text, list<string> spellings, list<EnumCase> more = []>
    : EnumAttr<SPIRV, keyword, !listconcat(Numbered<spellings>.cases, more), text>;
// Cases with consecutive numbers and one suffix.
class SPIRV_Run<int first, string suffix, list<string> names> {
  list<EnumCase> cases = !foreach(i, !range(names), EnumCase<names[i] # suffix, !add(first, i)>);
}

def SPIRV_AddressingModel : SPIRV_Enum<"AddressingModel", "addressing_model", "What a pointer is.">;
def SPIRV_BuiltIn : SPIRV_Enum<"BuiltIn", "built_in", "A variable that the environment provides.">;
def SPIRV_Capability : SPIRV_Enum<"Capability", "capability", "A feature that a module declares.", [
  EnumCase<"StorageTensorArrayDynamicIndexingEXT", 4175>, EnumCase<"StorageTensorArrayNonUniformIndexingEXT", 4176>,
  EnumCase<"StorageUniform16", 4434>, EnumCase<"ComputeDerivativeGroupQuadsNV", 5288>,
  EnumCase<"GroupNonUniformPartitionedNV", 5297>, EnumCase<"ComputeDerivativeGroupLinearNV", 5350>,
  EnumCase<"FPGAMemoryAttributesINTEL", 5824>, EnumCase<"ArbitraryPrecisionIntegersINTEL", 5844>,
  EnumCase<"ArbitraryPrecisionFloatingPointINTEL", 5845>, EnumCase<"FPGALoopControlsINTEL", 5888>,
  EnumCase<"FPGAMemoryAccessesINTEL", 5898>, EnumCase<"FPGAClusterAttributesINTEL", 5904>,
  EnumCase<"LoopFuseINTEL", 5906>, EnumCase<"FPGABufferLocationINTEL", 5920>,
  EnumCase<"ArbitraryPrecisionFixedPointINTEL", 5922>, EnumCase<"USMStorageClassesINTEL", 5935>,
  EnumCase<"IOPipesINTEL", 5943>, EnumCase<"FPGARegINTEL", 5948>, EnumCase<"LongConstantCompositeINTEL", 6089>,
  EnumCase<"OptNoneINTEL", 6094>, EnumCase<"Bfloat16ConversionINTEL", 6115>]>;
def SPIRV_Decoration : SPIRV_Enum<"Decoration", "decoration", "A fact about an id or a member.", !listconcat(
  SPIRV_Run<5825, "INTEL", ["Register", "Memory", "Numbanks", "Bankwidth", "MaxPrivateCopies", "Singlepump",
    "Doublepump", "MaxReplicates", "SimpleDualPort", "Merge", "BankBits", "ForcePow2Depth"]>.cases,
  SPIRV_Run<5899, "INTEL", ["BurstCoalesce", "CacheSize", "DontStaticallyCoalesce", "Prefetch"]>.cases,
  [EnumCase<"StallEnableINTEL", 5905>, EnumCase<"FuseLoopsInFunctionINTEL", 5907>,
   EnumCase<"BufferLocationINTEL", 5921>, EnumCase<"IOPipeStorageINTEL", 5944>])>;
def SPIRV_Dim : SPIRV_Enum<"Dim", "dim", "The shape of an image.",
  Numbered<["Dim1D", "Dim2D", "Dim3D", "Cube", "Rect", "Buffer", "SubpassData"]>.cases>;
def SPIRV_ExecutionMode : SPIRV_Enum<"ExecutionMode", "execution_mode", "A setting of an entry point.",
  SPIRV_Run<5289, "NV", ["DerivativeGroupQuads", "DerivativeGroupLinear"]>.cases>;
def SPIRV_ExecutionModel : SPIRV_Enum<"ExecutionModel", "execution_model", "The stage of an entry point.">;
def SPIRV_FPRoundingMode : SPIRV_Enum<"FPRoundingMode", "fp_rounding_mode", "How a conversion rounds.">;
def SPIRV_GroupOperation : SPIRV_Enum<"GroupOperation", "group_operation", "A reduction or a scan.",
  SPIRV_Run<6, "NV", ["PartitionedReduce", "PartitionedInclusiveScan", "PartitionedExclusiveScan"]>.cases>;
def SPIRV_ImageFormat : SPIRV_Enum<"ImageFormat", "image_format", "The format of a texel.">;
def SPIRV_LinkageType : SPIRV_Enum<"LinkageType", "linkage_type", "How a symbol is linked.">;
def SPIRV_MemoryModel : SPIRV_Enum<"MemoryModel", "memory_model", "The rules that memory follows.">;
def SPIRV_PackedVectorFormat : SPIRV_Enum<"PackedVectorFormat", "packed_vector_format", "A vector in an integer.">;
def SPIRV_Scope : SPIRV_Enum<"Scope", "scope", "A set of invocations."> {
  let spirvWords = "EnumById";
}
def SPIRV_StorageClass : SPIRV_Enum<"StorageClass", "storage_class", "Where a variable lives.",
  SPIRV_Run<5936, "INTEL", ["DeviceOnly", "HostOnly"]>.cases>;
def SPIRV_CooperativeMatrixLayoutKHR : SPIRV_Enum<"CooperativeMatrixLayout", "coop_matrix_layout_khr",
  "The order of a cooperative matrix in memory.", Numbered<["RowMajor", "ColumnMajor"]>.cases> {
  let spirvWords = "EnumById";
}
def SPIRV_CooperativeMatrixUseKHR : SPIRV_OwnEnum<"coop_matrix_use_khr",
  "The part that a cooperative matrix plays in a product.", ["MatrixA", "MatrixB", "MatrixAcc"]>;
def SPIRV_LoadCacheControl : SPIRV_OwnEnum<"load_cache_control", "How a load uses a cache.",
  ["Uncached", "Cached", "Streaming", "InvalidateAfterR", "ConstCached"]>;
def SPIRV_StoreCacheControl : SPIRV_OwnEnum<"store_cache_control", "How a store uses a cache.",
  ["Uncached", "WriteThrough", "WriteBack", "Streaming"]>;

def SPIRV_FPFastMathMode : SPIRV_Mask<"FPFastMathMode", "fastmath_mode", "What float arithmetic may assume.",
  [EnumCase<"NotNaN", 1>, EnumCase<"NSZ", 4>, EnumCase<"AllowContractFastINTEL", 0x10000>,
   EnumCase<"AllowReassocINTEL", 0x20000>]>;
def SPIRV_FunctionControl : SPIRV_Mask<"FunctionControl", "function_control", "Hints about a function.",
  [EnumCase<"OptNoneINTEL", 0x10000>]>;
def SPIRV_ImageOperands : SPIRV_Mask<"ImageOperands", "image_operands", "The further operands of an image op.">;
defvar SPIRV_LoopHintsINTEL = ["InitiationInterval", "MaxConcurrency", "DependencyArray", "PipelineEnable",
  "LoopCoalesce", "MaxInterleaving", "SpeculatedIterations", "NoFusion"];
def SPIRV_LoopControl : SPIRV_Mask<"LoopControl", "loop_control", "Hints about a loop.",
  !foreach(i, !range(SPIRV_LoopHintsINTEL), EnumCase<SPIRV_LoopHintsINTEL[i] # "INTEL", !shl(0x10000, i)>)>;
def SPIRV_MemoryAccess : SPIRV_Mask<"MemoryAccess", "memory_access", "How memory is accessed.",
  [EnumCase<"AliasScopeINTELMask", 0x10000>, EnumCase<"NoAliasINTELMask", 0x20000>]>;
def SPIRV_MemorySemantics : SPIRV_Mask<"MemorySemantics", "memory_semantics", "An ordering, and what it orders."> {
  let spirvWords = "EnumById";
}
def SPIRV_SelectionControl : SPIRV_Mask<"SelectionControl", "selection_control", "Hints about a selection.">;
def SPIRV_CooperativeMatrixOperandsKHR : BitEnumAttr<SPIRV, "cooperative_matrix_operands_khr",
  [EnumCase<"None", 0>, EnumCase<"ASigned", 1>, EnumCase<"BSigned", 2>, EnumCase<"CSigned", 4>,
   EnumCase<"ResultSigned", 8>, EnumCase<"AccSat", 16>], "How a product treats integers.">;

def SPIRV_ImageDepthInfo : SPIRV_OwnEnum<"image_depth_info", "Whether an image holds depths.",
  ["NoDepth", "IsDepth", "DepthUnknown"]>;
def SPIRV_ImageArrayedInfo : SPIRV_OwnEnum<"image_arrayed_info", "Whether an image has layers.",
  ["NonArrayed", "Arrayed"]>;
def SPIRV_ImageSamplingInfo : SPIRV_OwnEnum<"image_sampling_info", "Whether a texel has several samples.",
  ["SingleSampled", "MultiSampled"]>;
def SPIRV_ImageSamplerUseInfo : SPIRV_OwnEnum<"image_sampler_use_info", "Whether an image is read through a sampler.",
  ["SamplerUnknown", "NeedSampler", "NoSampler"]>;

def SPIRV_Version : EnumAttr<SPIRV, "version",
  !foreach(minor, !range(7), EnumCase<"v1." # minor, minor, "V1_" # minor>), "A version; its value is the minor one.">;
defvar SPIRV_Unknown = [EnumCase<"Unknown", 0xffffffff>];
def SPIRV_ClientAPI : SPIRV_OwnEnum<"client_api", "The API that runs a module.",
  ["Metal", "OpenCL", "Vulkan", "WebGPU"], SPIRV_Unknown>;
def SPIRV_DeviceVendor : SPIRV_OwnEnum<"vendor", "The maker of a device.",
  ["AMD", "Apple", "ARM", "Broadcom", "Imagination", "Intel", "NVIDIA", "Qualcomm", "SwiftShader"], SPIRV_Unknown>;
def SPIRV_DeviceType : SPIRV_OwnEnum<"device_type", "The kind of a device.",
  ["CPU", "DiscreteGPU", "IntegratedGPU", "Other"], SPIRV_Unknown>;

#endif
