// Ops that several invocations run together.
#ifndef OPWRIGHT_SPIRV_GROUP
#define OPWRIGHT_SPIRV_GROUP

include "spirv/types.td"

def SPIRV_WorkgroupOrSubgroup : Verify<"group::workgroup_or_subgroup", (args $execution_scope)>;
def SPIRV_SubgroupOnly : Verify<"group::subgroup_only", (args $execution_scope)>;
def SPIRV_LocalIdComponents : Verify<"group::local_id", (args $localid)>;
def SPIRV_ClusterSize : Verify<"group::cluster_size", (args $cluster_size)>;
def SPIRV_SizedIfClustered : Verify<"group::sized_if_clustered", (args $group_operation, $cluster_size)>;
def SPIRV_ConstantIdBefore15 : Verify<"group::constant_before_1_5", (args $op, $id)>;
def SPIRV_KeepsType : AllTypesMatch<["value", "result"]>;
// May go when unused. Equal ones are never merged, since the result depends on which invocations are active.
defvar SPIRV_Convergent = Allocates;

defvar SPIRV_Ballot = SPIRV_Vec<4, SPIRV_Unsigned32>;

class SPIRV_GroupOp<string name, string text, dag operands, TypeConstraint type, string format, list<Trait> traits = [],
                    Trait scope = SPIRV_WorkgroupOrSubgroup, string mnemonic = name>
    : SPIRV_CoreOp<name, text, !listconcat([SPIRV_Narrow, scope], traits), mnemonic> {
  let arguments = !con((ins SPIRV_Scope:$execution_scope), operands);
  let results = (outs type:$result);
  let assemblyFormat = "$execution_scope " # format;
}

class SPIRV_NonUniformOp<string name, string text, dag operands, TypeConstraint type, string format,
                         list<Trait> traits = [], Trait scope = SPIRV_WorkgroupOrSubgroup>
    : SPIRV_GroupOp<"GroupNonUniform" # name, text, operands, type, format, traits, scope>;

defvar SPIRV_OperandTypesFormat = "operands attr-dict `:` type(operands)";
defvar SPIRV_AllTypesFormat = SPIRV_OperandTypesFormat # " `,` type($result)";

def SPIRV_GroupBroadcastOp : SPIRV_GroupOp<"GroupBroadcast", "The value of the invocation with a local id.",
  (ins SPIRV_Type:$value, SPIRV_Integers:$localid), SPIRV_Type, SPIRV_OperandTypesFormat,
  [SPIRV_Convergent, SPIRV_KeepsType, SPIRV_LocalIdComponents]>;

class SPIRV_Reduction<string opName, string words, TypeConstraint of> {
  string name = opName;
  string text = "The " # words # " over the invocations, or a scan of it.";
  TypeConstraint type = of;
}

defvar SPIRV_Reductions = [
  SPIRV_Reduction<"IAdd", "wrapping sum", SPIRV_Integers>, SPIRV_Reduction<"FAdd", "float sum", SPIRV_Floats>,
  SPIRV_Reduction<"FMin", "float minimum", SPIRV_Floats>, SPIRV_Reduction<"FMax", "float maximum", SPIRV_Floats>,
  SPIRV_Reduction<"SMin", "signed minimum", SPIRV_Integers>, SPIRV_Reduction<"SMax", "signed maximum", SPIRV_Integers>,
  SPIRV_Reduction<"UMin", "unsigned minimum", SPIRV_Integers>,
  SPIRV_Reduction<"UMax", "unsigned maximum", SPIRV_Integers>];
defvar SPIRV_Products
    = [SPIRV_Reduction<"IMul", "wrapping product", SPIRV_Integers>, SPIRV_Reduction<"FMul", "float product", SPIRV_Floats>];
defvar SPIRV_BitReductions = !listflatten(!foreach(gate, ["And", "Or", "Xor"],
  [SPIRV_Reduction<"Bitwise" # gate, "bitwise " # !tolower(gate), SPIRV_Integers>,
   SPIRV_Reduction<"Logical" # gate, "logical " # !tolower(gate), SPIRV_Bools>]));

class SPIRV_UniformReductionOp<SPIRV_Reduction row, string suffix = "", string prefix = "">
    : SPIRV_GroupOp<"Group" # row.name # suffix, row.text, (ins SPIRV_GroupOperation:$group_operation, row.type:$x),
                    row.type, "$group_operation $x attr-dict `:` type($x)",
                    [SPIRV_Convergent, AllTypesMatch<["x", "result"]>], SPIRV_WorkgroupOrSubgroup,
                    prefix # "Group" # row.name>;

foreach row = SPIRV_Reductions in
  def SPIRV_Group#row.name#Op : SPIRV_UniformReductionOp<row>;
foreach row = SPIRV_Products in
  def SPIRV_Group#row.name#KHROp : SPIRV_UniformReductionOp<row, "KHR", "KHR.">;

foreach row = !listconcat(SPIRV_Reductions, SPIRV_Products, SPIRV_BitReductions) in
  def SPIRV_GroupNonUniform#row.name#Op : SPIRV_NonUniformOp<row.name, row.text,
    (ins SPIRV_GroupOperation:$group_operation, row.type:$value, Optional<SPIRV_Integer>:$cluster_size), row.type,
    [{$group_operation $value (`cluster_size` `(` $cluster_size^ `)`)? attr-dict
      `:` type($value) (`,` type($cluster_size)^)? `->` type($result)}],
    [SPIRV_KeepsType, MixedSignedness, SPIRV_SizedIfClustered, SPIRV_ClusterSize]>;

def SPIRV_GroupNonUniformElectOp : SPIRV_NonUniformOp<"Elect", "True in the lowest active invocation alone.", (ins), I1,
  "attr-dict `:` type($result)">;

foreach row = [["All", "every"], ["Any", "any"]] in
  def SPIRV_GroupNonUniform#row[0]#Op : SPIRV_NonUniformOp<row[0], "Whether it holds in " # row[1] # " active invocation.",
    (ins I1:$predicate), I1, SPIRV_ResultTypeFormat, [], SPIRV_SubgroupOnly>;

def SPIRV_GroupNonUniformAllEqualOp : SPIRV_NonUniformOp<"AllEqual",
    "Whether the value is the same in all active invocations. A NaN equals nothing.",
  (ins SPIRV_ScalarOrVector:$value), I1, SPIRV_AllTypesFormat, [], SPIRV_SubgroupOnly>;

def SPIRV_GroupNonUniformBallotOp : SPIRV_NonUniformOp<"Ballot", "A bit for each invocation in which it holds.",
  (ins I1:$predicate), SPIRV_Ballot, SPIRV_ResultTypeFormat>;
def SPIRV_GroupNonUniformInverseBallotOp : SPIRV_NonUniformOp<"InverseBallot", "This invocation's bit of a ballot.",
  (ins SPIRV_Ballot:$value), I1, SPIRV_OperandTypesFormat>;
def SPIRV_GroupNonUniformBallotBitExtractOp : SPIRV_NonUniformOp<"BallotBitExtract",
    "One bit of a ballot; undefined for an index beyond the subgroup.",
  (ins SPIRV_Ballot:$value, SPIRV_Integer:$index), I1, SPIRV_OperandTypesFormat>;
def SPIRV_GroupNonUniformBallotBitCountOp : SPIRV_NonUniformOp<"BallotBitCount", "Counts the bits of a ballot.",
  (ins SPIRV_GroupOperation:$group_operation, SPIRV_Ballot:$value), SPIRV_Unsigned,
  !strconcat("$group_operation ", SPIRV_ArrowFormat), [], SPIRV_SubgroupOnly>;
foreach row = [["LSB", "lowest"], ["MSB", "highest"]] in
  def SPIRV_GroupNonUniformBallotFind#row[0]#Op : SPIRV_NonUniformOp<"BallotFind" # row[0],
    "The " # row[1] # " bit that is set in a ballot.", (ins SPIRV_Ballot:$value), SPIRV_Unsigned, SPIRV_AllTypesFormat>;

// Gives another invocation's value.
class SPIRV_ExchangeOp<string name, string text, dag which, list<Trait> traits = [],
                       string format = SPIRV_OperandTypesFormat, Trait scope = SPIRV_WorkgroupOrSubgroup>
    : SPIRV_NonUniformOp<name, text, !con((ins SPIRV_ScalarOrVector:$value), which), SPIRV_ScalarOrVector, format,
                         !listconcat(traits, [SPIRV_Convergent, SPIRV_KeepsType]), scope>;

def SPIRV_GroupNonUniformBroadcastOp : SPIRV_ExchangeOp<"Broadcast", "The value of one invocation, in all.",
  (ins SPIRV_Integer:$id), [SPIRV_ConstantIdBefore15]>;
def SPIRV_GroupNonUniformBroadcastFirstOp
    : SPIRV_ExchangeOp<"BroadcastFirst", "The value of the lowest active invocation.", (ins)>;
def SPIRV_GroupNonUniformShuffleOp
    : SPIRV_ExchangeOp<"Shuffle", "The value of the invocation `id`.", (ins SPIRV_Unsigned:$id)>;
def SPIRV_GroupNonUniformShuffleXorOp
    : SPIRV_ExchangeOp<"ShuffleXor", "The value of the invocation whose id differs by `mask`.", (ins SPIRV_Unsigned:$mask)>;
def SPIRV_GroupNonUniformShuffleUpOp
    : SPIRV_ExchangeOp<"ShuffleUp", "The value of the invocation `delta` below.", (ins SPIRV_Unsigned:$delta)>;
def SPIRV_GroupNonUniformShuffleDownOp
    : SPIRV_ExchangeOp<"ShuffleDown", "The value of the invocation `delta` above.", (ins SPIRV_Unsigned:$delta)>;
def SPIRV_GroupNonUniformQuadBroadcastOp : SPIRV_ExchangeOp<"QuadBroadcast", "The value of one invocation of the quad.",
  (ins SPIRV_Integer:$id), [SPIRV_ConstantIdBefore15]>;
def SPIRV_GroupNonUniformQuadSwapOp : SPIRV_ExchangeOp<"QuadSwap", "The value from across the quad.",
  (ins SPIRV_Unsigned:$direction), [], "$value $direction attr-dict `:` type($value) `,` type($direction)",
  SPIRV_SubgroupOnly>;
def SPIRV_GroupNonUniformRotateKHROp : SPIRV_ExchangeOp<"RotateKHR", "The value from `delta` above, wrapping around.",
  (ins SPIRV_Unsigned:$delta, Optional<SPIRV_Unsigned>:$cluster_size), [SPIRV_ClusterSize, SPIRV_Needs<3>],
  [{$value `,` $delta (`,` `cluster_size` `(` $cluster_size^ `)`)? attr-dict
    `:` type($value) `,` type($delta) (`,` type($cluster_size)^)? `->` type($result)}]>;

def SPIRV_KHRSubgroupBallotOp : SPIRV_VendorOp<"KHR", "SubgroupBallot", "A bit for each invocation in which it holds."> {
  let arguments = (ins I1:$predicate);
  let results = (outs SPIRV_Vec<4, SPIRV_Int32>:$result);
  let assemblyFormat = SPIRV_ResultTypeFormat;
}

#endif
