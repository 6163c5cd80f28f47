// Modules and what stands directly in them, and constants.
#ifndef OPWRIGHT_SPIRV_STRUCTURE
#define OPWRIGHT_SPIRV_STRUCTURE

include "spirv/attributes.td"

def SPIRV_ModuleOp : SPIRV_Op<"module", "One SPIR-V binary: its memory model, variables, functions and entry points.",
    [Symbol, SymbolTable, NoTerminator, NoRegionArguments, SingleBlock]> {
  let arguments = (ins SPIRV_AddressingModel:$addressing_model, SPIRV_MemoryModel:$memory_model,
                       OptionalAttr<SPIRV_VerCapExtAttr>:$vce_triple, OptionalAttr<SymbolNameAttr>:$sym_name);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{($sym_name^)? keyword($addressing_model) keyword($memory_model)
                         (`requires` qualified($vce_triple)^)? attr-dict-with-keyword $body}];
  let verifier = "structure::verify_module";
}

defvar SPIRV_SignatureArguments = (ins TypeAttrOf<FunctionType>:$function_type, OptionalAttr<DictArrayAttr>:$arg_attrs,
                                       OptionalAttr<DictArrayAttr>:$res_attrs);
defvar SPIRV_SignatureFormat
    = "$sym_name `` custom<opwright::text::function::Signature>($function_type, $arg_attrs, $res_attrs) ";

def SPIRV_FuncOp : SPIRV_Op<"func", "A function, or the declaration of one.", [FunctionLike, StructuredControlFlow, SPIRV_InModule]> {
  let arguments = !con(SPIRV_SignatureArguments, (ins SymbolNameAttr:$sym_name, SPIRV_FunctionControl:$function_control,
                                                      OptionalAttr<SPIRV_LinkageAttributesAttr>:$linkage_attributes));
  let regions = (region AnyRegion:$body);
  let assemblyFormat = SPIRV_SignatureFormat # "quoted($function_control) attr-dict-with-keyword ($body^)?";
  let verifier = "structure::verify_function";
}

def SPIRV_EntryPointOp : SPIRV_Op<"EntryPoint", "Exports a function, under its own name unless `name` gives another.",
    [SPIRV_InModule]> {
  let arguments = (ins SPIRV_ExecutionModel:$execution_model, FlatSymbolRefAttr:$fn,
                       ArrayOfAttr<FlatSymbolRefAttr>:$interface, OptionalAttr<StrAttr>:$name);
  let assemblyFormat = "quoted($execution_model) $fn (`as` $name^)? custom<structure::Interface>($interface) attr-dict";
}

def SPIRV_ExecutionModeOp : SPIRV_Op<"ExecutionMode", "A setting of an entry point.", [SPIRV_InModule]> {
  let arguments = (ins FlatSymbolRefAttr:$fn, SPIRV_ExecutionMode:$execution_mode, I32ArrayAttr:$values);
  let assemblyFormat = "$fn quoted($execution_mode) custom<structure::ModeValues>($values) attr-dict";
}

def SPIRV_ExecutionModeIdOp : SPIRV_Op<"ExecutionModeId",
    "A setting whose values are constants, specialization constants or types.", [SPIRV_InModule]> {
  let arguments = (ins FlatSymbolRefAttr:$fn, SPIRV_ExecutionMode:$execution_mode, ArrayAttr:$values);
  let assemblyFormat = "$fn quoted($execution_mode) custom<structure::Ids>($values) attr-dict";
  let verifier = "structure::verify_execution_mode_id";
}

class SPIRV_SymbolOp<string mnemonic, string text, list<Trait> traits = []>
    : SPIRV_Op<mnemonic, text, !listconcat([Symbol, SPIRV_InModule], traits)>;

def SPIRV_GlobalVariableOp : SPIRV_SymbolOp<"GlobalVariable",
    "A variable outside any function. `spirv.mlir.addressof` gives the pointer to it."> {
  let description = "It starts as the symbol `initializer`, or as the constant `initial_value`.";
  let arguments = (ins TypeAttrOf<SPIRV_PointerType>:$type, SymbolNameAttr:$sym_name,
                       OptionalAttr<FlatSymbolRefAttr>:$initializer, OptionalAttr<U32Attr>:$location,
                       OptionalAttr<U32Attr>:$binding, OptionalAttr<U32Attr>:$descriptor_set,
                       OptionalAttr<StrAttr>:$built_in, OptionalAttr<SPIRV_LinkageAttributesAttr>:$linkage_attributes,
                       OptionalAttr<AnyAttr>:$initial_value);
  let assemblyFormat = [{$sym_name (`initializer` `(` $initializer^ `)`)? custom<memory::Decorations>(attr-dict)
                         `:` $type}];
  let verifier = "structure::verify_global_variable";
}

def SPIRV_AddressOfOp : SPIRV_Op<"mlir.addressof", "The pointer to a global variable.", [Pure, SPIRV_InFunction]> {
  let arguments = (ins FlatSymbolRefAttr:$variable);
  let results = (outs SPIRV_PointerType:$pointer);
  let assemblyFormat = "$variable attr-dict `:` type($pointer)";
  let verifier = "structure::verify_address_of";
}

def SPIRV_ConstantOp : SPIRV_Op<"Constant",
    "A constant scalar or composite, which a binary declares once.", [Pure, ConstantLike]> {
  let description = "Its value is a number, a dense constant, `#spirv.null`, or an array with a value for each part.";
  let arguments = (ins AnyAttr:$value);
  let results = (outs SPIRV_Type:$constant);
  let assemblyFormat = "custom<constant::Value>($value, type($constant)) attr-dict";
  let verifier = "constant::verify_constant";
}

def SPIRV_EXTConstantCompositeReplicateOp : SPIRV_Op<"EXT.ConstantCompositeReplicate",
    "A constant whose parts, at some depth, are all `value`.", [Pure, SPIRV_Needs<0, ["ReplicatedCompositesEXT"]>]> {
  let arguments = (ins AnyAttr:$value);
  let results = (outs SPIRV_Composite:$replicated_constant);
  let assemblyFormat = "` ` `[` $value `]` `:` type($replicated_constant) attr-dict";
  let verifier = "constant::verify_replicate";
}

def SPIRV_UndefOp : SPIRV_CoreOp<"Undef", "An undefined value, which may differ at each use.", [Pure]> {
  let results = (outs SPIRV_Type:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let meaning = (poisoned $result);
}

def SPIRV_SpecConstantOp : SPIRV_SymbolOp<"SpecConstant", "A scalar that can be set when a pipeline is made."> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypedAttr:$default_value);
  let assemblyFormat = "$sym_name custom<constant::Default>($default_value, attr-dict)";
  let verifier = "constant::verify_spec_constant";
}

def SPIRV_SpecConstantCompositeOp
    : SPIRV_SymbolOp<"SpecConstantComposite", "A composite of specialization constants and constants."> {
  let arguments = (ins TypeAttrOf<SPIRV_Composite>:$type, SymbolNameAttr:$sym_name, ArrayAttr:$constituents);
  let assemblyFormat = "$sym_name ` ` `(` custom<structure::Ids>($constituents) `)` attr-dict `:` $type";
  let verifier = "constant::verify_spec_composite";
}

def SPIRV_EXTSpecConstantCompositeReplicateOp : SPIRV_SymbolOp<"EXT.SpecConstantCompositeReplicate",
    "A composite whose parts are all one specialization constant.", [SPIRV_Needs<0, ["ReplicatedCompositesEXT"]>]> {
  let arguments = (ins TypeAttrOf<SPIRV_Composite>:$type, SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$constituent);
  let assemblyFormat = "$sym_name ` ` `(` $constituent `)` attr-dict `:` $type";
  let verifier = "constant::verify_spec_replicate";
}

def SPIRV_ReferenceOfOp : SPIRV_Op<"mlir.referenceof", "The value of a specialization constant.", [Pure]> {
  let arguments = (ins FlatSymbolRefAttr:$spec_const);
  let results = (outs AnyType:$reference);
  let assemblyFormat = "$spec_const attr-dict `:` type($reference)";
  let verifier = "constant::verify_reference";
}

def SPIRV_YieldOp : SPIRV_Op<"mlir.yield", "Gives the result of a `SpecConstantOperation`.",
    [Pure, Terminator, HasParent<"spirv.SpecConstantOperation">]> {
  let arguments = (ins AnyType:$operand);
  let assemblyFormat = "attr-dict $operand `:` type($operand)";
}

def SPIRV_SpecConstantOperationOp : SPIRV_Op<"SpecConstantOperation",
    "One op on constants, which is evaluated when a pipeline is made.", [Pure, FixedOps, SPIRV_InFunction]> {
  let results = (outs AnyType:$result);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "`wraps` custom<constant::Wrapped>($body, type($result)) attr-dict";
  let verifier = "constant::verify_spec_operation";
}

// In `literals`, `array<i32: ...>` is literal words, a string is a literal string, and `unit` is the next operand.
// A type, a symbol, a constant or a `#spirv.string` is its id. The remaining operands follow.
defvar SPIRV_RawArguments = (ins U32Attr:$opcode, OptionalAttr<StrAttr>:$set, OptionalAttr<ArrayAttr>:$literals);
defvar SPIRV_RawFormat = "custom<derived::Instruction>($opcode, $set)";

def SPIRV_InstructionOp : SPIRV_Op<"mlir.instruction", "Any instruction that no other op can hold.", [SPIRV_InFunction]> {
  let arguments = !con(SPIRV_RawArguments, (ins Variadic<AnyType>:$values));
  let results = (outs Optional<AnyType>:$result);
  let assemblyFormat = SPIRV_RawFormat # " `(` $values `)` attr-dict `:` functional-type($values, results)";
}

def SPIRV_GlobalInstructionOp : SPIRV_SymbolOp<"mlir.global",
    "Any instruction outside functions that no other op can hold. `spirv.mlir.referenceof` gives its value."> {
  let arguments = !con((ins SymbolNameAttr:$sym_name), SPIRV_RawArguments, (ins OptionalAttr<TypeAttr>:$type));
  let assemblyFormat = !strconcat("$sym_name `=` ", SPIRV_RawFormat, " attr-dict (`:` $type^)?");
}

def SPIRV_GraphNeeds : SPIRV_Needs<0, ["GraphARM"], ["SPV_ARM_graph"]>;
def SPIRV_InGraph : HasParent<"spirv.ARM.Graph">;

def SPIRV_GraphARMOp : SPIRV_Op<"ARM.Graph", "A data-flow graph over tensors, of the extension SPV_ARM_graph.",
    [FunctionLike, SPIRV_InModule, SPIRV_GraphNeeds]> {
  let arguments = !con(SPIRV_SignatureArguments, (ins OptionalAttr<BoolAttr>:$entry_point, SymbolNameAttr:$sym_name));
  let regions = (region AnyRegion:$body);
  let assemblyFormat = SPIRV_SignatureFormat # "attr-dict-with-keyword ($body^)?";
  let verifier = "structure::verify_graph";
}

def SPIRV_GraphConstantARMOp : SPIRV_Op<"ARM.GraphConstant", "A tensor that is supplied when a pipeline is made.",
    [Pure, SPIRV_InGraph, SPIRV_GraphNeeds]> {
  let arguments = (ins U32Attr:$graph_constant_id);
  let results = (outs SPIRV_TensorArmType:$output);
  let assemblyFormat = "attr-dict `:` type($output)";
}

def SPIRV_GraphOutputsARMOp : SPIRV_Op<"ARM.GraphOutputs", "Gives the results of a graph.",
    [Pure, Terminator, SPIRV_InGraph, SPIRV_GraphNeeds, Verify<"control_flow::returns">]> {
  let arguments = (ins Variadic<SPIRV_TensorArmType>:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def SPIRV_GraphEntryPointARMOp : SPIRV_Op<"ARM.GraphEntryPoint",
    "Exports a graph, with the variables that hold its inputs and outputs.", [SPIRV_InModule, SPIRV_GraphNeeds]> {
  let arguments = (ins FlatSymbolRefAttr:$fn, ArrayOfAttr<FlatSymbolRefAttr>:$interface);
  let assemblyFormat = "$fn custom<structure::Interface>($interface) attr-dict";
}

#endif
