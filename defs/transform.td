// The passes that work on any dialect.
#ifndef OPWRIGHT_TRANSFORM
#define OPWRIGHT_TRANSFORM

include "prelude.td"

let rustModule = "opwright::transform" in {

def Canonicalize : Pass<"canonicalize", "Fold, apply each dialect's canonicalizations, and remove dead code.", "canonicalize"> {
  let options = [
    Option<"region-simplify", "opwright::rewrite::RegionSimplify", "normal", "disabled, normal, or aggressive to merge blocks.">,
    Option<"max-iterations", "i64", "10", "How often a body may be gone over; -1 for no limit.">,
    Option<"top-down", "bool", "true", "Accepted for compatibility: ops are always visited from the top down.">,
  ];
}

def Cse : Pass<"cse", "Merge equal ops.", "cse::run">;

def Inline : Pass<"inline", "Replace calls with the functions that they call.", "inline::run"> {
  let options = [Option<"default-pipeline", "String", "canonicalize", "Empty, to leave the functions uncanonicalized.">];
}

def SymbolDce : Pass<"symbol-dce", "Remove the private symbols that nothing needs.", "symbol_dce::run">;

def ReconcileUnrealizedCasts
    : Pass<"reconcile-unrealized-casts", "Remove the conversion casts that cancel out.", "reconcile_casts">;

}

#endif
