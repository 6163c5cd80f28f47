// The functions that the meanings of several dialects share.
#ifndef OPWRIGHT_PRELUDE_FORMULAS
#define OPWRIGHT_PRELUDE_FORMULAS

include "prelude/meanings.td"
include "prelude/types.td"

class MeaningOfOne<dag value> : MeaningFunction<["a"], value>;
class MeaningOfTwo<dag value> : MeaningFunction<["a", "b"], value>;
class MeaningOfThree<dag value> : MeaningFunction<["a", "b", "c"], value>;

// `(word $name, ...)`
class MeaningOfNames<MeaningOperator word, list<string> names> { dag value = !dag(word, ?, names); }

// Its argument, for a meaning that only moves it.
def v_same : MeaningOfOne<(v_part $a)>;

def i_ne : MeaningOfTwo<(i_not (i_eq $a, $b))>;
def s_le : MeaningOfTwo<(i_not (s_lt $b, $a))>;
def s_gt : MeaningOfTwo<(s_lt $b, $a)>;
def s_ge : MeaningOfTwo<(i_not (s_lt $a, $b))>;
def u_le : MeaningOfTwo<(i_not (u_lt $b, $a))>;
def u_gt : MeaningOfTwo<(u_lt $b, $a)>;
def u_ge : MeaningOfTwo<(i_not (u_lt $a, $b))>;
def i_compare : MeaningFunction<["predicate", "a", "b"], (by_case $predicate,
  (i_eq $a, $b):$eq, (i_ne $a, $b):$ne, (s_lt $a, $b):$slt, (s_le $a, $b):$sle, (s_gt $a, $b):$sgt, (s_ge $a, $b):$sge,
  (u_lt $a, $b):$ult, (u_le $a, $b):$ule, (u_gt $a, $b):$ugt, (u_ge $a, $b):$uge)>;

// The least and the greatest signed integer of this type.
def s_least : MeaningOfOne<(i_shl (typed_like 1, $a), (i_sub (width_of $a), 1))>;
def s_greatest : MeaningOfOne<(i_not (s_least $a))>;
def i_neg : MeaningOfOne<(i_sub 0, $a)>;
def s_abs : MeaningOfOne<(ite (s_lt $a, 0), (i_neg $a), $a)>;
def s_min : MeaningOfTwo<(ite (s_lt $b, $a), $b, $a)>;
def s_max : MeaningOfTwo<(ite (s_lt $a, $b), $b, $a)>;
def u_min : MeaningOfTwo<(ite (u_lt $b, $a), $b, $a)>;
def u_max : MeaningOfTwo<(ite (u_lt $a, $b), $b, $a)>;
def i_trailing_zeros : MeaningOfOne<(i_leading_zeros (i_reverse $a))>;

// Whether an operation wraps around.
def u_add_wraps : MeaningOfTwo<(u_lt (i_add $a, $b), $a)>;
def s_add_wraps : MeaningOfTwo<(s_lt (i_and (i_xor (i_add:$sum $a, $b), $a), (i_xor $sum, $b)), 0)>;
def s_sub_wraps : MeaningOfTwo<(s_lt (i_and (i_xor (i_sub $a, $b), $a), (i_xor $a, $b)), 0)>;
def u_mul_wraps : MeaningOfTwo<(i_ne (u_mul_high $a, $b), 0)>;
def s_mul_wraps : MeaningOfTwo<(i_ne (s_mul_high $a, $b), (s_shr (i_mul $a, $b), (i_sub (width_of $a), 1)))>;
def u_shl_wraps : MeaningOfTwo<(i_ne (u_shr (i_shl $a, $b), $b), $a)>;
def s_shl_wraps : MeaningOfTwo<(i_ne (s_shr (i_shl $a, $b), $b), $a)>;

def u_add_saturated : MeaningOfTwo<(ite (u_add_wraps $a, $b), -1, (i_add $a, $b))>;
def u_sub_saturated : MeaningOfTwo<(ite (u_lt $a, $b), 0, (i_sub $a, $b))>;
def s_bound_beyond : MeaningOfOne<(ite (s_lt $a, 0), (s_least $a), (s_greatest $a))>;
def s_add_saturated : MeaningOfTwo<(ite (s_add_wraps $a, $b), (s_bound_beyond $a), (i_add $a, $b))>;
def s_sub_saturated : MeaningOfTwo<(ite (s_sub_wraps $a, $b), (s_bound_beyond $a), (i_sub $a, $b))>;

// Whether a shift of `a` by `b`, which may have another width, is by too much.
def i_shifts_out : MeaningOfTwo<(u_ge (u_resize $b, I64), (width_of $a))>;
// Whether a signed division is by zero or overflows. The dividend matters, and so does its poison, only for -1.
def s_cannot_divide : MeaningOfTwo<(ite (i_eq $b, -1), (i_eq $a, (s_least $a)), (i_eq $b, 0))>;
// Whether the quotient towards zero is above the exact one.
def s_rounds_up : MeaningOfTwo<(i_and (i_ne (s_rem $a, $b), 0), (s_lt (i_xor $a, $b), 0))>;
def s_rounds_down : MeaningOfTwo<(i_and (i_ne (s_rem $a, $b), 0), (s_ge (i_xor $a, $b), 0))>;

def f_is_nan : MeaningOfOne<(i_not (f_eq $a, $a))>;
def f_is_finite : MeaningOfOne<(f_lt (f_abs (f_convert $a, F64)), "inf")>;
def f_is_infinite : MeaningOfOne<(f_eq (f_abs (f_convert $a, F64)), "inf")>;
def f_is_negative : MeaningOfOne<(f_lt (f_copy_sign 1, $a), 0)>;
def f_is_normal : MeaningOfOne<(i_and (f_is_finite $a), (i_not (i_or (f_eq $a, 0), (f_is_subnormal $a))))>;
def f_unordered : MeaningOfTwo<(i_or (f_is_nan $a), (f_is_nan $b))>;
// Each is false with a NaN.
def f_gt : MeaningOfTwo<(f_lt $b, $a)>;
def f_le : MeaningOfTwo<(i_or (f_lt $a, $b), (f_eq $a, $b))>;
def f_ge : MeaningOfTwo<(f_le $b, $a)>;
def f_ne : MeaningOfTwo<(i_or (f_lt $a, $b), (f_lt $b, $a))>;
def f_compare : MeaningFunction<["predicate", "a", "b"], (by_case $predicate,
  (i_and (f_eq $a, $b), 0):$false, (f_eq $a, $b):$oeq, (f_gt $a, $b):$ogt, (f_ge $a, $b):$oge, (f_lt $a, $b):$olt,
  (f_le $a, $b):$ole, (f_ne $a, $b):$one, (i_not (f_unordered $a, $b)):$ord, (i_not (f_ne $a, $b)):$ueq,
  (i_not (f_le $a, $b)):$ugt, (i_not (f_lt $a, $b)):$uge, (i_not (f_ge $a, $b)):$ult, (i_not (f_gt $a, $b)):$ule,
  (i_not (f_eq $a, $b)):$une, (f_unordered $a, $b):$uno, (i_or (f_eq $a, $b), -1):$true)>;

// Of two numbers, with -0.0 below 0.0.
def f_is_below : MeaningOfTwo<(ite (f_eq $a, $b), (f_is_negative $a), (f_lt $a, $b))>;
def f_minimum : MeaningOfTwo<(ite (f_unordered $a, $b), "nan", (ite (f_is_below $a, $b), $a, $b))>;
def f_maximum : MeaningOfTwo<(ite (f_unordered $a, $b), "nan", (ite (f_is_below $a, $b), $b, $a))>;
def f_other : MeaningOfThree<(ite (i_eq (f_is_negative $a), (f_is_negative $c)), $b, $a)>;
// `c`, unless one is a NaN: then the other. Of two zeros it may be either.
def f_past_nan : MeaningOfThree<(ite (f_is_nan $a), (ite (f_is_nan $b), "nan", $b),
                                     (ite (f_is_nan $b), $a, (ite (f_eq $a, $b), (one_of $c, (f_other $a, $b, $c)), $c)))>;
def f_min_number : MeaningOfTwo<(f_past_nan $a, $b, (f_minimum $a, $b))>;
def f_max_number : MeaningOfTwo<(f_past_nan $a, $b, (f_maximum $a, $b))>;

def f_convert_up : MeaningOfTwo<(f_neg (f_convert_down (f_neg $a), $b))>;
def f_convert_inwards : MeaningOfTwo<(ite (f_lt $a, 0), (f_convert_up $a, $b), (f_convert_down $a, $b))>;

// Whether `a`, rounded towards zero, fits the integer type `b`.
def f_fits_signed : MeaningOfTwo<(i_and
  (f_le (f_neg (f_scale:$bound (typed_like 1, F64), (i_sub (width_of $b), 1))), (f_trunc:$whole (f_convert $a, F64))),
  (f_lt $whole, $bound))>;
def f_fits_unsigned : MeaningOfTwo<(i_and
  (f_lt -1, (f_convert:$wide $a, F64)), (f_lt $wide, (f_scale (typed_like 1, F64), (width_of $b))))>;
def f_to_signed_or_poison : MeaningOfTwo<(poison_if (i_not (f_fits_signed $a, $b)), (f_to_signed $a, $b))>;
def f_to_unsigned_or_poison : MeaningOfTwo<(poison_if (i_not (f_fits_unsigned $a, $b)), (f_to_unsigned $a, $b))>;

def v_sum : MeaningOfOne<(v_reduce (f_add $so_far, $next), $a)>;
// The parts of `a` at the indices that the list `b` has.
def v_pick : MeaningOfTwo<(v_each:$i (v_count $b), (v_part $a, (v_part $b, $i)))>;

#endif
