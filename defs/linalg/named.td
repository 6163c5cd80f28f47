// The named ops of `linalg`. Each is a row: its loops, the loops that index each operand, and its body.
//
// A letter is a loop, and one that the output lacks is reduced. `d`, `h` and `w` are places, and `p`, `q` and `r` are the
// offsets in a window along them: `H` is `h * stride + q * dilation`. A `-` is a scalar, and a `*` has every loop.
#ifndef OPWRIGHT_LINALG_NAMED
#define OPWRIGHT_LINALG_NAMED

include "arith/ops.td"
include "linalg/linalg.td"
include "math/math.td"

def Linalg_TypeFn : EnumAttr<Linalg, "type_fn", Numbered<["cast_signed", "cast_unsigned"]>.cases,
                             "How an input is converted to the type of the output.">;

// `ops` are what the body computes with: on floats, on integers, and on `i1`.
class Linalg_Row<string loops, string operands, string body, list<Op> ops = [], bit isUnsigned = false>
    : StaticData<"named::Named", (args loops:$loops, operands:$operands, RustPath<"named::" # body>:$body, ops:$ops,
                                       isUnsigned:$is_unsigned)>;

class Linalg_NamedOp<string mnemonic, string text, list<Trait> row, dag attributes = (ins)> : Op<Linalg, mnemonic, row> {
  let summary = text;
  let arguments = !con((ins Variadic<AnyType>:$inputs, Variadic<AnyTypeOf<[AnyMemRef, AnyTensor]>>:$outputs), attributes);
  let results = (outs Variadic<AnyTensor>:$result_tensors);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "custom<syntax::Named>($inputs, $outputs, type($result_tensors), $region, attr-dict)";
  let verifier = "structured::verify";
  let executor = "execute::nest";
  let hasHandle = false;
}
defvar Linalg_Cast = (ins OptionalAttr<Linalg_TypeFn>:$cast);
defvar Linalg_Maps = (ins OptionalAttr<ArrayOfAttr<AffineMapAttr>>:$indexing_maps);
defvar Linalg_Window = (ins OptionalAttr<ElementsAttr>:$strides, OptionalAttr<ElementsAttr>:$dilations);
defvar Linalg_Add = [Arith_AddFOp, Arith_AddIOp, Arith_OrIOp]<Op>;
defvar Linalg_Mul = [Arith_MulFOp, Arith_MulIOp, Arith_AndIOp]<Op>;
defvar Linalg_Max = [Arith_MaximumFOp, Arith_MaxSIOp]<Op>;
defvar Linalg_Min = [Arith_MinimumFOp, Arith_MinSIOp]<Op>;

def Linalg_FillOp : Linalg_NamedOp<"fill", "Sets every element to a scalar.", [Linalg_Row<"*", "- *", "converted">]>;
def Linalg_CopyOp : Linalg_NamedOp<"copy", "Copies and converts every element.", [Linalg_Row<"*", "* *", "converted">], Linalg_Cast>;

class Linalg_Unary<string mnemonic, Op scalar>
    : Linalg_NamedOp<mnemonic, "`" # scalar.dialect.name # "." # scalar.opName # "` of each element.", [Linalg_Row<"*", "* *", "applied", [scalar]>]>;
def Linalg_AbsOp : Linalg_Unary<"abs", Math_AbsFOp>;
def Linalg_CeilOp : Linalg_Unary<"ceil", Math_CeilOp>;
def Linalg_ErfOp : Linalg_Unary<"erf", Math_ErfOp>;
def Linalg_ExpOp : Linalg_Unary<"exp", Math_ExpOp>;
def Linalg_FloorOp : Linalg_Unary<"floor", Math_FloorOp>;
def Linalg_LogOp : Linalg_Unary<"log", Math_LogOp>;
def Linalg_NegFOp : Linalg_Unary<"negf", Arith_NegFOp>;
def Linalg_RoundOp : Linalg_Unary<"round", Math_RoundOp>;
def Linalg_RsqrtOp : Linalg_Unary<"rsqrt", Math_RsqrtOp>;
def Linalg_SqrtOp : Linalg_Unary<"sqrt", Math_SqrtOp>;
def Linalg_TanhOp : Linalg_Unary<"tanh", Math_TanhOp>;
def Linalg_ReciprocalOp : Linalg_NamedOp<"reciprocal", "1 over each element.", [Linalg_Row<"*", "* *", "reciprocal", [Arith_DivFOp]>]>;
def Linalg_SquareOp : Linalg_NamedOp<"square", "Each element times itself.", [Linalg_Row<"*", "* *", "square", Linalg_Mul>]>;

class Linalg_Binary<string mnemonic, string noun, list<Op> ops>
    : Linalg_NamedOp<mnemonic, "The " # noun # " of the elements at each position.", [Linalg_Row<"*", "* * *", "applied", ops>]>;
def Linalg_AddOp : Linalg_Binary<"add", "sum", Linalg_Add>;
def Linalg_SubOp : Linalg_Binary<"sub", "difference", [Arith_SubFOp, Arith_SubIOp]>;
def Linalg_MulOp : Linalg_Binary<"mul", "product", Linalg_Mul>;
def Linalg_DivOp : Linalg_Binary<"div", "signed quotient", [Arith_DivFOp, Arith_DivSIOp]>;
def Linalg_DivUnsignedOp : Linalg_Binary<"div_unsigned", "unsigned quotient", [Arith_DivUIOp, Arith_DivUIOp]>;
def Linalg_MaxOp : Linalg_Binary<"max", "signed maximum", Linalg_Max>;
def Linalg_MinOp : Linalg_Binary<"min", "signed minimum", Linalg_Min>;
def Linalg_PowFOp : Linalg_Binary<"powf", "power", [Math_PowFOp]>;
def Linalg_SelectOp : Linalg_NamedOp<"select", "The second input where the first is true, and else the third.",
                                     [Linalg_Row<"*", "* * * *", "applied", [Arith_SelectOp, Arith_SelectOp]>]>;

def Linalg_ElementwiseKind : EnumAttr<Linalg, "elementwise_kind", Numbered<["exp", "log", "abs", "ceil", "floor", "negf", "reciprocal",
  "round", "sqrt", "rsqrt", "square", "tanh", "erf", "add", "sub", "mul", "div", "div_unsigned", "max_signed", "min_signed",
  "max_unsigned", "min_unsigned", "powf", "select"]>.cases, "What `linalg.elementwise` computes.">;
def Linalg_ElementwiseOp : Linalg_NamedOp<"elementwise", "The named op of its `kind`, on the elements that the maps pick.", [],
                                          !con((ins Linalg_ElementwiseKind:$kind), Linalg_Maps)>;

// Further scalar inputs are the zero points of the two factors.
class Linalg_Product<string mnemonic, string loops, string operands, dag attributes = (ins)>
    : Linalg_NamedOp<mnemonic, "Adds products to the output. The operands are indexed by `" # operands # "`.",
                     [Linalg_Row<loops, operands, "products", !listconcat(Linalg_Add, Linalg_Mul)>], attributes>;
defvar Linalg_Contraction = !con(Linalg_Maps, Linalg_Cast);
def Linalg_ContractOp : Linalg_Product<"contract", "*", "* * *", !con((ins ArrayOfAttr<AffineMapAttr>:$indexing_maps), Linalg_Cast)> {
  let summary = "Adds the products of the elements that the maps pick to the output.";
}
def Linalg_MatmulOp : Linalg_Product<"matmul", "mnk", "mk kn mn", Linalg_Contraction>;
def Linalg_BatchMatmulOp : Linalg_Product<"batch_matmul", "bmnk", "bmk bkn bmn", Linalg_Contraction>;
def Linalg_BatchReduceMatmulOp : Linalg_Product<"batch_reduce_matmul", "bmnk", "bmk bkn mn", Linalg_Contraction>;
def Linalg_QuantizedMatmulOp : Linalg_Product<"quantized_matmul", "mnk", "mk kn - - mn">;
def Linalg_QuantizedBatchMatmulOp : Linalg_Product<"quantized_batch_matmul", "bmnk", "bmk bkn - - bmn">;
def Linalg_Mmt4DOp : Linalg_Product<"mmt4d", "mnkxyz", "mkxz nkyz mnxy">;
def Linalg_BatchMmt4DOp : Linalg_Product<"batch_mmt4d", "bmnkxyz", "bmkxz bnkyz bmnxy">;
def Linalg_MatvecOp : Linalg_Product<"matvec", "mk", "mk k m">;
def Linalg_VecmatOp : Linalg_Product<"vecmat", "nk", "k kn n">;
def Linalg_BatchMatvecOp : Linalg_Product<"batch_matvec", "bmk", "bmk bk bm">;
def Linalg_BatchVecmatOp : Linalg_Product<"batch_vecmat", "bnk", "bk bkn bn">;
def Linalg_DotOp : Linalg_Product<"dot", "k", "k k -">;
def Linalg_Conv1DOp : Linalg_Product<"conv_1d", "wr", "W r w">;
def Linalg_Conv2DOp : Linalg_Product<"conv_2d", "hwqr", "HW qr hw">;
def Linalg_Conv3DOp : Linalg_Product<"conv_3d", "dhwpqr", "DHW pqr dhw">;

foreach row = [
  ["conv_1d_nwc_wcf", "nwfrc", "nWc rcf nwf"],
  ["conv_1d_ncw_fcw", "nfwcr", "ncW fcr nfw"],
  ["conv_2d_nhwc_hwcf", "nhwfqrc", "nHWc qrcf nhwf"],
  ["conv_2d_nhwc_hwcf_q", "nhwfqrc", "nHWc qrcf - - nhwf"],
  ["conv_2d_nhwc_fhwc", "nhwfqrc", "nHWc fqrc nhwf"],
  ["conv_2d_nhwc_fhwc_q", "nhwfqrc", "nHWc fqrc - - nhwf"],
  ["conv_2d_nchw_fchw", "nfhwcqr", "ncHW fcqr nfhw"],
  ["conv_2d_nchw_fchw_q", "nfhwcqr", "ncHW fcqr - - nfhw"],
  ["conv_2d_ngchw_fgchw", "ngfhwcqr", "ngcHW fgcqr ngfhw"],
  ["conv_2d_ngchw_gfchw", "ngfhwcqr", "ngcHW gfcqr ngfhw"],
  ["conv_2d_ngchw_gfchw_q", "ngfhwcqr", "ngcHW gfcqr - - ngfhw"],
  ["conv_2d_nhwgc_gfhwc", "nhwgfqrc", "nHWgc gfqrc nhwgf"],
  ["conv_2d_nhwgc_gfhwc_q", "nhwgfqrc", "nHWgc gfqrc - - nhwgf"],
  ["conv_3d_ndhwc_dhwcf", "ndhwfpqrc", "nDHWc pqrcf ndhwf"],
  ["conv_3d_ndhwc_dhwcf_q", "ndhwfpqrc", "nDHWc pqrcf - - ndhwf"],
  ["conv_3d_ncdhw_fcdhw", "nfdhwcpqr", "ncDHW fcpqr nfdhw"],
  ["depthwise_conv_1d_nwc_wc", "nwcr", "nWc rc nwc"],
  ["depthwise_conv_1d_ncw_cw", "nwcr", "ncW cr ncw"],
  ["depthwise_conv_1d_nwc_wcm", "nwcmr", "nWc rcm nwcm"],
  ["depthwise_conv_2d_nhwc_hwc", "nhwcqr", "nHWc qrc nhwc"],
  ["depthwise_conv_2d_nhwc_hwc_q", "nhwcqr", "nHWc qrc - - nhwc"],
  ["depthwise_conv_2d_nchw_chw", "nhwcqr", "ncHW cqr nchw"],
  ["depthwise_conv_2d_nhwc_hwcm", "nhwcmqr", "nHWc qrcm nhwcm"],
  ["depthwise_conv_2d_nhwc_hwcm_q", "nhwcmqr", "nHWc qrcm - - nhwcm"],
  ["depthwise_conv_3d_ndhwc_dhwc", "ndhwpqrc", "nDHWc pqrc ndhwc"],
  ["depthwise_conv_3d_ncdhw_cdhw", "ndhwpqrc", "ncDHW cpqr ncdhw"],
  ["depthwise_conv_3d_ndhwc_dhwcm", "ndhwmpqrc", "nDHWc pqrcm ndhwcm"],
] in
  def Linalg_Op_#row[0] : Linalg_Product<row[0], row[1], row[2], Linalg_Window>;

// The second input only gives the shape of the window.
class Linalg_Pooling<list<string> row, string kind, list<Op> ops, bit isUnsigned = false>
    : Linalg_NamedOp<"pooling_" # row[0] # "_" # kind, "Combines each window into the output. The operands are indexed by `" # row[2] # "`.",
                     [Linalg_Row<row[1], row[2], "pooled", ops, isUnsigned>], Linalg_Window>;
defvar Linalg_ChannelsLast = [["nwc", "nwcr", "nWc r nwc"], ["nhwc", "nhwcqr", "nHWc qr nhwc"]];
defvar Linalg_Volume = [["ndhwc", "ndhwcpqr", "nDHWc pqr ndhwc"]];
foreach row = !listconcat(Linalg_ChannelsLast, Linalg_Volume, [["ncw", "ncwr", "ncW r ncw"], ["nchw", "nchwqr", "ncHW qr nchw"]]) in {
  def Linalg_Sum_#row[0] : Linalg_Pooling<row, "sum", Linalg_Add>;
  def Linalg_Max_#row[0] : Linalg_Pooling<row, "max", Linalg_Max>;
}
foreach row = !listconcat(Linalg_ChannelsLast, Linalg_Volume) in
  def Linalg_Min_#row[0] : Linalg_Pooling<row, "min", Linalg_Min>;
foreach row = Linalg_ChannelsLast in {
  def Linalg_MaxUnsigned_#row[0] : Linalg_Pooling<row, "max_unsigned", [Arith_MaximumFOp, Arith_MaxUIOp], true>;
  def Linalg_MinUnsigned_#row[0] : Linalg_Pooling<row, "min_unsigned", [Arith_MinimumFOp, Arith_MinUIOp], true>;
}

#endif
