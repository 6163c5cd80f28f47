// RUN: tblgen --gen-docs
include "opwright.td"
def Mine_CountOp : SPIRV_Op<"Mine.Count", "Counts.", [SPIRV_Vendor<64000>]> {
  let arguments = (ins RawAttr<"odd", Test<"is_odd">>:$odd, TypedAttr:$implied);
}
