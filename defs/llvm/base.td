// The dialect, its types and its enums.
#ifndef OPWRIGHT_LLVM_BASE
#define OPWRIGHT_LLVM_BASE

include "prelude.td"

def LLVM : Dialect<"llvm", "LLVM IR, as far as SPIR-V needs it."> {
  let rustModule = "opwright::dialect::llvm";
  let constantMaterializer = "aggregate::materialize";
  let composites = "aggregate::COMPOSITES";
  let foldsConstants = false;
}

def LLVM_VoidType : TypeDef<LLVM, "void", "The result of a function that has none.">;

def LLVM_PointerType : TypeDef<LLVM, "ptr", "An opaque pointer."> {
  let parameters = (ins DefaultValuedAttr<U32Attr, "0">:$address_space);
  let assemblyFormat = "(`<` $address_space^ `>`)?";
}

def LLVM_ArrayType : TypeDef<LLVM, "array", "Elements of one type, one after another."> {
  let parameters = (ins ConfinedAttr<I64Attr, [IntMinValue<0>]>:$length, TypeAttr:$element);
  let assemblyFormat = "`<` custom<types::Array>($length, $element) `>`";
}

def LLVM_StructType : TypeDef<LLVM, "struct", "Members of any types. A packed one has no padding."> {
  let parameters = (ins BoolAttr:$packed, TypeListAttr:$members);
  let assemblyFormat = "`<` custom<types::Struct>($packed, $members) `>`";
}

def LLVM_FuncType : TypeDef<LLVM, "func", "The signature of a function."> {
  let parameters = (ins TypeAttr:$result, TypeListAttr:$inputs);
  let assemblyFormat = "`<` custom<types::Func>($result, $inputs) `>`";
}

def LLVM_Any : TypeConstraint<Test<"opwright::dialect::llvm::is_value_type">, "a type that LLVM has">;
def LLVM_Aggregate : AnyTypeOf<[LLVM_ArrayType, LLVM_StructType]>;
def LLVM_Vector : ConfinedType<AnyVector, [LLVM_Any], "a vector that LLVM has">;
class LLVM_Like<TypeConstraint scalar>
    : ConfinedType<Like<scalar>, [LLVM_Any], scalar.summary # ", or a vector of such">;
def LLVM_Bools : LLVM_Like<I1>;
def LLVM_Ints : LLVM_Like<AnySignlessInteger>;
def LLVM_Floats : LLVM_Like<AnyFloat>;
def LLVM_Pointers : TypeConstraint<Test<"opwright::dialect::llvm::is_pointer_like">, "a pointer, or a vector of such">;

class LLVM_IntEnum<list<EnumCase> all, string text> : EnumAttr<LLVM, "", all, text> { let storage = "i64"; }

def LLVM_ICmpPredicate : LLVM_IntEnum<Numbered<["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]>.cases,
    "How integers are compared.">;

def LLVM_FCmpPredicate : LLVM_IntEnum<!listconcat(
    [EnumCase<"_false", 0, "False">, EnumCase<"_true", 15, "True">],
    !tail(Numbered<["", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno"]>.cases)),
    "How floats are compared: `o` is false on a NaN, and `u` true.">;

def LLVM_AtomicOrdering : LLVM_IntEnum<[
    EnumCase<"not_atomic", 0>, EnumCase<"unordered", 1>, EnumCase<"monotonic", 2>, EnumCase<"acquire", 4>,
    EnumCase<"release", 5>, EnumCase<"acq_rel", 6>, EnumCase<"seq_cst", 7>], "How an atomic access is ordered.">;

def LLVM_AtomicBinOp : LLVM_IntEnum<Numbered<[
    "xchg", "add", "sub", "_and", "nand", "_or", "_xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin"]>.cases,
    "What an `atomicrmw` does.">;

def LLVM_Linkage : EnumAttr<LLVM, "linkage", Numbered<[
    "external", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "appending", "internal",
    "private", "extern_weak", "common"]>.cases, "Who else sees a symbol.">;

def LLVM_Visibility : LLVM_IntEnum<[EnumCase<"default", 0>, EnumCase<"hidden", 1>, EnumCase<"protected", 2>],
    "Whether other shared objects see a symbol.">;

def LLVM_UnnamedAddr : LLVM_IntEnum<[EnumCase<"named", 0>, EnumCase<"local_unnamed_addr", 1>, EnumCase<"unnamed_addr", 2>],
    "Where the address of a symbol means nothing.">;

// MLIR's generic form has these two on many ops. They only allow optimizations, so they are kept and not used.
def LLVM_FastmathFlags : BitEnumAttr<LLVM, "fastmath", [
    EnumCase<"none", 0>, EnumCase<"nnan", 1>, EnumCase<"ninf", 2>, EnumCase<"nsz", 4>, EnumCase<"arcp", 8>,
    EnumCase<"contract", 16>, EnumCase<"afn", 32>, EnumCase<"reassoc", 64>, EnumCase<"fast", 127>],
    "What may be assumed about a float op."> {
  let separator = ", ";
}
def LLVM_TailCallKind : EnumAttr<LLVM, "tailcallkind", [EnumCase<"none", 0>], "That a call is no tail call.">;

def LLVM_CConv : EnumAttr<LLVM, "cconv", [
    EnumCase<"ccc", 0>, EnumCase<"fastcc", 8>, EnumCase<"coldcc", 9>, EnumCase<"spir_funccc", 75>,
    EnumCase<"spir_kernelcc", 76>], "A calling convention.">;

class LLVM_Op<string mnemonic, string text, list<Trait> traits = []> : Op<LLVM, mnemonic, traits> {
  let summary = text;
}

// How a family of ops is written in LLVM IR: a case of `Form`. The mnemonic is the instruction's own name.
class LLVM_Form<string form> : StaticData<"Family", (args RustPath<"Form::" # form>:$form)>;

#endif
