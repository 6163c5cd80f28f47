#ifndef OPWRIGHT_BUILTIN
#define OPWRIGHT_BUILTIN

include "prelude.td"

def Builtin : Dialect<"builtin", "The ops that the IR itself needs."> {
  let rustModule = "opwright::builtin";
}

def Builtin_ModuleOp : Op<Builtin, "module",
    [Symbol, SymbolTable, NoTerminator, NoRegionArguments, GraphRegion]> {
  let summary = "A container of ops, and a table of their symbols.";
  let arguments = (ins OptionalAttr<SymbolNameAttr>:$sym_name, OptionalAttr<StrAttr>:$sym_visibility);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "($sym_name^)? attr-dict-with-keyword $body";
  let defaultDialect = "builtin";
  let verifier = "verify_module";
}

def Builtin_UnrealizedConversionCastOp : Op<Builtin, "unrealized_conversion_cast", [Pure]> {
  let summary = "Stands between converted and unconverted code, until both sides agree on a type.";
  let arguments = (ins Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict";
}

def : NativeFold<Builtin_UnrealizedConversionCastOp, "opwright::rewrite::fold_cast">;

#endif
