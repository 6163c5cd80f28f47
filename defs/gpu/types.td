// The `gpu` dialect, with its types and enums.
#ifndef OPWRIGHT_GPU_TYPES
#define OPWRIGHT_GPU_TYPES

include "memref/memref.td"

def GPU : Dialect<"gpu", "Kernels, what they know of their launch, and the host code that launches them."> {
  let rustModule = "opwright::dialect::gpu";
}

class GPU_Enum<string keyword, string text, list<string> spellings> : EnumAttr<GPU, keyword, Numbered<spellings>.cases, text> {
  let storage = "bare";
}
def GPU_Dimension : GPU_Enum<"dim", "An axis of the launch.", ["x", "y", "z"]>;
def GPU_AllReduceOperation : GPU_Enum<"all_reduce_op", "How a reduction combines two values.",
  ["add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf", "and", "or", "xor", "minimumf", "maximumf"]>;
def GPU_ShuffleMode : GPU_Enum<"shuffle_mode", "How a shuffle finds its source lane.", ["xor", "down", "up", "idx"]>;
def GPU_BroadcastType : GPU_Enum<"broadcast", "Which lane a broadcast reads.", ["first_active_lane", "specific_lane"]>;
def GPU_MMAElementwiseOp : GPU_Enum<"mma_element_wise", "An op on each element of matrices.",
  ["addf", "mulf", "subf", "maxf", "minf", "divf", "addi", "muli", "subi", "divs", "divu", "negatef", "negates", "extf"]>;
def GPU_AddressSpace : EnumAttr<GPU, "address_space", [EnumCase<"global", 1>, EnumCase<"workgroup", 2>, EnumCase<"private", 3>],
                                "Who shares a memref's memory.">;

def GPU_AsyncTokenType : TypeDef<GPU, "async.token", "Stands for the end of asynchronous work.">;

def GPU_MMAMatrixType : TypeDef<GPU, "mma_matrix", "A matrix that a subgroup holds together, as operand A, B or C of a product."> {
  let parameters = (ins DenseI64ArrayAttr:$shape, TypeAttr:$element, StrAttr:$operand);
  let assemblyFormat = "`<` custom<mma::Shape>($shape) `` $element `,` $operand `>`";
  let verifier = "mma::verify_type";
}

class GPU_Op<string mnemonic, string text, list<Trait> traits = []> : Op<GPU, mnemonic, traits> {
  let summary = text;
}

#endif
