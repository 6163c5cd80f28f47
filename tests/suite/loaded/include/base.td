// Just enough classes with the names and fields of ODS's for small.td, which a test generates with no MLIR installed.
class Dialect { string name; string cppNamespace; }
class Pred;
class CPred<string text> : Pred { string predExpr = "(" # text # ")"; }
class Constraint<string test, string text> { Pred predicate = CPred<test>; string summary = text; }
class TypeConstraint<string test, string text> : Constraint<test, text> { string builderCall = ""; }
class Attr<string test, string storage> : Constraint<test, storage> { string storageType = storage; }
def ins;
def outs;
def region;
def successor;
class Op<Dialect owner, string mnemonic> {
  Dialect opDialect = owner;
  string opName = mnemonic;
  list<Pred> traits = [];
  dag arguments = (ins);
  dag results = (outs);
  dag regions = (region);
  dag successors = (successor);
  string assemblyFormat;
  bit hasVerifier = false;
}
