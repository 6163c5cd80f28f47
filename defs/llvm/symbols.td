// Functions and globals.
#ifndef OPWRIGHT_LLVM_SYMBOLS
#define OPWRIGHT_LLVM_SYMBOLS

include "llvm/control.td"

defvar LLVM_Exposure = (ins DefaultValuedAttr<LLVM_Visibility, "default">:$visibility_,
                            DefaultValuedAttr<LLVM_UnnamedAddr, "named">:$unnamed_addr);

def LLVM_FuncOp : LLVM_Op<"func", "A function, or without a body its declaration.", [FunctionLike]> {
  let arguments = !con((ins SymbolNameAttr:$sym_name, TypeAttrOf<LLVM_FuncType>:$function_type,
                            DefaultValuedAttr<LLVM_Linkage, "external">:$linkage,
                            DefaultValuedAttr<LLVM_CConv, "ccc">:$CConv, OptionalAttr<DictArrayAttr>:$arg_attrs,
                            OptionalAttr<DictArrayAttr>:$res_attrs, OptionalAttr<ArrayAttr>:$passthrough),
                       LLVM_CallFlags, LLVM_Exposure);
  let regions = (region AnyRegion:$body);
  let assemblyFormat = [{
    custom<symbols::Linkage>($linkage) custom<symbols::Exposure>($visibility_, $unnamed_addr)
    custom<symbols::Convention>($CConv) $sym_name ``
    custom<symbols::Signature>($function_type, $arg_attrs, $res_attrs) attr-dict-with-keyword ($body^)?
  }];
  let verifier = "symbols::verify_func";
}

def LLVM_GlobalOp : LLVM_Op<"mlir.global",
    "A global variable or constant. `llvm.mlir.addressof` gives its address.", [Symbol, IsolatedFromAbove]> {
  let description = "Its value is an attribute, or what its region returns. An external one with neither is a declaration.";
  let arguments = !con((ins SymbolNameAttr:$sym_name, TypeAttrOf<LLVM_Any>:$global_type, LLVM_Linkage:$linkage,
                       UnitAttr:$constant, OptionalAttr<TypedAttr>:$value, OptionalAttr<I64Attr>:$alignment,
                       OptionalAttr<U32Attr>:$addr_space), LLVM_Exposure);
  let regions = (region AnyRegion:$initializer);
  let assemblyFormat = [{
    custom<symbols::StatedLinkage>($linkage) custom<symbols::Exposure>($visibility_, $unnamed_addr)
    (`constant` $constant^)? $sym_name `(` ($value^)? `)` attr-dict
    `:` $global_type ($initializer^)?
  }];
  let verifier = "symbols::verify_global";
}

def LLVM_AddressOfOp : LLVM_Op<"mlir.addressof", "The address of a global or a function.", [Pure]> {
  let arguments = (ins FlatSymbolRefAttr:$global_name);
  let results = (outs LLVM_PointerType:$res);
  let assemblyFormat = "$global_name attr-dict `:` type($res)";
  let verifier = "symbols::verify_address_of";
}

#endif
