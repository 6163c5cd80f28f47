// Ops with meanings and no rules, each as an op of its own dialect and as a vendor's instruction.
include "opwright.td"

def Meant : Dialect<"meant", "Ops that have only meanings.">;

defvar Meant_Ints = [
  (i_sub (i_mul $a, $b), (i_not $a)), (i_xor (i_and $a, $b), (i_or $a, 5)), (u_mul_high $a, $b), (s_mul_high $a, $b),
  (u_div $a, $b), (s_div $a, $b), (u_rem $a, $b), (s_rem $a, $b), (u_div $a, 7), (i_pow $a, $b), (i_shl $a, $b),
  (u_shr $a, $b), (s_shr $a, $b), (i_add (i_ones $a), (i_leading_zeros $b)), (i_reverse $a),
  (ite (i_xor (s_lt $a, $b), (u_lt $a, $b)), $a, (s_resize (i_eq $a, $b), $a)),
  (s_resize (s_shr (i_add (s_resize $a, I64), (u_resize $b, I64)), 1), $a),
  (ite (i_eq (u_resize $a, I1), (u_lt $a, $b)), (u_resize (s_lt $a, 3), $a), $b)
];
defvar Meant_Floats = [
  (f_sub (f_mul $a, $b), (f_neg $a)), (f_add (f_floor $a), (f_ceil $b)), (f_add (f_round $a), (f_trunc $b)),
  (f_copy_sign (f_round_even $a), $b), (ite (f_lt $a, $b), (f_abs $a), (f_next_up $b)),
  (ite (i_or (f_is_subnormal $a), (f_eq $a, $b)), $b, (f_from_signed (f_to_signed $a, I32), $a)),
  (f_add (f_sin $a), (f_exp (f_tanh $b))), (f_div (f_sqrt (f_abs $a)), (f_fma $b, $b, 1))
];

multiclass Meant_Ops<string name, int opcode, dag value, TypeConstraint type> {
  let arguments = (ins type:$a, type:$b), results = (outs type:$result), meaning = value in {
    def Op : Op<Meant, name, [Pure, SameOperandsAndResultType]>;
    def VendorOp : SPIRV_Op<"Meant." # name, "", [SPIRV_Elementwise, SPIRV_Vendor<opcode>]>;
  }
}

foreach n = !range(Meant_Ints) in
  defm Meant_Int#n : Meant_Ops<"int" # n, !add(63000, n), Meant_Ints[n], SPIRV_Integers>;
foreach n = !range(Meant_Floats) in
  defm Meant_Float#n : Meant_Ops<"float" # n, !add(63100, n), Meant_Floats[n], SPIRV_Floats>;
