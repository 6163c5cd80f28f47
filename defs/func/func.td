// The `func` dialect.
#ifndef OPWRIGHT_FUNC_FUNC
#define OPWRIGHT_FUNC_FUNC

include "prelude.td"
include "cf/cf.td"

def Func : Dialect<"func", "Functions and calls."> {
  let rustModule = "opwright::dialect::func";
}

defvar Func_ArgumentAttrs = (ins OptionalAttr<DictArrayAttr>:$arg_attrs, OptionalAttr<DictArrayAttr>:$res_attrs);

def Func_FuncOp : Op<Func, "func", [FunctionLike]> {
  let summary = "A function; without a body, the declaration of one.";
  let arguments = !con((ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                            OptionalAttr<StrAttr>:$sym_visibility), Func_ArgumentAttrs, (ins UnitAttr:$no_inline));
  let regions = (region AnyRegion:$body);
  let assemblyFormat = [{custom<opwright::text::function::Visibility>($sym_visibility) $sym_name ``
    custom<opwright::text::function::Signature>($function_type, $arg_attrs, $res_attrs) attr-dict-with-keyword ($body^)?}];
  let defaultDialect = "func";
  let verifier = "verify_function";
}

def Func_ReturnOp : Op<Func, "return",
    [Pure, Terminator, HasParent<"func.func">, Verify<"verify_return", (args $operands)>]> {
  let summary = "Leaves the function, with one operand for each of its results.";
  let arguments = (ins Variadic<AnyType>:$operands);
  let assemblyFormat = "attr-dict ($operands^ `:` type($operands))?";
}

def Func_CallOp : Op<Func, "call", [InlinableCall<[Func_ReturnOp], [CF_BranchOp]>]> {
  let summary = "Calls a function by its name.";
  let arguments = !con((ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$operands), Func_ArgumentAttrs,
                       (ins UnitAttr:$no_inline));
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat = "$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)";
  let verifier = "verify_call";
  let executor = "execute_call";
}

#endif
