// The passes that stay within the dialect.
#ifndef OPWRIGHT_SPIRV_PASSES
#define OPWRIGHT_SPIRV_PASSES

include "spirv/canonicalize.td"

let rustModule = "opwright::dialect::spirv" in {

let anchor = "spirv.module" in {
  def LowerAbiAttrs : Pass<"spirv-lower-abi-attrs",
    "Turn entry functions' arguments into global variables, and add their entry points.", "passes::abi::run">;
  def UpdateVce : Pass<"spirv-update-vce",
    "Deduce the least version, capabilities and extensions that a module needs.", "passes::vce::run">;
  def RewriteInserts : Pass<"spirv-rewrite-inserts",
    "Make one CompositeConstruct of a chain of inserts that sets every part.", "passes::rewrite_inserts">;
  def Specialize : Pass<"spirv-specialize", "Turn specialization constants into constants.", "passes::specialize::run"> {
    let options = [
      Option<"values", "String", "", "The values, as ID=VALUE with commas between them.">,
      Option<"keep-others", "bool", "false", "Leave those without a value as they are, and not at their defaults.">,
    ];
  }
}

def CanonicalizeGl
    : Pass<"spirv-canonicalize-gl", "Spell common idioms as GLSL.std.450 instructions.", "passes::canonicalize_gl">;
def DecorateCompositeTypeLayout : Pass<"decorate-spirv-composite-type-layout",
  "Give the structs of buffer variables Vulkan's offsets and strides.", "passes::layout::run">;

}

#endif
