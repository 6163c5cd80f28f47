// The ops with which the host manages memory and launches kernels. They are interpreted, never lowered.
#ifndef OPWRIGHT_GPU_HOST
#define OPWRIGHT_GPU_HOST

include "gpu/types.td"

class GPU_AsyncOp<string mnemonic, string text, dag operands, string format, dag values = (outs)> : GPU_Op<mnemonic, text> {
  let arguments = !con((ins Variadic<GPU_AsyncTokenType>:$asyncDependencies), operands);
  let results = !con(values, (outs Optional<GPU_AsyncTokenType>:$asyncToken));
  let assemblyFormat = "custom<host::Async>(type($asyncToken), $asyncDependencies) " # format;
}

defvar GPU_LaunchSize = AnyTypeOf<[Index, I32, I64]>;

def GPU_LaunchFuncOp : GPU_AsyncOp<"launch_func",
    "Runs a kernel once for each invocation of a grid of workgroups, which run in any order.",
    (ins SymbolRefAttr:$kernel, GPU_LaunchSize:$gridSizeX, GPU_LaunchSize:$gridSizeY, GPU_LaunchSize:$gridSizeZ,
         GPU_LaunchSize:$blockSizeX, GPU_LaunchSize:$blockSizeY, GPU_LaunchSize:$blockSizeZ,
         Optional<GPU_LaunchSize>:$clusterSizeX, Optional<GPU_LaunchSize>:$clusterSizeY, Optional<GPU_LaunchSize>:$clusterSizeZ,
         Optional<I32>:$dynamicSharedMemorySize, Variadic<AnyType>:$kernelOperands, Optional<AnyType>:$asyncObject),
    [{(`<` $asyncObject^ `:` type($asyncObject) `>`)? $kernel
      (`clusters` `in` ` ` `(` $clusterSizeX^ `,` $clusterSizeY `,` $clusterSizeZ `)`)?
      `blocks` `in` ` ` `(` $gridSizeX `,` $gridSizeY `,` $gridSizeZ `)`
      `threads` `in` ` ` `(` $blockSizeX `,` $blockSizeY `,` $blockSizeZ `)` custom<host::SizeType>(type($gridSizeX))
      (`dynamic_shared_memory_size` $dynamicSharedMemorySize^)? custom<host::Arguments>($kernelOperands) attr-dict}]> {
  let traits = [AllTypesMatch<["gridSizeX", "gridSizeY", "gridSizeZ", "blockSizeX", "blockSizeY", "blockSizeZ"]>];
  let verifier = "host::verify_launch";
  let executor = "execute::launch";
}

def GPU_WaitOp : GPU_AsyncOp<"wait",
    "Waits for the work of its tokens. With `async` it does not block, and gives one token for them all.", (ins), "attr-dict"> {
  let executor = "execute::wait";
}
def GPU_AllocOp : GPU_AsyncOp<"alloc", "Allocates on the device. The contents are undefined at first.",
  (ins Variadic<Index>:$dynamicSizes, Variadic<Index>:$symbolOperands, UnitAttr:$hostShared),
  "(`host_shared` $hostShared^)? ` ` `(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
  (outs AnyMemRef:$memref)> {
  let executor = "execute::alloc";
}
def GPU_DeallocOp : GPU_AsyncOp<"dealloc",
    "Frees what `gpu.alloc` gave. To use it afterwards is undefined behaviour.", (ins AnyMemRef:$memref), "$memref attr-dict `:` type($memref)"> {
  let executor = "execute::dealloc";
}
def GPU_MemcpyOp : GPU_AsyncOp<"memcpy", "Copies to or from the device.", (ins AnyMemRef:$dst, AnyMemRef:$src),
  "$dst `,` $src `:` type($dst) `,` type($src) attr-dict"> {
  let executor = "execute::memcpy";
}
def GPU_MemsetOp : GPU_AsyncOp<"memset",
    "Sets every element of a memref on the device to one value.", (ins AnyMemRef:$dst, AnyType:$value),
  "$dst `,` $value `:` type($dst) `,` type($value) attr-dict"> {
  let executor = "execute::memset";
}

foreach row = [["Register", "Lets the device reach host memory."], ["Unregister", "Undoes `gpu.host_register`, so the device may no longer reach the memory."]] in
  def GPU_Host#row[0]#Op : GPU_Op<"host_" # !tolower(row[0]), row[1]> {
    let arguments = (ins AnyRankedOrUnrankedMemRef:$value);
    let assemblyFormat = "$value attr-dict `:` type($value)";
    let executor = "execute::register";
  }

#endif
