// The data layout of a target, as a module's `dlti.dl_spec` attribute.
#ifndef OPWRIGHT_DLTI
#define OPWRIGHT_DLTI

include "prelude.td"

def DLTI : Dialect<"dlti", "The data layout of a target."> {
  let rustModule = "opwright::dialect::llvm::dlti";
}

def DLTI_EntryAttr : AttrDef<DLTI, "dl_entry", "One fact of a layout. The key is a type or a string."> {
  let parameters = (ins AnyAttr:$key, AnyAttr:$value);
  let verifier = "verify_entry";
}

def DLTI_SpecAttr : AttrDef<DLTI, "dl_spec", "A data layout, as `key = value` entries."> {
  let parameters = (ins ArrayAttr:$entries);
  let assemblyFormat = "custom<self::Entries>($entries)";
  let verifier = "verify_spec";
}

#endif
