// The passes from loop nests to kernels.
#ifndef OPWRIGHT_CONVERSION_TO_KERNELS
#define OPWRIGHT_CONVERSION_TO_KERNELS

include "affine/affine.td"
include "vector/contract.td"
include "vector/masked.td"

// A pass that is one function of a body, which it runs on every body.
class BodyPass<string flag, string text, string run> : Pass<flag, text, "each_body", (args RustPath<run>)>;

defvar ToKernelsModule = "opwright::conversion::to_kernels";

// The passes call these hooks themselves, in one walk.
def AffineToArith : PatternSet<"Writes the ops of `affine` on values with those of `arith`."> { let rustModule = ToKernelsModule; }
let set = AffineToArith in
  foreach op = [Affine_ApplyOp, Affine_MinOp, Affine_MaxOp, Affine_DelinearizeIndexOp, Affine_LinearizeIndexOp] in
    def : NativePattern<op, "affine::rewrite">;
def VectorToElements : PatternSet<"Writes the masks, products and reductions of `vector` element by element."> {
  let rustModule = ToKernelsModule;
}
let set = VectorToElements in
  foreach op = [Vector_CreateMaskOp, Vector_ConstantMaskOp, Vector_ContractionOp, Vector_OuterProductOp,
                Vector_MultiDimReductionOp, Vector_ScanOp] in
    // It treats a constant as it does any value.
    def : NativePattern<op, "vector::rewrite"> { let matches = !dag(op, ?, !listsplat("_", !size(op.arguments))); }

let rustModule = ToKernelsModule in {

def LowerAffine : BodyPass<"lower-affine", "Write the ops of `affine` with those of `arith`, `scf`, `memref` and `vector`.", "affine::lower">;
def ConvertLinalgToLoops : BodyPass<"convert-linalg-to-loops", "Write each op of `linalg` on memrefs as `scf.for` loops.", "linalg::to_loops">;
def ConvertLinalgToParallelLoops : BodyPass<"convert-linalg-to-parallel-loops",
  "Like `convert-linalg-to-loops`, with `scf.parallel` for the loops that are parallel.", "linalg::to_parallel_loops">;
def GpuMapParallelLoops : Pass<"gpu-map-parallel-loops", "Map the outer `scf.parallel` to blocks, and the next to threads.", "mapped::map"> {
  let options = [Option<"mapping-policy", "String", "outermost-first", "Which loop gets x: outermost-first or innermost-first.">];
}
def ConvertParallelLoopsToGpu : BodyPass<"convert-parallel-loops-to-gpu", "Make a `gpu.launch` of each mapped nest of `scf.parallel`.",
                                         "mapped::convert">;
def GpuLaunchSinkIndexComputations : BodyPass<"gpu-launch-sink-index-computations",
  "Copy constants, sizes, comparisons and selects into each `gpu.launch` that uses them.", "outline::sink_indices">;
def GpuKernelOutlining : Pass<"gpu-kernel-outlining", "Move the region of each `gpu.launch` into a kernel in a `gpu.module`.", "outline::run"> {
  let options = [Option<"data-layout-str", "String", "", "A `#dlti.dl_spec` for each new module.">];
}
def FoldMemrefAliasOps : BodyPass<"fold-memref-alias-ops", "Make loads and stores go to the source of a subview or a reshaped view.",
                                  "views::fold_aliases">;
def ExpandStridedMetadata : BodyPass<"expand-strided-metadata", "Write subviews and reshaped views as `memref.reinterpret_cast`.",
                                     "views::expand">;
def LoopInvariantCodeMotion : BodyPass<"loop-invariant-code-motion", "Move what each trip computes alike out of its loop.", "invariant::hoist">;
def ConvertToKernels : Pass<"convert-to-kernels", "Do what `compile` does before it lowers to SPIR-V.", "program::run">;

}

#endif
