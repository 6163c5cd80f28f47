// Kernels that stand inside host code, and the attributes that map loops to a device.
#ifndef OPWRIGHT_GPU_LAUNCH
#define OPWRIGHT_GPU_LAUNCH

include "gpu/host.td"

defvar GPU_Axes = Numbered<!listconcat(["x", "y", "z"], !foreach(i, !range(10), "linear_dim_" # i))>.cases;
foreach unit = ["Block", "Warpgroup", "Warp", "Thread", "Lane"] in
  def GPU_#unit#Mapping : EnumAttr<GPU, !tolower(unit), GPU_Axes, "The axis of " # !tolower(unit) # "s that a loop of `scf.forall` runs along.">;

def GPU_Processor : EnumAttr<GPU, "", Numbered<["block_x", "block_y", "block_z", "thread_x", "thread_y", "thread_z", "sequential"]>.cases,
                             "What runs the trips of a loop."> {
  let storage = "i64";
}
def GPU_LoopDimMapAttr : AttrDef<GPU, "loop_dim_map", "Where one loop of a `scf.parallel` runs."> {
  let parameters = (ins GPU_Processor:$processor, AffineMapAttr:$map, AffineMapAttr:$bound);
  let assemblyFormat = [{`<` `processor` `=` $processor `,` `map` `=` custom<opwright::dialect::memref::syntax::Map>($map) `,`
                         `bound` `=` custom<opwright::dialect::memref::syntax::Map>($bound) `>`}];
}

def GPU_TerminatorOp : GPU_Op<"terminator", "Ends an invocation of a `gpu.launch`.", [Pure, Terminator, HasParent<"gpu.launch">]> {
  let assemblyFormat = "attr-dict";
}

def GPU_LaunchOp : GPU_AsyncOp<"launch", "Like `gpu.launch_func`, with the kernel as a region that uses the values around it.",
    (ins Index:$gridSizeX, Index:$gridSizeY, Index:$gridSizeZ, Index:$blockSizeX, Index:$blockSizeY, Index:$blockSizeZ,
         Optional<Index>:$clusterSizeX, Optional<Index>:$clusterSizeY, Optional<Index>:$clusterSizeZ,
         Optional<I32>:$dynamicSharedMemorySize, OptionalAttr<FlatSymbolRefAttr>:$module, OptionalAttr<FlatSymbolRefAttr>:$function),
    [{custom<launch::Grid>($gridSizeX, $gridSizeY, $gridSizeZ, $blockSizeX, $blockSizeY, $blockSizeZ, $clusterSizeX, $clusterSizeY,
                           $clusterSizeZ, $dynamicSharedMemorySize, $region, attr-dict)}]> {
  let description = "The region's arguments are the ids of the block and the thread, the sizes of the grid and the block, and the attributions.";
  let traits = [RecursiveMemoryEffects];
  let regions = (region AnyRegion:$region);
  let verifier = "launch::verify";
}

def GPU_DynamicSharedMemoryOp : GPU_Op<"dynamic_shared_memory",
    "The workgroup memory whose size the launch gives. It is lowered if its views have constant places that do not overlap.",
    [Pure, Verify<"launch::verify_shared", (args $result)>]> {
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def GPU_WarpExecuteOnLane0Op : GPU_Op<"warp_execute_on_lane_0",
    "Runs a region on one lane, with the vectors of all lanes joined. It is read and printed, and not lowered.",
    [RecursiveMemoryEffects, SingleBlockImplicitTerminator<GPU_YieldOp>]> {
  let arguments = (ins Index:$laneid, I64Attr:$warp_size, Variadic<AnyType>:$args);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$warpRegion);
  let assemblyFormat = [{`` `(` $laneid `)` `` `[` $warp_size `]` (`args` `(` $args^ `:` type($args) `)`)?
    custom<opwright::dialect::scf::syntax::Arrow>(type($results)) $warpRegion attr-dict}];
  let verifier = "launch::verify_warp";
}

#endif
