// The words in which an op's record says what it computes. See `meaning` in `Op`, and docs/meanings.md.
//
// A meaning is a dag. An argument is one of
//   $name                an operand, an attribute, or a parameter. A variadic or optional operand is a composite of its
//                        values, a list attribute one of its numbers, and an attribute that is absent is 0
//   $result              where only a type is wanted, that of a result; in a condition, also its value
//   7, "0.5", "inf"      a number, which takes the type of what it meets. As a condition, -1 is true and 0 false
//   I64, F32             where only a type is wanted
//   (word:$name ...)     a primitive, a form, a `MeaningFunction`, or another op, whose meaning is then used with its
//                        poison and its undefined behaviour. `$name` stands for it from here on
// A primitive applies to each element of vectors, matrices and arrays, and a scalar stands for each element. Its result
// is poison where an operand is. The whole is fitted to the op's result, scalar by scalar; `v_parts` gives several.
#ifndef OPWRIGHT_PRELUDE_MEANINGS
#define OPWRIGHT_PRELUDE_MEANINGS

include "prelude/hooks.td"

// Anything but an op that can head a dag of a meaning.
class MeaningOperator;

// A signature has a letter for each operand, `>`, and a letter for the result. `*` repeats the last operand, 0 or more
// times, and `?` makes it optional.
//   i  f  x    an integer, a float, or either; all of one type       s    that type
//   I  F  X    only a type: of integers, of floats, or any           T    that type
//   b          a condition                                           n    an integer of any width
//   v          any value                                             e    the element type of the `v`s
class MeaningWord<string types, string text> : MeaningOperator, Documented<text> { string signature = types; }

// Defined for all operands, by one evaluator and one term of SMT-LIB. Floats round to nearest, ties to even.
class MeaningPrimitive<string types, string text> : MeaningWord<types, text>;

def i_add : MeaningPrimitive<"ii>s", "The wrapping sum.">;
def i_sub : MeaningPrimitive<"ii>s", "The wrapping difference.">;
def i_mul : MeaningPrimitive<"ii>s", "The low half of the product.">;
def u_mul_high : MeaningPrimitive<"ii>s", "The high half of the unsigned product.">;
def s_mul_high : MeaningPrimitive<"ii>s", "The high half of the signed product.">;
def u_div : MeaningPrimitive<"ii>s", "The unsigned quotient; all ones for a divisor of zero.">;
def s_div : MeaningPrimitive<"ii>s", "The wrapping signed quotient, towards zero; 1 or -1 for a divisor of zero.">;
def u_rem : MeaningPrimitive<"ii>s", "The unsigned remainder; the dividend for a divisor of zero.">;
def s_rem : MeaningPrimitive<"ii>s", "The remainder with the dividend's sign; the dividend for a divisor of zero.">;
def i_pow : MeaningPrimitive<"ii>s", "The wrapping power, with an unsigned exponent.">;
def i_and : MeaningPrimitive<"ii>s", "The bits that are set in both.">;
def i_or : MeaningPrimitive<"ii>s", "The bits that are set in either.">;
def i_xor : MeaningPrimitive<"ii>s", "The bits that are set in just one.">;
def i_not : MeaningPrimitive<"i>s", "Every bit flipped.">;
def i_shl : MeaningPrimitive<"ii>s", "Shifted left; zero for the width or more.">;
def u_shr : MeaningPrimitive<"ii>s", "Shifted right; zero for the width or more.">;
def s_shr : MeaningPrimitive<"ii>s", "Shifted right, with copies of the sign.">;
def i_ones : MeaningPrimitive<"i>s", "The number of ones.">;
def i_leading_zeros : MeaningPrimitive<"i>s", "The number of zeros above the highest one; the width for zero.">;
def i_reverse : MeaningPrimitive<"i>s", "The bits in reverse order.">;
def i_eq : MeaningPrimitive<"ii>b", "Whether they are equal.">;
def u_lt : MeaningPrimitive<"ii>b", "Whether the first is less, unsigned.">;
def s_lt : MeaningPrimitive<"ii>b", "Whether the first is less, signed.">;
def u_resize : MeaningPrimitive<"iI>T", "The low bits, or extended with zeros.">;
def s_resize : MeaningPrimitive<"iI>T", "The low bits, or extended with the sign.">;
def bits_as : MeaningPrimitive<"xX>T", "The same bits, in a type of the same width.">;

def f_add : MeaningPrimitive<"ff>s", "The sum.">;
def f_sub : MeaningPrimitive<"ff>s", "The difference.">;
def f_mul : MeaningPrimitive<"ff>s", "The product.">;
def f_div : MeaningPrimitive<"ff>s", "The quotient.">;
def f_rem : MeaningPrimitive<"ff>s", "The exact remainder with the dividend's sign, as C's `fmod`.">;
def f_fma : MeaningPrimitive<"fff>s", "`a * b + c`, rounded once.">;
def f_sqrt : MeaningPrimitive<"f>s", "The square root.">;
def f_neg : MeaningPrimitive<"f>s", "The sign bit flipped.">;
def f_abs : MeaningPrimitive<"f>s", "The sign bit cleared.">;
def f_copy_sign : MeaningPrimitive<"ff>s", "The first, with the sign bit of the second.">;
def f_floor : MeaningPrimitive<"f>s", "Rounded down.">;
def f_ceil : MeaningPrimitive<"f>s", "Rounded up.">;
def f_trunc : MeaningPrimitive<"f>s", "Rounded towards zero.">;
def f_round : MeaningPrimitive<"f>s", "Rounded to the nearest, halves away from zero.">;
def f_round_even : MeaningPrimitive<"f>s", "Rounded to the nearest, halves to even.">;
def f_eq : MeaningPrimitive<"ff>b", "Whether they are equal: the two zeros are, and a NaN never is.">;
def f_lt : MeaningPrimitive<"ff>b", "Whether the first is less; false with a NaN.">;
def f_is_subnormal : MeaningPrimitive<"f>b", "Whether it lies between zero and the least normal number.">;
def f_next_up : MeaningPrimitive<"f>s", "The least float that is greater; infinity and NaN stay.">;
def f_scale : MeaningPrimitive<"fn>s", "Times two to a signed power.">;
def f_exponent : MeaningPrimitive<"fI>T", "The exponent that C's `frexp` gives; 0 for an infinity or a NaN.">;
def f_convert : MeaningPrimitive<"fF>T", "The nearest float of another format.">;
def f_convert_down : MeaningPrimitive<"fF>T", "The greatest float of another format that is not greater.">;
def f_from_signed : MeaningPrimitive<"iF>T", "The float nearest to a signed integer.">;
def f_from_unsigned : MeaningPrimitive<"iF>T", "The float nearest to an unsigned integer.">;
def f_to_signed : MeaningPrimitive<"fI>T", "The signed integer towards zero, if it fits.">;
def f_to_unsigned : MeaningPrimitive<"fI>T", "The unsigned integer towards zero, if it fits.">;

// The value is the C library's on `double`, rounded. A device, or a rule, may give any float that agrees with it in
// half the bits of the significand. To a solver these are unknown functions.
foreach name = ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "exp",
                "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt", "erf", "erfc"] in
  def f_#name : MeaningPrimitive<"f>s", "C's `" # name # "`.">;
foreach name = ["atan2", "pow"] in
  def f_#name : MeaningPrimitive<"ff>s", "C's `" # name # "`.">;
def f_rsqrt : MeaningPrimitive<"f>s", "One over the square root.">;
def f_gamma : MeaningPrimitive<"f>s", "C's `tgamma`.">;
def f_log_gamma : MeaningPrimitive<"f>s", "C's `lgamma`.">;

// What is not an operation on scalars.
class MeaningForm<string types, string text> : MeaningWord<types, text>;

def ite : MeaningForm<"bxx>s", "If, then, else. Poison in the other arm does no harm. Two numbers take the result's type.">;
def by_case : MeaningForm<"nx*>s", "`(by_case $kind, (...):$add, (...):$mul)`: the arm for an enum's case.">;
def breaks : MeaningForm<"nb>b", [{
  `(breaks $flags, "nsw", condition)`, or `(breaks $unit, condition)`: whether the op makes this promise and the
  condition holds. Folding takes no promise to be made.}]>;
def attached : MeaningForm<">n", [{
  `(attached "name")`, or `(attached "name", Enum)`: an attribute that the record does not declare; 0 if it is absent.}]>;
def poison_if : MeaningForm<"bv>e", "The value, with poison in each element where the condition holds.">;
def undefined_if : MeaningForm<"bv>e", "The value. If the condition holds or is poison anywhere, the op is undefined.">;
def poisoned : MeaningForm<"X>T", "Poison of this type.">;
def frozen : MeaningForm<"v>e", "The value, with some fixed value in place of poison.">;
def one_of : MeaningForm<"xx>s", "Either; a device may choose. Folding and the interpreter take the first.">;
def roughly : MeaningForm<"v>e", "A formula on floats that a device may rearrange, fuse or approximate.">;
def typed_like : MeaningForm<"vX>T", "A number, in this type.">;
def width_of : MeaningForm<"X>n", "The number of bits of an element.">;
def holds_floats : MeaningForm<"X>b", "Whether the elements are floats.">;
def result_count : MeaningForm<">n", "The number of results.">;

def v_rank : MeaningForm<"X>n", "The number of dimensions.">;
def v_count : MeaningForm<"X>n", "The number of parts. A scalar is its own only part.">;
def v_part : MeaningForm<"vn*>e", "The part at these indices or lists of them; poison if there is none.">;
def v_with_part : MeaningForm<"vvn*>e", "The first, with the second at these indices; poison if there is no such part.">;
def v_without : MeaningForm<"vn>e", "All parts but this one.">;
def v_parts : MeaningForm<"v*>e", "A composite with these parts.">;
def v_join : MeaningForm<"v*>e", "A composite with the parts of all these.">;
def v_flat : MeaningForm<"v*>e", "A composite with the scalars of all these.">;
def v_each : MeaningForm<"nv>e", "`(v_each:$i count, part)`: a composite of `part` for each `$i` from 0.">;
def v_reduce : MeaningForm<"vv>e", "`(v_reduce step, whole)`: combines the parts in order, as `$so_far` and `$next`.">;
def v_position : MeaningForm<"nn>n", "The second list, with the next of the first in place of each dynamic entry.">;
def v_broadcast : MeaningForm<"vX>e", "Repeated along new and unit dimensions, to the shape of this type.">;
def v_transpose : MeaningForm<"vn?>e", "With its dimensions in this order; by default, with the first two swapped.">;
def v_slice : MeaningForm<"vnX>e", "The box at these offsets that has the shape of this type.">;
def v_with_slice : MeaningForm<"vvn>e", "The first, with the second as the box at these offsets.">;
def v_regroup : MeaningForm<"vX>T", "The bits of all scalars, the first lowest, cut into scalars of this type.">;
def v_iota : MeaningForm<"Xn>n", "In the shape of this type, each element's index along one dimension.">;
def v_along : MeaningForm<"vn>e", "A part for each position in these dimensions, which has the other dimensions.">;
def v_terms : MeaningForm<"nvv>e", [{
  `(v_terms maps, lhs, rhs)`: for each factor of a contraction, a part for each trip of the loops that the third map lacks,
  in the shape that the third map gives.}]>;
def v_affine : MeaningForm<"nvvvvvv>e", [{
  `(v_affine map, inputs, add, mul, mod, floordiv, ceildiv)`: the results of an affine map. Each operator is on `$a` and `$b`.}]>;

// A word of one's own: `def twice : MeaningFunction<["x"], (i_add $x, $x)>`. It is type-checked where it is used.
class MeaningFunction<list<string> names, dag value> : MeaningOperator {
  list<string> parameters = names;
  dag body = value;
}

#endif
