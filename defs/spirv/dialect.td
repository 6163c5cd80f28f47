// The dialect, and the classes that tie an op to its instruction.
#ifndef OPWRIGHT_SPIRV_DIALECT
#define OPWRIGHT_SPIRV_DIALECT

include "prelude.td"

def SPIRV : Dialect<"spirv", "SPIR-V, the binary language of Vulkan shaders and OpenCL kernels."> {
  let rustModule = "opwright::dialect::spirv";
  let constantMaterializer = "constant::materialize";
  let attributeVerifier = "attributes::verify_attached";
  let opFallback = "derived::by_mnemonic";
  let composites = "composite::COMPOSITES";
  let foldsConstants = false;
}

class SPIRV_Path<string name> { string path = "opwright::dialect::spirv::" # name; }
class SPIRV_Test<string name, dag extra = (args)> : Test<SPIRV_Path<name>.path, extra>;

// How an op is encoded: its result, and then its arguments in the order of their declaration.
class SPIRV_Encoding<string constructor, dag numbers>
    : StaticData<SPIRV_Path<"Instruction">.path, (args Call<SPIRV_Path<"Opcode::" # constructor>.path, numbers>:$opcode)>;
class SPIRV_GrammarEncoding<string constructor, string table, string name>
    : SPIRV_Encoding<constructor, (args RustPath<SPIRV_Path<"grammar::" # table # "::" # name>.path>)>;
class SPIRV_Core<string name> : SPIRV_GrammarEncoding<"core", "Op", name>;
// For instructions that the grammar lacks: an opcode, or a number in an extended instruction set.
class SPIRV_Vendor<int opcode> : SPIRV_Encoding<"vendor", (args opcode)>;
class SPIRV_Extended<string set, int number> : SPIRV_Encoding<"extended", (args set, number)>;

// What an op needs beyond what the grammar says: version 1.`minor`, one of the capabilities, one of the extensions.
class SPIRV_Needs<int minor, list<string> capabilities = [], list<string> extensions = []>
    : StaticData<SPIRV_Path<"Availability">.path,
                 (args minor:$minor_version, capabilities:$capabilities, extensions:$extensions)>;

// fn(Op, &Body) -> Option<Capability>: a further capability, which depends on the op's types.
class SPIRV_NeedsByType<string name> : StaticData<"needs::NeedsByType", (args RustPath<name>:$capability)>;

// Has a custom form or a verifier that some valid instructions do not fit. The reader keeps those as they are, in a
// `spirv.mlir.instruction`.
def SPIRV_Narrow : StaticData<SPIRV_Path<"Narrow">.path, (args)>;
def SPIRV_InFunction : Verify<"structure::in_function", (args)>;
def SPIRV_InModule : Verify<"structure::in_module">;

// An op that is no instruction of its own.
class SPIRV_Op<string mnemonic, string text, list<Trait> traits = []> : Op<SPIRV, mnemonic, traits> {
  let summary = text;
}

class SPIRV_CoreOp<string name, string text, list<Trait> traits = [], string mnemonic = name>
    : SPIRV_Op<mnemonic, text, !listconcat(traits, [SPIRV_Core<name>])>;
// `spirv.KHR.Name`, for the instruction `OpNameKHR`.
class SPIRV_VendorOp<string vendor, string name, string text, list<Trait> traits = []>
    : SPIRV_CoreOp<name # vendor, text, traits, vendor # "." # name>;
class SPIRV_GLOp<string name, string text, list<Trait> traits = []>
    : SPIRV_Op<"GL." # name, text, !listconcat(traits, [SPIRV_GrammarEncoding<"glsl", "GlslStd450Op", name>])>;
class SPIRV_CLOp<string name, string text, list<Trait> traits = []>
    : SPIRV_Op<"CL." # name, text, !listconcat(traits, [SPIRV_GrammarEncoding<"opencl", "OpenclStd100Op", name>])>;

// No effects, and one type for all operands and the result, but for the signedness of integers.
def SPIRV_Elementwise : TraitList<[Pure, SameOperandsAndResultType, MixedSignedness]>;

// Formats that several families share.
defvar SPIRV_UnaryFormat = "$operand `:` type($operand) attr-dict";
defvar SPIRV_ResultTypeFormat = "operands attr-dict `:` type($result)";
defvar SPIRV_ArrowFormat = "operands attr-dict `:` type(operands) `->` type($result)";

#endif
